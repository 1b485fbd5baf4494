"""CodiEsp in its published layout (Miranda-Escalada et al., CLEF eHealth 2020; CC BY 4.0)."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from dxlens.errors import InvalidInputError
from dxlens.io.reader import read_note
from dxlens_training.corpora.corpus import Split
from dxlens_training.corpora.raw import RawCorpus, RawRecord

# Scores are reported on CodiEsp's dev folder, so nothing may be tuned on it.
_SPLIT_OF_FOLDER: dict[str, Split] = {"train": "train", "dev": "test"}
_LANGUAGES = {"en": ("English", "text_files_en"), "es": ("Spanish", "text_files")}


def read_codiesp(folder: Path, language: str) -> RawCorpus | None:
    """None if the folder is not CodiEsp."""
    if not (folder / "train" / "trainD.tsv").is_file():
        return None
    name, texts = _LANGUAGES[language]
    return RawCorpus(f"CodiEsp ({name})", _raw_records(folder, texts), labels_every_mention=True)


def _raw_records(folder: Path, texts: str) -> Iterator[RawRecord]:
    for part, split in _SPLIT_OF_FOLDER.items():
        table = folder / part / f"{part}D.tsv"
        codes = _codes(table)
        paths = {path.stem: path for path in (folder / part / texts).glob("*.txt")}
        for case in sorted(codes.keys() | paths.keys()):
            yield RawRecord(
                f"{table}, case {case}",
                id=case,
                text=read_note(paths[case]) if case in paths else "",
                labels=tuple(codes[case]),
                split=split,
                icd_version=10,
            )


def _codes(table: Path) -> dict[str, list[str]]:
    codes = defaultdict(list)
    for number, line in enumerate(read_note(table).splitlines(), 1):
        match line.split():
            case [case, code]:
                codes[case].append(code)
            case [_, *_]:
                raise InvalidInputError(f"{table}, line {number}: expected a case and a code.")
    return codes
