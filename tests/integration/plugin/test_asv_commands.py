"""Every asv command, on real wheels, with no terminal."""

import json
import math
import re
import shutil
import subprocess
import urllib.request

import pytest

from tests.support import planted
from tests.support.user import MACHINE, new_user, series_name

# MXNet's PR 18773 made this 10 to 30 times faster in 1.8.0. Tests ask only for the direction.
TWO_AXES = r"time_nd_broadcast_axis\(.1x128x1 "
TRANSPOSE = "array_manipulation.Rearrange.time_nd_transpose"
UPSTREAM_1_8_0 = "891d36c2d1c28f9486ec34ce4a7812e27896acef"


def stored(user, commit_prefix="", machine=MACHINE):
    """The values in one result file, by benchmark and case."""
    (path,) = (user.folder / "results" / machine).glob(f"{commit_prefix}*-{series_name()}.json")
    rows = json.loads(path.read_text())["results"]
    return {
        name: dict(zip(row[1][0], row[0] or [None] * len(row[1][0]), strict=True))
        for name, row in rows.items()
    }


def result_files(user):
    return {path: path.read_bytes() for path in (user.folder / "results").glob("*/*-*.json")}


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    user = new_user(tmp_path_factory.mktemp("asv") / "wörk space")
    user.log = user.run("asv", "run", "TAGS", "-s", "12", "-b", TWO_AXES, "-b", r"np_flip\(")
    return user


@pytest.fixture
def copy(measured, user):
    shutil.copytree(measured.folder / "results", user.folder / "results", dirs_exist_ok=True)
    return user


def test_every_release_gives_a_time_or_a_skip(measured, repository):
    for commit in repository.source.commits("ALL"):
        values = stored(measured, commit[:8])
        (broadcast,) = values["array_manipulation.Expanding.time_nd_broadcast_axis"].values()
        assert 1e-5 < broadcast < 1
        has_np = repository.source.name(commit) >= "1.6"
        for series in ("time_np_flip", "track_bytes_np_flip"):
            for value in values[f"array_manipulation.Rearrange.{series}"].values():
                assert value > 0 if has_np else math.isnan(value)


def test_the_values_are_paired_and_the_log_is_short(measured):
    assert {row["method"] for row in measured.results("export")} == {"paired"}
    assert len(measured.log.stdout.splitlines()) < 25 and "n/a" not in measured.log.stdout


def test_compare_shows_the_gain_of_1_8_0(measured):
    table = measured.asv("compare", "1.7.0", "v1.8.0.post0")
    row = next(line for line in table.splitlines() if "broadcast_axis" in line)
    assert row.startswith("| - ") and float(row.split("|")[4]) < 0.5
    assert "<1.7.0>" in table and "<1.8.0>" in table


def test_a_small_run_on_this_machine_hides_no_fuller_history(copy):
    copy.variables["MXBENCH_MACHINE"] = "newcomer"
    output = copy.asv("continuous", "1.7.0", "1.8.0", "-b", TWO_AXES)
    assert "PERFORMANCE INCREASED" in output and "np_flip" not in output
    shown = copy.on_terminal("asv", "compare", "1.7.0", "1.8.0", columns=50)
    assert f"Results from {MACHINE}." in shown and "-m newcomer (this machine)" in shown
    assert max(map(len, shown.splitlines())) <= 50


def test_compare_without_results_says_what_to_run(user):
    assert "mxbench run 2.0.0b1 1.9.1" in user.asv("compare", "master", "v1.x", status=1)


def test_show_lists_only_what_ran(measured):
    shown = measured.asv("show", "1.9.1", "-b", "time_nd_broadcast_axis")
    assert "1x128x1" in shown and "failed" not in shown
    assert re.search(r"^    \w{8}  1\.8\.0$", measured.asv("show"), re.M)


def test_find_names_the_release(user):
    output = user.asv("find", "--invert", "1.6.0..v1.x", TWO_AXES)
    assert re.search(r"Greatest improvement found: \w+ <1\.8\.0>", output)


