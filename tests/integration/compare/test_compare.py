"""`mxbench compare` and `selftest`, on real wheels. Only gross changes: the machine may be busy."""

import csv
import io
import json
import os
import signal
from dataclasses import replace
from pathlib import Path

import pytest

from mxbench.cases.casefile import workloads_from_entries
from mxbench.cases.selection import all_workloads
from mxbench.compare import report as comparisons
from mxbench.compare.stored import read_selftests
from mxbench.compare.summary import Conditions
from mxbench.engine import cores
from mxbench.engine.comparison import Comparison
from mxbench.engine.evidence import Evidence
from mxbench.engine.generation import Generation
from mxbench.engine.target import TargetFactory
from mxbench.util.formats import Format
from mxbench.workspace import BUILT_IN_SUITE
from tests.support.user import MACHINE, series_name

# Only changes of 3 times count, so that a verdict comes early on any machine.
COARSE = ("--threshold", "200")
RELU = {"name": "relu", "operator": "nd.relu", "inputs": {"data": [256, 256]}}
TWO_AXES = {
    "name": "two axes",
    "operator": "nd.broadcast_axis",
    "inputs": {"data": [1, 128, 1]},
    "kwargs": {"axis": [0, 2], "size": [64, 64]},
}


def by_case(user, base, new, cases, *options, **expected):
    user.write("cases.json", cases)
    rows = user.results(
        "compare", base, new, "--cases", "cases.json", *COARSE, *options, **expected
    )
    return {row["case"]: row for row in rows}


def test_a_regression_trips_the_gate(user):
    user.write("cases.json", [RELU, TWO_AXES])
    arguments = ("1.8.0", "1.7.0", "--cases", "cases.json", *COARSE, "--fail-on-regression")
    report = json.loads(user.mxbench("compare", *arguments, "--format", "json", status=1).stdout)
    worst, other = report["results"]
    assert (worst["case"], worst["operator"], worst["pass"], worst["verdict"]) == (
        "two axes",
        "nd.broadcast_axis",
        "forward",
        "slower",
    )
    assert 3 < worst["ratio"] == pytest.approx(worst["new_seconds"] / worst["base_seconds"])
    assert worst["interval"][0] < worst["ratio"] < worst["interval"][1]
    assert worst["output_differs"] is False
    assert other["verdict"] in ("same", "inconclusive")
    assert "CPU_AVX" in report["build_changes"]["features_on"]


def test_crashes_and_hangs_cost_one_case_each(user):
    cases = [
        RELU,
        {
            "name": "abort",
            "operator": "nd.unravel_index",
            "inputs": {"data": [32, 64]},
            "kwargs": {"shape": [10, 10]},
        },
        {"name": "division", "operator": "nd.LeakyReLU", "inputs": {"data": [0, 1, 1]}},
        {
            "name": "hang",
            "operator": "nd.sample_gamma",
            "inputs": {
                "alpha": {"shape": [4], "range": [-2, -1], "integer": True},
                "beta": {"shape": [4], "range": [1, 2]},
            },
        },
        {"name": "argmax", "operator": "np.argmax", "inputs": {"a": [64, 64]}},
        {
            "name": "absent",
            "operator": "nd.im2col",
            "inputs": {"data": [1, 1, 8, 8]},
            "kwargs": {"kernel": [3, 3]},
        },
    ]
    rows = by_case(user, "1.6.0", "1.9.1", cases, "--timeout", "3")
    assert {rows[name]["verdict"] for name in ("abort", "division", "hang")} == {"failed"}
    assert "killed by SIG" in rows["abort"]["detail"]
    assert rows["division"]["detail"] == "1.6.0: killed by SIGFPE"
    assert "no answer within 3 s" in rows["hang"]["detail"]
    assert rows["relu"]["ratio"] > 0
    assert rows["argmax"]["output_differs"]
    assert rows["argmax"]["detail"] == "dtype float32 became int64"
    assert rows["absent"]["verdict"] == "unsupported"


