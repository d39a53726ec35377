"""Suspects and `--affected`, on a small repository that is laid out like MXNet's."""

import pytest

from mxbench.cases.casefile import workloads_from_entries
from mxbench.errors import UsageError
from mxbench.suite.core.models.model import ModelWorkload
from mxbench.suite.core.models.sources import Zoo
from mxbench.suspects import real_commits
from mxbench.suspects.affected import affected
from mxbench.suspects.build_settings import settings_in
from mxbench.suspects.finding import Inquiry, NoHistory, find_suspects
from mxbench.suspects.real_commits import real_range
from mxbench.workspace import Workspace
from tests.support.small_mxnet import CONFIG, KERNEL, SORT, UNARY, SmallMxnet


def case(operator, pass_="forward", dtype="float32"):
    data = {"shape": [8, 8], "dtype": dtype}
    entry = {"operator": operator, "inputs": [data], "pass": pass_}
    return workloads_from_entries([entry], {}, "cases")[0]


CASES = {
    "relu": case("nd.relu"),
    "relu backward": case("nd.relu", "backward"),
    "exp": case("nd.exp"),
    "sort": case("nd.sort"),
    "np.sort": case("np.sort"),
}


@pytest.fixture
def origin(tmp_path, monkeypatch):
    monkeypatch.setenv("MXBENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("MXBENCH_REPO", raising=False)
    return SmallMxnet(tmp_path / "my clone")


def ranked(origin, workloads, base=None, repo=None):
    workspace = Workspace.open_or_default(origin.folder.parent)
    ends = base or origin.first, origin.git("rev-parse", "HEAD")
    return [f.suspects for f in find_suspects(workspace, workloads, *ends, repo or origin.folder)]


def reached(origin, revisions, cases=CASES):
    workspace = Workspace.open_or_default(origin.folder.parent)
    chosen = affected(workspace, list(cases.values()), revisions, origin.folder)
    return [name for name, workload in cases.items() if workload in chosen]


def test_each_case_gets_the_commit_that_changed_its_own_code(origin):
    relu = origin.edit(UNARY, "a > 0 ? a : 0", "isnan(a) ? a : max(a, 0)")
    slope = origin.edit(UNARY, "out[i] > 0", "sign(out[i])")
    exp = origin.edit(UNARY, "expf(a)", "exp(a)")
    sort = origin.edit(SORT, "quick(", "bubble(")
    half = origin.edit(CONFIG, "ON", "OFF")
    origin.edit("docs/index.md", "Welcome", "Hello", "Speed up relu, exp and sort")
    found = ranked(origin, [*CASES.values(), case("nd.tanh", dtype="float16")])
    assert [suspects[0].commit for suspects in found] == [relu, slope, exp, sort, sort, half]
    assert found[3][0].reasons == (f"changes SortRows in {SORT}",)
    assert found[5][0].reasons == (f"sets USE_F16C from ON to OFF in {CONFIG}",)
    assert all(0 < sum(suspect.score for suspect in suspects) < 1 for suspects in found)


def test_comments_gpu_code_and_reverted_changes_are_no_suspects(origin):
    origin.edit(SORT, "quick(", "bubble(")
    origin.edit(SORT, "bubble(", "quick(")
    origin.edit(SORT, "Ascending", "Smallest first")
    origin.edit(SORT, "on_device", "on_stream")
    shared = origin.edit(KERNEL, "int i", "size_t i")
    exp, sort = ranked(origin, [CASES["exp"], CASES["sort"]])
    assert ([suspect.commit for suspect in exp], sort) == ([shared], ())


def test_a_commit_that_only_the_base_has_is_ranked_and_its_subject_is_not_stored(origin):
    origin.git("switch", "--create", "release")
    base = origin.edit(SORT, "quick(", "radix(", "Private words (#12) (#34)")
    origin.git("switch", "master")
    origin.edit(UNARY, "expf(a)", "exp(a)")
    ((suspect,),) = ranked(origin, [CASES["sort"]], base)
    assert (suspect.commit, suspect.side, suspect.pull_request) == (base, "base", 34)
    assert "Private" not in str(suspect.as_row())


def test_a_partial_clone_is_ranked_by_file_names_and_left_as_it_is(origin, tmp_path, capsys):
    culprit = origin.edit(SORT, "quick(", "bubble(")
    origin.edit(UNARY, "expf(a)", "exp(a)")
    origin.git("config", "uploadpack.allowFilter", "true")
    origin.git("clone", "--filter=blob:none", origin.folder.as_uri(), str(tmp_path / "partial"))
    before = sorted((tmp_path / "partial").rglob("*"))
    (suspects,) = ranked(origin, [CASES["sort"]], repo=tmp_path / "partial")
    assert suspects[0].commit == culprit
    assert "by name only" in capsys.readouterr().err
    assert sorted((tmp_path / "partial").rglob("*")) == before
    # Its gaps are not cached.
    assert ranked(origin, [CASES["sort"]])[0][0].reasons == (f"changes SortRows in {SORT}",)


def test_missing_history_is_named(origin, tmp_path):
    origin.edit(SORT, "quick(", "bubble(")
    origin.git("clone", "--depth=1", origin.folder.as_uri(), str(tmp_path / "shallow"))
    with pytest.raises(NoHistory, match="--unshallow"):
        ranked(origin, [], repo=tmp_path / "shallow")
    with pytest.raises(NoHistory, match="not a clone"):
        ranked(origin, [], repo=origin.folder / "src")
    with pytest.raises(NoHistory, match="no history of MXNet in the cache"):
        find_suspects(Workspace.open_or_default(tmp_path), [], "1.7.0", "1.8.0")


@pytest.mark.parametrize(
    ("edit", "names"),
    [
        ((SORT, "quick(", "bubble("), ["sort", "np.sort"]),
        ((UNARY, "out[i] > 0", "sign(out[i])"), ["relu backward"]),
        ((KERNEL, "int i", "size_t i"), ["relu", "relu backward", "exp"]),
        (("python/mxnet/ndarray/numpy/_op.py", "(a)\n", "(a.copy())\n"), ["np.sort"]),
        (("src/engine/engine.cc", "run", "queue"), list(CASES)),
        ((CONFIG, "ON", "OFF"), list(CASES)),
        ((SORT, "on_device", "on_stream"), []),
        (("docs/index.md", "Welcome", "Hello"), []),
        ((SORT, "Ascending", "Smallest first"), []),
        (("src/engine/engine.cc", "run(op);", "run(op);  // At once."), []),
        (("python/mxnet/gluon/block.py", "1", "1  # One."), []),
        ((UNARY, '"FCompute<cpu>", ReluSlope', '"FCompute<gpu>", ReluSlope'), ["relu backward"]),
        ((SORT, "quick(rows, n);", "{ quick(rows, n); }"), ["sort", "np.sort"]),
    ],
)
def test_a_change_selects_what_it_can_reach(origin, capsys, edit, names):
    commit = origin.edit(*edit)
    assert reached(origin, f"{origin.first}..{commit}") == names
    assert ("changes nothing" in capsys.readouterr().err) == (not names)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("build.sh", "make -j2"),
        ("plugin/faster.cc", "int Faster() { return 1; }"),
        ("src/operator/tuning.cc", "static bool is_tuned = Tune();"),
        ("src/common/pool.h", "inline void Release() { sleep(1); }"),
        ("python/mxnet/ndarray/ndarray.py", "def waitall():\n    sleep(1)\n"),
    ],
)
def test_code_that_cannot_be_placed_selects_everything(origin, path, text):
    (origin.folder / path).parent.mkdir(exist_ok=True)
    (origin.folder / path).write_text(text)
    assert reached(origin, f"{origin.first}..{origin.commit()}") == list(CASES)


