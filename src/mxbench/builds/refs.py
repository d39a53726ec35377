"""Finds the build that a user names: by a ref of the source, a wheel's path or a requirement."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from ..errors import UsageError
from . import wheels
from .build import Build
from .releases import release_named
from .source import Source


def names_a_wheel(ref: str) -> bool:
    """Whether the ref is a path or a pip requirement, which need no place in a history."""
    return wheels.is_path(ref) or _is_requirement(ref)


def build_of(ref: str, root: Path, source: Callable[[], Source]) -> Build:
    """A path starts from `root`. The source is opened only if the ref needs it."""
    if wheels.is_path(ref):
        path = root / Path(ref).expanduser()
        if path.is_file() or not _holds(source(), ref):
            return wheels.from_file(path)
    elif _is_requirement(ref):
        return _from_requirement(ref)
    return source().build(source().commit(ref))


def require_a_place(ref: str, source: Source) -> None:
    """For commands that store results or walk the history."""
    if names_a_wheel(ref) and not _holds(source, ref):
        raise UsageError(
            f"{ref} has no place in this workspace's history. Use it with `mxbench compare`, "
            "or put the wheel in a folder with a history: `mxbench init DIR --wheels FOLDER`."
        )


def _holds(source: Source, wheel: str) -> bool:
    return source.revision(wheel) in source.known_refs()


def _is_requirement(ref: str) -> bool:
    # A bare name is never one: a mistyped branch must not download and run some package.
    return bool(re.match(r"\s*[\w.-]+\s*(\[.*\])?\s*([=~!]=|[<>])", ref))


def _from_requirement(ref: str) -> Build:
    try:
        requirement = Requirement(ref.strip())
    except InvalidRequirement:
        raise UsageError(f"{ref!r} is not a pip requirement such as mxnet-mkl==1.6.0") from None
    package = canonicalize_name(requirement.name)
    if "mxnet" not in package:
        raise UsageError(f"{ref!r} names no package of MXNet's. Give the path of its wheel.")
    wanted = f"{package}{requirement.specifier}"
    if release := release_named(wanted):
        return release.build()
    if re.fullmatch(r"==[^*,]+", str(requirement.specifier)):
        return wheels.from_index(wanted, wanted, sha256=None)
    return wheels.newest_from_index(wanted)
