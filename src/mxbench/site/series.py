"""The data files of one machine's series. Builds and cases are told by their place in a list."""

from __future__ import annotations

import math
import statistics
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ..analysis.confirmation import with_findings
from ..analysis.persistence import persistence_of
from ..analysis.steps import Step, are_paired, find_steps, reach, runs_of, typical_spreads
from ..builds.ancestry import predecessors
from ..store.findings import StoredFinding
from ..store.timelines import CaseKey, Timelines
from .case_info import CaseInfo, Catalogue
from .lineage import Lineage

# An operator's page loads one of this many files.
_OPERATOR_FILES = 64
_LARGEST_SHOWN, _MOST_ALIKE = 10, 2


class StepRow(NamedTuple):
    case: int
    kind: str
    worse: bool
    before: int
    after: int
    # How many builds may have brought it.
    candidates: int
    basis: str
    ratio: float | None
    interval: list[float | None] | None
    # For each branch that holds it: the branch, and a `Persistence`'s state, build and ratio.
    persistence: list[tuple[str, str, int | None, float | None]]
    output: str | None
    detail: str | None

    @property
    def lasting_slowdown(self) -> float:
        """The ratio that is left on the branch that keeps most of it, or else 0."""
        if self.kind != "time" or not self.worse:
            return 0
        left = (
            {"present": self.ratio, "reduced": ratio}.get(state) or 0
            for _, state, _, ratio in self.persistence
        )
        return max(left, default=0)


class SeriesData:
    def __init__(
        self,
        timelines: Timelines,
        findings: Sequence[StoredFinding],
        lineage: Lineage,
        catalogue: Catalogue,
    ) -> None:
        self._timelines, self._lineage, self._catalogue = timelines, lineage, catalogue
        stored = find_steps(timelines.cases, lineage.parents)
        by_case: dict[CaseKey, list[Step]] = defaultdict(list)
        for step in with_findings(stored, findings, lineage.parents):
            by_case[step.benchmark, step.case].append(step)
        operators = {row.benchmark: row.operator for row in findings}
        self._keys = sorted({*timelines.cases, *by_case})
        self._cases = [catalogue.describe(key, operators.get(key[0])) for key in self._keys]
        self._steps = [
            [self._step_row(index, step, by_case[key]) for step in by_case.get(key, ())]
            for index, key in enumerate(self._keys)
        ]
        spreads = typical_spreads(timelines.cases)
        runs = {point.run for points in timelines.cases.values() for point in points.values()}
        self._run_numbers = {run: number for number, run in enumerate(sorted(filter(None, runs)))}
        self._points = [self._point_rows(key, spreads.get(key, 0)) for key in self._keys]

    def files(
        self, apis: Mapping[str, Any], selftests: Mapping[str, Any]
    ) -> Iterator[tuple[str, Any]]:
        """Each file's name and content."""
        builds = self._lineage.describe(self._timelines.builds)
        for index, build in enumerate(builds):
            if build["measured"]:
                column = [points[index] for points in self._points]
                statuses = (row[0] if isinstance(row[0], str) else "ok" for row in column if row)
                build["counts"] = dict(Counter(statuses))
                yield f"build-{index}", column
        steps = [step for own in self._steps for step in own]
        largest = self._largest(steps)
        yield (
            "overview",
            {
                "builds": builds,
                "cases": len(self._cases),
                "operators": len({case.operator for case in self._cases}),
                "outdated": self._timelines.outdated,
                "lasting": sum(bool(step.lasting_slowdown) for step in steps),
                "largest": [[self._cases[step.case], step] for step in largest],
                "heat": self._heat_map(),
                "selftests": selftests,
            },
        )
        yield "cases", self._cases
        yield "steps", steps
        yield from self._operator_files(apis)

    def _step_row(self, case: int, step: Step, own_steps: Sequence[Step]) -> StepRow:
        index = self._lineage.index
        points = self._timelines.cases.get((step.benchmark, step.case), {})
        after = points.get(step.after)
        return StepRow(
            case,
            step.kind,
            step.is_regression,
            index[step.before],
            index[step.after],
            self._lineage.candidates(step.before, step.after),
            step.basis,
            _rounded(step.ratio),
            [_rounded(end) for end in step.interval] if step.interval else None,
            [
                (kept.branch, kept.state, index.get(kept.commit or ""), _rounded(kept.ratio))
                for kept in persistence_of(step, own_steps, points, self._lineage.lines)
            ],
            after.detail if after and after.status == "ok" else None,
            step.detail,
        )

    def _point_rows(self, key: CaseKey, typical: float) -> list[tuple[Any, ...] | None]:
        """For each build: None, or a status and its cause, or a value. `data.js` reads them."""
        rows: list[tuple[Any, ...] | None] = [None] * len(self._lineage.index)
        points = self._timelines.cases.get(key, {})
        for commit, point in points.items():
            row: tuple[Any, ...] = (point.status, point.detail)
            if point.status == "ok":
                row = (
                    *map(_rounded, (point.seconds, point.q25, point.q75)),
                    round(reach(point, typical), 4),
                    point.peak_bytes,
                    sorted(self._run_numbers[run] for run in runs_of(points, commit)),
                )
            rows[self._lineage.index[commit]] = row
        return rows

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
                if point.seconds and parent in points and points[parent].seconds:
                    change = math.log(point.seconds / points[parent].seconds)
                    own.append((change, are_paired(points, parent, commit)))

        def cell(own: Sequence[tuple[float, bool]]) -> tuple[Any, ...] | None:
            if not own:
                return None
            mean = math.exp(statistics.fmean(change for change, _ in own))
            return _rounded(mean), len(own), all(paired for _, paired in own)

        return [
            (category, [cell(changes[category].get(commit, ())) for commit in self._lineage.index])
            for category in sorted(changes)
        ]

    def _operator_files(self, apis: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
        by_path: dict[str, list[int]] = defaultdict(list)
        for index, case in enumerate(self._cases):
            by_path[case.operator].append(index)
        side_by_side = defaultdict(list)
        for build, rows in apis.items():
            for row in rows:
                for path in row["seconds"]:
                    side_by_side[path].append(row | {"build": build})
        listing, files = [], defaultdict(list)
        for path, own in sorted(by_path.items()):
            number = zlib.crc32(path.encode(errors="replace")) % _OPERATOR_FILES
            own.sort(key=lambda index: self._catalogue.place(self._keys[index]))
            cases = [(self._cases[i], self._points[i], self._steps[i]) for i in own]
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


def _rounded(value: float | None) -> float | None:
    return None if value is None else float(f"{value:.4g}")
