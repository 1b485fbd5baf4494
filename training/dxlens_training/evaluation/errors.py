"""The table of an evaluation's errors, each with the words behind it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from dxlens.api.encounters import notes_of
from dxlens.errors import InvalidInputError
from dxlens.io.private import check_not_input
from dxlens.io.writer import TABLE_ENDINGS, write_table
from dxlens.terminology.code_set import CodeSet
from dxlens_training.evaluation.outcomes import Fate, Outcome

_COLUMNS = {
    "id": str,
    "error": str,
    "code": str,
    "title": str,
    "probability": float,
    "reason": str,
    "rules": str,
    "evidence": str,
    "billed": str,
}
_CONTEXT = 40


def check_errors_file(path: Path, data: Path) -> None:
    """Find out now, and not after the scoring."""
    if path.suffix.lower() not in TABLE_ENDINGS:
        raise InvalidInputError(f"--errors must end in one of {', '.join(TABLE_ENDINGS)}.")
    check_not_input(path, [data])


def write_errors(path: Path, outcomes: Sequence[Outcome], code_set: CodeSet) -> None:
    rows = (row for outcome in outcomes for row in _rows(outcome, code_set))
    write_table(path, _COLUMNS, rows)


def _rows(outcome: Outcome, code_set: CodeSet) -> Iterator[list[object]]:
    record = outcome.record
    texts = {note.id: note.text for note in notes_of(record.encounter())}
    wrong = [("wrong", f) for code, f in outcome.suggested.items() if code not in record.labels]
    missed = [
        ("missed", outcome.withheld.get(code) or _not_found(code, code_set))
        for code in record.labels
        if code not in outcome.suggested
    ]
    for error, fate in wrong + missed:
        quotes = (_in_context(texts[each.note], each.start, each.end) for each in fate.evidence)
        rules = " ".join(name for name, _ in fate.rules)
        cells = fate.code, fate.title, fate.probability, fate.reason, rules, " | ".join(quotes)
        yield [record.id, error, *cells, " ".join(record.labels)]


def _not_found(code: str, code_set: CodeSet) -> Fate:
    position = code_set.position(code)
    return Fate(
        code, "" if position is None else code_set.title(position), None, "not_found", (), []
    )


def _in_context(text: str, start: int, end: int) -> str:
    before, after = text[max(0, start - _CONTEXT) : start], text[end : end + _CONTEXT]
    return " ".join(f"{before}[{text[start:end]}]{after}".split())
