"""The one reader of users' files: CSV, TSV, JSONL, Parquet and xlsx, gzipped or not."""

import codecs
import gzip
import io
import os
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TextIO, cast
from urllib.parse import unquote

from dxlens.api import limits
from dxlens.errors import InvalidInputError
from dxlens.io.delimited import read_delimited
from dxlens.io.encodings import Utf8Stream
from dxlens.io.json_lines import read_json_lines
from dxlens.io.rows import Columns, Row

STDIN = Path("-")
TABLE_FORMATS = (".csv", ".tsv", ".jsonl", ".ndjson", ".parquet", ".xlsx")
JSON_LINES = (".jsonl", ".ndjson")


def format_of(path: Path) -> str:
    """The extension in lower case, without `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_rows(path: Path, columns: Columns, encoding: str | None = None) -> Iterator[Row]:
    """Stream the rows of a table, or of a folder of Parquet parts.

    Every cell is text, so codes and ids keep their zeros. A row's `cells` hold the wanted columns
    that it has. A fault in one row is that row's `problem`; a fault that spoils the file raises
    InvalidInputError.
    """
    if not path.is_dir():
        with _opened(path) as stream:
            yield from _rows(stream, format_of(path), columns, encoding)
        return

    from dxlens.io.parquet import read_parquet

    if not (parts := parquet_parts(path)):
        raise InvalidInputError(f"{path} is a folder, but not one of Parquet parts alone.")
    for part in parts:
        name = part.relative_to(path)
        partitions = dict(unquote(f).split("=", 1) for f in name.parent.parts if "=" in f)
        with _opened(part) as stream, _seekable(stream) as unpacked:
            for row in read_parquet(unpacked, columns, partitions):
                yield row._replace(place=f"{name}, {row.place}")


def read_rows_from(stream: IO[bytes], name: str, columns: Columns) -> Iterator[Row]:
    """`read_rows` for a table that is not on disk. The ending of `name` gives its format."""
    with _naming_failures(name):
        if name.lower().endswith(".gz"):
            stream = cast(IO[bytes], gzip.GzipFile(fileobj=stream))
        yield from _rows(stream, format_of(Path(name)), columns, None)


def parquet_parts(folder: Path) -> list[Path]:
    """The parts of a table as Spark writes it. Empty if the folder holds other files too."""
    parts = []
    for parent, folders, files in os.walk(folder):
        # Markers such as _SUCCESS, and checksums.
        folders[:] = (name for name in folders if not name.startswith(("_", ".")))
        for path in (Path(parent, name) for name in files if not name.startswith(".")):
            if path.name.startswith("_") and path.suffix in ("", ".json"):
                continue
            if format_of(path) != ".parquet":
                return []
            parts.append(path)
    return sorted(parts)


def read_bytes(path: Path) -> bytes:
    """A document, unzipped, or standard input for `-`."""
    with _opened(path) as stream:
        data = stream.read(limits.MAX_REQUEST_BYTES + 1)
        if len(data) > limits.MAX_REQUEST_BYTES:
            raise InvalidInputError(
                f"it is over the limit of {limits.MAX_REQUEST_BYTES >> 20} MB a document."
            )
        return data


def read_note(path: Path, encoding: str | None = None) -> str:
    """A text file. Line ends stay as they are, so offsets hold."""
    with _opened(path) as stream:
        text = _as_text(stream, encoding).read(limits.MAX_NOTE_CHARACTERS + 1)
        if len(text) > limits.MAX_NOTE_CHARACTERS:
            raise InvalidInputError(
                f"it is over the limit of {limits.MAX_NOTE_CHARACTERS:,} characters a note."
            )
        return text


def _rows(stream: IO[bytes], kind: str, columns: Columns, encoding: str | None) -> Iterator[Row]:
    if kind in (".csv", ".tsv"):
        separator = "\t" if kind == ".tsv" else ","
        yield from read_delimited(_as_text(stream, encoding), columns, separator)
    elif kind in JSON_LINES:
        # JSON escapes a note's line ends, and lines are found sooner when theirs may change.
        yield from read_json_lines(_as_text(stream, encoding, newline=None), columns)
    elif kind == ".parquet":
        from dxlens.io.parquet import read_parquet

        with _seekable(stream) as unpacked:
            yield from read_parquet(unpacked, columns, {})
    elif kind == ".xlsx":
        from dxlens.io.workbook import read_workbook

        with _seekable(stream) as unpacked:
            yield from read_workbook(unpacked, columns)
    else:
        raise InvalidInputError(
            f"its name does not say what it holds. A table ends in {', '.join(TABLE_FORMATS)}, "
            "with .gz after that if it is gzipped."
        )


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    with _naming_failures("standard input" if path == STDIN else str(path)):
        if path == STDIN:
            yield sys.stdin.buffer
        else:
            with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as stream:
                yield cast(IO[bytes], stream)


@contextmanager
def _naming_failures(name: str) -> Iterator[None]:
    """Put a file's name in each failure to read it."""
    kind = InvalidInputError
    try:
        yield
        return
    except InvalidInputError as error:
        kind, cause = type(error), str(error)
    except UnicodeError:
        cause = (
            "it is not text in one encoding throughout, or not in the one expected. Save it as "
            "UTF-8, or name its encoding, as in --encoding cp850."
        )
    except (gzip.BadGzipFile, zlib.error, EOFError):
        cause = "it is not gzipped, or it is damaged or cut short."
    except OSError as error:
        cause = f"{error.strerror}."
    raise kind(f"Cannot read {name}: {cause}") from None


def _as_text(stream: IO[bytes], encoding: str | None, newline: str | None = "") -> TextIO:
    if encoding is None:
        stream, encoding = io.BufferedReader(Utf8Stream(stream), 1 << 16), "utf-8"
    try:
        is_utf8 = codecs.lookup(encoding).name == "utf-8"
        return io.TextIOWrapper(stream, "utf-8-sig" if is_utf8 else encoding, newline=newline)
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
