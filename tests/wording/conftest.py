import pytest

from dxlens.nlp.lexicon.lexicon import HIDES, Lexicon
from dxlens.nlp.tokenizer.tokenizer import tokenize
from dxlens.terminology.code_set import code_set_of

LABELS = ["C50.9", "E11.9", "M54.5", "M54.50", "R51", "T81.4XXA", "W19.XXX", "Z99.777"]


class Finder:
    def __init__(self, code_set, tables=None):
        self.code_set = code_set
        self.lexicon = Lexicon.build(code_set, tables)

    def phrases(self, text):
        """Each phrase as written, with its code, or None if it only hides."""
        tokens = tokenize(text)
        return [
            (
                text[tokens.starts[first] : tokens.ends[after - 1]],
                None if target <= HIDES else self.code_set.code(target),
            )
            for target, first, after in self.lexicon.find(tokens).tolist()
        ]

    def __call__(self, text):
        return [code for _, code in self.phrases(text) if code]


@pytest.fixture(scope="session")
def icd10():
    return code_set_of(10, LABELS)


@pytest.fixture(scope="session")
def icd9():
    return code_set_of(9, ["428.0", "789.5"])


@pytest.fixture(scope="session")
def find(icd10):
    return Finder(icd10)


@pytest.fixture(scope="session")
def find_icd9(icd9):
    return Finder(icd9)
