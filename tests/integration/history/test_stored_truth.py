"""The store refuses other hardware, settles git's conflicts, and keeps leaks and variables."""

import subprocess

import pytest

from mxbench import api
from mxbench.bisect.findings import Finding, findings_by_series, save_findings
from mxbench.errors import UsageError
from mxbench.history import hardware
from mxbench.history.machine import current_machine
from mxbench.history.reader import Point
from mxbench.history.results import Series
from mxbench.history.timelines import read_timelines
from mxbench.merge.job import merge_files
from mxbench.suite.core.worker.settings import Settings
from mxbench.upkeep.doctor import _workspace as doctor_of_workspace
from mxbench.workspace import Workspace
from tests.unit.merge.test_merge import HARDWARE, WORKLOADS, contents, records, series_of, store


@pytest.fixture
def workspace(user):
    return Workspace.open(user.folder)


@pytest.mark.parametrize(
    "command", [("run", "1.9.1", "--again"), ("apis", "1.9.1"), ("selftest", "1.9.1", "--save")]
)
def test_another_generation_of_a_like_named_processor_is_refused(user, workspace, command):
    store(Series(workspace, current_machine("shared"), Settings(), processor="Other 1 2"))
    before = contents(workspace)
    done = user.run("mxbench", *command, "-m", "shared", "-b", "time_nd_tile", status=2)
    assert "'Other 1 2'" in done.stderr
    assert contents(workspace) == before


def test_a_host_keeps_its_name_with_more_memory_but_not_with_another_cpu(workspace):
    store(series_of(workspace))
    store(series_of(workspace, ram="32GB"), seconds=2)
    before = contents(workspace)
    with pytest.raises(UsageError, match="'Other CPU' against 'Some CPU'"):
        store(series_of(workspace, cpu="Other CPU"), seconds=3)
    assert contents(workspace) == before


def in_conflict(workspace, ours, theirs, style="merge"):
    """Each side is a function that stores something, on a git branch of its own."""

    def git(*words):
        options = ["-c", "user.name=A", "-c", "user.email=a@example.org"]
        command = ["git", *options, "-c", f"merge.conflictStyle={style}", *words]
        return subprocess.run(command, cwd=workspace.results_dir, capture_output=True, check=False)

    def commit(write):
        write()
        git("add", "-A")
        git("commit", "-m", "Store results")

    workspace.results_dir.mkdir(exist_ok=True)
    git("init", "-b", "ours")
    commit(lambda: store(series_of(workspace), WORKLOADS[:1]))
    git("switch", "-c", "theirs")
    commit(theirs)
    git("switch", "ours")
    commit(ours)
    assert b"CONFLICT" in git("merge", "theirs").stdout


@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_a_git_conflict_is_called_one_and_merge_settles_it(workspace, tmp_path, capsys, style):
    def ours(space=workspace):
        store(series_of(space), WORKLOADS[3:5], day=2)

    def theirs(space=workspace):
        store(series_of(space), WORKLOADS[4:], seconds=7, day=3)

    in_conflict(workspace, ours, theirs, style)
    assert records(workspace) == []
    told = capsys.readouterr().err
    assert "git conflict" in told and "mxbench merge" in told and "damaged" not in told
    assert any("git conflict" in found for _, found, _ in doctor_of_workspace(workspace.root))
    before = contents(workspace)
    with pytest.raises(UsageError, match="git conflict"):
        ours()
    assert contents(workspace) == before

    merge_files(workspace, [])
    in_order = Workspace.create(tmp_path / "in order")
    store(series_of(in_order), WORKLOADS[:1])
    ours(in_order)
    theirs(in_order)
    assert records(workspace) == records(in_order)


def test_a_conflict_between_two_kinds_of_hardware_is_left_alone(workspace):
    def on_other_hardware():
        (workspace.results_dir / "ci" / hardware.MACHINE_FILE).unlink()
        store(series_of(workspace, cpu="Other CPU"), seconds=9, day=3)

    in_conflict(workspace, lambda: store(series_of(workspace), day=2), on_other_hardware)
    before = contents(workspace)
    with pytest.raises(UsageError, match="hardware"):
        merge_files(workspace, [])
    assert contents(workspace) == before


def test_a_series_of_long_variables_has_short_file_names_and_names_them(workspace):
    variables = (("LD_PRELOAD", "/opt/" + "long/" * 80 + "lib.so"),)
    series = Series(workspace, {"machine": "ci", **HARDWARE}, Settings(variables=variables))
    store(series)
    commits = workspace.commits(["1.8.0", "1.9.1"])
    found = Finding("b", "c", "nd.tile", "forward", "found", commits=commits)
    save_findings(series, [found], commits, 0.05)
    assert {record.variables for record in records(workspace)} == {"=".join(variables[0])}
    (timelines,) = read_timelines(workspace.results_dir, {})
    assert list(findings_by_series(workspace.results_dir)) == [("ci", timelines.series)]


def test_a_leak_is_stored_and_exported(user, workspace):
    entries = {WORKLOADS[0]: Point.timed([1, 1, 1], leaked_bytes=2_000_000)}
    series_of(workspace).open(workspace.commit("2.0.0b1")).save(entries, {}, {"date": "2026-01-01"})
    assert [record.leaked_bytes for record in api.history(workspace=user.folder)] == [2_000_000]
    assert "2 MB a call" in user.mxbench("export", "--format", "table").stdout
