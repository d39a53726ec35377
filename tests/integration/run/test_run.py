"""`mxbench run` and what it stores."""

import json
import signal
import subprocess
import time

from mxbench import api
from mxbench.run.ranges import commits_of
from mxbench.workspace import Workspace
from tests.support import made_up
from tests.support.faults import stored_values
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

    notes = notes_of(user)["1.7.0"]
    assert "MKLDNN" in notes["build"]["features"]
    assert notes["build"]["compiler"].startswith("GCC 4.8")
    assert notes_of(user)["1.8.0"]["build"]["upstream"].startswith("891d36c2d1")
    assert (notes["runs"][0]["method"], notes["runs"][0]["threads"]) == ("paired", 1)

    # No call ends within this time, and such a failure must not replace a value.
    before = stored_values(user.folder)
    user.asv("run", "1.8.0^!", *TWO_AXES, "-a", "timeout=1e-9", status=2)
    assert stored_values(user.folder) == before


def test_a_later_build_joins_the_series_without_a_step(user):
    user.mxbench("run", "1.4.0", *TWO_AXES)
    # As if the machine had been much slower on that day.
    (path,) = (user.folder / "results" / MACHINE).glob("*-*.json")
    content = json.loads(path.read_text())
    content["results"]["array_manipulation.Expanding.time_nd_broadcast_axis"][0][0] *= 1.5
    path.write_text(json.dumps(content))

    user.asv("run", "1.4.1^!", *TWO_AXES, "--record-samples", "--profile")
    old, new = api.history(workspace=user.folder)
    assert json.loads(path.read_text()) == content
    assert 0.75 < new.seconds / old.seconds < 1.33
    (note,) = next(iter(notes_of(user)["1.4.1"]["cases"].values())).values()
    assert note["anchor"] == content["commit_hash"] and new.peak_bytes in note["peak_samples"]
    (later,) = set(path.parent.glob("*-*.json")) - {path}
    *_, samples, profile = next(iter(json.loads(later.read_text())["results"].values()))
    assert samples == [note["samples"]] and profile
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


def test_asvs_words_name_builds(user):
    workspace = Workspace.open(user.folder)
    for machine, ref in (("mine", "1.8.0"), ("theirs", "1.9.1")):
        made_up.store(made_up.series_of(workspace, machine), workspace.commit(ref), {})
    listed = user.write("list", "\ufeff1.9.1\r\n\r\nnothing\r\n1.3.1\r\n")

    def names(word):
        return {workspace.source.name(c) for c in commits_of(workspace, [word], "mine")}

    assert names("EXISTING") == {"1.8.0", "1.9.1"}
    assert {"1.9.0", "1.9.1", "2.0.0b1"} <= names("NEW") and not {"1.7.0", "1.8.0"} & names("NEW")
    assert names("TAGS") == names("ALL")
    assert names(f"HASHFILE:{listed}") == {"1.3.1", "1.9.1"}
