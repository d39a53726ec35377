"""Which of the system's cores are hyperthreads of one real core."""

from __future__ import annotations

from pathlib import Path


def physical(core: int) -> str:
    """The same for the hyperthreads of one core."""
    siblings = Path(f"/sys/devices/system/cpu/cpu{core}/topology/thread_siblings_list")
    return siblings.read_text() if siblings.is_file() else str(core)


def real_cores(ranked: list[int]) -> list[int]:
    """The first hyperthread of each, in the order given."""
    firsts = {physical(core): core for core in reversed(ranked)}
    return sorted(firsts.values(), key=ranked.index)


def real_cores_first(ranked: list[int]) -> list[int]:
    return list(dict.fromkeys(real_cores(ranked) + ranked))
