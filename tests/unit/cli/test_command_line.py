"""What every command shares: the help, the version, and how output meets its reader."""

import subprocess
import sys

import pytest
from typer.testing import CliRunner

from mxbench.cli import app
from mxbench.engine.forecast import Forecast
from mxbench.util import console
from mxbench.util.formats import as_table


@pytest.mark.parametrize("command", [[], ["compare"], ["run"], ["cache", "clean"]])
def test_the_help_shows_flags_and_arguments_without_a_type(command):
    shown = CliRunner().invoke(app, [*command, "--help"]).output
    assert "--help" in shown and "bool" not in shown and "list[" not in shown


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


def test_the_time_left_counts_slow_cases_and_process_starts():
    forecast = Forecast()
    forecast.plan({"quick": 3, "slow": 3, "unseen": 3}, lanes=1)
    forecast.note_start(1.0)
    forecast.note_reading("quick", 0.01, 2)
    forecast.note_reading("slow", 10, 9)
    assert forecast.seconds_for_begun() == pytest.approx(0.02 + 90 + 9)
    assert forecast.seconds_left() == pytest.approx(99.02 + (0.03 + 100) / 2)
