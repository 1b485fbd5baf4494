"""Poisonings and toxic effects: the substance, and the intent."""

from collections import defaultdict
from typing import Any

from dxlens.coding.candidate import Candidate
from dxlens.coding.code_groups import group
from dxlens.coding.details.phrases import Match, Phrases
from dxlens.coding.details.sentences import Sentence
from dxlens.coding.encounter import Encounter, rule
from dxlens.coding.picking.episodes import episode_of, without_episode
from dxlens.coding.rules.injuries.drugs import UNSPECIFIED, Drug, Effect, is_next_in_list, poisons
from dxlens.coding.rules.injuries.episodes_of_care import stated_episode
from dxlens.coding.rules.injuries.passages import (
    add_code,
    affirms,
    after,
    around,
    before,
    between,
    candidates_of,
    counts,
    pattern,
    replace,
    whole,
)

POISONINGS = group("T36-T65")
_OVERDOSE, _TOXICITY, _TAKING = "overdose", "toxicity", "taking"
_EVENTS = Phrases(
    {
        "overdose; overdosed; overdosage; overdosing; poisoning; poisoned; toxic effect": _OVERDOSE,
        "toxicity; intoxication; od": _TOXICITY,
        "ingestion; ingested; swallowed; drank; ate; took; taken; taking; got into;"
        "injected; injecting; given; gave; inhaled; inhalation; doubled; double dosed;"
        "spiked; drugged; mixed; mixing": _TAKING,
        "{food|sun|blood} poisoning": None,
    }
)
_MISUSE = pattern(
    r"""too (?:many|much)|(?:whole|entire|full|half a|a) bottle|handful|extra (?:doses?|\w+ )
    |doubled?\b|twice (?:the|her|his)|more than (?:was )?(?:prescribed|directed)|wrong (?:dose
    |drug|med|pill|insulin)|by (?:mistake|accident)|in error|(?:dosing|medication) error
    |mistaken|accidental|inadvertent|intentional|unintentional|deliberate|on purpose|got into
    |suicid|(?:kill|harm|hurt) (?:her|him|my)self|end (?:her|his|my) life|spiked|drugged
    |(?:took|taken|ingested|swallowed) (?:\w+ ){0,2}(?:[2-9]\d|\d{3}) (?!mg)(?:\w+ ){0,2}(?:tab
    |pill|caps)"""
)
_SWALLOWING = pattern(r"ingest|swallow|drank|inhal")
_A_CHILD = pattern(r"toddler|child|infant|baby|[1-5].year.old|month.old")
_AS_PRESCRIBED = pattern(
    r"as (?:prescribed|directed)|therapeutic dos|(?:correct|usual|prescribed) dos"
)
# Their toxicity is an overdose, unless the note says that they were taken as prescribed.
_MOSTLY_OVERDOSED = group("T39.0 T39.1 T40 T42.4 T43.0 T43.6 T51-T65")
_OF_ABUSE = group("T40 T42.3 T42.4 T42.7 T43.6 T51.0 T50.90")
_TREATMENT = pattern(
    r"""treat|revers|given|receiv|start|respon|requir|continu|hold|held|stop|discontinu
    |prescribed for|level|negative|denies|\bno\b|history|complicated|causing|resulting|leading
    |while|instead of"""
)
_ANTIDOTES = group("T50.6 T50.7 T47.8 T48.4 T41.5")
# The Table of Drugs lists these words, which in a note are seldom the poison.
_SELDOM_THE_POISON = frozenset(
    [
        "food",
        "water",
        "blood",
        "poison",
        "serum",
        "acid",
        "glucose",
        "sugar",
        "salt",
        "fish",
        "meat",
        "coffee",
        "starch",
        "oxygen",
        "liver",
        "coal",
        "fuel",
        "smog",
        "dye",
        "paper",
        "glass",
        "plant",
        "venom",
        "venomous",
        "bite",
        "sting",
        "toxin",
        "toxic",
    ]
)
_INTENTS = {
    Effect.UNDETERMINED: pattern(
        r"""(?:undetermined|unknown|unclear|uncertain) intent
        |intent\w* (?:[\w']+ ){0,3}(?:undetermined|unknown|unclear|determined)|(?:unclear|unknown
        |determine|uncertain) (?:if|whether) (?:\w+ ){0,3}(?:intent|accid|delib)"""
    ),
    Effect.ASSAULT: pattern(
        r"assault|homicid\w+ (?:poison|attempt)|spiked|drugged|poisoned by (?:her|his)"
    ),
    Effect.SELF_HARM: pattern(
        r"""(?<!non-)intentional|deliberate|on purpose|purposeful|suicid\w+ (?:attempt|gesture
        |intent|over|ingest|note)|(?:attempt\w*|commit) suicide|(?:kill|harm|hurt) (?:her|him
        |my|them)sel|self.(?:harm|poison)|end (?:her|his|my|their) (?:own )?life
        |(?:want|intend|tri|try|hop)\w* to die"""
    ),
}
_LONG_AGO = pattern(r"^[^,;]{0,40}\b(?:in (?:19|20)\d\d|years? ago)\b")
_NOT_TAKING = pattern(r"\b(?:quit|stop\w*|skip\w*|miss\w*|not)(?: been)?\W*$")
_LESS = pattern(r"\W*(?:only )?(?:half(?! (?:a|the) bottle)|less|fewer)\b")
_ACCIDENT = pattern(r"accident|unintentional|inadvertent|by mistake|to get high|recreational")
_SOURCES_OF_MONOXIDE = {
    "T58.0": pattern(r"(?:car|vehicle|truck|auto\w*) exhaust|(?:car|vehicle) running|running car"),
    "T58.1": pattern(r"gas (?:heater|stove|furnace|water heater|leak)|propane|natural gas"),
    "T58.2X": pattern(r"charcoal|wood|kerosene|coal"),
}
_INTENT_IN_WORDS = {
    Effect.ACCIDENTAL: "It is accidental, as the note states no other intent.",
    Effect.SELF_HARM: "The note says that it was intentional.",
    Effect.ASSAULT: "The note says that it was an assault.",
    Effect.UNDETERMINED: "The note says that the intent cannot be determined.",
}
_TOOK = pattern(
    r"(?:took|taken|ingest\w+|swallow\w+|inject\w+|used|using|snort\w+|bottle of)(?: \S+){0,5}$"
)
# In tokens: how far a substance may stand from the word for the poisoning.
_REACH = 12


