"""Injuries in everyday words, and the details of an injury that ICD puts in other words."""

import re
from functools import cache
from typing import NamedTuple

from dxlens.coding.candidate import Candidate
from dxlens.coding.code_groups import CodeGroup, group
from dxlens.coding.details.phrases import Match, Phrases
from dxlens.coding.details.sentences import Sentence
from dxlens.coding.encounter import Encounter, rule
from dxlens.coding.picking.episodes import episode_of, without_episode
from dxlens.coding.regexes import regex
from dxlens.coding.rules.companions import all_said
from dxlens.coding.rules.injuries.episodes_of_care import INJURIES, stated_episode
from dxlens.coding.rules.injuries.passages import (
    add_code,
    affirms,
    after,
    around,
    before,
    between,
    candidates_of,
    code_under,
    counts,
    pattern,
    replace,
    sentences_of,
    side_in,
    whole,
)
from dxlens.nlp.reading import Section
from dxlens.nlp.tokenizer.flags import BREAK
from dxlens.terminology.fixed_tables import read_fixed

_KINDS = Phrases(
    {
        "contusion; bruise; bruised": "contusion",
        "abrasion; scrape; scraped; skinned; road rash; cat scratch": "abrasion",
        "{tick|insect|bug|mosquito|flea|bedbug} bite": "insect",
        "laceration; lacerated; lac; cut; gash; sliced; skin tear": "laceration",
        "puncture wound; {stab|gunshot} wound; gsw; stabbed": "puncture",
        "{dog|cat|human|animal} {bite|bit}; bite wound; bitten": "bite",
        "crush injury; crushing injury; crushed": "crush",
        "broke; broken; fractured; fracture; fx": "fracture",
        "burn; burned; burnt; scald; scalded": "burn",
        "frostbite; frostbitten": "frostbite",
        "tear; tore; torn; ruptured": "tear",
        "sprained; sprain": "sprain",
        "pulled; strained; strain": "strain",
        "cut {back|down|off|out}; broke out; pulled {back|out|up}; broken skin": None,
    }
)
_TO_ITS_SITE = pattern(
    r"""(?:(?:of|to|on|in|over|at|the|her|his|a|left|right|l|r|lt|rt|index|middle|ring|little
    |long|small|lower|upper|dorsal|volar|anterior|posterior|lateral|medial|distal|proximal
    |muscle|and|abrasions?|contusions?|lacerations?|superficial|deep|minor|plantar|tip|dorsum
    |side|aspect)\b[ ,]*)*"""
)
_SIDE_AFTER = regex(r"^(?:\W*\w+(?=\W*$|[,.;)])|of (?:the |her |his )?\w+)")
_FINGER_OR_TOE = pattern(r"(?:index|middle|ring|little|long|small) finger|pinky|(?:great|big) toe")
_DETAIL = pattern(
    r"""with (?:a )?(?:retained )?foreign body|with (?:damage to )?nail|nondisplaced
    |with penetration into (?:the )?\w+(?: cavity)?"""
)
_NOT_A_FRESH_INJURY = (Section.BACKGROUND, Section.SYSTEMS, Section.MEDICATIONS)
# In a report of an operation, these are the surgeon's doing.
_SURGEONS_WORDS = (
    "cut",
    "pulled",
    "crushed",
    "scraped",
    "broken",
    "fractured",
    "sliced",
    "fracture",
    "tear",
)
_NO_TRAUMA = pattern(
    r"""non.?traumatic|atraumatic|spontaneous|(?:no|without|denies) (?:\w+ ){0,2}(?:trauma|injury
    |fall)"""
)
_DEPTHS = {
    "1": pattern(r"(?:first|1st).degree(?! relative)|superficial(?! partial)"),
    "2": pattern(r"(?:second|2nd).degree(?! relative)|partial.thickness"),
    "3": pattern(r"(?:third|3rd).degree|full.thickness"),
}
_CORROSIVE = pattern(r"chemical burn|acid|alkali|lye\b|caustic|corrosi")
_CONSCIOUSNESS = (
    r"(?:loss of consciousness|loc\b|los[et] consciousness|unconscious|knocked out"
    r"|(?:black|pass)(?:ed)? out|was out(?= for))"
)
_FIRST_ACCOUNT = 1_000
_KEPT_CONSCIOUSNESS = pattern(
    rf"""(?:no|without|w/o|denies|denied|not|n't|never|nor
    |negative)\b(?: \w+){{0,3}} {_CONSCIOUSNESS}"""
)
_UNKNOWN_CONSCIOUSNESS = pattern(
    rf"""(?:unknown|unclear|unsure|possible|questionable)(?: \w+){{0,3}} {_CONSCIOUSNESS}
    |{_CONSCIOUSNESS} (?:is |was |status )?unknown(?! duration)"""
)
_LOST_CONSCIOUSNESS = pattern(
    rf"""(?:(?P<first>\d{{1,3}}).(?P<first_unit>sec|min
    |hour)\w* (?:of )?)?{_CONSCIOUSNESS}(?:\D{{0,25}}?(?P<count>\d{{1,3}}|an?|one|two|three
    |five|ten|few|several) ?(?P<unit>sec|min|hour|hr))?"""
)
_MINUTES_IN = {"sec": 1 / 60, "min": 1, "hour": 60, "hr": 60}
# The sixth character for a loss of consciousness of up to so many minutes.
_DURATIONS = ((30, "1"), (59, "2"), (359, "3"), (1440, "4"))
_NO_SITE = group("T14 T30 T33.9")
_DATED = pattern(r"(?:19|20)\d\d\b|years ago|as a (?:child|kid|teen)")
_WOUNDS = group("S01 S11 S21 S31 S41 S51 S61 S71 S81 S91")
_SUPERFICIAL = group("S00 S10 S20 S30 S40 S50 S60 S70 S80 S90")
_TITLE_SITE = regex(r"(?:right|left) [a-z ]+?(?=,| with)|(?<=of )(?:scalp|nose|lip)")


