"""Makes the incidents of stored series, from their steps and from what is stored about them."""

from __future__ import annotations

import functools
import math
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ..builds.ancestry import nearest_ancestor
from ..explain.diagnosis import PLACES
from ..explain.stored import EXPLANATIONS, StoredExplanation
from ..history.steps import Step
from ..history.timelines import CaseKey
from ..suspects.stored import SUSPECTS, StoredSuspects
from .case_info import CaseInfo, Catalogue
from .command_lines import settings_options
from .grouping import FLOAT16, CaseGroup, ChangedCase, group, slug
from .incident import Direction, Elsewhere, Incident, IncidentCase, on_branch, size
from .stored_series import StoredSeries
from .wording import title

# An operator that holds this share of a model's step is taken to be behind it.
_LEAST_SHARE_OF_STEP = 0.3
# In harm, a model counts as much as this many incidents of one operator each.
_MODEL_WEIGHT = 4


def find_incidents(
    stored: Sequence[StoredSeries], catalogue: Catalogue, results_dir: Path
) -> dict[str, list[Incident]]:
    """By each series' name: those still present by their harm, other regressions, then gains."""
    # A ranking of commits is no measurement, so any machine's will do.
    suspects = SUSPECTS.read(results_dir)
    found = {}
    for series in stored:
        explanations = EXPLANATIONS.read(results_dir, series.owner)
        own = _Assembler(series, catalogue, explanations, suspects).incidents()
        found[series.name] = sorted(own, key=_order)
    views = [_OtherMachine(series, found[series.name]) for series in stored]
    for series in stored:
        others = [view for view in views if view.can_speak_for(series)]
        found[series.name] = [
            replace(one, elsewhere=list(filter(None, (view.says(one) for view in others))))
            for one in found[series.name]
        ]
    return found


def harm_of(operators: Mapping[str, float], models: Mapping[str, float]) -> float:
    """From the slowdown that is left of each. Breadth counts, but ever less."""
    doublings = sorted((math.log2(ratio) for ratio in operators.values()), reverse=True)
    in_operators = sum(value / place for place, value in enumerate(doublings, 1))
    return in_operators + _MODEL_WEIGHT * sum(math.log2(ratio) for ratio in models.values())


def _order(one: Incident) -> tuple[bool, bool, float, float, str]:
    return one.direction == "faster", one.basis == "unpaired", -one.harm, -size(one.ratio), one.id


