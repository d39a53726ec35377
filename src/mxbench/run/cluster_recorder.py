"""Records a history from what a cluster measures, one share after another."""

from __future__ import annotations

import copy
import functools
import json
import threading
from collections.abc import Callable

from ..cluster import remote
from ..cluster.payload import Payload
from ..cluster.pool import Pool, Share
from ..engine.evidence import Evidence
from ..engine.recording import Relations, history_trial
from ..engine.target import TargetFactory
from ..history.results import Series
from ..suite.core.declare.workload import Workload
from ..util.progress import Progress
from .anchors import to_judge
from .checkpoint import Checkpoint
from .recorder import Lineups, Recorder


class ClusterRecorder(Recorder):
    """Plans and stores here, and has the pool measure."""

    def __init__(
        self, series: Series, factory: TargetFactory, progress: Progress, pool: Pool
    ) -> None:
        super().__init__(series, factory, progress)
        self._pool = pool

    def _builds_that_fit(self) -> int:
        return self._pool.builds_that_fit()

    def _measure_and_store(self, lineups: Lineups) -> None:
        targets = self._targets_of(lineups)
        payload, relations = Payload.of(targets), to_judge(lineups, self._parents, self._brief)
        arrivals = _Arrivals(lineups, self._checkpoint, relations)
        topic = self._pool.listen(arrivals.hear)

        def job(share: Share) -> Callable[[], list[Evidence]]:
            addresses = [workload.address for workload in share]
            commits = [lineups[workload].commits for workload in share]
            begun = arrivals.so_far(share)
            return functools.partial(
                remote.record_share, payload, addresses, commits, begun, relations, topic
            )

        def finish(share: Share, found: list[Evidence]) -> None:
            arrivals.finish(share, found)
            self._store({workload: lineups[workload] for workload in share})

        self._store({t: lineups[t] for t in lineups if not arrivals.awaits(t)})
        if pending := list(filter(arrivals.awaits, lineups)):
            self._pool.carry_out(payload, targets, pending, job, finish, self._progress)


class _Arrivals:
    """Journals the workers' readings as they are taken, so that a lost share is continued."""

    def __init__(self, lineups: Lineups, checkpoint: Checkpoint, relations: Relations) -> None:
        self._lineups, self._checkpoint = lineups, checkpoint
        self._evidence = {t: checkpoint.evidence(t, lineup) for t, lineup in lineups.items()}
        commits = {workload: lineup.commits for workload, lineup in lineups.items()}
        self._pending = {
            t.name: t for t in history_trial(commits, relations, self._evidence).needs()
        }
        self._lock = threading.Lock()

    def awaits(self, workload: Workload) -> bool:
        return workload.name in self._pending

    def so_far(self, share: Share) -> list[Evidence]:
        with self._lock:
            return copy.deepcopy([self._evidence[workload] for workload in share])

    def hear(self, message: str) -> None:
        name, fields = json.loads(message)
        with self._lock:
            # A message can arrive after its share's result.
            if workload := self._pending.get(name):
                self._write(workload, Evidence(**fields))

    def finish(self, share: Share, found: list[Evidence]) -> None:
        with self._lock:
            for workload, evidence in zip(share, found, strict=True):
                del self._pending[workload.name]
                self._write(workload, evidence)

    def _write(self, workload: Workload, evidence: Evidence) -> None:
        vars(self._evidence[workload]).update(vars(evidence))
        self._checkpoint.write(workload, self._lineups[workload])
