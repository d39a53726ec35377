"""Times `asv publish` and the pages: here, or on made-up results of the whole suite."""

import argparse
import math
import random
import resource
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from mxbench.cases.selection import all_workloads, select
from mxbench.history.asv_format import save_benchmark_list
from mxbench.workspace import Workspace
from tests.support.browsing import VIEWS, chromium, visit
from tests.support.made_up import series_of, store
from tests.support.planted import Repository


def make_up(folder, builds, tier="default"):
    """Twelve builds are the releases. Any other number are commits, on two branches."""
    source = []
    if builds != 12:
        clone = Repository(folder / "clone")
        clone.commits([1] * (builds // 2))
        clone.git("branch", "v1.x")
        clone.commits([2] * (builds // 6))
        clone.git("switch", "v1.x")
        clone.commits([3] * (builds - builds // 2 - builds // 6))
        source = ["--repo", clone.folder, "--build-command", "false"]
    subprocess.run(["mxbench", "init", folder / "workspace", *source], check=True)
    workspace = Workspace.open(folder / "workspace")
    save_benchmark_list(workspace)
    rng, workloads = random.Random(0), select(all_workloads(workspace.suite_dir), (), tier)
    parents, series = workspace.source.parents(), series_of(workspace)
    levels = {None: [rng.uniform(-9.5, -5) for _ in workloads]}
    for commit in workspace.source.commits("ALL"):
        # About one value in six is a step.
        moves = (rng.gauss(0, 0.7) * (rng.random() < 0.2) for _ in workloads)
        levels[commit] = [sum(pair) for pair in zip(levels[parents[commit]], moves, strict=True)]
        entries = {
            workload: {
                "samples": [math.exp(rng.gauss(level, 0.02)) for _ in range(5)],
                "bytes": 2 ** (18 + int(level) // 4),
            }
            for workload, level in zip(workloads, levels[commit], strict=True)
        }
        store(series, commit, entries)
    return workspace.root


def measure(root, html_dir):
    start, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(["asv", "publish", "-o", html_dir], cwd=root, check=True, capture_output=True)
    seconds = time.perf_counter() - start
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    busy, peak = sum(after[:2]) - sum(before[:2]), after.ru_maxrss / 1024
    size = sum(path.stat().st_size for path in (html_dir / "site").rglob("*.*")) / 1e6
    print(f"asv publish: {seconds:.1f} s, {busy:.1f} s of CPU, at most {peak:.0f} MiB.")
    print(f"Our pages take {size:.1f} MB.")
    with chromium() as browser:
        for view in VIEWS:
            loads = [time_to_show(browser, html_dir, view) for _ in range(3 if view else 5)]
            name, usual = view or "The overview", statistics.median(loads)
            print(f"{name} shows after {usual:.0f} ms; at worst {max(loads):.0f}.")


def time_to_show(browser, html_dir, view):
    """In milliseconds, with nothing in the browser's cache."""
    with browser.new_page() as page:
        return visit(page, html_dir, f"#/{view}").evaluate("performance.now()")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--made-up", type=int, metavar="BUILDS")
    parser.add_argument("--tier", default="default", help="Of the made-up results.")
    arguments = parser.parse_args()
    builds = arguments.made_up
    with tempfile.TemporaryDirectory() as scratch:
        root = make_up(Path(scratch), builds, arguments.tier) if builds else Path.cwd()
        measure(root, Path(scratch, "html"))


if __name__ == "__main__":
    main()
