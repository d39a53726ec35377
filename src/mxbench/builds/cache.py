"""The per-user cache of wheels and environments, which all workspaces share."""

from __future__ import annotations

import contextlib
import errno
import fcntl
import functools
import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import platformdirs

from ..errors import UsageError

_READ_ONLY = (errno.EROFS, errno.EACCES)


def cache_dir() -> Path:
    chosen = os.environ.get("MXBENCH_CACHE") or platformdirs.user_cache_dir("mxbench")
    folder = Path(os.path.expanduser(chosen)).resolve()
    if os.pathsep in str(folder):
        raise UsageError(
            f"The cache can't be in {folder}: Python imports from no path with a {os.pathsep!r}. "
            "Name another folder in MXBENCH_CACHE."
        )
    return folder


def hold(folder: Path) -> contextlib.ExitStack:
    """Keep every process from removing the folder, until this is closed."""
    held = contextlib.ExitStack()
    try:
        fcntl.flock(held.enter_context(_use_file(folder)), fcntl.LOCK_SH)
    except OSError as error:
        # A warm cache still serves one who may not write to it.
        if error.errno not in _READ_ONLY:
            raise
    return held


@functools.cache
def hold_until_exit(folder: Path) -> contextlib.ExitStack:
    """Keep every process from removing the folder, until this process ends."""
    return hold(folder)


@contextlib.contextmanager
def alone_with(folder: Path) -> Iterator[bool]:
    """Whether no process holds the folder. If none does, none can until the block ends."""
    with _use_file(folder) as use:
        try:
            fcntl.flock(use, fcntl.LOCK_EX | fcntl.LOCK_NB)
            alone = True
        except BlockingIOError:
            alone = False
        yield alone


def bytes_in(path: Path) -> int:
    """What removing it would free, but for hard links. Files may vanish while it counts."""
    inside = () if path.is_symlink() else os.walk(path)
    total = 0
    for file in (path, *(Path(folder, name) for folder, _, names in inside for name in names)):
        with contextlib.suppress(OSError):
            total += os.lstat(file).st_size
    return total


def _use_file(folder: Path) -> BinaryIO:
    # This file is never removed, or two processes could lock two files of one name.
    folder.parent.mkdir(parents=True, exist_ok=True)
    return open(f"{folder}.use", "ab")
