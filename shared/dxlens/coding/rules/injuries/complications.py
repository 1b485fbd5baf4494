"""Complications of devices, transplants and procedures, where the note states the link."""

import re
from functools import cache

from dxlens.coding.code_groups import CATEGORY_LENGTH, group
from dxlens.coding.details.phrases import Match, Phrases
from dxlens.coding.encounter import Encounter, rule
from dxlens.coding.notes import Mention
from dxlens.coding.profiles import Profile
from dxlens.coding.rules.injuries.episodes_of_care import stated_episode
from dxlens.coding.rules.injuries.passages import (
    add_code,
    affirms,
    after,
    before,
    candidates_of,
    code_under,
    counts,
    pattern,
    replace,
    side_in,
    whole,
)
from dxlens.terminology.fixed_tables import read_fixed

Row = dict[str, str]

# The columns of devices.tsv. A failure of no stated kind has the code for an obstruction.
_PROBLEMS = {
    "infection": r"""infect\w+|uti|cystitis|sepsis|bacteremia|peritonitis|endocarditis|cellulitis
    |pji""",
    "breakdown": r"breakdown|broken|fractured?|ruptured?",
    "displacement": r"""displace\w+|disloca\w+|dislodge\w+|malposition\w*|migrat\w+|instability
    |expulsion""",
    "leakage": r"leak\w*",
    "obstruction": r"obstruct\w+|block\w+|clogged|occlu\w+|malfunction\w*|fail(?:ed|ure|ing)",
    "thrombosis": r"thrombos\w+|thrombus|clotted|dvt",
    "stenosis": r"(?:re)?stenos\w+",
    "hemorrhage": r"hemorrhage|bleeding|hematoma|hematuria",
    "pain": r"painful|pain (?=due|from|caused)",
    "loosening": r"loose(?:ning)?",
    "rejection": r"rejection",
}
_PROBLEM = "|".join(f"(?P<{name}>{cue})" for name, cue in _PROBLEMS.items())
_TO_THE_DEVICE = pattern(
    rf"""(?:{_PROBLEM})(?: ?(?:of|due to|secondary to|2/2|from|caused by|related to
    |associated with|at|involving|around|the|her|his|an?|left|right|l|r|total|chronic
    |indwelling|tunneled|internal|upper|arm|forearm|femoral|tibial|acetabular|component|likely
    |silicone|saline|retained|dialysis|hemodialysis|urethral|urinary)\b)*$"""
)
_FROM_THE_DEVICE = pattern(
    rf"""^(?:(?:associated|related|site|exit|is|was|has|been|acute|chronic|cellular|antibody
    |mediated|bloodstream|urinary|tract|aseptic|mechanical|with|complicated by
    |in.stent)\b[ -]*)*?(?:{_PROBLEM})\b"""
)
_BLOODSTREAM = pattern(r"bloodstream|bacteremia|sepsis|clabsi|fungemia")
_LOCAL = pattern(r"site|tunnel|pocket|local|cellulitis")
# The code for the complication says all that these would.
_INCLUDED = group(
    "T80-T87 T14 M00.8 M00.9 I82.90 L08.9 R58 R52 Z96.6 Z95.0 Z95.810 Z93 Z97.5 Z97.8"
)
_PROCEDURE = r"""(?:surgery|operation|procedure|\w+(?:ectomy|otomy|oscopy|plasty|centesis)|biopsy
    |repair|placement|insertion|cath\w*|ercp|turp|cabg|pci|lumbar puncture|spinal tap|resection
    |excision|c-section)\b"""
_POSTPROCEDURAL = pattern(
    r"""(?:post.?(?:op\w*|procedur\w+|surgical|\w+ectomy|biopsy|dural puncture|cath\w*)
    |iatrogenic)(?: [\w-]+){0,2}$"""
)
_BLAMED = pattern(
    rf"""^(?:[\w-]+ ){{0,5}}?\W*(?:due to|caused by|secondary to|from|complicating|following|after
    |(?:as )?a complication of|resulting from)(?: [\w-]+){{0,4}} {_PROCEDURE}"""
)
_COMPLICATED_BY = pattern(rf"{_PROCEDURE}[^.;]{{0,20}} (?:complicated by|c/b)(?: [\w-]+){{0,3}}$")
_OF_A_SURGICAL_WOUND = pattern(
    r"incision|surgical (?:site|wound)|ssi\b|anastomo|fascial|stump|stern(?:al|otomy) wound"
)
_CONDITIONS = (
    (group("K91.89"), pattern("ileus"), "K56.7"),
    (group("T83.51"), pattern(r"(?:ca)?uti\b|urinary tract infection"), "N39.0"),
    (group("T81.44"), pattern("sepsis"), "A41.9"),
)
_CUTS = ("laceration", "puncture", "perforation")
_UNINTENDED = pattern(r"accidental|inadvertent|unintended")
# These are common after an operation for other reasons, so "after" does not blame it.
_NEEDS_A_CAUSE = (
    "sepsis",
    "septic shock",
    "cardiogenic shock",
    "hypotension",
    "respiratory failure",
)


