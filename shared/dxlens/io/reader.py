"""The one reader of users' files: CSV, TSV, JSONL, Parquet and xlsx, gzipped or not."""

import gzip
import io
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TextIO, cast

from dxlens.api import limits
from dxlens.errors import InvalidInputError
from dxlens.io.delimited import read_delimited
from dxlens.io.json_lines import read_json_lines
from dxlens.io.rows import Columns, Row

# UTF-8, with or without the byte-order mark that Windows programs write.
UTF8 = "utf-8-sig"
STDIN = Path("-")
TABLE_FORMATS = (".csv", ".tsv", ".jsonl", ".ndjson", ".parquet", ".xlsx")


def format_of(path: Path) -> str:
    """The extension in lower case, without `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_rows(path: Path, columns: Columns, encoding: str = UTF8) -> Iterator[Row]:
    """Stream a table's rows. Every cell is text, so codes and ids keep their zeros.

    A row's `cells` hold the wanted columns that it has. A fault in one row is that row's
    `problem`; a fault that spoils the file raises InvalidInputError.
    """
    kind = format_of(path)
    with _opened(path) as stream:
        if kind in (".csv", ".tsv"):
            separator = "\t" if kind == ".tsv" else ","
            yield from read_delimited(_as_text(stream, encoding), columns, separator)
        elif kind in (".jsonl", ".ndjson"):
            # JSON escapes a note's line ends, and lines are found sooner when theirs may change.
            yield from read_json_lines(_as_text(stream, encoding, newline=None), columns)
        elif kind == ".parquet":
            from dxlens.io.parquet import read_parquet

            with _seekable(stream) as unpacked:
                yield from read_parquet(unpacked, columns)
        elif kind == ".xlsx":
            from dxlens.io.workbook import read_workbook

            with _seekable(stream) as unpacked:
                yield from read_workbook(unpacked, columns)
        else:
            raise InvalidInputError(
                f"its name does not say what it holds. A table ends in {', '.join(TABLE_FORMATS)}"
                " and a single note in .txt, with .gz after that if it is gzipped."
            )


def read_note(path: Path, encoding: str = UTF8) -> str:
    """A text file, or standard input for `-`. Line ends stay as they are, so offsets hold."""
    with _opened(path) as stream:
        text = _as_text(stream, encoding).read(limits.MAX_NOTE_CHARACTERS + 1)
        if len(text) > limits.MAX_NOTE_CHARACTERS:
            raise InvalidInputError(
                f"it is over the limit of {limits.MAX_NOTE_CHARACTERS:,} characters a note."
            )
        return text


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    """Open a file, and put its name in each failure to read it."""
    try:
        if path == STDIN:
            yield sys.stdin.buffer
        else:
            with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as stream:
                yield cast(IO[bytes], stream)
        return
    except InvalidInputError as error:
        cause = str(error)
    except UnicodeError:
        cause = (
            "it is not text in the expected encoding. Save it as UTF-8, or name its encoding, "
            "as in --encoding cp1252 or --encoding utf-16."
        )
    except (gzip.BadGzipFile, zlib.error, EOFError):
        cause = "it is not gzipped, or it is damaged or cut short."
    except OSError as error:
        cause = f"{error.strerror}."
    name = "standard input" if path == STDIN else path
    raise InvalidInputError(f"Cannot read {name}: {cause}") from None


def _as_text(stream: IO[bytes], encoding: str, newline: str | None = "") -> TextIO:
    try:
        return io.TextIOWrapper(stream, encoding, newline=newline)
    except LookupError:
        raise InvalidInputError(f"there is no text encoding named {encoding!r}.") from None


@contextmanager
def _seekable(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    """Parquet and xlsx are read from the end, and gzip goes back only by starting over."""
    if not isinstance(stream, gzip.GzipFile):
        yield stream
        return
    with tempfile.TemporaryFile() as unpacked:
        shutil.copyfileobj(stream, unpacked)
        unpacked.seek(0)
        yield unpacked
