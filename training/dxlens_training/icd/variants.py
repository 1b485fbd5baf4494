"""The ways in which a note may word one of ICD's titles or inclusion terms.

Word order, "of", "unspecified" and word equivalents are the matcher's concern, not this file's.
"""

import re
from collections.abc import Iterator

from dxlens.terminology.titles import ABSENT

# How far a variant has strayed. Of two codes with the same phrase, the nearer one keeps it.
EXACT, SHORTENED, SPLIT, GUESSED = range(4)

_REFERENCE = re.compile(r"\s*\([A-Z][0-9][0-9A-Z][^()]*\)|\(e?s\)")
# An instruction to the coder, among the inclusion terms.
INSTRUCTION = re.compile(
    r" (?:is|are|was|were|be|has|had|have|that|which|then) |\b[Tt]his "
    r"|[Cc]onditions? (?:classifi|listed|in [A-Z])"
)
_BRACKETS = re.compile(r"\s*[(\[]([^()\[\]]*)[)\]]")
_PLACE = r"(?:parts?|sites?|types?|side|organism|cause|level|region|severity|trimester|stage)"
_SILENT = re.compile(
    rf"\b(?:[Uu]nspecified (?:(?:{_PLACE}|laterality|chronicity|degree|acuity|location)\b(?: of\b)?"
    rf"|(?:whether|as)\b[^,]*)|{_PLACE} (?:unspecified|not specified)\b"
    r"|not (?:(?:specified|stated) as[^,]*|elsewhere classified|otherwise specified)"
    r"|NOS\b|NEC\b|uncomplicated)|, unspecified (?:eye|ear)$"
)
_IMPLIED = re.compile(r"\bfemale (?=breast)|(?:(?<=, right)|(?<=, left)) (?:eye|ear)$|, acquired")
_OTHER = re.compile(r"^Other (?:and unspecified |specified |forms of |types of )?")
_EITHER = re.compile(r" (?:and/or|and|or) ")
_CLAUSE_END = re.compile(r",| (?:of|with|due|in|from|following) |$")
_ADJECTIVE = re.compile(r"(?:al|ic|ous|ive|ar|[ao]ry|ed|ute|ent|ior|ing|[uo][pw][pe]e?r|other)$")
_MEDICAL = re.compile(r"(?:itis|[ao]sis|ia|oma|ism|pathy|rrhea|cele|megaly|plexy)$")
_MEANINGFUL = re.compile(r"\b(?!(?:[Uu]nspecified|of|in|the|right|left|bilateral)\b)\w+")
_MOST_WORDS = 16
_MOST_BRACKETS = 4
_LONGEST_AMBIGUOUS = 4


def variants_of(wording: str) -> Iterator[tuple[str, int]]:
    """Each phrase, with how far it has strayed from the wording."""
    for full in () if INSTRUCTION.search(wording) else _bracket_choices(wording):
        plain = _SILENT.sub(" ", full).strip(" ,")
        # Alone, ICD's short abbreviations are mostly something else in a note: PCP, PR, HR.
        if plain.count(" ") < _MOST_WORDS and not (
            plain.isupper() and len(plain) <= _LONGEST_AMBIGUOUS
        ):
            yield plain, EXACT
        short = ABSENT.sub("", plain)
        if short.count(" ") >= _MOST_WORDS:
            continue
        forms = {short: SHORTENED, _IMPLIED.sub("", short): SHORTENED}
        if short.startswith("Other "):
            forms |= {_OTHER.sub("", form): GUESSED for form in forms}
        for form, distance in forms.items():
            if form != plain and _stands_alone(form):
                yield form, distance
            for half in filter(_stands_alone, _halves(form)):
                yield half, max(distance, SPLIT)


def _bracket_choices(wording: str) -> list[str]:
    """Words in brackets are optional. One in square brackets may also replace the word before."""
    if "(" not in wording and "[" not in wording:
        return [wording]
    wording = _REFERENCE.sub("", wording)
    choices = [_BRACKETS.sub("", wording)]
    brackets = list(_BRACKETS.finditer(wording))
    for bracket in brackets[:_MOST_BRACKETS]:
        before = _BRACKETS.sub("", wording[: bracket.start()])
        after = _BRACKETS.sub("", wording[bracket.end() :])
        choices.append(f"{before} {bracket[1]}{after}")
        if bracket[0].endswith("]") and bracket[1].isalpha() and (" " in before or after):
            choices.append(f"{before.rpartition(' ')[0]} {bracket[1]}{after}")
    if len(brackets) > 1:
        choices.append(_BRACKETS.sub(r" \1", wording))
    return choices


def _halves(phrase: str) -> list[str]:
    """In ICD, "and" means "and/or": each side of it names the code."""
    left, *rights = _EITHER.split(phrase)
    if len(rights) != 1 or " with " in left or "," in left or _OTHER.match(left):
        return []
    right = _CLAUSE_END.split(rights[0], maxsplit=1)[0]
    rest = rights[0].removeprefix(right)
    lead, _, last = left.rpartition(" ")
    shared_noun = right.partition(" ")[2]
    head, of, _ = left.rpartition(" of ")
    if shared_noun and _ADJECTIVE.search(last):  # Acute and subacute endocarditis
        return [f"{left} {shared_noun}{rest}", f"{lead} {right}{rest}"]
    if of:  # Abscess of lung and mediastinum
        return [left + rest, f"{head} of {right}{rest}"]
    if not shared_noun:  # Arterial embolism and thrombosis
        return [left + rest, f"{lead} {right}{rest}"]
    # "Nerve root and plexus disorder" looks like "Chest pain and rapid pulse": take no half.
    return [left + rest] if _MEDICAL.search(last) else []


def _stands_alone(phrase: str) -> bool:
    """One word that is left of a longer title must look like a diagnosis."""
    words = _MEANINGFUL.findall(phrase)
    return len(words) > 1 or any(_MEDICAL.search(word) for word in words)
