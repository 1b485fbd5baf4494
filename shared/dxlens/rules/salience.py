"""Where the author sums up, what is only noted along the way is not coded."""

from typing import NamedTuple

from dxlens.features.reading import Section
from dxlens.rules.candidates import Candidate
from dxlens.rules.places import HISTORICAL, UNCERTAIN, under
from dxlens.rules.profiles import Tier

_ANYWHERE = under(*Section)
_SUMMARY = under(Section.SUMMARY)
_STORY = under(Section.NARRATIVE, Section.COURSE)
_OBSERVED = under(Section.FINDINGS, Section.SYSTEMS, Section.RESULTS)
_LISTED = under(Section.NONE, Section.SUMMARY, Section.BACKGROUND) | HISTORICAL & ~_OBSERVED
_STATED = _ANYWHERE & ~_OBSERVED
_LAPSED = UNCERTAIN & (_STORY | _OBSERVED | under(Section.COMPLAINT))


class _Bar(NamedTuple):
    """The places where one mention earns each kind of code, and where two earn a symptom."""

    acute: int
    chronic: int
    symptom: int
    repeated_symptom: int


_BRIEF = _Bar(_ANYWHERE, _ANYWHERE, _STATED, _STATED)
_UNDIAGNOSED = _Bar(_ANYWHERE, _ANYWHERE, _LISTED | under(Section.COMPLAINT), _STATED)
_DIAGNOSED = _Bar(_STATED, _STATED | under(Section.SYSTEMS), _LISTED, _LISTED)


def withhold_incidental(counted: list[Candidate], brief: bool) -> None:
    diagnosed = summed_up = False
    for candidate in counted:
        if candidate.said & _SUMMARY:
            summed_up = True
            diagnosed |= candidate.profile.tier is Tier.DIAGNOSIS
    if brief and not summed_up:
        return
    bar = _BRIEF if brief else _DIAGNOSED if diagnosed else _UNDIAGNOSED
    standing = ~_LAPSED if summed_up else _ANYWHERE
    passing = []
    for candidate in counted:
        profile, said = candidate.profile, candidate.said & standing
        repeated = len(candidate.mentions) > 1
        if profile.minor:
            earns = bar.repeated_symptom if repeated else bar.symptom
        elif profile.tier is Tier.CIRCUMSTANCE:
            continue
        else:
            earns = _ANYWHERE if repeated else bar.chronic if profile.chronic else bar.acute
        if not said & earns and not profile.model_decides:
            passing.append(candidate)
    # With nothing else to code, the symptoms are the reason for the visit.
    for candidate in passing if len(passing) < len(counted) else ():
        if candidate.said & standing:
            candidate.withhold(
                "incidental", "It is noted in passing, and the author does not take it up."
            )
        else:
            candidate.withhold(
                "uncertain", "It was suspected along the way, and is not among the final diagnoses."
            )
