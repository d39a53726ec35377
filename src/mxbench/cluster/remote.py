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

from ..builds import wheels
from ..builds.build import Build
from ..builds.build_cache import BuildCache
from ..builds.cache import cache_dir
from ..cases.selection import import_suite
from ..engine.comparison import BASE, NEW, compare
from ..engine.evidence import Evidence
from ..engine.recording import Relations, take_readings
from ..engine.target import Target
from ..engine.worker import workers_that_fit
from ..errors import BuildError
from ..history import hardware
from ..history.machine import current_machine
from ..suite.core import catalogue
from ..suite.core.declare.workload import Address, Workload
from ..util import disk
from ..util.files import digest, ensure_folder
from ..util.progress import Progress
from . import core_claims
from .payload import Payload, RemoteBuild

# The builds of the latest share. Held, they stay in the size-bounded cache.
_held: dict[RemoteBuild, Build] = {}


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


def lacking(builds: Sequence[RemoteBuild]) -> list[RemoteBuild]:
    """Those that the client has to send."""
    found = {}
    for build in builds:
        with contextlib.suppress(_NotSent):
            found[build] = _build(build)
    _held.clear()
    _held.update(found)
    return [build for build in dict.fromkeys(builds) if build not in found]


def receive(build: RemoteBuild, offset: int, piece: bytes) -> None:
    path = _inbox(build)
    path.parent.mkdir(exist_ok=True)
    with path.open("r+b" if offset else "wb") as file:
        file.seek(offset)
        file.write(piece)


def unpack(build: RemoteBuild) -> None:
    wheel = _inbox(build)
    try:
        _held[build] = _received(build, lambda folder: wheels.unpack(wheel, folder))
    finally:
        shutil.rmtree(wheel.parent, ignore_errors=True)


def record_share(
    payload: Payload,
    addresses: Sequence[Address],
    lineups: Sequence[tuple[str, ...]],
    begun: Sequence[Evidence],
    relations: Relations,
    topic: str,
) -> list[Evidence]:
    """Completes the evidence. `topic` is told of each reading: the workload's name and evidence."""
    from distributed import get_worker

    dask_worker = get_worker()
    with _set_up(payload, addresses) as (targets, workloads, watch):
        evidence = dict(zip(workloads, begun, strict=True))
        by_workload = dict(zip(workloads, lineups, strict=True))

        def report(workload: Workload) -> None:
            for failure in evidence[workload].failed.values():
                disk.rule_out_as_cause(failure)
            dask_worker.log_event(topic, json.dumps([workload.name, asdict(evidence[workload])]))

        take_readings(targets, by_workload, relations, evidence, report, watch, lanes=1)
    return list(evidence.values())


def compare_share(
    payload: Payload, addresses: Sequence[Address], threshold: float, share: float
) -> list[dict[str, Any]]:
    """The fields of each comparison, but for its workload."""
    with _set_up(payload, addresses) as (targets, workloads, watch):
        results = compare(
            targets[BASE],
            targets[NEW],
            workloads,
            watch,
            threshold,
            memory=True,
            lanes=1,
            share=share,
        )
    return [{key: value for key, value in vars(r).items() if key != "workload"} for r in results]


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
    payload: Payload, addresses: Sequence[Address]
) -> Iterator[tuple[dict[str, Target], list[Workload], Progress]]:
    # Dask fixes it. MXNet's processes would inherit that, and all share one bias.
    os.environ.pop("PYTHONHASHSEED", None)
    suite = _lay_out(payload.suite)
    workloads = [catalogue.from_address(address, import_suite(suite)) for address in addresses]
    targets = {
        key: Target(_build(build), suite_dir=suite, **payload.options[key])
        for key, build in payload.builds.items()
    }
    settings = max((target.settings for target in targets.values()), key=lambda s: s.threads)
    watch = _Watch()
    with core_claims.claimed(settings.threads, settings.ctx, watch.advance):
        yield targets, workloads, watch


def _lay_out(suite: Mapping[str, bytes]) -> Path:
    def fill(folder: Path) -> None:
        for name, content in suite.items():
            path = folder / "benchmarks" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)

    key = digest(sorted(suite.items()))
    return ensure_folder(cache_dir() / "suites" / key, fill) / "benchmarks"


def _build(build: RemoteBuild) -> Build:
    def refuse(folder: Path) -> None:
        raise _NotSent(f"{build.name} has not been sent to this worker")

    return build.release.build() if build.release else _received(build, refuse)


def _received(build: RemoteBuild, fill: Callable[[Path], None]) -> Build:
    return BuildCache().get(f"received-{build.checksum}", build.name, fill)


def _inbox(build: RemoteBuild) -> Path:
    """In the worker's own folder, which Dask clears. The name tells the build its version."""
    from distributed import get_worker

    wheel = f"mxnet-{build.version}-py3-none-any.whl"
    return Path(get_worker().local_directory, f"mxbench-{build.checksum}", wheel)
