"""One published site for all browser tests, on the releases, with made-up values of real cases."""

import shutil

import pytest

from mxbench.cases.selection import all_workloads
from mxbench.history.asv_format import save_benchmark_list
from mxbench.workspace import Workspace
from tests.support.browsing import SCRIPT
from tests.support.made_up import series_of, steady, store, store_finding, workload_of
from tests.support.user import ROOT, new_user

MODULE = f"""
from .core import Case, Category, Operator, Tensor


class Odd(Category):
    relu = Operator(nd="relu", cases=[Case(Tensor(2), name={SCRIPT!r})])
"""
RELEASES = ("1.5.1", "1.6.0", "1.7.0", "1.9.1", "2.0.0a0", "2.0.0b1")


@pytest.fixture(scope="session")
def history(tmp_path_factory):
    user = new_user(tmp_path_factory.mktemp("site") / "wörk space")
    user.write("benchmarks/odd.py", MODULE)
    workspace = Workspace.open(user.folder)
    save_benchmark_list(workspace)
    commits = [workspace.commit(release) for release in RELEASES]
    odd = next(
        workload for workload in all_workloads(workspace.suite_dir) if SCRIPT in workload.label
    )
    refuted, confirmed = (workload_of(workspace, path) for path in ("nd.sort", "nd.tile"))
    skipped = {"status": "skipped", "why": "this build has no np.transpose"}
    failed = {"status": "failed", "why": f"MXNetError: {SCRIPT}"}
    eightfold = steady(8e-3, output_change="dtype float32 became int64")
    milliseconds = {
        workload_of(workspace, "nd.transpose"): [1, 1, 1, 1, 1, eightfold],
        workload_of(workspace, "nd.transpose", "backward"): [2, 2, 6, 2, 2, 2],
        workload_of(workspace, "np.transpose"): [
            skipped,
            4,
            failed,
            4,
            1,
            steady(1e-3, bytes=2**20),
        ],
        workload_of(workspace, "nd.split"): [1] * 6,
        workload_of(workspace, "npx.slice_channel"): [skipped, *[1] * 5],
        workload_of(workspace, "nd.Convolution"): [4, 4, 4, 4, 4, 4],
        workload_of(workspace, "nd.BatchNorm"): [1] * 6,
        odd: [1, 2, 2, 2, 2, 2],
        refuted: [1, 1, 1, 1.5, 1, 1],
        confirmed: [1, 1, 1, 3, 1, 1],
    }
    paired, unpaired = series_of(workspace), series_of(workspace, "other", threads=2)
    for place, commit in enumerate(commits):
        column = {workload: row[place] for workload, row in milliseconds.items()}
        entries = {t: v if isinstance(v, dict) else steady(v / 1000) for t, v in column.items()}
        store(paired, commit, entries, features=["MKLDNN"] if place == 5 else [])
    for commit, seconds in zip(commits[2:4], (1, 5), strict=True):
        store(unpaired, commit, {confirmed: steady(seconds)}, paired=False)
    store_finding(paired, refuted, *commits[2:4], 1.0, "no_change")
    store_finding(paired, confirmed, commits[2], workspace.commit("1.8.0"), 2.9)
    shutil.copy(ROOT / "results" / "operators.coverage", workspace.results_dir)
    user.asv("publish")
    return user


@pytest.fixture(scope="session")
def html(history):
    return history.folder / "html"
