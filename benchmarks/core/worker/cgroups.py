"""The limits of this process's control groups, of either version and at any depth."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator
from pathlib import Path

_ROOT = Path("/")


def memory_bytes(root: Path = _ROOT) -> int | None:
    limits = _numbers(root, "memory", ["memory.max"], ["memory.limit_in_bytes"])
    return min((limit for (limit,) in limits), default=None)


def cores(root: Path = _ROOT) -> int | None:
    """How many cores the process may keep busy without being throttled."""
    limits = _numbers(root, "cpu", ["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"])
    return min((max(1, quota // period) for quota, period in limits), default=None)


def _numbers(root: Path, controller: str, *versions: list[str]) -> Iterator[list[int]]:
    """The numbers in each version's files, of each group that has a limit."""
    for group in _groups(root, controller):
        for names in versions:
            with contextlib.suppress(OSError):
                words = [word for name in names for word in (group / name).read_text().split()]
                if words and all(map(str.isdigit, words)):
                    yield list(map(int, words))


@functools.cache
def _groups(root: Path, controller: str) -> list[Path]:
    """The process's own and all above it. A container sees its own group at the top."""
    groups = []
    with contextlib.suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                own, top = Path(path.lstrip("/")), root / "sys/fs/cgroup" / controllers
                groups += [top / group for group in (own, *own.parents)]
    return groups
