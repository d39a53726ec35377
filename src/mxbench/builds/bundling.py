"""Gives a build its own copy of each library that a later build would overwrite.

MXNet's own build files link `libmxnet.so` to the `libomp` and oneDNN in the build tree, by an
absolute search path. A cached build would then run with whichever copy was compiled last.
"""

from __future__ import annotations

import contextlib
import functools
import re
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from ..errors import BuildError
from . import elf
from .cache import cache_dir

_SYSTEM_FOLDERS = ("/usr/lib", "/usr/lib64", "/lib", "/lib64")
ADVICE = "Put it in the mxnet package, and have it loaded from there, as with -Wl,-rpath,'$ORIGIN'."


def in_a_checkout(path: Path) -> bool:
    return path.is_relative_to((cache_dir() / "repositories").resolve())


def may_be_rebuilt(libraries: Iterable[str]) -> list[str]:
    """All but the system's libraries, and the cache's own builds and environments."""
    cache = cache_dir()
    return [library for library in libraries if not _is_settled(library, cache)]


@functools.cache
def _is_settled(library: str, cache: Path) -> bool:
    """Every reading asks about each library that is loaded, and OpenCV brings a hundred."""
    path, settled = Path(library), (*_SYSTEM_FOLDERS, cache, (cache / "environments").resolve())
    return not in_a_checkout(path) and any(path.is_relative_to(str(top)) for top in settled)


class BuildProducts:
    """Tells which files the build command writes, in the checkout or in a folder of its own."""

    def __init__(self, record: Path) -> None:
        """Make it just before the command runs. `record` keeps what earlier commands wrote."""
        self._record = record
        self._folders = set(record.read_bytes().split(b"\0")) if record.exists() else set()
        record.touch()
        self._start = record.stat().st_mtime_ns

    def __call__(self, path: Path) -> bool:
        if in_a_checkout(path) or bytes(path.parent) in self._folders:
            return True
        is_library = ".so" in path.suffixes and path.is_file()
        if not is_library or not may_be_rebuilt([str(path)]):
            return False
        if path.stat().st_mtime_ns <= self._start:
            return False
        # An incremental build may leave this library alone for one commit, and not for the next.
        self._folders.add(bytes(path.parent))
        self._record.write_bytes(b"\0".join(self._folders))
        return True

    def require_none_among(self, loaded: list[Path], name: str, folder: Path) -> None:
        outside = (file for file in loaded if not file.is_relative_to(folder.resolve()))
        if shared := ", ".join(map(str, filter(self, outside))):
            raise BuildError(f"{name} loads {shared}, which the next build will replace. {ADVICE}")


def link_dependencies(folder: Path, environment: Path) -> None:
    """A wheel's library may look for another package's beside its own, where pip would put it."""
    for entry in elf.search_path(folder / "mxnet" / "libmxnet.so"):
        if sibling := re.match(r"\$\{?ORIGIN\}?/\.\./(\w+)", entry):
            for package in environment.glob(f"lib/*/site-packages/{sibling[1]}"):
                with contextlib.suppress(FileExistsError):
                    (folder / package.name).symlink_to(package.resolve())


def bundle_libraries(folder: Path, is_overwritten: Callable[[Path], bool]) -> None:
    for library in sorted(folder.rglob("*.so*")):
        _bundle_for(library, library.parent, is_overwritten)


def _bundle_for(library: Path, origin: Path, is_overwritten: Callable[[Path], bool]) -> None:
    """Takes all that its search path offers, since it may open more than it is linked to.

    `origin` is where the library was copied from.
    """
    entries = elf.search_path(library)
    places = [Path(re.sub(r"\$\{?ORIGIN\}?", lambda _: str(origin), entry)) for entry in entries]
    offered = (file for place in places if place.is_absolute() for file in place.glob("*.so*"))
    shared = [file for file in offered if file.is_file() and is_overwritten(file.resolve())]
    for file in shared:
        if not (copy := library.with_name(file.name)).exists():
            shutil.copy(file, copy)
            _bundle_for(copy, file.parent, is_overwritten)
    if shared:
        kept = [entry for entry in entries if not in_a_checkout(Path("/", entry).resolve())]
        elf.set_search_path(library, ["$ORIGIN", *kept])
