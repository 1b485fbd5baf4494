"""Where the author sums up, what is only noted along the way is not coded."""

from typing import NamedTuple

from dxlens.coding.rules.places import ANYWHERE, HISTORICAL, SUMMED_UP, UNCERTAIN, under
from dxlens.coding.rules.profiles import Tier
from dxlens.coding.rules.verdicts import Reason
from dxlens.coding.rules.worksheet import Sheet, candidates_of, standing_among
from dxlens.kernels.compiling import helper
from dxlens.nlp.reading import Section

_COMPLAINT = under(Section.COMPLAINT)
_EARLIER = under(Section.EARLIER)
_REMOTE = HISTORICAL & _EARLIER
_STORY = under(Section.NARRATIVE, Section.COURSE) | _EARLIER
_EXAMINED = under(Section.FINDINGS) & ~HISTORICAL
_OBSERVED = under(Section.FINDINGS, Section.SYSTEMS, Section.RESULTS)
_STATED = ANYWHERE & ~_OBSERVED
_LISTED = under(Section.NONE, Section.SUMMARY, Section.BACKGROUND) | HISTORICAL & _STATED & ~_REMOTE
_RAISED = _LISTED | _COMPLAINT
_LAPSED = UNCERTAIN & (_STORY | _OBSERVED | _COMPLAINT)


class _Bar(NamedTuple):
    """The places where one mention earns each kind of code, and where two earn a symptom."""

    acute: int
    chronic: int
    symptom: int
    repeated_symptom: int


_BRIEF = _Bar(ANYWHERE, ANYWHERE, _STATED, _STATED)
# Neither a complaint nor a summary says what the visit is about.
_UNDIRECTED = _Bar(ANYWHERE & ~_EARLIER, ANYWHERE & ~_REMOTE, _RAISED | SUMMED_UP, _STATED)
_UNDIAGNOSED = _Bar(
    ANYWHERE & ~(_EARLIER | _EXAMINED),
    ANYWHERE & ~(_REMOTE | _EXAMINED),
    _RAISED | SUMMED_UP,
    _RAISED | SUMMED_UP,
)
_DIAGNOSED = _Bar(
    _STATED & ~_EARLIER,
    ANYWHERE & ~(_REMOTE | _EXAMINED | under(Section.RESULTS)),
    _RAISED,
    _RAISED | SUMMED_UP,
)


@helper
def withhold_incidental(sheet: Sheet, brief: bool) -> None:
    diagnosed = summed_up = directed = False
    counted = passing = 0
    for candidate in candidates_of(sheet):
        counted += not candidate.reason
        directed |= bool(candidate.said & (SUMMED_UP | _COMPLAINT)) and not candidate.reason
        if candidate.said & SUMMED_UP and not candidate.reason:
            summed_up = True
            diagnosed |= sheet.profiles[candidate.position].tier == Tier.DIAGNOSIS
    if brief and not summed_up:
        return
    bar = (
        _BRIEF if brief else _DIAGNOSED if diagnosed else _UNDIAGNOSED if directed else _UNDIRECTED
    )
    standing = ~_LAPSED if summed_up else ANYWHERE
    for candidate in candidates_of(sheet):
        profile, repeated = sheet.profiles[candidate.position], candidate.mentions > 1
        if candidate.reason or profile.model_decides or profile.tier == Tier.CIRCUMSTANCE:
            continue
        if profile.minor:
            earns = bar.repeated_symptom if repeated else bar.symptom
        else:
            earns = ANYWHERE if repeated else bar.chronic if profile.chronic else bar.acute
        if not candidate.said & standing & earns:
            sheet.found[passing] = candidate.index
            passing += 1
    # With nothing else to code, the symptoms are the reason for the visit.
    for index in sheet.found[: passing if passing < counted else 0]:
        candidate = sheet.candidates[index]
        lapsed = not candidate.said & standing
        candidate.reason = Reason.LAPSED.value if lapsed else Reason.INCIDENTAL.value


@helper
def withhold_answered_complaints(sheet: Sheet) -> None:
    """A symptom that only the complaint gives weight to yields to a diagnosis that may cause it."""
    for candidate in candidates_of(sheet):
        profile = sheet.profiles[candidate.position]
        if candidate.reason or not profile.minor or profile.model_decides:
            continue
        if candidate.said & (_LISTED | SUMMED_UP) or not candidate.said & _COMPLAINT:
            continue
        for index in standing_among(sheet, profile.may_be_from):
            other = sheet.candidates[index]
            if other.said & SUMMED_UP and sheet.profiles[other.position].tier == Tier.DIAGNOSIS:
                candidate.reason, candidate.cause = Reason.ANSWERED.value, other.position
                break
