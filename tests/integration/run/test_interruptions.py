"""Kills, Ctrl-C and a full disk, under `asv run` and `mxbench run`."""

import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest

from mxbench import api
from mxbench.cases.selection import all_workloads
from mxbench.history import asv_format
from mxbench.history.results import Series
from mxbench.run.anchors import Lineup
from mxbench.run.checkpoint import Checkpoint
from mxbench.suite.core.worker.settings import Settings
from mxbench.util import disk, process
from mxbench.workspace import BUILT_IN_SUITE, Workspace
from tests.support import planted
from tests.support.faults import heed_ctrl_c, keep_only, processes_with, stored_values, wait_for
from tests.support.user import MACHINE

# A plain asv benchmark that notes each call, and whose value is that call's number.
PROBE = """
import os, signal, time

if os.environ.get("MXBENCH_PRELOAD") and os.environ.get("CRASH_ON_IMPORT"):
    os._exit(1)


def track_probe(case):
    with open(os.environ["CALLS"], "a+") as calls:
        print(case, file=calls)
        calls.seek(0)
        number = len(calls.readlines())
    fault, _, when = os.environ.get("FAULT", "").partition(" in call ")
    if str(number) in when.split(","):
        if fault == "hang":
            time.sleep(60)
        if fault == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        if fault == "full disk":
            os.write(os.open("/dev/full", os.O_WRONLY), b"scratch")
        raise ValueError
    return number


track_probe.params = [1, 2, 3]
"""
ONE_BUILD = f"{planted.RELEASE}^!"


@pytest.fixture
def probed(user, tmp_path):
    keep_only(user.folder, PROBE)
    user.variables["CALLS"] = str(tmp_path / "calls")
    (tmp_path / "calls").touch()
    user.calls = lambda: [int(case) for case in (tmp_path / "calls").read_text().split()]
    user.values = lambda: sorted(stored_values(user.folder).values())
    return user


@pytest.mark.parametrize(
    ("how", "arguments"),
    [
        (signal.SIGKILL, ("NEW", "--steps", "2")),
        (signal.SIGINT, ("1.3.1..1.4.1", "--launch-method", "spawn")),
    ],
    ids=["kill", "ctrl-c"],
)
def test_asv_run_leaves_no_process_and_resumes_at_the_build_that_it_was_at(probed, how, arguments):
    with subprocess.Popen(
        ["asv", "run", *arguments],
        cwd=probed.folder,
        env=probed.variables | {"FAULT": "hang in call 5"},
        preexec_fn=heed_ctrl_c,
    ) as first:
        wait_for(lambda: len(probed.calls()) == 5 or first.poll() is not None)
        first.send_signal(how)
    assert wait_for(lambda: not processes_with("CALLS", probed.variables["CALLS"]), 20)
    assert probed.values() == ["1", "2", "3"]

    assert "Resuming" in probed.asv("run", *arguments)
    assert probed.calls() == [1, 2, 3, 1, 2, 1, 2, 3]
    assert probed.values() == ["1", "2", "3", "6", "7", "8"]
    assert not list((probed.folder / ".asv" / "journals").iterdir())


# The program, with a Ctrl-C that lands in a finalizer after a pass of the sweep.
DROPPING_CTRL_C = """
import runpy, signal, sys
from mxbench.engine import sweep

class Garbage:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)

plain = sweep._Pass.run
sweep._Pass.run = lambda *arguments: (plain(*arguments), Garbage())[0]
signal.signal(signal.SIGINT, signal.default_int_handler)
runpy.run_module(sys.argv.pop(1), run_name="__main__")
"""


@pytest.mark.parametrize(("program", "status"), [("asv", 1), ("mxbench", 130)])
def test_a_run_stops_at_a_ctrl_c_that_python_dropped(user, program, status):
    keep_only(user.folder, planted.MODULE)
    user.run(sys.executable, "-c", DROPPING_CTRL_C, program, "run", ONE_BUILD, status=status)
    assert not stored_values(user.folder)


def test_skipping_what_exists_goes_case_by_case(probed):
    probed.asv("run", ONE_BUILD, "-b", r"probe\([12]", status=2, FAULT="error in call 2,3")
    probed.asv("run", ONE_BUILD, "--skip-existing")
    assert probed.calls() == [1, 2, 2, 3]
    probed.asv("run", ONE_BUILD, "--skip-existing-successful")
    assert probed.calls() == [1, 2, 2, 3, 2]
    assert probed.values() == ["1", "4", "5"]


def test_asv_run_counts_no_failure_that_does_not_repeat(probed):
    probed.asv("run", ONE_BUILD, FAULT="kill in call 2")
    assert probed.calls() == [1, 2, 3, 2]
    assert probed.values() == ["1", "3", "4"]


