"""Finds the build that a user names: by a ref of the source, a path or a pip requirement."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from ..errors import UsageError
from . import in_place, wheels
from .build import Build
from .needs import python_for
from .releases import release_named
from .source import Source


def names_a_wheel(ref: str) -> bool:
    """Whether the ref is a path or a pip requirement, which need no place in a history."""
    # No name of git's starts like this.
    return wheels.is_path(ref) or _is_requirement(ref) or ref.startswith((".", "/", "~"))


def locate(ref: str, root: Path, source: Callable[[], Source]) -> str | Callable[[], Build]:
    """The source's commit, or else what gets the build. Nothing is downloaded or built yet.

    A path starts from `root`. The source is opened only if the ref needs it.
    """
    path = root / os.path.expanduser(ref)
    if wheels.is_path(ref):
        if path.is_file():
            python_for(path.name)
            return lambda: wheels.from_file(path)
        if not _holds(source(), ref):
            raise UsageError(f"There is no wheel at {path}")
    elif _is_requirement(ref):
        return _from_requirement(ref)
    try:
        if names_a_wheel(ref) and not wheels.is_path(ref):
            raise UsageError(f"There is no Python, virtualenv or built tree of MXNet at {path}")
        return source().commit(ref)
    except UsageError:
        if not (ref and in_place.holds_a_build(path)):
            raise
    return lambda: in_place.build_at(path)


def build_of(ref: str, root: Path, source: Callable[[], Source]) -> Build:
    found = locate(ref, root, source)
    return source().build(found) if isinstance(found, str) else found()


def require_a_place(ref: str, source: Source) -> None:
    """For commands that store results or walk the history."""
    if names_a_wheel(ref) and not _holds(source, ref):
        raise UsageError(
            f"{ref} has no place in this workspace's history. Use it with `mxbench compare`, "
            "or put a wheel in a folder with a history: `mxbench init DIR --wheels FOLDER`."
        )


def _holds(source: Source, wheel: str) -> bool:
    return source.revision(wheel) in source.known_refs()


def _is_requirement(ref: str) -> bool:
    # A bare name is never one: a mistyped branch must not download and run some package.
    return bool(re.match(r"\s*[\w.-]+\s*(\[.*\])?\s*([=~!]=|[<>])", ref))


def _from_requirement(ref: str) -> Callable[[], Build]:
    try:
        requirement = Requirement(ref.strip())
    except InvalidRequirement:
        raise UsageError(f"{ref!r} is not a pip requirement such as mxnet-mkl==1.6.0") from None
    package = canonicalize_name(requirement.name)
    if "mxnet" not in package:
        raise UsageError(f"{ref!r} names no package of MXNet's. Give the path of its wheel.")
    wanted = f"{package}{requirement.specifier}"
    if release := release_named(wanted):
        return release.build
    if re.fullmatch(r"==[^*,]+", str(requirement.specifier)):
        return lambda: wheels.from_index(wanted, wanted, sha256=None)
    return lambda: wheels.newest_from_index(wanted)
