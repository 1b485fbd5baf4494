"""One category of the tabular list, as a tree of codes that are described in words."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection
from functools import cache
from itertools import chain

from dxlens.coding.code_groups import CATEGORY_LENGTH
from dxlens.coding.details.thesaurus import NO_WORDS, Words, thesaurus, words
from dxlens.coding.picking.descriptions import describe_title
from dxlens.coding.picking.entries import Entry, entry_table
from dxlens.coding.picking.episodes import without_episode
from dxlens.terminology.code_set import CodeSet

# Among the accompanying words, this marks a complication of a named kind that has no code.
OTHER = frozenset(["other"])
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
        "default",
        "firm",
        "is_leaf",
        "is_other",
        "outright",
        "parent",
        "passed_on",
        "title",
        "vague",
    )

    def __init__(self, category: Category, code: str, title: str, is_leaf: bool) -> None:
        self.category, self.code, self.is_leaf, self.default = category, code, is_leaf, self
        self.parent = parent = category.node_for(code)
        self.title = describe_title(title)
        self.vague = "nspecified" in title
        self.is_other = "ther" in title and bool(_OTHER.search(title))
        self.outright = self.title.claims.outright
        inherited = parent.passed_on if parent else NO_WORDS
        self.firm = self.outright if inherited <= self.outright else self.outright | inherited
        self.passed_on: Words = NO_WORDS if is_leaf else self._plain_words(title) | inherited

    def __repr__(self) -> str:
        return f"<{self.code}>"

    def _plain_words(self, title: str) -> Words:
        """Of "Dislocation and sprain of knee", only the knee holds for every subdivision."""
        parts = _PARTS.split(title.lower())
        plain = [part for part in parts if " and " not in part and " or " not in part]
        return self.outright if plain == parts else describe_title(",".join(plain)).claims.outright


class Category:
    """title_words: those of its titles. words: those of its entries in the Index too.

    vocabulary: every word that can make a difference among its codes.
    accompanying: the words that its entries have after "with".
    """

    def __init__(self, code_set: CodeSet, category: str) -> None:
        known, table = thesaurus(), entry_table()
        self.code = category
        self.nodes: dict[str, Node] = {}
        self._add_nodes(code_set)
        self.rows = table.of_category(category)[: None if len(self.nodes) > 1 else 0]
        self.presumed = NO_WORDS.union(*(ws for codes, ws in known.presumed if category in codes))
        self.meanings = [each for each in known.local_meanings if category in each.codes]
        titles = [node.title for node in self.nodes.values()]
        self.title_words = NO_WORDS.union(*(title.words for title in titles))
        self.words = self.title_words.union(
            table.words_in(self.rows),
            *(lacking for title in titles for lacking in title.absent),
            *(each.words for each in self.meanings),
        )
        self.vocabulary = known.with_rivals(self.words) | OTHER
        self.accompanying = table.accompanying_in(self.rows)
        self.has_sides = not self.words.isdisjoint(known.sides)
        self._by_rarest_word = _by_rarest_word(self.nodes.values())
        self.entries_with = cache(self._entries_with)

    def node_for(self, code: str) -> Node | None:
        """The code's own node, or that of its nearest heading."""
        if code not in self.nodes:
            code = without_episode(code)
        while code not in self.nodes and len(code) > CATEGORY_LENGTH:
            code = code[:-1]
        return self.nodes.get(code)

    def claiming_only(self, stated: Words) -> list[Node]:
        """The codes and headings whose titles claim nothing more outright."""
        by_word = self._by_rarest_word
        likely = [*by_word.get("", ())]
        for word in by_word.keys() & stated:
            likely += by_word[word]
        return [node for node in likely if node.outright <= stated]

    def _entries_with(self, word: str) -> list[Entry]:
        return entry_table().accompanied_by(self.rows, word)

    def _add_nodes(self, code_set: CodeSet) -> None:
        listed = [
            (code, position)
            for position, code in code_set.listed_under(self.code)
            if without_episode(code) == code
        ]
        for at, (code, position) in enumerate(listed, 1):
            is_leaf = at == len(listed) or not listed[at][0].startswith(code)
            self.nodes[code] = Node(self, code, code_set.title(position), is_leaf)
        for node, (_, position) in zip(self.nodes.values(), listed, strict=True):
            if (default := code_set.default(position)) != position:
                node.default = self.node_for(code_set.code(default)) or node
        # "Otitis media, bilateral" leaves out the ear that its siblings name.
        both = words("bilateral")
        for node in self.nodes.values():
            if node.parent and both <= node.title.words:
                node.firm |= node.parent.default.firm & thesaurus().sites


def _by_rarest_word(nodes: Collection[Node]) -> dict[str, list[Node]]:
    counts = Counter(chain.from_iterable(node.outright for node in nodes))
    by_word: dict[str, list[Node]] = {}
    for node in nodes:
        by_word.setdefault(min(node.outright, key=counts.__getitem__, default=""), []).append(node)
    return by_word
