"""Folders of wheels and git repositories as sources of builds."""

import json
import shutil
import zipfile

import pytest

from mxbench.bisect.route import Route
from mxbench.builds.releases import Releases
from mxbench.errors import BuildError, UsageError
from mxbench.workspace import DEFAULT_CONFIG, Workspace
from tests.support import planted
from tests.support.faults import keep_only, processes_with, wait_for
from tests.support.user import User


@pytest.fixture
def origin(tmp_path):
    return planted.Repository(tmp_path / "my clone")


@pytest.fixture
def command(origin, tmp_path, monkeypatch):
    """The build command. From here on, the cache is the test's own."""
    command = origin.build_command
    monkeypatch.setenv("MXBENCH_CACHE", str(planted.private_cache(tmp_path / "cache")))
    return command


def add_wheel(root, version, content=""):
    """Enough of a wheel to have a place in a history."""
    path = root / "wheels" / f"mxnet-{version}-py3-none-any.whl"
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as wheel:
        wheel.writestr(zipfile.ZipInfo("mxnet/version"), version + content)
    return path


def on_wheels(root):
    config = {**DEFAULT_CONFIG, "mxbench": {"source": "wheels", "folder": "wheels"}}
    return Workspace(root, config).source


def versions(source, commits):
    return [source.name(commit).split("-")[1] for commit in commits]


def test_wheels_lie_in_version_order_on_their_lines(tmp_path, command):
    for version in ("1.10.0", "2.0.0b20210102", "1.6.0", "1.9.0.post0", "2.0.0a1"):
        add_wheel(tmp_path, version)
    (tmp_path / "wheels" / "numpy-1.0-py3-none-any.whl").touch()
    source = on_wheels(tmp_path)
    assert versions(source, source.line("v1.x")) == ["1.6.0", "1.9.0.post0", "1.10.0"]
    assert versions(source, source.line("master")) == ["1.6.0", "2.0.0a1", "2.0.0b20210102"]
    route = Route.between(source, source.commit("1.9.0"), source.commit("2.0.0a1"))
    assert (versions(source, route.commits), route.forks) == (
        ["1.9.0.post0", "1.6.0", "2.0.0a1"],
        (1,),
    )


def test_lines_of_wheels_with_nothing_in_common(tmp_path, command):
    for version in ("1.8.0", "1.9.0", "2.0.0", "2.1.0"):
        add_wheel(tmp_path, version)
    source = on_wheels(tmp_path)
    route = Route.between(source, source.commit("v1.x"), source.commit("master"))
    assert versions(source, route.commits) == ["1.9.0", "1.8.0", "2.0.0", "2.1.0"]
    assert (route.forks, route.joined) == ((1, 2), False)


def test_a_wheel_keeps_its_hash_whatever_comes_and_goes(tmp_path, command):
    root = tmp_path / "workspace"
    removed, overwritten = add_wheel(root, "1.9.0"), add_wheel(root, "1.9.5")
    before = on_wheels(root).line("v1.x")
    removed.unlink()
    add_wheel(root, "1.9.5", "built again")
    for version in ("1.5.0", "1.9.2", "2.0.0"):
        add_wheel(root, version)
    source = on_wheels(root)
    line = source.line("v1.x")
    assert [line[1], line[3]] == before
    assert source.name(line[3]).startswith(f"{overwritten.name}@")
    assert source.commit(str(overwritten)) == line[4]
    with pytest.raises(BuildError, match="no longer in"):
        source.build(line[1])

    # A clone on a machine that has none of the wheels.
    (tmp_path / "clone").mkdir()
    shutil.copy(root / "wheels.json", tmp_path / "clone")
    shutil.rmtree(tmp_path / "cache" / "histories")
    assert on_wheels(tmp_path / "clone").line("v1.x") == line


def test_routes_among_the_releases():
    source = Releases()
    route = Route.between(source, source.commit("1.8.0"), source.commit("master"))
    assert list(map(source.name, route.commits)) == [
        "1.8.0",
        "1.7.0",
        "1.6.0",
        "2.0.0a0",
        "2.0.0b1",
    ]
    assert list(map(source.name, route.candidates(1, 3))) == ["1.7.0", "2.0.0a0"]
    back = Route.between(source, source.commit("1.5.0"), source.commit("1.4.0"))
    assert list(map(source.name, back.candidates(0, 2))) == ["1.4.1", "1.5.0"]


