"""What travels to a Dask worker, which shares no files with the client: the suite and builds."""

from __future__ import annotations

import functools
import hashlib
import os
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..builds.build import Build
from ..builds.releases import Release, manifest
from ..suite.core.settings import Settings
from ..suite.core.task import Task


@dataclass(frozen=True)
class Parcel:
    """A build. A worker downloads a release itself, and is sent any other."""

    name: str
    version: str
    release: Release | None
    # Of its files, unless it is a release.
    checksum: str = ""

    @classmethod
    def of(cls, build: Build) -> Parcel:
        release = next((r for r in manifest() if r.release == build.name), None)
        checksum = "" if release else _checksum(_files(build.folder))
        return cls(build.name, build.version, release, checksum)


@dataclass(frozen=True)
class Kit:
    """All that a worker needs to start MXNet's processes, each under its key."""

    suite: dict[str, bytes]
    parcels: dict[str, Parcel]
    settings: Settings
    timeout: float


@dataclass(frozen=True)
class TaskName:
    """A task holds functions of the suite's, so it travels by name."""

    benchmark: str
    label: str
    spec: dict[str, Any] | None

    @classmethod
    def of(cls, task: Task) -> TaskName:
        return cls(task.benchmark, task.label, task.spec)


def make_kit(
    suite_dir: Path, builds: Mapping[str, Build], settings: Settings, timeout: float
) -> Kit:
    suite = {name: path.read_bytes() for name, path in _files(suite_dir)}
    return Kit(suite, {key: Parcel.of(build) for key, build in builds.items()}, settings, timeout)


def pack(build: Build, archive: Path) -> None:
    """Make a wheel of the build again."""
    with zipfile.ZipFile(
        archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
    ) as wheel:
        for name, path in _files(build.folder):
            wheel.write(path, name)


@functools.cache
def code_checksum() -> str:
    """Of this mxbench, but for the suite. Other code might measure or judge in another way."""
    files = _files(Path(__file__).parents[1])
    own = ((name, path) for name, path in files if not name.startswith("suite/"))
    return _checksum((name, path) for name, path in own if path.suffix == ".py")


def _files(folder: Path) -> Iterator[tuple[str, Path]]:
    """In a fixed order, without compiled Python and the cache's own marks."""
    for parent, children, names in os.walk(folder, followlinks=True):
        children[:] = sorted(child for child in children if child != "__pycache__")
        for path in sorted(Path(parent, name) for name in names):
            if path.is_file() and not (path.parent == folder and path.name.startswith(".")):
                yield path.relative_to(folder).as_posix(), path


def _checksum(files: Iterator[tuple[str, Path]]) -> str:
    whole = hashlib.sha256()
    for name, path in files:
        with path.open("rb") as file:
            whole.update(os.fsencode(name) + hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()[:16]
