"""The built-in source: MXNet's releases on PyPI, on the two lines `master` and `v1.x`."""

from __future__ import annotations

import functools
import json
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from packaging.version import InvalidVersion, Version

from . import generated_history, wheels
from .build import Build
from .interpreter import NUMPY_VERSION, PYTHON_VERSION, require_release_platform
from .source import Source

BRANCHES = ("master", "v1.x")
UPSTREAM_URL = "https://github.com/apache/mxnet"


@dataclass(frozen=True)
class Release:
    release: str
    pypi_version: str
    line: str
    date: str
    # The commit of its tag. It is part of the generated hash, and so can never be corrected.
    upstream: str
    sha256: str
    # The CUDA versions that it has a wheel for, as in mxnet-cu112.
    cuda: str
    # Where the wheel was built from a later commit than its tag.
    built_from: str | None = None

    @property
    def entry(self) -> generated_history.GeneratedCommit:
        return generated_history.GeneratedCommit(
            tag=self.release,
            branches=BRANCHES if self.line == "both" else (self.line,),
            timestamp=int(datetime.fromisoformat(self.date).replace(tzinfo=UTC).timestamp()),
            message=f"MXNet {self.release}\n\nUpstream: {self.upstream}\n",
        )

    def build(self) -> Build:
        require_release_platform()
        return wheels.from_index(self.release, f"mxnet=={self.pypi_version}", self.sha256)


@functools.cache
def manifest() -> list[Release]:
    rows = json.loads(Path(__file__).with_name("releases.json").read_text(encoding="utf-8"))
    return [Release(**row) for row in rows]


@functools.cache
def known_descriptions() -> dict[str, dict[str, Any]]:
    """Each release's `Build.description`, for use without its wheel. A test holds them to it."""
    rows = json.loads(Path(__file__).with_name("release_descriptions.json").read_bytes())
    return {row["name"]: row | {"python": PYTHON_VERSION, "numpy": NUMPY_VERSION} for row in rows}


def release_named(ref: str) -> Release | None:
    """Takes `v1.9.1`, `1.8.0.post0`, `2.0.0.beta1`, `mxnet==1.9.1` and an upstream commit."""
    spelled = ref.strip().lower()
    version = re.sub(r"^mxnet\s*==", "", spelled)
    for release in manifest():
        commits = (release.upstream, release.built_from or "")
        is_commit = len(spelled) >= 7 and any(commit.startswith(spelled) for commit in commits)
        # To pip, 1.8.0 and 1.8.0.post0 are two wheels.
        versions = [release.pypi_version, *([release.release] if version == spelled else [])]
        if is_commit or _is_among(version, versions):
            return release
    return None


class Releases(Source):
    series = "wheel"
    branches = BRANCHES

    @functools.cached_property
    def repository(self) -> Path:
        return generated_history.repository([release.entry for release in manifest()])

    def build(self, commit: str) -> Build:
        return self._releases[commit].build()

    def name(self, commit: str) -> str:
        return self._releases[commit].release

    def upstream(self, commit: str) -> str:
        release = self._releases[commit]
        return release.built_from or release.upstream

    def description(self, commit: str) -> dict[str, Any]:
        return known_descriptions()[self.name(commit)]

    def known_refs(self) -> list[str]:
        return [*self.branches, *(release.release for release in manifest())]

    def revision(self, ref: str) -> str:
        if release := release_named(ref):
            return release.release
        spelled = ref.strip().lower()
        return spelled if spelled in BRANCHES else ref

    @functools.cached_property
    def _releases(self) -> dict[str, Release]:
        commits = generated_history.names(self.repository, [r.release for r in manifest()])
        return dict(zip(commits, manifest(), strict=True))


def _is_among(ref: str, versions: list[str]) -> bool:
    try:
        return Version(ref) in map(Version, versions)
    except InvalidVersion:
        return False
