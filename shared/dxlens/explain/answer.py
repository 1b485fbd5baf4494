"""A prediction with the candidates behind it, as an explanation reads it."""

from collections.abc import Generator
from typing import NamedTuple, TypeVar

from dxlens.api.encounters import EncounterRequest, notes_of
from dxlens.api.explanations import Status
from dxlens.api.notes import Note
from dxlens.api.predictions import Code, ExcludedCode, Prediction
from dxlens.coding.composer import Composer
from dxlens.coding.encounter import Encounter
from dxlens.models.scoring import Scored

T = TypeVar("T")
# Work that needs notes scored on the way: it yields them, and is sent their scores. So the same
# code serves the library, and a gateway whose models run in other processes.
Scoring = Generator[list[Note], Scored, T]


class Answer(NamedTuple):
    encounter: Encounter
    prediction: Prediction

    @property
    def suggested(self) -> list[str]:
        return [code.code for code in self.prediction.codes if code.suggested]

    def served(self, code: str) -> Code | ExcludedCode | None:
        listed: list[Code | ExcludedCode] = [*self.prediction.codes, *self.prediction.excluded]
        return next((each for each in listed if each.code == code), None)

    def status(self, code: str) -> Status:
        if code in self.suggested:
            return "suggested"
        return "withheld" if isinstance(self.served(code), ExcludedCode) else "not_suggested"


def predict(composer: Composer, request: EncounterRequest) -> Scoring[Answer]:
    scored = yield notes_of(request)
    encounter = composer.open(request, *scored)
    return Answer(encounter, composer.answer(encounter))
