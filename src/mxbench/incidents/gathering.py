"""Gathers a series' steps into groups, and its faults too, each with an address."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..bisect.faults import Fault, StoredFault
from ..bisect.proofs import Proof
from ..builds.ancestry import between, nearest_ancestor
from ..builds.labels import label
from ..explain.diagnosis import PLACES
from ..explain.stored import StoredExplanation
from ..history.pairing import are_comparable
from ..history.rule import Step
from ..history.timelines import CaseKey
from ..suspects.stored import StoredSuspects
from .case_info import Catalogue
from .creeps import creep_ranges, extent
from .grouping import ChangedCase, group, slug
from .incident import Direction, IncidentCase, IncidentKind, size
from .ledger import Entry
from .stored_series import StoredSeries
from .tips import Tip

# An operator that holds this share of a model's step is taken to be behind it.
_LEAST_SHARE_OF_STEP = 0.3

Ends = tuple[str, str]
# By case and commit, what undid a change: the name of the one build that did, if that is known.
Undoing = dict[tuple[CaseKey, str], str | None]


@dataclass(frozen=True)
class Gathered:
    """What an incident holds, whichever of its cases and branches a list asks for."""

    id: str
    aliases: list[str]
    direction: Direction
    commits: tuple[str, str]
    # Largest first.
    cases: list[IncidentCase]
    # The name of the one build that did it, if that is known.
    culprit: str | None
    # None while some of it is left.
    undone: Undoing | None
    models: list[IncidentCase] = field(default_factory=list)
    # The suspect that holds it together, if one does.
    suspect: str | None = None
    kind: IncidentKind = "step"
    fault: Fault | None = None
    # What the ledger says of it.
    entry: Entry | None = None


@dataclass(frozen=True)
class Known:
    """What is stored about a series' steps, beside its values."""

    explanations: Mapping[tuple[str, ...], StoredExplanation]
    suspects: Mapping[tuple[str, ...], StoredSuspects]
    ledger: Sequence[Entry]
    proofs: Sequence[Proof]
    tips: Mapping[str, Tip]


