"""Counts by diagnosis code, published in steps so that the metrics do not show one patient's."""

import collections
from collections.abc import Iterable
from functools import cache
from threading import Lock

from prometheus_client import Counter

STEP = 20

Labels = tuple[str, ...]


class SteppedCounter:
    """Holds counts back until they cover `STEP` answers. A stop drops what is still held back."""

    def __init__(self, counter: Counter) -> None:
        self._series = cache(counter.labels)
        self._pending: collections.Counter[Labels] = collections.Counter()
        self._answers = 0
        self._lock = Lock()

    def count(self, labels: Iterable[Labels]) -> None:
        """Add all that one answer, or one other event about a patient, counts for."""
        with self._lock:
            self._pending.update(labels)
            self._answers += 1
            if self._answers >= STEP:
                for values, count in self._pending.items():
                    self._series(*values).inc(count)
                self._pending.clear()
                self._answers = 0
