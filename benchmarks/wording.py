"""The lexicon on its own: its size, its speed, and its agreement with labelled notes.

Run as `DXLENS_DATA=/path/to/data python -m benchmarks.wording`. No model, assertion or rule takes
part, so a negated mention counts. It reads only notes that the lexicon was developed on.
"""

import os
import time
from pathlib import Path

from benchmarks.notes import generate
from dxlens.nlp.lexicon.building import compile_lexicon
from dxlens.nlp.lexicon.lexicon import Lexicon
from dxlens.nlp.tokenizer.tokenizer import tokenize
from dxlens.terminology.code_set import CodeSet, code_set_of
from dxlens.terminology.spelling import normalise_code

Pairs = list[tuple[set[str], set[str]]]


def named(text: str, code_set: CodeSet, lexicon: Lexicon) -> set[str]:
    """The codes that a text names, as labels where there are any."""
    positions = [at for at in lexicon.find(tokenize(text))["target"].tolist() if at >= 0]
    labels = map(code_set.label_for, positions)
    return {
        code_set.code(code_set.default(at) if label < 0 else label)
        for at, label in zip(positions, labels, strict=True)
    }


def show(name: str, pairs: Pairs) -> None:
    right = sum(len(got & wanted) for got, wanted in pairs)
    precision, recall = (right / sum(len(pair[side]) for pair in pairs) for side in (0, 1))
    print(f"{name}: precision {precision:.2f}, recall {recall:.2f}")


def show_costs(code_set: CodeSet, lexicon: Lexicon) -> None:
    notes = [tokenize(note) for note in generate(1000)]
    lexicon.find(notes[0])
    print(f"{len(lexicon):,} phrases")
    for name, work in (
        ("Compiling", lambda: compile_lexicon(10, None)),
        ("Loading from the cache", lambda: Lexicon.build(code_set)),
        ("Matching 1,000 notes of 10 KB", lambda: list(map(lexicon.find, notes))),
    ):
        start = time.process_time()
        work()
        print(f"{name}: {time.process_time() - start:.2f} s")


def main() -> None:
    data = Path(os.environ["DXLENS_DATA"])
    cases: dict[str, set[str]] = {}
    for line in (data / "codiesp/train/trainD.tsv").read_text().splitlines():
        case, code = line.split()
        cases.setdefault(case, set()).add(normalise_code(code, 10))
    code_set = code_set_of(10, set().union(*cases.values()))
    lexicon = Lexicon.build(code_set)
    show_costs(code_set, lexicon)

    texts = data / "codiesp/train/text_files_en"
    pairs = [
        (named((texts / f"{case}.txt").read_text("utf-8"), code_set, lexicon), codes)
        for case, codes in cases.items()
    ]
    show("CodiEsp train, full codes", pairs)
    show("CodiEsp train, categories", [({c[:3] for c in a}, {c[:3] for c in b}) for a, b in pairs])


if __name__ == "__main__":
    main()
