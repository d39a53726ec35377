"""What differs in how two builds were made, as far as that can be told for certain.

A description is `Build.description`, or what a result's notes hold of one. Notes of the first
format have only MXNet's own list of features and every bundled library, and both of those mislead.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from .interpreter import NUMPY_VERSION, PYTHON_VERSION

Description = Mapping[str, Any]

# 2.0.0b1 renamed the feature.
_ONEDNN_NAMES = ("MKLDNN", "ONEDNN")


@dataclass(frozen=True)
class Differences:
    # Features that only the second build has, and only the first. None if a build tells nothing.
    features_on: list[str] | None
    features_off: list[str] | None
    # Bundled libraries that are loaded, and differ.
    libraries: list[str]
    # The first build's and the second's, if they differ.
    compiler: tuple[str, str] | None
    # False if a build does not list its features, as before 1.5, so that only a few are known.
    complete: bool
    # All of the above in a few words each, such as "F16C off".
    phrases: list[str]

    def as_json(self) -> dict[str, list[str] | None]:
        return {
            "features_on": self.features_on,
            "features_off": self.features_off,
            "libraries": self.libraries,
            "compiler": self.compiler and list(self.compiler),
        }


def between(before: Description, after: Description) -> Differences:
    named = {name for side in (before, after) for name in _names(side)}
    states = {name: (_has(before, name), _has(after, name)) for name in sorted(named)}
    on = [name for name in states if states[name] == (False, True) and name in _names(after)]
    off = [name for name in states if states[name] == (True, False) and name in _names(before)]
    libraries = _library_changes(before, after)
    old, new = before.get("compiler"), after.get("compiler")
    compiler = (old, new) if old and new and old != new else None
    listed = [side.get("features") is not None for side in (before, after)]
    told = all(side.get("features") is not None or side.get("detected") for side in (before, after))
    phrases = [
        *(f"{name} on" for name in on),
        *(f"{name} off" for name in off),
        *(f"{name} {change}" for name, change in libraries.items()),
        *([f"compiler {old} to {new}"] if compiler else []),
        *_runtime_changes(before, after),
    ]
    return Differences(
        on if told else None, off if told else None, [*libraries], compiler, all(listed), phrases
    )


def has_onednn(description: Description) -> bool | None:
    return _has(description, "ONEDNN")


def _runtime_changes(before: Description, after: Description) -> Iterator[str]:
    for name, pinned in (("Python", PYTHON_VERSION), ("NumPy", NUMPY_VERSION)):
        # Before descriptions told these, every build ran on the pinned ones.
        old, new = (side.get(name.lower(), pinned) for side in (before, after))
        if old != new and "version" in before and "version" in after:
            yield f"{name} {old} to {new}"


def _names(description: Description) -> set[str]:
    """The features that are on, as this build spells them."""
    detected = description.get("detected") or {}
    return {*(description.get("features") or ()), *filter(detected.get, detected)}


def _has(description: Description, feature: str) -> bool | None:
    spellings = _ONEDNN_NAMES if feature in _ONEDNN_NAMES else (feature,)
    if _names(description).intersection(spellings):
        return True
    listed, detected = description.get("features"), description.get("detected") or {}
    # 1.5 lists no BLAS at all, and leaves out OpenMP although it has it.
    is_reliable = listed is not None and (
        not re.match("OPENMP$|BLAS_", feature) or any(name.startswith("BLAS_") for name in listed)
    )
    return False if is_reliable or spellings[0] in detected else None


def _library_changes(before: Description, after: Description) -> dict[str, str]:
    if before.get("libraries") is None or after.get("libraries") is None:
        return {}
    old, new = _loaded_libraries(before, after), _loaded_libraries(after, before)
    both_have_openblas = _has(before, "BLAS_OPEN") and _has(after, "BLAS_OPEN")
    changes = {}
    for name in sorted({name for name, _ in old.items() ^ new.items()}):
        change = "removed" if name not in new else "changed" if name in old else "added"
        is_moved = both_have_openblas and not all(
            any("openblas" in library for library in side) for side in (old, new)
        )
        if "openblas" in name and is_moved:
            # Both builds run OpenBLAS, so to say that it was added would name a false cause.
            change = "now a separate file" if name in new else "no longer a separate file"
        changes[name] = change
    return changes


def _loaded_libraries(description: Description, other: Description) -> dict[str, str]:
    libraries = dict(description["libraries"])
    if "detected" in description and "detected" in other:
        return libraries
    # Early descriptions hold only these, loaded or not. Only oneDNN and MKL's BLAS load MKL's.
    uses_mkl = _has(description, "ONEDNN") is not False or _has(description, "BLAS_MKL")
    kinds = "lib(openblas|mkl|dnnl)" if uses_mkl else "libopenblas"
    return {name: checksum for name, checksum in libraries.items() if re.match(kinds, name)}
