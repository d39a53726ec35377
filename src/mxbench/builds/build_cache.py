"""Builds of commits, kept up to a size. The least recently used go first, and none while in use."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable
from pathlib import Path

from pydantic import NonNegativeFloat, TypeAdapter

from ..errors import UsageError
from ..util.files import remove_folder
from .build import Build, cached
from .cache import alone_with, bytes_in, cache_dir

_DEFAULT_GIGABYTES = 20.0
_SIZE = ".bytes"


class BuildCache:
    def __init__(self) -> None:
        self.folder = cache_dir() / "builds"
        limit = os.environ.get("MXBENCH_BUILD_CACHE_GB") or _DEFAULT_GIGABYTES
        try:
            self._most_bytes = TypeAdapter(NonNegativeFloat).validate_python(limit) * 1e9
        except ValueError:
            message = f"MXBENCH_BUILD_CACHE_GB must be a number of gigabytes, not {limit!r}"
            raise UsageError(message) from None

    def get(self, key: str, name: str, fill: Callable[[Path], None]) -> Build:
        """The build, which `fill` lays out if need be. It stays for as long as the object lives."""

        def fill_and_weigh(folder: Path) -> None:
            fill(folder)
            (folder / _SIZE).write_text(str(bytes_in(folder)))

        build = cached(name, self.folder / key, fill_and_weigh, on_release=self._trim)
        (build.folder / _SIZE).touch()
        self._trim()
        return build

    def _trim(self) -> None:
        entries = []
        for path in self.folder.glob(f"*/{_SIZE}"):
            with contextlib.suppress(OSError, ValueError):  # Another process is removing it.
                entries.append((path.stat().st_mtime_ns, int(path.read_text()), path.parent))
        total = sum(size for _, size, _ in entries)
        # The latest stays whatever its size: it may have taken an hour.
        for _, size, folder in sorted(entries)[:-1]:
            if total > self._most_bytes:
                with alone_with(folder) as alone:
                    if alone:
                        remove_folder(folder)
                        total -= size
