"""`mxbench bisect` and `asv find` on real builds."""

import json
import shlex
import signal
import subprocess
import zipfile

import pytest

from mxbench.bisect.findings import Finding, save_findings
from mxbench.bisect.route import Route
from mxbench.bisect.stored import stored_bisections
from mxbench.cases.selection import all_workloads
from mxbench.workspace import Workspace
from tests.support import made_up, planted
from tests.support.planted import BENCHMARK, BROKEN, LACKING
from tests.support.user import MACHINE, User

# Far above what a loaded machine can fake, and far below what is planted.
COARSE = ("--threshold", "60")
DIES_ONCE = """

def _sort(*args, _plain=nd.sort, **kwargs):
    import os

    if not os.path.exists({marker!r}):
        open({marker!r}, "w").close()
        os.kill(os.getpid(), 9)
    return _plain(*args, **kwargs)


nd.sort = _sort
"""


@pytest.fixture
def newcomer(tmp_path):
    """A user with no workspace yet, and a cache of their own."""
    user = User(tmp_path / "wörk space")
    (user.folder / "benchmarks").mkdir(parents=True)
    user.variables["MXBENCH_CACHE"] = str(planted.private_cache(tmp_path / "cache"))
    user.write("benchmarks/planted.py", planted.MODULE)
    return user


@pytest.fixture
def origin(tmp_path):
    return planted.Repository(tmp_path / "my clone")


def init(user, origin):
    user.mxbench("init", ".", "--repo", origin.folder, "--build-command", origin.build_command)


def test_a_known_gain_of_a_release_is_told_forward_in_time(user):
    case = {
        "name": "it's $(two) axes",
        "operator": "nd.broadcast_axis",
        "inputs": {"data": [1, 128, 1]},
        "kwargs": {"axis": [0, 2], "size": [64, 64]},
    }
    path = user.write("my cases.json", [case])
    found = user.results("bisect", "1.8.0", "1.6.0", "--cases", path, "--threshold", "400")
    back = next(row for row in found if row["side"] == "base")
    assert (back["last_unchanged"], back["first_changed"]) == ("1.7.0", "1.8.0")
    assert (back["verdict"], back["branch"], back["ratio"] < 0.5) == ("found", "v1.x", True)
    before, after = back["seconds"]
    assert after / before == pytest.approx(back["ratio"])
    words = shlex.split(back["next_command"])
    assert [word[:8] for word in words[2:4]] == ["64f737cd", "891d36c2"]
    assert words[4:6] == ["--cases", str(path)]
    # The releases take upstream's commits as refs, so the command's own selection can be tried.
    assert user.results("compare", *words[2:])[0]["case"] == case["name"]


def test_commits_with_an_interruption_and_a_broken_build(newcomer, origin):
    commits = origin.commits([1, 1, BROKEN, 1, 5, 5])
    init(newcomer, origin)
    newcomer.write("cases.json", planted.cases(3))
    command = ("bisect", commits[0], "master", "--cases", "cases.json", *COARSE)
    with subprocess.Popen(
        ["mxbench", *command],
        cwd=newcomer.folder,
        env=newcomer.variables,
        stderr=subprocess.PIPE,
        text=True,
    ) as first:
        said = next(line for line in first.stderr if "Trying" in line)
        next(line for line in first.stderr if "Stepping around" in line)
        first.send_signal(signal.SIGKILL)
    assert "3 cases, about 3 builds to go" in said

    done = newcomer.mxbench(*command, "--format", "json", "--fail-on-regression", status=1)
    assert "Resuming" in done.stderr
    assert f"Judging {commits[5][:12]} against {commits[0][:12]}" not in done.stderr
    report = json.loads(done.stdout)
    assert [(r["verdict"], r["first_changed"], r["subject"]) for r in report["results"]] == [
        ("found", commits[4], "Change 4")
    ] * 3
    assert report["unbuildable"] == [commits[2]]
    assert [origin.builds.count(commits[place]) for place in (0, 2, 5)] == [1, 1, 1]
    (stored,) = (newcomer.folder / "results" / MACHINE).glob("*.findings")
    assert [row["commits"] for row in json.loads(stored.read_text())["findings"]] == [
        commits[3:5]
    ] * 3


