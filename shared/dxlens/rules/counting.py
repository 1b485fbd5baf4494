"""Which mentions count toward a code, and which toward a history code."""

from collections.abc import Iterable
from typing import NamedTuple

from dxlens.api.notes import Setting
from dxlens.api.predictions import Flag
from dxlens.features.reading import ASSERTION, SECTION, Assertion
from dxlens.rules.candidates import Candidate, Mention
from dxlens.rules.places import FAMILY, HISTORICAL, PLACE, firmest
from dxlens.rules.worksheet import Worksheet

_NOT_COUNTED = {
    assertion.value: (assertion.name.lower(), detail)
    for assertion, detail in {
        Assertion.UNCERTAIN: "An uncertain diagnosis is not coded for an outpatient.",
        Assertion.HISTORICAL: "It is in the past, and not a chronic condition.",
        Assertion.HYPOTHETICAL: "It is a risk, a precaution or a test, and not a finding.",
        Assertion.NEGATED: "The note denies it or rules it out.",
        Assertion.FAMILY: "It concerns a relative.",
    }.items()
}


class History(NamedTuple):
    """Mentions of `code` that count toward the history code at `position`."""

    position: int
    code: str
    mentions: list[Mention]


def count_mentions(
    candidates: Iterable[Candidate], setting: Setting
) -> tuple[list[Candidate], list[History]]:
    """Withhold the codes that no mention counts toward. The rest keep the mentions that do."""
    counted, history = [], []
    for candidate in candidates:
        profile, said = candidate.profile, candidate.said
        if candidate.reason:
            continue
        if profile.catch_all is not None:
            candidate.withhold("catch_all", f"Too vague to bill: {profile.catch_all}.")
            continue
        kept = said & profile.counted[setting]
        if kept != said:
            if said & HISTORICAL and not kept and profile.past_code is not None:
                history.append(History(profile.past_code, profile.code, _at(candidate, HISTORICAL)))
            if said & FAMILY and profile.family_code is not None:
                history.append(History(profile.family_code, profile.code, _at(candidate, FAMILY)))
            if not kept:
                candidate.reason, candidate.detail = _NOT_COUNTED[firmest(said)]
                continue
            candidate.mentions, candidate.said = _at(candidate, kept), kept
        counted.append(candidate)
    return counted, history


def offer_history_codes(sheet: Worksheet, history: list[History]) -> None:
    for position, code, mentions in history:
        flag = Flag("history", f"The note gives a history of {code}.", (code,))
        sheet.offer(sheet.profiles[position], mentions, flag)


def _at(candidate: Candidate, places: int) -> list[Mention]:
    return [m for m in candidate.mentions if PLACE[m[ASSERTION]][m[SECTION]] & places]
