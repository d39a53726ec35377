"""The scripts in evaluation/ still run. At this size their figures mean nothing."""

import importlib
import json
import runpy
import shlex
import subprocess
import sys

import pytest

from mxbench.builds.interpreter import mxnet_python
from tests.support import planted
from tests.support.small_mxnet import SORT, SmallMxnet
from tests.support.user import ROOT, User

BESIDE_MXNET = "plain_model_loop"
SCRIPTS = sorted({path.stem for path in (ROOT / "evaluation").glob("*.py")} - {BESIDE_MXNET})
# The arguments that make a script take seconds, and a word of its last figures.
MINIATURES = {
    "busy_cores": ("echo done", "done"),
    "gate": ("--only comment --runs 1", "as expected in 1 of 1"),
    "leaks": ("1.3.1 -b Overhead.time_nd_relu", "1.3.1"),
    "planted_slowdown": ("-b 'Overhead.time_nd_relu\\(' --threshold 200", "Untouched: 1 cases"),
    "scaling": ("--builds 2 12 --cases 8", "The data grew"),
    "simulated_verdicts": ("--cases 20", "%"),
}
ON_LABELLED_STEPS = ("affected_selections", "guided_bisection", "suspect_ranks")


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    """Runs a script in this process, which saves the start of a Python, and gives its output."""

    def run_script(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        monkeypatch.delitem(sys.modules, f"evaluation.{name}", raising=False)
        try:
            runpy.run_module(f"evaluation.{name}", run_name="__main__", alter_sys=True)
        except SystemExit as end:
            # With 1, a script says that its figures miss their target.
            assert end.code in (None, 0, 1)
        return "".join(capfd.readouterr())

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", User(tmp_path).variables["PATH"])
    return run_script


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_script_loads_and_explains_itself(run, name):
    assert importlib.import_module(f"evaluation.{name}").__doc__
    # A script without options would take `--help` for the signal to start.
    if ".parse_" in (ROOT / "evaluation" / f"{name}.py").read_text():
        assert run(name, "--help").startswith("usage:")


def test_the_plain_loop_loads_beside_mxnet(target):
    command = [mxnet_python(), "-c", f"import evaluation.{BESIDE_MXNET} as s; print(s.__doc__)"]
    variables = target("1.9.1").build.environment()
    assert b"loop" in subprocess.check_output(command, cwd=ROOT, env=variables)


@pytest.mark.parametrize("name", MINIATURES)
def test_a_script_runs_in_miniature(run, name):
    arguments, word = MINIATURES[name]
    assert word in run(name, *shlex.split(arguments))


@pytest.mark.parametrize("name", ON_LABELLED_STEPS)
def test_a_script_runs_on_one_labelled_step(run, name, tmp_path, monkeypatch):
    monkeypatch.setenv("MXBENCH_CACHE", str(planted.private_cache(tmp_path / "cache")))
    origin = SmallMxnet(tmp_path / "mxnet")
    culprit = origin.edit(SORT, "quick(", "bubble(")
    step = {
        "benchmark": "sorting_searching.SortingSearching.time_nd_sort",
        "case": "16384:distinct axis=-1",
        "base": origin.first,
        "new": origin.edit("docs/index.md", "Welcome", "Hello"),
        "ratio": 2.0,
        "commits": [culprit],
    }
    (tmp_path / "labels.json").write_text(json.dumps([step]))
    assert "nd.sort" in run(name, "labels.json", origin.folder)
