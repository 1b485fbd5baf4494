"""What `circumstances.tsv` words: status, social needs and reasons for a visit."""

import re
from functools import cache
from typing import NamedTuple

from dxlens.coding.code_groups import group
from dxlens.coding.details.phrases import Match, Phrases
from dxlens.coding.details.thesaurus import Words, thesaurus
from dxlens.coding.encounter import Encounter, rule
from dxlens.coding.picking.index import look_up
from dxlens.coding.picking.statement import Statement
from dxlens.coding.profiles import Profile
from dxlens.coding.regexes import regex
from dxlens.coding.rules.general_codes import prefer_specific
from dxlens.nlp.reading import Assertion, Section
from dxlens.terminology.fixed_tables import read_fixed

# A reason for the visit stands here, and not in the history or the plan.
_OF_THIS_VISIT = (Section.NONE, Section.COMPLAINT, Section.SUMMARY, Section.NARRATIVE)
_ANOTHER_DAY = regex(
    r"\b(?:due|overdue|schedul\w*|recommend\w*|last|latest|recent|will|would|should|refer\w*|declin\w*"
    r"|refus\w*|order\w*|needs?|up to date|utd|next|ago|had|was|were|if"
    r"|previous\w*|prior|discuss\w*"
    r"|consider\w*|found|showed|revealed|negative|no|not|denies|never)\b"
)
_CAME_FOR = regex(
    r"\b(?:here|presents?|presenting|encounter|visit|seen|comes?|admitted|today"
    r"|this is a)\b|\bfor (?:an? )?$"
)
_ALREADY_DONE = regex(
    r"\b(?:s/p|status post|history|hx|h/o|prior|previous|post|following|after|since|known|had"
    r"|(?:has|with) (?:an?|his|her))\b(?:\W+\w+){0,8}\W*$"
)
_STILL_THERE = regex(
    r"\b(?:in (?:place|situ)|ago|(?:19|20)\d\d|recipient|present|healed|functioning|stable)\b"
)
_STILL_TO_COME = regex(
    r"\b(?:schedul\w*|plan\w*|candidate|consider\w*|for|needs?|will|await\w*|discuss\w*|recommend\w*"
    r"|evaluat\w*|prior to|procedure|operation|underwent)\W+(?:\w+\W+){0,4}$"
)
_COMPLICATIONS = group("J95.0 K94 N99.5 T82-T86")
# In tokens: how far the side or the site of a status may stand from its phrase.
_REACH = 5


class Circumstance(NamedTuple):
    """code: a code, a heading to pick under, or a main term of the Index to look up.

    when: "now", "ever", "done" for a past operation or a device, "reason" for this visit's, or
        "lacking" for a phrase that holds its own "no".
    """

    code: str
    when: str


@rule("I.C.21.c")
def add_circumstances(encounter: Encounter) -> None:
    for match in encounter.find(_phrases()):
        if _is_parted(match) or _is_in_a_complication(match):
            continue
        if _holds(match, encounter) and (profile := _code_for(encounter, match)):
            is_reason = match.value.when == "reason"
            stated = encounter.candidates.get(profile.code)
            if stated and stated.suggested and not is_reason:
                stated.add_evidence([match.mention])
                continue
            kind = "is the reason for the encounter" if is_reason else "bears on the patient's care"
            mention = match.mention
            if (
                mention.assertion is Assertion.HYPOTHETICAL
                or mention.assertion is Assertion.NEGATED
            ):
                mention.assertion = Assertion.PRESENT
            why = f"“{mention.text}” {kind}."
            encounter.derive(profile, [], why, required=is_reason, evidence=[mention])


@rule("I.C.21.c.3")
def withhold_devices_placed_in_the_stay(encounter: Encounter) -> None:
    """A status code is for what the patient came with. The procedure's code tells of the rest."""
    operation = next((note for note in encounter.notes if note.type == "operative"), None)
    for device in encounter.suggested(group("Z95 Z96")) if operation else ():
        is_old = any(each.section is Section.BACKGROUND for each in device.evidence)
        if operation and not is_old and device.evidence[0].note.number >= operation.number:
            encounter.withhold(device, "incidental", "It was put in during this encounter.")


