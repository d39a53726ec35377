"""`mxbench compare`: here, on one shard of the selection, or on a cluster."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..engine.comparison import Comparison, compare
from ..engine.setting_checks import named_variables
from ..engine.target import Target
from ..history.hardware import cpu_name
from ..options import Resources, Selection, Setup, Sides
from ..util.formats import printable
from ..util.progress import Progress
from ..workspace import Workspace
from .summary import Conditions

_MOST_NAMED_CASES = 10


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
        factories = [own.factory(workspace, resources.on_cluster) for own in _setups(setup, sides)]
        base, new = (factory.for_ref(ref) for factory, ref in zip(factories, refs, strict=True))
        alike = base.label == new.label and base.settings != new.settings
        self._targets = (_with_settings(base), _with_settings(new)) if alike else (base, new)

    def run(self, progress: Progress) -> list[Comparison]:
        """A shard gets only its share of the selection's false discoveries."""
        resources = self._resources
        workloads = resources.shard.of(self._selected) if resources.shard else self._selected
        if not workloads:
            return []
        share = len(workloads) / len(self._selected)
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


def why_a_gate_is_blind(results: Sequence[Comparison]) -> str | None:
    """What makes a comparison unfit to pass a gate, whatever its verdicts."""
    finished = [result for result in results if result.inconclusive_because != "stopped"]
    on_neither = [r for r in finished if r.base_seconds is None and r.new_seconds is None]
    if own := [result for result in on_neither if not result.workload.in_suite]:
        lines = [f"  {r.operator} {r.case}: {r.detail}" for r in own[:_MOST_NAMED_CASES]]
        return "\n".join(["These cases run on neither build:", *map(printable, lines)])
    if results and not finished:
        return "No case got a verdict in time."
    if results and len(on_neither) == len(finished):
        return "Nothing was measured: none of the chosen cases runs on either build."
    return None
