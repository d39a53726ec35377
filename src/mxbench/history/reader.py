"""The one reader of stored values. It joins asv's figures with our notes on how they were taken."""

from __future__ import annotations

import itertools
import json
import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import Any, Literal, NamedTuple

from asv.results import Results, iter_results_paths

from ..suite.core.asv.names import case_label
from ..suite.core.declare.workload import memory_name
from ..util.files import write_text
from . import asv_format, damage, migrations

NOTES_FORMAT = 1
# Not `.json`: asv takes every such file for results.
NOTES_SUFFIX = ".notes"

Notes = dict[str, Any]
_NOTED = (
    *("samples", "anchor", "landmark", "scale", "clock"),
    *("leaked_bytes", "operators", "peak_samples", "calls"),
)


class Point(NamedTuple):
    """One case on one build, as it is stored and as it is read."""

    status: Literal["ok", "skipped", "failed"]
    # Zero unless the status is "ok".
    seconds: float = 0.0
    q25: float = 0.0
    q75: float = 0.0
    # One from each process.
    samples: tuple[float, ...] = ()
    peak_bytes: int | None = None
    # Names the run that took it. None if asv's own runner did, one build after the other.
    run: str | None = None
    # The build whose stored value set that run's scale.
    anchor: str | None = None
    # Why it was skipped or failed, or how its output differs from its predecessor's.
    detail: str | None = None
    # What each call leaves allocated.
    leaked_bytes: int = 0
    # Where one call of a model goes: each operator, its calls and its share of the time.
    operators: tuple[tuple[str, float, float], ...] = ()
    # The peak bytes in each generation, if they were stored.
    peak_samples: tuple[int, ...] = ()
    # How many timed calls the samples rest on, if that was stored.
    calls: int | None = None
    # False if the samples were rebuilt from quartiles, and so tell nothing of their generations.
    in_order: bool = True
    # An old build that set the scale together with the anchor, so that errors don't add up.
    landmark: str | None = None
    # The factor by which the anchors scaled its times, and "cpu" if other work took the core.
    scale: float | None = None
    clock: str | None = None

    @classmethod
    def timed(cls, samples: Sequence[float], **more: Any) -> Point:
        return cls("ok", median(samples), samples=tuple(samples), **more)

    def as_note(self) -> dict[str, Any]:
        """What asv's file has no place for. That drops the samples of a whole benchmark, too."""
        note = {name: getattr(self, name) for name in _NOTED}
        note["output_change" if self.status == "ok" else "why"] = self.detail
        return {name: value for name, value in note.items() if value}

    @property
    def peaks(self) -> tuple[int, ...]:
        return self.peak_samples or (() if self.peak_bytes is None else (self.peak_bytes,))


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
                notes = read_notes(path.with_suffix(NOTES_SUFFIX))
                yield results, notes | {"build": migrations.build_description(notes["build"])}


def points_of(results: Results, notes: Notes, name: str) -> Iterator[tuple[str, Point]]:
    """Each case of a timing benchmark, by its name."""
    if not asv_format.is_timing(name):
        return
    axes = results.get_result_params(name)
    values, stats = results.get_result_value(name, axes), results.get_result_stats(name, axes)
    memory = memory_name(name)
    version = results.benchmark_version[name]
    has_memory = memory != name and results.benchmark_version.get(memory, False) == version
    peaks = results.get_result_value(memory, axes) if has_memory else [None] * len(values)
    cases = map(case_label, itertools.product(*axes))
    for case, value, figures, peak in zip(cases, values, stats, peaks, strict=True):
        stored, figures = stored_form(value), figures or {}
        note = note_on(notes, name, case, value)
        if len(axes) > 1 and stored == "skipped" and not note:
            continue  # asv fills a grid's places that were never run with the same NaN
        # Format version 2 noted a leak beside a value of asv's own runner too.
        paired = note and not notes["runs"][note["run"]].get("unpaired")
        run = notes["runs"][note["run"]].get("date", "undated") if paired else None
        if isinstance(stored, str):
            yield case, Point(stored, run=run, detail=note.get("why"))
        elif 0 < stored < math.inf:
            point = Point(
                "ok",
                stored,
                figures.get("q_25") or stored,
                figures.get("q_75") or stored,
                tuple(note.get("samples") or migrations.samples_from_quartiles(stored, figures)),
                None if peak is None or math.isnan(peak) else int(peak),
                run,
                note.get("anchor"),
                note.get("output_change"),
                note.get("leaked_bytes", 0),
                tuple(map(tuple, note.get("operators") or ())),
                tuple(note.get("peak_samples", ())),
                note.get("calls"),
                "samples" in note,
                *map(note.get, ("landmark", "scale", "clock")),
            )
            yield case, point


def note_on(notes: Notes, benchmark: str, case: str, value: float | None) -> Mapping[str, Any]:
    """How this value was taken. Empty if asv's own runner took it, or has replaced it."""
    note: dict[str, Any] = notes["cases"].get(benchmark, {}).get(case, {})
    return note if note and note["value"] == stored_form(value) else {}


def stored_form(value: float | None) -> float | Literal["skipped", "failed"]:
    """One of asv's values as the notes hold it."""
    if value is None:
        return "failed"
    return "skipped" if math.isnan(value) else float(value)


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
            sound = all(sample > 0 for n in cases.values() for sample in n.get("samples", ()))
            damage.require(sound, f"a note on {name} has a sample that is no time")
    return notes


def write_notes(path: Path, notes: Notes) -> None:
    write_text(path, json.dumps(notes, separators=(",", ":")))
