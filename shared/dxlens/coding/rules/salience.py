"""Where the author sums up, what is only noted along the way is not coded."""

from collections.abc import Callable
from typing import NamedTuple

from dxlens.coding.candidate import Candidate
from dxlens.coding.encounter import Encounter, rule
from dxlens.coding.notes import Mention
from dxlens.coding.profiles import Kind
from dxlens.nlp.reading import Assertion, Section

Place = Callable[[Mention], bool]

_OBSERVED = {Section.FINDINGS, Section.SYSTEMS, Section.RESULTS}
_ALONG_THE_WAY = {Section.NARRATIVE, Section.COURSE, Section.EARLIER, Section.COMPLAINT, *_OBSERVED}


def _stated(m: Mention) -> bool:
    return m.section not in _OBSERVED


def _earlier(m: Mention) -> bool:
    return m.section is Section.EARLIER


def _remote(m: Mention) -> bool:
    return m.assertion is Assertion.HISTORICAL and _earlier(m)


def _examined(m: Mention) -> bool:
    return m.section is Section.FINDINGS and m.assertion is not Assertion.HISTORICAL


def _listed(m: Mention) -> bool:
    in_history = m.assertion is Assertion.HISTORICAL and _stated(m) and not _earlier(m)
    return in_history or m.section in (Section.NONE, Section.SUMMARY, Section.BACKGROUND)


def _raised(m: Mention) -> bool:
    return _listed(m) or m.section is Section.COMPLAINT


def _taken_up(m: Mention) -> bool:
    return _raised(m) or m.in_summary


def _lapsed(m: Mention) -> bool:
    return m.assertion is Assertion.UNCERTAIN and m.section in _ALONG_THE_WAY


class _Bar(NamedTuple):
    """The places where one mention earns each kind of code, and where two earn a symptom."""

    acute: Place
    chronic: Place
    symptom: Place
    repeated_symptom: Place


_BRIEF = _Bar(lambda m: True, lambda m: True, _stated, _stated)
# Neither a complaint nor a summary says what the visit is about.
_UNDIRECTED = _Bar(lambda m: not _earlier(m), lambda m: not _remote(m), _taken_up, _stated)
_UNDIAGNOSED = _Bar(
    lambda m: not (_earlier(m) or _examined(m)),
    lambda m: not (_remote(m) or _examined(m)),
    _taken_up,
    _taken_up,
)
_DIAGNOSED = _Bar(
    lambda m: _stated(m) and not _earlier(m),
    lambda m: not (_remote(m) or _examined(m) or m.section is Section.RESULTS),
    _raised,
    _taken_up,
)


@rule("III")
def withhold_incidental(encounter: Encounter) -> None:
    in_play = encounter.in_play()
    summed_up = [candidate for candidate in in_play if candidate.in_summary]
    if encounter.brief and not summed_up:
        return
    if encounter.brief:
        bar = _BRIEF
    elif any(candidate.profile.kind is Kind.DIAGNOSIS for candidate in summed_up):
        bar = _DIAGNOSED
    else:
        bar = _UNDIAGNOSED if summed_up or any(map(_is_complaint, in_play)) else _UNDIRECTED
    passing = {}
    for candidate in in_play:
        profile, repeated = candidate.profile, len(candidate.evidence) > 1
        if profile.model_decides or profile.kind is Kind.CIRCUMSTANCE:
            continue
        standing = [m for m in candidate.evidence if not (summed_up and _lapsed(m))]
        if profile.minor:
            earns = bar.repeated_symptom if repeated else bar.symptom
        else:
            earns = _BRIEF.acute if repeated else bar.chronic if profile.chronic else bar.acute
        if not any(map(earns, standing)):
            passing[candidate] = standing
    # With nothing else to code, the symptoms are the reason for the visit.
    for candidate, standing in passing.items() if len(passing) < len(in_play) else ():
        if standing:
            detail = "It is noted in passing, and the author does not take it up."
            encounter.withhold(candidate, "incidental", detail)
        else:
            detail = "It was suspected along the way, and is not among the final diagnoses."
            encounter.withhold(candidate, "uncertain", detail)


@rule("I.B.4")
def withhold_answered_complaints(encounter: Encounter) -> None:
    """A symptom that only the complaint gives weight to yields to a diagnosis that may cause it."""
    for candidate in () if encounter.brief else encounter.in_play():
        profile = candidate.profile
        if not profile.minor or profile.model_decides or not _is_complaint(candidate):
            continue
        if any(_listed(m) or m.in_summary for m in candidate.evidence):
            continue
        for other in encounter.among(profile.may_be_from):
            if not other.withheld and other.in_summary and other.profile.kind is Kind.DIAGNOSIS:
                detail = f"It is the complaint, and {other.code} may account for it."
                encounter.withhold(candidate, "incidental", detail)
                break


def _is_complaint(candidate: Candidate) -> bool:
    return any(mention.section is Section.COMPLAINT for mention in candidate.evidence)
