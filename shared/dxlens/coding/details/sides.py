"""The side of a body part, where a note gives it once and then says only "the knee"."""

from dxlens.coding.details.clauses import Word
from dxlens.coding.details.phrases import Match, Phrases
from dxlens.coding.details.sentences import NoteText
from dxlens.coding.details.thesaurus import Words, thesaurus
from dxlens.coding.notes import UNCERTAIN
from dxlens.nlp.reading import Section

_SIDES = Phrases({"left; right; bilateral; bilaterally; both; lt; rt; l; r": True})
# In tokens, as in "right great toe".
_REACH = 4


class SidesOfSites:
    def __init__(self, text: NoteText) -> None:
        known = thesaurus()
        self._before: dict[str, list[Match[bool]]] = {}
        self._known: dict[Words, Word | None] = {}
        for match in _SIDES.find(text):
            if match.mention.assertion <= UNCERTAIN:
                following = known.words_in(text.written(match.after, match.first + _REACH))
                if not following.isdisjoint(known.sites):
                    for part in known.with_implied(following):
                        self._before.setdefault(part, []).append(match)

    def side_of(self, sites: Words) -> Word | None:
        """The one side that the note gives these sites, if it gives only one."""
        if sites not in self._known:
            self._known[sites] = self._only_side(sites)
        return self._known[sites]

    def _only_side(self, sites: Words) -> Word | None:
        stated: dict[str, Word] = {}
        examined: dict[str, Word] = {}
        for match in (each for site in sorted(sites) for each in self._before.get(site, ())):
            if side := _side_for(match, sites):
                # An examination names the sound side as well.
                is_examined = match.mention.section is Section.FINDINGS
                (examined if is_examined else stated)[side.stem] = side
                if len(stated) > 1:
                    return None
        sides = stated or examined
        return next(iter(sides.values())) if len(sides) == 1 else None


def _side_for(match: Match[bool], sites: Words) -> Word | None:
    """The match as a word, if the first body part after it is one of these."""
    known = thesaurus()
    near = [word for word in match.sentence.words if 0 <= word.first - match.first < _REACH]
    site = next((word.stem for word in near if word.stem in known.sites), None)
    if site and near[0].stem in known.sides and known.with_implied([site]) & sites:
        return None if _is_called_normal(near[0], match) else near[0]
    return None


def _is_called_normal(side: Word, match: Match[bool]) -> bool:
    """ "Right leg is clear" names the sound side."""
    own = (word.stem for c in match.sentence.clauses if side in c.words for word in c.words)
    return not thesaurus().normal.isdisjoint(own)
