"""The steps' arrays to and from their messages. They travel as they are, so answers are equal."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from dxlens.api.generated import steps_pb2
from dxlens.api.notes import Note
from dxlens.nlp.reading import MENTION, TOKEN, Features, Reading

# Services score these at their start, so that no caller waits for a kernel to load.
WARM_UP = Note("Type 2 diabetes and hypertension. No fever. Family history of asthma.")
EMPTY_ROW = Features(np.empty(0, np.int32), np.empty(0, np.float32))


def pack(arrays: Iterable[NDArray[Any]], dtype: DTypeLike) -> list[bytes]:
    return [array.astype(dtype, copy=False).tobytes() for array in arrays]


def unpack(contents: Iterable[bytes], dtype: DTypeLike) -> list[NDArray[Any]]:
    # Numba would compile its kernels again for arrays that are read-only.
    return [np.frombuffer(bytearray(content), dtype) for content in contents]


def pack_notes(notes: Sequence[Note]) -> steps_pb2.Notes:
    message = steps_pb2.Notes()
    for note in notes:
        message.notes.add(text=note.text, setting=note.setting, all_mentions=note.all_mentions)
    return message


def unpack_notes(message: steps_pb2.Notes) -> list[Note]:
    notes: Iterable[Any] = message.notes
    return [Note(note.text, setting=note.setting, all_mentions=note.all_mentions) for note in notes]


def unpack_rows(rows: steps_pb2.Rows) -> list[Features]:
    return list(map(Features, unpack(rows.ids, "<i4"), unpack(rows.values, "<f4")))


def pack_readings(readings: Sequence[Reading]) -> steps_pb2.Readings:
    return steps_pb2.Readings(
        rows=steps_pb2.Rows(
            ids=pack((reading.features.ids for reading in readings), "<i4"),
            values=pack((reading.features.values for reading in readings), "<f4"),
        ),
        mentions=pack((reading.mentions for reading in readings), MENTION),
        wordings=pack((reading.wordings for reading in readings), MENTION),
        tokens=pack((reading.tokens for reading in readings), TOKEN),
    )


def unpack_readings(message: steps_pb2.Readings) -> list[Reading]:
    mentions, wordings = unpack(message.mentions, MENTION), unpack(message.wordings, MENTION)
    tokens = unpack(message.tokens, TOKEN)
    return list(map(Reading, unpack_rows(message.rows), mentions, wordings, tokens))
