"""How much processor time a container is allowed, which is less than the cores that it sees."""

import math
from contextlib import suppress
from pathlib import Path

CGROUP = Path("/sys/fs/cgroup")
# Each gives a quota and then a period, in version 2 of cgroups and in version 1.
_LAYOUTS = (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"])


def cpu_quota() -> int | None:
    """In cores, rounded up. None with no limit, which is written as "max" or -1."""
    for names in _LAYOUTS:
        with suppress(OSError, ValueError):
            quota, period = map(int, " ".join((CGROUP / n).read_text() for n in names).split())
            if quota > 0:
                return math.ceil(quota / period)
    return None
