import platform
import zipfile

import pytest

from mxbench.builds import build, differences, generated_history, interpreter, releases, wheels
from mxbench.builds.git import git
from mxbench.engine.target import Target, TargetFactory
from mxbench.engine.worker import Worker
from mxbench.errors import BuildError, UsageError
from mxbench.suite.core.worker.settings import Settings
from mxbench.workspace import BUILT_IN_SUITE, DEFAULT_CONFIG
from tests.support.user import ROOT, User

# Stored results are keyed by these, and by every ancestor's. They may never change.
TIPS = {
    "master": "97f70604b91e41e76b7acf976feb6558d616bda0",
    "v1.x": "27ad2b456eec36ff7339820f9a8d63fb510e3a46",
}


def test_generated_hashes_are_fixed_whatever_git_is_set_to(tmp_path, monkeypatch):
    (tmp_path / "config").write_text("[commit]\ngpgsign=true\n[user]\nname=Someone\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    generated_history.generate(tmp_path, [release.entry for release in releases.manifest()])
    assert {name: git(tmp_path, "rev-parse", name) for name in TIPS} == TIPS


def test_the_lines_part_after_1_6_0(repository):
    source = repository.source
    names = {end: [*map(source.name, source.commits(f"1.5.1..{end}"))] for end in source.branches}
    assert names == {
        "master": ["1.6.0", "2.0.0a0", "2.0.0b1"],
        "v1.x": ["1.6.0", "1.7.0", "1.8.0", "1.9.0", "1.9.1"],
    }


@pytest.mark.parametrize(
    ("ref", "name"),
    [
        ("v1.x", "1.9.1"),
        ("v1.9.1", "1.9.1"),
        ("1.8.0.post0", "1.8.0"),
        ("2.0.0.beta1", "2.0.0b1"),
        ("2fc0706874", "1.8.0"),
        ("891d36c2d1", "1.8.0"),
        ("mxnet==1.9.1", "1.9.1"),
        ("V1.X", "1.9.1"),
    ],
)
def test_refs_as_people_write_them(repository, ref, name):
    assert repository.source.name(repository.source.commit(ref)) == name


@pytest.mark.parametrize("ref", ["1.2.0", "--all", ""])
def test_an_unknown_ref_lists_what_exists(repository, ref):
    with pytest.raises(UsageError, match=r"master, v1\.x, 1\.3\.1"):
        repository.source.commit(ref)


def test_a_build_is_known_by_its_wheel_and_features(repository):
    alpha, old = repository.build("2.0.0a0"), repository.build("1.4.1")
    assert alpha.version == "2.0.0a0"
    assert "INT64_TENSOR_SIZE" in alpha.features
    assert old.features is None


@pytest.mark.parametrize("name", ["1.4.1", "1.6.0", "2.0.0b1"])
def test_the_stored_description_of_a_release_is_its_wheels(repository, name):
    source, commit = repository.source, repository.source.commit(name)
    description = repository.build(name).description
    assert description == source.description(commit)
    assert description["commit"] == source.upstream(commit)


def test_a_requirement_is_a_ref_wherever_no_history_is_needed(repository):
    target = TargetFactory(repository).for_ref("mxnet-mkl == 1.6.0")
    assert target.build.name == "mxnet-mkl==1.6.0"
    plain = repository.source.description(repository.commit("1.6.0"))
    assert "MKLDNN on" in differences.between(plain, target.build.description).phrases
    assert repository.commit("mxnet==1.6.0") == repository.commit("1.6.0")
    with pytest.raises(UsageError, match="no place in this workspace's history"):
        repository.commits(["1.5.1..mxnet-mkl==1.6.0"])


def test_another_mxnet_than_the_one_asked_for_is_refused(repository, monkeypatch):
    asked, other = repository.build("1.4.1"), repository.build("1.4.0")
    variables = asked.environment() | {"PYTHONPATH": str(other.folder)}
    monkeypatch.setattr(build.Build, "environment", lambda *_: variables)
    worker = Worker(Target(asked, asked.name, BUILT_IN_SUITE, Settings()))
    with worker, pytest.raises(BuildError, match="asked for the MXNet in"):
        worker.wait_until_ready()


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    interpreter.mxnet_python()  # remembered, so only the wheels' cache is empty
    monkeypatch.setenv("MXBENCH_CACHE", str(tmp_path / "cache"))


def make_wheel(folder, files, name="mxnet-9.0-py3-none-any.whl"):
    with zipfile.ZipFile(folder / name, "w") as archive:
        for member, text in files.items():
            archive.writestr(member, text)
    return folder / name


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"mxnet/__init__.py": "", "../../escaped.py": ""}, "lies outside the wheel"),
        ({"mxnet/__init__.py": "", "/escaped.py": ""}, "lies outside the wheel"),
        ({"mxnet": "", "mxnet/__init__.py": ""}, "damaged, or not a wheel"),
        ({"other/__init__.py": ""}, "holds no mxnet package"),
        (
            {"mxnet/__init__.py": "raise OSError('libgomp.so.1: cannot open shared object file')"},
            "apt install libgomp1",
        ),
    ],
)
def test_a_bad_wheel_is_refused_with_its_cause(empty_cache, tmp_path, files, message):
    with pytest.raises(BuildError, match=message):
        wheels.from_file(make_wheel(tmp_path, files))
    assert not list(tmp_path.rglob("escaped.py"))


def test_a_platform_with_no_wheels_is_told_what_to_do(monkeypatch):
    monkeypatch.setattr(platform, "machine", lambda: "aarch64")
    with pytest.raises(BuildError, match=r"Linux x86-64.*aarch64.*--wheels"):
        releases.manifest()[0].build()


def test_the_repository_is_an_ordinary_workspace(repository):
    assert repository.config == DEFAULT_CONFIG
    assert repository.suite_dir == ROOT.resolve() / "benchmarks"


def test_init_never_overwrites(tmp_path):
    user = User(tmp_path)
    user.mxbench("init", "new one")
    config = user.write("new one/asv.conf.json", "mine")
    assert "is a workspace already" in user.error("init", "new one")
    assert config.read_text() == "mine"
    assert "mxbench init" in user.error("run")
