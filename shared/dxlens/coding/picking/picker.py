"""From a code or heading and a statement to the billable codes, as a coder uses the two books."""

from __future__ import annotations

from collections import Counter
from functools import cache, cached_property

import msgspec

from dxlens.coding.code_groups import CATEGORY_LENGTH, group
from dxlens.coding.details.thesaurus import NO_WORDS, Words, thesaurus, words
from dxlens.coding.memo import Memo
from dxlens.coding.picking.category import Category, Node
from dxlens.coding.picking.descriptions import describe_title
from dxlens.coding.picking.entries import Entry
from dxlens.coding.picking.episodes import INITIAL, with_episode
from dxlens.coding.picking.index import Leads
from dxlens.coding.picking.statement import Statement
from dxlens.coding.picking.tabular import Pick, pick_within
from dxlens.coding.picking.titles import TitleTable
from dxlens.coding.profiles import Kind, Profile, Profiles
from dxlens.terminology.notes import notes_of

_ENTRIES_TRIED = 4
# Their notes ask for the infection, and give no code for it.
_WITH_INFECTION = "J44.0 J47.0"
_OF_MUSCLES = "S09.1 S16 S29.0 S39.0 S46 S56 S66 S76 S86 S96"


class Picked(msgspec.Struct, frozen=True):
    """used: the statement's words that led to it. covers: all that it accounts for."""

    profile: Profile
    used: Words
    covers: Words


class Picker:
    """For one release of ICD-10-CM. Threads may share it."""

    def __init__(self, profiles: Profiles) -> None:
        self.profiles = profiles
        self._categories: dict[str, Category] = {}
        self.leads = Memo(self._leads, 1 << 13)
        self.node = cache(self._node)

    def category(self, code: str) -> Category:
        code = code[:CATEGORY_LENGTH]
        if code not in self._categories:
            self._categories.setdefault(code, Category(self._titles, code))
        return self._categories[code]

    def pick(
        self,
        named: Profile,
        statement: Statement,
        for_index: Statement | None = None,
        episode: str = "",
    ) -> list[Picked]:
        """The codes for what `named` stands for, given all that is said of it.

        for_index: the part of the statement that may lead to another category, if any may.
        episode: the seventh characters that would fit, the best first.
        """
        start = self.node(named)
        if start is None:
            return [Picked(named.default, NO_WORDS, NO_WORDS)]
        picks = pick_within(start, statement)
        if for_index and named.kind is not Kind.CIRCUMSTANCE:
            entries = self.leads[named, statement.phrase].matching(for_index)
            picks = self._led_to(entries, picks, statement) if entries else picks
        if words("bilateral") <= statement.said:
            picks = [each for pick in picks for each in _one_for_each_side(pick, statement)]
        episode += named.episode + INITIAL
        return [
            Picked(profile, pick.used, pick.covers)
            for pick in picks
            if (profile := self.in_episode(pick.node.code, episode))
        ] or [Picked(named.default, NO_WORDS, NO_WORDS)]

    def under(
        self, code: str, text: str = "", said: Words = NO_WORDS, episode: str = ""
    ) -> Profile:
        """The code under a heading that these words pick: "O99.28" and "third trimester"."""
        known = thesaurus()
        statement = Statement(said=known.with_implied(said | known.words(text)))
        return self.pick(self.profiles[code], statement, episode=episode)[0].profile

    def in_episode(self, stem: str, characters: str) -> Profile | None:
        """The code with the first of these seventh characters that it can take, if it takes any."""
        own = self.profiles.find(stem)
        if own is None or own.billable:
            return own
        extended = (self.profiles.find(with_episode(stem, each)) for each in characters)
        return next((each for each in extended if each and each.billable), own)

    def contradicts(self, statement: Statement, profile: Profile) -> bool:
        return statement.contradicts(describe_title(profile.title))

    def unstated(self, statement: Statement, profile: Profile) -> list[str]:
        """The words of a code's title that the statement does not support."""
        lacking = describe_title(profile.title).claims.unmet(statement.stated)
        return [word for word in profile.title.split() if thesaurus().words(word) & lacking]

    @cached_property
    def _titles(self) -> TitleTable:
        return TitleTable(self.profiles.code_set)

    def _node(self, profile: Profile) -> Node | None:
        """A retired code stands for its default, as the release no longer lists it."""
        listed = profile if self.profiles.code_set.listed(profile.position) else profile.default
        return self.category(listed.code).node_for(listed.code)

    def _leads(self, naming: tuple[Profile, Words]) -> Leads:
        named, phrase = naming
        start = self.node(named)
        claims = start.title.claims.words if start else NO_WORDS
        anywhere = named.code in group("H6-H9 L M") and not named.default.minor
        return Leads(named.category, phrase, claims, anywhere)

    def _led_to(self, entries: list[Entry], own: list[Pick], statement: Statement) -> list[Pick]:
        """The picks of the entry that accounts for the most, if it beats the phrase's `own`."""
        picks, manifestation = own, ""
        for entry in entries[:_ENTRIES_TRIED]:
            listed = self.profiles.find(entry.code)
            if not listed or _is_unsaid(entry, statement) or not (other := self.node(listed)):
                continue
            # "Klebsiella pneumoniae" has the words of a pneumonia, but is only its organism.
            if listed.code in group("B95-B97") and own[0].node.code not in group("A B"):
                continue
            by_entry = entry.required & statement.stated
            found = [
                Pick(pick.node, pick.used | by_entry, pick.covers | entry.words)
                for pick in pick_within(other, statement)
            ]
            if _is_better(found[0], picks[0], statement):
                picks, manifestation = found, entry.manifestation
        # "Heart failure with hypertension" leads to I11.0, which asks for the heart failure too.
        if picks is not own and asks_for(picks[0].node.code, own[0].node.code):
            return [*picks, *own]
        if manifestation and (node := self.category(manifestation).node_for(manifestation)):
            return [*picks, *pick_within(node, statement)]
        return picks


