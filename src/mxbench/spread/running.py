"""`mxbench run` here, as one shard of several, or on a cluster."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..bench import Bench
from ..console import notice
from ..errors import UsageError
from ..progress import Progress
from ..record.run import Recorder, Tally
from ..store.lock import locked
from ..store.machine import current_machine
from ..store.results import Series
from ..suite.core.task import Task
from . import hardware
from .crew import hire
from .crew_recorder import CrewRecorder
from .receipts import save_receipt
from .shards import Shard


@dataclass(frozen=True)
class Run:
    place: Bench
    commits: Sequence[str]
    selection: Sequence[Task]
    machine: str | None
    again: bool
    most_builds: int | None

    def here(self, lanes: int | None, shard: Shard | None) -> tuple[Series, list[Tally]]:
        series = self._series(current_machine(self.machine), strict=shard is not None)
        tasks = shard.of(self.selection) if shard else self.selection
        with self._receipt(series, shard) as tallies, Progress() as progress:
            recorder = Recorder(series, self.place.timeout, progress, lanes)
            tallies += recorder.run(self.commits, tasks, self.again, self.most_builds)
        return series, tallies

    def on_cluster(self, scheduler: str) -> tuple[Series, list[Tally]]:
        with hire(scheduler, self.place.settings.threads) as crew, Progress() as progress:
            name = self.machine or os.environ.get("MXBENCH_MACHINE")
            series = self._series(crew.machine(name), strict=True)
            recorder = CrewRecorder(series, self.place.timeout, progress, crew)
            return series, recorder.run(self.commits, self.selection, self.again, self.most_builds)

    def _series(self, machine: dict[str, str], strict: bool) -> Series:
        """One host may get more memory and keep its name. Several under one name must be alike."""
        workspace = self.place.workspace
        if unlike := hardware.unlike_stored(workspace.results_dir, machine):
            message = (
                f"This hardware is unlike that of the results stored as {machine['machine']}: "
                f"{unlike}. --machine NAME starts another series."
            )
            if strict:
                raise UsageError(message)
            notice(message)
        return Series(workspace, machine, self.place.settings)

    @contextlib.contextmanager
    def _receipt(self, series: Series, shard: Shard | None) -> Iterator[list[Tally]]:
        """A shard is finished if the block ends well, and its tallies tell of no lost build."""
        tallies: list[Tally] = []
        if not shard:
            yield tallies
            return
        with locked(series.workspace):
            save_receipt(series, shard, self.commits, self.selection, self.again, finished=False)
            yield tallies
            finished = not any(tally.error for tally in tallies)
            save_receipt(series, shard, self.commits, self.selection, self.again, finished)
