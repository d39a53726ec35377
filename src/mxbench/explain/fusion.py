"""Tries fusion for oneDNN as a workaround for a model that got slower."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from packaging.version import Version

from ..builds.build import Build
from ..cases.selection import all_workloads
from ..engine.target import Target
from ..model.race import Entry, race
from ..suite.core.declare.workload import Workload
from ..suite.core.models.model import ModelWorkload
from ..util.formats import duration
from ..util.progress import Progress
from .diagnosis import wins_back_enough
from .evidence import factor
from .readings import Pair, Readings


def gains(
    targets: Pair[Target],
    slower: Mapping[Workload, Readings],
    progress: Progress,
    threshold: float,
    lanes: int | None,
) -> dict[Workload, str]:
    """For each model that fusion cures on the new build: how to fuse it, and what that gains."""
    heats = [
        [
            Entry("new", targets.new, workload),
            Entry("new fused", targets.new, twin),
            Entry("base fused", targets.base, twin),
        ]
        for workload in slower
        if isinstance(workload, ModelWorkload) and (twin := _fused(workload, targets.new))
    ]
    race(heats, progress, threshold, lanes)
    found: dict[Workload, str] = {}
    for plain, fused, on_base in heats:
        readings, change = slower[plain.workload], fused.result.output_change
        (base, new), before = readings.labels, readings.seconds.new
        after = before * (fused.result.ratio or 1)
        if fused.result.verdict != "faster" or not wins_back_enough(readings, after):
            continue
        text = (
            f"Run it fused, {_how(targets.new.build)}. Then {new} takes {duration(after)} in place "
            f"of {duration(before)}, which is {factor(Pair(before, after))}."
        )
        if on_base.result.ratio:
            text += f" Fused, {base} takes {duration(before * on_base.result.ratio)}."
        found[plain.workload] = text + f" It changes the output: {change}." * bool(change)
    return found


def _fused(model: ModelWorkload, target: Target) -> ModelWorkload | None:
    if model.pass_ != "forward" or model.mode == "fused":
        return None
    if not model.declared:
        return replace(model, mode="fused")
    suite = (w for w in all_workloads(target.suite_dir) if isinstance(w, ModelWorkload))
    return next((w for w in suite if (w.benchmark, w.mode) == (model.benchmark, "fused")), None)


def _how(build: Build) -> str:
    if Version(build.version).major < 2:
        return "by exporting it and running the graph with Module or bind"
    backend = "ONEDNN" if "ONEDNN" in (build.features or ()) else "MKLDNN"
    return f'with net.optimize_for(x, backend="{backend}", static_alloc=True, static_shape=True)'
