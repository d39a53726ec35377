"""`mxbench coverage`: asks a build what it exports, and holds the suite against that."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from ..cases.selection import all_workloads, operators_among, suite_module
from ..engine.target import TargetFactory
from ..engine.worker import Worker
from ..suite.core.operators.workload import OperatorWorkload
from ..util import formats
from ..util.formats import Format
from ..workspace import Workspace
from .stored import save_coverage

FALLBACK = "falls back to host NumPy"


@dataclass(frozen=True)
class Coverage:
    operator: str
    status: Literal["covered", "alias", "excluded", "missing"]
    reason: str | None = None


def coverage(workspace: Workspace, ref: str, save: bool) -> list[Coverage]:
    target = TargetFactory(workspace).for_ref(ref)
    operators = operators_among(all_workloads(target.suite_dir))
    with Worker(target) as worker:
        exports = worker.request("exports")
    found = classify(exports, operators, suite_module(target.suite_dir, "exclusions").EXCLUDED)
    if save:
        save_coverage(workspace, target.build.name, list(map(asdict, found)))
    return found


def classify(
    exports: Sequence[Mapping[str, Any]],
    workloads: Sequence[OperatorWorkload],
    excluded: Mapping[str, str],
) -> list[Coverage]:
    # Tiny inputs say nothing of a kernel, and huge ones seldom run.
    covered = {
        t.path for t in workloads if t.tier != "large" and not t.category.startswith("overhead.")
    }
    aliases = {alias: workload.path for workload in workloads for alias in workload.aliases}
    # `nd.sparse` repeats most of `nd`, but a sparse case does not cover the dense kernel.
    dense = {path for path in covered if not path.startswith("nd.sparse.")}
    identical = {entry["identity"]: entry["path"] for entry in exports if entry["path"] in dense}

    def judge(path: str, entry: Mapping[str, Any]) -> Coverage:
        if path in covered:
            return Coverage(path, "covered")
        if original := aliases.get(path) or identical.get(entry["identity"]):
            return Coverage(path, "alias", f"alias of {original}")
        if reason := FALLBACK if entry["fallback"] else excluded.get(path):
            return Coverage(path, "excluded", reason)
        return Coverage(path, "missing")

    return [judge(entry["path"], entry) for entry in exports]


def render(found: Sequence[Coverage], format: Format, show_all: bool) -> str:
    brief = format is Format.table and not show_all
    rows = [asdict(row) for row in found if not brief or row.status in ("missing", "excluded")]
    return formats.render(rows, format, ("operator", "status", "reason"))
