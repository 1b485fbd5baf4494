"""The steps that give each token an assertion and a section, in order."""

import numpy as np

from dxlens.kernels.compiling import Ints, Longs, Rows
from dxlens.kernels.lookup import Table
from dxlens.nlp.assertions.apply_cues import apply_cues
from dxlens.nlp.assertions.forward import SCOPE
from dxlens.nlp.assertions.roles import CUE, find_roles
from dxlens.nlp.assertions.section_overrides import override_sections
from dxlens.nlp.assertions.sections import find_sections
from dxlens.nlp.assertions.settling import settle
from dxlens.nlp.assertions.words import WORD


def read_context(
    hashes: Longs, flags: Ints, phrases: Rows, cue_table: Table, sieve: Longs, headings: Table
) -> Rows:
    """A WORD for each token, given the phrases of the lexicon that the note holds."""
    words, cues = np.zeros(len(hashes) + 1, WORD), np.empty(len(hashes), CUE)
    count = find_roles(hashes, flags, phrases, cue_table, sieve, words, cues)
    find_sections(words, headings)
    apply_cues(words, cues[:count], np.empty(1, SCOPE))
    settle(words, phrases)
    override_sections(words, phrases)
    return words[:-1]
