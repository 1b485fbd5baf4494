"""What a past stroke has left behind: category I69."""

from dxlens.coding.candidate import Candidate
from dxlens.coding.code_groups import group
from dxlens.coding.details.phrases import Phrases
from dxlens.coding.details.thesaurus import NO_WORDS, Words, words
from dxlens.coding.encounter import Encounter, rule
from dxlens.coding.findings import Finding
from dxlens.coding.picking.descriptions import describe_title
from dxlens.coding.picking.statement import Statement
from dxlens.coding.regexes import regex
from dxlens.coding.rules.causes import scopes_of
from dxlens.coding.rules.general_codes import prefer_specific
from dxlens.nlp.reading import Assertion

_STROKES = group("I60-I63 I69 Z86.73")
_LATE_EFFECTS_OF = {"I60": "I69.0", "I61": "I69.1", "I62": "I69.2"}
_OF_INFARCTION = "I69.3"
# ICD's word for each deficit that I69 has a code for.
_DEFICITS = {
    "G81": "hemiplegia",
    "G83.1": "monoplegia leg",
    "G83.2": "monoplegia arm",
    "R47.01": "aphasia",
    "R47.02": "dysphasia",
    "R47.1": "dysarthria",
    "R47.81": "dysarthria",
    "R13.1": "dysphagia",
    "R29.810": "facial weakness",
    "R27.0": "ataxia",
    "R48.2": "apraxia",
    "R41.3": "memory deficit",
    "R53.1": "hemiplegia",
    "M62.81": "hemiplegia",
}
_DEFICIT_CODES = group(" ".join(_DEFICITS))
# With no new stroke, these are taken for the past one's. Dysphagia and ataxia have many causes.
_TYPICAL = group("G81 G83 R47.0 R53.1 M62.81")
_WEAKNESS = group("R53.1 M62.81")
_IN_THE_PAST = ("residual", "sequela", "old", "prior")
_SINCE = regex(r"\b(?:[Ss]ince (?:then|it|that)|from (?:it|that)|ever since)\b")
_SCALE = Phrases({"nihss; nih stroke scale": True})
_SCORE = regex(r"(?: score| was| is| of|[ :=])+(\d\d?)\b")
_WORST_SCORE = 42


@rule("I.C.9.d")
def code_late_effects_of_stroke(encounter: Encounter) -> None:
    if not encounter.among(_STROKES):
        return
    strokes = [
        f for f in encounter.findings if f.scope and f.named.code in _STROKES and _is_over(f)
    ]
    if not strokes:
        return
    acute = [
        each
        for each in encounter.suggested(group("I60-I63"))
        if not all(f in strokes or _refers_back(f) for f in each.findings if f.scope)
    ]
    if acute and all(map(_may_be_of_today, strokes)):
        _keep_deficits_acute(encounter)
        return
    kinds = (_LATE_EFFECTS_OF.get(stroke.named.code[:3]) for stroke in strokes)
    heading = next(filter(None, kinds), _OF_INFARCTION)
    for deficit in encounter.among(_DEFICIT_CODES):
        if _is_left_by(deficit, strokes, presumed=not acute):
            _recode_deficit(encounter, deficit, heading)
    for each in encounter.suggested(group("I69.3 I69.9")) if heading != _OF_INFARCTION else ():
        if same := encounter.profiles.find(heading + each.code[len(heading) :]):
            encounter.recode(each, same, "The stroke was a hemorrhage.")
    late = encounter.suggested(group("I69"))
    for each in encounter.suggested(group("I60-I63 I69 Z86.73")) if late else ():
        unspecified = each.code in group("I69") and each.code[5:] == "0" and each is not late[-1]
        if unspecified or (each.code not in group("I69") and each not in acute):
            detail = f"{late[-1].code} records the past stroke."
            encounter.withhold(each, "combined", detail, "I.C.9.d.3", by=late[-1])


