"""The steps of reading a note, in order."""

from dxlens.kernels.compiling import Ints, Longs, Rows
from dxlens.kernels.lookup import Table
from dxlens.nlp.assertions.steps import read_context
from dxlens.nlp.features.mentions import find_mentions
from dxlens.nlp.lexicon.matcher import Phrases, find_phrases
from dxlens.nlp.tokenizer.tokenizer import tokenize


def read_text(
    text: str,
    lexicon: tuple[Table, Phrases],
    context: tuple[Table, Longs, Table],
    features: tuple[Longs, Table, Ints],
) -> tuple[Rows, Rows, Rows]:
    """The mentions, wordings and tokens of a `Reading`, from the tables of each step."""
    tokens = tokenize(text)
    phrases = find_phrases(tokens.hashes, tokens.flags, *lexicon)
    words = read_context(tokens.hashes, tokens.flags, phrases, *context)
    return find_mentions(tokens, words, phrases, *features)
