"""Holds the suite against the functions that a build exports."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ..suite.core.operators.workload import OperatorWorkload

FALLBACK = "falls back to host NumPy"


@dataclass(frozen=True)
class Coverage:
    operator: str
    status: Literal["covered", "alias", "excluded", "missing"]
    reason: str | None = None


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
