"""Personal and family history codes that the Index gives, and `history.tsv` does not."""

from functools import lru_cache

from dxlens.coding.code_groups import group
from dxlens.coding.details.thesaurus import Words, words
from dxlens.coding.encounter import Encounter, rule
from dxlens.coding.picking.index import look_up
from dxlens.coding.picking.statement import Statement
from dxlens.coding.profiles import Kind
from dxlens.coding.regexes import regex
from dxlens.nlp.reading import Section

# Where an author lists what matters. The rest of a long history does not bear on the visit.
_STATED = (Section.NONE, Section.COMPLAINT)
_ENDINGS = (
    (
        group("F17.200 F17.210"),
        regex(r"\bquit(?: smoking)? (?:(?:in )?(?:19|20)\d\d|(?:\w+ ){1,2}(?:years?|yrs?) ago)"),
        "Z87.891",
    ),
    (group("B18.2 B19.20"), regex(r"\b(?:cured|svr(?:12)?)\b"), "Z86.19"),
    (group("J45"), regex(r"\b(?:outgr[eo]wn?|gr[eo]wn? out of)\b"), "Z87.09"),
)
_NOT_FOR_GOOD = regex(
    r"\b(?:but|not|never|tried|relaps\w+|restart\w*|resum\w+|again|reinfect\w+)\b"
)
_HISTORY_CODES = {
    "historical": ("personal", "Z85-Z87 Z91.4 Z91.5"),
    "family": ("family", "Z80-Z84"),
}


@rule("I.C.21.c.4")
def code_what_has_ended_as_history(encounter: Encounter) -> None:
    """These are lasting conditions, so only words of their end make them a history."""
    for codes, ended, history in _ENDINGS:
        for candidate in encounter.suggested(codes):
            told = [finding.sentence.text.lower() for finding in candidate.findings]
            if told and all(ended.search(each) and not _NOT_FOR_GOOD.search(each) for each in told):
                encounter.recode(
                    candidate, encounter.profiles[history], "The note says that it has ended."
                )


@rule("I.C.21.c.4")
def look_up_histories(encounter: Encounter) -> None:
    for candidate in list(encounter.candidates.values()):
        reason, profile = candidate.withheld and candidate.withheld.reason, candidate.profile
        listed = profile.past_code if reason == "historical" else profile.family_code
        if reason not in _HISTORY_CODES or listed or profile.kind is not Kind.DIAGNOSIS:
            continue
        if not any(m.in_summary or m.section in _STATED for m in candidate.evidence):
            continue
        said = frozenset(word.stem for finding in candidate.findings[:1] for word in finding.words)
        if (code := _history_code(said, str(reason))) and (found := encounter.profiles.find(code)):
            history = encounter.picker.pick(found, Statement(said=said))[0].profile
            if history.billable:
                why = f"The note gives a history of {candidate.code}."
                encounter.derive(history, [], why, evidence=candidate.evidence)


@lru_cache(maxsize=4096)
def _history_code(said: Words, reason: str) -> str | None:
    whose, codes = _HISTORY_CODES[reason]
    entry = look_up("history", said | words(whose), group(codes))
    named = entry and entry.required - words(f"history {whose}")
    return entry.code if entry and named else None
