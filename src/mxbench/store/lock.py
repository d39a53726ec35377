"""One writer at a time in a workspace."""

from __future__ import annotations

import contextlib
import os
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import UsageError
from ..workspace import Workspace


@contextlib.contextmanager
def locked(workspace: Workspace) -> Iterator[None]:
    """Two runs at once would disturb each other's times, and overwrite each other's files."""
    workspace.state_dir.mkdir(exist_ok=True)
    holder = workspace.state_dir / "lock.holder"
    lock = FileLock(workspace.state_dir / "lock", is_singleton=True)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        who = holder.read_text(errors="replace") if holder.exists() else "another process"
        raise UsageError(f"This workspace is in use by {who}. Try again when it ends.") from None
    try:
        command = shlex.join([Path(sys.argv[0]).name, *sys.argv[1:]])
        holder.write_text(f"process {os.getpid()} (`{command}`)", errors="replace")
        yield
    finally:
        lock.release()
