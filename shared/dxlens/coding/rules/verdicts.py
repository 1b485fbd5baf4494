"""Why a rule withholds or flags a code, and the words in which a coder is told."""

from collections.abc import Iterable
from enum import IntEnum

from dxlens.api.predictions import Flag


class Reason(IntEnum):
    """The first five are the assertion of a code that no mention counts toward."""

    UNCERTAIN = 1
    HISTORICAL = 2
    HYPOTHETICAL = 3
    NEGATED = 4
    FAMILY = 5
    NO_ANCHOR = 6
    CATCH_ALL = 7
    INCIDENTAL = 8
    LAPSED = 9
    LESS_SPECIFIC = 10
    RETIRED = 11
    COMBINED = 12
    INTEGRAL_SYMPTOM = 13
    ANSWERED = 14


class Remark(IntEnum):
    """A flag that depends on the note's other codes."""

    HISTORY = 0
    COMBINATION = 1
    EXCLUDES1 = 2


# `cause` is the code that displaced this one, and `fault` is what is wrong with the code itself.
_DETAILS = {
    Reason.UNCERTAIN: "An uncertain diagnosis is not coded for an outpatient.",
    Reason.HISTORICAL: "It is in the past, and not a chronic condition.",
    Reason.HYPOTHETICAL: "It is a risk, a precaution or a test, and not a finding.",
    Reason.NEGATED: "The note denies it or rules it out.",
    Reason.FAMILY: "It concerns a relative.",
    Reason.NO_ANCHOR: "The models lean to it, but no words in the note name it.",
    Reason.CATCH_ALL: "Too vague to bill: {fault}.",
    Reason.INCIDENTAL: "It is noted in passing, and the author does not take it up.",
    Reason.LAPSED: "It was suspected along the way, and is not among the final diagnoses.",
    Reason.LESS_SPECIFIC: "{cause} is more specific.",
    Reason.RETIRED: "{fault}",
    Reason.COMBINED: "{cause} includes it.",
    Reason.INTEGRAL_SYMPTOM: "It is a usual part of {cause}.",
    Reason.ANSWERED: "It is the complaint, and {cause} may account for it.",
}
_SHOWN_AS = {Reason.LAPSED: Reason.UNCERTAIN, Reason.ANSWERED: Reason.INCIDENTAL}
_WORDS = {why.value: (_SHOWN_AS.get(why, why).name.lower(), _DETAILS[why]) for why in Reason}
# The reasons that read the same for every code.
FIXED_WORDS = {reason: words for reason, words in _WORDS.items() if "{" not in words[1]}
BELOW_THRESHOLD = Flag(
    "below_threshold", "The note's wording backs this code; the models alone would not.", ()
)


def word_reason(reason: int, cause: str = "", fault: str = "") -> tuple[str, str]:
    """The `reason` and `detail` of an excluded code."""
    shown, detail = _WORDS[reason]
    return shown, detail.format(cause=cause, fault=fault)


def word_remark(remark: int, others: Iterable[str]) -> list[Flag]:
    codes = tuple(sorted(set(others)))
    if remark == Remark.HISTORY:
        return [Flag("history", f"The note gives a history of {code}.", (code,)) for code in codes]
    if remark == Remark.COMBINATION:
        return [Flag("combination", f"Combines {' and '.join(codes)}.", codes)]
    message = f"ICD bars billing this with {', '.join(codes)}, unless they are unrelated."
    return [Flag("excludes1", message, codes)]
