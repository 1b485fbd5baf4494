"""Codes practice notes before the gateway is ready, so that its first callers do not wait."""

from functools import cache
from pathlib import Path

from dxlens.api.notes import Note
from dxlens.coding.composer import Composer
from dxlens.coding.practice import practice_notes
from dxlens.io.bundle import Bundle
from dxlens.models.multirescnn.scorer import NetworkScorer
from dxlens.models.pdd.model import PddModel
from dxlens.models.scoring import Scored, Scorer
from dxlens.nlp.features.featurizer import Featurizer
from dxlens_services.gateway.components import Components
from dxlens_services.gateway.encoders import ENCODERS
from dxlens_services.gateway.steps import LocalSteps, step_addresses
from dxlens_services.runtime.placement import Placement, component
from dxlens_services.runtime.settings import Settings


class WarmUp:
    """Make it before the fork, so that all processes share the tables that any note needs."""

    def __init__(self, settings: Settings, bundle: Bundle) -> None:
        self._composer: Composer = component(Components).composer
        if step_addresses(settings):
            # The other services may not be up yet, and these copies are needed only now.
            network = NetworkScorer.load(bundle)
            scorer = Scorer(Featurizer.load(bundle), component(PddModel), network)
        else:
            scorer = LocalSteps().scorer
        notes = practice_notes(self._composer.code_set, self._composer.labels, settings.warm_up)
        self._scored = [(note, scorer.score([note])) for note in notes]
        self._code(*self._scored[0])

    def run(self) -> None:
        """In each process. What a parent remembered would be copied as soon as a child read it."""
        while self._scored:
            self._code(*self._scored.pop())

    def _code(self, note: Note, scored: Scored) -> None:
        [prediction] = self._composer.compose([note], *scored)
        for encode in ENCODERS.values():
            encode(prediction)


practice = cache(WarmUp)


class WarmMarks:
    """Files beside the pool's sockets, which say which of a gateway's processes have warmed up.

    A mark outlives its process, so the others stay ready while a replacement warms up.
    """

    def __init__(self, placement: Placement) -> None:
        self._own = placement.pool_socket
        self._missing = [_mark(socket) for socket in placement.other_pool_sockets]

    def add_own(self) -> None:
        if self._own:
            _mark(self._own).touch()

    def complete(self) -> bool:
        self._missing = [mark for mark in self._missing if not mark.exists()]
        return not self._missing


def _mark(pool_socket: str) -> Path:
    return Path(f"{pool_socket}.warm")
