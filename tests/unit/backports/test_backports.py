"""Back-ports, on a planted history with made-up times."""

import math

import pytest
from typer.testing import CliRunner

from mxbench.backports import report
from mxbench.backports.lacking import lacking_parts
from mxbench.backports.listing import backports
from mxbench.cli import app
from mxbench.errors import UsageError
from mxbench.util.formats import Format
from mxbench.workspace import Workspace
from tests.support import made_up
from tests.support.small_mxnet import KERNEL, SORT, UNARY, SmallMxnet


def test_a_planted_history(tmp_path, monkeypatch):
    monkeypatch.setenv("MXBENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    origin = SmallMxnet(tmp_path / "my clone")
    times = {origin.first: dict.fromkeys(["sort", "exp", "relu", "tanh", "sin"], 8.0)}

    def commit(edit, **changed):
        earlier = times[origin.git("rev-parse", "HEAD")]
        made = origin.edit(*edit)
        times[made] = earlier | changed
        return made

    origin.git("branch", "old")
    clean = commit((SORT, "quick(", "radix("), sort=4)
    clashing = commit((UNARY, "expf(a)", "fast_exp(a)"), exp=1)
    commit((KERNEL, "int i", "size_t i"), relu=2)
    commit(("docs/index.md", "Welcome", "Hello"), tanh=24)
    commit(("docs/index.md", "Hello", "Welcome"), tanh=8)
    origin.git("switch", "old")
    commit((UNARY, "expf(a)", "exp(a)"))
    commit((KERNEL, "++i", "i++"), relu=2, sin=2)
    options = ["--repo", str(origin.folder), "--build-command", "false"]
    CliRunner().invoke(app, ["init", "work", *options, "--branch", "master", "--branch", "old"])
    workspace = Workspace.open(tmp_path / "work")
    series = made_up.series_of(workspace)
    cases = {name: made_up.workload_of(workspace, f"nd.{name}") for name in times[origin.first]}
    for made, own in times.items():
        made_up.store(series, made, {cases[name]: made_up.steady(own[name]) for name in own})

    files = {path: path.read_bytes() for path in origin.folder.rglob("*") if path.is_file()}
    found = backports(workspace, "old", "master", origin.folder)
    assert [(one.cases[0].operator, one.commit, one.proven, one.applies) for one in found] == [
        ("nd.exp", clashing, True, "conflicts"),
        ("nd.sort", clean, True, "clean"),
    ]
    assert [one.ratio for one in found] == pytest.approx([1 / 8, 1 / 2])
    assert files == {path: path.read_bytes() for path in origin.folder.rglob("*") if path.is_file()}
    assert f"{clean[:10]} proven  clean" in report.render(found, Format.table, "old", "master")
    (other_way,) = backports(workspace, "master", "old")
    assert [case.operator for case in other_way.cases] == ["nd.sin"]
    with pytest.raises(UsageError, match="the same build"):
        backports(workspace, "old", "old")


@pytest.mark.parametrize(
    ("old", "new", "lacking"),
    [
        pytest.param({"x": 1 / 3}, {"a": 1 / 2, "b": 1 / 3}, {"a": 2}, id="one of two was copied"),
        pytest.param({"x": 1 / 9, "y": 2}, {"a": 1 / 9}, {}, id="copied, and then a loss"),
        pytest.param({"x": 1 / 3, "y": 3}, {"a": 1 / 3}, {"a": 3}, id="copied and reverted"),
        pytest.param({"a": 1 / 3, "x": 3}, {"a": 1 / 3}, {"a": 3}, id="shared and reverted"),
        pytest.param({"a": 1 / 9, "x": 2}, {"a": 1 / 9}, {}, id="shared, and then a loss"),
        pytest.param({}, {"a": 3, "b": 1 / 3, "c": 1 / 2}, {"c": 2}, id="a repair is no gain"),
        pytest.param({}, {"a": 1 / 3, "b": 3, "c": 1 / 3}, {"c": 3}, id="landed twice"),
        pytest.param({}, {"a": 1 / 8, "b": 2}, {"a": 4}, id="partly lost again"),
    ],
)
def test_which_of_a_cases_gains_are_lacking(old, new, lacking):
    old, new = ({commit: math.log(ratio) for commit, ratio in own.items()} for own in (old, new))
    parts = lacking_parts(old, new, gap=sum(old.values()) - sum(new.values()))
    assert {commit: math.exp(part) for commit, part in parts.items()} == pytest.approx(lacking)
