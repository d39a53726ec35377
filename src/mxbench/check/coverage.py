"""`mxbench coverage`: asks a build what it exports, and holds the suite against that."""

from __future__ import annotations

from ..cases.coverage import Coverage, classify
from ..cases.selection import all_workloads, operators_among, suite_module
from ..engine.target import Target


def coverage(target: Target) -> list[Coverage]:
    operators = operators_among(all_workloads(target.suite_dir))
    with target.worker() as worker:
        exports = worker.request("exports")
    return classify(exports, operators, suite_module(target.suite_dir, "exclusions").EXCLUDED)