@rule("I.C.19.e.5.b")
def code_poisonings(encounter: Encounter) -> None:
    """Each substance gets its own code, and all have the one intent."""
    events = [each for each in encounter.find(_EVENTS) if _may_be_poisoning(encounter, each)]
    if not events:
        return
    named: dict[Sentence, list[Match[Drug]]] = defaultdict(list)
    for match in encounter.find(poisons()):
        if match.value.stem not in _ANTIDOTES and match.value.kind not in _SELDOM_THE_POISON:
            named[match.sentence].append(match)
    taken: list[tuple[Match[str], Drug, Match[Any]]] = [
        (event, match.value, match)
        for event in events
        for match in _substances_of(event, named[event.sentence])
        if _is_poisoning(event, match.value)
    ]
    overdoses = [each for each in events if each.mention.text.lower().startswith("overdos")]
    if all(drug.stem == UNSPECIFIED for _, drug, _ in taken):
        taken = [
            (event, match.value, match)
            for event in overdoses
            for sentence in around(event.sentence)
            for match in named[sentence]
            if match.value.stem != UNSPECIFIED and _TOOK.search(before(match))
        ] or taken
    if all(drug.stem == UNSPECIFIED for _, drug, _ in taken):
        taken = _named_by_the_lexicon(events) or taken
    if not taken:
        taken = [(event, Drug("medication", UNSPECIFIED), event) for event in overdoses]
    sentences = list(dict.fromkeys(event.sentence for event, _, _ in taken))
    sentences += [event.sentence for event in overdoses]
    passage = " ".join(whole(near) for each in sentences[:8] for near in around(each, 2, 2))
    intent, stems = _last_intent(sentences[:8]), {drug.stem for _, drug, _ in taken}
    coded: list[Candidate] = []
    for event, drug, match in taken:
        if drug.stem.startswith("T58"):
            sources = (stem for stem, cue in _SOURCES_OF_MONOXIDE.items() if cue.search(passage))
            drug = drug._replace(stem=next(sources, drug.stem))
        profile = drug.code(encounter, intent, stated_episode(event.sentence))
        if profile and not _is_named_more_exactly(drug.stem, stems):
            why = f"It is a poisoning by “{match.mention.text}”. {_INTENT_IN_WORDS[intent]}"
            evidence = [
                event.mention,
                *([match.mention] if counts(encounter, match.mention) else []),
            ]
            coded.append(add_code(encounter, profile, why, evidence))
    if coded:
        _withhold_first_readings(encounter, sentences, list(dict.fromkeys(coded)), intent)


def _named_by_the_lexicon(events: list[Match[str]]) -> list[tuple[Match[str], Drug, Match[Any]]]:
    """The Index also names classes of drugs that the Table does not."""
    return [
        (event, Drug(finding.code.title, without_episode(finding.code.code)[:-1]), event)
        for event in events
        for finding in event.sentence.findings
        if event.value == _OVERDOSE and finding.code.title.startswith(("Poisoning", "Toxic effect"))
        if episode_of(finding.code.code) and not finding.code.code.startswith(UNSPECIFIED)
    ]


