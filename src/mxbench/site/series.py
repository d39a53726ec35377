"""The data files of one machine's series. Builds and cases are told by their place in a list."""

from __future__ import annotations

import math
import statistics
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ..builds.ancestry import predecessors
from ..history.steps import are_comparable, are_paired
from ..incidents.case_info import CaseInfo, Catalogue
from ..incidents.incident import Incident
from ..incidents.stored_series import StoredSeries
from . import choosing
from .build_list import compared_pairs, describe_builds, latest_builds
from .rows import StepRow, incident_row, point_rows, rounded, step_row

# An operator's page loads one of this many files.
_OPERATOR_FILES = 64
_LARGEST_SHOWN, _MOST_ALIKE = 10, 2
_INCIDENTS_SHOWN = 12


class SeriesData:
    def __init__(
        self,
        series: StoredSeries,
        incidents: Sequence[Incident],
        catalogue: Catalogue,
        reasons: dict[str | None, int],
    ) -> None:
        """`reasons` numbers the causes of skips and failures for all series, and grows."""
        self._series, self._incidents, self._catalogue = series, incidents, catalogue
        self._timelines, self._lineage = series.timelines, series.lineage
        operators = {row.benchmark: row.operator for row in series.findings}
        self._keys = sorted({*series.timelines.cases, *series.steps})
        self._places = {key: place for place, key in enumerate(self._keys)}
        self._cases = [catalogue.describe(key, operators.get(key[0])) for key in self._keys]
        ids = {(c.key, "time", *one.commits): one.id for one in incidents for c in one.cases}
        self._steps = [
            [
                step_row(series, step, place, ids.get((key, step.kind, step.before, step.after)))
                for step in series.steps.get(key, ())
            ]
            for place, key in enumerate(self._keys)
        ]
        run_numbers = {run: number for number, run in enumerate(series.runs)}
        self._points = [point_rows(series, key, run_numbers, reasons) for key in self._keys]

    @property
    def has_models(self) -> bool:
        return any(case.mode for case in self._cases)

    def files(
        self, apis: Mapping[str, Any], selftests: Mapping[str, Any]
    ) -> Iterator[tuple[str, Any]]:
        """Each file's name and content."""
        series, index = self._series, self._lineage.index
        pairs = compared_pairs(series)
        for commit in sorted(self._timelines.builds, key=index.__getitem__):
            yield f"build-{index[commit]}", [points[index[commit]] for points in self._points]
            bases = [base for base, new in pairs if new == commit]
            verdicts = {index[base]: series.verdicts(base, commit, self._keys) for base in bases}
            yield f"verdicts-{index[commit]}", verdicts
        steps = [step for own in self._steps for step in own]
        incidents = [incident_row(series, one, self._places) for one in self._incidents]
        present = [one for one in incidents if one["present"] and one["direction"] == "slower"]
        directions = Counter(one.direction for one in self._incidents)
        faults = self._faults()
        yield (
            "overview",
            {
                "builds": describe_builds(series, pairs),
                "cases": len(self._cases),
                "operators": len({case.operator for case in self._cases if not case.mode}),
                "outdated": self._timelines.outdated,
                "lasting": sum(bool(step.lasting_slowdown) for step in steps),
                "largest": [[self._cases[step.case], step] for step in self._largest(steps)],
                "heat": self._heat_map(),
                "selftests": selftests,
                "incidents": [self._with_lead(one) for one in present[:_INCIDENTS_SHOWN]],
                "incidentCounts": {"present": len(present)}
                | {direction: directions[direction] for direction in ("slower", "faster")},
                "models": self._models(whole=False),
                "faults": {kind: len(rows) for kind, rows in faults.items()},
                "headline": self._headline(),
            },
        )
        yield "cases", self._cases
        yield "steps", steps
        yield "incidents", incidents
        yield "faults", faults
        yield "models", self._models(whole=True)
        yield "levels", self._levels()
        yield from self._operator_files(apis)

    def _with_lead(self, incident: Mapping[str, Any]) -> dict[str, Any]:
        own = self._steps[incident["lead"]]
        step = next(step for step in own if step.incident == incident["id"])
        return {**incident, "leadCase": self._cases[incident["lead"]], "leadStep": step}

    def _headline(self) -> dict[str, Any] | None:
        """The newest builds of the first two branches, or else the oldest and the newest build."""
        index = self._lineage.index
        measured = sorted(self._timelines.builds, key=index.__getitem__)
        if len(measured) < 2:
            return None
        latest = dict.fromkeys(filter(None, map(self._series.latest, self._lineage.lines)))
        new, base = [*latest, *(measured[-1:] if not latest else ()), measured[0]][:2]
        if base == new:
            new = measured[-1]
        elif self._lineage.source.is_ancestor(new, base):
            base, new = new, base
        counts = Counter(self._series.verdicts(base, new, self._keys))
        return {"base": index[base], "new": index[new], "counts": dict(counts)}

    def _faults(self) -> dict[str, list[tuple[Any, ...]]]:
        """Every stored output change, leak and failure, whether or not a step goes with it."""
        index = self._lineage.index
        found: dict[str, list[tuple[Any, ...]]] = {"outputs": [], "leaks": [], "failures": []}
        for place, key in enumerate(self._keys):
            points = self._series.points(key)
            for commit in sorted(points, key=index.__getitem__):
                point = points[commit]
                if point.status == "failed":
                    found["failures"].append((place, index[commit], point.detail))
                if point.leaked_bytes:
                    found["leaks"].append((place, index[commit], point.leaked_bytes))
                if point.status == "ok" and point.detail:
                    ran = [other for other in points if points[other].status == "ok"]
                    before = predecessors(ran, self._lineage.parents).get(commit, "")
                    found["outputs"].append((place, index.get(before), index[commit], point.detail))
        return found

    def _by_operator(self, models: bool) -> dict[str, list[int]]:
        """The places of each operator's cases, or each model's, in the order of declaration."""
        found: dict[str, list[int]] = defaultdict(list)
        for place in sorted(
            self._places.values(), key=lambda p: self._catalogue.place(self._keys[p])
        ):
            if bool(self._cases[place].mode) == models:
                found[self._cases[place].operator].append(place)
        return found

    def _models(self, whole: bool) -> list[dict[str, Any]]:
        """The overview's copy leaves out the steps and the profiles."""
        paths, ranked = self._by_operator(models=False).keys(), latest_builds(self._series)

        def page_of(name: str) -> str | None:
            return next((p for p in self._catalogue.profiled_paths(name) if p in paths), None)

        def describe(place: int) -> dict[str, Any]:
            key = self._keys[place]
            row = {
                "case": place,
                "info": self._cases[place],
                "points": self._points[place],
                "ranking": choosing.ranking(self._series, key, ranked),
            }
            if whole:
                points = map(self._series.points(key).get, self._lineage.index)
                row["steps"] = self._steps[place]
                row["profiles"] = [
                    [(*line, page_of(line[0])) for line in point.operators] or None
                    if point
                    else None
                    for point in points
                ]
            return row

        listed = [
            {"name": name, "kind": self._cases[own[0]].kind, "cases": list(map(describe, own))}
            for name, own in self._by_operator(models=True).items()
        ]
        return sorted(listed, key=lambda model: model["kind"] != "model")

    def _levels(self) -> dict[str, dict[str, Any]]:
        found: dict[str, dict[str, Any]] = defaultdict(dict)
        for path, own in sorted(self._by_operator(models=False).items()):
            for pass_ in ("forward", "backward"):
                keys = [self._keys[place] for place in own if self._cases[place].pass_ == pass_]
                if levels := choosing.levels(self._series, keys):
                    found[path][pass_] = levels
        return found

    def _largest(self, steps: Iterable[StepRow]) -> list[StepRow]:
        """One for each operator, and few of a category and build, or one cause would fill it."""
        lasting = [step for step in steps if step.lasting_slowdown]
        worst: dict[str, StepRow] = {}
        for step in sorted(lasting, key=_largest_first):
            worst.setdefault(self._cases[step.case].operator, step)
        alike: dict[tuple[str, int], list[StepRow]] = defaultdict(list)
        for step in worst.values():
            alike[self._cases[step.case].category, step.after].append(step)
        kept = [step for own in alike.values() for step in own[:_MOST_ALIKE]]
        return sorted(kept, key=_largest_first)[:_LARGEST_SHOWN]

    def _heat_map(self) -> list[tuple[str, list[tuple[Any, ...] | None]]]:
        """For each category and build: its times over the build before's, as a geometric mean.

        Then the number of cases behind that, and whether all of them were paired.
        """
        measured = self._timelines.builds
        parents = predecessors(measured, self._lineage.parents)
        changes: dict[str, dict[str, list[tuple[float, bool]]]] = {}
        for key, case in zip(self._keys, self._cases, strict=True):
            points = self._timelines.cases.get(key, {})
            for commit, point in points.items():
                own = changes.setdefault(case.category, {}).setdefault(commit, [])
                parent = parents.get(commit, "")
                if parent in points and are_comparable(point, points[parent]):
                    change = math.log(point.seconds / points[parent].seconds)
                    own.append((change, are_paired(points, parent, commit)))

        def cell(own: Sequence[tuple[float, bool]]) -> tuple[Any, ...] | None:
            if not own:
                return None
            mean = math.exp(statistics.fmean(change for change, _ in own))
            return rounded(mean), len(own), all(paired for _, paired in own)

        return [
            (category, [cell(changes[category].get(commit, ())) for commit in self._lineage.index])
            for category in sorted(changes)
        ]

    def _operator_files(self, apis: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
        by_path = self._by_operator(models=False)
        side_by_side = defaultdict(list)
        for build, rows in apis.items():
            for row in rows:
                for path in row["seconds"]:
                    side_by_side[path].append(_as_ratios(row) | {"build": build})
        listing, files = [], defaultdict(list)
        for path, own in sorted(by_path.items()):
            number = zlib.crc32(path.encode(errors="replace")) % _OPERATOR_FILES
            cases = [(index, self._points[index]) for index in own]
            files[number].append({"path": path, "cases": cases, "apis": side_by_side[path]})
            lasting = [step.lasting_slowdown for index in own for step in self._steps[index]]
            listing.append(
                {
                    "path": path,
                    "file": number,
                    "category": _main_category([self._cases[index] for index in own]),
                    "aliases": sorted(self._catalogue.aliases.get(path, ())),
                    "siblings": sorted(self._catalogue.siblings.get(path, set()) & by_path.keys()),
                    "worst": max(lasting, default=0) or None,
                }
            )
        yield "operators", listing
        yield from ((f"operators-{number}", files[number]) for number in sorted(files))


def _largest_first(step: StepRow) -> tuple[bool, float]:
    return step.basis == "unpaired", -step.lasting_slowdown


def _main_category(cases: Sequence[CaseInfo]) -> str:
    return Counter(case.category for case in cases).most_common(1)[0][0]


def _as_ratios(row: Mapping[str, Any]) -> dict[str, Any]:
    """The APIs took turns with each other, not with the history, so only their ratios are shown."""
    seconds = row["seconds"]
    # A view does no work, so it is no yardstick.
    timed = {path: time for path, time in seconds.items() if time}
    working = [time for path, time in timed.items() if path not in row.get("views", ())]
    fastest = min(working or timed.values())
    relative = {path: rounded(time / fastest) if time else None for path, time in seconds.items()}
    return {name: value for name, value in row.items() if name != "seconds"} | {
        "relative": relative
    }
