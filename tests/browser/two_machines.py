"""A site with models, incidents, causes and faults on two machines. Its values are made up."""

import pytest

from mxbench.cases.selection import all_workloads
from mxbench.explain.stored import save_explanations
from mxbench.history.asv_format import save_benchmark_list
from mxbench.site.publish import write_site
from mxbench.suspects.stored import save_suspects
from mxbench.workspace import Workspace
from tests.support.browsing import SCRIPT
from tests.support.made_up import series_of, steady, store, store_finding, workload_of
from tests.support.user import new_user

RELEASES = ("1.5.1", "1.6.0", "1.7.0", "1.9.1", "2.0.0b1")
SUSPECT = "abcdef12" * 5


def profiled(convolution, pooling):
    """A model that spends these milliseconds in two operators, and one outside them."""
    total = convolution + pooling + 1
    shares = [["Convolution", 4, convolution / total], ["Pooling", 1, pooling / total]]
    return steady(total / 1000, operators=shares)


def made_up_values(workspace):
    """For each workload, its milliseconds or its whole entry on each release."""
    resnet = {
        (workload.mode, workload.pass_): workload
        for workload in all_workloads(workspace.suite_dir)
        if workload.benchmark.startswith("models.Models.time_resnet")
    }
    slowed = [profiled(8, 1), profiled(3, 1), *[profiled(3, 8)] * 3]
    noisy = steady(15e-3, samples=[9e-3, 15e-3, 21e-3])
    failed = {"status": "failed", "why": "MXNetError: never worked"}
    operators = {
        "nd.Convolution": [8, 3, 3, 3, 3],
        "nd.Pooling": [1, 1, 8, 8, 8],
        "nd.sort": [1, 20, 20, 2, 20],
        "nd.tile": [1, 3, 3, 1, 1],
        "nd.argmin": [1, 1, 1, 2, 1],
        "nd.relu": [failed] * 5,
        "nd.dot": [failed, 1, 1, 1, 1],
        "nd.mean": [1, 1, 1, 1, steady(1e-3, output_change="dtype float16 became float32")],
        "nd.split": [1, 1, 1, 1, steady(9e-3, leaked_bytes=4096)],
    }
    return {workload_of(workspace, path): row for path, row in operators.items()} | {
        resnet["hybrid", "forward"]: slowed,
        resnet["imperative", "forward"]: [steady(1, leaked_bytes=4096), noisy, 10, 10, 10],
        resnet["hybrid", "train"]: [30, 30, 30, 30, 15],
    }


@pytest.fixture(scope="session")
def two_machines(tmp_path_factory):
    """The folder of the site."""
    user = new_user(tmp_path_factory.mktemp("incidents") / "workspace")
    workspace = Workspace.open(user.folder)
    save_benchmark_list(workspace)
    commits = [workspace.commit(release) for release in RELEASES]
    first, second = series_of(workspace, "first"), series_of(workspace, "second")
    values = made_up_values(workspace)
    for place, commit in enumerate(commits):
        column = {workload: row[place] for workload, row in values.items()}
        entries = {w: v if isinstance(v, dict) else steady(v / 1000) for w, v in column.items()}
        store(first, commit, entries)
    pooling, sort = workload_of(workspace, "nd.Pooling"), workload_of(workspace, "nd.sort")
    for commit, seconds in zip(commits[1:3], (1e-3, 5e-3), strict=True):
        store(second, commit, {pooling: steady(seconds)})
    store_finding(first, workload_of(workspace, "nd.argmin"), *commits[2:4], 0.5)

    def about(workload, **fields):
        return [{"benchmark": workload.benchmark, "case": workload.label, **fields}]

    cause = {"cause": "onednn", "evidence": "With oneDNN off, the two builds are alike."}
    workaround = {"MXNET_MKLDNN_ENABLED": "0"}
    told = about(pooling, verdict="slower", causes=[cause], workaround=workaround, fusion="Fuse.")
    save_explanations(first, *commits[1:3], told)
    told = about(sort, verdict="slower", leads=["The compiler differs."])
    save_explanations(first, *commits[:2], told)
    suspect = {"commit": SUSPECT, "score": 0.7, "reasons": [SCRIPT], "pull_request": 123}
    save_suspects(first, *commits[1:3], about(pooling, suspects=[suspect]))
    write_site(workspace, user.folder / "html")
    return user.folder / "html"
