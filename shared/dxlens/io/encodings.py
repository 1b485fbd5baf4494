"""Text as Windows and other systems save it: UTF-8, UTF-16 with a byte-order mark, or cp1252."""

import codecs
import io
from typing import IO, Any

_BLOCK_BYTES = 1 << 16


def detect_encoding(data: bytes) -> str:
    """Raises UnicodeError if the bytes are in none of the three."""
    from charset_normalizer import from_bytes

    # With a sample of one byte, the first encoding that fits all the data wins. Judged by how
    # tidy its text looks, UTF-8 with a few symbols in it loses to cp1252.
    found = from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=float("inf"),
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        preemptive_behaviour=False,
    ).best()
    if found is None:
        raise UnicodeError
    return "utf_8_sig" if found.encoding == "utf_8" else found.encoding


class Utf8Stream(io.RawIOBase):
    """A stream of text, read as UTF-8 whatever it is stored in.

    ASCII is the same in UTF-8 and cp1252, so the encoding is detected at the first block that is
    not ASCII, however far into a table that is.
    """

    def __init__(self, source: IO[bytes]) -> None:
        self._source = source
        self._decoder: codecs.IncrementalDecoder | None = None
        self._ready = io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not (count := self._ready.readinto(buffer)):
            block = self._source.read(_BLOCK_BYTES)
            self._ready = io.BytesIO(self._as_utf8(block))
            if not block:
                break
        return count

    def _as_utf8(self, block: bytes) -> bytes:
        if self._decoder is None:
            if block.isascii():
                return block
            # Two bytes of ASCII end a character in all three encodings.
            while not block[-2:].isascii() and (more := self._source.read(len(block) // 128 * 2)):
                block += more
            self._decoder = codecs.getincrementaldecoder(detect_encoding(block))()
        return self._decoder.decode(block, final=not block).encode()
