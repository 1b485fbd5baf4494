"""A claim as the edits and the grouper read it, whether dxlens coded it or a caller did."""

import datetime
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Protocol, Self

from dxlens.api.claims import ClaimRequest
from dxlens.api.encounters import EncounterRequest
from dxlens.api.facts import age_of, service_date
from dxlens.api.predictions import Flag
from dxlens.errors import InvalidInputError
from dxlens.terminology.code_set import CodeSet
from dxlens.terminology.spelling import normalise_code


class Line(Protocol):
    """One diagnosis of a claim: a `Code` of an answer, or a `CheckedCode`."""

    code: str
    poa: str | None
    severity: str | None
    hcc: list[str]
    flags: list[Flag]


@dataclass(slots=True)
class Claim:
    """The first of `lines` is the principal or first-listed diagnosis. `age` is in whole years."""

    lines: Sequence[Line]
    code_set: CodeSet
    inpatient: bool
    day: datetime.date
    age: int | None
    sex: str | None
    procedures: list[str]
    discharge_status: int | None

    @classmethod
    def of(
        cls, lines: Iterable[Line], request: EncounterRequest | ClaimRequest, code_set: CodeSet
    ) -> Self:
        age = age_of(request.patient, request.admitted, request.date)
        return cls(
            list(lines),
            code_set,
            request.setting == "inpatient",
            service_date(request.date),
            None if age is None else int(age),
            request.patient.sex if request.patient else None,
            [code.strip().upper() for code in request.procedures],
            request.discharge_status,
        )

    @property
    def is_icd10(self) -> bool:
        return self.code_set.icd_version == 10


class Listing(NamedTuple):
    """What a code set says of a code. One that it lacks has no title."""

    title: str = ""
    billable: bool = False
    replacements: tuple[str, ...] = ()
    excludes1: frozenset[str] = frozenset()
    poa_exempt: bool = False
    # False for a code of an earlier or a later release.
    listed: bool = False


@lru_cache(maxsize=1 << 14)
def look_up(code: str, code_set: CodeSet) -> Listing:
    position = code_set.position(code)
    if position is None:
        return Listing()
    return Listing(
        code_set.title(position),
        code_set.billable(position),
        tuple(code_set.replacements(position)),
        frozenset(code_set.excludes1(position)),
        code_set.poa_exempt(position),
        code_set.listed(position),
    )


def spell(code: str, code_set: CodeSet) -> str:
    """A code of the other ICD version stays as it is, and is then not found."""
    if code_set.icd_version is None:
        return code.strip()
    try:
        return normalise_code(code, code_set.icd_version)
    except InvalidInputError:
        return code.strip().upper()
