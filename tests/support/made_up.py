"""Stored results with made-up values, written quickly in asv's format and ours."""

import json
from collections import defaultdict

import numpy

from mxbench.bisect.findings import Finding, save_findings
from mxbench.cases.selection import all_workloads, operators_among
from mxbench.history.machine import save_machine
from mxbench.history.results import Series
from mxbench.suite.core.declare.workload import memory_name
from mxbench.suite.core.worker.settings import Settings

COLUMNS = [
    *("result", "params", "version", "started_at", "duration", "stats_ci_99_a", "stats_ci_99_b"),
    *("stats_q_25", "stats_q_75", "stats_number", "stats_repeat", "samples", "profile"),
]
HARDWARE = {"os": "Linux", "arch": "x86_64", "cpu": "Made up", "num_cpu": "2", "ram": "8GB"}


def series_of(workspace, machine="made-up", threads=1):
    return Series(workspace, {"machine": machine, **HARDWARE}, Settings(threads=threads))


def steady(seconds, **more):
    return {"samples": [seconds * 0.995, seconds, seconds * 1.005], "bytes": 65536} | more


def store(series, commit, entries, paired=True, features=None, version=None):
    """An entry has `samples` and `bytes`, or a `status`, and any fields of a note."""
    by_benchmark, results, notes = defaultdict(dict), {}, defaultdict(dict)
    for workload, entry in entries.items():
        by_benchmark[workload.benchmark][workload] = entry
    for name, own in by_benchmark.items():
        first = next(iter(own))
        head = [
            [[repr(workload.label) for workload in own]],
            version or first.version,
            1_700_000_000_000,
        ]
        values, *spread = map(list, zip(*map(_statistics, own.values()), strict=True))
        results[name] = [values, *head, None, *spread]
        if first.pass_ == "forward":
            peaks = [e.get("bytes", v) for e, v in zip(own.values(), values, strict=True)]
            results[memory_name(name)] = [peaks, *head]
        for (workload, entry), value in zip(own.items(), values, strict=True):
            told = {k: v for k, v in entry.items() if k not in ("samples", "bytes", "status")}
            notes[name][workload.label] = {"value": entry.get("status", value), "run": 0, **told}
    save_machine(series.workspace.results_dir, series.machine)
    content = {
        "commit_hash": commit,
        "env_name": series.name,
        "date": series.workspace.source.timestamp(commit) * 1000,
        "params": series.machine | {"python": "3.11"},
        "python": "3.11",
        "requirements": {},
        "env_vars": series.settings.to_environment(),
        "result_columns": COLUMNS,
        "results": results,
        "durations": {},
        "version": 2,
    }
    series.path(commit).write_text(json.dumps(content))
    if paired:
        build = {"features": features, "libraries": {}}
        noted = {"format": 1, "build": build, "runs": [{"date": "2020-01-01"}], "cases": notes}
        series.path(commit).with_suffix(".notes").write_text(json.dumps(noted))


def store_finding(series, workload, before, after, ratio, verdict="found"):
    finding = Finding(
        *(workload.benchmark, workload.label, workload.path, workload.pass_, verdict),
        kind="step" if verdict == "found" else None,
        ratio=ratio,
        interval=[ratio * 0.99, ratio * 1.01],
        commits=[before, after],
    )
    save_findings(series, [finding], [before, after], 0.05)


def _statistics(entry):
    if "status" in entry:
        return [numpy.nan if entry["status"] == "skipped" else None, *[None] * 6]
    ordered = sorted(entry["samples"])

    def quantile(share):
        place = share * (len(ordered) - 1)
        low, high = ordered[int(place)], ordered[int(place) + 1]
        return float(f"{low + (high - low) * (place % 1):.5g}")

    ends = quantile(0) * 0.95, quantile(0.999) * 1.05
    return [quantile(0.5), *ends, quantile(0.25), quantile(0.75), 1, len(ordered)]


def workload_of(workspace, path, pass_="forward", place=0):
    workloads = operators_among(all_workloads(workspace.suite_dir))
    own = [t for t in workloads if (t.path, t.pass_) == (path, pass_) and t.tier != "large"]
    return own[place]
