"""Options that travel together. The command line and the API hand the same objects to a feature.

Every command's help loads this module, so the slow imports wait until a method needs them.
"""

from __future__ import annotations

import math
import os
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .builds.commits import RETRY_VARIABLE
from .cases.selection import all_workloads, operators_among, select
from .defaults import DEFAULT_TIMEOUT_SECONDS
from .engine.setting_checks import Variables, make_settings
from .errors import UsageError
from .history.shards import Shard
from .suite.core.declare.workload import Workload
from .suite.core.worker.settings import Settings
from .workspace import Workspace

if TYPE_CHECKING:
    from .engine.target import TargetFactory


@dataclass(frozen=True)
class Selection:
    """Which cases to take."""

    bench: Sequence[str] | None = None
    tier: str = "default"
    # A case file or its entries, in place of the suite.
    cases: Path | Sequence[Mapping[str, Any]] | None = None
    # A range of commits, and a clone that has them.
    affected: str | None = None
    repo: Path | None = None

    def workloads(self, workspace: Workspace, ctx: str = "cpu") -> list[Workload]:
        """Only `affected` can leave none, and it has then said so."""
        workloads = self._matching(workspace)
        if self.affected is None:
            if self.repo:
                raise UsageError("--repo goes with --affected")
            return workloads
        from .suspects.affected import affected

        return affected(workspace, workloads, self.affected, self.repo, gpu=ctx != "cpu")

    def _matching(self, workspace: Workspace) -> list[Workload]:
        suite = all_workloads(workspace.suite_dir)
        if self.cases is None:
            return select(suite, self.bench or (), self.tier)
        from .cases import casefile

        if isinstance(self.cases, Path):
            own = casefile.read_cases(self.cases, operators_among(suite))
        else:
            own = casefile.workloads_from_entries(self.cases, operators_among(suite), "cases")
        return list(select(own, self.bench or ()))


@dataclass(frozen=True)
class Setup:
    """How to run every build."""

    threads: int = 1
    dtype: str = "float32"
    ctx: str = "cpu"
    cuda: str = ""
    env: Variables = None
    timeout: float = DEFAULT_TIMEOUT_SECONDS

    def __post_init__(self) -> None:
        if not 0 < self.timeout < math.inf:
            raise UsageError(f"The timeout must be above 0, not {self.timeout}")

    def settings(self, on_cluster: bool = False) -> Settings:
        return make_settings(
            self.threads, self.dtype, self.ctx, self.cuda, self.env, on_cluster=on_cluster
        )

    def factory(self, workspace: Workspace, on_cluster: bool = False) -> TargetFactory:
        from .engine.target import TargetFactory

        return TargetFactory(workspace, self.settings(on_cluster), self.timeout)


@dataclass(frozen=True)
class Sides:
    """Where each side of a comparison departs from the setup of both."""

    base_threads: int | None = None
    new_threads: int | None = None
    base_env: Variables = None
    new_env: Variables = None


@dataclass(frozen=True)
class Allowances:
    """Patterns for the cases that a gate excuses. None of them excuses a regression."""

    allow_output: Sequence[str] | None = None
    allow_noise: Sequence[str] | None = None


@dataclass(frozen=True)
class Building:
    """How to compile the commits behind wheels."""

    build_command: str | None = None
    repo: str | None = None
    submodule: Sequence[str] | None = None
    sparse: Sequence[str] | None = None
    retry_builds: bool = False

    def __post_init__(self) -> None:
        if self.build_command is None and (self.submodule or self.sparse):
            raise UsageError("--submodule and --sparse need --build-command")

    def allow_retries(self) -> None:
        if self.retry_builds:
            os.environ[RETRY_VARIABLE] = "1"


@dataclass(frozen=True)
class Resources:
    """The cores, the machines and the time that the measuring may take."""

    lanes: int | None = None
    shard: Shard | None = None
    scheduler: str | None = None
    budget: float | None = None
    # The budget counts from here, on the monotonic clock.
    started: float = field(default_factory=time.monotonic, init=False)

    def __post_init__(self) -> None:
        if self.budget is not None and not self.budget > 0:
            raise UsageError(f"The budget must be above 0, not {self.budget}")
        if self.budget is not None and self.on_cluster:
            raise UsageError("--budget does not go with --scheduler; give each --shard a budget")

    @property
    def on_cluster(self) -> bool:
        return self.scheduler is not None

    @property
    def deadline(self) -> float:
        return self.started + (self.budget or math.inf)
