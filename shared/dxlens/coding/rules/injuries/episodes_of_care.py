"""Which episode of care the note tells of: active treatment, healing, or a late effect."""

from dxlens.coding.candidate import Candidate
from dxlens.coding.code_groups import group
from dxlens.coding.details.sentences import Sentence
from dxlens.coding.encounter import Encounter, rule
from dxlens.coding.picking.episodes import SEQUELA, SUBSEQUENT, episode_of, without_episode
from dxlens.coding.rules.injuries.passages import around, pattern, sentences_of, whole

INJURIES = group("S T07 T14-T34 T67-T71 T75 T79 M48.4 M48.5 M80 M84.3-M84.7 M97")
_STATED = pattern(r"subsequent (?:encounter|visit|care)|routine healing")
_SEQUELA = pattern(r"sequela|late effect")
_A_RETURN = pattern(
    r"^\W*(?:here for |seen for )?(?:follow.?up|f/u|recheck) (?:\w+ ){0,2}(?:of|for|after|visit)"
)
_HEALING = pattern(
    r"""follow(?:ing)?.?up|f/u|re.?check|healing|healed|aftercare|wound check|returns (?:for
    |today)|(?:suture|staple|cast|splint|stitch\w*) removal|removal of (?:sutures|staples|cast)
    |post.?op\w* visit|(?:weeks?|months?) (?:out|post|after|since|status post|s/p)
    |dressing change|rehab|(?:stitches|sutures|staples) (?:taken )?out(?! in)"""
)
# What is planned says nothing about today's visit.
_PLANNED = pattern(
    r"""(?:follow.?up|f/u|re.?check|return|rtc|removal|wound check
    |see)\b[^.;]{0,30}?\b(?:in (?:about |a |one |two |three |four |six |\d)|(?<!ing )with\b
    |as needed|prn|if |next |tomorrow).*
    |(?:will|should|to|needs?|schedule\w*|recommend\w*|refer\w*|promote
    |allow|expect\w*|for proper)\b[^.;]{0,40}?\b(?:follow|re.?check|return|heal|remov|rehab).*"""
)
_ACTIVE = pattern(
    r"initial (?:encounter|visit|evaluation|treatment)|(?:new|acute) (?:injury|fracture)"
)
# For a closed fracture, an open one of type I or II, and an open one of type III.
_INITIAL, _ROUTINE = "ABC", "DEF"
_OPENING_SENTENCES = 3


def stated_episode(sentence: Sentence) -> str:
    """For a poisoning or a complication, which is in active treatment unless this is said."""
    text = whole(sentence)
    if _SEQUELA.search(text):
        return SEQUELA
    return SUBSEQUENT if _STATED.search(text) or _A_RETURN.search(text) else ""


@rule("I.C.19.a")
def tell_treatment_from_healing(encounter: Encounter) -> None:
    """An injury is in its healing phase only if today's visit is said to be a return for it."""
    for injury in encounter.suggested(INJURIES):
        episode = episode_of(injury.code)
        if not episode or episode not in _INITIAL + _ROUTINE or not injury.suggested:
            continue
        healing = _is_healing(encounter, injury)
        if healing == (episode in _ROUTINE):
            continue
        severity = (_INITIAL + _ROUTINE).index(episode) % len(_INITIAL)
        wanted = (_ROUTINE if healing else _INITIAL)[severity]
        profile = encounter.picker.in_episode(without_episode(injury.code), wanted)
        if profile and profile.billable:
            why = "It is in its healing phase." if healing else "It is under active treatment."
            encounter.recode(injury, profile, why)


def _is_healing(encounter: Encounter, injury: Candidate) -> bool:
    own = sentences_of(encounter, injury)
    near = [each for sentence in own for each in around(sentence, 1, 2 if encounter.brief else 1)]
    if own and not encounter.brief:
        opening = own[0].note_text.sentence(0)
        first = around(opening, 0, _OPENING_SENTENCES) if opening else []
        near += [each for each in first if each in own]
    passages = [whole(each) for each in dict.fromkeys(near)]
    if any(map(_STATED.search, passages)):
        return True
    if any(map(_ACTIVE.search, passages)) or (encounter.inpatient and not encounter.brief):
        return False
    return any(_HEALING.search(_PLANNED.sub("", passage)) for passage in passages)
