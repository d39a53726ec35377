"""Holds the suite against the functions that a build exports."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from .builds.build import Build
from .measure.worker import Worker
from .selection import all_tasks, suite_module
from .suite.core.settings import Settings
from .suite.core.task import Task
from .workspace import Workspace

FALLBACK = "falls back to host NumPy"


@dataclass(frozen=True)
class Coverage:
    operator: str
    status: Literal["covered", "alias", "excluded", "missing"]
    reason: str | None = None


def coverage(workspace: Workspace, build: Build) -> list[Coverage]:
    tasks = all_tasks(workspace.suite_dir)
    with Worker(build, workspace.suite_dir, Settings()) as worker:
        exports = worker.request("exports")
    return classify(exports, tasks, suite_module(workspace.suite_dir, "exclusions").EXCLUDED)


def classify(
    exports: Sequence[Mapping[str, Any]], tasks: Sequence[Task], excluded: Mapping[str, str]
) -> list[Coverage]:
    # Tiny inputs say nothing of a kernel, and huge ones seldom run.
    covered = {
        t.path for t in tasks if t.tier != "large" and not t.category.startswith("overhead.")
    }
    aliases = {alias: task.path for task in tasks for alias in task.aliases}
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
