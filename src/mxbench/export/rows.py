"""Reads every stored value back as a tidy record."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from ..cases.selection import all_workloads, compile_patterns, matches
from ..history.reader import points_of, read_builds
from ..suite.core.worker.settings import Settings
from ..workspace import Workspace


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
    # "paired" if the builds took turns, or "unpaired" from the `asv run` of an earlier release.
    method: str
    version: str
    detail: str | None
    # What each call leaves allocated. A time beside a leak depends on what ran before.
    leaked_bytes: int = 0
    # The series' environment variables, as a shell would take them: "NAME=VALUE NAME=VALUE".
    variables: str = ""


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
    declared = {(w.benchmark, w.label): w for w in all_workloads(workspace.suite_dir)}
    suite = {workload.benchmark: workload for workload in declared.values()}
    regexes = compile_patterns(patterns)
    found: list[tuple[int, Record]] = []
    for results, notes in read_builds(workspace.results_dir, machine, commits):
        commit = results.commit_hash
        settings = Settings.from_environment(results.env_vars)
        known = commit in order
        shared = {
            "machine": results.params["machine"],
            "threads": settings.threads,
            "dtype": settings.dtype,
            "ctx": settings.ctx,
            "variables": shlex.join(f"{name}={value}" for name, value in settings.variables),
            "series": results.env_name,
            "build": source.name(commit) if known else commit,
            "upstream_commit": source.upstream(commit) if known else None,
        }
        for name in results.get_all_result_keys():
            workload = suite.get(name)
            for case, point in points_of(results, notes, name):
                own = declared.get((name, case))
                spelling = ", ".join(own.params) if own else repr(case)
                if not matches(regexes, name, spelling, workload.aliases if workload else ()):
                    continue
                record = Record(
                    **shared,
                    benchmark=name,
                    case=case,
                    operator=workload.title if workload else None,
                    pass_=workload.pass_ if workload else pass_by_name(name),
                    status=point.status,
                    seconds=point.seconds or None,
                    q25_seconds=point.q25 or None,
                    q75_seconds=point.q75 or None,
                    peak_bytes=point.peak_bytes,
                    method="paired" if point.run else "unpaired",
                    version=results.benchmark_version[name],
                    detail=point.detail,
                    leaked_bytes=point.leaked_bytes,
                )
                found.append((order.get(commit, len(order)), record))
    return [record for _, record in sorted(found, key=lambda pair: (pair[1].machine, pair[0]))]


def pass_by_name(benchmark: str) -> str:
    """For a benchmark that the suite no longer has."""
    return "backward" if benchmark.endswith("_backward") else "forward"
