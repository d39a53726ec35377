"""A cluster's workers, all alike, each given one share of the cases at a time."""

from __future__ import annotations

import contextlib
import math
import tempfile
import threading
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import TypeVar

from ..builds.build import Build
from ..engine.target import Target
from ..errors import BuildError, UsageError
from ..history import hardware
from ..history.shards import split
from ..suite.core.declare.workload import Workload
from ..util.console import notice
from ..util.files import digest, replacing
from ..util.progress import Progress
from . import payload, remote
from .connection import Cluster, SchedulerLost, WorkerLost, connect
from .payload import Payload, RemoteBuild

Result = TypeVar("Result")
Share = tuple[Workload, ...]

# How long to wait for a first worker, or for a new one once all are lost.
PATIENCE_SECONDS = 30.0
# Each share starts its own processes, and a comparison loses a share's work with its worker.
_CASES_PER_SHARE = 120
_MOST_LOSSES = 3
_MOST_WORKERS = 1024
_PIECE_BYTES = 8 << 20
_POLL_SECONDS = 0.5


@contextlib.contextmanager
def open_pool(address: str, threads: int) -> Iterator[Pool]:
    with connect(address) as cluster, tempfile.TemporaryDirectory() as scratch:
        yield Pool(cluster, threads, Path(scratch))


