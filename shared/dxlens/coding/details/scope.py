"""Which of the words around a finding are said of it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from dxlens.coding.code_groups import CATEGORY_LENGTH, group
from dxlens.coding.details.clauses import Clause, Word
from dxlens.coding.details.further_sites import further_site_in
from dxlens.coding.details.sentences import Sentence
from dxlens.coding.details.thesaurus import (
    AFTER,
    BUT,
    DUE_TO,
    NO_WORDS,
    NOT_DUE_TO,
    WITH,
    Words,
    thesaurus,
    words,
)
from dxlens.coding.notes import HISTORICAL, NEGATED, PRESENT, UNCERTAIN, Mention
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
_MAY_CORRECT = re.compile("now|correction|sorry|mean|worsened|progressed|advanced|improved")
_CAUSES = (DUE_TO, AFTER)
# Here a short sentence goes on about the diagnosis before it.
_LISTING = frozenset({Section.NONE, Section.SUMMARY, Section.REASONING, Section.COMPLAINT})
_MEASURES = group("Z68")


class Relation(msgspec.Struct):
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
    further_sites: the words for each other place where it is.
    """

    def __init__(self, finding: Finding, inpatient: bool) -> None:
        self.finding = finding
        self.sentence = sentence = finding.sentence
        self._counted = _counted(finding.mention.assertion, inpatient)
        self.close: set[str] = set()
        self.denied: dict[str, Word] = {}
        self.cause_words: dict[str, Word] = {}
        self.causes: list[Finding] = []
        self.not_causes: list[Finding] = []
        self.others: list[Relation] = []
        self.further_sites: list[Words] = []
        clauses = sentence.clauses
        self.said: dict[str, Word] = {}
        self.take(finding.words, rivals_too=True)
        self.is_a_cause = False
        self.attributes: set[str] = set()
        self.in_clause = NO_WORDS
        self.phrase: Words = frozenset(self.said)
        for place, clause in enumerate(clauses):
            if finding in clause.findings:
                self._read_own_clause(clause)
                self._read_later_clauses(clauses[place + 1 :])
                self._read_earlier_clauses(clauses[:place], clause)
                self._take_corrections()
                if finding.mention.section in _LISTING:
                    self._read_next_sentences()
                    self._read_the_discussion()
                break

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
        if asserted is HISTORICAL and self.finding.mention.assertion is not asserted:
            return finding.code.chronic
        return asserted in self._counted

    def take(self, said: Iterable[Word], close: bool = False, rivals_too: bool = False) -> None:
        """Add words, less those that a nearer word rules out: a second side, a second stage."""
        rivals, nearer, counted = thesaurus().rivals, self.said, self._counted
        for word in said:
            stem = word.stem
            if word.assertion is NEGATED:
                self.denied.setdefault(stem, word)
            elif word.assertion in counted and stem not in nearer:
                if stem in rivals and not rivals_too and not rivals[stem].isdisjoint(nearer):
                    continue
                nearer[stem] = word
                if close:
                    self.close.add(stem)

    def _take_denials(self, said: list[Word]) -> None:
        for word in said:
            if word.assertion is NEGATED:
                self.denied.setdefault(word.stem, word)

    def _is_another_condition(self, other: Finding) -> bool:
        """The two phrases of "embolism and thrombosis of a vein" name one condition."""
        own = self.finding.named
        is_joined = other.first == self.finding.after + 1 and other.named.code.startswith(own.code)
        is_the_same = is_joined or other.named.default is own.default
        if other.is_vague or is_the_same or other.named.code in _MEASURES:
            return False
        return self.affirms(other)

    def _next_condition(self) -> Finding | None:
        """The first other condition that follows it in its sentence."""
        for other in self.sentence.findings:
            if other.first > self.finding.first and self._is_another_condition(other):
                return other
        return None

    def _find(self, stem: str) -> Word | None:
        for known in (self.said, self.denied, self.cause_words):
            if stem in known:
                return known[stem]
        related = (*(other.finding for other in self.others), *self.causes)
        said = (word for each in related for word in each.words if word.stem == stem)
        return next(said, None) or self.nearby.get(stem)

    def _read_own_clause(self, clause: Clause) -> None:
        finding, own = self.finding, clause.words
        is_shared = len(clause.findings) > 1
        if own:
            self._take_words_beside(_not_anothers(clause, finding) if is_shared else own)
        self.in_clause = frozenset(self.said)
        for other in clause.findings if is_shared else ():
            if other is not finding:
                # The first of two findings side by side is the cause, as in "Klebsiella
                # pneumonia". After "of" or "in", it is the second.
                gap = max(other.first - finding.after, finding.first - other.after)
                self._relate(other, gap < _CLOSE, as_cause=gap == (other.first > finding.first))

    def _take_words_beside(self, own: list[Word]) -> None:
        opening = reached = self.finding.first
        first, after = opening - _CLOSE, self.finding.after + _CLOSE
        close, far = [], []
        for word in own:
            if first <= word.first < after:
                close.append(word)
            elif first - _FAR <= word.first < after + _FAR:
                far.append(word)
        self.take(close, close=True)
        self.take(far)
        for word in reversed(own):
            if word.first < opening and word.after >= reached > first:
                reached = word.first
                self.attributes.add(word.stem)

    def _read_later_clauses(self, clauses: list[Clause]) -> None:
        """Clauses are its own until one brings in another condition."""
        own = linked = True
        past_its_cause = False
        for clause in clauses:
            link = clause.link
            if link is BUT or (clause.opens_link and not own):
                linked = link is WITH and linked
            if link is NOT_DUE_TO:
                self.not_causes += clause.findings if linked else ()
                own = False
                continue
            is_cause = linked and (link in _CAUSES or (own and _says_it_induced(clause)))
            if is_cause:
                affirmed = (word for word in clause.words if word.assertion in self._counted)
                self.cause_words |= {word.stem: word for word in affirmed}
            for other in clause.findings:
                self._relate(other, linked and (is_cause or link is WITH), is_cause)
            if clause.findings and any(map(self._is_another_condition, clause.findings)):
                past_its_cause = is_cause and own
                own = False
                linked &= link is WITH
            if own and (site := further_site_in(clause, self.said.keys())):
                self.further_sites.append(site)
                self._share_the_noun(clause)
            elif own and not is_cause and _is_aside(clause):
                # "Chronic sinusitis, acute" is both.
                both = len(clause.words) == 1 and clause.words[0].stem in words("acute chronic")
                self.take(clause.words, close=len(clause.words) <= _CLOSE, rivals_too=both)
            elif past_its_cause and not clause.findings and _is_aside(clause):
                self.take(w for w in clause.words if w.stem not in thesaurus().adjectives)
            else:
                self._take_denials(clause.words)

    def _share_the_noun(self, further: Clause) -> None:
        """The first site of "left index and middle fingers" is a finger too."""
        known = thesaurus()
        if known.sites.isdisjoint(self.said):
            nouns = known.sites - known.digits
            self.take([word for word in further.words if word.stem in nouns], close=True)

    def _read_earlier_clauses(self, clauses: list[Clause], own: Clause) -> None:
        if not clauses or own.link is NOT_DUE_TO:
            return
        if own.follows_and and clauses[-1].findings:
            self._share_the_course(clauses[-1].findings[-1])
        with_findings = [clause for clause in reversed(clauses) if clause.findings]
        # Its link is to the nearest of them.
        linked = own.link is DUE_TO or own.link is WITH
        self.is_a_cause = own.link is DUE_TO and bool(with_findings)
        for clause in with_findings:
            for other in clause.findings:
                self._relate(other, linked, as_cause=False)
            linked = False
        for distance, clause in enumerate(() if with_findings else reversed(clauses)):
            if _is_aside(clause):
                affirmed = [w for w in clause.words if w.assertion is not NEGATED]
                is_beside = not distance and len(clause.words) <= _CLOSE
                self.take(affirmed, close=is_beside and not self._is_mere_heading(clause))

    def _share_the_course(self, before: Finding) -> None:
        """Both are acute in "acute maxillary and frontal sinusitis", as they share their noun."""
        nouns = self.finding.stems - before.stems - thesaurus().no_nouns - thesaurus().sites
        is_next = before.after + 1 == self.finding.first
        if is_next and nouns & words(before.named.title):
            course = (word for word in before.words if word.stem in words("acute chronic"))
            self.take([replace(word, noun=None) for word in course], close=True)

    def _is_mere_heading(self, clause: Clause) -> bool:
        """ "Kidney:" gives a cyst its site, but makes no kidney disease of a hypertension."""
        code, flags = self.finding.code, self.sentence.note_text.flags
        if self.finding.is_vague or code.lacks_a_site or not clause.words:
            return False
        return bool(flags[clause.words[-1].after] & COLON)

    def _take_corrections(self) -> None:
        """In "was stage 2, now stage 3" and "right, correction left", the later word stands."""
        known, text, finding = thesaurus(), self.sentence.note_text, self.finding
        if known.on_an_axis.isdisjoint(self.said):
            return
        if not _MAY_CORRECT.search(self.sentence.text.lower()):
            return
        rivals, limit = known.rivals, self._next_condition()
        for word in self.sentence.words:
            if word.first < finding.after or word.stem not in rivals or word.stem in self.said:
                continue
            if word.assertion is not PRESENT or (limit and word.first >= limit.first):
                continue
            if _CORRECTS.search(" ".join(text.written(max(word.first - 3, 0), word.first)).lower()):
                self.phrase -= rivals[word.stem]
                self.said = {s: w for s, w in self.said.items() if s not in rivals[word.stem]}
                self.take([word], close=True)

    def _read_next_sentences(self) -> None:
        """Read on in "Gastric ulcer. No bleeding." and "Depression. It is in full remission."."""
        for later in self.sentences_after():
            if not _is_short(later):
                break
            named = [each for each in later.findings if self.affirms(each) and not each.is_vague]
            if not all(each.code.minor for each in named):
                break
            for clause in filter(_is_aside, later.clauses):
                if any(each in named for each in clause.findings):
                    continue
                if self._next_condition():
                    self._take_denials(clause.words)
                else:
                    self.take(clause.words, close=_is_one_detail(later))
                for other in clause.findings:
                    self._relate(other, stated=False, as_cause=False)

    def _read_the_discussion(self) -> None:
        """Under a problem of the assessment, take its type and its course: "an exacerbation"."""
        if self.finding.mention.section is not Section.SUMMARY or len(self.sentence.findings) > 1:
            return
        text, number, course = self.sentence.note_text, self.sentence.number, thesaurus().course
        category = self.finding.named.code[:CATEGORY_LENGTH]
        for later in map(text.sentence, range(number + 1, number + 1 + _DISCUSSED)):
            if later is None or text.section_at(later.first) not in _LISTING:
                break
            if any(f.mention.section is Section.SUMMARY for f in later.findings):
                break
            for clause in later.clauses:
                others = (f for f in clause.findings if f.named.code[:CATEGORY_LENGTH] != category)
                if all(
                    each.is_vague or each.code.minor or each.code.code[0] == category[0]
                    for each in others
                ):
                    said = [*clause.words, *(w for each in clause.findings for w in each.words)]
                    self.take([w for w in said if w.stem in course and w.assertion is PRESENT])

    def _relate(self, other: Finding, stated: bool, as_cause: bool) -> None:
        if not stated and abs(other.first - self.finding.first) > _LONGEST_ASIDE + _FAR:
            return
        if other.mention.assertion is NEGATED:
            self.denied |= {word.stem: word for word in other.words if not word.implied}
        elif self.affirms(other):
            self.others.append(Relation(other, stated))
            if as_cause:
                self.causes.append(other)


