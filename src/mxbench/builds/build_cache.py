"""Builds of commits, kept up to a size. The least recently used go first, and none while in use."""

from __future__ import annotations

import contextlib
import math
import os
from collections.abc import Callable
from pathlib import Path

from ..errors import UsageError
from ..util.files import remove_folder
from .build import Build, cached
from .cache import alone_with, cache_dir

_DEFAULT_GIGABYTES = 20.0
_SIZE = ".bytes"


class BuildCache:
    def __init__(self) -> None:
        self._folder = cache_dir() / "builds"
        self._most_bytes = _limit()

    def folder(self, key: str) -> Path:
        return self._folder / key

    def get(self, key: str, name: str, fill: Callable[[Path], None]) -> Build:
        """The build, which `fill` lays out if need be. It stays for as long as the object lives."""
        folder = self.folder(key)

        def fill_and_weigh(folder: Path) -> None:
            fill(folder)
            size = sum(path.lstat().st_size for path in folder.rglob("*"))
            (folder / _SIZE).write_text(str(size))

        build = cached(name, folder, fill_and_weigh, on_release=self._trim, is_compiled_here=True)
        (folder / _SIZE).touch()
        self._trim()
        return build

    def _trim(self) -> None:
        entries = []
        for path in self._folder.glob(f"*/{_SIZE}"):
            with contextlib.suppress(OSError, ValueError):  # Another process is removing it.
                entries.append((path.stat().st_mtime_ns, int(path.read_text()), path.parent))
        total = sum(size for _, size, _ in entries)
        # The latest stays whatever its size: it may have taken an hour.
        for _, size, folder in sorted(entries)[:-1]:
            if total > self._most_bytes and _remove_if_unused(folder):
                total -= size


def _remove_if_unused(folder: Path) -> bool:
    with alone_with(folder) as alone:
        if alone:
            remove_folder(folder)
    return alone


def _limit() -> float:
    text = os.environ.get("MXBENCH_BUILD_CACHE_GB")
    try:
        gigabytes = float(text or _DEFAULT_GIGABYTES)
    except ValueError:
        gigabytes = math.nan
    if not gigabytes >= 0:
        raise UsageError(f"MXBENCH_BUILD_CACHE_GB must be a number of gigabytes, not {text!r}")
    return gigabytes * 1e9
