"""How many entries of the Alphabetic Index give their code, end to end through `predict`.

Run as `DXLENS_DATA=/path/to/data python -m benchmarks.index_coverage`. It takes the main terms and
first-level entries that carry a billable code, as printed, and writes each as "Diagnosis: SUBTERM
TERM.". Subterms that start with a link word are left out.
"""

import csv
import gzip
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, TextIO

import click

import dxlens
from dxlens.terminology.code_set import code_set_of

_LINK_WORD = re.compile(r"(?:with|without|due|in|of|following|by|from|and|or|to|for)\b")


class Statement(NamedTuple):
    level: int
    text: str
    code: str


def statements(data: Path) -> Iterator[Statement]:
    code_set, main_term = code_set_of(10), ""
    with gzip.open(data / "icd10cm/icd10cm_index_2025.csv.gz", "rt", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            level, term, position = int(row["Level"]), row["Term"], code_set.position(row["Code"])
            main_term = main_term if level else term
            if position is None or not code_set.billable(position):
                continue
            if level == 0:
                yield Statement(0, f"Diagnosis: {term}.", row["Code"])
            elif level == 1 and not _LINK_WORD.match(term):
                yield Statement(1, f"Diagnosis: {term} {main_term}.", row["Code"])


@click.command(help=__doc__)
@click.option("--data", envvar="DXLENS_DATA", required=True, type=click.Path(path_type=Path))
@click.option("--every", default=1, help="Take only every nth entry.")
@click.option("--misses", type=click.File("w"), help="Write the entries that miss to this file.")
def main(data: Path, every: int, misses: TextIO | None) -> None:
    coder, taken = dxlens.load(), list(statements(data))[::every]
    for level, name in enumerate(["Main terms", "First-level entries"]):
        own, right = [each for each in taken if each.level == level], 0
        for statement in own:
            answer = coder.predict(statement.text)
            given = [code.code for code in answer.codes if code.suggested]
            right += statement.code in given
            if misses and statement.code not in given:
                withheld = [f"{each.code}:{each.reason}" for each in answer.excluded]
                print(*statement, " ".join(given), " ".join(withheld), sep="\t", file=misses)
        print(f"{name}: {right:,} of {len(own):,} give their code ({right / len(own):.1%})")


if __name__ == "__main__":
    main()
