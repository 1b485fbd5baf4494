"""Reads XHTML, RTF and PDF in child processes, under limits of memory and time.

A small file can inflate to gigabytes or keep a parser busy for hours, and only a process can be
stopped. Run as a program, this module is that child. It ends when its input closes.
"""

import asyncio
import os
import resource
import signal
import struct
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from contextlib import suppress

import msgspec

from dxlens.api.statuses import error_of
from dxlens.documents.formats import Extract, check_length, reader_of
from dxlens.errors import DxlensError, InvalidInputError, TooLargeError

MAX_SECONDS = 15
MAX_MEMORY_BYTES = 512 * 1024 * 1024
_PROCESSES = 3
_LENGTH = struct.Struct("<I")
_TOO_COSTLY = (
    f"Reading the attachment takes more than {MAX_SECONDS} seconds "
    f"or {MAX_MEMORY_BYTES >> 20} MB of memory."
)


class _Reply(msgspec.Struct):
    extract: Extract | None = None
    kind: str = ""
    message: str = ""


class ReaderProcesses:
    """Starts a child when the first attachment needs one, and keeps it for the next."""

    def __init__(self) -> None:
        self._idle: list[Process] = []
        self._slots = asyncio.Semaphore(_PROCESSES)

    async def read(self, data: bytes, content_type: str) -> Extract:
        async with self._slots:
            child = await self._take()
            try:
                reply = await _ask(child, msgspec.msgpack.encode((data, content_type)))
            except BaseException as error:
                with suppress(ProcessLookupError):
                    child.kill()
                if isinstance(error, asyncio.IncompleteReadError | ConnectionError):
                    raise TooLargeError(_TOO_COSTLY) from None
                raise
            self._idle.append(child)
        if reply.extract is None:
            raise error_of(reply.kind, reply.message)
        return reply.extract

    async def _take(self) -> Process:
        while self._idle:
            if (child := self._idle.pop()).returncode is None:
                return child
        # Parsers quote their input in warnings, so the child's stderr goes nowhere.
        command = (sys.executable, "-P", "-m", __name__)
        no_secrets = {name: value for name, value in os.environ.items() if "DXLENS" not in name}
        return await asyncio.create_subprocess_exec(
            *command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=no_secrets
        )


async def _ask(child: Process, request: bytes) -> _Reply:
    assert child.stdin and child.stdout
    child.stdin.writelines((_LENGTH.pack(len(request)), request))
    (length,) = _LENGTH.unpack(await child.stdout.readexactly(_LENGTH.size))
    return msgspec.msgpack.decode(await child.stdout.readexactly(length), type=_Reply)


def _answer(data: bytes, content_type: str) -> _Reply:
    try:
        extract = reader_of(content_type)(data, content_type)
        check_length(len(extract.text))
        return _Reply(extract)
    except DxlensError as error:
        return _Reply(None, error.kind, str(error))
    except MemoryError:
        return _Reply(None, TooLargeError.kind, _TOO_COSTLY)
    except Exception:
        return _Reply(None, InvalidInputError.kind, "The attachment is damaged.")


def _serve() -> None:
    # A core dump would put the note on disk.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # macOS has no such limit
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    while header := sys.stdin.buffer.read(_LENGTH.size):
        request = msgspec.msgpack.decode(sys.stdin.buffer.read(*_LENGTH.unpack(header)))
        signal.alarm(MAX_SECONDS)
        reply = msgspec.msgpack.encode(_answer(*request))
        signal.alarm(0)
        sys.stdout.buffer.write(_LENGTH.pack(len(reply)) + reply)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
