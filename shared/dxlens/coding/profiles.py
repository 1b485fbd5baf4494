"""All that the rules ask about a code, worked out the first time that a note names it."""

from __future__ import annotations

import re
from collections.abc import Mapping
from enum import IntEnum
from functools import cache, cached_property
from itertools import chain

from dxlens.api.predictions import Flag
from dxlens.coding.code_groups import CATEGORY_LENGTH, CodeGroup
from dxlens.coding.picking.episodes import SEQUELA, episode_of
from dxlens.coding.rules.rulebook import CHRONIC, ITSELF, OVER, Prefixes, Rulebook, entries_for
from dxlens.coding.specificity import Specificity
from dxlens.models.labels import Labels
from dxlens.terminology.code_set import CodeSet

# With this many billed notes, the models know better than the wording when a code is billed.
TRUSTED_SUPPORT = 20

_NO_SITE = re.compile(r"unspecified (?:site|joint|body|part|limb|bone)|(?:site|region) unspecified")
_group = cache(CodeGroup)


class Kind(IntEnum):
    DIAGNOSIS = 0
    SYMPTOM = 1
    CIRCUMSTANCE = 2  # A status, a reason for a visit or an external cause.


class Profiles:
    """The profiles of one code set, by position or by code. Threads may share it."""

    def __init__(self, code_set: CodeSet, rulebook: Rulebook, labels: Labels) -> None:
        self.code_set = code_set
        self.rulebook = rulebook
        self.labels = labels
        self.label_numbers = {label.code: number for number, label in enumerate(labels.labels)}
        self.at = cache(self._at)
        self.find = cache(self._find)

    def __getitem__(self, code: str) -> Profile:
        profile = self.find(code)
        if profile is None:
            raise KeyError(code)
        return profile

    def of_label(self, label: int) -> Profile:
        return self[self.labels.labels[label].code]

    def _at(self, position: int) -> Profile:
        return Profile(self, position)

    def _find(self, code: str) -> Profile | None:
        position = self.code_set.position(code)
        return None if position is None else self.at(position)


class Profile:
    """One code.

    label: its place among the note models' outputs, if they learned it.
    billed_notes: how many training notes were billed with it, if the labels were billing.
    """

    def __init__(self, profiles: Profiles, position: int) -> None:
        code_set, labels = profiles.code_set, profiles.labels
        self._profiles, self._code_set, self._rules = profiles, code_set, profiles.rulebook
        self.position = position
        self.code = code_set.code(position)
        self.category, self.episode = self.code[:CATEGORY_LENGTH], episode_of(self.code)
        self.title = code_set.title(position)
        self.billable = code_set.billable(position) if code_set.system else None
        self.label = profiles.label_numbers.get(self.code)
        learned = None if self.label is None else labels.labels[self.label]
        self.anchors = learned.anchors if learned else []
        self.billed_notes = learned.support if learned and labels.billed else 0
        self.model_decides = self.billed_notes >= TRUSTED_SUPPORT

    def __repr__(self) -> str:
        return f"<{self.code}>"

    @cached_property
    def default(self) -> Profile:
        """The billable code that it means when nothing more is said."""
        return self._profiles.at(self._code_set.default(self.position))

    @cached_property
    def stands_under(self) -> Profile:
        """The label that stands for it, or else its default."""
        label_position = self._code_set.label_for(self.position)
        return self.default if label_position < 0 else self._profiles.at(label_position)

    @cached_property
    def implied(self) -> list[Profile]:
        """The codes that a phrase for this one also states."""
        return [self._profiles[code] for code in self._rules.implied.get(self.code, ())]

    @cached_property
    def kind(self) -> Kind:
        circumstances = "VE" if self._code_set.icd_version == 9 else "VWXYZ"
        if self._code_set.system and self.code[0] in circumstances:
            return Kind.CIRCUMSTANCE
        return Kind.SYMPTOM if entries_for(self.code, self._rules.symptom_of) else Kind.DIAGNOSIS

    @cached_property
    def minor(self) -> bool:
        """A symptom or finding that is coded only where the author gives it weight."""
        symptom = self.kind is Kind.SYMPTOM and not self.code.startswith(self._rules.reportable)
        return symptom or self.code.startswith(self._rules.slight)

    @cached_property
    def vague_about(self) -> str | None:
        """What a catch-all code leaves unsaid. A code that the site bills is no catch-all."""
        return None if self.billed_notes else self._entry(self._rules.catch_all)

    @cached_property
    def is_vague(self) -> bool:
        """With nothing more said, it comes to a catch-all or a heading."""
        return self.default.vague_about is not None or self.default.billable is False

    @cached_property
    def lacks_a_site(self) -> bool:
        return bool(_NO_SITE.search(self.title.lower()))

    @cached_property
    def chronic(self) -> bool:
        """It lasts, so a mention in the past counts. The late effect of an injury does too."""
        if self.episode == SEQUELA:
            return True
        past = self._entry(self._rules.past)
        return past == CHRONIC if past else self._code_set.chronic(self.position)

    @cached_property
    def past_code(self) -> Profile | None:
        """The history code for it once it is over."""
        past = self._entry(self._rules.past)
        return self._profiles[past].default if past and past not in (CHRONIC, OVER) else None

    @cached_property
    def family_code(self) -> Profile | None:
        """The history code for it in a relative."""
        family = self._entry(self._rules.family)
        return self._profiles[family].default if family and family != ITSELF else None

    @cached_property
    def is_family_history(self) -> bool:
        return self._entry(self._rules.family) == ITSELF

    @cached_property
    def gives_way_to(self) -> CodeGroup:
        return self._linked(self._rules.gives_way_to)

    @cached_property
    def gives_way_if_unstated(self) -> CodeGroup:
        return self._linked(self._rules.gives_way_unstated)

    @cached_property
    def rivals(self) -> CodeGroup:
        """The codes among which to look for a code that says more."""
        linked = self.gives_way_to.prefixes + self.gives_way_if_unstated.prefixes
        # A heading stands under its subdivisions, and a vague code may yield to a sibling.
        own = self.specificity.scope if self.billable and self.label is None else (self.code[:3],)
        return _group(own + tuple(prefix[:3] for prefix in linked))

    @cached_property
    def symptom_of(self) -> CodeGroup:
        return self._linked(self._rules.symptom_of)

    @cached_property
    def may_be_from(self) -> CodeGroup:
        return self._linked(self._rules.may_be_from)

    @cached_property
    def excludes1(self) -> CodeGroup:
        return _group(tuple(self._code_set.excludes1(self.position)))

    @cached_property
    def specificity(self) -> Specificity:
        category = self._profiles.find(self.code[:3])
        return Specificity.of(self.code, self.title, category.title if category else "")

    @cached_property
    def replacements(self) -> tuple[str, ...]:
        """The codes that took its place, if it is retired."""
        return tuple(self._code_set.replacements(self.position))

    @cached_property
    def flags(self) -> tuple[Flag, ...]:
        if self.billable is not False:
            return ()
        if self.replacements:
            message = f"Retired. Use {' or '.join(self.replacements)}."
            return (Flag("retired", message, self.replacements),)
        release = f"{self._code_set.system} {self._code_set.version}"
        return (Flag("not_billable", f"Not billable in {release}.", ()),)

    def _entry(self, table: Mapping[str, str]) -> str | None:
        return next(iter(entries_for(self.code, table)), None)

    def _linked(self, table: Mapping[str, Prefixes]) -> CodeGroup:
        return _group(tuple(chain(*entries_for(self.code, table))))
