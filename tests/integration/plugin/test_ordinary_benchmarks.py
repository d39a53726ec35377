"""Ordinary asv benchmarks in mxbench's commands."""

import json
import shlex

import pytest

from tests.support.user import new_user

MODULE = """
import time

import mxnet as mx

print("importing")


class Mine:
    params = ([8, 64], ["float32", "float64"])
    param_names = ["size", "dtype"]

    def setup(self, size, dtype):
        if (size, dtype) == (64, "float64"):
            raise NotImplementedError
        self.matrix = mx.nd.ones((size, size), dtype=dtype)

    def teardown(self, size, dtype):
        del self.matrix

    def time_dot(self, size, dtype):
        mx.nd.dot(self.matrix, self.matrix).wait_to_read()

    def track_size(self, size, dtype):
        return size


def time_planted():
    end = time.process_time() + (0.004 if mx.__version__ >= "1.4" else 0.001)
    while time.process_time() < end:
        pass
"""
CASES = ["8, 'float32'", "8, 'float64'", "64, 'float32'", "64, 'float64'", "no parameters"]


@pytest.fixture(scope="module")
def owner(tmp_path_factory):
    user = new_user(tmp_path_factory.mktemp("ordinary") / "workspace")
    user.write("benchmarks/mine.py", MODULE)
    return user


def test_they_are_listed_and_selected_by_a_pasted_name(owner):
    assert [row["case"] for row in owner.results("list", "-b", "^mine")] == CASES
    (row,) = owner.results("list", "-b", "mine.Mine.time_dot(8, 'float64')")
    assert row["case"] == CASES[1]
    assert "only under `asv run`" in owner.error("list", "-b", "track_size")


def test_compare_pairs_them(owner):
    rows = {
        row["case"]: row
        for row in owner.results("compare", "1.3.1", "1.4.0", "-b", r"mine.*(64,|pl)")
    }
    assert rows["no parameters"]["verdict"] == "slower"
    assert rows[CASES[2]]["ratio"] > 0
    assert rows[CASES[3]]["verdict"] == "unsupported"


def test_bisect_names_the_release_and_a_pattern_that_selects_the_case(owner):
    report = owner.mxbench("bisect", "1.3.1", "1.4.1", "-b", "time_planted").stdout
    assert "Changed at 1.4.0" in report
    words = shlex.split(next(line for line in report.splitlines() if " -b " in line))
    (row,) = owner.results("list", "-b", words[words.index("-b") + 1])
    assert row["benchmark"] == "mine.time_planted"


def test_run_fills_the_series_that_asv_export_and_the_site_read(owner):
    owner.mxbench("run", "1.3.1", "-b", "^mine")
    stored = {row["case"]: row["seconds"] for row in owner.results("export", "1.3.1")}
    assert {case for case in stored if stored[case]} == set(CASES) - {CASES[3]}
    listed = json.loads((owner.folder / "results" / "benchmarks.json").read_text())
    assert listed["mine.Mine.time_dot"]["param_names"] == ["size", "dtype"]
    assert "mine.Mine.track_size" in listed
    shown = owner.asv("show", "1.3.1", "-b", "mine.Mine.time_dot(8, 'float64')")
    assert "mine.Mine.time_dot" in shown
    assert "time_planted" not in shown
    owner.asv("publish")
    pages = (owner.folder / "html" / "site").rglob("*.js")
    assert any("mine.Mine.time_dot" in page.read_text() for page in pages)


def test_a_broken_one_is_named(user):
    user.write("benchmarks/mine.py", "import mxnet\nimport nothing_like_it\n")
    assert "mine.py, line 2: ModuleNotFoundError" in user.error("list")
