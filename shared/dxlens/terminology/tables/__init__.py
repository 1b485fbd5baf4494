"""The clinical knowledge that ships with dxlens, as TSV files to which users can add rows."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import msgspec

from dxlens.errors import InvalidInputError
from dxlens.io.bundle import Bundle, BundleWriter
from dxlens.terminology import format_1

BUILT_IN = Path(__file__).parent
FILE = "tables.json"
# How many columns a user's file must have. Any after them came later, and may be left out.
_FIRST_COLUMNS = {
    "catch_all.tsv": 3,
    "combinations.tsv": 4,
    "complaints.tsv": 3,
    "crosswalk.tsv": 2,
    "cue_words.tsv": 2,
    "cues.tsv": 4,
    "equivalents.tsv": 3,
    "general_codes.tsv": 4,
    "hiding.tsv": 1,
    "history.tsv": 4,
    "implied.tsv": 3,
    "sections.tsv": 3,
    "symptoms.tsv": 4,
    "synonyms.tsv": 2,
    "synonyms_icd9.tsv": 2,
}

Row = dict[str, str]
# A user's rows: a folder of table files, or the rows by table name, as a bundle holds them.
OwnTables = Path | Mapping[str, list[Row]] | None


def read_rows(name: str, own: OwnTables = None) -> list[Row]:
    """The rows of a built-in table, and then the user's."""
    return [*_built_in(name)[1], *own_rows(name, own)]


def own_rows(name: str, own: OwnTables) -> list[Row]:
    if isinstance(own, Path):
        return [row for path in _files(own) if _table_of(path) == name for row in _read(path)]
    # A table may have gained a column since the rows were stored.
    blank = dict.fromkeys(_built_in(name)[0], "")
    return [blank | row for row in (own or {}).get(name, [])]


def tables_in(bundle: Bundle) -> Mapping[str, list[Row]]:
    """The user's rows in a bundle. Of format 1, only its rules can be had as rows."""
    if FILE in bundle:
        return bundle.json(FILE, dict[str, list[Row]])
    return format_1.own_rule_rows(bundle) if format_1.has_own_tables(bundle) else {}


def save_tables(folder: Path | None, writer: BundleWriter) -> None:
    names = sorted(set(map(_table_of, _files(folder)))) if folder else []
    writer.add_json(FILE, {name: own_rows(name, folder) for name in names})


def contents_of(names: tuple[str, ...], own: OwnTables) -> list[bytes]:
    """All that these tables hold, as the key under which to cache what is compiled from them."""
    return [msgspec.json.encode([name, _built_in(name), own_rows(name, own)]) for name in names]


@cache
def _built_in(name: str) -> tuple[list[str], list[Row]]:
    """The header and the rows. A line may stop short of its last cells."""
    header, *lines = (
        [cell.strip() for cell in line.split("\t")]
        for line in (BUILT_IN / name).read_text("utf-8").splitlines()
        if line.strip()
    )
    blank = dict.fromkeys(header, "")
    return header, [blank | dict(zip(header, line, strict=False)) for line in lines]


def _read(path: Path) -> list[Row]:
    """A user's table, in any format. It must fill the columns that every built-in row fills."""
    from dxlens.io import reader
    from dxlens.io.rows import Columns, Numeric

    header, built_in = _built_in(_table_of(path))
    filled = [column for column in header if all(row[column] for row in built_in)]
    texts = [column for column in header if not all(row[column].isdigit() for row in built_in)]
    needed = header[: _FIRST_COLUMNS.get(_table_of(path))]
    advice = f"It needs: {', '.join(needed)}."
    columns = Columns(needed, header[len(needed) :], advice=advice, ragged=True)
    rows = []
    for place, cells, problem in reader.read_rows(path, columns):
        row = {column: cells.get(column, "").strip() for column in header}
        faults = [
            problem,
            *(f"`{column}` is empty" for column in filled if column in needed and not row[column]),
            *(
                f"`{column}` is stored as a number, which drops zeros. Store it as text"
                for column in texts
                if isinstance(cells.get(column), Numeric)
            ),
        ]
        if any(faults):
            raise InvalidInputError(f"{path}, {place}: {next(filter(None, faults))}.")
        rows.append(row)
    return rows


def _files(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise InvalidInputError(f"There is no folder of tables at {folder}.")
    known = sorted(path.name for path in BUILT_IN.glob("*.tsv"))
    names = ", ".join(known)
    # Excel keeps a lock file, ~$name.xlsx, beside an open workbook.
    paths = sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~$")))
    if not paths:
        raise InvalidInputError(f"{folder} holds no table. The tables are: {names}.")
    for path in paths:
        if _table_of(path) not in known:
            raise InvalidInputError(f"{path} matches no table. The tables are: {names}.")
    return paths


def _table_of(path: Path) -> str:
    return path.name.lower().partition(".")[0] + ".tsv"
