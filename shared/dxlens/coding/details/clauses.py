"""Parses a sentence into clauses, and its tokens into words."""

from __future__ import annotations

from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

import msgspec

from dxlens.coding.code_groups import group
from dxlens.coding.details.thesaurus import AND, WITH, WITHOUT, Link, Term, thesaurus
from dxlens.coding.notes import ASSERTIONS, NEGATED, PRESENT
from dxlens.nlp.normalizing.word_sets import hashes_of
from dxlens.nlp.reading import Assertion
from dxlens.nlp.tokenizer import flags as f

if TYPE_CHECKING:
    from dxlens.coding.details.sentences import Sentence
    from dxlens.coding.findings import Finding

_ENDS_CLAUSE = f.COMMA | f.COLON | f.DASH | f.OPEN | f.CLOSE
# A word with such an ending is no noun, as in "abscess drained" and "bleeding briskly".
_NO_NOUN = ("ed", "ing", "ly", "ED", "ING", "LY")
_SIDE_LETTERS = {"L": "left", "R": "right"}
# Elsewhere these are Alzheimer's disease and aortic stenosis.
_EARS = {"AD": Term(("right", "ear")), "AS": Term(("left", "ear"))}
_OF_THE_EAR = group("H60-H95 T16")
_DURATIONS = frozenset(["days", "weeks", "months", "years", "wks", "mos", "yrs"])
_NOT = ("not",)


class Word(msgspec.Struct, eq=False, gc=False):
    """One word that a note says or implies, from its first token to the one after its last.

    noun: the next word of its clause that is no adjective, which is what it may describe.
    """

    stem: str
    first: int
    after: int
    assertion: Assertion
    implied: bool = False
    noun: str | None = None


class Clause:
    """link: what joins it to the clause before. A list keeps the link that opened it.

    words: those that stand outside the phrases of its findings.
    follows_and: the word "and" opens it, and not only a comma.
    """

    __slots__ = ("findings", "follows_and", "link", "opens_link", "words")

    def __init__(self, link: Link, opens_link: bool = False) -> None:
        self.link, self.opens_link, self.follows_and = link, opens_link, False
        self.words: list[Word] = []
        self.findings: list[Finding] = []


def parse(sentence: Sentence) -> list[Clause]:
    """Parsing also gives each finding of the sentence its `words`."""
    text, start, adjectives = sentence.note_text, sentence.first, thesaurus().adjectives
    flags, assertions = text.flags, text.assertions
    written = text.written(start, sentence.after)
    upcoming = iter(sentence.findings)
    finding = next(upcoming, None)
    clause = Clause(AND)
    clauses, without, after = [clause], False, start
    waiting: list[Word] = []  # The words that have met no noun yet.
    for term in _terms(sentence, written):
        first, stems, link = after, term.words, term.link
        after += term.length
        while finding and finding.after <= first:
            finding = next(upcoming, None)
        inside = finding if finding and finding.first < after else None
        punctuated = flags[first] & _ENDS_CLAUSE
        if link or punctuated:
            goes_on = inside is not None and inside.first < first
            if not goes_on:
                clause = _next_clause(clause, None if inside else link)
                clause.follows_and = link is AND and written[first - start].lower() == "and"
                clauses.append(clause)
            # A phrase may hold its own denial, as "migraine without aura, intractable" does.
            still_listing = goes_on and adjectives.isdisjoint(stems)
            if (link and link is not AND) or (punctuated and not still_listing):
                without = link is WITHOUT
        if waiting and (
            punctuated or not stems or not (inside or _may_be_noun(written, first - start, term))
        ):
            waiting = []
        if not stems:
            continue
        if inside:
            without = without or stems == _NOT
            assertion = NEGATED if without and inside.first < first else inside.mention.assertion
            owner = inside.words
            if inside not in clause.findings:
                clause.findings.append(inside)
        else:
            owner, assertion = clause.words, NEGATED if without else ASSERTIONS[assertions[first]]
        # A term may hold adjectives and their noun, as "OD" and "ICA" do.
        has_noun = False
        for stem in stems:
            if not has_noun and stem not in adjectives:
                for word in waiting:
                    word.noun = stem
                waiting, has_noun = [], True
            owner.append(word := Word(stem, first, after, assertion))
            waiting.append(word)
        for stem in term.implied:
            owner.append(word := Word(stem, first, after, assertion, True))
            waiting.append(word)
    return _limit_denials([each for each in clauses if each.words or each.findings])


