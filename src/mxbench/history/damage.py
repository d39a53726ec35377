"""A stored file that can't be read: a reader leaves it out, and a writer sets it aside."""

from __future__ import annotations

import contextlib
import itertools
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import pydantic

from ..errors import UsageError
from ..util.console import notice
from . import git_conflicts

Content = TypeVar("Content")
SET_ASIDE_SUFFIX = ".damaged"


class Damaged(UsageError):
    pass


class Conflicted(UsageError):
    """Both sides of a git merge are in the file, and whole. It is never set aside."""


@contextlib.contextmanager
def checking(path: Path) -> Iterator[None]:
    """Within the block, an error over the file's syntax or shape means that it is damaged."""
    try:
        yield
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        if git_conflicts.has_markers(path):
            raise Conflicted(
                f"{path} holds a git conflict. `mxbench merge`, run in its workspace, settles it."
            ) from None
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        if isinstance(error, pydantic.ValidationError):
            first = error.errors()[0]
            cause = ": ".join([*map(str, first["loc"][-1:]), first["msg"]])
        raise Damaged(f"{path} is damaged ({cause}).") from None


def load_versioned(path: Path, key: str, newest: int) -> dict[str, Any]:
    """A JSON object whose `key` gives its format. A newer one is no damage, and stays in place."""
    with checking(path):
        content: dict[str, Any] = json.loads(path.read_bytes())
        if content[key] > newest:
            raise UsageError(f"{path} was written by a newer mxbench. Upgrade to read it.")
    return content


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise ValueError(otherwise)


def read_or_leave_out(path: Path, load: Callable[[Path], Content]) -> Content | None:
    """None if the file is absent, damaged or in conflict."""
    try:
        return load(path) if path.exists() else None
    except (Damaged, Conflicted) as damage:
        notice(f"{damage} Leaving it out.")
        return None


def read_or_set_aside(path: Path, load: Callable[[Path], Content]) -> Content | None:
    """The same, for one who holds the workspace's lock, and will write the file."""
    try:
        return load(path) if path.exists() else None
    except Damaged as damage:
        numbers = itertools.chain([""], (f".{number}" for number in itertools.count(2)))
        places = (Path(f"{path}{number}{SET_ASIDE_SUFFIX}") for number in numbers)
        aside = path.rename(next(place for place in places if not place.exists()))
        notice(f"{damage} It is set aside as {aside.name}.")
        return None
