"""Runs a model over labelled notes as users do, and keeps what became of each code."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from dxlens.api.predictions import Code, Evidence, ExcludedCode
from dxlens.coder import Coder
from dxlens_training.corpora import Record
from dxlens_training.evaluation.matching import as_billed
from dxlens_training.featurizing import Advance

_QUOTES = 3


class Fate(NamedTuple):
    """A code of an answer. `reason` is empty for a suggestion.

    rules: the name and guideline of each rule that left a step. For a withheld code, the last.
    """

    code: str
    title: str
    probability: float | None
    reason: str
    rules: tuple[tuple[str, str], ...]
    evidence: list[Evidence]


class Outcome(NamedTuple):
    """Both maps are keyed by the code as the record would spell it."""

    record: Record
    suggested: dict[str, Fate]
    withheld: dict[str, Fate]

    @property
    def right(self) -> set[str]:
        return self.suggested.keys() & self.record.labels


def outcomes_of(
    coder: Coder,
    records: Sequence[Record],
    all_mentions: bool,
    only: Collection[str] | None,
    advance: Advance,
) -> Iterator[Outcome]:
    """Codes outside `only`, and those that a reviewer left undecided, are not scored."""
    code_set = coder.composer.code_set
    for record in records:
        request = replace(record.encounter(), top_k=0, all_mentions=all_mentions)
        answer = coder.predict_encounter(request)
        outcome = Outcome(record, {}, {})
        for fates, codes in (outcome.suggested, answer.codes), (outcome.withheld, answer.excluded):
            for each in codes:
                code = each.code if all_mentions else as_billed(each.code, record.labels, code_set)
                if code not in record.undecided and (only is None or code in only):
                    fates.setdefault(code, _fate(each))
        for code in outcome.suggested:
            outcome.withheld.pop(code, None)
        yield outcome
        advance()


def _fate(code: Code | ExcludedCode) -> Fate:
    rules = tuple(dict.fromkeys((step.rule, step.guideline) for step in code.steps))
    if isinstance(code, ExcludedCode):
        reason, rules = code.reason, tuple((s.rule, s.guideline) for s in code.steps[-1:])
    else:
        reason = ""
    return Fate(code.code, code.title, code.probability, reason, rules, code.evidence[:_QUOTES])
