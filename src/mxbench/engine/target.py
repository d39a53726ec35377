"""A target: a build with its settings and label. A worker is started from one."""

from __future__ import annotations

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from pathlib import Path

from ..builds import devices, refs
from ..builds.build import Build
from ..builds.interpreter import mxnet_python
from ..builds.releases import Releases
from ..defaults import DEFAULT_TIMEOUT_SECONDS
from ..suite.core.worker.settings import Settings
from ..workspace import Workspace
from .setting_checks import make_settings

_DOWNLOADS_AT_ONCE = 2


@dataclass(frozen=True)
class Target:
    build: Build
    # What reports call it. Two targets of one build need different labels.
    label: str
    suite_dir: Path
    settings: Settings
    # A call that takes longer has hung.
    timeout: float = DEFAULT_TIMEOUT_SECONDS
    # The share by which every timed call is held back, for `mxbench selftest`.
    slowdown: float = 0.0


@dataclass(frozen=True)
class TargetFactory:
    """Makes the targets of a workspace's builds, all with the same settings."""

    workspace: Workspace
    settings: Settings = field(default_factory=make_settings)
    timeout: float = DEFAULT_TIMEOUT_SECONDS

    def for_ref(self, ref: str) -> Target:
        """For a ref of the source, a path or a pip requirement."""
        return self.for_refs([ref])[0]

    def for_refs(self, named: Iterable[str]) -> list[Target]:
        """A bad ref is refused before any build is downloaded or compiled."""
        found = [refs.locate(r, self.workspace.root, lambda: self.workspace.source) for r in named]
        return [
            self.for_commit(each)
            if isinstance(each, str)
            else self._of(devices.able_to_run(each(), self.settings))
            for each in found
        ]

    def fetch(self, commits: Iterable[str]) -> None:
        """Download and unpack releases side by side. Errors wait for whoever asks for the build."""
        if not isinstance(self.workspace.source, Releases):
            return
        pool = ThreadPoolExecutor(_DOWNLOADS_AT_ONCE)
        try:
            if not pool.submit(mxnet_python).exception():
                wait([pool.submit(self.for_commit, commit) for commit in commits])
        finally:
            pool.shutdown(cancel_futures=True)

    def can_build(self, commit: str) -> bool:
        """Whether a run over a range should take the commit: not each release has each CUDA."""
        return devices.can_build(self.workspace.source, commit, self.settings)

    def for_commit(self, commit: str) -> Target:
        return self._of(devices.build_for(self.workspace.source, commit, self.settings))

    def _of(self, build: Build) -> Target:
        return Target(build, build.name, self.workspace.suite_dir, self.settings, self.timeout)