def _terms(sentence: Sentence, written: list[str]) -> list[Term]:
    """The thesaurus's terms, but for the few that hang on their capitals or their neighbours."""
    known = thesaurus()
    alone = known.each_alone(written)
    stems = [term.stem for term in alone]
    if "right" in stems or "left" in stems:
        # A side ends at a comma: "on the right, left is clear"; "left, without rupture".
        flags = sentence.note_text.flags[sentence.first + 1 : sentence.after]
        sides = (at for at, flag in enumerate(flags) if flag & f.COMMA and stems[at] in known.sides)
        cuts = [0, *(at + 1 for at in sides), len(stems)]
        terms = [term for start, end in pairwise(cuts) for term in known.joined(alone[start:end])]
    else:
        terms = known.joined(alone)
    if "both" not in stems and _by_capitals().isdisjoint(written):
        return terms
    after = 0
    for at, term in enumerate(terms):
        first, after = after, after + term.length
        letters = written[first] if term.length == 1 else ""
        if stems[first] == "both" and not _means_both_sides(stems[after:], written[after:]):
            terms[at] = Term(length=term.length)
        elif letters in _SIDE_LETTERS and _is_read_as_side(sentence, first, letters):
            terms[at] = Term((_SIDE_LETTERS[letters],))
        elif letters in _EARS and _is_about_ears(sentence):
            terms[at] = _EARS[letters]
        elif letters in known.in_capitals:
            terms[at] = known.in_capitals[letters]
    return terms


@cache
def _by_capitals() -> frozenset[str]:
    return frozenset(_SIDE_LETTERS).union(_EARS, thesaurus().in_capitals)


def _may_be_noun(written: list[str], first: int, term: Term) -> bool:
    if written[first + term.length - 1].endswith(_NO_NOUN, 2):
        return False
    # In "remission 14 months", the months are not what "remission" describes.
    return not (written[first].isdigit() and "".join(written[first + 1 : first + 2]) in _DURATIONS)


def _means_both_sides(stems: list[str], written: list[str]) -> bool:
    """The "both" before "knees and hips" does. That before "leg and foot" does not."""
    pairs = zip(written[:3], stems[1:4], strict=False)
    pairs_up = any(
        then == "and" and not word.lower().endswith(("s", "feet")) for word, then in pairs
    )
    return thesaurus().names_a_site(written[:3]) and not pairs_up


def _is_read_as_side(sentence: Sentence, at: int, letter: str) -> bool:
    hashes = sentence.note_text.note.reading.tokens["hash"]
    return hashes.item(sentence.first + at) in hashes_of(_SIDE_LETTERS[letter])


def _is_about_ears(sentence: Sentence) -> bool:
    """In a sentence of capitals, "AS" is only a word."""
    named = any(finding.named.code in _OF_THE_EAR for finding in sentence.findings)
    return named and not sentence.text.isupper()


def _next_clause(previous: Clause, link: Link | None) -> Clause:
    if link and link is not AND:
        return Clause(link, opens_link=True)
    if not (previous.words or previous.findings):
        return Clause(previous.link, previous.opens_link)
    # "With A, B and C" is one list. The assertion kernel decides how far a "without" reaches.
    return Clause(WITH if previous.link is WITH else AND)


def _limit_denials(clauses: list[Clause]) -> list[Clause]:
    """In "without bleeding, severe", the "without" does not reach the adjective."""
    for before, clause in pairwise(clauses):
        follows_denial = before.link is WITHOUT and not (clause.findings or clause.opens_link)
        if follows_denial and all(word.stem in thesaurus().adjectives for word in clause.words):
            for word in clause.words:
                word.assertion = PRESENT
        # In "retinopathy without macular edema OS", the eye is that of the retinopathy.
        if clause.link is WITHOUT and before.findings and _ends_with_an_eye(clause):
            for word in clause.words[-2:]:
                word.assertion = before.findings[-1].mention.assertion
    return clauses


def _ends_with_an_eye(clause: Clause) -> bool:
    stems = [word.stem for word in clause.words[-2:]]
    return stems[1:] == ["eye"] and stems[0] in thesaurus().sides