def test_from_a_branch_that_was_merged_later(newcomer, origin):
    origin.commit(1)
    origin.git("switch", "--create", "side")
    (origin.folder / "notes.txt").write_text("A change that costs nothing.")
    base = origin.commit(1)
    origin.git("switch", "master")
    culprit = origin.commit(5)
    origin.git("merge", "--no-ff", "--message", "Merge", "side")
    init(newcomer, origin)
    route = Route.between(Workspace.open(newcomer.folder).source, base, "master")
    assert (route.commits[0], route.turn, route.commits[2]) == (base, 1, culprit)


def test_a_search_that_ends_at_a_merge_goes_on_into_its_branch(newcomer, origin):
    origin.commit(1)
    origin.git("switch", "--create", "side")
    culprit = origin.commit(5, "The slow one")
    (origin.folder / "notes.txt").write_text("A change that costs nothing.")
    origin.commit(5)
    origin.git("switch", "master")
    base = origin.commit(1)
    origin.git("merge", "--no-ff", "--message", "Merge", "side")
    merge = origin.git("rev-parse", "HEAD")
    init(newcomer, origin)
    (found,) = newcomer.results("bisect", base, "master", "-b", BENCHMARK, *COARSE)
    assert (found["first_changed"], found["subject"]) == (culprit, "The slow one")
    assert (found["verdict"], found["changed_by"]) == ("found", merge)
    assert found["commits"] == [base, merge]


def test_one_killed_worker_is_no_failure(newcomer, origin, tmp_path):
    base, killed = origin.commit(1), tmp_path / "killed"
    with (origin.folder / "patch.py").open("a") as patch:
        patch.write(DIES_ONCE.format(marker=str(killed)))
    origin.git("commit", "--all", "--message", "Die once")
    init(newcomer, origin)
    (row,) = newcomer.results("bisect", base, "master", "-b", BENCHMARK, *COARSE)
    assert (killed.exists(), row["verdict"]) == (True, "no_change")
    assert all("failed" not in path.read_text() for path in newcomer.folder.rglob("*.findings"))


def test_the_printed_command_goes_on_from_wheels_to_their_commits(newcomer, origin, tmp_path):
    commits = origin.commits([1, 1, 5])
    folder = tmp_path / "wheels"
    for version, commit, factor in (("1.9.2", commits[0], 1), ("1.9.3", commits[2], 5)):
        with zipfile.ZipFile(path := planted.make_wheel(folder, version, factor)) as wheel:
            files = {name: wheel.read(name) for name in wheel.namelist()}
        with zipfile.ZipFile(path, "w") as wheel:
            for name, content in (files | {"mxnet/COMMIT_HASH": commit}).items():
                wheel.writestr(name, content)
    newcomer.mxbench("init", ".", "--wheels", folder)
    table = newcomer.mxbench("bisect", "1.9.2", "1.9.3", "-b", BENCHMARK, *COARSE).stdout
    assert f"{commits[0]}...{commits[2]}" in table
    assert f"{commits[2]}...{commits[0]}" in table
    (line,) = (line for line in table.splitlines() if line.startswith("mxbench bisect"))
    words = [origin.build_command if word == "$BUILD" else word for word in shlex.split(line)]
    (found,) = newcomer.results(*words[1:], "--repo", origin.folder)
    assert (found["last_unchanged"], found["first_changed"]) == (commits[1], commits[2])


def test_flat_hidden_and_lost_ends(newcomer, origin):
    commits = origin.commits([1, 1, LACKING, 5, BROKEN])
    init(newcomer, origin)
    options = ("-b", BENCHMARK, *COARSE)
    (flat,) = newcomer.results("bisect", "HEAD~4", "HEAD~3", *options)
    assert (flat["verdict"], flat["first_changed"], flat["candidates"]) == ("no_change", None, [])
    table = newcomer.mxbench("bisect", commits[1], commits[3], *options).stdout
    assert f"Candidates (2): {commits[2]}, {commits[3]}" in table
    assert "0 found, 1 ambiguous" in table
    # A lost operator trips the gate, and a case that runs nowhere is a mistake.
    gate = ("bisect", commits[1], commits[2], *COARSE, "--fail-on-regression")
    newcomer.mxbench(*gate, "-b", BENCHMARK, status=1)
    path = newcomer.write("typo.json", [{"operator": "nd.srot", "inputs": {"data": [4]}}])
    assert "runs on neither" in newcomer.mxbench(*gate, "--cases", path, status=2).stderr
    assert "error: no patch.py" in newcomer.error("bisect", "HEAD~1", "HEAD", *options, status=3)


