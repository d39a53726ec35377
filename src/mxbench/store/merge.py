"""`mxbench merge`: files other workspaces' results under the right machines, and misses none."""

from __future__ import annotations

import contextlib
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..cases.selection import all_workloads
from ..errors import UsageError
from ..suite.core.workload import memory_name
from ..util.console import notice
from ..workspace import CONFIG_NAME, Workspace
from . import hardware
from .lock import locked
from .machine import require_valid_name, save_machine
from .merge_cases import CaseMerger, Outcome
from .merge_findings import merge_findings
from .receipts import Receipt, read_receipts
from .result_file import ResultFile


@dataclass(frozen=True)
class Report:
    outcomes: list[Outcome]
    # A sentence for each run that lacks shards.
    missing: list[str]


@dataclass(frozen=True)
class _Delivery:
    """One machine's folder, and under `machine` the name that it is to be stored as."""

    folder: Path
    machine: dict[str, str]
    receipts: dict[Path, Receipt]

    @property
    def name(self) -> str:
        return self.machine["machine"]


def merge(
    workspace: Workspace, folders: Sequence[Path], name: str | None = None, newer: bool = False
) -> Report:
    """With `name`, the results go under that machine. `newer` settles conflicts by date."""
    if name is not None:
        require_valid_name(name)
    deliveries = [delivery for folder in folders for delivery in _deliveries(folder, name)]
    versions = {
        benchmark: workload.version
        for workload in all_workloads(workspace.suite_dir)
        for benchmark in (workload.benchmark, memory_name(workload.benchmark))
    }
    results_dir = workspace.results_dir
    with locked(workspace):
        _require_like_hardware(deliveries, results_dir)
        outcomes = []
        for delivery in deliveries:
            target = results_dir / delivery.name
            if not (target / hardware.MACHINE_FILE).exists():
                save_machine(results_dir, delivery.machine)
            outcomes.append(Outcome(delivery.folder, delivery.name))
            CaseMerger(outcomes[-1], target, delivery.machine, versions, newer).merge()
            merge_findings(outcomes[-1], target, newer)
        return Report(outcomes, list(_missing_shards(deliveries, results_dir)))


def _deliveries(folder: Path, name: str | None) -> Iterator[_Delivery]:
    receipts = {found: read_receipts(found) for found in _machine_folders(folder)}
    if not receipts:
        raise UsageError(f"There are no results in {folder}: it holds no {hardware.MACHINE_FILE}")
    # A shard's checkout may bring other machines' results along, and those keep their names.
    sharded = {found.parent for found in receipts if receipts[found]}
    for found in receipts:
        machine = hardware.read_machine(found)
        if name and (receipts[found] or found.parent not in sharded):
            machine["machine"] = name
        yield _Delivery(found, machine, receipts[found])


def _machine_folders(folder: Path) -> Iterator[Path]:
    if not folder.is_dir():
        raise UsageError(f"There is no folder {folder}")
    top = Workspace.open(folder).results_dir if (folder / CONFIG_NAME).is_file() else folder
    for parent, children, files in os.walk(top):
        children[:] = sorted(child for child in children if not child.startswith("."))
        if hardware.MACHINE_FILE in files:
            yield Path(parent)


def _require_like_hardware(deliveries: Sequence[_Delivery], results_dir: Path) -> None:
    described: dict[str, list[tuple[Path, dict[str, str]]]] = defaultdict(list)
    for delivery in deliveries:
        others, own = described[delivery.name], results_dir / delivery.name
        if not others and (own / hardware.MACHINE_FILE).exists():
            others.append((own, hardware.read_machine(own)))
        processors = [{"processor": r.processor} for r in delivery.receipts.values()]
        for machine in [delivery.machine | processor for processor in processors or [{}]]:
            for folder, other in others:
                if unlike := hardware.differences(machine, other):
                    raise UsageError(
                        f"Nothing was merged. {delivery.folder} and {folder} would share the "
                        f"machine {delivery.name}, but their hardware differs: {unlike}. Merge "
                        "the first by itself, under another name: --machine NAME."
                    )
            if all(machine != other for _, other in others):
                others.append((delivery.folder, machine))


def _missing_shards(deliveries: Sequence[_Delivery], results_dir: Path) -> Iterator[str]:
    runs: dict[str, list[tuple[str, Path, Receipt]]] = defaultdict(list)
    for delivery in deliveries:
        for path, receipt in delivery.receipts.items():
            runs[receipt.plan].append((delivery.name, path, receipt))
    for members in runs.values():
        _, path, run = members[0]
        machines = sorted({machine for machine, _, _ in members})
        if len(machines) > 1:
            notice(
                f"The shards of one run are stored as different machines: {', '.join(machines)}. "
                "If their hardware is alike, --machine NAME makes one series of them."
            )
        finished = {receipt.number for _, _, receipt in members if receipt.finished}
        absent = {n: cases for n, cases in enumerate(run.shards, 1) if cases and n not in finished}
        # An earlier merge may have brought it. After --again, stored values prove nothing.
        for machine in () if run.again else machines:
            for number in _stored_shards(absent, [results_dir / machine / f for f in run.files]):
                del absent[number]
        if absent:
            shards = ", ".join(f"{number}/{len(run.shards)}" for number in absent)
            yield f"Missing or unfinished: shard {shards} of the run that left {path}"


def _stored_shards(
    shards: Mapping[int, Mapping[str, list[str]]], files: Sequence[Path]
) -> list[int]:
    """Those whose every case `mxbench run` has stored in all the files."""
    whole = list(shards)
    for path in files:
        if not whole:
            break
        noted: set[tuple[str, str]] = set()
        with contextlib.suppress(FileNotFoundError, UsageError):
            cells = (cell for cells in ResultFile.read(path).cases.values() for cell in cells)
            noted = {(cell.benchmark, cell.noted[0]) for cell in cells if cell.noted}
        whole = [
            number
            for number in whole
            if all(
                (name, case) in noted for name, cases in shards[number].items() for case in cases
            )
        ]
    return whole
