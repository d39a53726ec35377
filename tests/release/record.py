"""Writes `recorded/` with the commands of the release, commit 84598da.

Run it in this clone, with the Python of a checkout of that commit:
`RELEASE/.venv/bin/python -m tests.release.record`. The files are as the release wrote them, but
that `benchmarks.json` keeps only the measured benchmarks, and a placeholder stands for one path.
"""

import json
import shutil
import tempfile
from pathlib import Path

from tests.release import workspaces
from tests.release.workspaces import MACHINE, RECORDED, SORT

MODULE = '''from .core import Case, Category, Indices, Operator, Same, Tensor, Via
from .core.shapes import MATRIX


class Mine(Category):
    """A user's own cases."""

    absent = Operator(nd="no_such_operator", cases=[Case(Tensor(4))])
    add = Operator(nd="elemwise_add", cases=[Case(MATRIX, MATRIX, out=Same(0))], version=2)
    broken = Operator(nd="dot", cases=[Case(Tensor(2, 3), Tensor(2, 3))])
    sort = Operator(nd="sort", np="sort", cases=[Case(Tensor(64, 64))])
    take = Operator(
        nd="take",
        np=Via("take", lambda data, rows: Case(data, rows, axis=0)),
        aliases=["nd.rows"],
        backward=True,
        cases=[Case(Tensor(64, 8), Indices(16, below=64)).only_in("nd").only_on(">=1.7", "it")],
    )
'''
CASES = [
    {
        "name": "two axes",
        "operator": "nd.broadcast_axis",
        "inputs": {"data": [1, 128, 1]},
        "kwargs": {"axis": [0, 2], "size": [64, 64]},
    }
]
GAIN, LOSS = ("-b", r"time_nd_broadcast_axis\(.1x128x1 "), ("-b", r"time_np_add\(.256x1")
INIT = {
    "releases": (),
    "wheels": ("--wheels", "nightly"),
    "commits": ("--repo", "fork", "--build-command", workspaces.BUILD_COMMAND),
}


def fill(user, source):
    tip = "v1.x" if source == "wheels" else "master"
    if source == "releases":
        user.write("cases.json", CASES)
        builds = ("1.6.0", "1.7.0", "1.8.0", "1.9.1", "2.0.0a0", "2.0.0b1")
        user.mxbench("run", *builds, *GAIN, *LOSS, "-b", "Mine")
        user.mxbench("run", "1.9.1", *SORT, "--dtype", "float64")
        user.asv("run", "1.5.1^!", *SORT)
        user.mxbench("bisect", "1.6.0", "1.9.1", *GAIN, "--threshold", "50")
        user.mxbench("bisect", "1.7.0", "1.8.0", "--cases", "cases.json", "--threshold", "50")
        user.mxbench("apis", "master", "-b", "Mine.time_n._sort")
        user.mxbench("coverage", "1.4.1", "--save")
    else:
        user.mxbench("run", "ALL", *SORT)
        first = user.results("export")[0]["build"]
        user.mxbench("bisect", first, tip, *SORT, "--threshold", "50")
        user.mxbench("apis", tip, *SORT)
    user.mxbench("selftest", tip, *SORT, "--count", "1", "--save")


def keep(folder, source):
    listing = folder / "results" / "benchmarks.json"
    files = folder.glob("results/*/*-*.json")
    used = {"version"}.union(*(json.loads(path.read_text())["results"] for path in files))
    entries = {k: v for k, v in json.loads(listing.read_text()).items() if k in used}
    listing.write_text(json.dumps(entries, indent=4))
    ignored = shutil.ignore_patterns(".*", "__pycache__")
    config = shutil.copytree(folder, RECORDED / source, ignore=ignored) / "asv.conf.json"
    config.write_text(config.read_text().replace(str(folder.parent), workspaces.PARENT))


def save(name, data):
    (RECORDED / f"{name}.json").write_text(json.dumps(data, indent=1) + "\n")


def record_workspaces():
    shutil.rmtree(RECORDED, ignore_errors=True)
    for source in workspaces.SOURCES:
        with tempfile.TemporaryDirectory() as scratch:
            parent = Path(scratch)
            workspaces.make_source(parent, source)
            workspaces.user_in(parent, MACHINE).mxbench("init", source, *INIT[source])
            user = workspaces.user_in(parent / source, MACHINE)
            user.write("benchmarks/mine.py", MODULE)
            fill(user, source)
            keep(user.folder, source)
            user.asv("publish")
            published = workspaces.asv_data(user.folder / "html")
            save(f"{source}-read", {"export": user.results("export"), "asv": published})


if __name__ == "__main__":
    record_workspaces()
