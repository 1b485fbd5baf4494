"""Labelled notes, from a table or from a MIMIC-IV or CodiEsp folder."""

from dxlens_training.corpora.corpus import Corpus, Record
from dxlens_training.corpora.loading import load_corpus
from dxlens_training.corpora.options import CorpusOptions, corpus_options

__all__ = ["Corpus", "CorpusOptions", "Record", "corpus_options", "load_corpus"]
