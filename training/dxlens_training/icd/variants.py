"""The ways in which a note may word one of ICD's titles or inclusion terms.

Word order, "of", "unspecified" and word equivalents are the matcher's concern, not this file's.
"""

import re
from collections.abc import Iterator

# How far a variant has strayed. Of two codes with the same phrase, the nearer one keeps it.
EXACT, SHORTENED, SPLIT, GUESSED = range(4)

_REFERENCE = re.compile(r"\s*\([A-Z][0-9][0-9A-Z][^()]*\)|\(s\)|\(es\)")
_BRACKETS = re.compile(r"\s*[(\[]([^()\[\]]*)[)\]]")
_PLACE = r"(?:parts?|sites?|types?|side|organism|cause|level|region|severity|trimester|stage)"
_SILENT = re.compile(
    rf"\b[Uu]nspecified (?:{_PLACE}|laterality|chronicity|degree|acuity|location)\b(?: of\b)?"
    rf"|\b{_PLACE} (?:unspecified|not specified)\b"
    r"|\b(?:[Uu]nspecified (?:whether|as)|not (?:specified|stated) as)\b[^,]*"
    r"|\bnot (?:elsewhere classified|otherwise specified|classified elsewhere)\b"
    r"|\b(?:NOS|NEC|uncomplicated)\b|,? unspecified (?:eye|ear|eyelid|limb|joint)\b"
)
_ABSENT = re.compile(r",? (?:without|not (?!due|in )|nonruptured|except|other than)[^,]*")
_IMPLIED = re.compile(r"\bfemale (?=breast)|(?<=right|.left) (?:eye|ear|side)\b|\b[Aa]cquired ")
_OTHER = re.compile(r"^Other (?:and unspecified |specified |forms of |types of )?")
_EITHER = re.compile(r" (?:and/or|and|or) ")
_CLAUSE_END = re.compile(r",| (?:of|with|due|in) |$")
# What is left of a longer title must look like a diagnosis to stand alone.
_MEDICAL = re.compile(r"(itis|[ao]sis|ia|oma|ism|pathy|rrhea|algy|cele|megaly|plexy)$")
_MOST_WORDS = 12
_MOST_BRACKETS = 4


def variants_of(wording: str) -> Iterator[tuple[str, int]]:
    """Each phrase, with how far it has strayed from the wording."""
    for full in _bracket_choices(wording):
        plain = _SILENT.sub(" ", full)
        short = _ABSENT.sub("", plain)
        if plain.count(" ") <= _MOST_WORDS + 4:
            yield plain, EXACT
        if short.count(" ") > _MOST_WORDS + 4:
            continue
        forms = {short: SHORTENED}
        forms.setdefault(_IMPLIED.sub("", short), SHORTENED)
        for form in list(forms):
            forms.setdefault(_OTHER.sub("", form), GUESSED)
        for form, distance in forms.items():
            if form != plain and (distance == SHORTENED or _stands_alone(form)):
                yield form, distance
            for half in _halves(form):
                if _stands_alone(half):
                    yield half, max(distance, SPLIT)


def _bracket_choices(wording: str) -> list[str]:
    """Words in brackets are optional. Those in square brackets may also replace the word before."""
    if "(" not in wording and "[" not in wording:
        return [wording]
    wording = _REFERENCE.sub("", wording)
    choices = [_BRACKETS.sub("", wording)]
    brackets = list(_BRACKETS.finditer(wording))
    for bracket in brackets[:_MOST_BRACKETS]:
        before = _BRACKETS.sub("", wording[: bracket.start()])
        after = _BRACKETS.sub("", wording[bracket.end() :])
        choices.append(f"{before} {bracket[1]}{after}")
        if bracket[0].endswith("]") and (before.count(" ") or after):
            choices.append(f"{before.rpartition(' ')[0]} {bracket[1]}{after}")
    if len(brackets) == 2:
        choices.append(_BRACKETS.sub(r" \1", wording))
    return [choice.strip() for choice in choices]


def _halves(phrase: str) -> set[str]:
    """In ICD, "and" means "and/or": each side of it names the code."""
    either = _EITHER.search(phrase)
    if either is None or " with " in phrase[: either.start()]:
        return set()
    left, right = phrase[: either.start()], phrase[either.end() :]
    clause_end = _CLAUSE_END.search(right)
    head, of, _ = left.rpartition(" of ")
    halves = {
        left + right[clause_end.start() :] if clause_end else left,
        head + of + right if of else f"{left.rpartition(' ')[0]} {right}",
    }
    if not of and " " in right:
        halves.add(f"{left} {right.partition(' ')[2]}")
    return {half for half in halves if not _EITHER.search(half)}


def _stands_alone(phrase: str) -> bool:
    words = [word for word in phrase.replace(",", " ").split() if word.lower() != "unspecified"]
    return len(words) > 1 or any(_MEDICAL.search(word) for word in words)
