"""Catches misspelt names in users' own cases, and offers the nearest right ones."""

from __future__ import annotations

import contextlib
import difflib
import inspect
from collections.abc import Iterable
from typing import Any

from . import registry, runtime
from .task import Task


class UnknownArgument(Exception):
    pass


def check(task: Task) -> None:
    try:
        function = runtime.resolve(task.path)
    except runtime.Unsupported as missing:
        hint = _nearest(task.path, _paths_like(task.path))
        raise runtime.Unsupported(f"{missing}{hint}") from None
    # An operator with no parameters would silently ignore a keyword.
    known = _keywords(function) if task.path != "nd.Custom" else None
    for name in task.case.kwargs:
        if known is not None and name not in known:
            hint = _nearest(name, known) or f". It takes: {', '.join(known)}"
            raise UnknownArgument(f"{task.path} has no argument {name!r}{hint}")


def parameters(function: Any) -> list[inspect.Parameter]:
    try:
        return list(inspect.signature(function).parameters.values())
    except ValueError:  # a NumPy ufunc
        return []


def _keywords(function: Any) -> list[str] | None:
    """The keywords that a function takes, or None if its signature does not tell."""
    found = parameters(function)
    names = [p.name for p in found if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
    generated = getattr(getattr(function, "__code__", None), "co_filename", "") == "<string>"
    if generated:
        # Operators of any number of inputs show only `*data, **kwargs`.
        return names or None
    return names if found and found[-1].kind != found[-1].VAR_KEYWORD else None


def _paths_like(path: str) -> list[str]:
    paths = [entry["path"] for entry in registry.exports()]
    if path.startswith("nd._internal."):
        with contextlib.suppress(runtime.Unsupported):
            paths += [f"nd._internal.{name}" for name in dir(runtime.resolve("nd._internal"))]
    return paths


def _nearest(word: str, known: Iterable[str]) -> str:
    by_lowercase = {name.lower(): name for name in known}
    near = difflib.get_close_matches(word.lower(), by_lowercase, cutoff=0.7)
    return f". Did you mean {' or '.join(by_lowercase[name] for name in near)}?" if near else ""
