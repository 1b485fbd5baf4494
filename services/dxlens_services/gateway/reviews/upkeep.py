"""The worklist's background work. A database that is down is in the log, and is tried again."""

import asyncio
import contextlib
import logging
import time
from datetime import UTC, datetime, timedelta

from dxlens.errors import DxlensError
from dxlens_services.gateway.reviews.database import Database
from dxlens_services.gateway.reviews.store import Store
from dxlens_services.runtime.offloading import Runner

log = logging.getLogger(__name__)

_SHORTEST_PAUSE_SECONDS = 2
_LONGEST_EXPIRY_PAUSE_SECONDS = 600
# A scrub holds up the worklist, so it gets no more than this share of the time.
_SCRUB_SHARE = 0.01


async def expire_for_ever(database: Database, kept: timedelta, run: Runner) -> None:
    """Delete each review once `kept` has passed since its export. Zero keeps them all."""
    pause = max(_SHORTEST_PAUSE_SECONDS, min(kept.total_seconds(), _LONGEST_EXPIRY_PAUSE_SECONDS))
    expire = Store(database).expire
    while kept:
        with contextlib.suppress(DxlensError):
            while database.exists and (expired := await run(expire, datetime.now(UTC) - kept)):
                log.info("Exported reviews expired.", extra={"reviews": expired})
        await asyncio.sleep(pause)


async def scrub_for_ever(database: Database, run: Runner) -> None:
    pause: float = _SHORTEST_PAUSE_SECONDS
    while True:
        await asyncio.sleep(pause)
        started = time.monotonic()
        with contextlib.suppress(DxlensError):
            await run(database.scrub)
        pause = max(_SHORTEST_PAUSE_SECONDS, (time.monotonic() - started) / _SCRUB_SHARE)
