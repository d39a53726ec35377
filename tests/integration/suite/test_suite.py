"""The suite on real builds: that it covers MXNet, and computes the right things."""

import sys

import pytest

from mxbench.check.coverage import FALLBACK
from mxbench.suite.exclusions import NOT_AN_OPERATOR

TIPS = ("1.9.1", "2.0.0b1")


@pytest.mark.parametrize("release", TIPS)
def test_nothing_is_missing_and_little_is_excluded(user, release):
    rows = user.results("coverage", release)
    assert [row["operator"] for row in rows if row["status"] == "missing"] == []
    operators = [
        row for row in rows if not (row["reason"] or "").startswith((FALLBACK, NOT_AN_OPERATOR))
    ]
    assert len(operators) > 700
    assert sum(row["status"] == "excluded" for row in operators) <= 0.05 * len(operators)


@pytest.mark.parametrize("release", TIPS)
def test_every_case_gives_the_right_output(user, release):
    rows = user.results("check", release)
    assert [row for row in rows if row["status"] in ("failed", "wrong")] == []
    assert sum(row["status"] == "ok" for row in rows) > 0.85 * len(rows)


def test_check_catches_a_wrong_result_and_drift(user):
    user.write(
        "benchmarks/mine.py",
        "from .core import Case, Category, Operator, Same, Tensor\n"
        "class Mine(Category):\n"
        "    a = Operator(nd='sin', numpy='cos', cases=[Case(Tensor(64))])\n"
        "    b = Operator(nd='exp', cases=[Case(Tensor(64), out=Same(0))])\n",
    )
    wrong, drifting = user.results("check", "1.4.1", "-b", "Mine")
    assert (wrong["status"], drifting["status"]) == ("wrong", "wrong")
    assert "against NumPy" in wrong["detail"] and "no longer finite" in drifting["detail"]


def test_a_fault_of_another_cpu_excuses_no_failure(user):
    user.write(
        "benchmarks/mine.py",
        "from .core import Case, Category, Operator, Tensor\n"
        "class Mine(Category):\n"
        "    a = Operator(nd='sin', numpy='cos', cases=[\n"
        "        Case(Tensor(4)).fault('<2', 'everywhere', cpu='sse2'),\n"
        "        Case(Tensor(8)).fault('<2', 'elsewhere', cpu='sse2 no_such_flag')])\n",
    )
    rows = user.results("check", "1.4.1", "-b", "Mine")
    assert [row["status"] for row in rows] == ["known_fault", "wrong"]


def test_the_large_tier_is_skipped_with_a_reason_on_1_x(user):
    rows = user.results("check", "1.9.1", "--tier", "large")
    assert {row["status"] for row in rows} == {"unsupported"}
    assert any("INT64_TENSOR_SIZE" in row["detail"] for row in rows)


def test_list_needs_neither_mxnet_nor_numpy(user):
    script = (
        "import sys; from mxbench.cli import app; "
        "app(['list'], standalone_mode=False); print(*sys.modules)"
    )
    *listing, modules = user.run(sys.executable, "-c", script).stdout.splitlines()
    assert len(listing) > 3000
    assert not {"mxnet", "numpy", "asv"} & set(modules.split())


def test_a_broken_module_is_named(user):
    user.write("benchmarks/mine.py", "\nfrom .core import Nothing\n")
    assert "mine.py, line 2: ImportError" in user.error("list")
