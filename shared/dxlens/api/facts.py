"""What a caller says of the patient and the stay, and its checks. No error repeats a value."""

import datetime
import re
from collections.abc import Sequence
from typing import Literal, get_args

import msgspec

from dxlens.api import limits
from dxlens.errors import InvalidInputError, TooLargeError

Setting = Literal["inpatient", "outpatient"]
Sex = Literal["female", "male", "other", "unknown"]
SETTINGS = get_args(Setting)
SEXES = get_args(Sex)
MAX_AGE = 130
# Those that the Medicare Code Editor accepts.
DISCHARGE_STATUSES = (*range(1, 8), 20, 21, 30, 43, 50, 51, *range(61, 67), 69, 70, *range(81, 96))

DATE_PATTERN = "[0-9]{4}-[0-9]{2}-[0-9]{2}"
# ICD-10-CM or ICD-9-CM, with or without the dot. Whether the code exists is for the edits to say.
DIAGNOSIS_PATTERN = (
    r"([A-Za-z][0-9][0-9A-Za-z]|[Qq][Aa][0-9])(\.?[0-9A-Za-z]{1,4})?"
    r"|[0-9]{3}(\.?[0-9]{1,2})?|[Ee][0-9]{3}\.[0-9]"
)
PROCEDURE_PATTERN = "[0-9A-HJ-NP-Za-hj-np-z]{7}"
_DATE, _DIAGNOSIS, _PROCEDURE = map(
    re.compile, (DATE_PATTERN, DIAGNOSIS_PATTERN, PROCEDURE_PATTERN)
)


class Patient(msgspec.Struct, forbid_unknown_fields=True):
    """`age` is in years, and `birth_date` is ISO. `id` only guards against mixed-up notes."""

    age: float | None = None
    sex: Sex | None = None
    birth_date: str | None = None
    id: str = ""


def service_date(date: str | None) -> datetime.date:
    """The checked date of discharge or service, which defaults to today."""
    return datetime.date.fromisoformat(date) if date else datetime.date.today()


def age_of(patient: Patient | None, admitted: str | None, date: str | None) -> float | None:
    """Years of age at admission, or else on the date of service. None when it was not given."""
    if patient is None:
        return None
    if patient.birth_date is None:
        return patient.age
    return _years(datetime.date.fromisoformat(patient.birth_date), service_date(admitted or date))


def _years(born: datetime.date, day: datetime.date) -> int:
    return day.year - born.year - ((day.month, day.day) < (born.month, born.day))


def parse_date(value: str | None, name: str) -> datetime.date | None:
    if value is None:
        return None
    try:
        if isinstance(value, str) and _DATE.fullmatch(value):
            return datetime.date.fromisoformat(value)
    except ValueError:
        pass
    raise InvalidInputError(f"{name} must be a date of the calendar, written like 2026-11-07.")


def check_id(value: str, name: str = "The id") -> None:
    if not isinstance(value, str):
        raise InvalidInputError(f"{name} must be text, not {type(value).__name__}.")
    if len(value) > limits.MAX_ID_CHARACTERS:
        raise InvalidInputError(f"{name} is longer than {limits.MAX_ID_CHARACTERS} characters.")


def check_setting(setting: str) -> None:
    if setting not in SETTINGS:
        raise InvalidInputError("setting must be inpatient or outpatient.")


def check_stay(patient: Patient | None, admitted: str | None, date: str | None) -> None:
    """The patient and the dates must each make sense, and agree with one another."""
    first, given = parse_date(admitted, "admitted"), parse_date(date, "date")
    # The caller's today may be our tomorrow.
    last = given or datetime.date.today() + datetime.timedelta(days=1)
    ending = "date, the day of discharge or service" if given else "today, and no date is given"
    if first and first > last:
        raise InvalidInputError(f"admitted is after {ending}.")
    if patient is None:
        return
    _check_patient(patient)
    born = parse_date(patient.birth_date, "patient.birth_date")
    if born is None:
        return
    if born > (first or last):
        raise InvalidInputError(f"patient.birth_date is after {'admitted' if first else ending}.")
    youngest, oldest = _years(born, first or service_date(date)), _years(born, last)
    if youngest > MAX_AGE:
        raise InvalidInputError(f"patient.birth_date makes the patient older than {MAX_AGE}.")
    if patient.age is not None and not youngest <= patient.age < oldest + 1:
        raise InvalidInputError("patient.age does not agree with patient.birth_date.")


def _check_patient(patient: Patient) -> None:
    if not isinstance(patient, Patient):
        raise InvalidInputError(f"patient must be a Patient, not {type(patient).__name__}.")
    check_id(patient.id, "patient.id")
    age = patient.age
    if age is not None and not (isinstance(age, int | float) and 0 <= age <= MAX_AGE):
        raise InvalidInputError(f"patient.age must be a number of years from 0 to {MAX_AGE}.")
    if patient.sex is not None and patient.sex not in SEXES:
        raise InvalidInputError("patient.sex must be female, male, other or unknown.")


def check_diagnoses(codes: Sequence[str], name: str) -> None:
    _check_codes(codes, name, _DIAGNOSIS, "an ICD diagnosis code, such as E11.9 or E119")


def check_procedures(codes: Sequence[str]) -> None:
    _check_codes(codes, "procedures", _PROCEDURE, "an ICD-10-PCS code, such as 0BH17EZ")


def _check_codes(codes: Sequence[str], name: str, shape: re.Pattern[str], wanted: str) -> None:
    if not isinstance(codes, list | tuple):
        raise InvalidInputError(f"{name} must be a list of codes, not {type(codes).__name__}.")
    if len(codes) > limits.MAX_CLAIM_CODES:
        raise TooLargeError(
            f"{name} has {len(codes):,} codes; the limit is {limits.MAX_CLAIM_CODES:,}."
        )
    for place, code in enumerate(codes):
        if not (isinstance(code, str) and shape.fullmatch(code.strip())):
            raise InvalidInputError(f"{name}[{place}] is not {wanted}.")


def check_discharge_status(status: int | None) -> None:
    if status is not None and status not in DISCHARGE_STATUSES:
        raise InvalidInputError(
            "discharge_status must be a UB-04 status of a hospital stay, such as 1 for home, "
            "3 for a skilled nursing facility or 20 for a death."
        )
