"""Turns the published ICD tables, and dxlens's own, into a bundle's code set and lexicon."""

from dxlens_training.icd.code_sets import build_code_set
from dxlens_training.icd.lexicons import build_lexicon
from dxlens_training.icd.phrases import wording_of

__all__ = ["build_code_set", "build_lexicon", "wording_of"]