class _Assembler:
    def __init__(
        self,
        series: StoredSeries,
        catalogue: Catalogue,
        explanations: Mapping[tuple[str, ...], StoredExplanation],
        suspects: Mapping[tuple[str, ...], StoredSuspects],
    ) -> None:
        self._series, self._catalogue, self._lineage = series, catalogue, series.lineage
        self._explanations, self._suspects = explanations, suspects
        named = {row.benchmark: row.operator for row in series.findings}
        self._info = functools.cache(lambda key: catalogue.describe(key, named.get(key[0])))

    def incidents(self) -> Iterator[Incident]:
        alike: dict[tuple[str, str, bool], dict[CaseKey, Step]] = defaultdict(dict)
        for step in (step for own in self._series.steps.values() for step in own):
            if step.kind == "time":
                alike[step.before, step.after, step.is_regression][step.key] = step
        for (before, after, _), steps in alike.items():
            commit = self._lineage.only_commit(before, after)
            models = [step for step in steps.values() if self._info(step.key).mode]
            for found in group(list(map(self._change, steps.values())), commit is not None):
                own = [steps[change.benchmark, change.case] for change in found.changes]
                yield self._incident(found, own, self._models_hit(own, models), commit)

    def _change(self, step: Step) -> ChangedCase:
        info, ranked = self._info(step.key), self._suspects.get(_annotation_key(step))
        explanation = self._explanations.get(_annotation_key(step))
        causes = [cause.cause for cause in explanation.causes] if explanation else []
        operator, family = self._catalogue.main_path(info), step.benchmark.partition(".")[0]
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
        points = self._series.points(step.key)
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
                called = self._info(step.key).operator, self._info(step.key).backward
                largest[called] = max(largest[called], size(step.ratio or 1))
        # An operator can't have changed a model by more than it changed itself.
        hit = [
            step
            for step in models
            if step in own
            or any(
                largest[path, name.endswith(" backward")] >= size(step.ratio or 1)
                for name in self._operators_behind(step)
                for path in self._catalogue.profiled_paths(name)
            )
        ]
        return sorted(hit, key=lambda step: -size(step.ratio or 1))

    def _case(self, step: Step) -> IncidentCase:
        info = self._info(step.key)
        return IncidentCase(
            *step.key,
            info.operator,
            info.pass_,
            step.ratio or 1,
            step.interval,
            step.seconds,
            step.basis,
            step.conflict,
            self._series.left(step),
        )

    def _incident(
        self, found: CaseGroup, steps: Sequence[Step], hit: Sequence[Step], commit: str | None
    ) -> Incident:
        series, lineage = self._series, self._lineage
        before, after = steps[0].before, steps[0].after
        direction: Direction = "slower" if steps[0].is_regression else "faster"
        cases, models = list(map(self._case, steps)), list(map(self._case, hit))
        tried = {
            case.key: row
            for case in cases
            if (row := self._explanations.get((*case.key, before, after)))
        }

        def doubts(case: IncidentCase) -> tuple[bool, ...]:
            refuted = case.key in tried and tried[case.key].verdict != direction
            lost = self._info(case.key).selector is None
            return lost, refuted, case.basis == "unpaired", bool(case.conflict)

        lead = min(cases, key=doubts)
        # An experiment that showed the step again says more than one that did not.
        explained = min(
            (case for case in (lead, *cases) if case.key in tried),
            key=lambda case: tried[case.key].verdict != direction,
            default=None,
        )
        told = tried[explained.key] if explained else None
        ranking = self._ranking(found, steps)
        address = f"{slug(lineage.labels[after])}-{direction}"
        if nearest_ancestor(after, series.timelines.builds, lineage.parents) not in (before, None):
            address += f"-since-{slug(lineage.labels[before])}"
        return Incident(
            id=f"{address}-{found.name}",
            aliases=[f"{address}-{name}" for name in found.aliases],
            title=title(
                [self._info(case.key) for case in cases],
                found.name == FLOAT16 or all(change.float16 for change in found.changes),
                direction,
                lineage.labels[after],
            ),
            direction=direction,
            last_unchanged=lineage.names[before],
            first_changed=lineage.names[after],
            machine=series.owner[0],
            series=series.owner[1],
            cases=cases,
            lead=lead,
            models=models,
            branches=[
                on_branch(branch, lineage.names.get(series.latest(branch) or ""), cases)
                for branch, line in lineage.lines.items()
                if after in line
            ],
            harm=self._harm(found, cases, models) if direction == "slower" else 0,
            commit=commit,
            explained=explained,
            reproduced=told.verdict == direction if told else None,
            causes=[cause.model_dump() for cause in told.causes] if told else [],
            leads=told.leads if told else [],
            workaround=told.workaround if told else None,
            workaround_cost=told.workaround_cost if told else None,
            ranked=ranking is not None,
            suspects=[suspect.model_dump() for suspect in ranking.suspects] if ranking else [],
            differences=series.differences(before, after),
            commands=self._commands(before, after, self._info(lead.key)),
            commits=(before, after),
        )

    def _ranking(self, found: CaseGroup, steps: Sequence[Step]) -> StoredSuspects | None:
        """One case's own, so that the reasons stay true: the largest that agrees with most."""
        rows = [row for step in steps if (row := self._suspects.get(_annotation_key(step)))]
        votes = Counter(row.suspects[0].commit for row in rows if row.suspects)

        def agreement(row: StoredSuspects) -> tuple[bool, int]:
            best = row.suspects[0].commit if row.suspects else ""
            return best == found.commit, votes[best]

        return max(rows, key=agreement, default=None)

    def _harm(
        self, found: CaseGroup, cases: Sequence[IncidentCase], models: Sequence[IncidentCase]
    ) -> float:
        in_operators: dict[str, float] = defaultdict(lambda: 1)
        in_models: dict[str, float] = defaultdict(lambda: 1)
        for change, case in zip(found.changes, cases, strict=True):
            if self._info(case.key).kind != "model":
                in_operators[change.operator] = max(
                    in_operators[change.operator], *case.left.values(), 1
                )
        if any(case.left for case in cases):
            for case in models:
                if self._info(case.key).kind == "model":
                    in_models[case.operator] = max(in_models[case.operator], *case.left.values(), 1)
        return round(harm_of(in_operators, in_models), 3)

    def _commands(self, before: str, after: str, case: CaseInfo) -> dict[str, str]:
        if not case.selector:
            return {}
        ends = shlex.join([self._lineage.names[before], self._lineage.names[after]])
        settings = self._series.timelines.settings
        options = settings_options(settings)
        # Ranking measures nothing, and takes only the type.
        dtype = f"--dtype {settings.dtype}" * (settings.dtype != type(settings).dtype)
        verbs = {"compare": options, "explain": options, "suspects": dtype, "bisect": options}
        return {
            v: f"mxbench {v} {ends} {case.selector} {more}".strip() for v, more in verbs.items()
        }


class _OtherMachine:
    def __init__(self, series: StoredSeries, incidents: Sequence[Incident]) -> None:
        self._series = series
        self._ids = {
            (case.key, one.commits, one.direction): one.id
            for one in incidents
            for case in one.cases
        }

    def can_speak_for(self, other: StoredSeries) -> bool:
        return self._series.owner[0] != other.owner[0] and self._series.owner[1] == other.owner[1]

    def says(self, one: Incident) -> Elsewhere | None:
        keys = [case.key for case in one.cases]
        codes = dict(zip(keys, self._series.verdicts(*one.commits, keys), strict=True))
        timed = [key for key in keys if codes[key] in "sf=c"]
        same = [key for key in timed if codes[key] == one.direction[0]]
        if not timed:
            return None
        ids = Counter(filter(None, (self._ids.get((k, one.commits, one.direction)) for k in same)))
        lead = one.lead.key
        return Elsewhere(
            self._series.name,
            self._series.owner[0],
            max(ids, key=ids.__getitem__, default=None),
            len(same),
            len(timed),
            self._series.rule.figure(lead, *one.commits).ratio if lead in timed else None,
        )


def _annotation_key(step: Step) -> tuple[str, ...]:
    return *step.key, step.before, step.after