class Rewording(NamedTuple):
    """With this pattern beside it, one of `codes` belongs under `heading`."""

    codes: CodeGroup
    cue: re.Pattern[str]
    heading: str
    words: str


@rule("I.C.19.b")
def code_injuries_by_kind_and_site(encounter: Encounter) -> None:
    """ "Bruised her left hip" is a contusion of the left hip."""
    kinds = [each for each in encounter.find(_KINDS) if _is_an_injury(encounter, each)]
    sites: dict[Sentence, list[Match[dict[str, str]]]] = {}
    for named in encounter.find(_sites()) if kinds else ():
        sites.setdefault(named.sentence, []).append(named)
    for kind in kinds:
        site = _site_of(kind, sites.get(kind.sentence, []))
        if not site or not (heading := site.value[kind.value]):
            continue
        own = [f for f in kind.sentence.findings if f.first < kind.after and f.after > kind.first]
        stated = [each for each in candidates_of(encounter, own) if each.code in INJURIES]
        if any(_is_as_exact(each.code.code, heading, kind.value) for each in own):
            continue
        near = f"{before(site)[-24:]} {site.mention.text.lower()}"
        sentence = whole(kind.sentence)
        details = [*_FINGER_OR_TOE.findall(near), *_DETAIL.findall(sentence), site.mention.text]
        details += [
            side_in(near) or side_in("".join(_SIDE_AFTER.findall(after(site)))),
            "front" * heading.startswith("S2"),
        ]
        if profile := code_under(
            encounter, heading, " ".join(details), stated_episode(kind.sentence)
        ):
            why = f"“{kind.mention.text}” and “{site.mention.text}” name {profile.code}."
            injury = add_code(encounter, profile, why, [kind.mention])
            for each in stated:
                if all(finding in own for finding in each.findings) and each.findings:
                    replace(encounter, each, injury)


@rule("I.B.2")
def refine_injuries(encounter: Encounter) -> None:
    """A high ankle sprain is one of the tibiofibular ligament, and a buckle fracture is a torus."""
    for candidate in encounter.suggested(_reworded()):
        passage = " ".join(map(whole, sentences_of(encounter, candidate)))
        for row in _rewordings():
            if candidate.code in row.codes and affirms(row.cue, passage):
                if candidate.code in INJURIES or not _NO_TRAUMA.search(passage):
                    _move(encounter, candidate, row.heading, row.words)
                break


@rule("I.C.19.d")
def code_burns_by_depth(encounter: Encounter) -> None:
    """The fifth character gives the depth, and is four higher for a chemical burn."""
    for burn in encounter.suggested(group("T20-T25")):
        own = sentences_of(encounter, burn)
        passage, depth = " ".join(map(whole, own)), burn.code[4]
        if depth == "0":
            # "Scalded his arm. Second degree."
            going_on = [s for each in own for s in around(each, 0, 1)[1:] if not s.findings]
            told = " ".join([passage, *map(whole, going_on)])
            depth = next((key for key, cue in reversed(_DEPTHS.items()) if cue.search(told)), depth)
        if depth < "4" and _CORROSIVE.search(passage):
            depth = str(int(depth) + 4)
        if profile := encounter.profiles.find(burn.code[:4] + depth + burn.code[5:]):
            encounter.recode(
                burn, profile, "The note gives the burn's depth or its chemical cause."
            )
    deepest: dict[str, Candidate] = {}
    for burn in reversed(encounter.suggested(group("T20-T25"))):
        worst = deepest.setdefault(burn.code[:3] + burn.code[5:], burn)
        if worst is not burn:
            encounter.withhold(
                burn, "combined", "Only the deepest burn of a site is coded.", by=worst
            )


