"""Everything that the rules ask about a code, worked out the first time that a note names it."""

import sys
from collections.abc import Container
from enum import IntEnum
from functools import cache
from itertools import chain

from dxlens.api.predictions import Flag
from dxlens.codes.code_set import CodeSet
from dxlens.labels import Labels
from dxlens.rules.places import FAMILY, HISTORICAL, PRESENT, UNCERTAIN
from dxlens.rules.rulebook import CHRONIC, ITSELF, OVER, Combination, Rulebook, entries_for
from dxlens.rules.specificity import Specificity

# With this many billed notes, the models know better than the wording when a code is billed.
TRUSTED_SUPPORT = 20


class Tier(IntEnum):
    """The order in which codes are ranked."""

    DIAGNOSIS = 0
    SYMPTOM = 1
    CIRCUMSTANCE = 2


class Profile:
    """One code.

    label: its place among the models' outputs, or None.
    states: the positions of the billable codes that its wording states, its own default first.
    states_labels: the same, with each under the label that stands for it.
    stands_under: the position of the label that stands for it, or else its default.
    counted: by setting, the places where a mention counts toward it.
    past_code, family_code: the position of the history code that such a mention counts toward.
    minor: a symptom or finding that is coded only where the author gives it weight.
    needs_met: a bit for each need of a combination that it meets.
    *_categories: where to look for the codes that it can interact with.
    """

    # A note touches dozens of profiles, so each is kept small and shares its equal values.
    __slots__ = (
        "billable", "catch_all", "category", "chronic", "code", "conflicting_categories", "counted",
        "excludes1", "explaining_categories", "family_code", "flags", "gives_way_to",
        "gives_way_unstated", "label", "minor", "model_decides", "needs_met", "past_code",
        "position", "refining_categories", "replacements", "specificity", "stands_under", "states",
        "states_labels", "symptom_of", "tier", "title",
    )  # fmt: skip

    def __init__(self, position: int, profiles: "Profiles") -> None:
        code_set, rules, labels = profiles.code_set, profiles.rules, profiles.labels
        code = self.code = code_set.code(position)
        self.position = position
        self.category = sys.intern(code[:3])
        self.title = code_set.title(position)
        self.billable = code_set.billable(position) if code_set.system else None
        self.replacements = tuple(code_set.replacements(position))
        self.flags = self._standing_flags(code_set)

        self.label = profiles.label_at.get(position)
        billed = labels.billed and self.label is not None
        self.model_decides = (
            billed and labels.labels[profiles.label_at[position]].support >= TRUSTED_SUPPORT
        )
        self.catch_all = None if billed else next(iter(entries_for(code, rules.catch_all)), None)

        by_default = CHRONIC if code_set.chronic(position) else OVER
        past = next(iter(entries_for(code, rules.past)), by_default)
        family = next(iter(entries_for(code, rules.family)), "")
        self.past_code = code_set.position(past)
        self.family_code = code_set.position(family)
        self.chronic = past == CHRONIC
        self.counted = _counted(self.chronic, family == ITSELF)

        symptom_entries = entries_for(code, rules.symptom_of)
        self.tier = Tier.SYMPTOM if symptom_entries else Tier.DIAGNOSIS
        if code_set.system and code[0] in ("VE" if code_set.icd_version == 9 else "VWXYZ"):
            self.tier = Tier.CIRCUMSTANCE
        self.minor = self.tier is Tier.SYMPTOM and not code.startswith(rules.reportable)
        self.symptom_of = tuple(chain(*symptom_entries))
        self.excludes1 = tuple(code_set.excludes1(position))
        self.gives_way_to = tuple(chain(*entries_for(code, rules.gives_way_to)))
        self.gives_way_unstated = tuple(chain(*entries_for(code, rules.gives_way_unstated)))
        category = code_set.position(self.category)
        category_title = "" if category is None else code_set.title(category)
        self.specificity = Specificity.of(code, self.title, category_title)
        self.refining_categories = _categories(self.gives_way_to + self.gives_way_unstated)
        self.explaining_categories = _categories(self.symptom_of)
        self.conflicting_categories = _categories(self.excludes1)
        stated = [position, *map(profiles.position, rules.implied.get(code, ()))]
        self.states = tuple(map(code_set.default, stated))
        self.states_labels = tuple(_stands_under(each, code_set) for each in stated)
        self.stands_under = self.states_labels[0]
        self.needs_met = sum(
            1 << bit for bit, prefixes in enumerate(profiles.needs) if code.startswith(prefixes)
        )

    def is_backed(self, chosen: Container[int | None]) -> bool:
        """False where models that know when it is billed have not chosen it."""
        return not self.model_decides or self.label in chosen

    def is_refined_by(self, other: "Profile") -> bool:
        return other.position not in (self.position, self.stands_under) and (
            other.code.startswith(self.gives_way_to)
            or other.stands_under == self.position
            or self.specificity.is_refined_by(other.code, other.specificity)
        )

    def _standing_flags(self, code_set: CodeSet) -> tuple[Flag, ...]:
        if self.billable is not False:
            return ()
        if self.replacements:
            message = f"Retired. Use {' or '.join(self.replacements)}."
            return (Flag("retired", message, self.replacements),)
        message = f"Not billable in {code_set.system} {code_set.version}."
        return (Flag("not_billable", message, ()),)


class Profiles(dict[int, Profile]):
    """Profiles by position in the code set.

    needs: the distinct groups of codes that combinations ask for.
    combinations: each with the bits of its needs.
    """

    def __init__(self, code_set: CodeSet, rules: Rulebook, labels: Labels) -> None:
        self.code_set = code_set
        self.rules = rules
        self.labels = labels
        self.needs = list(dict.fromkeys(chain(*(rule.needs for rule in rules.combinations))))
        self.combinations: list[tuple[Combination, int]] = [
            (rule, sum({1 << self.needs.index(group) for group in rule.needs}))
            for rule in rules.combinations
        ]
        self.label_positions = [self.position(label.code) for label in labels.labels]
        self.label_at = {position: label for label, position in enumerate(self.label_positions)}

    def __missing__(self, position: int) -> Profile:
        # Threads may race here, and the rules compare profiles by identity.
        return self.setdefault(position, Profile(position, self))

    def position(self, code: str) -> int:
        """The position of a label or a rule's code, which training has put in the code set."""
        position = self.code_set.position(code)
        assert position is not None
        return position


def _stands_under(position: int, code_set: CodeSet) -> int:
    label_position = code_set.label_for(position)
    return code_set.default(position) if label_position < 0 else label_position


@cache
def _counted(past: bool, family: bool) -> dict[str, int]:
    outpatient = PRESENT | HISTORICAL * past | FAMILY * family
    return {"inpatient": outpatient | UNCERTAIN, "outpatient": outpatient}


@cache
def _categories(prefixes: tuple[str, ...]) -> frozenset[str]:
    return frozenset(sys.intern(prefix[:3]) for prefix in prefixes)
