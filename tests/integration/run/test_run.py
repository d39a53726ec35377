"""`mxbench run` and what it stores."""

import json
import math
import signal
import subprocess
import time

import pytest

from mxbench import api
from mxbench.builds import ancestry
from mxbench.engine.generation import Evidence
from mxbench.engine.recording import readings_needed
from mxbench.run import anchors, values
from tests.support.user import MACHINE, series_name

TWO_AXES = ("-b", r"time_nd_broadcast_axis\(.1x128x1 ")


def notes_of(user):
    files = (user.folder / "results" / MACHINE).glob("*.notes")
    return {notes["build"]["name"]: notes for notes in (json.loads(p.read_text()) for p in files)}


def test_asv_reads_what_run_stores(user):
    rows = user.results(
        "run", "1.5.1", "1.6.0..1.8.0", *TWO_AXES, "-b", r"np_flip\(", "--tier", "default"
    )
    assert [(row["build"], row["skipped"] > 0, row["failed"]) for row in rows] == [
        ("1.5.1", True, 0),
        ("1.7.0", False, 0),
        ("1.8.0", False, 0),
    ]
    table = user.asv("compare", "1.7.0", "1.8.0").splitlines()
    timed = next(line for line in table if "time_nd_broadcast_axis" in line)
    assert "±" in timed and float(timed.split("|")[4].strip(" ~")) < 0.5
    assert "2.1M" in next(line for line in table if "track_bytes_nd_broadcast_axis" in line)
    assert "1x128x1" in user.asv("show", "1.8.0", *TWO_AXES)
    user.asv("publish")
    assert list((user.folder / "html" / "graphs").rglob("*.time_nd_broadcast_axis.json"))

    notes = notes_of(user)["1.7.0"]
    assert "MKLDNN" in notes["build"]["features"]
    assert notes["build"]["compiler"].startswith("GCC 4.8")
    assert notes_of(user)["1.8.0"]["build"]["upstream"].startswith("891d36c2d1")
    assert (notes["runs"][0]["method"], notes["runs"][0]["threads"]) == ("paired", 1)

    listing = (user.folder / "results" / "benchmarks.json").read_bytes()
    user.asv("run", "1.8.0^!", *TWO_AXES)
    assert (user.folder / "results" / "benchmarks.json").read_bytes() == listing
    records = api.history(bench=TWO_AXES[1], workspace=user.folder)
    assert [record.method for record in records] == ["paired", "paired", "unpaired"]


def test_a_later_build_joins_the_series_without_a_step(user):
    user.mxbench("run", "1.4.0", *TWO_AXES)
    # As if the machine had been a thousand times slower on that day.
    (path,) = (user.folder / "results" / MACHINE).glob("*-*.json")
    content = json.loads(path.read_text())
    content["results"]["array_manipulation.Expanding.time_nd_broadcast_axis"][0][0] *= 1000
    path.write_text(json.dumps(content))

    user.mxbench("run", "1.4.1", *TWO_AXES)
    old, new = api.history(workspace=user.folder)
    assert json.loads(path.read_text()) == content
    assert 0.2 < new.seconds / old.seconds < 5
    (row,) = user.results("run", "1.4.1", *TWO_AXES)
    assert (row["measured"], row["stored_before"]) == (0, 1)


def test_groups_that_fit_in_memory_are_chained_and_settings_are_series(user):
    settings = ("--threads", "2", "--dtype", "float64")
    user.mxbench("run", "1.4.0", "1.4.1", *TWO_AXES, "--max-builds", "3", *settings)
    first, second = api.history(workspace=user.folder)
    assert (first.threads, first.dtype, first.peak_bytes) == (2, "float64", 64 * 128 * 64 * 8)
    assert second.series == series_name(MXBENCH_DTYPE="float64", MXBENCH_THREADS=2)
    assert [len(notes_of(user)[name]["runs"][0]["builds"]) for name in ("1.4.0", "1.4.1")] == [1, 2]


def test_a_killed_run_holds_the_workspace_and_then_resumes(user):
    command = ["mxbench", "run", "1.4.1", "-b", r"time_nd_argm(ax|in)\(.\d+x\d+ axis=.'"]
    journals = user.folder / ".asv" / "journals"
    with subprocess.Popen(command, cwd=user.folder, env=user.variables) as first:
        while first.poll() is None and not any(p.stat().st_size for p in journals.glob("*")):
            time.sleep(0.01)
        first.send_signal(signal.SIGSTOP)
        try:
            assert f"in use by process {first.pid}" in user.error(*command[1:])
            assert "in use by process" in user.asv("run", status=1)
        finally:
            first.kill()
    (journal,) = journals.iterdir()
    journal.write_text(journal.read_text() + '\n["cut short')
    key, evidence = json.loads(journal.read_text().splitlines()[1])
    evidence["failed"] = dict.fromkeys(evidence["generations"][0], "noted before the kill")
    journal.write_text(journal.read_text() + "\n" + json.dumps([key, evidence]))

    (row,) = user.results(*command[1:])
    assert row["failed"] == 1 and row["measured"] > 10
    assert not list(journals.iterdir())


def test_a_wheel_has_no_place_among_the_releases(user):
    assert "--wheels" in user.error("run", "mine.whl")


def test_values_cancel_drift_and_follow_the_anchor():
    speeds = (1, 3, 0.5)
    evidence = Evidence(
        generations=[{"old": math.log(speed), "new": math.log(2 * speed)} for speed in speeds],
        calls_per_sample={"old": 1, "new": 1},
        skipped={"older": "absent"},
    )
    entries = values.measurements(evidence, anchor=("old", 10.0))
    assert entries["new"].samples == pytest.approx([20, 20, 20])
    assert entries["older"].skipped
    assert not readings_needed(evidence)


def test_the_anchor_is_the_nearest_build_that_has_the_case():
    parents = {"a": None, "b": "a", "c": "b", "d": "c", "side": "a"}
    has = {("a", "old"), ("b", "old"), ("d", "old"), ("d", "new"), ("side", "new")}
    wanted = {workload: ["c"] for workload in ("old", "new", "newest")}
    lineups = anchors.plan(wanted, ["a", "b", "d", "side"], lambda *key: key in has, parents)
    assert [lineup.anchor for lineup in lineups.values()] == ["b", "d", None]
    assert ancestry.predecessors(["a", "c", "side"], parents) == {"c": "a", "side": "a"}
