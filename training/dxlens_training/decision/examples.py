"""The decision's records: each candidate of an encounter, with its attributes."""

from itertools import cycle
from typing import NamedTuple

from dxlens.api.encounters import EncounterRequest, notes_of
from dxlens.coder import Coder
from dxlens.coding.decision.attributes import Attributes, Describer
from dxlens.coding.encounter import Encounter
from dxlens.coding.rules.order import RULES
from dxlens_training.decision.labels import Labelled


class Example(NamedTuple):
    """encounter: its encounter's number, as those candidates stay together in a fold.

    disputed: coders would differ on it. In fitting the weights it is half billed.
    """

    encounter: int
    code: str
    attributes: Attributes
    billed: bool
    disputed: bool = False


def before_the_decision(coder: Coder, request: EncounterRequest) -> Encounter:
    encounter = coder.composer.open(request, *coder.scorer.score(notes_of(request)))
    encounter.apply(RULES)
    return encounter


def examples_of(coder: Coder, labelled: list[Labelled]) -> list[Example]:
    """Of the candidates on which coders would differ, every other one counts as billed."""
    examples, toss = [], cycle((True, False))
    for number, each in enumerate(labelled):
        encounter = before_the_decision(coder, each.request)
        describe = Describer(encounter)
        for candidate in encounter.in_play():
            billed = each.bills(candidate.code)
            outcome = next(toss) if billed is None else billed
            examples.append(
                Example(number, candidate.code, describe(candidate), outcome, billed is None)
            )
    return examples