def test_asv_find_on_commits_blames_only_the_culprit(newcomer, origin):
    commits = origin.commits([LACKING, 5, 1, BROKEN])
    init(newcomer, origin)
    output = newcomer.asv("find", "--invert", "master", BENCHMARK)
    assert f"Greatest improvement found: {commits[2][:8]} <master~1>" in output
    assert "more than one benchmark" in newcomer.asv("find", "master", "sort", status=1)


def test_a_folder_of_wheels_from_init_to_the_site(newcomer, tmp_path):
    folder = tmp_path / "nightly wheels"
    old, new = planted.make_wheel(folder, "1.9.2", 1), planted.make_wheel(folder, "1.9.10", 5)
    newcomer.mxbench("init", ".", "--wheels", folder)
    newcomer.mxbench("run", "ALL", "-b", BENCHMARK)
    middle = planted.make_wheel(folder, "1.9.3", 5)
    newcomer.asv("run", f"{old.name}..1.9.3", "-b", BENCHMARK)
    assert BENCHMARK in newcomer.asv("compare", old.name, "v1.x")

    (found,) = newcomer.results("bisect", old, "v1.x", "-b", BENCHMARK, *COARSE)
    assert (found["last_unchanged"], found["first_changed"]) == (old.name, middle.name)
    newcomer.asv("publish")
    html = newcomer.folder / "html"
    tags = json.loads((html / "index.json").read_text())["tags"]
    (graph,) = html.glob(f"graphs/arch-*/**/{BENCHMARK}.json")
    assert [point[0] for point in json.loads(graph.read_text())] == [
        tags[wheel.name] for wheel in (old, middle, new)
    ]
    (steps,) = html.glob("site/data/*-steps.js")
    assert steps.read_text().count('"bisected"') == 1
    # The only step is a loss.
    output = newcomer.asv("find", "-i", "--skip-save", "1.9.2..1.9.3", BENCHMARK)
    assert "No improvement found" in output


def test_stored_steps_are_confirmed_or_refuted_once(newcomer, origin, tmp_path):
    slow = tmp_path / "slow"
    commits = origin.commits([1, f"5 if __import__('os').path.exists({str(slow)!r}) else 1", 25])
    init(newcomer, origin)
    command = ("bisect", "--stored", "-b", BENCHMARK, *COARSE)
    assert "has no results" in newcomer.error(*command)
    slow.touch()
    newcomer.mxbench("run", "ALL", "-b", BENCHMARK)
    slow.unlink()
    assert newcomer.results(*command, "--at-least", "9000") == []
    found = {row["commits"][1]: row["verdict"] for row in newcomer.results(*command)}
    assert found == {commits[1]: "no_change", commits[2]: "found"}
    assert "0 found" in newcomer.mxbench(*command).stdout


def test_a_stored_step_that_was_left_in_doubt_is_tried_again(user):
    workspace = Workspace.open(user.folder)
    series, cases = made_up.series_of(workspace), all_workloads(workspace.suite_dir)[:2]
    ends = [workspace.commit(ref) for ref in ("1.9.0", "1.9.1")]
    for commit, seconds in zip(ends, (1.0, 3.0), strict=True):
        made_up.store(series, commit, dict.fromkeys(cases, made_up.steady(seconds)))
    findings = [
        Finding(case.benchmark, case.label, case.title, case.pass_, *outcome, commits=ends)
        for case, outcome in zip(cases, [("no_change",), ("ambiguous", "unclear")], strict=True)
    ]
    save_findings(series, findings, ends, 0.05)
    assert [left for _, left in stored_bisections(series, cases, 0, 0.05, 10)] == [[cases[1]]]


@pytest.mark.parametrize(
    ("ends", "message"),
    [
        (("1.9.1", "v1.x"), "the same build"),
        (("1.9.1",), "Give BASE and NEW, or --stored"),
        (("1.9.1", "--stored"), "Give BASE and NEW, or --stored"),
        (("1.9.1", "3.0"), "Unknown ref '3.0'"),
        (("a.whl", "1.9.1"), "init DIR --wheels"),
    ],
)
def test_bad_ends(user, ends, message):
    assert message in user.error("bisect", *ends)
