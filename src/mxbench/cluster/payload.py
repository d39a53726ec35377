"""What travels to a Dask worker, which shares no files with the client: the suite and builds."""

from __future__ import annotations

import functools
import hashlib
import os
import re
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..builds.build import Build
from ..builds.releases import Release, manifest
from ..engine.target import Target
from ..errors import UsageError


@dataclass(frozen=True)
class RemoteBuild:
    """A build. A worker downloads a release itself, and is sent any other."""

    name: str
    version: str
    release: Release | None
    # Of its files, unless it is a release.
    checksum: str = ""

    @classmethod
    def of(cls, build: Build) -> RemoteBuild:
        if build.in_place:
            raise UsageError(f"{build.name} lies on this machine only. A cluster needs its wheel.")
        release = next((r for r in manifest() if r.release == build.name), None)
        checksum = "" if release else _checksum(_files(build.folder))
        return cls(build.name, build.version, release, checksum)


@dataclass(frozen=True)
class Payload:
    """All that a worker needs to make the client's targets again, each under its key."""

    suite: dict[str, bytes]
    builds: dict[str, RemoteBuild]
    # The fields of each target, but for its build and its suite's folder.
    options: dict[str, dict[str, Any]]

    @classmethod
    def of(cls, targets: Mapping[str, Target]) -> Payload:
        files = _files(next(iter(targets.values())).suite_dir)
        return cls(
            {name: path.read_bytes() for name, path in files},
            {key: RemoteBuild.of(target.build) for key, target in targets.items()},
            {
                key: {k: v for k, v in vars(target).items() if k not in ("build", "suite_dir")}
                for key, target in targets.items()
            },
        )


def pack(build: Build, archive: Path) -> None:
    """Make a wheel of the build again."""
    with zipfile.ZipFile(
        archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
    ) as wheel:
        for name, path in _files(build.folder):
            wheel.write(path, name)


@functools.cache
def code_checksum() -> str:
    """Of this mxbench, without the declarations. Other code might judge in another way."""
    files = _files(Path(__file__).parents[1])
    own = ((name, path) for name, path in files if not re.match("suite/(?!core/)", name))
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
