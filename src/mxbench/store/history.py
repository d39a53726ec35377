"""Reads every stored value back as a tidy record."""

from __future__ import annotations

import ast
import functools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from asv.results import Results, iter_results_paths

from ..cases.selection import all_workloads, compile_patterns, matches
from ..suite.core.settings import Settings
from ..suite.core.workload import memory_name
from ..workspace import Workspace
from . import asv_format, damage
from .results import NOTES_SUFFIX, read_notes, stored_form


@dataclass(frozen=True)
class Record:
    """One case on one build, in one series."""

    machine: str
    threads: int
    dtype: str
    ctx: str
    # Names the source of the builds and all settings, as in the result file's name.
    series: str
    build: str
    upstream_commit: str | None
    benchmark: str
    case: str
    # None for a benchmark that the suite no longer has.
    operator: str | None
    pass_: str
    # "ok", "skipped" or "failed".
    status: str
    seconds: float | None
    # The quartiles of the samples.
    q25_seconds: float | None
    q75_seconds: float | None
    peak_bytes: int | None
    # "paired" from `mxbench run`, "unpaired" from `asv run`.
    method: str
    version: str
    detail: str | None


def read_history(
    workspace: Workspace,
    refs: Sequence[str] = (),
    patterns: Sequence[str] = (),
    machine: str | None = None,
) -> list[Record]:
    """The records of these refs and ranges, or of all builds, oldest first."""
    source = workspace.source
    commits = workspace.commits(refs) if refs else None
    order = {commit: index for index, commit in enumerate(source.line("--all"))}
    suite = {workload.benchmark: workload for workload in all_workloads(workspace.suite_dir)}
    regexes = compile_patterns(patterns)
    found: list[tuple[int, Record]] = []
    for path, results in result_files(workspace.results_dir, machine, commits):
        commit = results.commit_hash
        settings = Settings.from_environment(results.env_vars)
        notes = read_notes(path.with_suffix(NOTES_SUFFIX))["cases"]
        known = commit in order
        shared = {
            "machine": results.params["machine"],
            "threads": settings.threads,
            "dtype": settings.dtype,
            "ctx": settings.ctx,
            "series": results.env_name,
            "build": source.name(commit) if known else commit,
            "upstream_commit": source.upstream(commit) if known else None,
        }
        for name in results.get_all_result_keys():
            workload = suite.get(name)
            for own in _cases(results, name, notes.get(name, {})):
                if matches(regexes, name, repr(own["case"]), workload.aliases if workload else ()):
                    record = Record(**shared, **own, operator=workload.title if workload else None)
                    found.append((order.get(commit, len(order)), record))
    return [record for _, record in sorted(found, key=lambda pair: (pair[1].machine, pair[0]))]


def result_files(
    results_dir: Path, machine: str | None, commits: Sequence[str] | None
) -> Iterator[tuple[Path, Results]]:
    for folder, filename, owner in sorted(iter_results_paths(str(results_dir))):
        prefix = filename.partition("-")[0]
        wanted = commits is None or any(commit.startswith(prefix) for commit in commits)
        if wanted and machine in (None, owner):
            path = Path(folder, filename)
            if results := damage.read_or_leave_out(path, asv_format.load_results):
                yield path, results


def _cases(results: Results, name: str, notes: dict[str, Any]) -> Iterator[dict[str, Any]]:
    params = results.get_result_params(name)
    if not name.rpartition(".")[2].startswith("time_") or len(params) != 1:
        return
    memory = memory_name(name)
    has_memory = memory != name and memory in results.get_all_result_keys()
    peaks = results.get_result_value(memory, params) if has_memory else [None] * len(params[0])
    values, stats = results.get_result_value(name, params), results.get_result_stats(name, params)
    for quoted, value, spread, peak in zip(params[0], values, stats, peaks, strict=True):
        case = unquoted(quoted)
        stored = stored_form(value)
        note = notes[case] if notes.get(case, {}).get("value") == stored else None
        yield (
            {
                "benchmark": name,
                "case": case,
                "pass_": "backward" if name.endswith("_backward") else "forward",
                "status": stored if isinstance(stored, str) else "ok",
                "seconds": None if isinstance(stored, str) else stored,
                "q25_seconds": (spread or {}).get("q_25"),
                "q75_seconds": (spread or {}).get("q_75"),
                "peak_bytes": None if peak is None or math.isnan(peak) else int(peak),
                "method": "paired" if note else "unpaired",
                "version": results.benchmark_version[name],
                "detail": note and (note.get("why") or note.get("output_change")),
            }
        )


@functools.cache
def unquoted(case: str) -> str:
    """A case's name, from asv's spelling of it."""
    return str(ast.literal_eval(case)) if case[0] in "'\"" else case
