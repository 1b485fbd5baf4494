"""One category of the tabular list, as a tree of codes that are described in words."""

from __future__ import annotations

import re
from functools import cache, cached_property

from dxlens.coding.code_groups import CATEGORY_LENGTH
from dxlens.coding.details.thesaurus import Words, thesaurus, words
from dxlens.coding.picking.descriptions import Description, describe_title
from dxlens.coding.picking.entries import Entry, entry_table
from dxlens.coding.picking.episodes import without_episode
from dxlens.coding.picking.statement import NO_WORDS
from dxlens.terminology.code_set import CodeSet

# Among the accompanying words, this marks a complication of a named kind that has no code.
OTHER = frozenset(["other"])
_PARTS = re.compile(r",| of ")
_OTHER = re.compile(r"\bother\b(?! and unspecified)")


class Node:
    """A code or a heading, short of any seventh character for the episode of care.

    outright: the words that its title claims, and not as one of several choices.
    firm: those, and the ones that its headings pass on.
    """

    def __init__(self, code: str, title: str, parent: Node | None) -> None:
        self.code, self.parent, self._text = code, parent, title.lower()
        self.title = describe_title(title)
        self.default, self.is_leaf = self, True
        self.vague = "unspecified" in self._text
        self.is_other = bool(_OTHER.search(self._text))
        self.firm = self.outright = _outright(self.title)
        if parent:
            self.firm = self.firm if parent.passed_on <= self.firm else self.firm | parent.passed_on
            parent.is_leaf = False

    def __repr__(self) -> str:
        return f"<{self.code}>"

    @cached_property
    def passed_on(self) -> Words:
        """Of "Dislocation and sprain of knee", only the knee holds for every subdivision."""
        parts = _PARTS.split(self._text)
        plain = [part for part in parts if " and " not in part and " or " not in part]
        own = self.outright if plain == parts else _outright(describe_title(",".join(plain)))
        return own | self.parent.passed_on if self.parent else own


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
        self.entries = table.select(self.rows)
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
        self.entries_with = cache(self._entries_with)

    def node_for(self, code: str) -> Node | None:
        """The code's own node, or that of its nearest heading."""
        code = without_episode(code)
        while code not in self.nodes and len(code) > CATEGORY_LENGTH:
            code = code[:-1]
        return self.nodes.get(code)

    def _entries_with(self, word: str) -> list[Entry]:
        return entry_table().accompanied_by(self.rows, word)

    def _add_nodes(self, code_set: CodeSet) -> None:
        defaults = {}
        for position in code_set.starting_with(self.code):
            code = code_set.code(position)
            if without_episode(code) == code and code_set.listed(position):
                self.nodes[code] = Node(code, code_set.title(position), self.node_for(code))
                defaults[code] = code_set.code(code_set.default(position))
        for code, default in defaults.items():
            self.nodes[code].default = self.node_for(default) or self.nodes[code]
        # "Otitis media, bilateral" leaves out the ear that its siblings name.
        for node in self.nodes.values():
            if node.parent and words("bilateral") <= node.title.words:
                node.firm |= node.parent.default.firm & thesaurus().sites


def _outright(title: Description) -> Words:
    return NO_WORDS.union(*(choice for choice in title.claims if len(choice) == 1))