def _one_for_each_side(pick: Pick, statement: Statement) -> list[Pick]:
    """Where ICD has no code for both sides, each side gets its own (I.B.13)."""
    both, others = words("bilateral"), statement.said - thesaurus().sides
    if both <= pick.covers:
        return [pick]
    sided = [
        pick_within(pick.node, statement.saying(others | words(side)))[0]
        for side in ("right", "left")
    ]
    if sided[0].node is sided[1].node:
        return [pick]
    return [Pick(each.node, pick.used | both, pick.covers | each.covers) for each in sided]


def _is_unsaid(entry: Entry, statement: Statement) -> bool:
    """The Index's entries for these leave out a word that the code needs."""
    if entry.code in group("K25-K28"):
        return not statement.said & words("ulcer")
    if entry.code in group(_OF_MUSCLES) and _names_no_kind(entry):
        said = statement.said
        return not said & words("muscle tendon") or bool(said & words("strain laceration"))
    if entry.code == "C91.5":  # Its "adult" is part of a name, and no age.
        return not statement.said & words("htlv leukemia")
    return entry.code in group("E13") and bool(statement.said & words("type 1 type 2"))


def _names_no_kind(entry: Entry) -> bool:
    known = thesaurus()
    return entry.required - known.sites - known.adjectives <= words("injury")


def _is_better(found: Pick, best: Pick, statement: Statement) -> bool:
    """Whether it accounts for more: first for what the condition is, and then for its details."""
    if statement.contradicts(found.node.title):
        return False
    known = thesaurus()
    named = statement.phrase - known.adjectives - known.sites | words("other site")
    merits = [
        (
            not statement.contradicts(pick.node.title),
            len(pick.used - named - known.adjectives - known.sites),
            len(pick.used - named),
        )
        for pick in (found, best)
    ]
    return merits[0] > merits[1] and (found.node.is_leaf or not best.node.is_leaf)


def asks_for(code: str, other: str) -> bool:
    """Whether the tabular list's notes at `code` call for the other code beside it."""
    return other.startswith(_asked_for(code))


@cache
def _asked_for(code: str) -> tuple[str, ...]:
    notes = notes_of(code)
    prefixes = [*group("J09-J22").prefixes] if code in group(_WITH_INFECTION) else []
    for line in (*notes.use_additional, *notes.code_first, *notes.code_also):
        # A note that lists the stages of a disease also means the code with no stage.
        categories = Counter(prefix[:CATEGORY_LENGTH] for prefix in line.prefixes)
        prefixes += [*line.prefixes, *(each for each, count in categories.items() if count > 1)]
    return tuple(prefixes)
