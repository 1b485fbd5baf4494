"""The operational log: one JSON object a line on standard error, and never a note's text."""

import asyncio
import logging
import sys
import traceback
from datetime import UTC, datetime

import msgspec

from dxlens.errors import DxlensError

# Other libraries may quote what they were parsing, so only the place of their message is kept.
_QUOTABLE = ("dxlens", "uvicorn", "bentoml", "celery", "kombu")
_STANDARD_FIELDS = {*vars(logging.makeLogRecord({})), "message", "color_message", "data"}


class JsonFormatter(logging.Formatter):
    """Pass fields with `extra=`. Of an exception, the type and the frames are written."""

    def __init__(self, service: str) -> None:
        super().__init__()
        self._service = service

    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "service": self._service,
            "pid": record.process,
            "logger": record.name,
            "message": f"A message from {record.filename}:{record.lineno} was withheld.",
        }
        if record.name.startswith(_QUOTABLE):
            entry["message"] = record.getMessage().strip().partition("\n")[0]
        if record.name.startswith("dxlens"):
            entry |= {k: v for k, v in vars(record).items() if k not in _STANDARD_FIELDS}
        if record.exc_info and (error := record.exc_info[1]):
            entry["exception"] = type(error).__name__
            if isinstance(error, DxlensError):
                entry["cause"] = str(error)
            entry["frames"] = [
                f"{frame.f_globals.get('__name__')}:{line} {frame.f_code.co_name}"
                for frame, line in traceback.walk_tb(error.__traceback__)
            ]
        return msgspec.json.encode(entry, enc_hook=str).decode()


class ThrottledWarning:
    """One line a second at most, with a count, for what a flood would cause thousands of times."""

    def __init__(self, logger: str, message: str) -> None:
        self._log = logging.getLogger(logger)
        self._message = message
        self._count = 0

    def count(self) -> None:
        if not self._count:
            asyncio.get_running_loop().call_later(1, self._write)
        self._count += 1

    def _write(self) -> None:
        self._log.warning(self._message, extra={"count": self._count})
        self._count = 0


def log_as(service: str, level: str) -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(JsonFormatter(service))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    for name in ("dxlens", "dxlens_services"):
        logging.getLogger(name).setLevel(level.upper())