def test_check_passes(user):
    assert "No problems found" in user.asv("check")


def test_profile_shows_mxnet_calls(user):
    assert "waitall" in user.asv("profile", TRANSPOSE, "1.9.1")


def test_site_shows_upstream_commits_and_is_served(measured, repository):
    measured.asv("publish")
    index = json.loads((measured.folder / "html" / "index.json").read_text())
    assert index["revision_to_hash"][str(index["tags"]["1.8.0"])] == UPSTREAM_1_8_0
    assert not set(index["revision_to_hash"].values()) & set(repository.source.commits("ALL"))
    assert index["params"]["branch"] == ["master", "v1.x"]
    environment = measured.variables | {"PYTHONUNBUFFERED": "1"}
    with subprocess.Popen(
        ["asv", "preview"], cwd=measured.folder, env=environment, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            port = next(hit[1] for line in server.stdout if (hit := re.search(r":(\d+)/", line)))
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            assert json.load(direct.open(f"http://127.0.0.1:{port}/index.json")) == index
        finally:
            server.kill()


def test_quick_run_stores_nothing(copy):
    before = result_files(copy)
    output = copy.asv("run", "EXISTING", "--steps", "1", "--quick", "-b", TWO_AXES)
    assert "1x128x1" in output and "n/a" not in output
    assert result_files(copy) == before


def test_a_build_that_cannot_be_had_leaves_results_alone(copy, tmp_path):
    cache = planted.private_cache(tmp_path / "cache", ["master"])
    before = result_files(copy)
    offline = {"MXBENCH_CACHE": str(cache), "PIP_NO_INDEX": "1"}
    done = copy.run("asv", "run", "1.9.1^!", "-b", TWO_AXES, status=2, **offline)
    assert "Could not download mxnet==1.9.1" in done.stderr
    assert result_files(copy) == before


def test_a_python_without_mxnet_is_named(user):
    assert "can't import MXNet" in user.asv("run", "--python=same", status=1)


MINE = """
from .core import Case, Category, Operator, Tensor

class Mine(Category):
    relu = Operator(nd="relu", aliases=["nd.rectify"], cases=[{}])
    absent = Operator(nd="no_such_operator", cases=[Case(Tensor(4))])
    broken = Operator(nd="dot", cases=[Case(Tensor(2, 3), Tensor(2, 3))])
"""


def test_failures_skips_and_history_of_an_edited_suite(user):
    user.write("benchmarks/mine.py", MINE.format("Case(Tensor(8)), Case(Tensor(9))"))
    user.asv("run", "1.4.1^!", "-b", "Mine.time", status=2)
    first = stored(user)
    assert math.isnan(first["mine.Mine.time_nd_no_such_operator"]["'4'"])
    assert first["mine.Mine.time_nd_dot"] == {"'2x3 2x3'": None}

    user.write("benchmarks/mine.py", MINE.format("Case(Tensor(7)), Case(Tensor(8))"))
    user.asv("run", "1.4.1^!", "-b", "Mine.time_nd_rectify", MXBENCH_TIER="quick")
    relu = stored(user)["mine.Mine.time_nd_relu"]
    assert relu.pop("'7'") > 0
    assert relu == first["mine.Mine.time_nd_relu"]


def test_threads_are_a_series_of_their_own_and_never_forked(user):
    probe = "import sys\ndef track_forked():\n    return int('run_server' in sys.argv)\n"
    user.write("benchmarks/probe.py", probe)
    names = {"1": series_name(), "2": series_name(MXBENCH_THREADS=2)}
    for threads, forked in (("1", 1), ("2", 0)):
        user.asv("run", "1.4.1^!", "-b", "track_forked", MXBENCH_THREADS=threads)
        (path,) = (user.folder / "results" / MACHINE).glob(f"*{names[threads]}.json")
        assert json.loads(path.read_text())["results"]["probe.track_forked"][0] == [forked]
