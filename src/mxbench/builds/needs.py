"""Which Python and which packages a build needs, by its wheel's tags and its own files."""

from __future__ import annotations

import functools
import re
from importlib import metadata
from pathlib import Path

from packaging import tags
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import InvalidWheelFilename, canonicalize_name, parse_wheel_filename

from ..errors import BuildError
from .interpreter import NUMPY_VERSION, PINNED, PYTHON_VERSION, REQUIREMENTS, Environment

# The suite itself needs 3.11. The lowest that a build allows is the nearest to the releases'.
PYTHONS = tuple(f"3.{minor}" for minor in range(11, 20))
# MXNet imports these to download and to draw, so their versions change no operator.
_INCIDENTAL = {"requests", "graphviz"}


def pythons_for(wheel: str, here: bool = True) -> tuple[str, ...]:
    """The versions that a wheel's file name allows: on this machine, or on its own platform."""
    try:
        return _pythons_for(parse_wheel_filename(wheel)[3], here)
    except InvalidWheelFilename:
        return PYTHONS


@functools.cache
def _pythons_for(own: frozenset[tags.Tag], here: bool) -> tuple[str, ...]:
    platforms = list(tags.platform_tags()) if here else [tag.platform for tag in own]

    def allows(minor: int) -> bool:
        native = tags.cpython_tags((3, minor), [f"cp3{minor}"], platforms)
        return bool(own & {*native, *tags.compatible_tags((3, minor), f"cp3{minor}", platforms)})

    return tuple(python for python in PYTHONS if allows(int(python.removeprefix("3."))))


def python_for(wheel: str) -> str:
    if allowed := pythons_for(wheel):
        return allowed[0]
    is_too_old = not pythons_for(wheel, here=False)
    cause = f"a Python before {PYTHON_VERSION}" if is_too_old else "another platform"
    raise BuildError(f"{wheel} can't be measured here: it is built for {cause}")


def environment_for(folder: Path, python: str | None = None) -> Environment:
    """For the `mxnet` package in a folder. `python` is the lowest that its wheel allows."""
    # On any other Python, MXNet would silently run slower code in place of its Cython modules.
    names = " ".join(module.name for module in folder.glob("mxnet/**/*.cpython-3*.so"))
    compiled_for = {f"3.{minor}" for minor in re.findall(r"\.cpython-3(\d+)", names)}
    allowed = PYTHONS[PYTHONS.index(python or PYTHON_VERSION) :]
    python = next((version for version in allowed if version in compiled_for), allowed[0])
    declared = _declared(folder, python)
    numpy = [each for each in declared if canonicalize_name(each.name) == "numpy"]
    others = {str(each) for each in declared if each not in numpy}
    if python == PYTHON_VERSION and not any(map(_needs_a_newer_numpy, numpy)):
        if {each.name for each in declared if each not in numpy} <= _INCIDENTAL:
            return PINNED
        return Environment(python, (*REQUIREMENTS, *sorted(others)))
    # MXNet needs NumPy 1 unless it says otherwise, and Python 3.13 has only NumPy 2.
    wanted = [*map(str, numpy)] or ['numpy<2; python_version < "3.13"', "numpy"]
    # Upstream's package imports distutils, which from Python 3.12 only setuptools has.
    return Environment(python, (*wanted, *REQUIREMENTS[1:], "setuptools", *sorted(others)))


def _needs_a_newer_numpy(numpy: Requirement) -> bool:
    """An upper limit is passed over: old wheels ask for a NumPy that no longer builds."""
    at_least = (clause for clause in numpy.specifier if clause.operator not in ("<", "<="))
    return not all(clause.contains(NUMPY_VERSION) for clause in at_least)


def _declared(folder: Path, python: str) -> list[Requirement]:
    found = metadata.distributions(path=[str(folder)])
    own = (each for each in found if "mxnet" in (each.metadata["Name"] or "").lower())
    try:
        declared = [Requirement(text) for each in own for text in each.requires or ()]
    except InvalidRequirement as error:
        raise BuildError(f"The build declares a dependency that pip can't read: {error}") from None
    there = {"python_version": python, "python_full_version": f"{python}.0", "extra": ""}
    return [each for each in declared if not each.marker or each.marker.evaluate(there)]