def test_only_a_new_failure_trips_the_gate(user):
    case = {**RELU, "operator": "nd.Activation", "kwargs": {"act_type": "log_sigmoid"}}
    gate = "--fail-on-regression"
    assert by_case(user, "master", "v1.x", [case], gate, status=1)["relu"]["verdict"] == "failed"
    assert by_case(user, "v1.x", "master", [case], gate)["relu"]["verdict"] == "failed"


def test_a_wheel_with_wrong_values_and_more_memory_is_caught(user, patched_wheel):
    patch = "_relu = nd.relu\nnd.relu = lambda x: _relu(nd.concat(x, x, dim=0))[: len(x)] + 1\n"
    random = {"name": "random", "operator": "nd.shuffle", "inputs": {"data": [64]}}
    rows = by_case(user, "1.4.1", patched_wheel(patch), [RELU, random])
    assert "65536 of 65536 values differ" in rows["relu"]["detail"]
    assert rows["relu"]["base_bytes"] == 256 * 256 * 4
    assert rows["relu"]["memory_verdict"] == "larger"
    assert not rows["random"]["output_differs"]


def test_a_peak_that_only_some_calls_reach_is_no_change(user, patched_wheel):
    patch = """
import itertools
_relu, _is_large = nd.relu, itertools.cycle({})
nd.relu = lambda x: _relu(nd.concat(x, x, dim=0) if next(_is_large) else x)[: len(x)]
"""
    sometimes = patched_wheel(patch.format([0, 1]), "mxnet-1.4.1+sometimes-py3-none-any.whl")
    row = by_case(user, sometimes, patched_wheel(patch.format([1, 0])), [RELU])["relu"]
    assert (row["new_bytes"], row["memory_verdict"]) == (row["base_bytes"], "same")


def test_selftest_finds_an_injected_slowdown(user):
    arguments = ("1.4.1", "-b", "time_nd_argmax", "--count", "2", "--slowdown", "900", *COARSE)
    null, planted = user.results("selftest", *arguments, "--save")
    saved = read_selftests(user.folder / "results", MACHINE, series_name())["1.4.1"]
    assert (saved["null"], saved["planted"]) == (null, planted)
    assert (null["cases"], null["slower"], null["faster"]) == (2, 0, 0)
    assert (planted["injected"], planted["slower"]) == (9, 2)


def test_a_worker_killed_between_cases_is_replaced(target):
    (workload,) = workloads_from_entries([RELU], [], "cases")
    evidence = Evidence()
    with Generation({"only": target("1.4.1")}) as generation:
        worker = generation.workers["only"]
        generation.measure({"only": workload}, evidence)
        worker._process.send_signal(signal.SIGKILL)
        generation.measure({"only": workload}, evidence)
    assert not evidence.failed
    assert [list(levels) for levels in evidence.generations] == [["only"], ["only"]]


@pytest.mark.parametrize("threads", [1, 2])
def test_a_worker_computes_on_the_threads_and_cores_asked_for(target, threads):
    (workload,) = workloads_from_entries(
        [{"operator": "nd.softmax", "inputs": {"data": [2048, 2048]}}], [], ""
    )
    with Generation({"only": target("1.9.1", threads=threads)}) as generation:
        worker = generation.workers["only"]
        generation.start(cores.for_lanes(1, threads)[0])
        worker.load(workload)
        worker.request("warm_up", calls=1)
        folders = list(Path(f"/proc/{worker._process.pid}/task").iterdir())

        def run_times():
            return [sum(map(int, (f / "stat").read_text().split()[13:15])) for f in folders]

        before = run_times()
        worker.request("take_turn", calls=200)
        spent = [after - start for start, after in zip(before, run_times(), strict=True)]
        assert {len(os.sched_getaffinity(int(folder.name))) for folder in folders} == {threads}
    assert sum(ticks > sum(spent) / 5 for ticks in spent) == threads


