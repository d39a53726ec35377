"""Shards, and `mxbench merge` on results that the real store wrote from made-up samples."""

import json
import random
import sys

import pytest

from mxbench import api
from mxbench.bisect.findings import Finding, findings_by_series, save_findings
from mxbench.cases.selection import all_workloads, select
from mxbench.errors import UsageError
from mxbench.history import hardware
from mxbench.history.reader import Point
from mxbench.history.receipts import save_receipt
from mxbench.history.results import Series
from mxbench.history.shards import Shard, cost, split
from mxbench.merge.job import merge_files as merge
from mxbench.suite.core.worker.settings import Settings
from mxbench.workspace import BUILT_IN_SUITE, Workspace

SUITE = all_workloads(BUILT_IN_SUITE)
WORKLOADS = select(SUITE, [r"time_nd_(tile|argmax|flip)\("])
BUILDS = ("1.8.0", "1.9.1")
HARDWARE = {"os": "Linux", "arch": "x86_64", "cpu": "Some CPU", "num_cpu": "4", "ram": "16GB"}


@pytest.fixture
def make(tmp_path):
    return lambda name: Workspace.create(tmp_path / name)


def series_of(workspace, machine="ci", **unlike):
    return Series(workspace, {"machine": machine, **HARDWARE, **unlike}, Settings())


def store(series, workloads=WORKLOADS, seconds=1.0, day=1, builds=BUILDS):
    run = {"method": "paired", "date": f"2026-01-{day:02}T00:00:00+00:00", "builds": list(builds)}
    for build in builds:
        entries = {
            workload: Point.timed(
                [(seconds + WORKLOADS.index(workload)) * k for k in (1, 2, 4)], peak_bytes=64
            )
            for workload in workloads
        }
        entries |= {
            workload: Point("skipped") for workload in workloads if workload is WORKLOADS[1]
        }
        entries |= {
            workload: Point("failed", detail="broke")
            for workload in workloads
            if workload is WORKLOADS[2]
        }
        series.open(series.workspace.commit(build)).save(entries, {"name": build}, run)
    return series.workspace.root


def store_shard(series, number, again=False, **options):
    shard, commits = Shard(number, 3), series.workspace.commits(BUILDS)
    save_receipt(series, shard, commits, WORKLOADS, again, finished=True)
    return store(series, shard.of(WORKLOADS), **options)


def records(workspace):
    return sorted(api.history(workspace=workspace.root), key=repr)


def contents(workspace):
    return {path: path.read_bytes() for path in workspace.results_dir.rglob("*") if path.is_file()}


def counts(report):
    return [dict(outcome.counts) for outcome in report.outcomes]


@pytest.mark.parametrize("count", [1, 3, 16])
def test_shards_split_by_benchmark_evenly_whatever_the_order(count):
    workloads = select(SUITE)
    parts = split(workloads, count)
    assert sorted(workload.name for part in parts for workload in part) == sorted(
        t.name for t in workloads
    )
    benchmarks = [{workload.benchmark for workload in part} for part in parts]
    assert sum(map(len, benchmarks)) == len({workload.benchmark for workload in workloads})
    costs = [sum(map(cost, part)) for part in parts]
    assert max(costs) < 1.02 * min(costs)
    shuffled = random.Random(0).sample(workloads, len(workloads))
    assert list(map(set, split(shuffled, count))) == list(map(set, parts))


@pytest.mark.parametrize("text", ["0/3", "4/3", "2", "1/0", "-1/3", "a/b", "", "1/1001"])
def test_a_bad_shard_is_refused(text):
    with pytest.raises(UsageError, match="such as 2/3"):
        Shard.parse(text)


def test_list_shows_a_shard_without_importing_the_engine(user):
    command = (sys.executable, "-X", "importtime", "-m", "mxbench", "list", "--format", "json")
    done = user.run(*command, "--shard", "2/3")
    listed = [(row["benchmark"], row["case"]) for row in json.loads(done.stdout)["results"]]
    assert listed == [
        (workload.benchmark, workload.label) for workload in Shard(2, 3).of(select(SUITE))
    ]
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported and not imported & {"numpy", "scipy", "distributed"}


def test_cases_keep_their_figures_and_their_runs(make):
    whole, home = make("whole"), make("home")
    store(series_of(whole))
    # Not by benchmark, so that single cases have to join a stored row.
    thirds = [store(series_of(make(f"{n}")), WORKLOADS[n::3], day=n + 1) for n in range(3)]
    assert not merge(home, thirds).missing
    assert records(home) == records(whole)
    for path in home.results_dir.glob("ci/*.notes"):
        notes = json.loads(path.read_text())
        runs = [notes["runs"][notes["cases"][t.benchmark][t.label]["run"]] for t in WORKLOADS]
        assert [int(run["date"][8:10]) for run in runs] == [
            n % 3 + 1 for n in range(len(WORKLOADS))
        ]

    before = contents(home)
    assert counts(merge(home, thirds[::-1])) == [{}, {}, {}]
    assert contents(home) == before
    for path in home.results_dir.glob("ci/*.notes"):
        path.unlink()  # as if a kill had come between a file and its notes
    damaged = next(home.results_dir.glob("ci/*-*.json"))
    damaged.write_text("{")
    merge(home, thirds)
    assert records(home) == records(whole)
    assert damaged.with_suffix(".json.damaged").read_text() == "{"


