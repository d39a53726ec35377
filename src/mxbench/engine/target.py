"""A target: a build with its settings and label. It is the only way to get a worker."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from ..builds import devices, refs
from ..builds.build import Build, worker_command
from ..defaults import DEFAULT_TIMEOUT_SECONDS
from ..suite.core.worker.settings import Settings
from ..workspace import Workspace
from .environment import process_environment
from .setting_checks import make_settings
from .worker import Worker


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

    def worker(self) -> Worker:
        """A worker that has not started yet."""
        environment = process_environment(self.build, self.settings)
        return Worker(self, worker_command(self.suite_dir), environment)


@dataclass(frozen=True)
class TargetFactory:
    """Makes the targets of a workspace's builds, all with the same settings."""

    workspace: Workspace
    settings: Settings = field(default_factory=make_settings)
    timeout: float = DEFAULT_TIMEOUT_SECONDS

    def for_ref(self, ref: str) -> Target:
        """For a ref of the source, the path of a wheel or a pip requirement."""
        if refs.names_a_wheel(ref):
            return self._of(devices.able_to_run(self.workspace.build(ref), self.settings))
        return self.for_commit(self.workspace.source.commit(ref))

    def for_commit(self, commit: str) -> Target:
        return self._of(devices.build_for(self.workspace.source, commit, self.settings))

    def _of(self, build: Build) -> Target:
        return Target(build, build.name, self.workspace.suite_dir, self.settings, self.timeout)