def report_of(workloads, repository, format):
    results = [
        Comparison(
            workload,
            "slower",
            1e-3,
            2e-3,
            2,
            (1.9, 2.1),
            "shape changed",
            base_bytes=1,
            new_bytes=9000,
            memory_verdict="larger",
        )
        for workload in workloads
    ]
    targets = map(TargetFactory(repository).for_ref, ("1.6.0", "1.7.0"))
    conditions = Conditions(*targets, 0.05, "A CPU", "mxbench compare 1.6.0 1.7.0")
    return comparisons.render(results, conditions, format)


def test_markdown_fits_a_pull_request_comment(repository):
    report = report_of(all_workloads(BUILT_IN_SUITE), repository, Format.md)
    assert len(report) < 65536
    assert "MKLDNN" in report and "By category" in report


def test_a_report_tells_how_many_calls_its_verdicts_rest_on(repository):
    (workload,) = workloads_from_entries([RELU], [], "cases")
    results = [
        Comparison(workload, verdict, 1e-3, 1e-3, 1.0, (0.99, 1.01), calls=calls)
        for verdict, calls in (("same", 1200), ("same", 4000), ("inconclusive", 9))
    ]
    targets = map(TargetFactory(repository).for_ref, ("1.6.0", "1.7.0"))
    conditions = Conditions(*targets, 0.05, "A CPU", "")
    table, as_csv = (comparisons.render(results, conditions, f) for f in (Format.table, Format.csv))
    assert "at least 1,200 timed calls a side" in table
    assert [row["calls"] for row in csv.DictReader(io.StringIO(as_csv))] == ["1200", "4000", "9"]


def test_a_case_name_stays_text(repository):
    (workload,) = workloads_from_entries([RELU], [], "cases")
    workloads = [replace(workload, label="=1+1 | <script> @all\x1b[2J")]
    assert (
        next(csv.DictReader(io.StringIO(report_of(workloads, repository, Format.csv))))["case"][0]
        == "'"
    )
    assert r"\| \<script\> @&#8288;all" in report_of(workloads, repository, Format.md)
    assert "\x1b" not in report_of(workloads, repository, Format.table)


@pytest.mark.parametrize("command", ["compare 1.9.1 1.9.9", "op nd.relu 8 --on 1.9.1,1.9.9"])
def test_a_bad_second_ref_is_refused_before_the_first_is_fetched(user, tmp_path, command):
    assert "Unknown ref '1.9.9'" in user.error(*command.split(), MXBENCH_CACHE=str(tmp_path / "c"))
    assert not list(tmp_path.glob("c/wheels/*"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("1.9.1", "1.9.9"), "Unknown ref '1.9.9'"),
        (("1.9.1", "gone.whl"), "no wheel at"),
        (("1.9.1", "master", "-b", "nothing_like_it"), "No case of the default tier"),
        (("1.9.1", "master", "-b", "("), "not a regular expression"),
        (("1.9.1", "master", "--threshold", "0.05"), "in percent"),
        (("1.9.1", "master", "--threads", "4096"), "Can't use 4096 threads"),
        (("1.9.1", "master", "-o", "no/such/folder"), "Can't write"),
    ],
)
def test_bad_usage(user, arguments, message):
    assert message in user.error("compare", *arguments)


def test_only_an_unexpected_failure_is_tried_again(user):
    tries = user.folder / "tries"
    user.write(
        "benchmarks/mine.py",
        "from .core import Case, Category, Operator, Tensor\n"
        f"LOG = open({str(tries)!r}, 'a')\n"
        "def noting(word): return lambda: print(word, file=LOG, flush=True)\n"
        "BAD = Case(Tensor(4), act_type='log_sigmoid')\n"
        "class Mine(Category):\n"
        "    a = Operator(nd='Activation', setup=noting('known'), cases=[BAD.fault('<2', 'no')])\n"
        "    b = Operator(nd='LeakyReLU', setup=noting('unexpected'), cases=[BAD])\n",
    )
    rows = user.results("compare", "1.4.1", "1.9.1", "-b", "Mine")
    assert [row["verdict"] for row in rows] == ["failed", "failed"]
    assert sorted(tries.read_text().split()) == ["known"] * 2 + ["unexpected"] * 4
