"""Wheels: downloaded once, verified, and unpacked in the cache."""

from __future__ import annotations

import hashlib
import os
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from packaging.utils import InvalidWheelFilename, parse_wheel_filename
from packaging.version import Version

from ..errors import BuildError, UsageError
from ..util import disk, process
from ..util.console import notice
from .build import Build, cached, described, inspect
from .cache import cache_dir
from .interpreter import PYTHON_VERSION, mxnet_python
from .needs import python_for, pythons_for

# RuntimeError means an unknown compression or a password.
_SIGNS_OF_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)
_SIGNS_OF_A_REPEATED_NAME = (FileExistsError, IsADirectoryError, NotADirectoryError)


def is_path(ref: str) -> bool:
    return ref.lower().endswith(".whl")


def from_checksum(name: str, sha256: str, find: Callable[[], Path]) -> Build:
    """The wheel with this checksum. `find` gives its file, if the cache lacks it."""
    return cached(name, _folder(sha256, name), lambda folder: unpack(find(), folder))


def from_file(wheel: Path) -> Build:
    if not wheel.is_file():
        raise UsageError(f"There is no wheel at {wheel}")
    return from_checksum(wheel.name, checksum(wheel), lambda: wheel)


def from_index(name: str, requirement: str, sha256: str | None) -> Build:
    """A wheel from the package index that the user's pip is set up for.

    With no checksum, pip's own check of the download must do.
    """

    def fill(folder: Path) -> None:
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            unpack(_download_whole(requirement, sha256, Path(scratch)), folder)

    key = sha256 or hashlib.sha256(requirement.encode()).hexdigest()
    return cached(name, _folder(key), fill)


def newest_from_index(requirement: str) -> Build:
    """The wheel that pip picks today, under the name of its exact version."""
    cache_dir().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache_dir()) as scratch:
        wheel = _download_whole(requirement, None, Path(scratch))
        package, version, *_ = parse_wheel_filename(wheel.name)
        return from_checksum(f"{package}=={version}", checksum(wheel), lambda: wheel)


def description(name: str, sha256: str) -> dict[str, Any]:
    return described(name, _folder(sha256, name))


def unpack(wheel: Path, folder: Path) -> None:
    inspect(folder, wheel.name, python_for(wheel.name), extract(wheel, folder))


def extract(wheel: Path, folder: Path) -> str | None:
    """Lay out a wheel as an install would, and give its version."""
    try:
        with zipfile.ZipFile(wheel) as archive:
            for member in archive.namelist():
                if not (folder / member).resolve().is_relative_to(folder.resolve()):
                    raise BuildError(f"Refusing {wheel.name}: {member!r} lies outside the wheel")
            disk.require_room(folder, sum(member.file_size for member in archive.infolist()))
            # A link comes out as a plain file, so no later member can pass through one.
            archive.extractall(folder)
    except _SIGNS_OF_DAMAGE + _SIGNS_OF_A_REPEATED_NAME as error:
        raise BuildError(f"{wheel} is damaged, or not a wheel: {error}") from None
    for entry in list(folder.glob("*.data/*/mxnet/*")):
        os.renames(entry, folder / "mxnet" / entry.name)
    if not (folder / "mxnet" / "__init__.py").is_file():
        raise BuildError(f"{wheel} holds no mxnet package")
    version = version_of(wheel)
    return str(version) if version else None


def version_of(wheel: Path) -> Version | None:
    try:
        return parse_wheel_filename(wheel.name)[1]
    except InvalidWheelFilename:
        return None


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _folder(sha256: str, name: str = "") -> Path:
    """The same content under another Python's tag is another build."""
    python = next(iter(pythons_for(name.partition("@")[0])), "none")
    return cache_dir() / "wheels" / f"{sha256[:16]}-py{python}".removesuffix(f"-py{PYTHON_VERSION}")


def download(requirement: str, folder: Path, *options: str) -> Path:
    pip: list[str | Path] = [mxnet_python(), "-I", "-m", "pip", "download", *options]
    notice(f"Downloading {requirement}")
    process.run(
        process.dying_with_parent(
            [*pip, "--no-deps", "--only-binary=:all:", "--dest", folder, requirement]
        ),
        f"download {requirement}",
    )
    return next(folder.glob("*.whl"))


def _download_whole(requirement: str, sha256: str | None, scratch: Path) -> Path:
    try:
        return _verified(download(requirement, scratch / "first"), sha256)
    except BuildError as error:
        if "No matching distribution" in str(error):
            raise
        notice(f"{error}\nTrying once more.")
    # pip may have cached the broken copy.
    return _verified(download(requirement, scratch / "second", "--no-cache-dir"), sha256)


def _verified(wheel: Path, sha256: str | None) -> Path:
    if sha256 and (found := checksum(wheel)) != sha256:
        raise BuildError(
            f"Refusing {wheel.name}: its SHA-256 is {found}, and the release's is {sha256}"
        )
    return wheel
