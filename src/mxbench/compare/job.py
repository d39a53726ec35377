"""`mxbench compare`: here, on one shard of the selection, or on a cluster."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..engine.comparison import Comparison, Interrupted, compare
from ..engine.setting_checks import named_variables
from ..engine.target import Target
from ..history.hardware import cpu_name
from ..options import Resources, Selection, Setup, Sides
from ..suite.core.declare.workload import Workload
from ..util.console import counted, notice
from ..util.progress import Progress
from ..workspace import Workspace
from .gate import Gate, Objection
from .summary import Conditions

# Noise comes and goes, so a gate measures a noisy case anew before it gives up on it.
_MOST_REPEATS = 2


class CompareJob:
    def __init__(
        self,
        workspace: Workspace,
        refs: tuple[str, str],
        selection: Selection,
        threshold: float,
        setup: Setup,
        sides: Sides,
        resources: Resources,
    ) -> None:
        self._threshold, self._resources = threshold, resources
        self._selected = selection.workloads(workspace, setup.ctx)
        of_base, of_new = _setups(setup, sides)
        settings = of_new.settings(resources.on_cluster)
        # The sides differ only in threads and variables, which have no say in the choice of build.
        base, new = of_base.factory(workspace, resources.on_cluster).for_refs(refs)
        new = replace(new, settings=settings)
        alike = base.label == new.label and base.settings != new.settings
        self._targets = (_with_settings(base), _with_settings(new)) if alike else (base, new)

    def run(self, progress: Progress, gate: Gate | None = None) -> list[Comparison]:
        shard = self._resources.shard
        due = shard.of(self._selected) if shard else self._selected
        results: dict[Workload, Comparison] = {}
        for repeats_left in range(_MOST_REPEATS, -1, -1) if due else ():
            try:
                results |= {result.workload: result for result in self._measure(due, progress)}
            except Interrupted as interruption:
                results |= {result.workload: result for result in interruption.results}
                raise Interrupted(list(results.values())) from None
            objections = gate.objections(list(results.values())) if gate else []
            due = [result.workload for result, why in objections if why is Objection.noise]
            if not (due and repeats_left):
                break
            notice(f"Measuring {counted(len(due), 'noisy case')} anew.")
        return list(results.values())

    def _measure(self, workloads: Sequence[Workload], progress: Progress) -> list[Comparison]:
        """A part of the selection gets only its share of the false discoveries."""
        resources, share = self._resources, len(workloads) / len(self._selected)
        if resources.scheduler is not None:
            from ..cluster.comparing import compare_on_cluster

            return compare_on_cluster(
                resources.scheduler, *self._targets, workloads, self._threshold, share, progress
            )
        return compare(
            *self._targets,
            workloads,
            progress,
            self._threshold,
            memory=True,
            lanes=resources.lanes,
            share=share,
            deadline=resources.deadline,
        )

    def conditions(self, command: str) -> Conditions:
        cpu = None if self._resources.on_cluster else cpu_name()
        return Conditions(*self._targets, self._threshold, cpu, command)


def _setups(both: Setup, sides: Sides) -> list[Setup]:
    return [
        replace(
            both,
            threads=both.threads if threads is None else threads,
            env=named_variables(both.env) | named_variables(env),
        )
        for threads, env in (
            (sides.base_threads, sides.base_env),
            (sides.new_threads, sides.new_env),
        )
    ]


def _with_settings(target: Target) -> Target:
    return replace(target, label=f"{target.label} ({target.settings.describe()})")
