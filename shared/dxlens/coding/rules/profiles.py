"""Everything that the rules ask about a code, worked out the first time that a note names it."""

from enum import IntEnum
from itertools import chain
from typing import Any, NamedTuple, get_type_hints

import msgspec
import numpy as np
from numpy.typing import NDArray

from dxlens.api.predictions import Flag
from dxlens.coding.rules.lists import Lists
from dxlens.coding.rules.rulebook import CHRONIC, ITSELF, OVER, Rulebook, entries_for
from dxlens.coding.rules.specificity import Specificity
from dxlens.models.labels import Labels
from dxlens.terminology.code_set import CodeSet

# With this many billed notes, the models know better than the wording when a code is billed.
TRUSTED_SUPPORT = 20
NONE = -1


class Tier(IntEnum):
    """The order in which codes are ranked."""

    DIAGNOSIS = 0
    SYMPTOM = 1
    CIRCUMSTANCE = 2


class Profile(NamedTuple):
    """A code as the kernels see it. Codes are positions, and lists are offsets in `Lists`."""

    known: bool
    catch_all: bool
    chronic: bool
    minor: bool  # A symptom or finding that is coded only where the author gives it weight.
    model_decides: bool
    of_family: bool  # A relative's illness counts toward it.
    retired: bool
    unbillable: bool
    tier: int
    label: int  # Its place among the models' outputs, or NONE.
    past_code: int  # The history code that a past mention counts toward, or NONE.
    family_code: int
    stands_under: int  # The label that stands for it, or else its default.
    # Lists.
    states: int  # The billable codes that its wording states, its own default first.
    states_labels: int  # The same, with each under the label that stands for it.
    anchors: int
    # Sets of codes.
    rivals: int  # Where to look for one that says more.
    gives_way_to: int
    gives_way_unstated: int
    symptom_of: int
    may_be_from: int
    excludes1: int
    # Its `Specificity`.
    covers_category: bool
    vagueness: int
    scope: int
    words: int


class Combination(NamedTuple):
    """needs: a list of sets of codes. parts: all of those sets as one."""

    position: int
    needs: int
    parts: int
    replaces: int


class Description(msgspec.Struct, gc=False):
    """A code as an answer shows it. `vague_about` is for a catch-all."""

    code: str
    title: str
    label: int
    billable: bool | None
    flags: tuple[Flag, ...]
    vague_about: str


class Profiles:
    """table: a `Profile` for each position of the code set, all zeros until it is learned.

    descriptions: a `Description` for each that is learned.
    """

    def __init__(self, code_set: CodeSet, rules: Rulebook, labels: Labels) -> None:
        self.code_set = code_set
        self.labels = labels
        self._rules = rules
        self.lists = lists = Lists(code_set)
        self.table = np.zeros(len(code_set), _dtype(Profile))
        self.descriptions: list[Any] = [None] * len(code_set)
        self.combinations = np.array(
            [
                Combination(
                    self._position(rule.code),
                    lists.add(map(lists.add_codes, rule.needs)),
                    lists.add_codes(tuple(chain(*rule.needs))),
                    lists.add_codes(rule.replaces),
                )
                for rule in rules.combinations
            ],
            _dtype(Combination),
        )
        positions = [self._position(label.code) for label in labels.labels]
        self.label_positions: NDArray[np.int32] = np.array(positions, np.int32)
        self._label_at = {position: label for label, position in enumerate(positions)}
        self._word_ids: dict[str, int] = {}

    def learn(self, position: int) -> None:
        code_set, rules, lists = self.code_set, self._rules, self.lists
        code, title = code_set.code(position), code_set.title(position)
        billable = code_set.billable(position) if code_set.system else None
        replacements = tuple(code_set.replacements(position))
        label = self._label_at.get(position, NONE)
        learned = None if label == NONE else self.labels.labels[label]
        billed_notes = learned.support if learned and self.labels.billed else None
        vague_about = entries_for(code, rules.catch_all) if billed_notes is None else []

        by_default = CHRONIC if code_set.chronic(position) else OVER
        past = next(iter(entries_for(code, rules.past)), by_default)
        family = next(iter(entries_for(code, rules.family)), "")
        symptom_entries = entries_for(code, rules.symptom_of)
        tier = Tier.SYMPTOM if symptom_entries else Tier.DIAGNOSIS
        if code_set.system and code[0] in ("VE" if code_set.icd_version == 9 else "VWXYZ"):
            tier = Tier.CIRCUMSTANCE

        gives_way_to = tuple(chain(*entries_for(code, rules.gives_way_to)))
        gives_way_unstated = tuple(chain(*entries_for(code, rules.gives_way_unstated)))
        categories = tuple(prefix[:3] for prefix in (code, *gives_way_to, *gives_way_unstated))
        category = code_set.position(code[:3])
        specificity = Specificity.of(
            code, title, "" if category is None else code_set.title(category)
        )
        word_ids = (self._word_ids.setdefault(w, len(self._word_ids)) for w in specificity.words)
        stated = [position, *map(self._position, rules.implied.get(code, ()))]
        states_labels = [self._stands_under(each) for each in stated]

        flags = () if billable is not False else (self._unbillable(replacements),)
        about = vague_about[0] if vague_about else ""
        self.descriptions[position] = Description(code, title, label, billable, flags, about)
        self.table[position] = Profile(
            known=True,
            catch_all=bool(vague_about),
            chronic=past == CHRONIC,
            minor=(tier is Tier.SYMPTOM and not code.startswith(rules.reportable))
            or code.startswith(rules.slight),
            model_decides=(billed_notes or 0) >= TRUSTED_SUPPORT,
            of_family=family == ITSELF,
            retired=bool(replacements),
            unbillable=billable is False,
            tier=tier,
            label=label,
            past_code=NONE if past in (CHRONIC, OVER) else self._position(past),
            family_code=NONE if family in ("", ITSELF) else self._position(family),
            stands_under=states_labels[0],
            states=lists.add(map(code_set.default, stated)),
            states_labels=lists.add(states_labels),
            anchors=lists.add(learned.anchors if learned else ()),
            rivals=lists.add_codes(categories),
            gives_way_to=lists.add_codes(gives_way_to),
            gives_way_unstated=lists.add_codes(gives_way_unstated),
            symptom_of=lists.add_codes(tuple(chain(*symptom_entries))),
            may_be_from=lists.add_codes(tuple(chain(*entries_for(code, rules.may_be_from)))),
            excludes1=lists.add_codes(tuple(code_set.excludes1(position))),
            covers_category=specificity.covers_category,
            vagueness=specificity.vagueness,
            scope=lists.add_codes(specificity.scope),
            words=lists.add(word_ids),
        )

    def _position(self, code: str) -> int:
        """The position of a label or a rule's code, which training has put in the code set."""
        position = self.code_set.position(code)
        assert position is not None
        return position

    def _stands_under(self, position: int) -> int:
        label_position = self.code_set.label_for(position)
        return self.code_set.default(position) if label_position < 0 else label_position

    def _unbillable(self, replacements: tuple[str, ...]) -> Flag:
        if replacements:
            return Flag("retired", f"Retired. Use {' or '.join(replacements)}.", replacements)
        message = f"Not billable in {self.code_set.system} {self.code_set.version}."
        return Flag("not_billable", message, ())


def _dtype(row: type) -> np.dtype[Any]:
    kinds = {bool: np.bool_, int: np.int32}
    return np.dtype([(name, kinds[kind]) for name, kind in get_type_hints(row).items()], align=True)
