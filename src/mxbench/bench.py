"""A workspace and the settings to measure under: where workers come from."""

from __future__ import annotations

from dataclasses import dataclass, replace

from .builds import devices, wheels
from .builds.build import Build
from .defaults import DEFAULT_TIMEOUT_SECONDS
from .measure.worker import Worker
from .settings import make_settings
from .suite.core.settings import Settings
from .workspace import Workspace


@dataclass(frozen=True)
class Bench:
    workspace: Workspace
    settings: Settings
    timeout: float = DEFAULT_TIMEOUT_SECONDS

    def build(self, ref: str) -> Build:
        """The build for a ref of the source or for a wheel."""
        if wheels.is_path(ref):
            return devices.able_to_run(self.workspace.build(ref), self.settings)
        source = self.workspace.source
        return devices.build_for(source, source.commit(ref), self.settings)

    def worker(self, ref: str) -> Worker:
        """A worker on that build, not yet started."""
        return Worker(self.build(ref), self.workspace.suite_dir, self.settings, self.timeout)


def settings_on(scheduler: str | None, threads: int, dtype: str, ctx: str, cuda: str) -> Settings:
    """On a cluster, it is the workers that need the cores."""
    here = threads if scheduler is None else min(threads, 1)
    return replace(make_settings(here, dtype, ctx, cuda), threads=threads)
