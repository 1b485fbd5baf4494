"""What a note asserts about each of its words, and in which section."""

import numpy as np


class Context:
    @classmethod
    def build(cls, tables_dir=None):
        return cls()

    @classmethod
    def load(cls, bundle):
        return cls()

    def save(self, writer):
        pass

    def read(self, tokens, phrases):
        return np.zeros((2, len(tokens.hashes)), np.uint8)
