"""Reads many notes on several cores."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from dxlens.io.cores import usable_cores

Result = TypeVar("Result")

_BATCH = 64
# The kernels release the GIL, but more threads than this would queue for it between them.
_MOST_THREADS = 4


def map_texts(read: Callable[[str], Result], texts: Sequence[str]) -> Iterator[Result]:
    """`map` on threads. Unlike `Executor.map` it works only a little ahead, which bounds memory."""
    threads = min(usable_cores(), _MOST_THREADS)
    ahead: deque[Future[list[Result]]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for at in range(0, len(texts), _BATCH):
            ahead.append(pool.submit(list, map(read, texts[at : at + _BATCH])))
            if len(ahead) > 2 * threads:
                yield from ahead.popleft().result()
        for batch in ahead:
            yield from batch.result()
