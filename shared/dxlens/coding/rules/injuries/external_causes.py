"""How an injury came about (chapter 20)."""

import re
from functools import cache

from dxlens.coding.code_groups import group
from dxlens.coding.details.phrases import Match, Phrases
from dxlens.coding.encounter import Encounter, rule
from dxlens.coding.picking.episodes import INITIAL, SEQUELA, SUBSEQUENT, episode_of, without_episode
from dxlens.coding.regexes import regex
from dxlens.coding.rules.injuries.episodes_of_care import INJURIES
from dxlens.coding.rules.injuries.passages import (
    around,
    as_present,
    before,
    pattern,
    replace,
    whole,
)
from dxlens.nlp.reading import Assertion, Section
from dxlens.terminology.fixed_tables import read_fixed

_CAUSES = group("V W X0 X1 X5 X7 X9 Y00-Y04 Y08 Y09")
# A sentence that tells how an injury came about has one of these.
_EVENTS = Phrases(
    {
        "fall; fell; falling; fallen; slipped; tripped; foosh; glf; rolled; thrown;"
        "bucked; hit; struck; kicked; punched; collided; collision; crash; accident;"
        "mva; mvc; rollover; ended; boned; driver; passenger; pedestrian; bite; bit;"
        "bitten; scratch; scratched; assault; assaulted; attacked; fight; fistfight;"
        "stab; stabbed; gunshot; gsw; knife; razor; glass; cut; laceration; dropped;"
        "dropping; bumped; into; caught; slammed; shut; crushed; hammer; saw;"
        "chainsaw; mower; lawnmower; nail; fishhook; hook; needlestick; stick;"
        "firework; burn; burned; burnt; scald; scalded; spilled; lifting; lifted": True
    }
)
_TOLD = (Assertion.PRESENT, Assertion.HISTORICAL)
_STORY = (Section.NONE, Section.COMPLAINT, Section.NARRATIVE, Section.EARLIER, Section.SUMMARY)
_MOST_EVENTS = 12
# An operation, an accident that is denied, or one of long ago.
_ANOTHER_MATTER = pattern(
    r"incis|dissect|excis|scalpel|(?:not|no|or) any |in (?:\d\d?/)?(?:19|20)\d\d|years ago"
)


@rule("I.C.20.a")
def add_external_cause(encounter: Encounter) -> None:
    """The most exact cause that the note tells, with the seventh character of the injury."""
    injuries = encounter.suggested(INJURIES)
    if not injuries:
        return
    episodes = {episode_of(each.code) for each in injuries}
    episode = INITIAL if episodes & set("ABC") else SEQUELA if episodes == {SEQUELA} else SUBSEQUENT
    events = {
        each.sentence: each
        for each in reversed(encounter.find(_EVENTS))
        if each.mention.section in _STORY and _is_told(each)
    }
    told = [
        (event, whole(sentence))
        for sentence, event in list(events.items())[: -_MOST_EVENTS - 1 : -1]
        if encounter.brief or not _ANOTHER_MATTER.search(whole(sentence))
    ]
    # A crash is often told in two sentences: who the patient was, and what hit the car.
    told += [
        (event, " ".join(map(whole, around(event.sentence))))
        for event, _ in told
        if event.mention.text.lower() in ("driver", "passenger", "mva", "mvc")
    ]
    stated = encounter.suggested(_CAUSES)
    for stem, cue in _causes():
        event = next((event for event, passage in told if cue.search(passage)), None)
        profile = event and encounter.picker.in_episode(stem, episode)
        if not (event and profile and profile.billable):
            continue
        if stem in ("W19", "V89.2") and any(not each.code.startswith(stem) for each in stated):
            break
        why = "The note tells how the injury came about."
        cause = encounter.derive(profile, [], why, evidence=[as_present(event.mention)])
        cause.rests_on += [each for each in injuries if each not in cause.rests_on]
        for each in stated:
            replace(encounter, each, cause)
        return
    for each in stated:
        profile = encounter.picker.in_episode(without_episode(each.code), episode)
        if profile and profile.billable:
            encounter.recode(
                each, profile, "It takes the injury's seventh character.", guideline="I.C.20.a.2"
            )


def _is_told(event: Match[bool]) -> bool:
    """The denial in "no LOC, fell from standing" ends at its comma."""
    starts_anew = event.mention.text.lower() == "fell" and before(event).endswith(",")
    return event.mention.assertion in _TOLD or (
        starts_anew and event.mention.assertion is Assertion.NEGATED
    )


@cache
def _causes() -> list[tuple[str, re.Pattern[str]]]:
    """The more exact causes come first. A look-ahead is tried once, from the passage's start."""
    return [
        (row["code"], regex(_anchored(row["pattern"]))) for row in read_fixed("external_causes.tsv")
    ]


def _anchored(written: str) -> str:
    once = re.sub(r"(^|\|)(?=\(\?[=!]\.\*)", r"\1^", written)
    return rf"(?:^|\b)(?:{once})"
