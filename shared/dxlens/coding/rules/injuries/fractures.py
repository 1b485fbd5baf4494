"""Fractures of diseased bone, which belong to chapter 13, and burst fractures of the spine."""

from dxlens.coding.candidate import Candidate
from dxlens.coding.code_groups import group
from dxlens.coding.encounter import Encounter, rule
from dxlens.coding.picking.episodes import episode_of
from dxlens.coding.rules.injuries.passages import (
    affirms,
    code_under,
    pattern,
    replace,
    sentences_of,
    side_in,
    whole,
)

# The last digits that M80 and M84.5 have for each bone, short of the side.
_BONES = {
    "S12 S22.0 S32.0 S32.1 M48.5": ("8", "8"),
    "S32.3 S32.5 S32.8 S32.9": ("B", "50"),
    "S42.0 S42.1 S42.9": ("1", "1"),
    "S42.2 S42.3 S42.4": ("2", "2"),
    "S52 S62.1": ("3", "3"),
    "S72": ("5", "5"),
    "S82.1 S82.2 S82.3 S82.4": ("6", "6"),
    "S82.5 S82.6 S82.8 S92": ("7", "7"),
    "S22.3 S22.4": ("A", "8"),
}
_FRACTURES = group(" ".join(_BONES))
_FRAGILITY = pattern(r"osteoporotic|fragility")
_MAJOR_TRAUMA = pattern(
    r"mv[ac]\b|collision|crash|accident|ladder|roof|stairs|(?<!non-)traumatic|high.energy"
)
_OTHER_KIND = pattern(
    r"""other|induced|steroid|predniso|drug|disuse|idiopathic|secondary osteo|post.?(?:surg|ooph
    |traum)"""
)
_PATHOLOGICAL = pattern(r"patholog")
_TUMOUR = pattern(r"metasta|myeloma|neoplas|tumou?r|cancer|carcinoma|sarcoma|lymphoma|malignan")


@rule("I.C.13.d.2")
def code_osteoporotic_fractures(encounter: Encounter) -> None:
    """With osteoporosis, a fracture from no more than a minor fall is M80."""
    osteoporosis = encounter.suggested(group("M81.0 M81.8 M80.00 M80.80"))
    for fracture in encounter.suggested(_FRACTURES):
        passage = _passage(encounter, fracture)
        if not affirms(_FRAGILITY, passage) and (
            not osteoporosis or affirms(_MAJOR_TRAUMA, passage)
        ):
            continue
        if _TUMOUR.search(passage):
            continue
        of_another_kind = any(each.code[4] == "8" for each in osteoporosis)
        heading = ("M80.8" if of_another_kind else "M80.0") + _digits(fracture)[0]
        if recoded := _recode(encounter, fracture, heading, "", "The bone is osteoporotic."):
            for each in osteoporosis:
                replace(encounter, each, recoded)
    for fracture in encounter.suggested(group("M80.8")):
        age_related = encounter.profiles.find(fracture.code.replace("M80.8", "M80.0"))
        other = encounter.among(group("M81.8")) or _OTHER_KIND.search(_passage(encounter, fracture))
        if age_related and not other:
            encounter.recode(fracture, age_related, "No other kind of osteoporosis is named.")
    for fracture in encounter.suggested(group("M80"))[:1]:
        for each in encounter.suggested(group("M81")):
            replace(encounter, each, fracture)


@rule("I.C.2.l.6")
def code_fractures_from_neoplasms(encounter: Encounter) -> None:
    for fracture in encounter.suggested(_FRACTURES) + encounter.suggested(group("M84.4")):
        passage = _passage(encounter, fracture)
        if not affirms(_PATHOLOGICAL, passage):
            continue
        heading = "M84.5" if _TUMOUR.search(passage) else "M84.4"
        why = "The note calls it pathological, and says whether a neoplasm caused it."
        if fracture.code in _FRACTURES:
            bone = fracture.profile.title.partition(",")[0].rpartition(" of ")[2]
            _recode(encounter, fracture, heading + _digits(fracture)[1], bone, why)
        elif profile := encounter.profiles.find(heading + fracture.code[len(heading) :]):
            encounter.recode(fracture, profile, why)


@rule("I.B.2")
def tell_burst_from_wedge_fractures(encounter: Encounter) -> None:
    """The Index takes a burst fracture to be stable unless the note says otherwise."""
    for fracture in encounter.suggested(group("S22.0 S32.0")):
        passage = _passage(encounter, fracture)
        if "burst" in passage and "compression" not in passage:
            kind = "2" if "unstable" in passage else "1"
            if profile := encounter.profiles.find(fracture.code[:6] + kind + fracture.code[7:]):
                encounter.recode(fracture, profile, "The note calls it a burst fracture.")


def _passage(encounter: Encounter, fracture: Candidate) -> str:
    return " ".join(map(whole, sentences_of(encounter, fracture)))


def _digits(fracture: Candidate) -> tuple[str, str]:
    return next(digits for codes, digits in _BONES.items() if fracture.code in group(codes))


def _recode(
    encounter: Encounter, fracture: Candidate, heading: str, bone: str, why: str
) -> Candidate | None:
    side = side_in(fracture.profile.title.lower())
    profile = code_under(encounter, heading, f"{side} {bone}", episode_of(fracture.code))
    return encounter.recode(fracture, profile, why) if profile else None
