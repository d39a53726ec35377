"""The figures of `mxbench op`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from ..measure.timing import Timing
from . import formats
from .formats import Format, duration, size

# For each case of a sweep, the value of each swept name.
Points = Mapping[str, Mapping[str, str]]


def row(timing: Timing) -> dict[str, Any]:
    return {name.rstrip("_"): value for name, value in asdict(timing).items()}


def render(timings: Sequence[Timing], format: Format, points: Points) -> str:
    if format in (Format.json, Format.csv):
        return formats.render([row(timing) for timing in timings], format, ())
    table = formats.as_markdown if format is Format.md else formats.as_table
    rows = [_cells(timing) for timing in timings]
    columns = [column for column in rows[0] if any(cells[column] for cells in rows)]
    parts = [table(columns, [[cells[column] for column in columns] for cells in rows])]
    if points:
        parts.append(table(*_grid(timings, points)))
    return "\n\n".join(parts)


def _cells(timing: Timing) -> dict[str, str]:
    ran = timing.status == "ok"
    return {
        "operator": timing.operator,
        "case": timing.case,
        "pass": timing.pass_,
        "build": timing.build,
        "median": duration(timing.seconds) if ran else timing.status,
        "p90": duration(timing.p90_seconds) if ran else "",
        "p99": duration(timing.p99_seconds) if ran else "",
        "kernel": duration(timing.kernel_seconds) if timing.kernels else "",
        "peak memory": size(timing.peak_bytes) if ran else "",
        "note": timing.detail or "",
    }


def _grid(timings: Sequence[Timing], points: Points) -> tuple[list[str], list[list[str]]]:
    """Median times, with the last sweep across."""
    *down, across = next(iter(points.values()))
    values = list(dict.fromkeys(point[across] for point in points.values()))
    lines: dict[tuple[str, ...], dict[str, str]] = {}
    for timing in timings:
        point = points[timing.case]
        line = (timing.operator, timing.pass_, timing.build, *(point[name] for name in down))
        lines.setdefault(line, {})[point[across]] = _cells(timing)["median"]
    header = ["operator", "pass", "build", *down, *(f"{across}={value}" for value in values)]
    return header, [[*line, *(cells.get(v, "") for v in values)] for line, cells in lines.items()]
