"""The built-in source: MXNet's releases on PyPI, on the two lines `master` and `v1.x`."""

from __future__ import annotations

import functools
import json
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from packaging.version import InvalidVersion, Version

from ..util.files import ensure_folder
from . import generated_history, wheels
from .build import Build
from .cache import cache_dir
from .git import git
from .interpreter import require_release_platform
from .source import Source

BRANCHES = ("master", "v1.x")
UPSTREAM_URL = "https://github.com/apache/mxnet"


@dataclass(frozen=True)
class Release:
    release: str
    pypi_version: str
    line: str
    date: str
    upstream: str
    sha256: str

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


class Releases(Source):
    series = "wheel"
    branches = BRANCHES

    @functools.cached_property
    def repository(self) -> Path:
        entries = [release.entry for release in manifest()]
        folder = cache_dir() / "histories" / generated_history.fingerprint(entries)
        return ensure_folder(folder, lambda folder: generated_history.generate(folder, entries))

    def build(self, commit: str) -> Build:
        return self._releases[commit].build()

    def name(self, commit: str) -> str:
        return self._releases[commit].release

    def upstream(self, commit: str) -> str:
        return self._releases[commit].upstream

    def known_refs(self) -> list[str]:
        return [*self.branches, *(release.release for release in manifest())]

    def revision(self, ref: str) -> str:
        """Takes `v1.9.1`, `1.8.0.post0`, `2.0.0.beta1` and an upstream commit as the release."""
        spelled = ref.strip().lower()
        for release in manifest():
            is_upstream = len(spelled) >= 7 and release.upstream.startswith(spelled)
            if is_upstream or _is_version(spelled, release):
                return release.release
        return spelled if spelled in BRANCHES else ref

    @functools.cached_property
    def _releases(self) -> dict[str, Release]:
        tags = [release.release for release in manifest()]
        commits = git(self.repository, "rev-parse", *tags).split()
        return dict(zip(commits, manifest(), strict=True))


def _is_version(ref: str, release: Release) -> bool:
    try:
        return Version(ref) in (Version(release.release), Version(release.pypi_version))
    except InvalidVersion:
        return False
