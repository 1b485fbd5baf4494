"""How many cores this process may use."""

import math
import os
from pathlib import Path

_QUOTA = Path("/sys/fs/cgroup/cpu.max")


def usable_cores() -> int:
    """A container sees all of its host's cores, so its CPU limit counts too."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    quota, period = _QUOTA.read_text().split() if _QUOTA.exists() else ("max", "")
    return min(cores or 1, math.ceil(int(quota) / int(period))) if quota.isdigit() else cores or 1
