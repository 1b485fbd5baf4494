"""The coding rules, applied in order to one note's candidates."""

from collections.abc import Container, Iterator
from operator import itemgetter

from dxlens.api.notes import Setting
from dxlens.api.predictions import Flag
from dxlens.features.reading import ASSERTION, SECTION, START, Assertion, Section
from dxlens.rules.candidates import Candidate, Mention
from dxlens.rules.profiles import Profile, Profiles, Tier

_NOT_COUNTED = {
    Assertion.UNCERTAIN.value: "An uncertain diagnosis is not coded for an outpatient.",
    Assertion.HISTORICAL.value: "It is in the past, and not a chronic condition.",
    Assertion.HYPOTHETICAL.value: "It is a risk, a precaution or a test, and not a finding.",
    Assertion.NEGATED.value: "The note denies it or rules it out.",
    Assertion.FAMILY.value: "It concerns a relative.",
}
_REASONS = [assertion.name.lower() for assertion in Assertion]
_HISTORICAL, _FAMILY = Assertion.HISTORICAL.value, Assertion.FAMILY.value
_SUMMARY = Section.SUMMARY.value
_IN_PASSING = {
    Tier.DIAGNOSIS: {Section.FINDINGS.value},
    Tier.SYMPTOM: {Section.FINDINGS.value, Section.NARRATIVE.value},
    Tier.CIRCUMSTANCE: set(),
}


