"""Reads documents in child processes, under limits of memory and time.

A small file can inflate to gigabytes or keep a parser busy for hours, and only a process can be
stopped. Run as a program, this module is that child. It ends when its input closes.
"""

from __future__ import annotations

import os
import resource
import signal
import struct
import subprocess
import sys
import weakref
from contextlib import suppress
from subprocess import DEVNULL, PIPE
from typing import TYPE_CHECKING, Any

import msgspec

from dxlens.api.documents import Document, DocumentList
from dxlens.api.statuses import error_of
from dxlens.documents.formats import PLAIN_FORMATS, as_one, document_format, read_documents
from dxlens.errors import DxlensError, InvalidInputError, TooLargeError

if TYPE_CHECKING:
    from asyncio import Semaphore
    from asyncio.subprocess import Process

MAX_SECONDS = 15
MAX_MEMORY_BYTES = 512 * 1024 * 1024
_PROCESSES = 3
_COMMAND = (sys.executable, "-P", "-m", __name__)
_LENGTH = struct.Struct("<I")
_TOO_COSTLY = (
    f"Reading the document takes more than {MAX_SECONDS} seconds "
    f"or {MAX_MEMORY_BYTES >> 20} MB of memory."
)


class _Reply(msgspec.Struct):
    found: DocumentList | None = None
    kind: str = ""
    message: str = ""


class ReaderProcess:
    """For one thread. Starts a child when a document first needs one, and keeps it until let go."""

    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None
        self._owner = 0

    def read_all(self, data: bytes, content_type: str = "") -> DocumentList:
        if document_format(data, content_type) in PLAIN_FORMATS:
            return read_documents(data, content_type)
        # A forked worker must not talk to its parent's child.
        if self._child is None or self._owner != os.getpid() or self._child.poll() is not None:
            self._child, self._owner = subprocess.Popen(_COMMAND, **_child_settings()), os.getpid()
            weakref.finalize(self, _stop, self._child, self._owner)
        child = self._child
        assert child.stdin and child.stdout
        try:
            child.stdin.writelines(_request(data, content_type))
            child.stdin.flush()
            (length,) = _LENGTH.unpack(child.stdout.read(_LENGTH.size))
        except (BrokenPipeError, struct.error):
            child.wait()
            raise TooLargeError(_TOO_COSTLY) from None
        return _result(child.stdout.read(length))


def _stop(child: subprocess.Popen[bytes], owner: int) -> None:
    if owner == os.getpid():
        with suppress(BrokenPipeError), child:
            child.kill()


class ReaderProcesses:
    """The same for an event loop, with a few children at once."""

    def __init__(self) -> None:
        self._idle: list[Process] = []
        self._slots: Semaphore | None = None

    async def read(self, data: bytes, content_type: str = "") -> Document:
        return as_one(await self.read_all(data, content_type))

    async def read_all(self, data: bytes, content_type: str = "") -> DocumentList:
        # The children and the command line start sooner without it.
        import asyncio

        if document_format(data, content_type) in PLAIN_FORMATS:
            return read_documents(data, content_type)
        self._slots = self._slots or asyncio.Semaphore(_PROCESSES)
        async with self._slots:
            self._idle = [child for child in self._idle if child.returncode is None]
            if self._idle:
                child = self._idle.pop()
            else:
                child = await asyncio.create_subprocess_exec(*_COMMAND, **_child_settings())
            assert child.stdin and child.stdout
            try:
                child.stdin.writelines(_request(data, content_type))
                (length,) = _LENGTH.unpack(await child.stdout.readexactly(_LENGTH.size))
                reply = await child.stdout.readexactly(length)
            except BaseException as error:
                with suppress(ProcessLookupError):
                    child.kill()
                if isinstance(error, asyncio.IncompleteReadError | ConnectionError):
                    raise TooLargeError(_TOO_COSTLY) from None
                raise
            self._idle.append(child)
        return _result(reply)


# A gateway's routes share these children, so the limits hold for all of them together.
READERS = ReaderProcesses()


def _child_settings() -> dict[str, Any]:
    no_secrets = {name: value for name, value in os.environ.items() if "DXLENS" not in name}
    # Parsers quote their input in warnings, so the child's stderr goes nowhere.
    return {"stdin": PIPE, "stdout": PIPE, "stderr": DEVNULL, "env": no_secrets}


def _request(data: bytes, content_type: str) -> tuple[bytes, bytes]:
    request = msgspec.msgpack.encode((data, content_type))
    return _LENGTH.pack(len(request)), request


def _result(content: bytes) -> DocumentList:
    reply = msgspec.msgpack.decode(content, type=_Reply)
    if reply.found is None:
        raise error_of(reply.kind, reply.message)
    return reply.found


def _answer(data: bytes, content_type: str) -> _Reply:
    try:
        return _Reply(read_documents(data, content_type))
    except DxlensError as error:
        return _Reply(None, error.kind, str(error))
    except MemoryError:
        return _Reply(None, TooLargeError.kind, _TOO_COSTLY)
    except Exception:
        return _Reply(None, InvalidInputError.kind, "The document is damaged.")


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
