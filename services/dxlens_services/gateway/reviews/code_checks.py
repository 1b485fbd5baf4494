"""What the code set says of a review's codes. A model of plain labels has no code set."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec import structs

from dxlens.api.claims import CheckedClaim, ClaimCode, ClaimRequest
from dxlens.api.encounters import EncounterRequest
from dxlens.api.facts import check_diagnoses
from dxlens.api.reviews import ReviewedCode
from dxlens.errors import InvalidInputError

_ICD_VERSIONS = {"ICD-9-CM": 9, "ICD-10-CM": 10}


class CodeChecks(NamedTuple):
    system: str | None
    check: Callable[[ClaimRequest], CheckedClaim]

    @property
    def icd_version(self) -> int | None:
        return _ICD_VERSIONS.get(self.system or "")

    def spelled(self, lines: Sequence[ReviewedCode]) -> list[ReviewedCode]:
        """The lines, with each code in its one spelling: e119 is E11.9."""
        codes = [line.code for line in lines]
        if self.system and codes:
            check_diagnoses(codes, "codes")
            codes = [each.code for each in self._check_alone(codes, None).codes]
        if "" in codes or max(Counter(codes).values(), default=1) > 1:
            raise InvalidInputError("Each code must be given once, and none may be empty.")
        return [structs.replace(line, code=code) for line, code in zip(lines, codes, strict=True)]

    def unbillable(self, codes: Sequence[str], date: str | None) -> list[str]:
        if not (self.system and codes):
            return []
        return [each.code for each in self._check_alone(codes, date).codes if not each.billable]

    def claim(self, encounter: EncounterRequest, lines: Sequence[ReviewedCode]) -> CheckedClaim:
        """The accepted codes, with their titles, their POA indicators and the DRG."""
        return self.check(
            ClaimRequest(
                [ClaimCode(line.code, line.poa) for line in lines if line.verdict == "accepted"],
                setting=encounter.setting,
                patient=encounter.patient,
                admitted=encounter.admitted,
                date=encounter.date,
                procedures=encounter.procedures,
                discharge_status=encounter.discharge_status,
            )
        )

    def _check_alone(self, codes: Sequence[str], date: str | None) -> CheckedClaim:
        # An outpatient claim is not grouped, which is the slow part of a check.
        return self.check(ClaimRequest(list(codes), setting="outpatient", date=date))
