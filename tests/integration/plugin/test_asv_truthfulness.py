"""`asv run` stores each value under its real settings and hardware, and stores leaks as leaks."""

import json

import pytest

from tests.support import planted
from tests.support.faults import keep_only
from tests.support.user import HOST_VARIABLES, MACHINE, series_name

ONE_BUILD = f"{planted.RELEASE}^!"
PROBE = f"""{planted.MODULE}
import os

def track_variable(name):
    return int(os.environ.get(name, -1))

track_variable.params = ["MXNET_MKLDNN_ENABLED", "OMP_NUM_THREADS"]
"""
LEAKY = """
from .core import Case, Category, Operator, Tensor

class Leaky(Category):
    atleast = Operator(np="atleast_2d", cases=[Case(Tensor(256, 256))])
    sort = Operator(np="sort", cases=[Case(Tensor(64, 64))])
"""


def stored(user):
    files = (user.folder / "results").glob("*/*-*.json")
    return {content["env_name"]: content for content in (json.loads(f.read_text()) for f in files)}


def test_a_variable_makes_the_series_that_it_makes_under_mxbench_run(user):
    keep_only(user.folder, PROBE)
    # The second is too long for the name of a file.
    user.variables |= {"MXNET_ONEDNN_ENABLED": "0", "MXNET_GPU_MEM_POOL_TYPE": "x" * 300}
    done = user.run("asv", "run", ONE_BUILD, "-b", "track_variable", OMP_NUM_THREADS="4")
    assert "OMP_NUM_THREADS=4 is overridden with 1" in done.stderr
    ((series, content),) = stored(user).items()
    added = {"MXNET_ONEDNN_ENABLED", "MXNET_GPU_MEM_POOL_TYPE"}
    assert content["env_vars"].keys() == added | HOST_VARIABLES.keys()
    # The build knows the switch under its older name only.
    assert content["results"]["planted.track_variable"][0] == [0, 1]

    user.mxbench("run", planted.RELEASE, "-b", "time_nd_sort")
    assert list(stored(user)) == [series] != [series_name()]
    user.asv("publish")


def test_a_variable_of_the_matrix_holds_and_keeps_its_series(user):
    keep_only(user.folder, PROBE)
    config = json.loads((user.folder / "asv.conf.json").read_text())
    matrix = {"env_nobuild": {"MXNET_ONEDNN_ENABLED": "0", "OMP_NUM_THREADS": "2"}}
    user.write("asv.conf.json", config | {"matrix": matrix})
    user.asv("run", ONE_BUILD, "-b", "track_variable")
    content = stored(user)[series_name(**matrix["env_nobuild"])]
    assert content["results"]["planted.track_variable"][0] == [0, 2]


@pytest.mark.parametrize(
    "command",
    [("run", ONE_BUILD), ("continuous", "1.3.1", "1.4.0"), ("find", "1.3.1..1.4.1", "nd_sort")],
    ids=lambda command: command[0],
)
def test_the_name_of_other_hardware_is_refused(user, command):
    keep_only(user.folder, planted.MODULE)
    folder = user.folder / "results" / "theirs"
    folder.mkdir(parents=True)
    description = json.dumps({"machine": "theirs", "cpu": "Another CPU", "version": 1})
    (folder / "machine.json").write_text(description)
    assert "against 'Another CPU'" in user.asv(*command, "-m", "theirs", status=1)
    assert {path.name: path.read_text() for path in folder.iterdir()} == {
        "machine.json": description
    }


def test_a_leak_is_told_and_stored(user):
    keep_only(user.folder, LEAKY)
    assert "atleast_2d('256x256') leaks 262" in user.asv("run", "master^!", "-b", "time_")
    leaking, sound = user.results("export", "-m", MACHINE)
    assert (leaking["leaked_bytes"], sound["leaked_bytes"]) == (256 * 256 * 4, 0)
