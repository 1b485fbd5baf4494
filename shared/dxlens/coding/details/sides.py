"""The side of a body part, where a note gives it once and then says only "the knee"."""

from collections import defaultdict

from dxlens.coding.details.clauses import Word
from dxlens.coding.details.phrases import Phrases
from dxlens.coding.details.sentences import NoteText
from dxlens.coding.details.thesaurus import Words, thesaurus
from dxlens.nlp.reading import Assertion, Section

_SIDES = Phrases({"left; right; bilateral; bilaterally; both; lt; rt; l; r": True})
# In tokens, as in "right great toe".
_REACH = 4


class SidesOfSites:
    def __init__(self, text: NoteText) -> None:
        known = thesaurus()
        self._stated: dict[str, dict[str, Word]] = defaultdict(dict)
        self._examined: dict[str, dict[str, Word]] = defaultdict(dict)
        for match in _SIDES.find(text):
            if match.mention.assertion not in (Assertion.PRESENT, Assertion.UNCERTAIN):
                continue
            following = text.written(match.after, match.first + _REACH)
            if known.sites.isdisjoint(
                word for term in known.terms(following) for word in term.words
            ):
                continue
            near = [w for w in match.sentence.words if 0 <= w.first - match.first < _REACH]
            site = next((word for word in near if word.stem in known.sites), None)
            if site and near[0].stem in known.sides:
                # An examination names the sound side as well.
                examined = match.mention.section is Section.FINDINGS
                by_site = self._examined if examined else self._stated
                for part in known.with_implied([site.stem]):
                    by_site[part][near[0].stem] = near[0]

    def side_of(self, sites: Words) -> Word | None:
        """The one side that the note gives these sites, if it gives only one."""
        for by_site in (self._stated, self._examined):
            sides = {side: w for site in sites for side, w in by_site.get(site, {}).items()}
            if sides:
                return next(iter(sides.values())) if len(sides) == 1 else None
        return None
