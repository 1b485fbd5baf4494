"""The lexicon on its own: size, speed, agreement with labelled notes, and coverage.

Run as `DXLENS_DATA=/path/to/data python -m benchmarks.wording`. No model, assertion or rule takes
part, so a negated mention counts. It reads only the notes that the lexicon was developed on.
"""

import csv
import gzip
import os
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.notes import generate, samples_by_id
from dxlens.coding.rules.rulebook import Rulebook
from dxlens.io.bundle import Bundle, write_bundle
from dxlens.nlp.lexicon.lexicon import Lexicon
from dxlens.nlp.tokenizer.tokenizer import tokenize
from dxlens.terminology.code_set import CodeSet
from dxlens.terminology.phrases import sided_codes
from dxlens.terminology.spelling import normalise_code
from dxlens.terminology.tables import read_rows
from dxlens_training.icd import build_code_set, build_lexicon

Pairs = list[tuple[set[str], set[str]]]


def named(text: str, code_set: CodeSet, lexicon: Lexicon) -> set[str]:
    """The codes that a text names, as labels where there are any."""
    positions = [p for p in lexicon.find(tokenize(text))["target"].tolist() if p >= 0]
    return {
        code_set.code(p if code_set.label_for(p) < 0 else code_set.label_for(p)) for p in positions
    }


def categories(codes: set[str], skipped: str = "") -> set[str]:
    return {code[:3] for code in codes if code[0] not in skipped}


def show(name: str, pairs: Pairs) -> None:
    right = sum(len(got & wanted) for got, wanted in pairs)
    precision, recall = (right / sum(len(pair[side]) for pair in pairs) for side in (0, 1))
    print(f"{name}: precision {precision:.2f}, recall {recall:.2f}")


def show_costs(code_set: CodeSet, lexicon: Lexicon) -> None:
    with tempfile.TemporaryDirectory() as folder:
        with write_bundle(Path(folder) / "model") as writer:
            code_set.save(writer)
        bundle = Bundle(Path(folder) / "model")
    size = sum(len(bundle.read(name)) for name in bundle.manifest.files)
    start = time.process_time()
    CodeSet.load(bundle), Lexicon.load(bundle)
    print(f"{len(lexicon):,} phrases, {size / 1e6:.1f} MB", end=", ")
    print(f"loaded in {(time.process_time() - start) * 1e3:.0f} ms")
    notes = [tokenize(note) for note in generate(1000)]
    lexicon.find(notes[0])
    start = time.process_time()
    for tokens in notes:
        lexicon.find(tokens)
    print(f"Matching: {(time.process_time() - start) / len(notes) * 1e6:.0f} µs a 10 KB note")


def show_coverage(data: Path) -> None:
    with gzip.open(data / "mimic_iv_demo/hosp/diagnoses_icd.csv.gz", "rt") as file:
        billed = [row["icd_code"] for row in csv.DictReader(file) if row["icd_version"] == "10"]
    commonest = {normalise_code(code, 10) for code, _ in Counter(billed).most_common(200)}
    code_set = build_code_set(10, commonest)
    listed = {row["code"] for row in read_rows("synonyms.tsv")}
    listed |= {sided for code in listed for sided in sided_codes().get(code, {}).values()}
    rules = Rulebook.build(code_set)

    def reached(codes: set[str]) -> set[str]:
        """A retired code is reached through any of its replacements."""
        positions = {code: code_set.position(code) or 0 for code in commonest}
        return {c for c, at in positions.items() if codes & {c, *code_set.replacements(at)}}

    worded = reached(listed)
    derived = reached({*rules.past.values(), *rules.family.values()}) - worded
    print(f"MIMIC's 200 commonest: {len(worded)} have synonyms, {len(derived)} are history codes")
    print("Neither:", *sorted(commonest - worded - derived))


def main() -> None:
    data = Path(os.environ["DXLENS_DATA"])
    cases: dict[str, set[str]] = {}
    for line in (data / "codiesp/train/trainD.tsv").read_text().splitlines():
        case, code = line.split()
        cases.setdefault(case, set()).add(normalise_code(code, 10))
    start = time.process_time()
    code_set = build_code_set(10, set().union(*cases.values()))
    lexicon = build_lexicon(code_set)
    print(f"Built in {time.process_time() - start:.1f} s")
    show_costs(code_set, lexicon)

    texts = data / "codiesp/train/text_files_en"
    pairs = [
        (named((texts / f"{case}.txt").read_text("utf-8"), code_set, lexicon), codes)
        for case, codes in cases.items()
    ]
    show("CodiEsp train, full codes", pairs)
    show("CodiEsp train, categories", [(categories(a), categories(b)) for a, b in pairs])
    development = Path(__file__).with_name("us_notes") / "development.csv"
    pairs = [
        (named(samples_by_id()[row["id"]], code_set, lexicon), set(row["codes"].split()))
        for row in csv.DictReader(development.read_text().splitlines())
    ]
    for name, skipped in ("A to U", "VWXYZ"), ("without R", "RVWXYZ"):
        show(
            f"US notes, {name}",
            [(categories(a, skipped), categories(b, skipped)) for a, b in pairs],
        )
    show_coverage(data)


if __name__ == "__main__":
    main()
