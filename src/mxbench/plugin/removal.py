"""`asv rm` takes our refs, and takes a build's notes with its results."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator

from ..errors import UsageError
from ..history.reader import NOTES_SUFFIX
from ..workspace import Workspace

_KEYS = ("benchmark", "commit_hash", "machine", "arch", "cpu", "num_cpu", "os", "ram")


def with_hashes(workspace: Workspace, patterns: list[str]) -> list[str]:
    """Turns `1.9.1` and `commit_hash=1.9.1` into the pattern that asv understands."""
    found = []
    for pattern in patterns:
        key, equals, value = pattern.partition("=")
        if not equals or key == "commit_hash":
            pattern = f"commit_hash={_commit(workspace, value if equals else key)}"
        elif key not in _KEYS:
            # asv would end in a traceback.
            raise UsageError(f"Results have no {key!r}. Name a build, or one of {', '.join(_KEYS)}")
        found.append(pattern)
    if sum(pattern.startswith("commit_hash=") for pattern in found) > 1:
        raise UsageError("`asv rm` takes one build at a time")
    return found


def _commit(workspace: Workspace, ref: str) -> str:
    try:
        return workspace.source.commit(ref)
    except UsageError:
        # The results of a commit that a force-push took away must be removable too.
        if re.fullmatch(r"[0-9a-f]{4,40}", ref):
            return ref
        raise


@contextlib.contextmanager
def taking_notes_along(workspace: Workspace) -> Iterator[None]:
    files = list(workspace.results_dir.glob("*/*-*.json"))
    yield
    for path in files:
        if not path.exists():
            path.with_suffix(NOTES_SUFFIX).unlink(missing_ok=True)
