"""Picks within a category: the code that a statement supports most and contradicts nowhere."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from dxlens.coding.code_groups import group
from dxlens.coding.details.thesaurus import Words, thesaurus, words
from dxlens.coding.picking.category import OTHER, Category, Node
from dxlens.coding.picking.entries import Entry, entry_table
from dxlens.coding.picking.statement import NO_WORDS, Statement

# In these categories, each complication has a code of its own.
_A_CODE_FOR_EACH = group("E08-E13 F10-F19 I69 J44 J96 K50 K51")
_MOST_COMPLICATIONS = 8
# These only tie a complication to its condition, and say nothing alone.
_TIES = "induced complication"


class Pick(NamedTuple):
    """used: the statement's words that it accounts for. covers: all the words that it does."""

    node: Node
    used: Words
    covers: Words


class _Merit(NamedTuple):
    """What makes one code better than another, the weightiest first."""

    words_gained: int
    gained_by_its_title: int
    is_the_default: bool
    is_other_as_stated: bool
    fewest_unsaid: int
    nearness: int
    is_unspecified: bool


def pick_within(category: Category, start: Node, statement: Statement) -> list[Pick]:
    """The best code for a condition that `start` names, then one for each further complication."""
    return _pick_all(category, start, statement.within(category.vocabulary))


@lru_cache(maxsize=1 << 14)
def _pick_all(category: Category, start: Node, statement: Statement) -> list[Pick]:
    known, statement = thesaurus(), _with_local_meanings(category, statement)
    picks = [_Choice(category, start, statement).best()]
    while category.code in _A_CODE_FOR_EACH and len(picks) < _MOST_COMPLICATIONS:
        last = picks[-1]
        heading = last.node
        while heading.parent and heading.title.accompanied_by:
            heading = heading.parent
        coded = known.with_implied(_complications(last.node)) | last.used & statement.accompanying
        coded -= heading.firm | known.sides
        if not coded:
            break
        statement = Statement(*(part - coded for part in statement))
        further = _Choice(category, heading, statement).best()
        if not _complications(further.node) & further.used - heading.firm - known.adjectives:
            break
        picks.append(further)
    return picks


def _complications(node: Node) -> Words:
    return NO_WORDS.union(*node.title.accompanied_by)


def _with_local_meanings(category: Category, statement: Statement) -> Statement:
    known, said, stated = thesaurus(), statement.said, statement.said | statement.accompanying
    for meaning in category.meanings:
        if meaning.words <= stated:
            said = said - known.with_rivals(meaning.meaning) | known.with_implied(meaning.meaning)
    return statement._replace(said=said)


def _shared_characters(code: str, other: str) -> int:
    return sum(takewhile(bool, map(str.__eq__, code, other)))


