"""One category of the tabular list, as a tree of codes that are described in words."""

from __future__ import annotations

import re
from functools import cache, cached_property

from dxlens.coding.code_groups import CATEGORY_LENGTH
from dxlens.coding.details.thesaurus import NO_WORDS, Words, shared, thesaurus, trimmed, words
from dxlens.coding.picking.descriptions import describe_title
from dxlens.coding.picking.entries import Entry, entry_table
from dxlens.coding.picking.episodes import without_episode
from dxlens.coding.picking.titles import TitleTable

# Among the accompanying words, this marks a complication of a named kind that has no code.
OTHER = frozenset(["other"])
# The comma of "ovary, ovarian pedicle and fallopian tube".
_IN_A_LIST = re.compile(r", (?=[a-z]+(?: [a-z]+)? and [a-z ]+$)")
_PARTS = re.compile(r",| of ")
_OTHER = re.compile(r"\b[Oo]ther\b(?! and unspecified)")


class Node:
    """A code or a heading, short of any seventh character for the episode of care.

    outright: the words that its title claims, and not as one of several choices.
    firm: those, and the ones that its headings pass on.
    passed_on: those that hold for every subdivision of a heading.
    """

    __slots__ = (
        "category",
        "code",
        "default_code",
        "firm",
        "is_leaf",
        "is_other",
        "outright",
        "parent",
        "passed_on",
        "title",
        "vague",
    )

    def __init__(
        self, category: Category, code: str, title: str, default_code: str, is_leaf: bool
    ) -> None:
        self.category, self.code, self.is_leaf = category, code, is_leaf
        self.default_code = without_episode(default_code)
        self.parent = parent = category.node_for(code[:-1]) if code != category.code else None
        self.title = describe_title(title)
        self.vague, self.is_other = "nspecified" in title, bool(_OTHER.search(title))
        self.outright = self.title.claims.outright
        inherited = parent.passed_on if parent else NO_WORDS
        self.firm = shared(self.outright | inherited) if inherited else self.outright
        self.passed_on: Words = (
            NO_WORDS if is_leaf else shared(self._plain_words(title) | inherited)
        )
        # "Otitis media, bilateral" leaves out the ear that its siblings name.
        if parent and words("bilateral") <= self.title.words and parent.default_code != code:
            self.firm |= parent.default.firm & thesaurus().sites

    def __repr__(self) -> str:
        return f"<{self.code}>"

    @property
    def default(self) -> Node:
        """What it means when nothing more is said."""
        if self.default_code == self.code:
            return self
        return self.category.node_for(self.default_code) or self

    def _plain_words(self, title: str) -> Words:
        """Of "Dislocation and sprain of knee", only the knee holds for every subdivision."""
        parts = _PARTS.split(_IN_A_LIST.sub(" and ", title.lower()))
        plain = [part for part in parts if " and " not in part and " or " not in part]
        return self.outright if plain == parts else describe_title(",".join(plain)).claims.outright


class Category:
    """A node is made the first time that it is asked for, as notes need few of them.

    rows: those of its entries in the Index.
    title_words: the words of its titles. words: those of its entries too.
    vocabulary: every word that can make a difference among its codes.
    accompanying: the words that its entries have after "with".
    """

    def __init__(self, titles: TitleTable, category: str) -> None:
        known, table = thesaurus(), entry_table()
        self.code, self._titles = category, titles
        self._positions = titles.of_category(category)
        self._by_position: dict[int, Node] = {}
        self._by_code: dict[str, Node | None] = {}
        self.rows = table.of_category(category)[: None if len(self._positions) > 1 else 0]
        self.presumed = shared(
            NO_WORDS.union(*(said for codes, said in known.presumed if category in codes))
        )
        self.meanings = [each for each in known.local_meanings if category in each.codes]
        listed = titles.words_in(self._positions).union(
            table.words_in(self.rows),
            titles.lacking_in(self._positions),
            *(each.words for each in self.meanings),
        )
        self.words = trimmed(listed)
        self.vocabulary = trimmed(known.with_rivals(listed) | OTHER)
        self.accompanying = shared(table.accompanying_in(self.rows))
        self.has_sides = not self.words.isdisjoint(known.sides)
        self.entries_with = cache(self._entries_with)

    @cached_property
    def title_words(self) -> Words:
        return self._titles.words_in(self._positions)

    def node_for(self, code: str) -> Node | None:
        """The code's own node, or that of its nearest heading."""
        if code not in self._by_code:
            self._by_code[code] = self._nearest(without_episode(code))
        return self._by_code[code]

    def nodes_under(self, heading: str) -> list[Node]:
        """The heading's node, and all those below it, in order."""
        under = self._titles.code_set.starting_with(heading)
        return [self._node_at(at) for at in self._positions.tolist() if at in under]

    def claiming_only(self, stated: Words) -> list[Node]:
        """The codes and headings whose titles claim nothing more outright."""
        return list(map(self._node_at, self._titles.claiming_only(self._positions, stated)))

    def _entries_with(self, word: str) -> list[Entry]:
        return entry_table().accompanied_by(self.rows, word)

    def _nearest(self, code: str) -> Node | None:
        position = self._titles.code_set.position(code)
        if position is not None and position in self._positions:
            return self._node_at(position)
        return self.node_for(code[:-1]) if len(code) > CATEGORY_LENGTH else None

    def _node_at(self, position: int) -> Node:
        if node := self._by_position.get(position):
            return node
        code_set, positions = self._titles.code_set, self._positions
        code, default = code_set.code(position), code_set.code(code_set.default(position))
        following = positions[positions.searchsorted(position, "right") :][:1].tolist()
        is_leaf = not (following and code_set.code(following[0]).startswith(code))
        # If two threads make it at once, both get the first.
        node = Node(self, code, code_set.title(position), default, is_leaf)
        return self._by_position.setdefault(position, node)
