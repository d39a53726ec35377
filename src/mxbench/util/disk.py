"""A full disk: told from other failures, and explained."""

from __future__ import annotations

import contextlib
import errno
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

_FULL = (errno.ENOSPC, errno.EDQUOT)
# Below this, a case's scratch files may have been cut short with no error of their own.
_LEAST_SCRATCH_BYTES = 8 << 20


def free_bytes(path: Path) -> int:
    """On the disk that holds the path, or that will once it exists."""
    return shutil.disk_usage(next(p for p in (path, *path.parents) if p.exists())).free


def require_room(folder: Path, count: int) -> None:
    if free_bytes(folder) < count:
        raise _full(folder)


def is_blamed_in(text: str) -> bool:
    return any(os.strerror(code) in text for code in _FULL)


def rule_out_as_cause(failure: str) -> None:
    """Raises if a full disk may have made a case fail: that is no result of the build's."""
    scratch = Path(tempfile.gettempdir())
    if is_blamed_in(failure):
        raise _full(scratch)
    require_room(scratch, _LEAST_SCRATCH_BYTES)


@contextlib.contextmanager
def naming(path: Path) -> Iterator[None]:
    """The error of a failed write names no file."""
    try:
        yield
    except OSError as error:
        if error.errno in _FULL:
            error.filename = str(path)
        raise


def explain(error: OSError) -> str:
    place = f"{os.fsdecode(error.filename)}: " if error.filename else ""
    advice = (
        "\nMake room. `asv run`, `mxbench run` and `mxbench bisect` then resume. "
        "`mxbench doctor` shows which disk is full, and `mxbench cache clean` empties the cache."
    )
    return f"{place}{error.strerror or error}{advice if error.errno in _FULL else ''}"


def _full(path: Path) -> OSError:
    return OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(path))
