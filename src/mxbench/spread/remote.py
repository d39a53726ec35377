"""The functions that run on a Dask worker."""

from __future__ import annotations

import contextlib
import json
import os
import platform
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from .. import disk
from ..builds import wheels
from ..builds.build import Build
from ..builds.build_cache import BuildCache
from ..builds.cache import cache_dir
from ..errors import BuildError
from ..files import digest, ensure_folder
from ..measure.compare import BASE, NEW, compare
from ..measure.panel import Evidence
from ..measure.worker import Worker, workers_that_fit
from ..progress import Progress
from ..record.plan import Parents
from ..record.readings import take_readings
from ..selection import suite_module
from ..store.machine import current_machine
from ..suite.core.task import Task
from . import cores, hardware
from .luggage import Kit, Parcel, TaskName

# The builds of the latest share. Held, they stay in the size-bounded cache.
_held: dict[Parcel, Build] = {}


@dataclass(frozen=True)
class Host:
    name: str
    hardware: dict[str, str]
    cores: int
    builds_that_fit: int


class _NotSent(BuildError):
    pass


def describe_host() -> Host:
    machine = current_machine() | {"processor": hardware.processor()}
    del machine["machine"]
    return Host(platform.node(), machine, len(os.sched_getaffinity(0)), workers_that_fit())


def lacking(parcels: Sequence[Parcel]) -> list[Parcel]:
    """Those that the client has to send."""
    found = {}
    for parcel in parcels:
        with contextlib.suppress(_NotSent):
            found[parcel] = _build(parcel)
    _held.clear()
    _held.update(found)
    return [parcel for parcel in dict.fromkeys(parcels) if parcel not in found]


def receive(parcel: Parcel, offset: int, piece: bytes) -> None:
    path = _inbox(parcel)
    path.parent.mkdir(exist_ok=True)
    with path.open("r+b" if offset else "wb") as file:
        file.seek(offset)
        file.write(piece)


def unpack(parcel: Parcel) -> None:
    wheel = _inbox(parcel)
    try:
        _held[parcel] = _received(parcel, lambda folder: wheels.unpack(wheel, folder))
    finally:
        shutil.rmtree(wheel.parent, ignore_errors=True)


def record_share(
    kit: Kit,
    names: Sequence[TaskName],
    lineups: Sequence[tuple[str, ...]],
    begun: Sequence[Evidence],
    parents: Parents,
    topic: str,
) -> list[Evidence]:
    """Completes the evidence. `topic` is told of each reading: the task's name and evidence."""
    from distributed import get_worker

    dask_worker = get_worker()
    with _set_up(kit, names) as (workers, tasks, watch):
        evidence = dict(zip(tasks, begun, strict=True))
        by_task = dict(zip(tasks, lineups, strict=True))

        def report(task: Task) -> None:
            for failure in evidence[task].failed.values():
                disk.rule_out_as_cause(failure)
            dask_worker.log_event(topic, json.dumps([task.name, asdict(evidence[task])]))

        take_readings(workers, by_task, parents, evidence, report, watch, lanes=1)
    return list(evidence.values())


def compare_share(
    kit: Kit, names: Sequence[TaskName], threshold: float, share: float
) -> list[dict[str, Any]]:
    """The fields of each comparison, but for its task."""
    with _set_up(kit, names) as (workers, tasks, watch):
        results = compare(
            workers[BASE], workers[NEW], tasks, watch, threshold, memory=True, lanes=1, share=share
        )
    return [{key: value for key, value in vars(r).items() if key != "task"} for r in results]


class _Watch(Progress):
    """Ends a share that no one waits for any more. Dask would let it run on."""

    def __init__(self) -> None:
        from distributed import get_worker

        super().__init__(quiet=True)
        self._worker = get_worker()
        self._key = self._worker.get_current_task()

    def advance(self) -> None:
        task = self._worker.state.tasks.get(self._key)
        closing = self._worker.status.name in ("closing", "closed")
        if closing or task is None or task.state == "cancelled":
            raise BuildError("The share was called off")


@contextlib.contextmanager
def _set_up(
    kit: Kit, names: Sequence[TaskName]
) -> Iterator[tuple[dict[str, Worker], list[Task], Progress]]:
    # Dask fixes it. MXNet's processes would inherit that, and all share one bias.
    os.environ.pop("PYTHONHASHSEED", None)
    suite = _lay_out(kit.suite)
    tasks = [_task(suite, name) for name in names]
    workers = {
        key: Worker(_build(parcel), suite, kit.settings, kit.timeout)
        for key, parcel in kit.parcels.items()
    }
    watch = _Watch()
    with cores.claimed(kit.settings.threads, kit.settings.ctx, watch.advance):
        yield workers, tasks, watch


def _lay_out(suite: Mapping[str, bytes]) -> Path:
    def fill(folder: Path) -> None:
        for name, content in suite.items():
            path = folder / "benchmarks" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)

    key = digest(sorted(suite.items()))
    return ensure_folder(cache_dir() / "suites" / key, fill) / "benchmarks"


def _task(suite: Path, name: TaskName) -> Task:
    find: Callable[[str, str], Task] = suite_module(suite, "core.catalogue").find
    if not name.spec:
        return find(name.benchmark, name.label)
    like = name.spec["like"] and find(*name.spec["like"])
    task: Task = suite_module(suite, "core.custom").task_from_spec(name.spec, like)
    return task


def _build(parcel: Parcel) -> Build:
    def refuse(folder: Path) -> None:
        raise _NotSent(f"{parcel.name} has not been sent to this worker")

    return parcel.release.build() if parcel.release else _received(parcel, refuse)


def _received(parcel: Parcel, fill: Callable[[Path], None]) -> Build:
    return BuildCache().get(f"received-{parcel.checksum}", parcel.name, fill)


def _inbox(parcel: Parcel) -> Path:
    """In the worker's own folder, which Dask clears. The name tells the build its version."""
    from distributed import get_worker

    wheel = f"mxnet-{parcel.version}-py3-none-any.whl"
    return Path(get_worker().local_directory, f"mxbench-{parcel.checksum}", wheel)
