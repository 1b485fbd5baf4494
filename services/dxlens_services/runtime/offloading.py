"""Small work runs on the event loop, where it costs no thread hop. Large work must not."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Protocol, TypeVar

T = TypeVar("T")

# This much text takes a few milliseconds to parse or to read.
LARGE = 256 * 1024

_THREADS = ThreadPoolExecutor(2, "large-work")


class Runner(Protocol):
    def __call__(self, work: Callable[..., T], /, *arguments: Any) -> Awaitable[T]: ...


async def on_loop(work: Callable[..., T], /, *arguments: Any) -> T:
    return work(*arguments)


async def off_loop(work: Callable[..., T], /, *arguments: Any) -> T:
    return await asyncio.get_running_loop().run_in_executor(_THREADS, work, *arguments)


def runner_for(size: int) -> Runner:
    """`size` is in characters or bytes."""
    return on_loop if size <= LARGE else off_loop
