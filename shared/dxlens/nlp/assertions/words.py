"""The row that the assertion kernels keep for each token, and ways to move among those rows."""

import numpy as np

from dxlens.kernels.compiling import Rows, helper
from dxlens.nlp.assertions import cue_flags as m

# A note's rows end with one more, whose role is HEADING and whose flag is STOP. It ends every
# scope, and as row -1 it also stands before the first token.
WORD = np.dtype(
    [
        ("hash", np.int64),
        ("flags", np.int64),  # From the tokenizer.
        ("role", np.int64),  # Its part in the sentence, in the bits of `cue_flags`.
        ("marks", np.int64),  # What cues have said of it.
        ("implied", np.int64),  # What its heading says of it.
        ("section", np.int32),
        ("assertion", np.int32),
    ]
)


@helper
def phrase_start(words: Rows, token: int) -> int:
    """The first token of the cue or finding that holds this one."""
    while words[token].role & m.CONTINUATION:
        token -= 1
    return token


@helper
def phrase_end(words: Rows, token: int) -> int:
    """The token after the cue or finding that holds this one."""
    token += 1
    while words[token].role & m.CONTINUATION:
        token += 1
    return token


@helper
def mark(words: Rows, first: int, end: int, cue: int) -> None:
    for token in range(first, end):
        words[token].marks |= cue & m.MARKS
