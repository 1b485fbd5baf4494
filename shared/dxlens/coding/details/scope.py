"""Which of the words around a finding are said of it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple

from dxlens.coding.code_groups import CATEGORY_LENGTH, group
from dxlens.coding.details.clauses import Clause, Word
from dxlens.coding.details.sentences import Sentence
from dxlens.coding.details.thesaurus import Link, Words, thesaurus, words
from dxlens.coding.notes import Mention
from dxlens.nlp.reading import Assertion, Section
from dxlens.nlp.tokenizer.flags import COLON

if TYPE_CHECKING:
    from dxlens.coding.findings import Finding

# In tokens: how far a word may stand from its phrase and still pick another entry of the Index.
_CLOSE = 4
# In tokens: how much further it may stand and still count.
_FAR = 8
# In tokens: a longer clause or sentence is about something else.
_LONGEST_ASIDE = 12
_SENTENCES_AFTER, _SENTENCES_BEFORE = 2, 1
# In sentences: how much of the discussion under a problem is read.
_DISCUSSED = 3
_CORRECTS = re.compile(
    r"\b(?:now(?: at| in)?|correction|sorry|i mean|(?:worsened|progressed|advanced|improved) to)$"
)
_CAUSES = (Link.DUE_TO, Link.AFTER)
# Here a short sentence goes on about the diagnosis before it.
_LISTING = (Section.NONE, Section.SUMMARY, Section.REASONING, Section.COMPLAINT)


class Relation(NamedTuple):
    """Another finding of the sentence. stated: the note links the two, and not only lists them."""

    finding: Finding
    stated: bool


class Scope:
    """All that a note says of one finding.

    said: its own words, by stem, the nearest first. `close` are those beside its phrase, and
        `in_clause` those of its own clause. `attributes` stand in a row just before it.
    denied: what the note denies near it.
    cause_words: the words after its "due to".
    causes: the findings that it is due to. not_causes: those that it is said not to be due to.
    others: the findings that accompany it. is_a_cause: one of those is said to be due to it.
    """

    def __init__(self, finding: Finding, inpatient: bool) -> None:
        self.finding = finding
        self.sentence = finding.sentence
        self._counted = {Assertion.PRESENT, Assertion.HISTORICAL, finding.mention.assertion}
        if inpatient:
            self._counted.add(Assertion.UNCERTAIN)
        self.close: set[str] = set()
        self.denied: dict[str, Word] = {}
        self.cause_words: dict[str, Word] = {}
        self.causes: list[Finding] = []
        self.not_causes: list[Finding] = []
        self.others: list[Relation] = []
        clauses = self.sentence.clauses
        self.said: dict[str, Word] = {}
        self.take(finding.words, rivals_too=True)
        self.is_a_cause = False
        self.attributes: set[str] = set()
        self.in_clause: Words = frozenset()
        self.phrase: Words = frozenset(self.said)
        place = next((at for at, each in enumerate(clauses) if finding in each.findings), None)
        if place is not None:
            self._read_own_clause(clauses[place])
            self._read_later_clauses(clauses[place + 1 :])
            self._read_earlier_clauses(clauses[:place], clauses[place])
            self._take_corrections()
            self._read_next_sentences()
            self._read_the_discussion()

    def says(self, text: str) -> bool:
        """Whether all these words are said of it."""
        return self.said.keys() >= words(text)

    def says_nearby(self, text: str) -> bool:
        """Whether all these words are affirmed in its sentence, or in those next to it."""
        return self.nearby.keys() >= words(text)

    def denies(self, text: str) -> bool:
        return self.denied.keys() >= words(text)

    def mentions(self, stems: Iterable[str]) -> list[Mention]:
        """Where the note says or denies these words of it, outside its own phrase."""
        found = (self._find(stem) for stem in stems if stem not in self.phrase)
        spans = sorted({(word.first, word.after) for word in found if word})
        return [self.sentence.note_text.mention(*span) for span in spans]

    @cached_property
    def nearby(self) -> dict[str, Word]:
        sentences = [self.sentence, *self.sentences_after(), *self.sentences_before()]
        affirmed = [w for each in sentences for w in each.words if w.assertion in self._counted]
        return {word.stem: word for word in reversed(affirmed)}

    def sentences_after(self) -> Iterator[Sentence]:
        """The next sentences of the same item."""
        text, number = self.sentence.note_text, self.sentence.number
        for later in map(text.sentence, range(number + 1, number + 1 + _SENTENCES_AFTER)):
            if later is None or later.opens_item:
                break
            yield later

    def sentences_before(self) -> Iterator[Sentence]:
        sentence: Sentence | None = self.sentence
        for _ in range(_SENTENCES_BEFORE):
            if sentence is None or sentence.opens_item:
                break
            if sentence := sentence.note_text.sentence(sentence.number - 1):
                yield sentence

    def affirms(self, finding: Finding) -> bool:
        """Whether another finding is asserted firmly enough to bear on this one."""
        asserted = finding.mention.assertion
        if asserted is Assertion.HISTORICAL and self.finding.mention.assertion is not asserted:
            return finding.code.chronic
        return asserted in self._counted

    def take(self, said: Iterable[Word], close: bool = False, rivals_too: bool = False) -> None:
        """Add words, less those that a nearer word rules out: a second side, a second stage."""
        rivals = {} if rivals_too else thesaurus().rivals
        nearer = self.said.keys()
        for word in said:
            stem = word.stem
            if word.assertion is Assertion.NEGATED:
                self.denied.setdefault(stem, word)
            elif word.assertion in self._counted and stem not in self.said:
                if stem in rivals and not nearer.isdisjoint(rivals[stem]):
                    continue
                self.said[stem] = word
                if close:
                    self.close.add(stem)

    def _is_another_condition(self, other: Finding) -> bool:
        """The two phrases of "embolism and thrombosis of a vein" name one condition."""
        is_a_measure = other.named.code in group("Z68")
        is_another = not (other.is_vague or is_a_measure) and other.named is not self.finding.named
        return is_another and self.affirms(other)

    def _find(self, stem: str) -> Word | None:
        for known in (self.said, self.denied, self.cause_words):
            if stem in known:
                return known[stem]
        related = (*(other.finding for other in self.others), *self.causes)
        said = (word for each in related for word in each.words if word.stem == stem)
        return next(said, None) or self.nearby.get(stem)

    def _read_own_clause(self, clause: Clause) -> None:
        finding = self.finding
        first, after = finding.first - _CLOSE, finding.after + _CLOSE
        own = [word for word in clause.words if not _is_anothers(word, finding, clause)]
        self.take((word for word in own if first <= word.first < after), close=True)
        self.take(word for word in own if first - _FAR <= word.first < after + _FAR)
        self.in_clause = frozenset(self.said)
        reached = finding.first
        for word in reversed(own):
            if word.first < finding.first and word.after >= reached > finding.first - _CLOSE:
                reached = word.first
                self.attributes.add(word.stem)
        for other in clause.findings:
            if other is not finding:
                # The first of two findings side by side is the cause, as in "Klebsiella
                # pneumonia". After "of" or "in", it is the second.
                gap = max(other.first - finding.after, finding.first - other.after)
                self._relate(other, gap < _CLOSE, as_cause=gap == (other.first > finding.first))

    def _read_later_clauses(self, clauses: list[Clause]) -> None:
        """Clauses are its own until one brings in another condition."""
        own = linked = True
        past_its_cause = False
        for clause in clauses:
            if clause.link is Link.BUT or (clause.opens_link and not own):
                linked = clause.link is Link.WITH and linked
            if clause.link is Link.NOT_DUE_TO:
                self.not_causes += clause.findings if linked else ()
                own = False
                continue
            is_cause = linked and clause.link in _CAUSES
            if is_cause:
                affirmed = (word for word in clause.words if word.assertion in self._counted)
                self.cause_words |= {word.stem: word for word in affirmed}
            for other in clause.findings:
                stated = linked and (is_cause or clause.link is Link.WITH)
                self._relate(other, stated, is_cause)
            if any(map(self._is_another_condition, clause.findings)):
                past_its_cause = is_cause and own
                own = False
                linked &= clause.link is Link.WITH
            if own and not is_cause and _is_aside(clause):
                # "Chronic sinusitis, acute" is both.
                both = len(clause.words) == 1 and clause.words[0].stem in words("acute chronic")
                self.take(clause.words, close=len(clause.words) <= _CLOSE, rivals_too=both)
            elif past_its_cause and not clause.findings and _is_aside(clause):
                self.take(w for w in clause.words if w.stem not in thesaurus().adjectives)
            else:
                self.take(word for word in clause.words if word.assertion is Assertion.NEGATED)

    def _read_earlier_clauses(self, clauses: list[Clause], own: Clause) -> None:
        opening = not any(clause.findings for clause in clauses)
        effects = next((each for each in reversed(clauses) if each.findings), None)
        for distance, clause in enumerate(reversed(clauses)):
            if own.link is Link.NOT_DUE_TO:
                break
            for other in clause.findings:
                linked = clause is effects and own.link in (Link.DUE_TO, Link.WITH)
                self._relate(other, linked, as_cause=False)
                self.is_a_cause |= linked and own.link is Link.DUE_TO
            if opening and _is_aside(clause):
                affirmed = (w for w in clause.words if w.assertion is not Assertion.NEGATED)
                self.take(affirmed, close=not distance and len(clause.words) <= _CLOSE)

    def _take_corrections(self) -> None:
        """In "was stage 2, now stage 3" and "right, correction left", the later word stands."""
        rivals, text, finding = thesaurus().rivals, self.sentence.note_text, self.finding
        if rivals.keys().isdisjoint(self.said):
            return
        later = (each for each in self.sentence.findings if each.first > finding.first)
        limit = next((each.first for each in later if self._is_another_condition(each)), None)
        for word in self.sentence.words:
            if word.first < finding.after or word.stem not in rivals or word.stem in self.said:
                continue
            if word.assertion is not Assertion.PRESENT or (limit and word.first >= limit):
                continue
            if _CORRECTS.search(" ".join(text.written(max(word.first - 3, 0), word.first)).lower()):
                self.phrase -= rivals[word.stem]
                self.said = {s: w for s, w in self.said.items() if s not in rivals[word.stem]}
                self.take([word], close=True)

    def _read_next_sentences(self) -> None:
        """Read on in "Gastric ulcer. No bleeding." and "Depression. It is in full remission."."""
        finding = self.finding
        if finding.mention.section not in _LISTING:
            return
        following = (each for each in self.sentence.findings if each.first > finding.first)
        last = not any(map(self._is_another_condition, following))
        for later in takewhile(_is_short, self.sentences_after()):
            if any(self.affirms(each) and not each.is_vague for each in later.findings):
                break
            for clause in filter(_is_aside, later.clauses):
                own = [w for w in clause.words if last or w.assertion is Assertion.NEGATED]
                self.take(own, close=len(later.words) == 1)
                for other in clause.findings:
                    self._relate(other, stated=False, as_cause=False)

    def _read_the_discussion(self) -> None:
        """Under a problem of the assessment, take its type and its course: "an exacerbation"."""
        if self.finding.mention.section is not Section.SUMMARY or len(self.sentence.findings) > 1:
            return
        text, number, course = self.sentence.note_text, self.sentence.number, thesaurus().course
        category = self.finding.named.code[:CATEGORY_LENGTH]
        for later in map(text.sentence, range(number + 1, number + 1 + _DISCUSSED)):
            if later is None or any(f.mention.section is Section.SUMMARY for f in later.findings):
                break
            if text.mention(later.first, later.after).section not in _LISTING:
                break
            for clause in later.clauses:
                others = (f for f in clause.findings if f.named.code[:CATEGORY_LENGTH] != category)
                if all(
                    each.is_vague or each.code.minor or each.code.code[0] == category[0]
                    for each in others
                ):
                    said = [*clause.words, *(w for each in clause.findings for w in each.words)]
                    self.take(
                        w for w in said if w.stem in course and w.assertion is Assertion.PRESENT
                    )

    def _relate(self, other: Finding, stated: bool, as_cause: bool) -> None:
        if not stated and abs(other.first - self.finding.first) > _LONGEST_ASIDE + _FAR:
            return
        if other.mention.assertion is Assertion.NEGATED:
            self.denied |= {word.stem: word for word in other.words if not word.implied}
        elif self.affirms(other):
            self.others.append(Relation(other, stated))
            if as_cause:
                self.causes.append(other)


def _is_anothers(word: Word, finding: Finding, clause: Clause) -> bool:
    """An adjective or a side belongs to the next finding of its clause, or else to the last."""
    if len(clause.findings) == 1 or word.stem not in thesaurus().adjectives:
        return False
    following = (each for each in clause.findings if each.first > word.first and not each.is_vague)
    owner = next(following, None)
    if owner is None or owner is finding:
        return False
    # In "left leg MRSA abscess", both take it.
    return not word.first < finding.first or word.stem not in thesaurus().sides


def _is_aside(clause: Clause) -> bool:
    """Whether a clause with no condition of its own may describe the one beside it."""
    said = [word for word in clause.words if not word.implied]
    stems = {word.stem for word in said}
    # "Last exacerbation 2 years ago" tells of another time.
    is_past = "ago" in stems and not stems.isdisjoint(thesaurus().course)
    return len(said) <= _LONGEST_ASIDE and thesaurus().normal.isdisjoint(stems) and not is_past


def _is_short(sentence: Sentence) -> bool:
    """One with a colon has a label, and so a subject, of its own."""
    flags = sentence.note_text.flags[sentence.first + 1 : sentence.after + 1]
    return len(flags) <= _LONGEST_ASIDE and not any(flag & COLON for flag in flags)
