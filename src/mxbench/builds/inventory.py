"""Lists and removes the parts of the cache that can be downloaded or built again."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..errors import BuildError
from ..util.files import is_complete, remove_folder
from .build import Build, is_intact
from .cache import alone_with, cache_dir
from .git import git
from .releases import manifest

KINDS = ("wheels", "builds", "repositories", "indexes")


@dataclass(frozen=True)
class Item:
    kind: str
    folder: Path

    @property
    def name(self) -> str:
        """A release, a wheel's version, a commit and its command's hash, or a URL."""
        if self.kind == "wheels":
            for release in manifest():
                if release.sha256.startswith(self.folder.name):
                    return release.release
            with contextlib.suppress(OSError, json.JSONDecodeError, KeyError):
                return f"{Build.load('', self.folder).version}@{self.folder.name[:8]}"
        elif self.kind == "indexes":
            return f"history index {self.folder.name[:8]}"
        elif self.kind == "repositories":
            with contextlib.suppress(BuildError):
                return git(self.folder / "mirror.git", "config", "mxbench.label")
        return self.folder.name

    @property
    def state(self) -> str:
        """`in use`, `ready`, `failed` to build, or `incomplete`, which its next use mends."""
        with contextlib.suppress(OSError), alone_with(self.folder) as alone:
            if not alone:
                return "in use"
        if self.kind == "indexes":
            return "ready"
        if self.kind == "repositories":
            return "ready" if is_complete(self.folder / "mirror.git") else "incomplete"
        if is_complete(self.folder) and is_intact(self.folder):
            return "ready"
        return "failed" if any(log.suffix == ".failed" for log in self._logs) else "incomplete"

    @property
    def size(self) -> int:
        return sum(map(bytes_in, (self.folder, *self._logs)))

    def remove(self) -> bool:
        """False if a running command holds it."""
        with alone_with(self.folder) as alone:
            if alone:
                if self.kind == "repositories" and not self.folder.is_symlink():
                    remove_folder(self.folder / "mirror.git")
                remove_folder(self.folder)
                for log in self._logs:
                    log.unlink(missing_ok=True)
        return alone

    @property
    def _logs(self) -> list[Path]:
        logs = (cache_dir() / "build-logs").glob(f"{self.folder.name}.*")
        return list(logs) if self.kind == "builds" else []


def items() -> Iterator[Item]:
    for kind in KINDS:
        names = {path.name for path in (cache_dir() / kind).glob("*") if path.is_dir()}
        if kind == "builds":  # A build that failed has left only its log.
            names |= {log.stem for log in (cache_dir() / "build-logs").glob("*.log")}
        yield from (Item(kind, cache_dir() / kind / name) for name in sorted(names))


def bytes_in(path: Path) -> int:
    """What removing it would free, but for hard links. Files may vanish while it counts."""
    inside = () if path.is_symlink() else os.walk(path)
    total = 0
    for file in (path, *(Path(folder, name) for folder, _, names in inside for name in names)):
        with contextlib.suppress(OSError):
            total += os.lstat(file).st_size
    return total
