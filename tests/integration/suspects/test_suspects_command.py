"""`mxbench suspects`, `list --affected` and `api.suspects`, as a user runs them."""

import json

import pytest

from mxbench import api
from mxbench.cases.selection import all_workloads
from mxbench.suspects.footprint import Footprint
from mxbench.suspects.movements import Movements
from mxbench.workspace import Workspace
from tests.support import made_up
from tests.support.small_mxnet import SORT, UNARY, SmallMxnet
from tests.support.user import User


@pytest.fixture
def origin(tmp_path, user, monkeypatch):
    user.variables["MXBENCH_CACHE"] = str(tmp_path / "cache")
    monkeypatch.setenv("MXBENCH_CACHE", user.variables["MXBENCH_CACHE"])
    return SmallMxnet(tmp_path / "my clone")


def test_the_command_and_the_api_agree(user, origin):
    culprit = origin.edit(SORT, "quick(", "bubble(", "Sort \x1b[31msimply (#7)")
    origin.edit(UNARY, "expf(a)", "exp(a)")
    command = ("suspects", origin.first, "master", "-b", r"time_nd_sort\(", "--repo", origin.folder)
    rows = user.results(*command)
    assert rows[0].keys() == {"benchmark", "case", "operator", "pass", "suspects"}
    assert {(s["commit"], s["pull_request"]) for r in rows for s in r["suspects"]} == {(culprit, 7)}
    found = api.suspects(
        origin.first, "master", bench=r"time_nd_sort\(", repo=origin.folder, workspace=user.folder
    )
    assert [case.as_row() for case in found] == rows
    table = user.mxbench(*command).stdout
    assert "simply" in table and "not a measurement" in table and "\x1b" not in table
    assert "lacks 891d36c2d1" in user.error("suspects", "1.7.0", "1.8.0", "--repo", origin.folder)


def test_list_narrows_to_what_is_affected(user, origin):
    origin.edit(UNARY, "expf(a)", "exp(a)")
    origin.edit("docs/index.md", "Welcome", "Hello")
    command = ("list", "-b", r"time_nd_(exp|sort)\(", "--repo", origin.folder)
    rows = user.results(*command, "--affected", "master~2..master")
    assert {row["operator"] for row in rows} == {"nd.exp"}
    assert "changes nothing" in user.mxbench(*command, "--affected", "master~1..master").stderr
    assert "goes with --affected" in user.error(*command)


def test_a_model_is_ranked_by_the_operator_whose_time_moved(origin, tmp_path):
    sort = origin.edit(SORT, "quick(", "bubble(")
    exp = origin.edit(UNARY, "expf(a)", "exp(a)")
    user = User(tmp_path)
    user.mxbench("init", "commits", "--repo", origin.folder, "--build-command", "false")
    workspace = Workspace.open(tmp_path / "commits")
    series = made_up.series_of(workspace)
    model = next(w for w in all_workloads(workspace.suite_dir) if w.title == "resnet")

    def store(commit, seconds, **shares):
        made_up.store(series, commit, {model: made_up.steady(seconds)})
        path = series.path(commit).with_suffix(".notes")
        notes = json.loads(path.read_text())
        profile = [[name, 1, share] for name, share in shares.items()]
        notes["cases"][model.benchmark][model.label]["operators"] = profile
        path.write_text(json.dumps(notes))

    store(origin.first, 1.0, sort=0.5, exp=0.5)
    for culprit, share in ((sort, 0.75), (exp, 0.25)):
        store(exp, 2.0, sort=share, exp=1 - share)
        (found,) = api.suspects(origin.first, exp, bench=model.name, workspace=workspace.root)
        assert found.suspects[0].commit == culprit


def test_a_profile_counts_although_a_fuller_machine_lacks_the_model(user):
    workspace = Workspace.open(user.folder)
    suite = all_workloads(workspace.suite_dir)
    resnet = next(w for w in suite if w.benchmark == "models.Models.time_resnet")
    operators = [made_up.workload_of(workspace, path) for path in ("nd.sort", "nd.exp")]
    commits = [workspace.commit(release) for release in ("1.6.0", "1.7.0")]
    for commit, adding in zip(commits, (1, 9), strict=True):
        shares = [["Pooling", 1, 1 / (1 + adding)], ["add", 1, adding / (1 + adding)]]
        profiled = {resnet: made_up.steady(1 + adding, operators=shares)}
        made_up.store(made_up.series_of(workspace, "models"), commit, profiled)
        plain = dict.fromkeys(operators, made_up.steady(1))
        made_up.store(made_up.series_of(workspace, "operators"), commit, plain)
    movements = Movements(workspace.results_dir, commits, suite)
    assert movements.profiled(resnet, Footprint.of(resnet)).weighted == {"add": 1, "Pooling": 0.1}
