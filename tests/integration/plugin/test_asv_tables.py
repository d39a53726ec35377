"""`asv compare` and `asv rm`, on made-up results."""

import re

import pytest

from mxbench.cases.selection import all_workloads
from mxbench.history import asv_format
from mxbench.workspace import Workspace
from tests.support import made_up
from tests.support.faults import keep_only
from tests.support.user import new_user

MODULE = """
from .core import Case, Category, Operator, Tensor

class Planted(Category):
    sort = Operator(
        nd="sort", cases=[Case(Tensor(n, 2, 3, 4), is_ascend=False, axis=0) for n in range(1, 41)]
    )
"""
RATIOS = [3.92, 34.76, 6.11, 0.002, 0.004, 0.5, *[1] * 31]


def fill(user):
    keep_only(user.folder, MODULE)
    workspace = Workspace.open(user.folder)
    workloads = all_workloads(workspace.suite_dir)
    before = [made_up.steady(1e-3)] * 40
    after = [made_up.steady(1e-3 * ratio) for ratio in RATIOS]
    after += [made_up.steady(9e-3, leaked_bytes=4000), {"status": "failed"}, {"status": "skipped"}]
    for ref, entries in (("master", before), ("v1.x", after)):
        entries = dict(zip(workloads, entries, strict=True))
        made_up.store(made_up.series_of(workspace), workspace.commit(ref), entries)
    asv_format.save_benchmark_list(workspace)
    return user


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    return fill(new_user(tmp_path_factory.mktemp("tables")))


@pytest.fixture(scope="module")
def noisy(tmp_path_factory):
    """One case whose median is 30% up, with samples far wider apart than that."""
    user = new_user(tmp_path_factory.mktemp("noisy"))
    keep_only(user.folder, MODULE)
    workspace = Workspace.open(user.folder)
    workload = all_workloads(workspace.suite_dir)[0]
    for ref, samples in (("master", [2, 1, 0.5]), ("v1.x", [0.6, 1.3, 2.4])):
        entries = {workload: {"samples": samples, "bytes": 65536}}
        made_up.store(made_up.series_of(workspace), workspace.commit(ref), entries)
    asv_format.save_benchmark_list(workspace)
    return user


def test_a_terminal_gets_a_summary_that_fits(filled):
    shown = filled.on_terminal("asv", "compare", "master", "v1.x", "-m", "made-up", columns=60)
    lines, text = shown.splitlines(), " ".join(shown.split())
    assert len(lines) < 40 and max(map(len, lines)) <= 60
    assert "Before: 2.0.0b1 (master). After: 1.9.1 (v1.x)." in text
    assert "3 slower, 3 faster, 1 newly leaking, 1 newly failing, 31 within" in text
    ratios = re.findall(r"^[-+] (\S+)", shown, re.M)
    assert ratios == ["34.8", "6.11", "3.92", "0.002", "0.004", "0.50"]
    assert "leaks 4 kB" in text and "asv compare 2.0.0b1 1.9.1 -m made-up --sort" in text


def test_a_pipe_gets_the_whole_table_sorted_by_number(filled):
    table = filled.asv("compare", "master", "v1.x", "--sort", "ratio")
    rows = [line.split("|") for line in table.splitlines() if "Planted" in line]
    assert len(rows) == 80
    assert [row[4].strip() for row in rows[:4]] == ["34.76", "9.00", "6.11", "3.92"]
    # Both read 0.00, and what has no ratio comes last.
    last = [row[3].strip()[:4] for row in rows if "time_" in row[5]][-4:]
    assert last == ["4.00", "2.00", "fail", "n/a"]


@pytest.mark.parametrize(
    ("flags", "marked"), [((), 0), (("--no-stats",), 1), (("--no-stats", "--factor", "1.4"), 0)]
)
def test_only_what_the_judge_calls_changed_is_marked(noisy, flags, marked):
    table = noisy.asv("compare", "master", "v1.x", *flags)
    assert len(re.findall(r"^\| [-+] .*time_", table, re.M)) == marked


def test_rm_takes_names_of_builds(user):
    def files():
        return sorted(path.name for path in (user.folder / "results").glob("*/*-py3.11.*"))

    fill(user)
    assert "Unknown ref '1.9.7'" in user.asv("rm", "-y", "commit_hash=1.9.7", status=1)
    assert "have no 'release'" in user.asv("rm", "-y", "release=1.9.1", status=1)
    user.asv("rm", "-y", "1.9.1")
    master = Workspace.open(user.folder).commit("master")[:8]
    assert files() == [f"{master}-wheel-py3.11.json", f"{master}-wheel-py3.11.notes"]
    user.asv("rm", "-y", "commit_hash=2.0.0b1", "machine=made-*")
    assert files() == []
