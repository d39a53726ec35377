"""The one reader of stored values. It joins asv's figures with our notes on how they were taken."""

from __future__ import annotations

import ast
import functools
import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from asv.results import Results, iter_results_paths

from ..suite.core.workload import memory_name
from . import asv_format, damage

NOTES_FORMAT = 1
# Not `.json`: asv takes every such file for results.
NOTES_SUFFIX = ".notes"

Notes = dict[str, Any]


class Point(NamedTuple):
    """One case on one build. asv keeps the median and the quartiles of the samples, not them."""

    status: Literal["ok", "skipped", "failed"]
    # Zero unless the status is "ok".
    seconds: float = 0.0
    q25: float = 0.0
    q75: float = 0.0
    samples: int = 0
    peak_bytes: int | None = None
    # Names the `mxbench run` that took it. None for a value from `asv run`.
    run: str | None = None
    # The build whose stored value set that run's scale.
    anchor: str | None = None
    # Why it was skipped or failed, or how its output differs from its predecessor's.
    detail: str | None = None


def read_builds(
    results_dir: Path, machine: str | None = None, commits: Sequence[str] | None = None
) -> Iterator[tuple[Results, Notes]]:
    """Each sound result file, with its notes."""
    paths = iter_results_paths(str(results_dir)) if results_dir.is_dir() else ()
    for folder, filename, owner in sorted(paths):
        prefix = filename.partition("-")[0]
        wanted = commits is None or any(commit.startswith(prefix) for commit in commits)
        if wanted and machine in (None, owner):
            path = Path(folder, filename)
            if results := damage.read_or_leave_out(path, asv_format.load_results):
                yield results, read_notes(path.with_suffix(NOTES_SUFFIX))


def points_of(results: Results, notes: Notes, name: str) -> Iterator[tuple[str, Point]]:
    """Each case of a timing benchmark, by its name."""
    params = results.get_result_params(name)
    if not name.rpartition(".")[2].startswith("time_") or len(params) != 1:
        return
    memory = memory_name(name)
    has_memory = results.benchmark_version.get(memory, False) == results.benchmark_version[name]
    peaks = results.get_result_value(memory, params) if has_memory else [None] * len(params[0])
    values, stats = results.get_result_value(name, params), results.get_result_stats(name, params)
    for quoted, value, figures, peak in zip(params[0], values, stats, peaks, strict=True):
        case, stored, figures = unquoted(quoted), stored_form(value), figures or {}
        note = note_on(notes, name, case, value)
        run = notes["runs"][note["run"]].get("date", "undated") if note else None
        if isinstance(stored, str):
            yield case, Point(stored, run=run, detail=note.get("why"))
        elif 0 < stored < math.inf:
            point = Point(
                "ok",
                stored,
                figures.get("q_25") or stored,
                figures.get("q_75") or stored,
                figures.get("repeat") or 1,
                None if peak is None or math.isnan(peak) else int(peak),
                run,
                note.get("anchor"),
                note.get("output_change"),
            )
            yield case, point


def note_on(notes: Notes, benchmark: str, case: str, value: float | None) -> Mapping[str, Any]:
    """How `mxbench run` took this value. Empty if it did not, or `asv run` has replaced it."""
    note: dict[str, Any] = notes["cases"].get(benchmark, {}).get(case, {})
    return note if note and note["value"] == stored_form(value) else {}


def stored_form(value: float | None) -> float | Literal["skipped", "failed"]:
    """One of asv's values as the notes hold it."""
    if value is None:
        return "failed"
    return "skipped" if math.isnan(value) else float(value)


@functools.cache
def unquoted(case: str) -> str:
    """A case's name, from asv's spelling of it."""
    return str(ast.literal_eval(case)) if case[0] in "'\"" else case


def read_notes(path: Path, set_aside: bool = False) -> Notes:
    """Empty notes if the file is absent or damaged. Only a writer may set it aside."""
    read = damage.read_or_set_aside if set_aside else damage.read_or_leave_out
    return read(path, load_notes) or {"format": NOTES_FORMAT, "build": {}, "runs": [], "cases": {}}


def load_notes(path: Path) -> Notes:
    notes = damage.load_versioned(path, "format", NOTES_FORMAT)
    with damage.checking(path):
        damage.require(isinstance(notes["build"], dict), "it describes no build")
        damage.require(isinstance(notes["runs"], list), "it has no list of runs")
        for name, cases in notes["cases"].items():
            whole = all("value" in n and n["run"] < len(notes["runs"]) for n in cases.values())
            damage.require(whole, f"a note on {name} lacks its value or its run")
    return notes
