"""One run of `dxlens predict`, and each place that its answers can go."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import click

from dxlens.api.encounters import EncounterRequest, notes_of
from dxlens.api.predictions import NoteError
from dxlens.cli.bulk.cases import CaseReader
from dxlens.cli.bulk.coding import Answers, BatchCoder, code_cases
from dxlens.cli.bulk.inputs import Input
from dxlens.cli.bulk.progress import Tally
from dxlens.cli.bulk.shards import Shard, claim_run, open_results
from dxlens.coder import Coder
from dxlens.io import flat
from dxlens.io.cases import Case
from dxlens.io.run_folder import recorded_run
from dxlens.io.skipped import Skipped
from dxlens.io.writer import write_table
from dxlens.plurals import count_of
from dxlens.tabular.answers import CodingOptions, answer_cases

_UPGRADE_NOTICE = (
    "An earlier release began this run, and its results stay as they are. The rest are coded by "
    "this release, and name their terminology_version."
)


@dataclass
class Run:
    coder: Coder
    inputs: Sequence[Input]
    reader: CaseReader
    options: CodingOptions
    shard: Shard
    workers: int

    def show(self) -> Tally:
        from rich.console import Console

        from dxlens.cli.display import printable, show_prediction

        console, tally = Console(), Tally()
        for case in self._cases():
            ((request, result),) = answer_cases(
                self.coder, [case], self.options, self.reader.documents
            )
            if isinstance(result, NoteError):
                click.echo(f"Error: {printable(result.error.message)}", err=True)
                tally.errors += 1
            elif request:
                notes = notes_of(request) if isinstance(request, EncounterRequest) else [request]
                show_prediction(console, {note.id: note.text for note in notes}, result)
            tally.cases += 1
        return tally

    def print_json(self) -> Tally:
        tally = Tally()
        answers = self._answers(self.options)
        _write(tally.count(answers, self._total(), bar=not sys.stdout.isatty()), sys.stdout.buffer)
        return tally

    def write_table(self, path: Path) -> Tally:
        keep, tally = self.reader.keep, Tally()
        header = dict.fromkeys(["id", *map(flat.kept_column_name, keep)], str) | flat.COLUMNS
        # Only suggested codes get a row, so no others need be ranked.
        answers = tally.count(self._answers(replace(self.options, top_k=0), keep), self._total())
        write_table(path, header, (row for batch in answers for row in batch.rows))
        click.echo(f"{path} holds the results of {count_of(tally.cases, 'note')}.", err=True)
        return tally

    def write_shard(self, folder: Path) -> Tally:
        # A wrong column name must not tie the folder to a run that cannot start.
        if all(each.path.is_file() or each.path.is_dir() for each in self.inputs):
            next(replace(self.reader, skipped=Skipped()).read(self.inputs), None)
        is_upgrade = "shards" in (run := recorded_run(folder)) and "terminology" not in run
        date = claim_run(folder, self.coder, self.inputs, self.reader, self.options, self.shard)
        with open_results(folder, self.shard) as (path, stream, done, errors):
            tally = Tally(done, errors)
            if stream:
                if done:
                    click.echo(f"Resuming after {count_of(done, 'note')}.", err=True)
                if is_upgrade:
                    click.echo(_UPGRADE_NOTICE, err=True)
                answers = self._answers(replace(self.options, date=date), done=done)
                _write(tally.count(answers, self._total()), stream)
        click.echo(f"{path} holds the results of {count_of(tally.cases, 'note')}.", err=True)
        return tally

    def _cases(self, done: int = 0) -> Iterator[Case]:
        number, total = self.shard
        return islice(self.reader.read(self.inputs), number + done * total, None, total)

    def _answers(
        self, options: CodingOptions, keep: Sequence[str] | None = None, done: int = 0
    ) -> Iterator[Answers]:
        return code_cases(BatchCoder(self.coder, options, keep), self._cases(done), self.workers)

    def _total(self) -> int | None:
        if any(each.is_table for each in self.inputs):
            return None
        return len(self.inputs[self.shard.number :: self.shard.total])


def _write(answers: Iterable[Answers], stream: BinaryIO) -> None:
    for batch in answers:
        stream.write(batch.lines)
        stream.flush()