class _Choice:
    """The choice of one code for a statement, starting from the code that its phrase names.

    implied: what that code says, as far as the statement allows. It counts as said.
    either: the choices that its title offers, such as "embolism and thrombosis".
    """

    def __init__(self, category: Category, start: Node, statement: Statement) -> None:
        self._category, self._start, self._statement = category, start, statement
        self._implied = statement.presuming(start.firm | start.default.firm)
        self._either = statement.presuming(NO_WORDS.union(*start.title.claims))
        self._given = statement.said | self._implied | statement.presuming(category.presumed)
        self._entries: dict[Node | None, list[Entry]] = defaultdict(list)
        for entry in entry_table().fitting(category.entries, statement, self._given | self._either):
            self._entries[category.node_for(entry.wording.code)].append(entry)

    def best(self) -> Pick:
        default = self._start.default
        must_move = not default.is_leaf or self._statement.contradicts(default.title)
        kept, spent, sides = self._claims_to_keep(), self._spent(), thesaurus().sides
        sites = thesaurus().sites & self._statement.phrase
        eligible = []
        for node, covers in self._reached():
            # A site must be kept by the title itself, and not by some entry on the way there.
            held = covers - sites | node.title.words | node.firm
            if any(choice.isdisjoint(held) for choice in kept):
                continue
            pick = Pick(node, self._used(node, covers), covers)
            gained = pick.used - spent
            # "Other" is for a named kind that has no code. A side is no such kind.
            says_more = gained - sides if node.is_other and not default.is_other else gained
            if says_more or must_move or node is default:
                eligible.append((self._merit(pick, gained), pick))
        unsettled = Pick(default, NO_WORDS, default.title.words)
        return max(eligible, key=lambda each: each[0])[1] if eligible else unsettled

    def _reached(self) -> Iterator[tuple[Node, Words]]:
        """The codes that are supported and not contradicted, with the words that each covers.

        A heading that is reached passes its words down, and the Index reaches its default too.
        """
        statement, adjectives = self._statement, thesaurus().adjectives
        related = statement.accompanying | statement.causes
        passed: dict[Node | None, tuple[Words, Words]] = {None: (self._given, NO_WORDS)}
        granted = {self._start, self._start.default}
        for node in self._category.nodes.values():
            given, covers = passed[node.parent]
            entries = self._entries.get(node, ())
            supported = (
                entries
                or node in granted
                or (
                    node.outright - given <= related
                    and statement.supports(node.title, given, self._either)
                )
            )
            # The Table of Neoplasms lists a few plain sites under its overlapping lesions.
            unsaid = node not in granted and node.outright & words("overlapping") - given
            if supported and not unsaid and not statement.contradicts(node.title):
                covers = covers.union(*(entry.words for entry in entries))
                if node.is_leaf:
                    yield node, covers | node.title.words | node.firm
                elif entries or node.parent:
                    granted.update([node.default] if entries else ())
                    given |= statement.presuming(node.firm | node.default.firm & adjectives)
            if not node.is_leaf:
                passed[node] = given, covers

    def _claims_to_keep(self) -> list[Words]:
        """A presumed word may give way to its rival, and a presumed site to one that is stated."""
        known, statement = thesaurus(), self._statement
        elsewhere = statement.said & known.sites and statement.said.isdisjoint(
            self._start.firm & known.sites
        )
        loose = (
            known.adjectives | known.sites if self._start.vague or elsewhere else known.adjectives
        )
        if (
            statement.phrase
            and statement.phrase < self._start.title.words
            and len(statement.phrase) > 2
        ):
            # "Gestational diabetes, controlled" does not say by what, though its code does.
            loose |= self._start.outright - self._start.firm.intersection(
                self._start.parent.passed_on if self._start.parent else ()
            )
        return [
            choice
            for choice in self._start.title.claims
            if statement.presuming(choice)
            and not (choice <= loose and choice.isdisjoint(statement.phrase))
        ]

    def _spent(self) -> Words:
        """The words that named a code cannot also argue for its sibling."""
        known, start = thesaurus(), self._start
        if not start.is_leaf:
            return words(_TIES)
        listed = start.title.words.union(*(each.words for each in self._entries.get(start, ())))
        return words(_TIES) | self._statement.phrase - known.adjectives - (known.sites - listed)

    def _used(self, node: Node, covers: Words) -> Words:
        """The stated words that a code accounts for, and the denials that its title repeats."""
        statement = self._statement
        descriptions = (node.title, *(each.description for each in self._entries.get(node, ())))
        linked = NO_WORDS.union(*(c for d in descriptions for c in d.accompanied_by + d.cause))
        related = (statement.accompanying | statement.causes) & linked.difference(*node.title.needs)
        confirmed = (lacking for lacking in node.title.absent if lacking <= statement.denied)
        return (statement.said & covers).union(related, *confirmed)

    def _merit(self, pick: Pick, gained: Words) -> _Merit:
        node, default = pick.node, self._start.default
        claims, known = node.title.claims, pick.used | self._implied
        unsaid = sum(choice.isdisjoint(known) for choice in claims)
        unsaid += sum(len(choice - pick.used) for choice in claims if len(choice) > 1)
        return _Merit(
            # A side counts twice, as its code often lacks the organ that its siblings name.
            len(gained) + len(gained & thesaurus().sides),
            len(gained & node.title.words),
            node is default,
            (node.is_other and not default.is_other) == (self._statement.accompanying >= OTHER),
            -unsaid,
            _shared_characters(node.code, default.code),
            node.vague,
        )
