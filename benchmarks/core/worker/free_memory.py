"""How much memory there is for inputs and workers."""

from __future__ import annotations

from pathlib import Path

from . import cgroups
from .runtime import Unsupported


def free_bytes() -> int:
    """Within a container's limit, if there is one."""
    lines = Path("/proc/meminfo").read_text().splitlines()
    free = next(int(line.split()[1]) << 10 for line in lines if line.startswith("MemAvailable"))
    return min(free, cgroups.memory_bytes() or free)


def require_free(needed: int) -> None:
    free = free_bytes()
    if needed > free:
        raise Unsupported(
            f"needs {needed / 2**30:.1f} GiB of memory, and {free / 2**30:.1f} GiB is free"
        )
