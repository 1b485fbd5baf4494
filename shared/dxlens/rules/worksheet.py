"""One note's candidates, arranged for the rules."""

from collections.abc import Container, Set
from operator import itemgetter

from dxlens.api.predictions import Flag
from dxlens.features.reading import START
from dxlens.rules.candidates import Candidate, Mention
from dxlens.rules.places import places_of
from dxlens.rules.profiles import Profile, Profiles


class Worksheet:
    """chosen: the labels that the models put at or above their thresholds.

    standing: the candidates that the note's words earn. A later rule may still withhold one.
    """

    def __init__(
        self, profiles: Profiles, candidates: dict[int, Candidate], chosen: Container[int | None]
    ) -> None:
        self.profiles = profiles
        self.candidates = candidates
        self.chosen = chosen
        self.standing: list[Candidate] = []
        self.by_category: dict[str, list[Candidate]] = {}
        self.categories: set[str] = set()

    def stand(self, candidate: Candidate) -> None:
        category = candidate.profile.category
        self.standing.append(candidate)
        self.by_category.setdefault(category, []).append(candidate)
        self.categories.add(category)

    def among(self, categories: Set[str]) -> list[Candidate]:
        """The codes in these categories that would be suggested as things stand."""
        return [
            candidate
            for category in sorted(self.categories & categories)
            for candidate in self.by_category[category]
            if candidate.backed and not candidate.reason
        ]

    def offer(self, profile: Profile, mentions: list[Mention], flag: Flag) -> None:
        """Put forward a code on the strength of other codes' mentions."""
        offered = self.candidates.get(profile.position)
        if offered is None or offered.reason:
            offered = Candidate(profile, [], backed=profile.is_backed(self.chosen), by_rule=True)
            self.candidates[profile.position] = offered
            self.stand(offered)
        merged = {mention[START]: mention for mention in (*offered.mentions, *mentions)}
        offered.mentions = sorted(merged.values(), key=itemgetter(START))
        offered.said |= places_of(mentions)
        if offered.by_rule:
            offered.flags += (flag,)
