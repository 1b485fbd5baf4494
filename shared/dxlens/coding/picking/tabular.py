"""Picks within a category: the code that a statement supports most and contradicts nowhere."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from operator import itemgetter
from os.path import commonprefix
from typing import NamedTuple

from dxlens.coding.code_groups import CATEGORY_LENGTH, group
from dxlens.coding.details.thesaurus import Words, thesaurus, words
from dxlens.coding.picking.descriptions import Description, describe_title
from dxlens.coding.picking.episodes import without_episode
from dxlens.coding.picking.index import Entry, fitting
from dxlens.coding.picking.statement import NO_WORDS, Statement
from dxlens.terminology.code_set import CodeSet
from dxlens.terminology.wordings import wordings_of

# In these categories, each complication has a code of its own.
_A_CODE_FOR_EACH = "E08-E13 F10-F19 I69 J44 J96 K50 K51"
_MEMOISED = 512
# Among the accompanying words, this marks a complication of a named kind that has no code.
OTHER = frozenset(["other"])
_MOST_COMPLICATIONS = 8
# The part of a title that offers choices: "Dislocation and sprain" of the knee.
_WITH_CHOICES = re.compile(r"(?:(?! of )[^,])* (?:and|or) (?:(?! of )[^,])*")


class Node:
    """A code or a heading, short of any seventh character for the episode of care.

    firm: the words that it and its headings claim outright, and not as one of several choices.
    """

    __slots__ = (
        "_passed_on", "code",
        "default",
        "entries",
        "firm",
        "is_leaf",
        "is_other",
        "parent",
        "title",
        "vague",
    )

    def __init__(self, code: str, title: str, parent: Node | None) -> None:
        self.code, self.parent = code, parent
        self.title = describe_title(title)
        self.entries: list[Entry] = []
        self.default, self.is_leaf = self, True
        self.vague = "unspecified" in title.lower()
        self.is_other = "other" in title.lower().replace("other and unspecified", "").split()
        self.firm = _outright(self.title)
        self._passed_on = _outright(describe_title(_WITH_CHOICES.sub(",", title)))
        if parent:
            self.firm |= parent._passed_on
            self._passed_on |= parent._passed_on
            parent.is_leaf = False

    def __repr__(self) -> str:
        return f"<{self.code}>"


class Pick(NamedTuple):
    """used: the statement's words that it accounts for. covers: all the words that it does."""

    node: Node
    used: Words
    covers: Words


class _Reach(NamedTuple):
    """What is known on arriving at a node, and what the entries on the way there accounted for."""

    given: Words
    covers: Words
    reached: bool