def test_a_conflict_keeps_the_case_out_on_every_build(make):
    home, other = make("home"), make("other")
    store(series_of(home), WORKLOADS[:1], builds=BUILDS[:1])
    store(series_of(other), [WORKLOADS[0], WORKLOADS[3]], seconds=50, day=2)
    (outcome,) = merge(home, [other.root]).outcomes
    assert outcome.conflicts == [f"{WORKLOADS[0].name} on 1.8.0: 100.0, and 2.0 is stored"]
    assert sorted(record.seconds for record in records(home)) == [2, 106, 106]

    stale = store(series_of(make("stale")), WORKLOADS[:1], seconds=7)
    report = merge(home, [other.root, stale], newer=True)
    assert counts(report) == [{"replaced": 1, "added": 1}, {"outdated": 2}]
    assert records(home) == records(other)


def test_the_suites_version_of_a_benchmark_wins(make):
    old, new = make("old"), make("new")
    store(series_of(old), WORKLOADS[:1], seconds=9, day=5)
    store(series_of(new), WORKLOADS[:1])
    for path in old.results_dir.glob("ci/*-*.json"):
        path.write_text(path.read_text().replace(f'"{WORKLOADS[0].version}"', '"0.1"'))
    assert counts(merge(new, [old.root], newer=True)) == [{"outdated": 2}]
    merge(old, [new.root])
    assert records(old) == records(new)


def test_a_missing_shard_is_named_until_it_is_merged(make):
    home = make("home")
    first, second, third = (store_shard(series_of(make(f"{n}")), n) for n in (1, 2, 3))
    (missing,) = merge(home, [first, third]).missing
    assert "shard 2/3 of" in missing
    assert merge(home, [second]).missing == []
    # The stored values are those that were to be replaced.
    redone = store_shard(series_of(make("redone")), 1, again=True)
    assert "shard 2/3, 3/3 of" in merge(home, [redone]).missing[0]


def test_only_like_hardware_shares_a_machine(make, monkeypatch):
    home = make("home")
    runners = [store_shard(series_of(make(f"{n}"), f"runner-{n}"), n) for n in (1, 2)]
    store(series_of(Workspace.open(runners[0]), "from-the-checkout", cpu="Old CPU"))
    unlike = store_shard(series_of(make("unlike"), "runner-3", cpu="Other CPU"), 3)
    with pytest.raises(UsageError, match="cpu 'Other CPU' against 'Some CPU'"):
        merge(home, [*runners, unlike], "ci")
    monkeypatch.setattr(hardware, "processor", lambda: "the next generation")
    disguised = store_shard(series_of(make("disguised"), "runner-4"), 3)
    with pytest.raises(UsageError, match="processor 'the next generation'"):
        merge(home, [*runners, disguised], "ci")
    assert contents(home) == {}

    merge(home, runners, "ci")
    with pytest.raises(UsageError, match="Nothing was merged"):
        merge(home, [unlike], "ci")
    merge(home, [unlike])
    assert {record.machine for record in records(home)} == {"ci", "runner-3", "from-the-checkout"}


def test_a_file_from_other_hardware_under_the_same_name_is_left_out(make):
    home, other = make("home"), make("other")
    store(series_of(other, cpu="Old CPU"), builds=BUILDS[:1])
    (other.results_dir / "ci" / hardware.MACHINE_FILE).unlink()  # mxbench 0.1 wrote over it
    store(series_of(other), builds=BUILDS[1:])
    (outcome,) = merge(home, [other.root]).outcomes
    assert "Old CPU" in outcome.problems[0]
    assert {record.build for record in records(home)} == {BUILDS[1]}


def test_findings_are_merged_once(make):
    home, other = make("home"), make("other")
    commits = home.commits(BUILDS)

    def found(case, ratio):
        return Finding("b", case, "nd.tile", "forward", "found", ratio=ratio, commits=commits)

    save_findings(series_of(home), [found("both", 2)], commits, 0.05)
    save_findings(series_of(other), [found("both", 3), found("theirs", 4)], commits, 0.05)
    assert counts(merge(home, [other.root])) == [{"conflict": 1, "added": 1}]
    assert counts(merge(home, [other.root])) == [{"conflict": 1}]
    assert [row.ratio for row in findings_by_series(home.results_dir)["ci", "wheel-py3.11"]] == [
        2,
        4,
    ]