def _may_be_poisoning(encounter: Encounter, event: Match[str]) -> bool:
    if not counts(encounter, event.mention) or _LONG_AGO.search(after(event)):
        return False
    takes_less = _NOT_TAKING.search(before(event)) or _LESS.match(after(event))
    if event.value == _TAKING and takes_less:
        return False
    if event.value != _TAKING:
        return True
    return bool(_SWALLOWING.match(event.mention.text.lower())) or affirms(
        _MISUSE, whole(event.sentence)
    )


def _substances_of(event: Match[str], named: list[Match[Drug]]) -> list[Match[Drug]]:
    """The list of substances that ends just before the word, or else the one that follows it."""
    found: list[Match[Drug]] = []
    for match in reversed([each for each in named if each.after <= event.first]):
        if (
            is_next_in_list(match, found[-1])
            if found
            else event.first - match.after <= (event.value == _OVERDOSE)
        ):
            found.append(match)
    if found and (event.value == _TOXICITY or any(m.value.stem != UNSPECIFIED for m in found)):
        return found
    reached = event.after
    for match in (each for each in named if each.first >= event.after):
        if match.first - reached > _REACH or _TREATMENT.search(
            between(event.text, reached, match.first)
        ):
            break
        found.append(match)
        reached = match.after
    return found


def _is_poisoning(event: Match[str], drug: Drug) -> bool:
    sentence, word = whole(event.sentence), event.mention.text.lower()
    if event.value == _OVERDOSE:
        return True
    if word == "od":
        return event.mention.text.isupper() and drug.stem in _MOSTLY_OVERDOSED
    misused = affirms(_MISUSE, " ".join(map(whole, around(event.sentence, 0, 1))))
    if event.value == _TOXICITY:
        if word == "intoxication" and drug.stem in _OF_ABUSE:
            return False
        return misused or (drug.stem in _MOSTLY_OVERDOSED and not affirms(_AS_PRESCRIBED, sentence))
    if drug.stem == "T51.0X":
        return misused and bool(
            _A_CHILD.search(sentence) or affirms(_INTENTS[Effect.SELF_HARM], sentence)
        )
    if affirms(_MISUSE, sentence):
        return True
    if not drug.is_medicine:
        return "abuse" not in sentence
    if word.startswith("inhal") or affirms(_AS_PRESCRIBED, sentence):
        return False
    return bool(_A_CHILD.search(sentence)) or (
        word == "ingestion" and not after(event).startswith("of")
    )


def _last_intent(sentences: list[Sentence]) -> Effect:
    """An intent that the first note calls unclear is often settled by a later one."""
    passages: dict[int, str] = defaultdict(str)
    for sentence in sentences:
        near = " ".join(map(whole, around(sentence, 2, 2)))
        passages[sentence.note_text.note.number] += f"{near} "
    intents = (_intent(passages[number]) for number in sorted(passages, reverse=True))
    return next((each for each in intents if each is not Effect.ACCIDENTAL), Effect.ACCIDENTAL)


def _intent(passage: str) -> Effect:
    for intent, cue in _INTENTS.items():
        if cue.search(passage) if intent is Effect.UNDETERMINED else affirms(cue, passage):
            mistaken = intent is Effect.SELF_HARM and affirms(_ACCIDENT, passage)
            return Effect.ACCIDENTAL if mistaken else intent
    return Effect.ACCIDENTAL


def _is_named_more_exactly(stem: str, stems: set[str]) -> bool:
    """An "opioid overdose" that turns out to be of fentanyl has only fentanyl's code."""
    broader = {UNSPECIFIED: "T", "T40.60": "T40", "T43.20": "T43", "T43.50": "T43", "T42.7": "T42"}
    return stem in broader and any(each.startswith(broader[stem]) for each in stems - {stem})


def _withhold_first_readings(
    encounter: Encounter, sentences: list[Sentence], coded: list[Candidate], intent: Effect
) -> None:
    findings = (finding for sentence in dict.fromkeys(sentences) for finding in sentence.findings)
    for stated in candidates_of(encounter, findings):
        if stated.code in POISONINGS and stated not in coded:
            alike = (each for each in coded if each.code[:3] == stated.code[:3])
            replace(encounter, stated, next(alike, coded[0]))
    for attempt in encounter.suggested(group("T14.91")) if intent is Effect.SELF_HARM else ():
        replace(encounter, attempt, coded[0])
