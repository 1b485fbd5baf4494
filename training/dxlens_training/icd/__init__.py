"""Compiles ICD's official files into the terminology, and gives a bundle its user's tables."""

from dxlens.nlp.lexicon.lexicon import Lexicon
from dxlens.terminology.code_set import code_set_of as build_code_set
from dxlens_training.icd.code_wording import wording_of

build_lexicon = Lexicon.build

__all__ = ["build_code_set", "build_lexicon", "wording_of"]
