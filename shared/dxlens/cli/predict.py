"""`dxlens predict`: code the notes in files, with no server."""

from __future__ import annotations

import gc
import os
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from dxlens.api import limits
from dxlens.api.statuses import SOME_NOTES_FAILED, status_of
from dxlens.cli import options
from dxlens.cli.options import option
from dxlens.errors import InvalidInputError
from dxlens.io.cores import usable_cores

if TYPE_CHECKING:
    from dxlens.api.notes import Note
    from dxlens.api.predictions import NoteError
    from dxlens.cli.bulk.coding import Answers
    from dxlens.cli.bulk.notes import NoteOptions
    from dxlens.cli.bulk.shards import Shard
    from dxlens.coder import Coder


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(allow_dash=True, path_type=Path))
@options.model_option
@options.json_option
@option(
    "--top-k",
    type=click.IntRange(0, limits.MAX_TOP_K),
    default=10,
    help="After the suggested codes, list the next best up to this many.",
)
@options.setting_option
@options.all_mentions_option
@options.note_column_options
@option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write JSON lines into this folder. Run the same command again to resume.",
)
@option("--shard", "share", metavar="I/N", default="0/1", help="Code only every Nth note, from I.")
@click.option(
    "--workers",
    type=click.IntRange(min=1),
    default=usable_cores,
    help="Processes for a long input with --json or --out.  [default: one a core]",
)
def predict(
    files: tuple[Path, ...],
    model: Path | None,
    as_json: bool,
    out: Path | None,
    share: str,
    workers: int,
    **note_options: Any,
) -> None:
    """Suggest codes for the notes in FILES.

    A .txt file is one note, as is `-` (standard input), and a folder stands for its .txt files.
    A CSV, TSV, JSONL, Parquet or xlsx file holds a note a row, in the columns `id` and `text`.
    """
    from dxlens.cli.bulk.notes import NoteOptions, note_files

    paths, shard, chosen = note_files(files), _parse_shard(share), NoteOptions(**note_options)

    coder = _load(model)

    from dxlens.cli.bulk.coding import code_notes

    if out:
        notes, errors = _write_shard(coder, paths, chosen, shard, workers, out)
    elif as_json:
        answers = code_notes(coder, _notes_of(paths, chosen, shard), workers)
        notes, errors = _write(answers, sys.stdout.buffer)
    else:
        notes, errors = _show(coder, _notes_of(paths, chosen, shard))
    if errors:
        if notes > 1 or out or as_json:
            click.echo(f"Error: {errors:,} of {notes:,} notes could not be coded.", err=True)
        sys.exit(SOME_NOTES_FAILED if errors < notes else status_of(InvalidInputError()).exit_code)


def _load(model: Path | None) -> Coder:
    # Coding multiplies no large matrices, and idle BLAS threads spin as NumPy is imported.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # What the imports and the model leave stays to the end, so collecting it would be wasted work.
    gc.set_threshold(100_000)

    from dxlens.coder import load

    coder = load(model)
    gc.freeze()
    return coder


def _parse_shard(share: str) -> Shard:
    from dxlens.cli.bulk.shards import Shard

    match = re.fullmatch(r"(\d{1,5})/([1-9]\d{0,4})", share)
    if not match or int(match[1]) > int(match[2]):
        raise InvalidInputError("--shard is written I/N, as in 0/4, with I from 0 to N-1.")
    # N/N is 0/N, so that schedulers that count from 1 cover every note once too.
    return Shard(int(match[1]) % int(match[2]), int(match[2]))


def _notes_of(
    paths: list[Path], chosen: NoteOptions, shard: Shard, done: int = 0
) -> Iterator[Note | NoteError]:
    from dxlens.cli.bulk.notes import read_notes

    return islice(read_notes(paths, chosen), shard.number + done * shard.total, None, shard.total)


def _write(answers: Iterable[Answers], stream: BinaryIO) -> tuple[int, int]:
    notes = errors = 0
    for batch in answers:
        stream.write(batch.lines)
        stream.flush()
        notes, errors = notes + batch.notes, errors + batch.errors
    return notes, errors


def _write_shard(
    coder: Coder, paths: list[Path], chosen: NoteOptions, shard: Shard, workers: int, out: Path
) -> tuple[int, int]:
    from dxlens.cli.bulk.coding import code_notes
    from dxlens.cli.bulk.notes import read_notes
    from dxlens.cli.bulk.shards import fingerprint, open_results
    from dxlens.io.run_folder import claim_folder

    run = {"model": coder.bundle.version, "input": fingerprint(paths), "shards": shard.total}
    # A wrong column name must not tie the folder to a run that cannot start.
    next(read_notes(paths, chosen))
    claim_folder(out, run | asdict(chosen))
    with open_results(out, shard) as (path, stream, notes, errors):
        if stream:
            if notes:
                click.echo(f"Resuming after {notes:,} notes.", err=True)
            rest = _notes_of(paths, chosen, shard, done=notes)
            more_notes, more_errors = _write(code_notes(coder, rest, workers), stream)
            notes, errors = notes + more_notes, errors + more_errors
    click.echo(f"{path} holds the results of {notes:,} notes.", err=True)
    return notes, errors


def _show(coder: Coder, notes: Iterable[Note | NoteError]) -> tuple[int, int]:
    from rich.console import Console

    from dxlens.api.notes import Note
    from dxlens.api.predictions import NoteError
    from dxlens.cli.display import printable, show_prediction

    console = Console()
    count = errors = 0
    for note in notes:
        result = coder.predict_batch([note])[0]
        if isinstance(result, NoteError):
            click.echo(f"Error: {printable(result.error.message)}", err=True)
            errors += 1
        elif isinstance(note, Note):
            show_prediction(console, note.text, result)
        count += 1
    return count, errors
