"""The steps of reading a note, in order."""

from dxlens.kernels.compiling import Ints, Longs, Rows
from dxlens.kernels.lookup import Table
from dxlens.nlp.assertions.steps import read_context
from dxlens.nlp.features.mentions import find_mentions
from dxlens.nlp.lexicon.matcher import Phrases, find_phrases
from dxlens.nlp.normalizing.dictation import read_spoken_punctuation
from dxlens.nlp.normalizing.misspellings import correct_misspellings
from dxlens.nlp.normalizing.shorthand import expand_shorthand
from dxlens.nlp.tokenizer.tokenizer import tokenize


def read_text(
    text: str,
    lexicon: tuple[Table, Phrases],
    context: tuple[Table, Longs, Table],
    features: tuple[Longs, Table, Ints],
) -> tuple[Rows, Rows, Rows]:
    """The mentions, wordings and tokens of a `Reading`, from the tables of each step."""
    tokens = expand_shorthand(read_spoken_punctuation(tokenize(text)))
    hashes = correct_misspellings(text, tokens, lexicon[0])
    phrases = find_phrases(hashes, tokens.flags, *lexicon)
    words = read_context(hashes, tokens.flags, phrases, *context)
    return find_mentions(tokens, words, phrases, *features)
