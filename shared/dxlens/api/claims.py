"""The check of any list of codes: the edits, severity, HCCs and the DRG, with no note."""

from typing import Literal, get_args

import msgspec

from dxlens.api import facts
from dxlens.api.facts import Patient, Setting
from dxlens.api.predictions import Drg, Flag
from dxlens.errors import InvalidInputError

Poa = Literal["Y", "N", "U", "W", "exempt"]
POA_VALUES = get_args(Poa)


class ClaimCode(msgspec.Struct, forbid_unknown_fields=True):
    """A diagnosis. With no `poa`, it is grouped as present on admission."""

    code: str
    poa: Poa | None = None


class ClaimRequest(msgspec.Struct, forbid_unknown_fields=True):
    """The first code is the principal or first-listed diagnosis."""

    codes: list[ClaimCode | str]
    id: str = ""
    setting: Setting = "inpatient"
    patient: Patient | None = None
    admitted: str | None = None
    date: str | None = None
    procedures: list[str] = []
    discharge_status: int | None = None


class CheckedCode(msgspec.Struct, gc=False):
    """A code in its one spelling. `title` is empty for one that no code set has."""

    code: str
    title: str
    billable: bool
    principal: bool
    poa: str | None
    poa_exempt: bool
    severity: str | None
    hcc: list[str]
    flags: list[Flag]


class CheckedClaim(msgspec.Struct, gc=False):
    """One entry for each code of the request, in its order."""

    id: str
    setting: str
    code_set_version: str | None
    codes: list[CheckedCode]
    drg: Drg | None
    hcc_version: str | None
    flags: list[Flag]


def codes_of(request: ClaimRequest) -> list[ClaimCode]:
    return [code if isinstance(code, ClaimCode) else ClaimCode(code) for code in request.codes]


def check_claim_request(request: ClaimRequest) -> None:
    """Raise the error that names what is wrong with the request, if anything is."""
    facts.check_id(request.id)
    facts.check_setting(request.setting)
    facts.check_stay(request.patient, request.admitted, request.date)
    facts.check_procedures(request.procedures)
    facts.check_discharge_status(request.discharge_status)
    codes = codes_of(request)
    facts.check_diagnoses([each.code for each in codes], "codes")
    for place, each in enumerate(codes):
        if each.poa is not None and each.poa not in POA_VALUES:
            raise InvalidInputError(f"codes[{place}].poa must be Y, N, U, W or exempt.")