class Gatherer:
    def __init__(self, series: StoredSeries, catalogue: Catalogue, known: Known) -> None:
        self.series, self.catalogue, self.known = series, catalogue, known
        # By case and ends, the commit that is proven to hold the step.
        self._proven = {
            (*key, *proof.commits): proof.culprit.commit
            for proof in reversed(known.proofs)
            if proof.culprit
            for key in proof.cases
        }
        self.latest = {branch: series.latest(branch) for branch in series.lineage.lines}
        named = {row.benchmark: row.operator for row in series.findings}
        self.info = functools.cache(lambda key: catalogue.describe(key, named.get(key[0])))
        timed = list(self._gather())
        found = [one for one, _ in timed] + list(self._gather_faults())
        self.groups = list(self._at_their_addresses(found, known.ledger))
        # By case and ends, the incident of each step in time.
        self.ids = {
            (step.key, (step.before, step.after)): one.id
            for one, (_, steps) in zip(self.groups, timed, strict=False)
            for step in steps
        }

    def _gather(self) -> Iterator[tuple[Gathered, list[Step]]]:
        series, lineage = self.series, self.series.lineage
        timed = [step for own in series.steps.values() for step in own if step.kind == "time"]
        ranges = creep_ranges(timed, lineage.parents)
        alike: dict[tuple[Ends, str | None, Direction], dict[ChangedCase, Step]] = defaultdict(dict)
        for step in timed:
            direction: Direction = "slower" if step.is_regression else "faster"
            ends = ranges.get(step, (step.before, step.after))
            alike[ends, series.culprit(step), direction][self._change(step)] = step
        for (ends, culprit, direction), steps in alike.items():
            models = [step for step in steps.values() if self.info(step.key).mode]
            for found in group(list(steps), lineage.only_commit(*ends) is not None):
                own = [steps[change] for change in found.changes]
                spans = dict.fromkeys([ends, *((step.before, step.after) for step in own)])
                addresses = (a for span in spans for a in self._addresses(span, culprit, direction))
                name, *aliases = (
                    f"{a}-{n}" for a in addresses for n in (found.name, *found.aliases)
                )
                one = Gathered(
                    name,
                    aliases,
                    direction,
                    extent(own, lineage.parents) if spans.keys() - {ends} else ends,
                    list(map(self._case, own)),
                    culprit,
                    self._undoing(own),
                    list(map(self._case, self._models_hit(own, models))),
                    found.commit,
                    "creep" if own[0].creep else "step",
                )
                yield one, own

    def _addresses(self, ends: Ends, culprit: str | None, what: str) -> list[str]:
        """The first is the one to show. One commit needs no second end, but links may have it."""
        lineage, (before, after) = self.series.lineage, ends
        address = f"{slug(self.build_label(after, culprit))}-{what}"
        parent = nearest_ancestor(after, self.series.timelines.builds, lineage.parents)
        if parent in (before, None):
            return [address]
        longer = f"{address}-since-{slug(lineage.labels[before])}"
        return [address, longer] if lineage.only_commit(*ends) else [longer]

    def build_label(self, after: str, culprit: str | None) -> str:
        lineage = self.series.lineage
        return label(culprit) if culprit and lineage.are_commits else lineage.labels[after]

    def _undoing(self, steps: Sequence[Step]) -> Undoing | None:
        """A case that no longer runs says nothing, one way or the other."""
        series = self.series
        kept = [(s.key, on) for s in steps for on in series.persistence(s) if on.state != "gone"]
        if not kept or any(on.state in ("present", "reduced") for _, on in kept):
            return None
        return {
            (key, step.after): self._proven.get((*key, step.before, step.after))
            or series.culprit(step)
            for key, on in kept
            for step in series.steps[key]
            if (on.state, on.commit, step.kind) == ("undone", step.after, "time")
        }

    def _gather_faults(self) -> Iterator[Gathered]:
        lineage = self.series.lineage
        rows = sorted(self.series.faults, key=lambda row: lineage.index[row.commits[1]])
        alike: dict[tuple[Fault, Ends, str | None], list[StoredFault]] = defaultdict(list)
        endings: dict[tuple[Fault, str, str], list[StoredFault]] = defaultdict(list)
        for row in rows:
            if row.change > 0:
                alike[row.fault, (row.commits[0], row.commits[1]), row.culprit].append(row)
            elif row.change < 0:
                endings[row.fault, row.benchmark, row.case].append(row)
        for (fault, ends, culprit), own in alike.items():
            cases, undone = [], {}
            for key in ((row.benchmark, row.case) for row in own):
                info, left = self.info(key), {}
                for branch in lineage.branches[ends[1]]:
                    line, later = lineage.lines[branch], endings[fault, *key]
                    if end := next(
                        (r for r in later if line.get(r.commits[1], -1) > line[ends[1]]), None
                    ):
                        undone[key, end.commits[1]] = end.culprit
                    else:
                        left[branch] = 1.0
                cases.append(
                    IncidentCase(
                        *key, info.operator, info.pass_, 1.0, None, None, "bisected", None, left, {}
                    )
                )
            fixed = undone if undone and not any(case.left for case in cases) else None
            name = self._addresses(ends, culprit, fault)[0]
            yield Gathered(name, [], "slower", ends, cases, culprit, fixed, fault=fault)

    def _at_their_addresses(
        self, groups: Sequence[Gathered], ledger: Sequence[Entry]
    ) -> Iterator[Gathered]:
        """Each with its entry. Of several that one entry fits, the first takes its address."""
        taken = {one.id for one in groups}
        for one in groups:
            fitting = [entry for entry in ledger if self._fits(entry, one)]
            fitting.sort(key=lambda entry: entry.id != one.id)
            free = [entry.id for entry in fitting if entry.id == one.id or entry.id not in taken]
            taken.update(free)
            name, *aliases = dict.fromkeys([*free, one.id, *one.aliases])
            entry = next((entry for entry in fitting if entry.id == name), None)
            yield replace(one, id=name, aliases=aliases, entry=entry or next(iter(fitting), None))

    def _fits(self, entry: Entry, one: Gathered) -> bool:
        """The same change in a case of both, over builds that overlap or, for creep, adjoin."""
        if (entry.direction, entry.kind, entry.fault) != (one.direction, one.kind, one.fault):
            return False
        if entry.id == one.id or {case.key for case in one.cases}.isdisjoint(entry.cases):
            return entry.id == one.id
        own, other = (
            {*between(*ends, self.series.lineage.parents), *ends[: one.kind == "creep"]}
            for ends in (one.commits, entry.commits)
        )
        return not own.isdisjoint(other)

    def _change(self, step: Step) -> ChangedCase:
        info, stored_as = self.info(step.key), (*step.key, step.before, step.after)
        ranked, explanation = (
            self.known.suspects.get(stored_as),
            self.known.explanations.get(stored_as),
        )
        causes = [cause.cause for cause in explanation.causes] if explanation else []
        operator, family = self.catalogue.main_path(info), step.benchmark.partition(".")[0]
        if info.mode:
            # One model can have a step of one cause in one mode, and of another in the next.
            behind = next(iter(self._operators_behind(step)), "").removesuffix(" backward")
            operator, family = f"{info.operator} {behind}", f"models {behind}"
        best = ranked.suspects[0] if ranked and ranked.suspects else None
        proven = self._proven.get(stored_as)
        return ChangedCase(
            *step.key,
            operator,
            family,
            size(step.ratio or 1),
            "float16" in step.case,
            (proven, 1.0) if proven else (best.commit, best.score) if best else None,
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
            {
                b: tip.ratios[step.key]
                for b, tip in self.known.tips.items()
                if step.key in tip.ratios
            },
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