@rule("I.B.2")
def code_loss_of_consciousness(encounter: Encounter) -> None:
    for injury in encounter.suggested(group("S06.0-S06.6 S06.9")):
        near = [n for each in sentences_of(encounter, injury) for n in around(each, 2, 2)]
        character = _consciousness(". ".join(map(whole, dict.fromkeys(near))))
        # In a stay, the first note tells of the fall, and a later one names the injury.
        if not character and len(encounter.notes) > 1:
            character = _consciousness(encounter.notes[0].text[:_FIRST_ACCOUNT].lower())
        profile = encounter.profiles.find(injury.code[:6] + character + injury.code[7:])
        if character and profile and profile.billable:
            why = "The note says whether consciousness was lost, and for how long."
            injury = encounter.recode(injury, profile, why)
            for part in encounter.suggested(group("R55 R40.20 S06.9 S09.90")):
                if part is not injury and part.code[:5] != injury.code[:5]:
                    encounter.withhold(part, "combined", f"{injury.code} includes it.", by=injury)


@rule("I.C.19.b.1")
def withhold_superficial_injuries(encounter: Encounter) -> None:
    """An abrasion or a contusion is not coded beside a worse injury of the same site."""
    wounds = encounter.suggested(_WOUNDS)
    for vague in (each for each in wounds if each.profile.title.startswith("Unspecified open")):
        for by in (
            each for each in wounds if each is not vague and each.code[:5] == vague.code[:5]
        ):
            encounter.withhold(vague, "less_specific", f"{by.code} says what kind it is.", by=by)
    slight = encounter.suggested(_SUPERFICIAL)
    worse = {
        (each.code[:2], *_TITLE_SITE.findall(each.profile.title)[:1]): each
        for each in (encounter.suggested(group("S")) if slight else ())
        if each.code[2] in "1278"
    }
    for each in slight:
        site = _TITLE_SITE.findall(each.profile.title)[:1]
        if site and (graver := worse.get((each.code[:2], *site))):
            encounter.withhold(each, "combined", f"{graver.code} is at the same site.", by=graver)


def _is_an_injury(encounter: Encounter, kind: Match[str]) -> bool:
    mention = kind.mention
    if not counts(encounter, mention) or mention.section in _NOT_A_FRESH_INJURY:
        return False
    told = encounter.brief or mention.section in (
        Section.COMPLAINT,
        Section.NARRATIVE,
        Section.SUMMARY,
    )
    if mention.text.lower() in _SURGEONS_WORDS and not told:
        return False
    return not _DATED.search(whole(kind.sentence))


def _site_of(kind: Match[str], sites: list[Match[dict[str, str]]]) -> Match[dict[str, str]] | None:
    earlier = (each for each in sites if each.after == kind.first)
    later = next((each for each in sites if each.first >= kind.after), None)
    gap = between(kind.text, kind.after, later.first).lstrip(",: ") if later else ""
    follows = later and (not gap or _TO_ITS_SITE.fullmatch(gap))
    if follows and later and after(later).startswith("of ") and kind.value != "frostbite":
        return None
    # In "abrasion of knee, contusion of elbow", the knee is the abrasion's.
    is_anothers = any(each.after == kind.first for each in kind.sentence.findings)
    if kind.text.flags[kind.first] & BREAK and (follows or is_anothers):
        return later if follows else None
    return next(earlier, later if follows else None)


def _is_as_exact(code: str, heading: str, kind: str) -> bool:
    """The lexicon's code stands if it is for the same kind of injury."""
    if kind in ("fracture", "sprain", "strain", "tear", "burn", "frostbite"):
        return code not in _NO_SITE
    return code[:3] == heading[:3]


def _move(encounter: Encounter, candidate: Candidate, heading: str, text: str) -> None:
    said = {word for word in all_said(candidate).said if word.isalpha()}
    title = side_in(candidate.profile.title.lower())
    profile = code_under(
        encounter, heading, " ".join([text, title, *sorted(said)]), episode_of(candidate.code)
    )
    if profile and not without_episode(candidate.code).startswith(heading):
        encounter.recode(candidate, profile, f"The words beside it place it under {heading}.")


def _consciousness(passage: str) -> str:
    if _UNKNOWN_CONSCIOUSNESS.search(passage):
        return "A"
    if _KEPT_CONSCIOUSNESS.search(passage):
        return "0"
    losses = list(_LOST_CONSCIOUSNESS.finditer(passage))
    for loss in losses:
        if unit := loss["unit"] or loss["first_unit"]:
            count = loss["count"] or loss["first"]
            minutes = (int(count) if count.isdigit() else 2) * _MINUTES_IN[unit]
            return next((key for most, key in _DURATIONS if minutes <= most), "")
    return ("1" if re.search(rf"brief\w* {_CONSCIOUSNESS}", passage) else "9") if losses else ""


@cache
def _sites() -> Phrases[dict[str, str]]:
    return Phrases({row["site"]: row for row in read_fixed("injury_sites.tsv")})


@cache
def _rewordings() -> list[Rewording]:
    return [
        Rewording(group(row["codes"]), pattern(row["pattern"]), row["code"], row["words"])
        for row in read_fixed("injury_wordings.tsv")
    ]


@cache
def _reworded() -> CodeGroup:
    return CodeGroup(prefix for row in _rewordings() for prefix in row.codes.prefixes)
