"""An answer as the rows of a table: one for each suggested code, in claim order."""

from dxlens.api.predictions import NoteError, Prediction

# The columns after `id` and those that are passed through.
COLUMNS: dict[str, type] = {
    "code": str,
    "title": str,
    "probability": float,
    "rank": int,
    "principal": bool,
    "poa": str,
    "severity": str,
    "hcc": str,
    "assertion": str,
    "evidence": str,
    "flags": str,
    "queries": str,
    "drg": str,
    "setting": str,
    "model_version": str,
    "code_set_version": str,
    "error": str,
}
_QUOTES = 3

FlatRow = tuple[object, ...]


def flat_rows(result: Prediction | NoteError) -> list[FlatRow]:
    """A note that could not be coded has one row, which holds only the error."""
    if isinstance(result, NoteError):
        return [(*[None] * (len(COLUMNS) - 1), result.error.message)]
    shared = _case_cells(result)
    return [
        (
            code.code,
            code.title,
            code.probability,
            rank,
            code.principal,
            code.poa,
            code.severity,
            "; ".join(code.hcc),
            code.assertion,
            "; ".join(list(dict.fromkeys(mention.text for mention in code.evidence))[:_QUOTES]),
            " ".join(flag.message for flag in (*code.flags, *result.flags)),
            " ".join(query.question for query in result.queries if query.code == code.code),
            *shared,
        )
        for rank, code in enumerate((code for code in result.codes if code.suggested), 1)
    ]


def row_of_no_code(result: Prediction) -> FlatRow:
    """So that a file of results accounts for every note."""
    flags = " ".join(flag.message for flag in result.flags)
    queries = " ".join(query.question for query in result.queries)
    return *[None] * list(COLUMNS).index("flags"), flags, queries, *_case_cells(result)


def kept_column_name(column: str) -> str:
    """The name of an input column among the results."""
    return f"input_{column}" if column.lower() in ("id", *COLUMNS) else column


def _case_cells(result: Prediction) -> FlatRow:
    drg = result.drg.code if result.drg else None
    return drg, result.setting, result.model_version, result.code_set_version, None
