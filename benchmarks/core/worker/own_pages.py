"""Gives this process its own copy of the pages of library code that it has used.

A kernel's speed can depend on where its code lies in physical memory: of two copies of one
library, one ran `einsum` a quarter slower. All processes share a file's pages, so more of them
would only confirm that luck. With its own pages, each process draws anew.
"""

from __future__ import annotations

import contextlib
import ctypes
import functools
import mmap
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# The top three bits of an entry of the kernel's page map: in memory, in swap, and of a file.
_STATE_SHIFT, _UNUSED, _SHARED = 61, 0b000, 0b101


def take() -> None:
    # A kernel may forbid this. The pages then stay shared.
    with contextlib.suppress(OSError), open("/proc/self/mem", "r+b", buffering=0) as memory:
        for start, states in _library_code():
            for page in (states == _SHARED).nonzero()[0].tolist():
                # Writing a byte back makes the kernel copy its page.
                place = start + page * mmap.PAGESIZE
                os.pwrite(memory.fileno(), ctypes.string_at(place, 1), place)


@functools.cache
def forget_the_import() -> None:
    """Importing MXNet uses 50 MB of code once, which would take a tenth of a start to copy."""
    with contextlib.suppress(OSError):
        for start, states in _library_code():
            # Code that the loader has patched would be lost.
            if ((states == _UNUSED) | (states == _SHARED)).all():
                place, size = ctypes.c_void_p(start), ctypes.c_size_t(len(states) * mmap.PAGESIZE)
                ctypes.CDLL(None).madvise(place, size, mmap.MADV_DONTNEED)


def _library_code() -> Iterator[tuple[int, Any]]:
    """The address of each library's code, and the state of each of its pages."""
    import numpy

    with open("/proc/self/pagemap", "rb", buffering=0) as page_map:
        for start, end in _mappings():
            first, count = start // mmap.PAGESIZE, (end - start) // mmap.PAGESIZE
            entries = numpy.frombuffer(os.pread(page_map.fileno(), 8 * count, 8 * first), "u8")
            yield start, entries >> _STATE_SHIFT


@functools.cache
def _mappings() -> list[tuple[int, int]]:
    maps = os.fsdecode(Path("/proc/self/maps").read_bytes())
    code = re.findall(r"^(\w+)-(\w+) r-xp .*/lib[^/]*\.so[.\d]*$", maps, re.MULTILINE)
    return [(int(start, 16), int(end, 16)) for start, end in code]