def test_in_an_unknown_repository_only_prose_and_comments_are_inert(origin):
    origin.git("rm", "-r", "src")
    origin.commit()
    origin.edit("docs/index.md", "Welcome", "Hello")
    origin.edit("python/mxnet/gluon/block.py", "1", "1  # One.")
    assert reached(origin, "master~2..master") == []
    origin.edit("python/mxnet/gluon/block.py", "1", "2")
    assert reached(origin, "master~1..master") == list(CASES)


def test_a_fork_without_a_releases_branch_starts_at_the_common_ancestor(
    origin, monkeypatch, capsys
):
    monkeypatch.setitem(real_commits._BRANCH_POINTS, "2.0", ("0" * 40, origin.first))
    culprit = origin.edit(SORT, "quick(", "bubble(")
    assert ranked(origin, [CASES["sort"]], "2.0.0b1")[0][0].commit == culprit
    assert f"common ancestor {origin.first[:10]}" in capsys.readouterr().err
    assert reached(origin, "2.0.0b1..master") == ["sort", "np.sort"]
    assert reached(origin, "2.0.0b1...master") == list(CASES)


def test_a_pull_request_is_not_charged_with_what_its_base_gained(origin):
    origin.git("switch", "--create", "request")
    origin.edit(UNARY, "expf(a)", "exp(a)")
    origin.git("switch", "master")
    origin.edit(SORT, "quick(", "radix(")
    assert reached(origin, "master..request") == ["exp"]
    assert reached(origin, "master...request") == ["exp", "sort", "np.sort"]
    with pytest.raises(UsageError, match="takes a range"):
        reached(origin, "master")
    with pytest.raises(UsageError, match="holds no commit"):
        reached(origin, "master..master~1")


