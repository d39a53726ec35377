"""The figures of `mxbench op`."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence
from typing import Any

from ..cases import literals
from ..util import formats
from ..util.formats import Format, duration, size
from .timing import LEAST_CALLS_TO_JUDGE, Timing

# The machine is to blame if more than this share of the rows is too noisy.
_NOISY_SHARE = 0.25


def row(timing: Timing) -> dict[str, Any]:
    """Each swept name is a field too, as `swept_NAME` if another field bears it."""
    fields = formats.as_row(timing)
    point = fields.pop("swept")
    return fields | {
        f"swept_{name}" if name in fields else name: swept_value(text)
        for name, text in point.items()
        if name != "threads"
    }


def swept_value(text: str) -> Any:
    """A number if it is one, and otherwise the text as it was typed."""
    with contextlib.suppress(ValueError):
        if type(value := literals.literal(text)) in (int, float):
            return value
    return text


def warning(timings: Sequence[Timing]) -> str | None:
    """What a reader must know of the machine before any figure."""
    ran = [timing for timing in timings if timing.status == "ok"]
    noisy = sum(timing.too_noisy for timing in ran)
    if noisy > _NOISY_SHARE * len(ran):
        return f"The machine is too noisy to judge: {noisy} of {len(ran)} times are unsteady."
    if any(timing.clock == "cpu" and timing.runs >= LEAST_CALLS_TO_JUDGE for timing in ran):
        return "The machine is busy: times are CPU time, plus the call's own waits."
    return None


def render(timings: Sequence[Timing], format: Format) -> str:
    if format in (Format.json, Format.csv):
        return formats.render([row(timing) for timing in timings], format, ())
    is_markdown = format is Format.md
    table = formats.as_markdown if is_markdown else formats.as_table
    rows = [_cells(timing, timings) for timing in timings]
    columns = [column for column in rows[0] if any(cells[column] for cells in rows)]
    parts = [table(columns, [[cells[column] for column in columns] for cells in rows])]
    if first_line := warning(timings):
        parts[0] = first_line + "\n" * (1 + is_markdown) + parts[0]
    if timings[0].swept:
        parts.append(table(*_grid(timings)))
    footer = _footer(timings)
    return "\n\n".join([*parts, formats.markdown_text(footer) if is_markdown else footer])


def render_apis(found: Sequence[Mapping[str, Any]], format: Format) -> str:
    rows = [
        {
            "operator": path,
            "case": row["case"],
            "seconds": seconds,
            "view": path in row["views"],
            "time": duration(seconds) + (" (a view)" if path in row["views"] else ""),
        }
        for row in found
        for path, seconds in row["seconds"].items()
    ]
    return formats.render(rows, format, ("operator", "case", "time"))


def _mean(timing: Timing) -> str:
    return duration(timing.seconds) if timing.status == "ok" else timing.status


def _cells(timing: Timing, timings: Sequence[Timing]) -> dict[str, str]:
    ran, rate = timing.status == "ok", timing.bytes_per_second
    has_rivals = any(other.ratio not in (None, 1) for other in timings)
    return {
        "operator": timing.operator,
        "case": timing.case,
        "pass": timing.pass_,
        "build": timing.build,
        "threads": timing.swept.get("threads", ""),
        "mean": _mean(timing),
        "ratio": f"{timing.ratio:#.3g}".rstrip(".") if timing.ratio and has_rivals else "",
        "p90": duration(timing.p90_seconds) if ran else "",
        "p99": duration(timing.p99_seconds) if ran else "",
        "kernel": duration(timing.kernel_seconds) if timing.kernels else "",
        "rate": f"{size(round(rate))}/s" if rate else "",
        "peak memory": size(timing.peak_bytes) if ran else "",
        "leak": size(timing.leaked_bytes) if timing.leaked_bytes else "",
        "note": "; ".join(filter(None, [timing.detail, "too noisy" * timing.too_noisy])),
    }


def _footer(timings: Sequence[Timing]) -> str:
    clocks = sorted({timing.clock for timing in timings if timing.clock}, reverse=True)
    threads = dict.fromkeys(str(timing.threads) for timing in timings)
    baselines = dict.fromkeys(t.ratio_to for t in timings if t.ratio_to and t.ratio != 1)
    facts = {
        "Clock": " and ".join(clocks),
        "Threads": ", ".join(threads),
        "Variables": " ".join(timings[0].variables),
        "Ratios are to": " or ".join(baselines),
    }
    return " ".join(f"{name}: {text}." for name, text in facts.items() if text)


def curves(timings: Sequence[Timing]) -> dict[tuple[tuple[str, str], ...], dict[str, Timing]]:
    """The timings along the last sweep, under the names and values that each curve holds fixed."""
    *fixed, across = timings[0].swept
    # The case is the same at every point only if nothing but the threads is swept.
    by_case = timings[0].swept.keys() == {"threads"}
    found: dict[tuple[tuple[str, str], ...], dict[str, Timing]] = {}
    for timing in timings:
        names = [("operator", timing.operator), *[("case", timing.case)] * by_case]
        names += [("pass", timing.pass_), ("build", timing.build)]
        names += [(name, timing.swept[name]) for name in fixed]
        found.setdefault(tuple(names), {})[timing.swept[across]] = timing
    return found


def _grid(timings: Sequence[Timing]) -> tuple[list[str], list[list[str]]]:
    """Mean times, with the last sweep across."""
    *_, across = timings[0].swept
    values = list(dict.fromkeys(timing.swept[across] for timing in timings))
    lines = curves(timings)
    header = [name for name, _ in next(iter(lines))] + [f"{across}={value}" for value in values]
    return header, [
        [text for _, text in names] + [_mean(line[v]) if v in line else "" for v in values]
        for names, line in lines.items()
    ]
