"""The one spelling of the words in the compiled terminology."""

import re
import unicodedata

Words = tuple[str, ...]

_POSSESSIVE = re.compile(r"['’]s\b")
_WORD = re.compile(r"[a-z0-9]+")


def words_of(text: str) -> Words:
    """Lower case, without accents, possessives or punctuation: "Ménière's" is "meniere"."""
    return tuple(_WORD.findall(without_accents(text)))


def without_accents(text: str) -> str:
    """In lower case too, and without possessives."""
    plain = _POSSESSIVE.sub("", text.lower())
    if plain.isascii():
        return plain
    letters = unicodedata.normalize("NFKD", plain)
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
