"""Takes a site's records through a model, as far as the decision."""

import random
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from rich.progress import Progress

from dxlens.api.encounters import notes_of
from dxlens.coder import Coder
from dxlens.coding.decision.site import Site
from dxlens.coding.encounter import Encounter
from dxlens.coding.rules.order import RULES
from dxlens.models.blend import Floats
from dxlens.plurals import count_of
from dxlens_training.corpora import Record
from dxlens_training.decision.site_learning import learn_site
from dxlens_training.progress import counter

# More would hardly move the weights, and each is coded twice.
MOST_RECORDS = 10_000


class HeldOutLogits(NamedTuple):
    """(records, labels) from folds that did not see the record, or NaN where there was none."""

    pdd: Floats
    network: Floats


def site_of(
    coder: Coder,
    records: Sequence[Record],
    progress: Progress,
    only: Collection[str] | None = None,
    held_out: HeldOutLogits | None = None,
) -> Site:
    """What the records add to the coder's decision.

    held_out: needed if the note models trained on the records, whose labels they then repeat.
    """
    chosen = _choose(len(records), held_out)
    advance = counter(
        progress, f"Learning the billing of {count_of(len(chosen), 'encounter')}", 2 * len(chosen)
    )

    def encounters() -> Iterator[tuple[Record, Encounter]]:
        for at in chosen:
            request = records[at].encounter()
            readings, pdd, network = coder.scorer.score(notes_of(request))
            if held_out:
                pdd = [s._replace(logits=_where_known(held_out.pdd[at], s.logits)) for s in pdd]
                network = _where_known(held_out.network[at], network)
            encounter = coder.composer.open(request, readings, pdd, network)
            encounter.apply(RULES)
            yield records[at], encounter
            advance()

    return learn_site(coder.composer.decider.site, encounters, only)


def _choose(count: int, held_out: HeldOutLogits | None) -> list[int]:
    """A large corpus is held out only in part, and that part is then enough."""
    usable = list(range(count))
    if held_out:
        usable = np.flatnonzero(~np.isnan(held_out.network).all(axis=1)).tolist() or usable
    return sorted(random.Random(0).sample(usable, min(len(usable), MOST_RECORDS)))


def _where_known(held_out: Floats, logits: NDArray[Any]) -> NDArray[Any]:
    return np.where(np.isnan(held_out), logits, held_out).astype(logits.dtype)