@rule("I.B.2")
def prefer_the_fuller_reading(encounter: Encounter) -> None:
    """The lexicon and a rule may each have found the same thing, one with its side."""
    prefer_specific(encounter, encounter.suggested(group("S Z")))


def _is_parted(match: Match[Circumstance]) -> bool:
    """Two words with a comma between them are no phrase: "feeling well, baby is active"."""
    return match.after - match.first == 2 and "," in match.mention.text


def _is_in_a_complication(match: Match[Circumstance]) -> bool:
    """The code for a device's malfunction says that the device is there (I.C.21.c.3)."""
    return match.value.when == "done" and any(
        each.first < match.after and match.first < each.after and each.code.code in _COMPLICATIONS
        for each in match.sentence.findings
    )


def _holds(match: Match[Circumstance], encounter: Encounter) -> bool:
    mention, when = match.mention, match.value.when
    sentence = match.sentence
    opening = match.text.starts[sentence.first]
    text = sentence.text.lower()
    before, after = text[: mention.start - opening], text[mention.end - opening :]
    if when == "reason":
        # The cues take "screening for" as no diagnosis, which is just what it is.
        asserted = mention.assertion in (Assertion.PRESENT, Assertion.HYPOTHETICAL)
        clause = before + " " + re.split(r"[,;(]", after)[0]
        prominent = mention.section is not Section.NARRATIVE and (
            encounter.brief or mention.section is not Section.NONE
        )
        in_its_place = mention.section in _OF_THIS_VISIT and (prominent or _CAME_FOR.search(before))
        return bool(asserted and in_its_place and not _ANOTHER_DAY.search(clause))
    if when == "lacking":
        return mention.assertion in (Assertion.PRESENT, Assertion.NEGATED) and not re.search(
            r"\b(?:denies|not|no)\W+(?:\w+\W+){0,3}$", before
        )
    if when == "now":
        return mention.assertion is Assertion.PRESENT
    if mention.assertion not in (Assertion.PRESENT, Assertion.HISTORICAL):
        return False
    if when == "ever" or mention.assertion is Assertion.HISTORICAL:
        return True
    in_an_operation = mention.section is Section.COURSE or mention.note.type == "operative"
    done = _ALREADY_DONE.search(before) or _STILL_THERE.search(after[:60])
    return bool(done) and not in_an_operation and not _STILL_TO_COME.search(before)


def _code_for(encounter: Encounter, match: Match[Circumstance]) -> Profile | None:
    code, said = match.value.code, words_around(match) | encounter.patient.words
    if code.islower():
        entry = look_up(code, said, group("Z"))
        code = entry.code if entry else ""
    listed = encounter.profiles.find(code) if code else None
    if listed is None:
        return None
    picked = (
        encounter.picker.pick(listed, Statement(said=said))[0].profile
        if not listed.billable
        else listed
    )
    return picked if picked.billable else None


def words_around(match: Match[Circumstance]) -> Words:
    first, after = match.first - _REACH, match.after + 2 * _REACH
    said = [
        w
        for w in match.sentence.words
        if first <= w.first < after and w.assertion is not Assertion.FAMILY
    ]
    sides = thesaurus().sides
    nearest = min(
        (w for w in said if w.stem in sides), key=lambda w: abs(w.first - match.first), default=None
    )
    return frozenset(word.stem for word in said if word.stem not in sides or word is nearest)


@cache
def _phrases() -> Phrases[Circumstance]:
    rows = read_fixed("circumstances.tsv")
    return Phrases(
        (row["phrases"], Circumstance(row["code"], row["when"]) if row["code"] else None)
        for row in rows
    )
