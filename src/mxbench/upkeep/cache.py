"""Lists and cleans the cache that all workspaces share."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..builds import inventory
from ..errors import UsageError


@dataclass(frozen=True)
class CacheEntry:
    kind: str
    name: str
    state: str
    bytes: int
    path: str


def list_cache() -> list[CacheEntry]:
    entries = [
        CacheEntry(item.kind, item.name, item.state, item.size, str(item.folder))
        for item in inventory.items()
    ]
    return sorted(entries, key=lambda entry: (inventory.KINDS.index(entry.kind), entry.name))


def clean_cache(names: Sequence[str] = ()) -> Iterator[tuple[str, int | None]]:
    """Remove the entries of these kinds or names, or all.

    Gives each one's name and the bytes freed, or None if a running command uses it.
    """
    named = {item: item.name for item in inventory.items()}
    if unknown := [name for name in names if name not in (*inventory.KINDS, *named.values())]:
        raise UsageError(f"The cache holds no {unknown[0]!r}: see `mxbench cache list`")
    for item, name in named.items():
        if not names or {item.kind, name} & set(names):
            size = item.size
            yield name, size if item.remove() else None
