"""Puts a coded encounter into the words and types of the API."""

from collections.abc import Sequence
from typing import get_args

from dxlens.api.predictions import AssertionName, Code, Evidence, ExcludedCode, Flag, Scores
from dxlens.coding.anchors import mentions_of
from dxlens.coding.candidate import Candidate
from dxlens.coding.decision.decider import DECIMALS
from dxlens.coding.encounter import Encounter
from dxlens.coding.notes import Mention, ScoredNote
from dxlens.models.pdd.model import PddModel
from dxlens.terminology.code_set import CodeSet

MAX_EVIDENCE = 50
_PATTERNS_QUOTED = 10
_ASSERTION_NAMES: tuple[AssertionName, ...] = get_args(AssertionName)
_BELOW_THRESHOLD = Flag(
    "below_threshold", "The note's wording backs this code; the models alone would not.", ()
)


def quote(mentions: Sequence[Mention]) -> list[Evidence]:
    return [
        Evidence(
            m.start, m.end, m.note.text[m.start : m.end], _ASSERTION_NAMES[m.assertion], m.note.id
        )
        for m in mentions[:MAX_EVIDENCE]
    ]


def uncovered_date(code_set: CodeSet) -> Flag:
    message = (
        f"No release of {code_set.system} here covers the date, so the codes are those of the "
        f"nearest, {code_set.version}. Check that they were valid then."
    )
    return Flag("date_not_covered", message, ())


def excluded_codes(encounter: Encounter) -> list[ExcludedCode]:
    return [
        ExcludedCode(
            each.code,
            each.profile.title,
            each.withheld.reason,
            each.withheld.detail,
            quote(each.evidence),
            each.steps,
            each.probability,
            each.decision,
            each.withheld.by.code if each.withheld.by else None,
        )
        for each in encounter.candidates.values()
        if each.withheld
    ]


def ranked_codes(encounter: Encounter, ranked: list[Candidate], pdd: PddModel) -> list[Code]:
    system = encounter.profiles.code_set.system
    codes = [_code(candidate, system) for candidate in ranked]
    by_note: dict[ScoredNote, list[tuple[int, Candidate, Code]]] = {}
    for candidate, code in zip(ranked, codes, strict=True):
        if (label := candidate.profile.label) is not None:
            by_note.setdefault(encounter.best_note(label), []).append((label, candidate, code))
    for note, scored in by_note.items():
        _add_scores(note, scored, pdd)
    return codes


def _code(candidate: Candidate, system: str | None) -> Code:
    profile = candidate.profile
    return Code(
        code=candidate.code,
        system=system,
        title=profile.title,
        probability=candidate.probability,
        suggested=candidate.suggested,
        assertion=_ASSERTION_NAMES[candidate.assertion],
        billable=profile.billable,
        basis="rule" if candidate.by_rule else "wording",
        scores=None,
        pdd_logit=None,
        pdd_bias=None,
        evidence=quote(candidate.evidence),
        patterns=[],
        flags=[*profile.flags, *candidate.flags],
        steps=candidate.steps,
        decision=candidate.decision,
        principal=candidate.principal,
        poa=candidate.poa,
    )


def _add_scores(note: ScoredNote, scored: list[tuple[int, Candidate, Code]], pdd: PddModel) -> None:
    """Fill in what the note models say of the codes that they learned."""
    labels = [label for label, _, _ in scored]
    for (label, candidate, code), probabilities, patterns in zip(
        scored,
        note.probabilities[:, labels].round(DECIMALS).T.tolist(),
        pdd.patterns_for(note.pdd, labels),
        strict=True,
    ):
        blended, of_pdd, of_network = probabilities
        code.basis, code.scores, code.patterns = "model", Scores(of_pdd, of_network), patterns
        code.pdd_logit, code.pdd_bias = note.pdd.logits.item(label), pdd.bias.item(label)
        if code.probability is None:
            code.probability = blended
        if code.suggested and not code.decision and not note.chosen[label]:
            code.flags.append(_BELOW_THRESHOLD)
        if patterns and not code.evidence:
            # A code with no anchor gets the words of its heaviest patterns.
            features = [f for each in patterns[:_PATTERNS_QUOTED] for f in pdd.features_of(each.id)]
            candidate.add_evidence(mentions_of(note, features))
            code.evidence = quote(candidate.evidence)
            code.assertion = _ASSERTION_NAMES[candidate.assertion]