class Pool:
    def __init__(self, cluster: Cluster, threads: int, scratch: Path) -> None:
        self._cluster = cluster
        self._threads = threads
        self._scratch = scratch
        self._hosts: dict[str, remote.Host] = {}
        # Why workers get no more shares.
        self._dismissed: dict[str, str] = {}
        self._packing = threading.Lock()
        self._sending: dict[str, threading.Lock] = defaultdict(threading.Lock)
        while not self._hosts:
            for worker in self._wait_for_workers():
                try:
                    self._admit(worker)
                except UsageError:
                    raise
                except Exception as error:  # whatever the worker raised
                    self._note_failure(worker, error)

    def machine(self, name: str | None) -> dict[str, str]:
        """The workers' hardware. Its own name does not depend on which of them are there."""
        described = dict(next(iter(self._hosts.values())).hardware)
        suffix = digest(sorted(described.items()))[:4]
        del described["processor"]
        name = name or f"pool-{described.get('num_cpu')}cpu-{suffix}"
        hardware.require_valid_name(name)
        return {"machine": name, **described}

    def processor(self) -> str:
        return next(iter(self._hosts.values())).hardware["processor"]

    def builds_that_fit(self) -> int:
        sharing = Counter(host.name for host in self._hosts.values())
        return min(host.builds_that_fit // sharing[host.name] for host in self._hosts.values())

    def listen(self, hear: Callable[[str], None]) -> str:
        return self._cluster.listen(hear)

    def carry_out(
        self,
        payload: Payload,
        targets: Mapping[str, Target],
        workloads: Sequence[Workload],
        job: Callable[[Share], Callable[[], Result]],
        finish: Callable[[Share, Result], None],
        progress: Progress,
    ) -> None:
        """`job` gives the call that measures a share, and `finish` gets each result as it comes."""

        def work(worker: str, share: Share) -> Result:
            self._admit(worker)
            self._equip(worker, {payload.builds[key]: targets[key].build for key in targets})
            return self._cluster.call(worker, job(share))

        waiting = deque(self._shares(workloads))
        progress.expect(len(workloads), f"{len(workloads)} cases in {len(waiting)} shares")
        busy: dict[Future[Result], tuple[str, Share]] = {}
        losses = Counter[Share]()
        with self._threads_for_calls() as threads:
            while waiting or busy:
                workers = self._usable_workers() if busy else self._wait_for_workers()
                idle = set(workers) - {worker for worker, _ in busy.values()}
                for worker in sorted(idle)[: len(waiting)]:
                    share = waiting.popleft()
                    busy[threads.submit(work, worker, share)] = worker, share
                for future in wait(busy, _POLL_SECONDS, FIRST_COMPLETED).done:
                    worker, share = busy.pop(future)
                    if error := future.exception():
                        self._note_failure(worker, error)
                        losses[share] += isinstance(error, WorkerLost)
                        _require_few_losses(share, losses[share])
                        waiting.appendleft(share)
                        continue
                    finish(share, future.result())
                    for _ in share:
                        progress.advance()

    def _shares(self, workloads: Sequence[Workload]) -> list[Share]:
        workers = len(self._wait_for_workers())
        count = workers * math.ceil(len(workloads) / workers / _CASES_PER_SHARE)
        return [tuple(part) for part in split(workloads, count) if part]

    def _usable_workers(self) -> list[str]:
        return [worker for worker in self._cluster.workers() if worker not in self._dismissed]

    def _wait_for_workers(self) -> list[str]:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (usable := self._usable_workers()):
            if unfit := [w for w in self._cluster.workers() if w in self._dismissed]:
                raise BuildError(f"No worker can measure. {unfit[0]}: {self._dismissed[unfit[0]]}")
            if time.monotonic() > deadline:
                address = self._cluster.address
                raise BuildError(
                    f"The scheduler at {address} has had no workers for {PATIENCE_SECONDS:g} s. "
                    f"Start some: `dask worker {address} --nthreads 1`."
                )
            time.sleep(_POLL_SECONDS)
        return usable

    def _admit(self, worker: str) -> None:
        if worker in self._hosts:
            return
        if self._cluster.call(worker, payload.code_checksum) != payload.code_checksum():
            raise BuildError("it has another version of mxbench. Install this one, and restart it.")
        host = self._cluster.call(worker, remote.describe_host)
        if host.cores < self._threads:
            raise BuildError(f"it has {host.cores} cores, too few for {self._threads} threads")
        for other, known in list(self._hosts.items())[:1]:
            if unlike := hardware.differences(host.hardware, known.hardware):
                raise UsageError(
                    f"The hardware of the workers {worker} and {other} differs: {unlike}. "
                    "Give each kind of machine a scheduler of its own."
                )
        self._hosts[worker] = host

    def _equip(self, worker: str, builds: Mapping[RemoteBuild, Build]) -> None:
        # Workers on one host mostly share a cache, and then the second needs nothing.
        with self._sending[self._hosts[worker].name]:
            for remote_build in self._cluster.call(worker, remote.lacking, list(builds)):
                notice(f"Sending {remote_build.name} to {worker}")
                with self._packed(remote_build, builds[remote_build]).open("rb") as archive:
                    while piece := archive.read(_PIECE_BYTES):
                        offset = archive.tell() - len(piece)
                        self._cluster.call(worker, remote.receive, remote_build, offset, piece)
                self._cluster.call(worker, remote.unpack, remote_build)

    def _packed(self, remote_build: RemoteBuild, build: Build) -> Path:
        archive = self._scratch / remote_build.checksum
        with self._packing:
            if not archive.exists():
                with replacing(archive) as partial:
                    payload.pack(build, partial)
        return archive

    def _note_failure(self, worker: str, error: BaseException) -> None:
        if isinstance(error, SchedulerLost):
            raise error
        if isinstance(error, WorkerLost):
            notice(f"Lost the worker {worker}. Its share is run again.")
            return
        self._dismissed[worker] = str(error) or repr(error)
        notice(f"Leaving out the worker {worker}: {self._dismissed[worker]}")

    @contextlib.contextmanager
    def _threads_for_calls(self) -> Iterator[ThreadPoolExecutor]:
        with ThreadPoolExecutor(_MOST_WORKERS) as threads:
            try:
                yield threads
            except BaseException:
                self._cluster.give_up()
                raise


def _require_few_losses(share: Share, losses: int) -> None:
    if losses >= _MOST_LOSSES:
        raise BuildError(
            f"{losses} workers were lost on the share that begins with {share[0].name}. "
            "They may lack memory: see their logs."
        )
