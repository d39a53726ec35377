"""What a shared library's file tells: its compiler, its features and where it finds others."""

from __future__ import annotations

import contextlib
import mmap
import re
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import Any

from packaging.version import Version

from ..util import process
from ..util.files import replacing

_FEATURE_LIBRARIES = {
    "OPENMP": r"lib(gomp|iomp5|omp)\b",
    "BLAS_OPEN": r"libopenblas",
    "MKLDNN": r"lib(mkldnn|dnnl)\b",
    "CUDA": r"libcud(a|art)\b",
}
# GCC's start-up files end up in every library, so its mark counts only if there is no other.
_COMPILER_MARKS = {
    "Clang": rb"clang version (\d+\.\d+\.\d+)",
    "GCC": rb"GCC: \((?:[^)\0]*\) |Ubuntu )(\d+\.\d+\.\d+)",
}


def search_path(library: Path) -> list[str]:
    texts = _tags(library, "rpath") + _tags(library, "runpath")
    return [entry for text in texts for entry in text.split(":")]


def set_search_path(library: Path, entries: list[str]) -> None:
    # pip puts the program beside its own scripts, which need not be on PATH.
    patchelf = next(file for file in metadata.files("patchelf") or () if file.name == "patchelf")
    with replacing(library) as scratch:  # The library may be a hard link to the user's file.
        options = ("--force-rpath", "--set-rpath", ":".join(entries), "--output", scratch)
        process.run([str(patchelf.locate()), *options, library], f"patch {library.name}")


def features(library: Path) -> dict[str, bool]:
    """Whether each of the few features that show in a binary is on, under MXNet's name for it."""
    needed = [Path(name).name for name in _tags(library, "needed")]
    if not needed:
        return {}
    found = {
        feature: any(re.match(pattern, name) for name in needed)
        for feature, pattern in _FEATURE_LIBRARIES.items()
    }
    with library.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as content:
        # An OpenBLAS that is linked statically brings along the name of its variable.
        found["BLAS_OPEN"] |= content.find(b"OPENBLAS_NUM_THREADS") >= 0
    return found


def compiler(library: Path) -> str | None:
    """Such as "GCC 8.3.1": the newest, since the system's older one adds start-up files."""
    comment = b""
    with _opened(library) as file:
        if section := file and file.get_section_by_name(".comment"):
            comment = section.data()
    if not comment and library.is_file():
        # A packed library such as 1.6.0's has no sections, but the start of the mark survives.
        comment = library.read_bytes()
    for family, mark in _COMPILER_MARKS.items():
        if versions := re.findall(mark, comment):
            return f"{family} {max(Version(version.decode()) for version in versions)}"
    return None


def _tags(library: Path, kind: str) -> list[str]:
    with _opened(library) as file:
        for segment in file.iter_segments("PT_DYNAMIC") if file else ():
            return [getattr(tag, kind) for tag in segment.iter_tags(f"DT_{kind.upper()}")]
    return []


@contextlib.contextmanager
def _opened(library: Path) -> Iterator[Any]:
    """None for what is no ELF file. Damage that is met later ends the block early."""
    from elftools.common.exceptions import ELFError
    from elftools.elf.elffile import ELFFile

    # A packed library's section table is noise, and pyelftools seeks wherever it points.
    unreadable = (ELFError, ValueError, OverflowError, OSError)
    with contextlib.ExitStack() as stack, contextlib.suppress(*unreadable):
        try:
            file = ELFFile(stack.enter_context(library.open("rb")))
        except unreadable:
            file = None
        yield file
