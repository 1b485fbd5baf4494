"""The places where a record says why the patient came: labels, lists and turns of phrase."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from dxlens.coding.decision.titles import is_in_title
from dxlens.coding.details.phrases import Match, Phrases
from dxlens.coding.details.sentences import NoteText
from dxlens.coding.notes import Mention
from dxlens.coding.regexes import regex
from dxlens.nlp.reading import Assertion, Section
from dxlens.nlp.tokenizer import flags


class Clue(StrEnum):
    """Each value completes the sentence "The record ..."."""

    PRINCIPAL = "labels it the principal diagnosis"
    POSTOPERATIVE = "gives it as the postoperative diagnosis"
    FINAL = "lists it early among the final diagnoses"
    ASSESSED = "puts it early in the assessment"
    LISTED = "names it early among its statements"
    ADMITTING = "gives it as the reason for the admission or the procedure"
    ADMITTED_FOR = "says that the patient was admitted for it"
    ADMITTED_WITH = "says that the patient was admitted with it"
    CAME_FOR = "says that the patient came for it"
    FOUND = "says that the work-up found it"
    TREATED = "says that it was treated"
    COMPLAINT = "gives it as the complaint"
    OPENING = "opens with it"
    SECONDARY = "lists it as a secondary diagnosis"


class Listing(NamedTuple):
    """The mentions that a clue points to, in their order."""

    clue: Clue
    mentions: list[Mention]


_DIAGNOSIS = "{diagnosis|diagnoses|dx}"
_LABELS = (Clue.PRINCIPAL, Clue.POSTOPERATIVE, Clue.FINAL, Clue.ADMITTING, Clue.SECONDARY)
# The cues that stand behind their condition.
_LOOKS_BACK, _EXPLAINS = "looks back", "explains"
_MEANINGS: dict[str, Clue | str] = {
    f"{{principal|principle|primary|main|most responsible}} {{|discharge|final|hospital}}"
    f" {_DIAGNOSIS};"
    "{principal|primary|main} {problem|condition}; principal; primary; pdx": Clue.PRINCIPAL,
    f"{{postoperative|post operative|postop|post op|postprocedure|post procedure}}"
    f" {_DIAGNOSIS}": Clue.POSTOPERATIVE,
    f"{{discharge|final|dc}} {_DIAGNOSIS}; {_DIAGNOSIS} {{at|on}} discharge;"
    f" final impression": Clue.FINAL,
    f"{{admitting|admission|admit|preoperative|pre operative|preop|pre op|preprocedure}}"
    f" {_DIAGNOSIS};"
    "reason for {|the|this} {admission|hospitalization|procedure|surgery|transfer|stay};"
    " indication": Clue.ADMITTING,
    f"{{secondary|other|additional|associated|comorbid|chronic}} {{|discharge}} {_DIAGNOSIS};"
    "{other|chronic|secondary} {|medical} {problem|condition|issue}; comorbidity;"
    " comorbidities;"
    "secondary; other; also; chronic; complication": Clue.SECONDARY,
    "admitted; admit; admitting; admission; readmitted; readmission; hospitalized;"
    " hospitalised;"
    "hospitalization; transferred; induced; induction; iol": Clue.ADMITTED_FOR,
    "presents; presented; presenting; p w; here; seen; referred; returns; returned; comes;"
    " came; brought;"
    "sent; evaluation; follow up; followup; consultation; consulted": Clue.CAME_FOR,
    "found to {have|be in|be}; diagnosed {with|as}; {proved|turned out} to {be|have};"
    " {workup|work up}"
    " {revealed|showed|confirmed}; {cause|source|culprit|etiology} {was|is|proved};"
    " attributed to;"
    "traced to; explained by; ruled in {for|with}": Clue.FOUND,
    "{explains|explained|explaining|accounts for|accounted for|responsible for}"
    " {the|his|her|their}; {was|is|as} the {cause|source|culprit}": _EXPLAINS,
    "underwent; treated; managed; taken to; scheduled; elective": Clue.TREATED,
    "for which {he|she|they|the patient} {was|were|had been} {admitted|hospitalized"
    "|transferred};"
    "{prompted|prompting|occasioned|occasioning|necessitated|necessitating|required"
    "|requiring|led to|drove}"
    " {|the|this|his|her} {admission|hospitalization};"
    "{brought|kept} {him|her} {in|to}": _LOOKS_BACK,
}
_CUES = Phrases(_MEANINGS)
_WHY = regex(
    r"\b(?:(?P<why>for|because of|due to|secondary to|2/2|to treat|regarding)|with|w/|in|after"
    r"|following|of)\s"
)
_NOT_THIS_STAY = regex(
    r"\b(?:previous\w*|prior|last|recent\w*|past|ago|earlier|never|no|not|if|history of|on|at"
    r"|since|during|upon)\b[^,]{0,12}$"
)
_LONG_AGO = regex(r"\b(?:ago|last (?:year|month|week)|in (?:19|20)\d\d)\b")
_INTRODUCTION = regex(r"\b(?:year.old|y/?o|\d\d ?[mf]\b|history of|h/o|pmh)", re.IGNORECASE)
_TURN = regex(
    r"\b(?:who|present\w*|p/w|admitted|here|seen|now|comes?|came|brought|referred|sent|found)\b",
    re.IGNORECASE,
)
_OPENS_LABEL = flags.STATEMENT | flags.NEW_LINE | flags.COMMA | flags.COLON
_CLOSES_LABEL = flags.COLON | flags.DASH | flags.NEW_LINE
_STORY = (Section.NONE, Section.COURSE, Section.NARRATIVE, Section.EARLIER, Section.PLAN)
# In characters.
_LONGEST_LINK, _LONGEST_LIST = 90, 700
_MOST_LISTED, _MOST_CUES = 12, 80


class NoteClues:
    """Reads one note. `mentions` are those of its conditions, in order."""

    def __init__(self, text: NoteText, mentions: list[Mention]) -> None:
        self._text, self._mentions = text, mentions
        self._starts = [mention.start for mention in mentions]

    def listings(self) -> Iterator[Listing]:
        cues = _CUES.find(self._text)[:_MOST_CUES]
        labels = [cue for cue in cues if cue.value in _LABELS and self._is_label(cue)]
        ends = [*(label.mention.start for label in labels[1:]), len(self._text.note.text)]
        labelled = [self._under(label, end) for label, end in zip(labels, ends, strict=False)]
        yield from labelled
        in_prose = [found for cue in cues if cue not in labels and (found := self._in_prose(cue))]
        yield from in_prose
        listed = {m for each in labelled if each.clue is not Clue.PRINCIPAL for m in each.mentions}
        rest = [mention for mention in self._mentions if mention not in listed]
        if not any(
            each.clue in (Clue.FINAL, Clue.POSTOPERATIVE) and each.mentions for each in labelled
        ):
            yield (assessed := self._assessed(rest))
            if assessed.clue is Clue.LISTED and assessed.mentions:
                rest = [mention for mention in rest if mention.section is not Section.NONE]
        yield Listing(Clue.COMPLAINT, [m for m in rest if m.section is Section.COMPLAINT])
        story = [m for m in rest if m.section in _STORY and m.assertion <= Assertion.UNCERTAIN]
        yield Listing(Clue.OPENING, self._past_introduction(story[:_MOST_LISTED]))

    def _is_label(self, cue: Match[Clue | str]) -> bool:
        marks = self._text.flags
        closed = cue.after < len(marks) and marks[cue.after] & _CLOSES_LABEL
        opened = cue.first == 0 or marks[cue.first] & _OPENS_LABEL
        return bool(closed and (opened or cue.after - cue.first > 1))

    def _under(self, label: Match[Clue | str], end: int) -> Listing:
        """A label's list runs to the next label, or to the end of its section."""
        assert isinstance(label.value, Clue)
        start = label.mention.end
        section = self._text.mention(label.after, label.after + 1).section
        found = []
        for mention in self._between(start, min(end, start + _LONGEST_LIST)):
            if mention.section is not section and mention.section is not Section.REASONING:
                break
            if section is Section.NONE and "\n\n" in mention.note.text[
                start : mention.start
            ].lstrip(": \n"):
                break
            found.append(mention)
        return Listing(label.value, found)

    def _in_prose(self, cue: Match[Clue | str]) -> Listing | None:
        text, sentence, note = self._text, cue.sentence, self._text.note.text
        start, end = text.starts[sentence.first], text.ends[sentence.after - 1]
        if cue.mention.section in (Section.BACKGROUND, Section.MEDICATIONS, Section.SYSTEMS):
            return None
        if cue.value in (_LOOKS_BACK, Clue.PRINCIPAL, Clue.ADMITTING, Clue.FINAL):
            return self._beside(cue, start, end)
        if cue.value == _EXPLAINS:
            return Listing(Clue.FOUND, self._between(start, cue.mention.start)[-1:])
        if cue.value is Clue.CAME_FOR and _looks_ahead(cue.mention):
            return None
        if not isinstance(cue.value, Clue) or cue.value in _LABELS:
            return None
        mentions = self._between(cue.mention.end, end)
        mentions = [
            each for each in mentions if each.assertion is not Assertion.HISTORICAL
        ] or mentions
        if not mentions:
            return None
        if cue.value is Clue.FOUND:
            return Listing(Clue.FOUND, mentions)
        before = note[max(start, cue.mention.start - 30) : cue.mention.start].lower()
        rest = note[cue.mention.end : end].lower()
        links = list(_WHY.finditer(rest, 0, mentions[0].start - cue.mention.end))
        if (
            not links
            or links[0].start() > _LONGEST_LINK
            or _NOT_THIS_STAY.search(before)
            or _LONG_AGO.search(rest)
        ):
            return None
        is_why = any(link["why"] for link in links)
        if cue.value is Clue.ADMITTED_FOR and not is_why:
            return Listing(Clue.ADMITTED_WITH, mentions)
        return Listing(cue.value, mentions) if is_why or cue.value is not Clue.TREATED else None

    def _beside(self, cue: Match[Clue | str], start: int, end: int) -> Listing | None:
        """ "The reason for admission was X", or "X, the reason for admission"."""
        note = self._text.note.text
        if cue.after - cue.first == 1:
            bracketed = note[cue.mention.start - 1 : cue.mention.end + 1].lower() in (
                "(primary)",
                "(principal)",
            )
            for_admission = note[cue.mention.end : end].lower().startswith(" for admission")
            if not (bracketed or for_admission):
                return None
        clue = cue.value if cue.value in (Clue.PRINCIPAL, Clue.FINAL) else Clue.ADMITTED_FOR
        assert isinstance(clue, Clue)
        ahead = self._between(cue.mention.end, end)
        if (
            ahead
            and re.search(r"\b(?:is|was|of)\b|:", note[cue.mention.end : ahead[0].start])
            and cue.value != _LOOKS_BACK
        ):
            return Listing(clue, ahead)
        return Listing(clue, self._between(start, cue.mention.start))

    def _assessed(self, mentions: list[Mention]) -> Listing:
        """The titles of the problems come before the prose about them."""
        summary = [m for m in mentions if m.section is Section.SUMMARY][: 2 * _MOST_LISTED]
        summary = (
            summary
            or [m for m in mentions if m.section in (Section.REASONING, Section.PLAN)][
                :_MOST_LISTED
            ]
        )
        summary = self._past_introduction(summary)
        if summary:
            return Listing(Clue.ASSESSED, sorted(summary, key=lambda each: not is_in_title(each)))
        unheaded = [m for m in mentions[:_MOST_LISTED] if m.section is Section.NONE]
        return Listing(Clue.LISTED, list(filter(is_in_title, self._past_introduction(unheaded))))

    def _past_introduction(self, mentions: list[Mention]) -> list[Mention]:
        """Less the background in "a man with diabetes and gout, who presents with ..."."""
        if not mentions:
            return mentions
        sentence = self._text.sentence_of(mentions[0])
        start, written = self._text.starts[sentence.first], sentence.text
        introduced = _INTRODUCTION.search(written)
        turn = introduced and _TURN.search(written, introduced.end())
        return [m for m in mentions if m.start > start + turn.start()] if turn else mentions

    def _between(self, start: int, end: int) -> list[Mention]:
        low = bisect_left(self._starts, start)
        return self._mentions[low : min(bisect_left(self._starts, end), low + _MOST_LISTED)]


def _looks_ahead(cue: Mention) -> bool:
    """At the end of a note, a referral or a follow-up is for another day."""
    at_the_end = cue.note.type == "discharge" or cue.section in (Section.PLAN, Section.REASONING)
    return at_the_end and not cue.text.lower().startswith(("present", "came", "brought"))
