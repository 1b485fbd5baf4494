"""Taking less of a drug than is prescribed, and the reason for it."""

from dxlens.coding.code_groups import group
from dxlens.coding.details.phrases import Match, Phrases
from dxlens.coding.details.sentences import Sentence
from dxlens.coding.encounter import Encounter, rule
from dxlens.coding.rules.injuries.drugs import (
    UNSPECIFIED,
    Drug,
    Effect,
    is_next_in_list,
    medicines_in,
)
from dxlens.coding.rules.injuries.episodes_of_care import stated_episode
from dxlens.coding.rules.injuries.passages import (
    add_code,
    affirms,
    after,
    around,
    as_present,
    before,
    between,
    pattern,
    replace,
    whole,
)
from dxlens.nlp.reading import Assertion

_LAPSES = Phrases(
    {
        "skip; skipping; skipped; missed; missing; misses;"
        "{ran|run|running|been} out of; rationing; rationed; stretching; forgets;"
        "forgot; forgetting; underdosing; underdosed; omitting;"
        "{not|t|hasn't|isn't|wasn't|hadn't} {|been} {taking|using};"
        "{not|hasn't} {taken|filled|refilled}; {stopped|quit} {|taking|using};"
        "self {discontinued|discontinuation}; discontinued;"
        "{taking|takes|using} {|only} {half|less}; only {taking|takes}; cutting;"
        "splitting; halving;"
        "{non|not|poor|poorly} {compliance|compliant|adherence|adherent};"
        "noncompliance; noncompliant; nonadherence; nonadherent": True
    }
)
# These are as often the prescriber's doing, so the note must say that they were the patient's.
_MAY_BE_ORDERED = pattern(
    r"""stop|quit|discontinued|(?:not|t|\w+n't) (?:been )?(?:tak|us)|cutting|splitting|taking
    |takes|using|only"""
)
_OWN_DOING = pattern(
    r"""on (?:her|his|their) own|(?:her|him)self|without (?:telling|consulting|asking)
    |against (?:medical )?advice|as prescribed|afford|cost|expens|insurance|forg[eo]t|ran out
    |prescribed dose|admits|non.?(?:compl|adher)|because (?:s?he|it|they)|than prescribed|money"""
)
_LINKING = pattern(
    r"""(?:(?:her|his|their|the|of|with|to|take|taking|on|doses?|several|some|many|multiple|a|few
    |two|three|\d+|home|prescribed|daily|evening|morning|nightly|days?|weeks?|all|both|oral|use
    |refill|last)\b ?)*"""
)
_WARNED = pattern(
    r"""(?:no|not|never|rarely|seldom|without|denies|n't|if|avoid|risks? of
    |importance)\b(?: \w+){0,3}$"""
)
_REASONS = {
    "Z91.120": pattern(r"afford|costs?\b|expens|financ|money|insurance|co.?pay|price"),
    "Z91.130": pattern(
        r"(?=.*(?:forg[eo]t|miss|unintentional)).*\b(?:age.related|dementia|old age|frail|senil)"
    ),
    "Z91.138": pattern(r"forg[eo]t|unintentional|misunderst|by mistake|accidental|confus\w+ about"),
    "Z91.128": pattern(
        r"""intentional|deliberate|on purpose|on (?:her|his|their) own|side.effects?|chose
        |decided|self.discont|(?:feels?|felt|feeling) (?:better|fine|well)|(?:not|n't) (?:like
        |want)|dislike|because|skip|ration"""
    ),
}
_ITS_DOSES = pattern("doses?|it|them")
_NO_REASON = "Z91.148"


@rule("I.C.19.e.5.c")
def code_underdosing(encounter: Encounter) -> None:
    lapses = [each for each in encounter.find(_LAPSES) if _is_the_patients_doing(each)]
    named = medicines_in(encounter) if lapses else []
    by_sentence: dict[Sentence, list[Match[Drug]]] = {}
    for match in named:
        if match.value.is_medicine and "vaccine" not in match.value.kind:
            by_sentence.setdefault(match.sentence, []).append(match)
    for lapse in lapses:
        drugs = _drugs_of(lapse, by_sentence.get(lapse.sentence, []))
        if not drugs:
            continue
        passage = " ".join(map(whole, around(lapse.sentence, 0, 1)))
        code = next((c for c, cue in _REASONS.items() if cue.search(passage)), _NO_REASON)
        evidence = [as_present(lapse.mention), *(as_present(each.mention) for each in drugs)]
        why = "The patient takes less of a drug than is prescribed."
        reason = add_code(encounter, encounter.profiles[code], why, evidence)
        for match in drugs:
            profile = match.value.code(
                encounter, Effect.UNDERDOSING, stated_episode(lapse.sentence)
            )
            if profile and (match.value.stem != UNSPECIFIED or "underdos" in passage):
                why = f"The patient takes less “{match.mention.text}” than is prescribed."
                underdosing = add_code(encounter, profile, why, evidence)
                encounter.require(reason, underdosing, "It gives the reason for the underdosing.")
        for vague in encounter.suggested(group("Z91.14 Z91.19")):
            replace(encounter, vague, reason)


def _is_the_patients_doing(lapse: Match[bool]) -> bool:
    if lapse.mention.assertion in (Assertion.FAMILY, Assertion.HYPOTHETICAL):
        return False
    if _WARNED.search(before(lapse)):
        return False
    words = lapse.mention.text.lower().replace("’", "'")
    if words == "skip":
        return False
    return not _MAY_BE_ORDERED.match(words) or affirms(
        _OWN_DOING, f"{before(lapse)} | {after(lapse)}"
    )


def _drugs_of(lapse: Match[bool], named: list[Match[Drug]]) -> list[Match[Drug]]:
    found: list[Match[Drug]] = []
    for match in named:
        if match.after == lapse.first and lapse.mention.text.lower().endswith(
            ("nce", "ing", "ion")
        ):
            found.append(match)
        elif match.first >= lapse.after:
            gap = between(lapse.text, lapse.after, match.first)
            if not gap or _LINKING.fullmatch(gap) or (found and is_next_in_list(found[-1], match)):
                found.append(match)
    exact = [each for each in named if each.value.stem != UNSPECIFIED]
    if len(exact) == 1 and not found and _ITS_DOSES.match(after(lapse).removeprefix("several ")):
        return exact
    return found