@rule("I.C.19.g")
def code_complications_of_devices(encounter: Encounter) -> None:
    """A problem counts only where the words tie it to the device: "infected knee prosthesis"."""
    for device in encounter.find(_devices()):
        earlier, later = before(device), after(device).lstrip(" -")
        found = _TO_THE_DEVICE.search(earlier) or _FROM_THE_DEVICE.match(later)
        if not found or not found.lastgroup or not (heading := device.value[found.lastgroup]):
            continue
        problem = _mention_of(device, found[found.lastgroup])
        if not counts(encounter, problem):
            continue
        sentence = whole(device.sentence)
        if found.lastgroup == "breakdown" and "periprosthetic" in sentence:
            continue
        if heading == "T80.219":
            local = "T80.212" if _LOCAL.search(sentence) else heading
            heading = "T80.211" if affirms(_BLOODSTREAM, sentence) else local
        name = device.mention.text.lower()
        joint = {"tka": "knee", "tkr": "knee", "tha": "hip"}.get(name, name)
        if heading.startswith("T84.0") and "shoulder" in joint:
            heading += "8"
        elif heading == "T84.5" and "shoulder" in joint:
            heading += "9"
        elif heading == "T84.02" and "knee" in joint:
            joint += " instability"
        limb = "lower extremity" if heading == "T87.4" and re.search("knee|ka ", sentence) else ""
        details = f"{side_in(sentence)} {joint} {limb}"
        if profile := code_under(encounter, heading, details, stated_episode(device.sentence)):
            why = f"The note ties “{problem.text}” to “{device.mention.text}”."
            _add(encounter, device, profile, why, [problem], _INCLUDED.prefixes)


@rule("I.B.16")
def code_complications_of_procedures(encounter: Encounter) -> None:
    for problem in encounter.find(_postprocedural()):
        if not counts(encounter, problem.mention) or not _is_blamed_on_a_procedure(problem):
            continue
        sentence = whole(problem.sentence)
        # A sepsis from a device has the device's code, and not that of a procedure (I.C.1.d.5).
        if problem.mention.text.lower() == "sepsis" and encounter.suggested(group("T80.2 T82-T85")):
            continue
        row = next((each for each in problem.value if re.search(each["pattern"], sentence)), None)
        episode = stated_episode(problem.sentence)
        if row and (profile := code_under(encounter, row["code"], sentence, episode)):
            why = f"The note ties “{problem.mention.text}” to a procedure."
            _add(encounter, problem, profile, why, [], tuple(row["replaces"].split()))


@rule("I.C.19.g.5")
def name_the_complication(encounter: Encounter) -> None:
    """Some codes say only that there is a complication, so the condition needs its own too."""
    for codes, cue, code in _CONDITIONS:
        for complication in encounter.suggested(codes):
            named = any(cue.search(mention.text.lower()) for mention in complication.evidence)
            if named and not encounter.suggested(group(code[:CATEGORY_LENGTH])):
                why = f"It says which complication {complication.code} stands for."
                encounter.derive(encounter.profiles[code], [complication], why, required=True)


def _is_blamed_on_a_procedure(problem: Match[list[Row]]) -> bool:
    earlier, word = before(problem), problem.mention.text.lower()
    if _POSTPROCEDURAL.search(earlier) or _COMPLICATED_BY.search(earlier):
        return True
    if word in _CUTS:
        return bool(_UNINTENDED.search(earlier) and "during" in after(problem))
    if problem.value[0]["replaces"].startswith(("T81.3", "T81.4")):
        return bool(
            _OF_A_SURGICAL_WOUND.search(whole(problem.sentence)) or _BLAMED.match(after(problem))
        )
    blamed = _BLAMED.match(after(problem))
    return bool(blamed and not (word in _NEEDS_A_CAUSE and " after " in f" {blamed[0]}"))


def _mention_of(device: Match[Row], word: str) -> Mention:
    """The word's nearest place in the device's sentence."""
    text, sentence = device.text, device.sentence
    tokens = sorted(range(sentence.first, sentence.after), key=lambda at: abs(at - device.first))
    written = ((at, text.note.text[text.starts[at] : text.ends[at]].lower()) for at in tokens)
    first = next((at for at, token in written if token == word.strip()), device.first)
    return text.mention(first, first + 1)


def _add(
    encounter: Encounter,
    match: Match[Row] | Match[list[Row]],
    profile: Profile,
    why: str,
    evidence: list[Mention],
    included: tuple[str, ...],
) -> None:
    stated = candidates_of(encounter, match.sentence.findings)
    complication = add_code(encounter, profile, why, evidence or [match.mention])
    for each in stated:
        if each.code.startswith(included) and not (
            each.code[0] == "T" and _is_apart(each.code, profile.code)
        ):
            replace(encounter, each, complication)


def _is_apart(code: str, complication: str) -> bool:
    """A sepsis after a procedure is coded beside the infection that led to it."""
    return code.startswith("T81.44") and not complication.startswith("T81.44")


@cache
def _devices() -> Phrases[Row]:
    return Phrases({row["device"]: row for row in read_fixed("devices.tsv")})


@cache
def _postprocedural() -> Phrases[list[Row]]:
    by_problem: dict[str, list[Row]] = {}
    for row in read_fixed("postprocedural.tsv"):
        by_problem.setdefault(row["problem"], []).append(row)
    return Phrases(by_problem)
