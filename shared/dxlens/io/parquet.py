"""Parquet files."""

from collections.abc import Iterator, Mapping
from typing import IO

import pyarrow
import pyarrow.parquet

from dxlens.errors import InvalidInputError
from dxlens.io.rows import Columns, Row, cell_text

_BATCH_ROWS = 256
_BUFFER_BYTES = 1 << 20


def read_parquet(
    stream: IO[bytes], columns: Columns, partitions: Mapping[str, str]
) -> Iterator[Row]:
    """partitions: the columns that the part's folders name, as in `ward=3/part-0.parquet`."""
    try:
        # With a buffer, a column is read page by page and not a whole row group at once.
        table = pyarrow.parquet.ParquetFile(stream, buffer_size=_BUFFER_BYTES, pre_buffer=False)
        stored = table.schema_arrow.names
        header = [*stored, *(name for name in partitions if name not in stored)]
        if columns.missing(header):
            raise columns.not_found([header])
        names = {name: header[index] for name, index in columns.positions(header).items()}
        wanted = set(names.values()).intersection(stored)
        batches = table.iter_batches(_BATCH_ROWS, columns=wanted, use_threads=False)
        rows = ({**partitions, **row} for batch in batches for row in _with_text(batch).to_pylist())
        for number, row in enumerate(rows, 1):
            yield Row(f"row {number}", {name: cell_text(row[names[name]]) for name in names})
    except (pyarrow.ArrowException, OSError):
        raise InvalidInputError("it is not a Parquet file, or it is damaged.") from None


def _with_text(batch: pyarrow.RecordBatch) -> pyarrow.RecordBatch:
    """Hive and Impala store text as plain bytes."""
    binary = (pyarrow.binary(), pyarrow.large_binary())
    fields = [f.with_type(pyarrow.large_string()) if f.type in binary else f for f in batch.schema]
    return batch.cast(pyarrow.schema(fields))
