"""Gives a build its own copy of each library that a later build would overwrite.

MXNet's own build files link `libmxnet.so` to the `libomp` and oneDNN in the build tree, by an
absolute search path. A cached build would then run with whichever copy was compiled last.
"""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from ..util.files import replacing
from . import elf
from .inspection import in_a_checkout

_SYSTEM_FOLDERS = ("/usr/lib", "/usr/lib64", "/lib", "/lib64")
_ORIGIN = b"$ORIGIN"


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
        _bundle_for(library, library.parent, (), is_overwritten)


def _bundle_for(
    library: Path, origin: Path, inherited: Sequence[Path], is_overwritten: Callable[[Path], bool]
) -> None:
    """`origin` is where the library was copied from. Its dependent's search path applies too."""
    links = elf.links(library)
    entries = [entry for text in links.search_paths.values() for entry in text.split(b":")]
    places = {
        entry: Path(
            os.fsdecode(entry.replace(b"${ORIGIN}", _ORIGIN).replace(_ORIGIN, bytes(origin)))
        )
        for entry in entries
    }
    search = [place.resolve() for place in (*places.values(), *inherited) if place.is_absolute()]
    emptied = set(filter(in_a_checkout, search))
    for name in links.needed:
        found = next((place / name for place in search if (place / name).is_file()), None)
        if "/" in name or not found or not is_overwritten(found):
            continue
        emptied.add(found.parent)
        if not (copy := library.with_name(name)).exists():
            shutil.copy(found, copy)
            _bundle_for(copy, found.parent, search, is_overwritten)
    gone = {e for e, place in places.items() if e.startswith(b"/") and place.resolve() in emptied}
    if gone:
        _search_beside_itself(library, links, gone)


def _search_beside_itself(library: Path, links: elf.Links, gone: set[bytes]) -> None:
    """Overwrites the text in place. If it does not fit, the import's check refuses the build."""
    with replacing(library) as scratch:
        shutil.copyfile(library, scratch)  # The library may be a hard link to the user's file.
        with scratch.open("r+b") as file:
            for offset, old in links.search_paths.items():
                entries = (_ORIGIN if entry in gone else entry for entry in old.split(b":"))
                if len(new := b":".join(dict.fromkeys(entries))) <= len(old):
                    file.seek(offset)
                    file.write(new + b"\0")