class Review:
    """Works on `candidates` in place: it withholds some, flags some and offers new ones.

    chosen: the labels that the models put at or above their thresholds.
    """

    def __init__(
        self, profiles: Profiles, candidates: dict[int, Candidate], chosen: Container[int | None]
    ) -> None:
        self._profiles = profiles
        self._candidates = candidates
        self._chosen = chosen
        self._standing: list[Candidate] = []
        self._by_category: dict[str, list[Candidate]] = {}
        self._categories: set[str] = set()

    def run(self, setting: Setting) -> None:
        self._count_mentions(setting)
        self._withhold_incidental()
        self._prefer_specific()
        self._combine()
        self._withhold_explained_symptoms()
        self._flag_conflicts()

    def _count_mentions(self, setting: Setting) -> None:
        """Keep the mentions that count toward each code, and pass others to history codes."""
        history: list[tuple[int, Candidate, list[Mention]]] = []
        for candidate in self._candidates.values():
            profile, mentions = candidate.profile, candidate.mentions
            if candidate.reason:
                continue
            if profile.catch_all is not None:
                candidate.withhold("catch_all", f"Too vague to bill: {profile.catch_all}.")
                continue
            counted = profile.counted[setting]
            kept = [mention for mention in mentions if mention[ASSERTION] in counted]
            if len(kept) < len(mentions):
                past_code = None if kept else profile.past_code
                for position, wanted in (past_code, _HISTORICAL), (profile.family_code, _FAMILY):
                    if position is not None:
                        passed = [mention for mention in mentions if mention[ASSERTION] == wanted]
                        history.append((position, candidate, passed))
            if kept:
                candidate.mentions = kept
                self._stand(candidate)
            else:
                strongest = min([mention[ASSERTION] for mention in mentions])
                candidate.withhold(_REASONS[strongest], _NOT_COUNTED[strongest])
        for position, source, passed in history:
            if passed:
                code = source.profile.code
                flag = Flag("history", f"The note gives a history of {code}.", (code,))
                self._offer(self._profiles[position], passed, flag)

    def _withhold_incidental(self) -> None:
        """Where the author sums up, what is only noted along the way is not coded."""
        if not any(m[SECTION] == _SUMMARY for c in self._standing for m in c.mentions):
            return
        for candidate in self._standing:
            profile = candidate.profile
            in_passing = _IN_PASSING[profile.tier]
            for mention in candidate.mentions:
                if mention[SECTION] not in in_passing:
                    break
            else:
                if not profile.model_decides:
                    candidate.withhold(
                        "incidental",
                        "It is noted in passing, and not among the diagnoses or the reasons "
                        "for the visit.",
                    )

    def _prefer_specific(self) -> None:
        for candidate in self._standing:
            profile = candidate.profile
            others = self._by_category[profile.category]
            if not profile.refining_categories.isdisjoint(self._categories):
                others = [*others, *self._among(profile.refining_categories)]
            if len(others) == 1 or candidate.reason:
                continue
            for other in others:
                if other.backed and not other.reason and profile.is_refined_by(other.profile):
                    code = other.profile.code
                    if profile.replacements:
                        candidate.withhold("retired", f"{profile.flags[0].message}")
                    else:
                        candidate.withhold("less_specific", f"{code} is more specific.")
                    break

    def _combine(self) -> None:
        found: dict[int, dict[int, list[Candidate]]] = {}
        for candidate in self._standing:
            for index, group in candidate.profile.needed_by if not candidate.reason else ():
                found.setdefault(index, {}).setdefault(group, []).append(candidate)
        made: list[tuple[str, ...]] = []
        for index in sorted(index for index, groups in found.items() if len(groups) > 1):
            rule = self._profiles.rules.combinations[index]
            # A fuller combination that already fired has replaced this one's code.
            if len(found[index]) < len(rule.needs) or any(map(rule.code.startswith, made)):
                continue
            combined = self._profiles[self._profiles.position(rule.code)]
            if not backed(combined, self._chosen):
                continue
            parts = list({id(p): p for group in found[index].values() for p in group}.values())
            codes = tuple(part.profile.code for part in parts)
            flag = Flag("combination", f"Combines {' and '.join(codes)}.", codes)
            self._offer(combined, [mention for part in parts for mention in part.mentions], flag)
            made.append(rule.replaces)
            for other in self._among({prefix[:3] for prefix in rule.replaces}):
                if other.profile is not combined and other.profile.code.startswith(rule.replaces):
                    other.withhold("combined", f"{rule.code} includes it.")

    def _withhold_explained_symptoms(self) -> None:
        for candidate in self._standing:
            profile = candidate.profile
            if candidate.reason or profile.model_decides or not profile.symptom_of:
                continue
            for other in self._among(profile.explaining_categories):
                code = other.profile.code
                # A suspected diagnosis, or an old one, does not account for a symptom.
                if code.startswith(profile.symptom_of) and any(
                    mention[ASSERTION] == Assertion.PRESENT for mention in other.mentions
                ):
                    candidate.withhold("integral_symptom", f"It is a usual part of {code}.")
                    break

    def _flag_conflicts(self) -> None:
        conflicts: dict[int, set[str]] = {}
        for candidate in self._standing:
            profile = candidate.profile
            if candidate.reason or profile.conflicting_categories.isdisjoint(self._categories):
                continue
            for other in self._among(profile.conflicting_categories) if candidate.backed else ():
                if other is not candidate and other.profile.code.startswith(profile.excludes1):
                    conflicts.setdefault(profile.position, set()).add(other.profile.code)
                    conflicts.setdefault(other.profile.position, set()).add(profile.code)
        for position, others in conflicts.items():
            codes = tuple(sorted(others))
            message = f"ICD bars billing this with {', '.join(codes)}, unless they are unrelated."
            self._candidates[position].flags += (Flag("excludes1", message, codes),)

    def _stand(self, candidate: Candidate) -> None:
        self._standing.append(candidate)
        self._by_category.setdefault(candidate.profile.category, []).append(candidate)
        self._categories.add(candidate.profile.category)

    def _among(self, categories: set[str] | frozenset[str]) -> Iterator[Candidate]:
        """The codes in these categories that would be suggested as things stand."""
        for category in sorted(self._categories & categories):
            for candidate in self._by_category[category]:
                if candidate.backed and not candidate.reason:
                    yield candidate

    def _offer(self, profile: Profile, mentions: list[Mention], flag: Flag) -> None:
        offered = self._candidates.get(profile.position)
        if offered is None or offered.reason:
            offered = Candidate(profile, [], backed(profile, self._chosen), by_rule=True)
            self._candidates[profile.position] = offered
            self._stand(offered)
        merged = {mention[START]: mention for mention in (*offered.mentions, *mentions)}
        offered.mentions = sorted(merged.values(), key=itemgetter(START))
        if offered.by_rule:
            offered.flags += (flag,)


def backed(profile: Profile, chosen: Container[int | None]) -> bool:
    return not profile.model_decides or profile.label in chosen
