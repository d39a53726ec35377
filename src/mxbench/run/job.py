"""`mxbench run` here, as one shard of several, or on a cluster."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..engine.target import TargetFactory
from ..errors import UsageError
from ..history import hardware
from ..history.lock import locked
from ..history.machine import current_machine
from ..history.receipts import save_receipt
from ..history.results import Series
from ..history.shards import Shard
from ..suite.core.declare.workload import Workload
from ..util.console import notice
from ..util.progress import Progress
from .recorder import IsDue, Recorder, Tally


@dataclass(frozen=True)
class Run:
    factory: TargetFactory
    commits: Sequence[str]
    selection: Sequence[Workload]
    machine: str | None
    again: bool | IsDue
    most_builds: int | None
    brief: bool = False

    def here(self, lanes: int | None, shard: Shard | None) -> tuple[Series, list[Tally]]:
        series = self._series(current_machine(self.machine), strict=shard is not None)
        workloads = shard.of(self.selection) if shard else self.selection
        with self._receipt(series, shard) as tallies, Progress() as progress:
            recorder = Recorder(series, self.factory, progress, lanes)
            tallies += recorder.run(
                self.commits, workloads, self.again, self.most_builds, self.brief
            )
        return series, tallies

    def on_cluster(self, scheduler: str) -> tuple[Series, list[Tally]]:
        from ..cluster.pool import open_pool
        from .cluster_recorder import ClusterRecorder

        with open_pool(scheduler, self.factory.settings.threads) as pool, Progress() as progress:
            name = self.machine or os.environ.get("MXBENCH_MACHINE")
            series = self._series(pool.machine(name), strict=True, processor=pool.processor())
            recorder = ClusterRecorder(series, self.factory, progress, pool)
            return series, recorder.run(
                self.commits, self.selection, self.again, self.most_builds, self.brief
            )

    def _series(
        self, machine: dict[str, str], strict: bool, processor: str | None = None
    ) -> Series:
        """One host may get more memory and keep its name. Several under one name must be alike."""
        workspace = self.factory.workspace
        series = Series(workspace, machine, self.factory.settings, processor)
        series.check_hardware()
        if unlike := hardware.unlike_stored(workspace.results_dir, machine):
            message = (
                f"This hardware is unlike that of the results stored as {machine['machine']}: "
                f"{unlike}. --machine NAME starts another series."
            )
            if strict:
                raise UsageError(message)
            notice(message)
        return series

    @contextlib.contextmanager
    def _receipt(self, series: Series, shard: Shard | None) -> Iterator[list[Tally]]:
        """A shard is finished if the block ends well, and its tallies tell of no lost build."""
        tallies: list[Tally] = []
        if not shard:
            yield tallies
            return
        asked = (series, shard, self.commits, self.selection, bool(self.again))
        with locked(series.workspace):
            save_receipt(*asked, finished=False)
            yield tallies
            save_receipt(*asked, finished=not any(tally.error for tally in tallies))
