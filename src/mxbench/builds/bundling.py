"""Gives a build its own copy of each library that a later build would overwrite.

MXNet's own build files link `libmxnet.so` to the `libomp` and oneDNN in the build tree, by an
absolute search path. A cached build would then run with whichever copy was compiled last.
"""

from __future__ import annotations

import re
import shutil
from collections.abc import Callable
from pathlib import Path

from . import elf
from .inspection import in_a_checkout

_SYSTEM_FOLDERS = ("/usr/lib", "/usr/lib64", "/lib", "/lib64")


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
        if not is_library or any(map(path.is_relative_to, _SYSTEM_FOLDERS)):
            return False
        if path.stat().st_mtime_ns <= self._start:
            return False
        # An incremental build may leave this library alone for one commit, and not for the next.
        self._folders.add(bytes(path.parent))
        self._record.write_bytes(b"\0".join(self._folders))
        return True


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
