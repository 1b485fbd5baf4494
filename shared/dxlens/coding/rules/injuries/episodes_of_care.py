"""Which episode of care a passage tells of."""

from dxlens.coding.details.sentences import Sentence
from dxlens.coding.picking.episodes import SEQUELA, SUBSEQUENT
from dxlens.coding.rules.injuries.passages import pattern, whole

_SUBSEQUENT = pattern(
    r"subsequent (?:encounter|visit)|^\W*(?:here for |seen for )?(?:follow.?up|f/u|recheck)"
)
_SEQUELA = pattern(r"sequela|late effect")


def stated_episode(sentence: Sentence) -> str:
    """For a poisoning or a complication, which is in active treatment unless this is said."""
    text = whole(sentence)
    return SEQUELA if _SEQUELA.search(text) else SUBSEQUENT if _SUBSEQUENT.search(text) else ""