def test_no_failure_replaces_a_value_of_asvs_runner(probed):
    probed.asv("run", ONE_BUILD)
    assert "left as they are" in probed.asv("run", ONE_BUILD, status=2, CRASH_ON_IMPORT="always")
    full = probed.run("asv", "run", ONE_BUILD, status=1, FAULT="full disk in call 5")
    assert "No space left on device" in full.stdout and "Traceback" not in full.stderr
    assert probed.values() == ["1", "2", "3"]
    probed.asv("run", ONE_BUILD, status=2, FAULT="error in call 8,10")
    assert probed.values() == ["2", "7", "9"]


# `mxbench`, with a fault where it would put a build's notes in place, after the first build's.
FAULTY_MXBENCH = """
import errno, os, pathlib, sys
from mxbench import cli
from mxbench.engine.worker import Worker

fault, replace, written = sys.argv.pop(1), pathlib.Path.replace, []

def faulty_replace(scratch, target):
    if target.suffix == ".notes":
        written.append(target)
        if len(written) == 2 and fault == "kill":
            os.kill(os.getpid(), 9)
        if len(written) == 3 and fault == "full disk":
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    return replace(scratch, target)

pathlib.Path.replace = faulty_replace
if fault != "kill":
    Worker.start = lambda worker: sys.exit("It measures again")
cli.main()
"""


def test_a_group_that_is_half_stored_is_finished_without_measuring(user):
    keep_only(user.folder, planted.MODULE)

    def run(fault, status):
        command = (sys.executable, "-c", FAULTY_MXBENCH, fault, "run", "1.3.1", "1.4.0", "1.4.1")
        return user.run(*command, "--max-builds", "5", status=status).stderr

    run("kill", -signal.SIGKILL)
    before = stored_values(user.folder)
    assert [r.method for r in api.history(workspace=user.folder)] == ["paired", "unpaired"]
    assert ".notes: No space left on device" in run("full disk", 3)
    run("none", 0)
    assert before.items() < stored_values(user.folder).items()
    assert [r.method for r in api.history(workspace=user.folder)] == ["paired"] * 3
    assert not list(user.folder.rglob("*.partial")) + list(user.folder.glob(".asv/*/run-*"))


def checkpoint_of(user, options=None):
    series = Series(Workspace.open(user.folder), {"machine": MACHINE}, Settings())
    return Checkpoint(series, all_workloads(BUILT_IN_SUITE)[:2], options)


def test_a_resumed_run_knows_its_group_and_its_progress(user):
    first, second = all_workloads(BUILT_IN_SUITE)[:2]
    done, begun = {"a": {first}, "b": {first}}, {"c": {first, second}, "d": {second}}
    checkpoint = checkpoint_of(user)
    checkpoint.begin(done)
    checkpoint.finish(done)
    checkpoint.begin(begun)
    other = checkpoint_of(user, "another command")
    assert not other.stored and not other.unfinished
    other.discard()
    assert (checkpoint_of(user).stored, checkpoint_of(user).unfinished) == ({"a", "b"}, begun)


def test_a_case_that_fails_on_a_full_disk_is_not_journalled(user, monkeypatch):
    checkpoint, case = checkpoint_of(user), (all_workloads(BUILT_IN_SUITE)[0], Lineup(("a",)))
    checkpoint.evidence(*case).failed["a"] = "JSONDecodeError: the profiler's trace is cut short"
    monkeypatch.setattr(disk.shutil, "disk_usage", lambda path: SimpleNamespace(free=4096))
    with pytest.raises(OSError, match="No space left"):
        checkpoint.write(*case)
    assert not checkpoint_of(user).evidence(*case).failed


def test_a_write_that_stops_midway_leaves_the_old_file(tmp_path):
    path = tmp_path / "results.json"
    kept = []
    for write in (asv_format._asv_write_json, asv_format.write_json):
        path.write_text("old")
        with pytest.raises(TypeError):
            write(str(path), {"a": 1, "b": object()})
        kept.append(path.read_text() == "old")
    assert kept == [False, True]


def test_a_helper_program_ends_with_a_killed_command(tmp_path):
    started = tmp_path / "started"
    sleeper = [sys.executable, "-c", f"open({str(started)!r}, 'w'); import time; time.sleep(60)"]
    script = f"import {process.__name__} as p; p.run(p.dying_with_parent({sleeper!r}), '')"
    with subprocess.Popen(["env", f"MARK={tmp_path}", sys.executable, "-c", script]) as command:
        assert wait_for(started.exists)
        command.kill()
    assert wait_for(lambda: not processes_with("MARK", tmp_path), 20)
