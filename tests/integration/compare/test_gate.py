"""What `mxbench compare` tells a gate, and what it reports when something cuts it short."""

import json
import signal
import subprocess

import pytest

from mxbench.cases.casefile import workloads_from_entries
from mxbench.engine.evidence import Evidence
from mxbench.engine.generation import Generation, Order
from mxbench.engine.worker import Worker
from tests.support.faults import heed_ctrl_c

COARSE = ("--threshold", "200")
GATE = "--fail-on-regression"
RELU = {"name": "relu", "operator": "nd.relu", "inputs": {"data": [64, 64]}}


def compare(user, base, new, cases, *options, **expected):
    user.write("cases.json", cases)
    arguments = ("compare", base, new, "--cases", "cases.json", *COARSE, *options)
    return user.mxbench(*arguments, **expected)


def test_a_lost_operator_trips_the_gate(user):
    case = {"operator": "nd.im2col", "inputs": [[1, 1, 8, 8]], "kwargs": {"kernel": [3, 3]}}
    report = compare(user, "1.9.1", "1.4.1", [case], GATE, status=1).stdout
    assert "No longer supported" in report and "1 no longer running" in report


def test_a_case_that_runs_on_neither_build_is_bad_input_to_a_gate(user):
    misspelt = {"name": "typo", "operator": "nd.rellu", "inputs": [[8, 8]]}
    done = compare(user, "1.3.1", "1.4.1", [RELU, misspelt], GATE, status=2)
    assert done.stdout.startswith("Gate failed: 1 case of your own ran on neither build")
    assert "Runs on neither build: nd.rellu typo:" in done.stdout


def test_a_gate_that_measured_nothing_does_not_pass(user):
    done = user.mxbench("compare", "1.3.1", "1.4.1", "-b", r"time_np_exp\(", GATE, status=2)
    assert done.stdout.startswith("Gate failed: nothing was measured")


def test_a_new_leak_is_shown_as_one_and_trips_the_gate(user):
    case = {"operator": "np.atleast_3d", "inputs": [[256, 256]]}
    options = ("--threshold", "9000", "--format", "json", GATE)
    (row,) = json.loads(compare(user, "2.0.0a0", "2.0.0b1", [case], *options, status=1).stdout)[
        "results"
    ]
    assert (row["base_leaked_bytes"], row["new_leaked_bytes"]) == (0, 256 * 256 * 4)
    assert row["verdict"] != "slower" and row["regression"]


def test_a_build_is_held_against_itself_under_another_environment(user):
    case = {"operator": "np.add", "inputs": [[256, 1], [1, 512]]}
    # The name that 2.0.0b1 itself does not read.
    options = ("--new-env", "MXNET_MKLDNN_ENABLED=0", "--format", "md")
    report = compare(user, "2.0.0b1", "2.0.0b1", [case], *options).stdout
    assert "2.0.0b1 (MXNET_MKLDNN_ENABLED=0) against 2.0.0b1: 0 slower, 1 faster" in report
    assert "threshold 200%" in report and "    mxbench compare 2.0.0b1 2.0.0b1" in report


def test_a_report_survives_a_full_disk(user):
    done = compare(user, "1.3.1", "1.3.1", [RELU], "-o", "/dev/full", status=3)
    assert "nd.relu" in done.stdout and "µs" in done.stdout
    assert "No space left" in done.stderr and "resume" not in done.stderr


def test_a_budget_ends_the_comparison_with_what_is_known_and_fails_the_gate(user):
    arguments = ("compare", "1.3.1", "1.3.1", "--budget", "4", GATE, "--format", "json")
    done = subprocess.run(
        ["mxbench", *arguments], cwd=user.folder, env=user.variables, capture_output=True, text=True
    )
    report = json.loads(done.stdout)
    stopped = [row for row in report["results"] if row["inconclusive_because"] == "stopped"]
    assert len(stopped) > 1000
    assert {row["verdict"] for row in stopped} == {"inconclusive"}
    # On a busy machine the time may run out before any case is measured.
    assert done.returncode == (4 if any(row["ratio"] for row in report["results"]) else 2)
    assert f"{len(stopped):,} cases had no verdict" in report["gate"]["summary"] in done.stderr


def test_wrong_values_trip_the_gate_unless_they_are_allowed(user, patched_wheel):
    wrong = patched_wheel("nd.relu = nd.abs\n")
    report = compare(user, "1.4.1", wrong, [RELU], GATE, "--format", "md", status=1).stdout
    assert report.startswith("**Gate failed: 1 case gave another output")
    report = compare(user, "1.4.1", wrong, [RELU], GATE, "--allow-output", "relu").stdout
    assert report.startswith("Gate passed") and "Output differs" in report


def test_ctrl_c_reports_what_is_known(user):
    command = ["mxbench", "compare", "1.3.1", "1.4.1", "--format", "json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        command,
        cwd=user.folder,
        env=user.variables,
        preexec_fn=heed_ctrl_c,
        **pipes,
    ) as running:
        assert any("to measure" in line for line in iter(running.stderr.readline, ""))
        running.send_signal(signal.SIGINT)
        report, notices = running.communicate()
    assert (running.returncode, "Stopped early" in notices) == (130, True)
    assert any(row["ratio"] for row in json.loads(report)["results"])


@pytest.mark.parametrize("moment", ["begin", "load", "take_turn", "memory"])
def test_one_kill_of_a_fresh_worker_is_no_failure(target, monkeypatch, moment):
    (workload,) = workloads_from_entries([RELU], [], "cases")
    send, kills = Worker._send, [moment]

    def send_after_a_kill(worker, request, timeout):
        if request["command"] in kills:
            kills.clear()
            worker._process.kill()
        return send(worker, request, timeout)

    monkeypatch.setattr(Worker, "_send", send_after_a_kill)
    evidence = Evidence()
    with Generation({"only": target("1.3.1")}) as generation:
        generation.measure({"only": workload}, evidence, Order(memory=True))
    assert (kills, evidence.failed) == ([], {})
    assert (len(evidence.generations), evidence.peak_bytes) == (1, {"only": [64 * 64 * 4]})


def test_a_block_that_glibc_maps_anew_pays_its_page_faults_whatever_ran_before(target):
    def add(columns):
        entry = {"operator": "nd.broadcast_add", "inputs": [[2500, 1], [1, columns]]}
        return workloads_from_entries([entry], [], "cases")[0]

    def faults_of_a_call(worker, workload):
        worker.load(workload)
        worker.request("warm_up", calls=20)
        counts = []
        for _ in range(2):
            with open(f"/proc/{worker._process.pid}/stat") as file:
                counts.append(int(file.read().split()[9]))
            worker.request("take_turn", calls=3)
        worker.unload()
        return (counts[1] - counts[0]) / 3

    with Worker(target("1.9.1")) as worker:
        # Huge pages would serve 512 small ones in a fault.
        assert faults_of_a_call(worker, add(3000)) < 10 < faults_of_a_call(worker, add(4000))
