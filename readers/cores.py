"""How many cores this process may really use."""

import math
import os
from contextlib import suppress
from pathlib import Path

_CGROUPS = Path("/sys/fs/cgroup")


def _quota() -> float:
    """A container's limit, in cores, under either version of Linux's control groups."""
    limits = [math.inf]
    with suppress(OSError):
        own = Path("/proc/self/cgroup").read_text().partition("0::/")[2].partition("\n")[0]
        folders = [_CGROUPS / own, *(_CGROUPS / parent for parent in Path(own).parents)]
        files = [[folder / "cpu.max"] for folder in folders]
        for names in [*files, [_CGROUPS / "cpu" / "cpu.cfs_quota_us", _CGROUPS / "cpu" / "cpu.cfs_period_us"]]:
            with suppress(OSError, ValueError):  # no limit is "max", or -1
                time, period = map(int, " ".join(name.read_text() for name in names).split())
                limits += [time / period] if time > 0 else []
    return min(limits)


def usable_cores() -> int:
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, math.ceil(min(allowed, _quota())))
