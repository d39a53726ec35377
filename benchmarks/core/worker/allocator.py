"""Makes glibc's allocator treat a case the same, whatever ran before it.

By default, whether freed memory goes back to the kernel depends on the sizes freed earlier, so a
case would pay page faults on every call, or on none. Here small blocks always stay in the process.
Blocks of 32 MiB and more are always mapped anew, as they are in any program.
A workload that has a process to itself needs none of this, and meets glibc as it comes.
"""

from __future__ import annotations

import ctypes
import functools
import os

# glibc raises its own threshold up to this size, and no further.
MAPPED_BYTES = 32 << 20
# mallopt's parameter and our value, under the name by which a user can set it instead.
_TUNING = {"ARENA_MAX": (-8, 1), "MMAP_THRESHOLD": (-3, MAPPED_BYTES), "TRIM_THRESHOLD": (-1, -1)}
_MOST_RESERVED_BLOCKS = 64


class _Statistics(ctypes.Structure):
    """glibc's `mallinfo`. Its fields are 32 bits wide, so only their differences are of use."""

    _fields_ = (
        ("_arena", ctypes.c_uint * 3),
        ("mapped_blocks", ctypes.c_uint),
        ("mapped_bytes", ctypes.c_uint),
        ("_small", ctypes.c_uint * 2),
        ("heap_bytes", ctypes.c_uint),
        ("_free", ctypes.c_uint * 2),
    )


_libc = ctypes.CDLL(None)
_libc.malloc.restype = ctypes.c_void_p
_libc.mallinfo.restype = _Statistics
_reserved: list[ctypes.c_void_p] = []


@functools.cache
def tune() -> None:
    tunables = os.environ.get("GLIBC_TUNABLES", "").upper()
    for name, (parameter, value) in _TUNING.items():
        if name not in tunables and not {f"MALLOC_{name}", f"MALLOC_{name}_"} & os.environ.keys():
            _libc.mallopt(parameter, value)


def keep_large_blocks_mapped() -> None:
    """glibc would serve a large block from free heap that earlier cases left, so fill that."""
    # A preloaded library may be another allocator.
    if "LD_PRELOAD" in os.environ or not tune.cache_info().currsize:
        return
    while _reserved:
        _libc.free(_reserved.pop())
    if not (block := _large_block_from_the_heap()):
        return
    _libc.free(block)
    release_free_memory()
    while len(_reserved) < _MOST_RESERVED_BLOCKS and (block := _large_block_from_the_heap()):
        _reserved.append(block)


def release_free_memory() -> None:
    _libc.malloc_trim(0)


def bytes_in_use() -> int:
    """Modulo 2^32: see `growth`."""
    statistics = _libc.mallinfo()
    return int(statistics.heap_bytes + statistics.mapped_bytes)


def growth(since: int) -> int:
    """The bytes that were allocated, and not freed, since `bytes_in_use` gave that reading."""
    return ctypes.c_int32(bytes_in_use() - since).value


def _large_block_from_the_heap() -> ctypes.c_void_p | None:
    block = ctypes.c_void_p(_libc.malloc(ctypes.c_size_t(MAPPED_BYTES)))
    # glibc marks a mapped block with this bit of the size that it keeps in front of it.
    if block.value and not ctypes.c_size_t.from_address(block.value - 8).value & 2:
        return block
    _libc.free(block)
    return None
