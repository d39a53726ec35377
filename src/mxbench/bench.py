"""A workspace and the settings to measure under: where workers come from."""

from __future__ import annotations

from dataclasses import dataclass

from .builds import devices
from .measure.worker import DEFAULT_TIMEOUT_SECONDS, Worker
from .suite.core.settings import Settings
from .workspace import Workspace


@dataclass(frozen=True)
class Bench:
    workspace: Workspace
    settings: Settings
    timeout: float = DEFAULT_TIMEOUT_SECONDS

    def worker(self, ref: str) -> Worker:
        """A worker, not yet started, on a ref of the source or on a wheel."""
        if ref.lower().endswith(".whl"):
            build = devices.able_to_run(self.workspace.build(ref), self.settings)
        else:
            source = self.workspace.source
            build = devices.build_for(source, source.commit(ref), self.settings)
        return Worker(build, self.workspace.suite_dir, self.settings, self.timeout)
