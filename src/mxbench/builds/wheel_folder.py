"""A folder of nightly or CI wheels as a source: on `master` and `v1.x`, and a line a variant."""

from __future__ import annotations

import functools
from collections import Counter
from pathlib import Path
from typing import Any

from packaging.version import InvalidVersion, Version

from ..errors import BuildError, UsageError
from . import generated_history, wheels
from .build import Build
from .releases import manifest
from .source import Source
from .wheel_list import Wheel, known_wheels, note_upstream, runs_here
from .wheel_order import Variant

# Upstream's two lines parted between 1.6 and 1.7.
_FIRST_OF_V1_ONLY = (1, 7)


class WheelFolder(Source):
    series = "wheel"

    def __init__(self, folder: Path, root: Path, state_dir: Path) -> None:
        """`root` is the workspace's, which keeps the list of the wheels that it has seen."""
        self._folder = folder
        self._root = root
        self._wheels = _by_name(known_wheels(folder, root, state_dir))
        if not self._wheels:
            raise UsageError(f"There is no wheel of MXNet in {folder} that can run here")
        self._lines = _lines(self._wheels)
        self.branches = tuple(sorted({branch for on in self._lines.values() for branch in on}))

    @functools.cached_property
    def repository(self) -> Path:
        entries, timestamp = [], 0
        for name, wheel in self._wheels.items():
            # git lists commits by date, so the dates must follow the versions.
            timestamp = max(timestamp + 1, wheel.timestamp)
            branches = self._lines[name]
            message = f"{wheel.name}\n\nSHA-256: {wheel.sha256}\n"
            entries.append(generated_history.GeneratedCommit(name, branches, timestamp, message))
        return generated_history.repository(entries, grafted=True)

    def build(self, commit: str) -> Build:
        name = self.name(commit)
        wheel = self._wheels[name]

        def find() -> Path:
            path = self._folder / wheel.name
            if not path.is_file() or wheels.checksum(path) != wheel.sha256:
                raise BuildError(f"{name} is no longer in {self._folder}, nor in the cache")
            return path

        build = wheels.from_checksum(name, wheel.sha256, find)
        if build.commit and not wheel.upstream:
            self._wheels[name] = note_upstream(wheel, build.commit, self._root)
        return build

    def commits(self, ref_or_range: str) -> list[str]:
        """Wheels that another machine has listed are left out of ALL, if they can't run here."""
        found = super().commits(ref_or_range)
        if ref_or_range != "ALL":
            return found
        return [commit for commit in found if runs_here(self._wheels[self.name(commit)].name)]

    def description(self, commit: str) -> dict[str, Any]:
        return wheels.description(self.name(commit), self._wheels[self.name(commit)].sha256)

    def name(self, commit: str) -> str:
        return self._names[commit]

    def upstream(self, commit: str) -> str | None:
        wheel = self._wheels[self.name(commit)]
        releases = (r.built_from or r.upstream for r in manifest() if r.sha256 == wheel.sha256)
        return next(releases, wheel.upstream)

    def known_refs(self) -> list[str]:
        return [*self.branches, *self._wheels]

    def revision(self, ref: str) -> str:
        """Takes a wheel's path, or a version that only one wheel has, as that wheel."""
        if ref in self._wheels:
            return ref
        path = self._root / Path(ref).expanduser() if wheels.is_path(ref) else None
        if path and path.is_file():
            sha256 = wheels.checksum(path)
            same = [name for name, wheel in self._wheels.items() if wheel.sha256 == sha256]
            return path.name if path.name in same else next(iter(same), ref)
        named = self._with_version(ref)
        # Of a version that was built for several Pythons, the one on the main line is meant.
        named = [name for name in named if {"master", "v1.x"} & {*self._lines[name]}] or named
        if len(named) > 1:
            raise UsageError(f"Several wheels have the version {ref}. Name one: {', '.join(named)}")
        return next(iter(named), ref)

    def _with_version(self, ref: str) -> list[str]:
        try:
            version = Version(ref)
        except InvalidVersion:
            return []
        versions = {name: wheel.version for name, wheel in self._wheels.items()}
        exact = [name for name in versions if versions[name] == version]
        # As among the releases, 1.8.0 stands for 1.8.0.post0.
        plain = {name: Version(str(versions[name]).split(".post")[0]) for name in versions}
        return exact or [name for name in plain if plain[name] == version]

    @functools.cached_property
    def _names(self) -> dict[str, str]:
        return generated_history.names(self.repository, self._wheels)


def _lines(named: dict[str, Wheel]) -> dict[str, tuple[str, ...]]:
    """Each wheel's branches. Variants share no history, so no step is ever seen between two."""
    variants = {name: Variant.of(wheel.name) for name, wheel in named.items()}
    own = {name: "master" if wheel.version.major >= 2 else "v1.x" for name, wheel in named.items()}
    versions = {wheel.version: place for place, wheel in enumerate(named.values())}

    def rank(name: str) -> tuple[object, ...]:
        variant = variants[name]
        is_unusual = bool(variant.platform) or not variant.python
        age = -versions[named[name].version]
        return is_unusual, variant.needs_cuda, variant.package, age, variant.python

    # The plain name goes to the variant that runs anywhere and has the newest wheel.
    main = {own[name]: variants[name] for name in sorted(named, key=rank, reverse=True)}
    existing = sorted({(own[name], str(variants[name])) for name in named})
    return {
        name: tuple(
            line if variants[name] == main[line] else f"{line}-{variant}"
            for line, variant in existing
            if variant == str(variants[name])
            and (line == own[name] or wheel.version.release < _FIRST_OF_V1_ONLY)
        )
        for name, wheel in named.items()
    }


def _by_name(ordered: list[Wheel]) -> dict[str, Wheel]:
    """A wheel that another has overwritten keeps its place, as `NAME@CHECKSUM`."""
    to_come = Counter(wheel.name for wheel in ordered)
    named = {}
    for wheel in ordered:
        to_come[wheel.name] -= 1
        named[f"{wheel.name}@{wheel.sha256[:8]}" if to_come[wheel.name] else wheel.name] = wheel
    return named
