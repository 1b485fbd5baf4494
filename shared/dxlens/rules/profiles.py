"""Everything that the rules ask about a code, worked out the first time that a note names it."""

from enum import IntEnum
from itertools import chain

from dxlens.api.predictions import Flag
from dxlens.codes.code_set import CodeSet
from dxlens.features.reading import Assertion
from dxlens.labels import Labels
from dxlens.rules.rulebook import CHRONIC, ITSELF, OVER, Rulebook, entries_for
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
    counted: by setting, the assertions that count toward it.
    past_code, family_code: the position of the history code that such a mention counts toward.
    *_categories: where to look for the codes that it can interact with.
    """

    def __init__(self, position: int, profiles: "Profiles") -> None:
        code_set, rules, labels = profiles.code_set, profiles.rules, profiles.labels
        code = self.code = code_set.code(position)
        self.position = position
        self.category = code[:3]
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
        outpatient = {Assertion.PRESENT.value}
        if past == CHRONIC:
            outpatient.add(Assertion.HISTORICAL.value)
        if family == ITSELF:
            outpatient.add(Assertion.FAMILY.value)
        inpatient = outpatient | {Assertion.UNCERTAIN.value}
        self.counted = {"inpatient": inpatient, "outpatient": outpatient}

        symptom_entries = entries_for(code, rules.symptom_of)
        self.tier = Tier.SYMPTOM if symptom_entries else Tier.DIAGNOSIS
        if code_set.system and code[0] in ("VE" if code_set.icd_version == 9 else "VWXYZ"):
            self.tier = Tier.CIRCUMSTANCE
        self.symptom_of = tuple(chain(*symptom_entries))
        self.excludes1 = tuple(code_set.excludes1(position))
        self.gives_way_to = tuple(chain(*entries_for(code, rules.gives_way_to)))
        category = code_set.position(self.category)
        category_title = "" if category is None else code_set.title(category)
        self.specificity = Specificity.of(code, self.title, category_title)
        self.refining_categories = _categories(self.gives_way_to)
        self.explaining_categories = _categories(self.symptom_of)
        self.conflicting_categories = _categories(self.excludes1)
        label_position = code_set.label_for(position)
        self.stands_under = position if label_position < 0 else label_position
        self.needed_by = [
            (index, group)
            for index, combination in enumerate(rules.combinations)
            for group, prefixes in enumerate(combination.needs)
            if code.startswith(prefixes)
        ]

    def is_refined_by(self, other: "Profile") -> bool:
        return other is not self and (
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
    """Profiles by position in the code set."""

    def __init__(self, code_set: CodeSet, rules: Rulebook, labels: Labels) -> None:
        self.code_set = code_set
        self.rules = rules
        self.labels = labels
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


def _categories(prefixes: tuple[str, ...]) -> frozenset[str]:
    return frozenset(prefix[:3] for prefix in prefixes)
