"""Holds a user's own case against the build, before any input is made.

A misspelt name gets the nearest right ones.
"""

from __future__ import annotations

import contextlib
import difflib
import inspect
from collections.abc import Container, Iterable
from typing import TYPE_CHECKING, Any

from ..worker import registry, runtime
from ..worker.free_memory import require_free

if TYPE_CHECKING:
    from .workload import OperatorWorkload


class UnknownArgument(Exception):
    pass


# An input is held twice while it is copied in.
_COPIES = 2
# The first parameters of functions whose signature hides them in `*operands`.
_UNNAMED_PARAMETERS = {"einsum": ["subscripts"]}


def check(workload: OperatorWorkload) -> None:
    assert workload.spec
    try:
        function = runtime.resolve(workload.path)
    except runtime.Unsupported as missing:
        hint = _nearest(workload.path, _paths_like(workload.path))
        raise runtime.Unsupported(f"{missing}{hint}") from None
    if not workload.spec["like"] and not is_operator(workload.path, function):
        raise runtime.Unsupported(f"this build has no array operator {workload.path}")
    if workload.path == workload.spec["operator"]:
        given = list(workload.spec["inputs"] or ())
        _check_order(workload.path, function, given, workload.case.kwargs)
    # An operator with no parameters would silently ignore a keyword.
    known = _keywords(function) if workload.path != "nd.Custom" else None
    for name in workload.case.kwargs.keys() - _UNNAMED_PARAMETERS.get(workload.function, ()):
        if known is not None and name not in known:
            hint = _nearest(name, known) or f". It takes: {', '.join(known)}"
            raise UnknownArgument(f"{workload.path} has no argument {name!r}{hint}")
    dtype = runtime.settings().dtype
    require_free(_COPIES * sum(tensor.byte_count(dtype) for tensor in workload.case.tensors()))


def is_operator(path: str, function: Any) -> bool:
    """MXNet's modules also hold classes, constants and whatever they import."""
    if not callable(function) or inspect.isclass(function):
        return False
    if _is_generated(function):
        return True
    home = getattr(function, "__module__", None) or type(function).__module__
    return not path.startswith("nd._internal.") and home.partition(".")[0] in ("mxnet", "numpy")


def _is_generated(function: Any) -> bool:
    """MXNet writes a function for each entry of its operator registry, as it is imported."""
    return getattr(getattr(function, "__code__", None), "co_filename", "") == "<string>"


def put_in_place(name: str, function: Any, args: list[Any], kwargs: dict[str, Any]) -> None:
    """Move each keyword whose parameter stands before or among the inputs to its position."""
    for index, parameter in enumerate(_UNNAMED_PARAMETERS.get(name) or _positional_names(function)):
        if parameter in kwargs and index < len(args):
            args.insert(index, kwargs.pop(parameter))


def _positional_names(function: Any) -> list[str]:
    kinds = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)
    return [parameter.name for parameter in parameters(function) if parameter.kind in kinds]


def _check_order(path: str, function: Any, given: list[str], keywords: Container[str]) -> None:
    """Inputs go by position, so a tool that sorts a file's keys would silently swap them."""
    names = [name for name in _positional_names(function) if name not in keywords]
    if set(given) <= set(names) and given != names[: len(given)]:
        raise UnknownArgument(
            f"inputs are passed in order: {path} takes {', '.join(names[: len(given)])}, "
            f"not {', '.join(given)}"
        )


def parameters(function: Any) -> list[inspect.Parameter]:
    try:
        return list(inspect.signature(function).parameters.values())
    except ValueError:  # a NumPy ufunc
        return []


def _keywords(function: Any) -> list[str] | None:
    """The keywords that a function takes, or None if its signature does not tell."""
    found = parameters(function)
    names = [p.name for p in found if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
    if _is_generated(function):
        # Operators of any number of inputs show only `*data, **kwargs`.
        return names or None
    return names if found and found[-1].kind != found[-1].VAR_KEYWORD else None


def _paths_like(path: str) -> list[str]:
    paths = [entry["path"] for entry in registry.exports()]
    if (owner := path.rpartition(".")[0]) in ("nd._internal", *registry.ARRAY_CLASSES):
        with contextlib.suppress(runtime.Unsupported):
            paths += [f"{owner}.{name}" for name in dir(runtime.resolve(owner))]
    return paths


def _nearest(word: str, known: Iterable[str]) -> str:
    by_lowercase = {name.lower(): name for name in known}
    near = difflib.get_close_matches(word.lower(), by_lowercase, cutoff=0.7)
    return f". Did you mean {' or '.join(by_lowercase[name] for name in near)}?" if near else ""
