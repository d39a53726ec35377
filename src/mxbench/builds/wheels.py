"""Wheels: downloaded once, verified, and unpacked in the cache."""

from __future__ import annotations

import hashlib
import tempfile
import zipfile
import zlib
from pathlib import Path

from packaging.utils import InvalidWheelFilename, parse_wheel_filename
from packaging.version import Version

from ..console import notice
from ..errors import BuildError, UsageError
from ..files import ensure_folder
from . import process
from .build import Build, inspect
from .cache import cache_dir
from .interpreter import mxnet_python


def is_path(ref: str) -> bool:
    return ref.lower().endswith(".whl")


def from_cache(name: str, sha256: str) -> Build | None:
    folder = _folder(sha256)
    return Build.load(name, folder) if (folder / ".complete").exists() else None


def from_file(wheel: Path) -> Build:
    if not wheel.is_file():
        raise UsageError(f"There is no wheel at {wheel}")
    folder = ensure_folder(_folder(checksum(wheel)), lambda folder: unpack(wheel, folder))
    return Build.load(wheel.name, folder)


def from_index(name: str, requirement: str, sha256: str) -> Build:
    """A wheel from the package index that the user's pip is set up for."""

    def fill(folder: Path) -> None:
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            wheel = download(requirement, Path(scratch))
            if (found := checksum(wheel)) != sha256:
                raise BuildError(
                    f"Refusing {wheel.name}: its SHA-256 is {found}, and the release's is {sha256}"
                )
            unpack(wheel, folder)

    return Build.load(name, ensure_folder(_folder(sha256), fill))


def unpack(wheel: Path, folder: Path) -> None:
    """Lay out a wheel as an install would, without its dependencies: old ones no longer build."""
    try:
        with zipfile.ZipFile(wheel) as archive:
            for member in archive.namelist():
                if not (folder / member).resolve().is_relative_to(folder.resolve()):
                    raise BuildError(f"Refusing {wheel.name}: {member!r} lies outside the wheel")
            archive.extractall(folder)
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise BuildError(f"{wheel} is damaged, or not a wheel: {error}") from None
    for data in folder.glob("*.data/*/mxnet"):
        _merge(data, folder / "mxnet")
    if not (folder / "mxnet" / "__init__.py").is_file():
        raise BuildError(f"{wheel} holds no mxnet package")
    version = version_of(wheel)
    inspect(folder, wheel.name, str(version) if version else None)


def version_of(wheel: Path) -> Version | None:
    try:
        return parse_wheel_filename(wheel.name)[1]
    except InvalidWheelFilename:
        return None


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _folder(sha256: str) -> Path:
    return cache_dir() / "wheels" / sha256[:16]


def download(requirement: str, folder: Path) -> Path:
    pip: list[str | Path] = [mxnet_python(), "-I", "-m", "pip"]
    notice(f"Downloading {requirement}")
    process.run(
        [*pip, "download", "--no-deps", "--only-binary=:all:", "--dest", folder, requirement],
        f"download {requirement}",
    )
    return next(folder.glob("*.whl"))


def _merge(source: Path, target: Path) -> None:
    target.mkdir(exist_ok=True)
    for entry in source.iterdir():
        entry.replace(target / entry.name)
