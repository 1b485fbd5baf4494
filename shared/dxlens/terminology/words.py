"""The one spelling of the words in the compiled terminology."""

import re
import unicodedata

Words = tuple[str, ...]

_POSSESSIVE = re.compile(r"['’]s\b")
_WORD = re.compile(r"[a-z0-9]+")


def words_of(text: str) -> Words:
    """Lower case, without accents, possessives or punctuation: "Ménière's" is "meniere"."""
    plain = _POSSESSIVE.sub("", text.lower())
    if not plain.isascii():
        letters = unicodedata.normalize("NFKD", plain)
        plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return tuple(_WORD.findall(plain))
