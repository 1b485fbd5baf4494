"""Picks within a category: the code that a statement supports most and contradicts nowhere."""

from __future__ import annotations

from itertools import takewhile
from operator import attrgetter
from typing import NamedTuple

import msgspec

from dxlens.coding.code_groups import group
from dxlens.coding.details.thesaurus import NO_WORDS, Words, shared, thesaurus, words
from dxlens.coding.memo import Memo
from dxlens.coding.picking.category import OTHER, Category, Node
from dxlens.coding.picking.descriptions import Claims
from dxlens.coding.picking.entries import Entry, entry_table
from dxlens.coding.picking.statement import Parts, Statement

# In these categories, each complication has a code of its own.
_A_CODE_FOR_EACH = group("E08-E13 F10-F19 I69 J44 J96 K50 K51")
# Here only the named kinds have codes by site, and a site alone does not make it an "other" kind.
_UNSITED_DEFAULTS = group("M86")
_MOST_COMPLICATIONS = 8
_CODE = attrgetter("code")
# These only tie a complication to its condition, and say nothing alone.
_TIES = "induced complication"


class Pick(msgspec.Struct, frozen=True, gc=False):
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


def pick_within(start: Node, statement: Statement) -> list[Pick]:
    """The best code for a condition that `start` names, then one for each further complication."""
    return _picks[start, statement.within(start.category.vocabulary)]


def _pick_all(case: tuple[Node, Parts]) -> list[Pick]:
    known, start, statement = thesaurus(), case[0], Statement(*map(frozenset, case[1]))
    category = start.category
    if category.meanings:
        statement = _with_local_meanings(category, statement)
    picks = [_Choice(start, statement).best()]
    while category.code in _A_CODE_FOR_EACH and len(picks) < _MOST_COMPLICATIONS:
        last = picks[-1]
        heading = last.node
        while heading.parent and _complications(heading):
            heading = heading.parent
        coded = known.with_implied(_complications(last.node)) | last.used & statement.accompanying
        coded -= heading.firm | known.sides
        if not coded:
            break
        statement = Statement(*(part - coded for part in statement.parts))
        further = _Choice(heading, statement).best()
        if not _complications(further.node) & further.used - heading.firm - known.adjectives:
            break
        picks.append(further)
    return picks


_picks = Memo(_pick_all, 1 << 14)


def _complications(node: Node) -> Words:
    return node.title.accompanied_by.words


def _with_local_meanings(category: Category, statement: Statement) -> Statement:
    known, said = thesaurus(), statement.said
    # The side of a condition that comes with it does not overrule its own.
    stated = said | statement.accompanying - known.with_rivals(said)
    for meaning in category.meanings:
        if meaning.words <= stated:
            said = said - known.with_rivals(meaning.meaning) | known.with_implied(meaning.meaning)
    return statement.saying(said)


