"""`dxlens predict`: code the notes in files, with no server."""

from __future__ import annotations

import gc
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dxlens.api import limits
from dxlens.api.statuses import SOME_NOTES_FAILED, status_of
from dxlens.cli import options
from dxlens.cli.options import option
from dxlens.errors import InvalidInputError
from dxlens.io.cores import usable_cores

if TYPE_CHECKING:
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
@option(
    "--min-probability",
    type=click.FloatRange(0, 1),
    help="Suggest only the codes that are at least this likely to be billed.",
)
@options.setting_option
@options.patient_options
@options.all_mentions_option
@options.note_column_options
@options.encounter_column_options
@option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="FILE|DIR",
    help="A .csv, .parquet or .xlsx file gets a row for each suggested code. A folder gets JSON "
    "lines, and the same command run again resumes there.",
)
@option(
    "--keep",
    metavar="NAME",
    multiple=True,
    help="An input column to copy into the --out file. May be repeated.",
)
@option(
    "--shard", "shard_text", metavar="I/N", default="0/1", help="Code only every Nth note, from I."
)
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
    keep: tuple[str, ...],
    encoding: str | None,
    shard_text: str,
    workers: int,
    **chosen: Any,
) -> None:
    """Suggest codes for the notes and encounters in FILES.

    A text, Markdown, HTML, RTF, PDF, DOCX, HL7 v2 or C-CDA file is a note, as is `-` (standard
    input). A CSV, TSV, JSONL, Parquet or xlsx file holds a note a row, in the columns `id` and
    `text`; a JSONL line with `notes` is an encounter. A folder stands for all of these below it.
    """
    _prepare_process()

    from dxlens.cli.bulk.cases import CaseReader
    from dxlens.cli.bulk.inputs import text_files_only
    from dxlens.cli.bulk.run import Run
    from dxlens.cli.bulk.shards import Shard, predates_whole_folders
    from dxlens.io.cases import NoteColumns
    from dxlens.io.private import check_not_input
    from dxlens.tabular.answers import CodingOptions

    shard, to_table = Shard.parse(shard_text), _is_table(out)
    if keep and not to_table:
        raise InvalidInputError("--keep needs --out with a .csv, .parquet or .xlsx file.")
    reader = CaseReader(options.take(chosen, NoteColumns), encoding, tuple(dict.fromkeys(keep)))
    inputs = text_files_only(files) if out and predates_whole_folders(out) else reader.find(files)
    if out:
        check_not_input(out, (file for each in inputs for file in (each.path, *each.files)))

    run = Run(_load(model), inputs, reader, CodingOptions(**chosen), shard, workers)
    if out:
        tally = run.write_table(out) if to_table else run.write_shard(out)
    else:
        tally = run.print_json() if as_json else run.show()

    for line in reader.skipped.lines():
        click.echo(line, err=True)
    bad_input = status_of(InvalidInputError()).exit_code
    if tally.errors:
        if tally.cases > 1 or out or as_json:
            click.echo(
                f"Error: {tally.errors:,} of {tally.cases:,} notes could not be coded.", err=True
            )
        sys.exit(SOME_NOTES_FAILED if tally.errors < tally.cases else bad_input)
    if not tally.cases and shard.total == 1:
        raise InvalidInputError("The input holds no note to code.")


def _is_table(out: Path | None) -> bool:
    from dxlens.io.writer import TABLE_ENDINGS

    if out is None or out.is_dir():
        return False
    if out.suffix.lower() in TABLE_ENDINGS:
        return True
    if out.exists():
        raise InvalidInputError(
            f"--out takes a folder, or a file that ends in {', '.join(TABLE_ENDINGS)}."
        )
    return False


def _prepare_process() -> None:
    # Coding multiplies no large matrices, and idle BLAS threads spin as NumPy is imported.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # What the imports and the model leave stays to the end, so collecting it would be wasted work.
    gc.set_threshold(100_000)


def _load(model: Path | None) -> Coder:
    from dxlens.coder import load

    coder = load(model)
    gc.freeze()
    return coder
