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
from ..history import hardware
from ..history.asv_format import save_benchmark_list
from ..history.lock import locked
from ..history.machine import save_machine
from ..history.receipts import Receipt, read_receipts
from ..suite.core.declare.workload import memory_name
from ..util.console import notice
from ..workspace import CONFIG_NAME, Workspace
from .cases import CaseMerger, MergeOutcome
from .result_file import ResultFile
from .settling import settle_conflicts
from .side_files import merge_side_files


@dataclass(frozen=True)
class MergeReport:
    outcomes: list[MergeOutcome]
    # A sentence for each run that lacks shards.
    missing: list[str]


@dataclass(frozen=True)
class _MachineFolder:
    """One machine's folder, and under `machine` the name that it is to be stored as."""

    folder: Path
    machine: dict[str, str]
    receipts: dict[Path, Receipt]

    @property
    def name(self) -> str:
        return self.machine["machine"]


def merge(
    workspace: Workspace, folders: Sequence[Path], name: str | None = None, newer: bool = False
) -> MergeReport:
    """With `name`, the results go under that machine. `newer` settles conflicts by date.

    Files of this workspace that hold a git conflict are settled first.
    """
    report = merge_files(workspace, folders, name, newer)
    save_benchmark_list(workspace)
    return report


def merge_files(
    workspace: Workspace, folders: Sequence[Path], name: str | None = None, newer: bool = False
) -> MergeReport:
    if name is not None:
        hardware.require_valid_name(name)
    incoming = [found for folder in folders for found in _incoming(folder, name)]
    versions = {
        benchmark: workload.version
        for workload in all_workloads(workspace.suite_dir)
        for benchmark in (workload.benchmark, memory_name(workload.benchmark))
    }
    results_dir = workspace.results_dir
    with locked(workspace):
        outcomes = settle_conflicts(workspace, versions)
        _require_like_hardware(incoming, results_dir)
        for found in incoming:
            target = results_dir / found.name
            _describe(results_dir, found)
            outcomes.append(MergeOutcome(found.folder, found.name))
            CaseMerger(outcomes[-1], target, found.machine, versions, newer).merge()
            merge_side_files(outcomes[-1], target, newer)
        return MergeReport(outcomes, list(_missing_shards(incoming, results_dir)))


def _describe(results_dir: Path, found: _MachineFolder) -> None:
    """A stored description stays as it is, but gains the processor if it lacked it."""
    target = results_dir / found.name
    brought = dict(found.machine)
    for receipt in found.receipts.values():
        brought.setdefault("processor", receipt.processor)
    if not (target / hardware.MACHINE_FILE).exists():
        save_machine(results_dir, brought)
    elif "processor" in brought and not (target / hardware.PROCESSOR_FILE).exists():
        save_machine(
            results_dir, hardware.read_machine(target) | {"processor": brought["processor"]}
        )


def _incoming(folder: Path, name: str | None) -> Iterator[_MachineFolder]:
    receipts = {found: read_receipts(found) for found in _machine_folders(folder)}
    if not receipts:
        raise UsageError(f"There are no results in {folder}: it holds no {hardware.MACHINE_FILE}")
    # A shard's checkout may bring other machines' results along, and those keep their names.
    sharded = {found.parent for found in receipts if receipts[found]}
    for found in receipts:
        machine = hardware.read_machine(found)
        if name and (receipts[found] or found.parent not in sharded):
            machine["machine"] = name
        yield _MachineFolder(found, machine, receipts[found])


def _machine_folders(folder: Path) -> Iterator[Path]:
    if not folder.is_dir():
        raise UsageError(f"There is no folder {folder}")
    top = Workspace.open(folder).results_dir if (folder / CONFIG_NAME).is_file() else folder
    for parent, children, files in os.walk(top):
        children[:] = sorted(child for child in children if not child.startswith("."))
        if hardware.MACHINE_FILE in files:
            yield Path(parent)


def _require_like_hardware(incoming: Sequence[_MachineFolder], results_dir: Path) -> None:
    described: dict[str, list[tuple[Path, dict[str, str]]]] = defaultdict(list)
    for found in incoming:
        others, own = described[found.name], results_dir / found.name
        if not others and (own / hardware.MACHINE_FILE).exists():
            others.append((own, hardware.read_machine(own)))
        processors = [{"processor": r.processor} for r in found.receipts.values()]
        for machine in [found.machine | processor for processor in processors or [{}]]:
            for folder, other in others:
                if unlike := hardware.differences(machine, other):
                    raise UsageError(
                        f"Nothing was merged. {found.folder} and {folder} would share the "
                        f"machine {found.name}, but their hardware differs: {unlike}. Merge "
                        "the first by itself, under another name: --machine NAME."
                    )
            if all(machine != other for _, other in others):
                others.append((found.folder, machine))


def _missing_shards(incoming: Sequence[_MachineFolder], results_dir: Path) -> Iterator[str]:
    runs: dict[str, list[tuple[str, Path, Receipt]]] = defaultdict(list)
    for found in incoming:
        for path, receipt in found.receipts.items():
            runs[receipt.plan].append((found.name, path, receipt))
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
            noted = {(cell.benchmark, label) for cell in cells for label in cell.noted}
        whole = [
            number
            for number in whole
            if all(
                (name, case) in noted for name, cases in shards[number].items() for case in cases
            )
        ]
    return whole