class _Choice:
    """The choice of one code for a statement, starting from the code that its phrase names.

    implied: what that code says, as far as the statement allows. It counts as said.
    either: the choices that its title offers, such as "embolism and thrombosis".
    related: the words of the conditions that come with it, and that cause it.
    granted: the codes that need no support, as the phrase or the Index names them.
    reached: the codes that are supported and not contradicted, with the words that each covers.
    """

    def __init__(self, start: Node, statement: Statement) -> None:
        category, ruled_out = start.category, statement.ruled_out
        self._start, self._default, self._statement = start, start.default, statement
        self._implied = (start.firm | self._default.firm) - ruled_out
        self._either = start.title.claims.words - ruled_out
        self._related = statement.accompanying | statement.causes
        given = statement.said | self._implied | category.presumed - ruled_out
        self._entries: dict[Node, list[Entry]] = {}
        for entry in entry_table().fitting(category.rows, statement, given | self._either):
            if node := category.node_for(entry.code):
                self._entries.setdefault(node, []).append(entry)
        self._granted = {start, self._default, *self._entries}
        self._reached: list[tuple[Node, Words]] = []
        self._reach("", given, NO_WORDS)

    def best(self) -> Pick:
        default, known = self._default, thesaurus()
        must_move = not default.is_leaf or self._statement.contradicts(default.title)
        kept, spent = self._claims_to_keep(), self._spent()
        sites, both = known.sites & self._statement.phrase, self._named_together()
        eligible = []
        for node, covers in self._reached:
            if not both <= node.title.words:
                continue
            # A site must be kept by the title itself, and not by some entry on the way there.
            if not kept.are_met(covers - sites | node.title.words | node.firm if sites else covers):
                continue
            pick = Pick(node, self._used(node, covers), covers)
            gained = pick.used - spent
            if must_move or node is default or self._says_more(node, gained):
                eligible.append(pick)
        if not eligible:
            return Pick(default, NO_WORDS, default.title.words)
        best = eligible[0]
        if len(eligible) > 1:
            best = max(eligible, key=lambda pick: self._merit(pick, pick.used - spent))
        return Pick(best.node, shared(best.used), shared(best.covers))

    def _says_more(self, node: Node, gained: Words) -> bool:
        statement, start, title = self._statement, self._start, node.title
        if node.is_other and not self._default.is_other:
            # "Other" is for a named kind that has no code. A side or a denial is no such kind.
            gained -= thesaurus().sides | words("fetus") | statement.denied
            gained -= self._default.title.words
            if node.category.code in _UNSITED_DEFAULTS:
                gained -= thesaurus().sites
        if gained and gained <= statement.phrase and start.is_leaf:
            # The words that named a code add no complication to it, and if it is a full code,
            # nothing at all: "chronic constipation" is not idiopathic.
            added = title.accompanied_by if start.vague else title.claims
            is_met = added.are_met(statement.stated | self._implied, self._either)
            return is_met and (start.vague or not node.vague)
        return bool(gained)

    def _reach(self, heading: str, given: Words, covers: Words) -> None:
        """A heading that is reached passes its words down. The Index reaches its default too."""
        statement, granted, passed = self._statement, self._granted, "-"
        likely = granted.union(self._start.category.claiming_only(given | self._related))
        if heading:
            likely = {node for node in likely if node.code.startswith(heading)}
        for node in sorted(likely, key=_CODE):
            if node.code == heading or node.code.startswith(passed) or not self._fits(node, given):
                continue
            entries = self._entries.get(node, ())
            own = covers.union(*[entry.words for entry in entries])
            if node.is_leaf:
                self._reached.append((node, own.union(node.title.words, node.firm)))
            elif entries or node.parent:
                granted.update([node.default] if entries else ())
                presumed = node.firm | node.default.firm & thesaurus().adjectives
                self._reach(node.code, given | presumed - statement.ruled_out, own)
                passed = node.code

    def _fits(self, node: Node, given: Words) -> bool:
        statement, start = self._statement, self._start
        if node not in self._granted and not statement.supports(node.title, given, self._either):
            return False
        # The Table of Neoplasms lists a few plain sites under its overlapping lesions.
        if node.outright & words("overlapping") - given and node not in (start, self._default):
            return False
        return not statement.contradicts(node.title)

    def _claims_to_keep(self) -> Claims:
        """A presumed word may give way to its rival, and a presumed site to one that is stated."""
        known, statement, start = thesaurus(), self._statement, self._start
        claims, phrase = start.title.claims, statement.phrase
        elsewhere = statement.said & known.sites and statement.said.isdisjoint(
            start.firm & known.sites
        )
        loose = claims.words & known.adjectives
        if start.vague or elsewhere:
            loose |= claims.words & known.sites
        if len(phrase) > 2 and phrase < known.with_implied(claims.words):
            # "Gestational diabetes, controlled" does not say by what, though its code does.
            loose |= start.outright - (start.parent.passed_on if start.parent else NO_WORDS)
        loose, ruled_out = loose - phrase, statement.ruled_out
        choices = (each for each in claims.choices if not (each <= ruled_out or each <= loose))
        return Claims.of(claims.outright - ruled_out - loose, tuple(choices))

    def _named_together(self) -> Words:
        """A phrase that has both of a code's "gallbladder and bile duct" leaves no choice."""
        start, phrase = self._start, self._statement.phrase
        named = (each & phrase for each in start.title.claims.choices if start.is_leaf)
        return NO_WORDS.union(*(each for each in named if len(each) > 1))

    def _spent(self) -> Words:
        """The words that named a code cannot also argue for its sibling."""
        known, start = thesaurus(), self._start
        if not start.is_leaf:
            return words(_TIES)
        named = self._statement.phrase - known.adjectives
        if sites := named & known.sites:
            listed = [each.words for each in self._entries.get(start, ())]
            named -= sites.difference(start.title.words, *listed)
        return words(_TIES) | named

    def _used(self, node: Node, covers: Words) -> Words:
        """The stated words that a code accounts for, and the denials that its title repeats."""
        statement, title = self._statement, node.title
        used = statement.said & covers
        if related := self._related - title.needs.words:
            for each in (title, *[entry.description for entry in self._entries.get(node, ())]):
                used |= related & each.accompanied_by.words | related & each.cause.words
        return used.union(*filter(statement.denied.issuperset, title.absent))

    def _merit(self, pick: Pick, gained: Words) -> _Merit:
        node, default = pick.node, self._default
        claims, known = node.title.claims, pick.used | self._implied
        unsaid = len(claims.outright - known)
        for choice in claims.choices:
            unsaid += choice.isdisjoint(known) + len(choice - pick.used)
        names_a_kind = self._statement.accompanying >= OTHER or self._statement.said >= OTHER
        return _Merit(
            # A side counts twice, as its code often lacks the organ that its siblings name.
            len(gained) + len(gained & thesaurus().sides),
            len(gained & node.title.words),
            node is default,
            (node.is_other and not default.is_other) == names_a_kind,
            -unsaid,
            sum(takewhile(bool, map(str.__eq__, node.code, default.code))),
            node.vague,
        )
