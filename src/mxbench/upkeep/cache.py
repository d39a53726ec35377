"""Lists and removes the parts of the cache that can be downloaded or built again."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..builds.build import described, is_intact
from ..builds.cache import alone_with, bytes_in, cache_dir
from ..builds.git import git
from ..builds.releases import manifest
from ..errors import BuildError, UsageError
from ..util.files import is_complete, remove_folder

_KINDS = ("wheels", "builds", "repositories", "indexes", "bytecode")


@dataclass(frozen=True)
class CacheEntry:
    kind: str
    # A release, a wheel's version, a commit and its command's hash, or a URL.
    name: str
    # `in use`, `ready`, `failed` to build, or `incomplete`, which its next use mends.
    state: str
    bytes: int
    path: str


def list_cache() -> list[CacheEntry]:
    entries = []
    for kind in _KINDS:
        folders = {path for path in (cache_dir() / kind).glob("*") if path.is_dir()}
        if kind == "builds":  # A build that failed has left only its log.
            folders |= {cache_dir() / kind / log.stem for log in _logs("*")}
        for name, folder in sorted((_name(kind, folder), folder) for folder in folders):
            size = sum(map(bytes_in, (folder, *_logs(folder.name))))
            entries.append(CacheEntry(kind, name, _state(kind, folder), size, str(folder)))
    return entries


def clean_cache(names: Sequence[str] = ()) -> Iterator[tuple[str, int | None]]:
    """Remove the entries of these kinds or names, or all.

    Gives each one's name and the bytes freed, or None if a running command uses it.
    """
    entries = list_cache()
    if unknown := set(names) - {*_KINDS, *(entry.name for entry in entries)}:
        raise UsageError(f"The cache holds no {min(unknown)!r}: see `mxbench cache list`")
    for entry in entries:
        if not names or {entry.kind, entry.name} & set(names):
            yield entry.name, entry.bytes if _remove(Path(entry.path)) else None


def _name(kind: str, folder: Path) -> str:
    if kind == "wheels":
        for release in manifest():
            if release.sha256.startswith(folder.name):
                return release.release
        if version := described("", folder).get("version"):
            return f"{version}@{folder.name[:8]}"
    elif kind == "repositories":
        with contextlib.suppress(BuildError):
            return git(folder / "mirror.git", "config", "mxbench.label")
    return f"history index {folder.name[:8]}" if kind == "indexes" else folder.name


def _state(kind: str, folder: Path) -> str:
    with contextlib.suppress(OSError), alone_with(folder) as alone:
        if not alone:
            return "in use"
    is_build = is_complete(folder) and is_intact(folder)
    if kind in ("indexes", "bytecode") or is_build or is_complete(folder / "mirror.git"):
        return "ready"
    return "failed" if any(log.suffix == ".failed" for log in _logs(folder.name)) else "incomplete"


def _remove(folder: Path) -> bool:
    with alone_with(folder) as alone:
        if alone:
            if not folder.is_symlink():
                remove_folder(folder / "mirror.git")
            remove_folder(folder)
            for log in _logs(folder.name):
                log.unlink(missing_ok=True)
    return alone


def _logs(build: str) -> list[Path]:
    return list((cache_dir() / "build-logs").glob(f"{build}.*"))
