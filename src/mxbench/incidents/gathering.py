"""Gathers a series' steps in time into groups, each with its address and the models that it hit."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ..builds.ancestry import nearest_ancestor
from ..explain.diagnosis import PLACES
from ..explain.stored import StoredExplanation
from ..history.pairing import are_comparable
from ..history.rule import Step
from ..history.timelines import CaseKey
from ..suspects.stored import StoredSuspects
from .case_info import Catalogue
from .grouping import ChangedCase, group, slug
from .incident import Direction, IncidentCase, size
from .stored_series import StoredSeries

# An operator that holds this share of a model's step is taken to be behind it.
_LEAST_SHARE_OF_STEP = 0.3


@dataclass(frozen=True)
class Gathered:
    """What an incident holds, whichever of its cases and branches a list asks for."""

    id: str
    aliases: list[str]
    direction: Direction
    commits: tuple[str, str]
    # Largest first.
    cases: list[IncidentCase]
    models: list[IncidentCase]
    # The suspect that holds it together, if one does.
    suspect: str | None


class Gatherer:
    def __init__(
        self,
        series: StoredSeries,
        catalogue: Catalogue,
        explanations: Mapping[tuple[str, ...], StoredExplanation],
        suspects: Mapping[tuple[str, ...], StoredSuspects],
    ) -> None:
        self.series, self.catalogue = series, catalogue
        self.explanations, self.suspects = explanations, suspects
        self.latest = {branch: series.latest(branch) for branch in series.lineage.lines}
        named = {row.benchmark: row.operator for row in series.findings}
        self.info = functools.cache(lambda key: catalogue.describe(key, named.get(key[0])))
        self.groups = list(self._gather())
        self.ids = {(c.key, one.commits): one.id for one in self.groups for c in one.cases}

    def _gather(self) -> Iterator[Gathered]:
        lineage = self.series.lineage
        alike: dict[tuple[str, str, Direction], dict[CaseKey, Step]] = defaultdict(dict)
        for step in (step for own in self.series.steps.values() for step in own):
            if step.kind == "time":
                direction: Direction = "slower" if step.is_regression else "faster"
                alike[step.before, step.after, direction][step.key] = step
        for (before, after, direction), steps in alike.items():
            address = f"{slug(lineage.labels[after])}-{direction}"
            parent = nearest_ancestor(after, self.series.timelines.builds, lineage.parents)
            if parent not in (before, None):
                address += f"-since-{slug(lineage.labels[before])}"
            models = [step for step in steps.values() if self.info(step.key).mode]
            changes = list(map(self._change, steps.values()))
            for found in group(changes, lineage.only_commit(before, after) is not None):
                own = [steps[change.benchmark, change.case] for change in found.changes]
                name, *aliases = (f"{address}-{name}" for name in (found.name, *found.aliases))
                cases, hit = map(self._case, own), map(self._case, self._models_hit(own, models))
                commits = before, after
                yield Gathered(name, aliases, direction, commits, [*cases], [*hit], found.commit)

    def _change(self, step: Step) -> ChangedCase:
        info, stored_as = self.info(step.key), (*step.key, step.before, step.after)
        ranked, explanation = self.suspects.get(stored_as), self.explanations.get(stored_as)
        causes = [cause.cause for cause in explanation.causes] if explanation else []
        operator, family = self.catalogue.main_path(info), step.benchmark.partition(".")[0]
        if info.mode:
            # One model can have a step of one cause in one mode, and of another in the next.
            behind = next(iter(self._operators_behind(step)), "").removesuffix(" backward")
            operator, family = f"{info.operator} {behind}", f"models {behind}"
        best = ranked.suspects[0] if ranked and ranked.suspects else None
        return ChangedCase(
            *step.key,
            operator,
            family,
            size(step.ratio or 1),
            "float16" in step.case,
            (best.commit, best.score) if best else None,
            next((cause for cause in causes if cause not in PLACES), None),
        )

    def _operators_behind(self, step: Step) -> list[str]:
        """The lines of a model's profile that hold much of its step, the largest first."""
        points = self.series.points(step.key)
        old, new = points.get(step.before), points.get(step.after)
        if not (old and new and old.operators and new.operators) or old.seconds == new.seconds:
            return []
        shares: dict[str, float] = defaultdict(float)
        for point, sign in ((old, -1), (new, 1)):
            for name, _, share in point.operators:
                shares[name] += sign * share * point.seconds / (new.seconds - old.seconds)
        names = sorted(shares, key=shares.__getitem__, reverse=True)
        return [name for name in names if shares[name] >= _LEAST_SHARE_OF_STEP]

    def _models_hit(self, own: Sequence[Step], models: Sequence[Step]) -> list[Step]:
        largest: dict[tuple[str, bool], float] = defaultdict(float)
        for step in own:
            # The models compute in float32.
            if "float16" not in step.case:
                called = self.info(step.key).operator, self.info(step.key).backward
                largest[called] = max(largest[called], size(step.ratio or 1))
        # An operator can't have changed a model by more than it changed itself.
        hit = [
            step
            for step in models
            if step in own
            or any(
                largest[path, name.endswith(" backward")] >= size(step.ratio or 1)
                for name in self._operators_behind(step)
                for path in self.catalogue.profiled_paths(name)
            )
        ]
        return sorted(hit, key=lambda step: -size(step.ratio or 1))

    def _case(self, step: Step) -> IncidentCase:
        info = self.info(step.key)
        return IncidentCase(
            *step.key,
            info.operator,
            info.pass_,
            step.ratio or 1,
            step.interval,
            step.seconds,
            step.basis,
            step.conflict,
            self.series.left(step),
            dict(self._on_other_branches(step)),
        )

    def _on_other_branches(self, step: Step) -> Iterator[tuple[str, float]]:
        points, lineage = self.series.points(step.key), self.series.lineage
        holding = set(lineage.branches[step.after])
        for branch, latest in self.latest.items():
            old, new = points.get(step.before), points.get(latest or "")
            # A build from before the branches parted says nothing of what came since.
            has_parted = latest and holding.isdisjoint(lineage.branches[latest])
            if has_parted and old and new and are_comparable(old, new):
                yield branch, new.seconds / old.seconds