@cache
def _counted(own: Assertion, inpatient: bool) -> frozenset[Assertion]:
    """The assertions of the words that may describe a finding."""
    return frozenset({PRESENT, HISTORICAL, own, UNCERTAIN if inpatient else own})


def _not_anothers(clause: Clause, finding: Finding) -> list[Word]:
    adjectives = thesaurus().adjectives
    return [
        w for w in clause.words if not (w.stem in adjectives and _is_anothers(w, finding, clause))
    ]


def _is_anothers(adjective: Word, finding: Finding, clause: Clause) -> bool:
    """An adjective or a side belongs to the next finding of its clause, or else to the last."""
    following = (f for f in clause.findings if f.first > adjective.first and not f.is_vague)
    owner = next(following, None)
    if owner is None or owner is finding:
        return False
    # In "left leg MRSA abscess", both take it.
    return not adjective.first < finding.first or adjective.stem not in thesaurus().sides


def _says_it_induced(clause: Clause) -> bool:
    """The second clause of "pancreatitis, gallstone-induced"."""
    ends = {each.after for each in clause.findings}
    return bool(ends) and any(w.first in ends and w.stem in words("induced") for w in clause.words)


def _is_aside(clause: Clause) -> bool:
    """Whether a clause with no condition of its own may describe the one beside it."""
    known, stems = thesaurus(), [word.stem for word in clause.words if not word.implied]
    # "Last exacerbation 2 years ago" tells of another time.
    is_past = "ago" in stems and not known.course.isdisjoint(stems)
    return len(stems) <= _LONGEST_ASIDE and known.normal.isdisjoint(stems) and not is_past


def _is_one_detail(sentence: Sentence) -> bool:
    """ "Bleeding." and "It is severe." are. "Immunizations are current." has its own subject."""
    if len(sentence.words) != 1:
        return False
    word = sentence.words[0]
    return word.after == sentence.after or word.stem in thesaurus().adjectives


def _is_short(sentence: Sentence) -> bool:
    """One with a colon has a label, and so a subject, of its own."""
    flags = sentence.note_text.flags[sentence.first + 1 : sentence.after + 1]
    return len(flags) <= _LONGEST_ASIDE and not any(map(COLON.__and__, flags))
