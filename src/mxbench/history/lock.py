"""One writer at a time in a workspace."""

from __future__ import annotations

import contextlib
import os
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from ..errors import UsageError
from ..util import disk
from ..util.files import remove_scratch_files
from ..workspace import Workspace


@contextlib.contextmanager
def locked(workspace: Workspace) -> Iterator[None]:
    """Two runs at once would disturb each other's times, and overwrite each other's files."""
    workspace.state_dir.mkdir(exist_ok=True)
    try:
        held = _lock(workspace).acquire(timeout=0)
    except Timeout:
        who = _last_holder(workspace)
        raise UsageError(f"This workspace is in use by {who}. Try again when it ends.") from None
    with held:
        command = shlex.join([Path(sys.argv[0]).name, *sys.argv[1:]])
        note = _holder_note(workspace)
        with disk.naming(note):
            note.write_text(f"process {os.getpid()} (`{command}`)", errors="replace")
        remove_scratch_files(workspace.results_dir)
        yield


def taking_turns(workspace: Workspace) -> BaseFileLock:
    """For small files. The workspace's lock would refuse, and lose what was just measured."""
    workspace.state_dir.mkdir(exist_ok=True)
    return FileLock(workspace.state_dir / "records.lock")


def holder(workspace: Workspace) -> str | None:
    """The other process that holds the workspace, if one does."""
    if not _holder_note(workspace).exists():
        return None
    try:
        with _lock(workspace).acquire(timeout=0):
            return None
    except Timeout:
        return _last_holder(workspace)


def _lock(workspace: Workspace) -> BaseFileLock:
    return FileLock(workspace.state_dir / "lock", is_singleton=True)


def _holder_note(workspace: Workspace) -> Path:
    return workspace.state_dir / "lock.holder"


def _last_holder(workspace: Workspace) -> str:
    note = _holder_note(workspace)
    return (note.exists() and note.read_text(errors="replace")) or "another process"
