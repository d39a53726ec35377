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


def test_marks_are_the_judges_verdicts_in_time_and_memory(user):
    def marked(*flags):
        table = user.asv("compare", "master", "v1.x", *flags)
        return re.findall(r"^\| \+ .*\.(time|track)\w+\('(\d)x", table, re.M)

    keep_only(user.folder, MODULE)
    workspace = Workspace.open(user.folder)
    steady = made_up.steady(1, peak_samples=[65536] * 3)
    before = [steady, steady, steady, steady | {"samples": [2, 1, 0.5]}, *[steady] * 5]
    after = [
        made_up.steady(1.08),
        steady | {"bytes": 1 << 17, "peak_samples": [1 << 17] * 3},
        steady | {"bytes": 98304, "peak_samples": [98304, 40000, 65536, 98304, 98304]},
        steady | {"samples": [0.6, 1.3, 2.4]},
        *[steady] * 5,
    ]
    for ref, entries in (("master", before), ("v1.x", after)):
        entries = dict(zip(all_workloads(workspace.suite_dir), entries, strict=False))
        made_up.store(made_up.series_of(workspace), workspace.commit(ref), entries)
    asv_format.save_benchmark_list(workspace)
    assert marked() == [("time", "1"), ("track", "2")]
    assert marked("--factor", "1.1") == [("track", "2")]
    assert marked("--no-stats") == [("time", "4"), ("track", "2"), ("track", "3")]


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
