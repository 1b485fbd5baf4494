"""Corpora, fitting, evaluation and the benchmark study."""
