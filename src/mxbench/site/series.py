"""The data files of one machine's series. Builds and cases are told by their place in a list."""

from __future__ import annotations

import itertools
import statistics
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..backports.listing import among
from ..builds.ancestry import predecessors
from ..history.pairing import are_comparable, are_paired
from ..incidents.assembly import Assembler
from . import build_list, choosing
from .faults import faults
from .rows import comparison_row, incident_row, point_rows, rounded, step_row

# An operator's page loads one of this many files.
_OPERATOR_FILES = 64
_INCIDENTS_ON_OVERVIEW = 8
# Of a long history, the map shows only the latest builds with a step.
_MOVES_IN_HEAT_MAP = 8


def _without(row: Mapping[str, Any], known: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in row.items() if value != known[name]}


def _proven(incidents: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Each commit that was proven behind a step between wheels, with the incident that it made,
    or else with one that it ended."""
    found: dict[str, dict[str, Any]] = {}
    for is_fix, kind in ((False, "proofs"), (True, "fixes")):
        for one in incidents:
            shown = {name: one[name] for name in ("id", "title")} | {"isFix": is_fix}
            for proof in (proof for proof in one[kind] if proof["commit"]):
                own = {name: proof[name] for name in ("commit", "pull", "partial")}
                found.setdefault(proof["commit"], shown | own)
    return list(found.values())


class SeriesData:
    def __init__(self, assembler: Assembler, reasons: Mapping[str | None, int]) -> None:
        gatherer, series = assembler.gatherer, assembler.gatherer.series
        self._assembler, self._series, self._catalogue = assembler, series, gatherer.catalogue
        self._index, self._ranked = series.lineage.index, build_list.latest_builds(series)
        self._keys = sorted({*series.timelines.cases, *series.steps})
        self._places = {key: place for place, key in enumerate(self._keys)}
        self._cases = list(map(gatherer.info, self._keys))
        self._steps = [
            [step_row(gatherer, step, place) for step in series.steps.get(key, ())]
            for place, key in enumerate(self._keys)
        ]
        self._points = [point_rows(series, key, reasons) for key in self._keys]
        # The places of each operator's cases and each model's, in the order of declaration.
        self._operators: dict[str, list[int]] = defaultdict(list)
        self.models: dict[str, list[int]] = defaultdict(list)
        for place in map(self._places.__getitem__, sorted(self._keys, key=self._catalogue.place)):
            case = self._cases[place]
            (self.models if case.mode else self._operators)[case.operator].append(place)

    def files(self, apis: Mapping[str, Any], selftests: Mapping[str, Any]) -> Iterator[Any]:
        """Each file's name and content."""
        series, index = self._series, self._index
        bases = build_list.compared_with(series)
        for commit in filter(series.timelines.builds.__contains__, index):
            earlier = sorted(c for c in bases[commit] if index[c] < index[commit])
            against = {index[c]: comparison_row(series, c, commit, self._keys) for c in earlier}
            # A comparison needs only the time and the memory.
            points = [point and point[:2] for point in (row[index[commit]] for row in self._points)]
            yield f"build-{index[commit]}", {"points": points, "against": against}
        steps = [step for own in self._steps for step in own]
        incidents, found = self._incidents(None), faults(series, self._keys)
        present = [one for one in incidents if one["present"] and one["direction"] == "slower"]
        headline = build_list.headline_pair(series) if series.timelines.builds else ()
        overview = {
            "builds": list(build_list.describe_builds(series, bases, self._ranked)),
            "cases": len(self._cases),
            "operators": len(self._operators),
            "modelCases": [(p, self._cases[p]) for own in self.models.values() for p in own],
            "outdated": series.timelines.outdated,
            "lasting": sum(bool(step.lasting_slowdown) for step in steps),
            "heat": self._heat_map(),
            "selftests": selftests,
            "incidents": present[:_INCIDENTS_ON_OVERVIEW],
            "present": len(present),
            "proven": _proven(incidents),
            "faults": {kind: len(rows) for kind, rows in found.items()},
            "headline": [index[commit] for commit in headline],
        }
        yield from {"overview": overview, "cases": self._cases, "steps": steps}.items()
        yield from {"incidents": incidents, "faults": found, "levels": self._levels()}.items()
        for number, branch in enumerate(series.lineage.lines):
            # Only what differs on the branch.
            own, by_id = self._incidents(branch), {row["id"]: row for row in incidents}
            yield f"incidents-{number}", [[r["id"], _without(r, by_id[r["id"]])] for r in own]
        yield "backports", list(self._backports())
        yield "models", [self._model_case(p) for own in self.models.values() for p in own]
        yield from self._operator_files(apis)

    def _incidents(self, branch: str | None) -> list[dict[str, Any]]:
        found = self._assembler.incidents(branch=branch)
        return [incident_row(one, branch, self._index, self._places) for one in found]

    def _backports(self) -> Iterator[dict[str, Any]]:
        """For each two branches with results. Whether a commit applies needs the repository."""
        measured = list(filter(self._series.latest, self._series.lineage.lines))
        incidents = self._assembler.incidents() if measured[1:] else []
        for old, new in itertools.permutations(reversed(measured), 2):
            gains = [
                one.as_row()
                | {
                    "ratio": rounded(one.ratio),
                    "cases": [self._places[c.benchmark, c.case] for c in one.cases],
                }
                for one in among(incidents, self._series, old, new)
            ]
            yield {"old": old, "new": new, "gains": gains}

    def _model_case(self, place: int) -> dict[str, Any]:
        def page_of(name: str) -> str | None:
            return next(filter(self._operators.get, self._catalogue.profiled_paths(name)), None)

        points = self._series.points(self._keys[place])
        return {
            "case": place,
            "points": self._points[place],
            "steps": self._steps[place],
            "ranking": list(choosing.ranking(self._series, self._keys[place], self._ranked)),
            "profiles": {
                self._index[commit]: [(*line, page_of(line[0])) for line in point.operators]
                for commit in self._ranked
                if (point := points.get(commit)) and point.operators
            },
        }

    def _levels(self) -> dict[str, dict[str, Any]]:
        found: dict[str, dict[str, Any]] = defaultdict(dict)
        for path, own in sorted(self._operators.items()):
            for pass_ in ("forward", "backward"):
                if keys := [self._keys[p] for p in own if self._cases[p].pass_ == pass_]:
                    found[path][pass_] = choosing.levels(self._series, keys, self._ranked)
        return found

    def _heat_map(self) -> dict[str, Any]:
        """Each category's geometric mean against the build before, its cases, and if all paired."""
        parents = predecessors(self._series.timelines.builds, self._series.lineage.parents)
        if len(parents) > build_list.MOST_COMPARED:
            moved = {step.after for own in self._series.steps.values() for step in own}
            latest = [c for c in self._series.lineage.by_date if c in moved and c in parents]
            parents = {c: parents[c] for c in latest[-_MOVES_IN_HEAT_MAP:]}
        changes: dict[str, dict[int, list[Any]]] = defaultdict(lambda: defaultdict(list))
        for key, case in zip(self._keys, self._cases, strict=True):
            points = self._series.points(key)
            for new, old in parents.items():
                if new in points and old in points and are_comparable(points[old], points[new]):
                    change = points[new].seconds / points[old].seconds, are_paired(points, old, new)
                    changes[case.category][self._index[new]].append(change)

        def cell(own: list[tuple[float, bool]]) -> tuple[Any, ...]:
            ratios, paired = zip(*own, strict=True)
            return rounded(statistics.geometric_mean(ratios)), len(own), all(paired)

        return {
            name: {n: cell(own) for n, own in changes[name].items()} for name in sorted(changes)
        }

    def _operator_files(self, apis: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
        side_by_side = defaultdict(list)
        for build, rows in apis.items():
            for row in rows:
                for path in row["seconds"]:
                    side_by_side[path].append(row | {"build": build})
        listing, files, catalogue = [], defaultdict(list), self._catalogue
        for path, own in sorted(self._operators.items()):
            number = zlib.crc32(path.encode(errors="replace")) % _OPERATOR_FILES
            cases = [(place, self._points[place]) for place in own]
            files[number].append({"path": path, "cases": cases, "apis": side_by_side[path]})
            lasting = [step.lasting_slowdown for place in own for step in self._steps[place]]
            listing.append(
                {
                    "path": path,
                    "file": number,
                    "category": Counter(self._cases[p].category for p in own).most_common(1)[0][0],
                    "aliases": sorted(catalogue.aliases[path]),
                    "siblings": sorted(catalogue.siblings[path] & self._operators.keys()),
                    "worst": max(lasting, default=0) or None,
                }
            )
        yield "operators", listing
        yield from ((f"operators-{number}", files[number]) for number in sorted(files))
