"""The text around a phrase, and the findings and candidates that stand in it."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from dxlens.coding.candidate import Candidate
from dxlens.coding.details.phrases import Match
from dxlens.coding.details.sentences import NoteText, Sentence
from dxlens.coding.details.thesaurus import thesaurus
from dxlens.coding.encounter import Encounter
from dxlens.coding.findings import Finding
from dxlens.coding.notes import Mention
from dxlens.coding.picking.episodes import INITIAL
from dxlens.coding.picking.statement import Statement
from dxlens.coding.profiles import Profile
from dxlens.coding.regexes import regex
from dxlens.nlp.reading import Assertion

# In characters. It bounds the work for each phrase, whatever a sentence holds.
_REACH = 160
_MOST_MENTIONS = 8
_SIDE = regex(r"(?<![\w/])(left|right|lt|rt|l|r)(?![\w/])(?!.hand(?:ed| dominant))")
_DENIAL = regex(r"\b(?:no|not|never|without|den(?:y|ies|ied)|\w+n't)\b(?: [\w-]+){0,3} ?$")


def pattern(text: str) -> re.Pattern[str]:
    """A regular expression that starts at a word. Line breaks in it are only layout."""
    joined = re.sub(r"\n *", "", text)
    return regex(rf"\b(?:{joined})")


def between(text: NoteText, first: int, after: int) -> str:
    """The text of these tokens and the marks on both sides, in lower case with single spaces."""
    start = text.ends[first - 1] if first else 0
    end = text.starts[after] if after < len(text.starts) else len(text.note.text)
    written = text.note.text[start : min(end, start + 4 * _REACH)]
    return " ".join(written.lower().replace("’", "'").split())


def before(match: Match[Any]) -> str:
    return between(match.text, match.sentence.first, match.first)[-_REACH:]


def after(match: Match[Any]) -> str:
    return between(match.text, match.after, match.sentence.after)[:_REACH]


def whole(sentence: Sentence) -> str:
    return between(sentence.note_text, sentence.first, sentence.after)


def around(sentence: Sentence, earlier: int = 1, later: int = 1) -> list[Sentence]:
    """The sentence, then those after it, then those before it."""
    offsets = (*range(later + 1), *range(-1, -earlier - 1, -1))
    found = (sentence.note_text.sentence(sentence.number + offset) for offset in offsets)
    return [each for each in found if each]


def affirms(cue: re.Pattern[str], passage: str) -> bool:
    """Whether the cue is in the passage with no denial just before it."""
    return any(
        not _DENIAL.search(passage[: found.start()][-40:]) for found in cue.finditer(passage)
    )


def counts(encounter: Encounter, mention: Mention) -> bool:
    asserted = mention.assertion
    return asserted is Assertion.PRESENT or (
        asserted is Assertion.UNCERTAIN and encounter.inpatient
    )


def as_present(mention: Mention) -> Mention:
    """For a rule that has read the words itself: "not taking insulin" affirms an underdosing."""
    return Mention(mention.note, mention.start, mention.end, Assertion.PRESENT, mention.section)


def candidates_of(encounter: Encounter, findings: Iterable[Finding]) -> list[Candidate]:
    """The suggested candidates that now stand for these findings."""
    found = (each.successor for each in stated_by(encounter, findings))
    return [each for each in dict.fromkeys(found) if each.suggested]


def stated_by(encounter: Encounter, findings: Iterable[Finding]) -> Iterator[Candidate]:
    for finding in findings:
        for profile in finding.codes:
            if candidate := encounter.candidates.get(profile.code):
                yield candidate


def add_code(
    encounter: Encounter, profile: Profile, why: str, evidence: list[Mention]
) -> Candidate:
    """Add a code for these words. A few mentions are evidence enough, however many follow."""
    known = encounter.candidates.get(profile.code)
    if known and known.suggested and len(known.evidence) >= _MOST_MENTIONS:
        return known
    return encounter.derive(profile, [], why, evidence=evidence)


def replace(encounter: Encounter, candidate: Candidate, by: Candidate) -> None:
    """Withhold what a phrase alone gave, now that its whole sentence is read."""
    if candidate is not by and not candidate.withheld:
        by.findings = list(dict.fromkeys(by.findings + candidate.findings))
        by.by_rule &= candidate.by_rule
        encounter.withhold(candidate, "recoded", f"{by.code} is its code here.", by=by)


def sentences_of(encounter: Encounter, candidate: Candidate) -> list[Sentence]:
    """The sentences of its first few mentions, and of a vaguer code that yielded to it."""
    vaguer = (each for each in candidate.yielded if each.code[:3] == candidate.code[:3])
    mentions = [m for each in (candidate, *vaguer) for m in each.evidence][:_MOST_MENTIONS]
    return list(dict.fromkeys(encounter.texts[m.note.number].sentence_of(m) for m in mentions))


def code_under(encounter: Encounter, heading: str, text: str, episode: str = "") -> Profile | None:
    """The billable code that these words pick under a heading, if the release has the heading."""
    if encounter.profiles.find(heading) is None:
        return None
    picker = encounter.picker
    own = picker.in_episode(heading, episode + INITIAL)
    if own and own.billable:
        # A table's code may presume what the words rule out, such as "without foreign body".
        ruled_out = picker.contradicts(Statement(said=thesaurus().words(text)), own)
        return picker.under(heading, text, episode=episode) if ruled_out else own
    picked = picker.under(heading, text, episode=episode)
    return picked if picked.billable and picked.code.startswith(heading) else None


def side_in(passage: str) -> str:
    """The one side that a passage names, or ""."""
    sides = {side[0] for side in _SIDE.findall(passage)}
    return {"l": "left", "r": "right"}[sides.pop()] if len(sides) == 1 else ""
