"""What every command shares: the help, the version, and how output meets its reader."""

import resource
import subprocess
import sys
from typing import Annotated

import pytest
import typer
from typer.testing import CliRunner

from mxbench.cli import app
from mxbench.cli.bundles import with_flags
from mxbench.cli.options import FLAGS, emit
from mxbench.engine.forecast import Forecast
from mxbench.errors import BuildError
from mxbench.options import Selection, Setup
from mxbench.util import console
from mxbench.util.formats import as_table


def commands(group, path=()):
    for name, command in getattr(group, "commands", {}).items():
        yield (*path, name), command
        yield from commands(command, (*path, name))


def test_the_help_explains_every_parameter_and_shows_no_python_type():
    root = typer.main.get_command(app)
    listing = CliRunner().invoke(app, ["--help"]).output
    root.make_context("mxbench", ["list"])
    for path, command in commands(root):
        shown = command.get_help(typer.Context(command))
        assert f"  {path[0]}  " in listing
        assert not any(text in shown for text in ("<bool", "<str", "<int", "list[")), path
        assert [parameter.name for parameter in command.params if not parameter.help] == [], path


def test_flags_reach_a_command_as_one_object_with_the_defaults_of_its_class(monkeypatch):
    def command(setup: Annotated[Setup, "threads", "dtype", "env"], selection: Selection):
        given.extend([setup, selection])

    given, own = [], typer.Typer()
    own.command()(with_flags(command, FLAGS))
    monkeypatch.setenv("MXBENCH_THREADS", "3")
    CliRunner().invoke(own, ["--env", "A=1", "-b", "x", "-b", "y", "--tier", "Quick"])
    assert given == [Setup(threads=3, env=["A=1"]), Selection(["x", "y"], "quick")]
    assert CliRunner().invoke(own, ["--ctx", "cpu"]).exit_code == 2


def test_the_version_and_shell_completion_are_offered():
    assert CliRunner().invoke(app, ["--version"]).output.startswith("mxbench 0.")
    assert "--install-completion" in CliRunner().invoke(app, ["--help"]).output


def test_a_reader_that_leaves_early_is_no_regression(tmp_path):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-m", "mxbench", "list"], cwd=tmp_path, **pipes) as run:
        run.stdout.readline()
        run.stdout.close()
        assert (run.wait(), b"Error" in run.stderr.read()) == (0, False)


def test_a_table_wraps_to_fit_a_terminal_and_loses_nothing(monkeypatch):
    rows = [["1.5", "x" * 70]]
    assert len(as_table(("ratio", "case"), rows).splitlines()) == 2
    monkeypatch.setattr(console, "terminal_width", lambda: 40)
    fitted = as_table(("ratio", "case"), rows)
    assert (max(map(len, fitted.splitlines())), fitted.count("x")) == (40, 70)


def test_an_output_file_is_replaced_only_by_a_whole_one(tmp_path, capsys):
    kept, link = tmp_path / "kept.csv", tmp_path / "link.csv"
    kept.write_text("old\n")
    kept.chmod(0o600)
    link.symlink_to(kept)
    # Like a full disk, a limit on the size of files cuts a write short.
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10, limits[1]))
    try:
        with pytest.raises(BuildError, match="went to standard output"):
            emit("x" * 100, link)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (kept.read_text(), capsys.readouterr().out) == ("old\n", "x" * 100 + "\n")
    emit("new", link)
    assert (kept.read_text(), kept.stat().st_mode & 0o777) == ("new\n", 0o600)
    assert link.is_symlink() and sorted(tmp_path.iterdir()) == [kept, link]


def test_the_time_left_counts_slow_cases_and_process_starts():
    forecast = Forecast()
    forecast.plan({"quick": 3, "slow": 3, "unseen": 3}, lanes=1)
    forecast.note_start(1.0)
    forecast.note_reading("quick", 0.01, 2)
    forecast.note_reading("slow", 10, 9)
    assert forecast.seconds_for_begun() == pytest.approx(0.02 + 90 + 9)
    assert forecast.seconds_left() == pytest.approx(99.02 + (0.03 + 100) / 2)