def test_the_checkout_is_clean_has_submodules_and_stays_put(origin, command, tmp_path):
    library = planted.Repository(tmp_path / "library")
    library.commit()
    origin.git("submodule", "add", "../library", "3rdparty")
    commits = origin.commits([1, 2])
    (origin.folder / "patch.py").write_text("work in progress")
    status = origin.git("status", "--porcelain=v2", "--branch")
    checks = "set -e; test -f 3rdparty/patch.py; test ! -e junk; test ! -e 3rdparty/junk"
    source = origin.source(f"{checks}; touch junk 3rdparty/junk; pwd; {command}")
    for commit in commits * 2:
        assert source.build(commit).name == commit
    assert origin.builds == commits
    assert len({log.read_text() for log in (tmp_path / "cache/build-logs").glob("*.log")}) == 1
    assert origin.git("status", "--porcelain=v2", "--branch") == status
    other = origin.source(command)
    other.build(commits[0])
    assert (len(origin.builds), other.series == source.series) == (3, False)


def test_a_failure_is_remembered_until_it_is_retried(origin, command, monkeypatch):
    commit = origin.commit(planted.BROKEN)
    for _ in range(2):
        with pytest.raises(BuildError, match=r"(?s)status 2.*error: no patch\.py"):
            origin.source(command).build(commit)
    assert len(origin.builds) == 1
    monkeypatch.setenv("MXBENCH_RETRY_BUILDS", "1")
    source = origin.source(command)
    for _ in range(2):
        with pytest.raises(BuildError):
            source.build(commit)
    assert len(origin.builds) == 2


def test_the_time_limit_ends_the_whole_build(origin, command, tmp_path):
    commit = origin.commit()
    slow = f"export SLOW_BUILD={tmp_path}; sleep 60 & sleep 60"
    for seconds in (0.1, 0.2):  # a higher limit earns a new try
        with pytest.raises(BuildError, match=f"limit of {seconds} s"):
            origin.source(slow, seconds).build(commit)
    assert wait_for(lambda: not processes_with("SLOW_BUILD", tmp_path), 20)


def test_a_command_may_leave_a_wheel_but_not_nothing(origin, tmp_path, request):
    wheel, commit = planted.make_wheel(tmp_path / "dist", "1.9.7", 1), origin.commit()
    request.getfixturevalue("command")
    assert origin.source(f'cp {wheel} "$MXBENCH_OUTPUT"').build(commit).version == "1.9.7"
    with pytest.raises(BuildError, match="neither a wheel nor"):
        origin.source("true").build(commit)


def test_the_cache_drops_only_builds_that_are_not_in_use(origin, command, monkeypatch):
    monkeypatch.setenv("MXBENCH_BUILD_CACHE_GB", "0.001")
    source = origin.source(command)
    first, second = (source.build(commit) for commit in origin.commits([1, 2]))
    folders = first.folder, second.folder
    assert all(folder.exists() for folder in folders)
    del first, second
    assert [folder.exists() for folder in folders] == [False, True]


def test_init_follows_the_branches_that_exist_and_later_commits(origin, command, tmp_path):
    origin.commit()
    origin.git("branch", "v1.x")
    origin.git("clone", ".", str(tmp_path / "second"))
    user = User(tmp_path)
    user.mxbench("init", "w", "--repo", "second", "--build-command", "true")
    workspace = Workspace.open(tmp_path / "w")
    assert workspace.source.branches == ("master", "origin/v1.x")
    assert workspace.commit("v1.x") == workspace.commit("HEAD")
    later = origin.commit()
    origin.git("-C", str(tmp_path / "second"), "pull")
    assert Workspace.open(tmp_path / "w").commit("master") == later


def test_a_branch_may_have_a_quote_in_its_name(origin, command, tmp_path):
    origin.commit()
    origin.git("branch", "--move", "it's")
    User(tmp_path).mxbench("init", "w", "--repo", "my clone", "--build-command", command)
    keep_only(tmp_path / "w", planted.MODULE)
    user = User(tmp_path / "w")
    user.mxbench("run", "it's")
    user.asv("publish")
    assert any("it's" in index.read_text() for index in tmp_path.glob("w/html/**/index.json"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--wheels", "nowhere"), "no folder"),
        (("--wheels", "."), "holds no file named like"),
        (("--wheels", ".", "--repo", "my clone"), "not both"),
        (("--repo", "my clone"), "needs --build-command"),
        (("--build-command", "make"), "go with --repo"),
        (("--repo", "nowhere", "--build-command", "make"), "no git repository"),
        (("--repo", "my clone", "--build-command", "make", "--branch", "x"), "no branch 'x'"),
    ],
)
def test_bad_options_make_no_workspace(origin, command, tmp_path, options, message):
    origin.commit()
    assert message in User(tmp_path).error("init", "w", *options)
    assert not (tmp_path / "w").exists()


@pytest.mark.parametrize("options", [[], {"source": "wheels"}, {"source": "commits", "url": 1}])
def test_bad_configuration(tmp_path, options):
    (tmp_path / "asv.conf.json").write_text(json.dumps({**DEFAULT_CONFIG, "mxbench": options}))
    with pytest.raises(UsageError, match="must be"):
        Workspace.open(tmp_path).commit("master")