def _is_over(stroke: Finding) -> bool:
    if stroke.mention.assertion is Assertion.FAMILY:
        return False
    if stroke.named.code in group("I69 Z86.73"):
        return "tia" not in stroke.mention.text.lower()
    sentence = {word.stem for word in stroke.sentence.words}
    past = any(words(word) <= sentence for word in _IN_THE_PAST[:2])
    return stroke.mention.assertion is Assertion.HISTORICAL or (past and not stroke.says("acute"))


def _refers_back(stroke: Finding) -> bool:
    """ "The same stroke" is no second one."""
    before = stroke.note_text.written(max(stroke.first - 1, 0), stroke.first)
    return before in (["same"], ["that"])


def _may_be_of_today(stroke: Finding) -> bool:
    """ "Dysphagia from the stroke" names a late effect, but dates no stroke."""
    dated = stroke.mention.assertion is not Assertion.PRESENT or any(map(stroke.says, _IN_THE_PAST))
    return stroke.named.code in group("I69") and not dated


def _keep_deficits_acute(encounter: Encounter) -> None:
    why = "It is a deficit of this stroke, and no late effect."
    for late in encounter.suggested(group("I69")):
        said = _said_of(late)
        named = (code for code, name in _DEFICITS.items() if words(name) <= said)
        if code := next(named, None):
            encounter.recode(late, encounter.picker.under(code, said=said), why)
        else:
            encounter.withhold(late, "combined", why)
    prefer_specific(encounter, encounter.suggested(_DEFICIT_CODES))


def _is_left_by(deficit: Candidate, strokes: list[Finding], presumed: bool) -> bool:
    """It stands in the stroke's sentence or is called residual. A typical one needs neither."""
    if deficit.withheld and deficit.withheld.reason != "historical":
        return False
    for scope in scopes_of(deficit):
        if any(cause.named.code not in _STROKES for cause in scope.causes):
            return False
        one_sided = scope.says("left") or scope.says("right")
        if deficit.code in _WEAKNESS and not one_sided:
            continue
        beside = any(stroke.sentence is scope.sentence for stroke in strokes)
        called_residual = any(map(scope.says, _IN_THE_PAST)) or _SINCE.search(scope.sentence.text)
        if beside or called_residual or (presumed and deficit.code in _TYPICAL):
            return True
    return False


def _said_of(deficit: Candidate) -> Words:
    return NO_WORDS.union(*(scope.said for scope in scopes_of(deficit)))


def _recode_deficit(encounter: Encounter, deficit: Candidate, heading: str) -> None:
    name = next(name for code, name in _DEFICITS.items() if deficit.code.startswith(code))
    said = _said_of(deficit)
    if deficit.code in _WEAKNESS and len(said & words("arm leg")) == 1:
        name = "monoplegia"
    said |= words(name) | describe_title(deficit.profile.title).words & words("arm leg")
    late = encounter.picker.pick(encounter.profiles[heading], Statement(said=said))[0].profile
    why = "It is a late effect of a past stroke."
    # I69 does not give the phase of dysphagia, so that keeps its own code too.
    if deficit.code in group("R13.1"):
        encounter.restore(deficit)
        encounter.derive(late, [deficit], why, required=True)
    else:
        encounter.recode(deficit, late, why)


@rule("I.C.18.i")
def add_stroke_scale(encounter: Encounter) -> None:
    """The first NIH stroke scale score is coded beside an acute infarction."""
    strokes = encounter.suggested(group("I63"))
    for match in encounter.find(_SCALE) if strokes else ():
        mention = match.mention
        if (found := _SCORE.match(mention.note.text, mention.end)) and int(
            found[1]
        ) <= _WORST_SCORE:
            why = f"It gives the severity of {strokes[0].code}."
            profile = encounter.profiles[f"R29.7{int(found[1]):02}"]
            encounter.require(
                encounter.derive(profile, [], why, evidence=[mention]), strokes[0], why
            )
            return