def test_a_setting_that_both_sides_changed_alike_is_no_suspect(origin):
    origin.git("switch", "--create", "release")
    base = origin.edit(CONFIG, "ON", "OFF", "A back-port")
    origin.git("switch", "master")
    origin.edit(CONFIG, "ON", "OFF")
    assert ranked(origin, [case("nd.exp", dtype="float16")], base) == [()]


def test_a_model_is_reached_through_its_operators_and_gluon(origin):
    source = Zoo("resnet18_v1")
    cases = {"exp": CASES["exp"]} | {
        name: ModelWorkload.of(source, {}, "hybrid", "forward", title=name, operators=[operator])
        for name, operator in (("sorting", "_npi_sort"), ("rectifying", "relu"))
    }
    origin.edit(SORT, "quick(", "bubble(")
    assert reached(origin, "master~1..master", cases) == ["sorting"]
    origin.edit("python/mxnet/gluon/block.py", "1", "2")
    assert reached(origin, "master~1..master", cases) == ["sorting", "rectifying"]


@pytest.mark.parametrize("ratio", [2, 0.5])
def test_a_model_is_ranked_by_the_operators_that_were_measured_to_move(origin, ratio):
    origin.edit(SORT, "quick(", "bubble(")
    sorting = origin.git("rev-parse", "HEAD")
    origin.edit("python/mxnet/gluon/block.py", "1", "2")
    workspace = Workspace.open_or_default(origin.folder.parent)
    inquiry = Inquiry(
        workspace, real_range(workspace, origin.first, "master", origin.folder, False)
    )
    model = ModelWorkload.of(
        Zoo("resnet18_v1"), {}, "hybrid", "forward", title="m", operators=["relu"]
    )
    assert inquiry.rank(model, ratio)[0].commit != sorting
    assert inquiry.rank(model, ratio, {"sort": ratio - 1, "relu": 0})[0].commit == sorting


def test_the_compiler_of_the_release_job_is_a_setting():
    script = "build_static_libmxnet() {\n    source /opt/rh/devtoolset-8/enable\n}\n"
    other = "build_docs() {\n    source /opt/rh/devtoolset-7/enable\n}\n"
    assert settings_in("ci/docker/runtime_functions.sh", other + script) == {"CXX": "devtoolset-8"}
