"""`mxbench coverage`: asks a build what it exports, and holds the suite against that."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict

from ..cases.coverage import Coverage, classify
from ..cases.selection import all_workloads, operators_among, suite_module
from ..engine.target import TargetFactory
from ..util import formats
from ..util.formats import Format
from ..workspace import Workspace
from .stored import save_coverage


def coverage(workspace: Workspace, ref: str, save: bool) -> list[Coverage]:
    target = TargetFactory(workspace).for_ref(ref)
    operators = operators_among(all_workloads(target.suite_dir))
    with target.worker() as worker:
        exports = worker.request("exports")
    found = classify(exports, operators, suite_module(target.suite_dir, "exclusions").EXCLUDED)
    if save:
        save_coverage(workspace, target.build.name, list(map(asdict, found)))
    return found


def render(found: Sequence[Coverage], format: Format, show_all: bool) -> str:
    brief = format is Format.table and not show_all
    rows = [asdict(row) for row in found if not brief or row.status in ("missing", "excluded")]
    return formats.render(rows, format, ("operator", "status", "reason"))