class Category:
    """vocabulary: every word that can make a difference among its codes.

    with_entries: the entries that say "with", by each word that follows it.
    """

    def __init__(self, code_set: CodeSet, category: str) -> None:
        known = thesaurus()
        self.code = category
        self.nodes: dict[str, Node] = {}
        self._add_nodes(code_set)
        for wording in wordings_of(category) if len(self.nodes) > 1 else ():
            if node := self.node_for(wording.code):
                node.entries.append(Entry(wording))
        self._presumed = NO_WORDS.union(*(ws for codes, ws in known.presumed if category in codes))
        self.meanings = [each for each in known.local_meanings if category in each.codes]
        nodes = self.nodes.values()
        self.title_words = NO_WORDS.union(*(node.title.words for node in nodes))
        self.words = self.title_words.union(
            *(lacking for node in nodes for lacking in node.title.absent),
            *(entry.words for node in nodes for entry in node.entries),
            *(each.words for each in self.meanings),
        )
        self.vocabulary = known.with_rivals(self.words) | OTHER
        self.with_entries: dict[str, list[Entry]] = {}
        for entry in (each for node in nodes for each in node.entries if each.wording.accompanied_by):
            for word in entry.accompanied_by:
                self.with_entries.setdefault(word, []).append(entry)
        self._pick = lru_cache(maxsize=_MEMOISED)(self._pick_all)

    def node_for(self, code: str) -> Node | None:
        """The code's own node, or that of its nearest heading."""
        code = without_episode(code)
        prefixes = (code[:end] for end in range(len(code), CATEGORY_LENGTH - 1, -1))
        return next((self.nodes[prefix] for prefix in prefixes if prefix in self.nodes), None)

    def pick(self, start: Node, statement: Statement) -> list[Pick]:
        """The best code for a condition that `start` names, then one for each further complication."""
        return self._pick(start, statement.within(self.vocabulary))

    def _add_nodes(self, code_set: CodeSet) -> None:
        defaults = {}
        for position in code_set.starting_with(self.code):
            code = code_set.code(position)
            if code_set.listed(position) and without_episode(code) == code:
                self.nodes[code] = Node(code, code_set.title(position), self.node_for(code))
                defaults[code] = code_set.code(code_set.default(position))
        for code, default in defaults.items():
            self.nodes[code].default = self.node_for(default) or self.nodes[code]
        # "Otitis media, bilateral" leaves out the ear that its siblings name.
        for node in self.nodes.values():
            if node.parent and words("bilateral") <= node.title.words:
                node.firm |= node.parent.default.firm & thesaurus().sites

    def _pick_all(self, start: Node, statement: Statement) -> list[Pick]:
        known, statement = thesaurus(), self._with_local_meanings(statement)
        picks = [self._best(start, statement)]
        while self.code in group(_A_CODE_FOR_EACH) and len(picks) < _MOST_COMPLICATIONS:
            heading, coded = picks[-1].node, NO_WORDS.union(*picks[-1].node.title.accompanied_by)
            while heading.parent and heading.title.accompanied_by:
                heading = heading.parent
            coded = (known.with_implied(coded) | picks[-1].used & statement.accompanying) - heading.firm - known.sides
            statement = Statement(*(part - coded for part in statement))
            further = self._best(heading, statement) if coded else picks[-1]
            complication = NO_WORDS.union(*further.node.title.accompanied_by) & further.used
            if further in picks or not complication - heading.firm - known.adjectives:
                break
            picks.append(further)
        return picks

    def _best(self, start: Node, statement: Statement) -> Pick:
        unsettled = (), Pick(start.default, NO_WORDS, start.default.title.words)
        return max(self._eligible(start, statement), key=itemgetter(0), default=unsettled)[1]

    def _with_local_meanings(self, statement: Statement) -> Statement:
        said, stated = statement.said, statement.said | statement.accompanying
        for meaning in self.meanings:
            if meaning.words <= stated:
                rivals = (thesaurus().rivals.get(word, ()) for word in meaning.meaning)
                said = said.difference(*rivals) | thesaurus().with_implied(meaning.meaning)
        return statement._replace(said=said)

    def _eligible(
        self, start: Node, statement: Statement
    ) -> Iterator[tuple[tuple[int, ...], Pick]]:
        """Each code that the statement supports and that keeps what `start` says, with its merit."""
        known = thesaurus()
        implied = statement.presuming(start.firm | start.default.firm)
        kept = self._claims_to_keep(start, statement)
        # The words that named a code cannot also argue for its sibling.
        spent = words("induced complication")
        if start.is_leaf:
            listed = start.title.words.union(*(each.words for each in start.entries))
            spent |= statement.phrase - known.adjectives - (known.sites - listed)
        for node, reach in self._walk(start, statement, implied):
            covers = reach.covers | node.firm
            if not node.is_leaf or any(choice.isdisjoint(covers) for choice in kept):
                continue
            used = _used(node, covers, statement)
            gained = used - spent
            is_start = node is start.default
            # "Other" is for a named kind that has no code. A side is no such kind.
            is_other = node.is_other and not start.default.is_other
            if not is_start and (not gained or (is_other and gained <= known.sides)):
                if start.default.is_leaf and not statement.contradicts(start.default.title):
                    continue
            unsaid = sum(choice.isdisjoint(used | implied) for choice in node.title.claims)
            unsaid += sum(len(choice - used) for choice in node.title.claims if len(choice) > 1)
            nearness = len(commonprefix([node.code, start.default.code]))
            gain = len(gained) + len(gained & known.sides)
            merit = gain, len(gained & node.title.words), is_start, is_other == (statement.accompanying >= OTHER), -unsaid, nearness, node.vague
            yield merit, Pick(node, used, covers)

    def _claims_to_keep(self, start: Node, statement: Statement) -> list[Words]:
        """A vague code's site may give way to a more exact one, and a presumed word to its rival."""
        known = thesaurus()
        return [
            choice
            for choice in start.title.claims
            if statement.presuming(choice)
            and not (choice <= known.adjectives and choice.isdisjoint(statement.phrase))
            and not (start.vague and choice <= known.sites and choice.isdisjoint(statement.phrase))
        ]

    def _walk(
        self, start: Node, statement: Statement, implied: Words
    ) -> Iterator[tuple[Node, _Reach]]:
        """The nodes that are reached and not contradicted. A heading passes its words down."""
        claimed = statement.presuming(NO_WORDS.union(*start.title.claims))
        top = _Reach(statement.said | implied | statement.presuming(self._presumed), NO_WORDS, False)
        for_entries = top.given | claimed
        reaches: dict[Node | None, _Reach] = {None: top}
        defaults, adjectives = {start, start.default}, thesaurus().adjectives
        for node in self.nodes.values():
            given, covers, _ = reaches[node.parent]
            entries = fitting(node.entries, statement, for_entries) if node.entries else []
            reached = bool(entries) or node in defaults or statement.supports(node.title, given, claimed)
            reached = reached and not statement.contradicts(node.title)
            if reached:
                covers = covers.union(*(entry.words for entry in entries))
                if not node.is_leaf and (entries or node.parent):
                    defaults.update([node.default] if entries else ())
                    given |= statement.presuming(node.firm | node.default.firm & adjectives)
                yield node, _Reach(given, covers | node.title.words, True)
            reaches[node] = _Reach(given, covers, reached)


def _used(node: Node, covers: Words, statement: Statement) -> Words:
    """The words that are said and that the code accounts for, and the denials that it repeats."""
    confirmed = (lacking for lacking in node.title.absent if lacking <= statement.denied)
    related = statement.accompanying | statement.causes
    complications = NO_WORDS.union(*node.title.accompanied_by, *node.title.cause)
    for entry in node.entries:
        if entry.words <= covers:
            complications = complications.union(*entry.description.accompanied_by, *entry.description.cause)
    used = (statement.said & covers) | (related & complications.difference(*node.title.needs))
    return used.union(*confirmed)


def _outright(title: Description) -> Words:
    return NO_WORDS.union(*(choice for choice in title.claims if len(choice) == 1))
