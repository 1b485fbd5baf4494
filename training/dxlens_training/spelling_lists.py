"""Writes the two word lists that misspellings are corrected with.

Run as `python -m dxlens_training.spelling_lists DICTIONARY...`, where each file has a word a line.
"""

import re
import sys
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from dxlens.io.bundle import Bundle
from dxlens.nlp.normalizing.misspellings import (
    CLINICAL_WORDS,
    LONGEST,
    REAL_WORDS,
    SHORTEST,
    Speller,
    sound_of,
)
from dxlens.terminology.code_set import CodeSet
from dxlens.terminology.tables import read_rows

# A capital inside a title marks a person's name, and a word near it is likely another name.
_NAME = re.compile(r"(?<=.)\b[A-Z]\w+|\w+(?='s)")
_COMMON_NAMES = {"alzheimer", "alzheimers", "parkinson", "parkinsons", "hashimotos"}
_PREFIXES = "anti bi extra hemi hyper hypo infra inter intra non para peri post pre sub supra"
_LONG = 9
_LAST_CHAPTER = "T"  # Later ones are of accidents and circumstances.


def long_words(texts: Iterable[str]) -> set[str]:
    text = unicodedata.normalize("NFKD", "\n".join(texts)).encode("ascii", "ignore").decode()
    return {word for word in re.findall("[a-z]+", text.lower()) if SHORTEST <= len(word) <= LONGEST}


def clinical_words(code_set: CodeSet) -> set[str]:
    positions = (at for at in range(len(code_set)) if code_set.code(at)[0] <= _LAST_CHAPTER)
    titles = list(map(code_set.title, positions))
    tables = ("synonyms.tsv", "equivalents.tsv", "cues.tsv", "cue_words.tsv", "sections.tsv")
    cells = [cell for table in tables for row in read_rows(table) for cell in row.values()]
    names = long_words(name for title in titles for name in _NAME.findall(title))
    names -= set(re.findall(r"\b[a-z]+\b", " ".join(titles)))
    return long_words(titles + cells) - names | _COMMON_NAMES


def main() -> None:
    code_set = CodeSet.load(Bundle())
    clinical = sorted(clinical_words(code_set))
    speller = Speller(clinical)
    real = long_words(Path(path).read_text("utf-8") for path in sys.argv[1:])
    # No dictionary lists every compound, and "hemithorax" is no slip for "hemothorax".
    stems = set(
        re.findall("[a-z]{5,}", " ".join(map(code_set.title, range(len(code_set)))).lower())
    )
    real |= {prefix + stem for prefix in _PREFIXES.split() for stem in stems}
    # A long word that sounds just like a clinical one is that word, in a rarer spelling.
    sounds = set(map(sound_of, clinical))
    real = {word for word in real if len(word) < _LONG or sound_of(word) not in sounds}
    CLINICAL_WORDS.write_text("\n".join(clinical) + "\n", "ascii")
    REAL_WORDS.write_text("\n".join(sorted(filter(speller.nearest, real))) + "\n", "ascii")


if __name__ == "__main__":
    main()
