"""The clinical knowledge that is baked into a bundle, as TSV files that users can extend."""

from collections.abc import Sequence
from pathlib import Path

from dxlens.errors import InvalidInputError
from dxlens.io import reader
from dxlens.io.rows import Columns, Numeric

BUILT_IN = Path(__file__).parent


def read_rows(name: str, extra_dir: Path | None = None) -> list[dict[str, str]]:
    """The rows of a built-in table, then those of the user's table of that name, in any format."""
    built_in = BUILT_IN / name
    header = built_in.read_text("utf-8").partition("\n")[0].split("\t")
    rows = _read(built_in, header)
    if extra_dir is None:
        return rows
    filled = [column for column in header if all(row[column] for row in rows)]
    texts = [column for column in header if not all(row[column].isdigit() for row in rows)]
    for path in _extra_files(extra_dir):
        if _table_of(path) == built_in.stem:
            rows += _read(path, header, filled, texts)
    return rows


def _read(
    path: Path, header: list[str], filled: Sequence[str] = (), texts: Sequence[str] = ()
) -> list[dict[str, str]]:
    columns = Columns(header, advice=f"It needs: {', '.join(header)}.", ragged=True)
    rows = []
    for place, cells, problem in reader.read_rows(path, columns):
        row = {column: cells.get(column, "").strip() for column in header}
        faults = [
            problem,
            *(f"`{column}` is empty" for column in filled if not row[column]),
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


def _extra_files(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise InvalidInputError(f"There is no folder of tables at {folder}.")
    known = sorted(BUILT_IN.glob("*.tsv"))
    names = ", ".join(path.name for path in known)
    # Excel keeps a lock file, ~$name.xlsx, beside an open workbook.
    paths = sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~$")))
    if not paths:
        raise InvalidInputError(f"{folder} holds no table. The tables are: {names}.")
    for path in paths:
        if _table_of(path) not in map(_table_of, known):
            raise InvalidInputError(f"{path} matches no table. The tables are: {names}.")
    return paths


def _table_of(path: Path) -> str:
    return path.name.lower().partition(".")[0]
