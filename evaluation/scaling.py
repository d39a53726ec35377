"""How `merge`, `export` and `publish` grow with the number of builds, on made-up results.

    python -m evaluation.scaling [--builds 12 120] [--cases 600]
    python -m evaluation.scaling --site --builds 3000 --cases 40 [--asv OTHER/bin/asv]
    python -m evaluation.scaling --site --builds 300 --tier quick

The first exits with 1 if CPU time or peak memory grows faster than the builds, or than the stored
bytes. The others time `asv publish` and the pages on a history of commits, and keep it in --folder.
"""

import argparse
import math
import os
import random
import subprocess
import sys
import tempfile
import time
import zipfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from evaluation import site_speed
from mxbench.builds.generated_history import GeneratedCommit, generate
from mxbench.builds.git import git
from mxbench.cases.selection import all_workloads, select
from mxbench.history.asv_format import save_benchmark_list
from mxbench.history.reader import Point
from mxbench.history.receipts import save_receipt
from mxbench.history.results import Series
from mxbench.history.shards import Shard
from mxbench.suite.core.worker.settings import Settings
from mxbench.workspace import DEFAULT_CONFIG, Workspace
from tests.support.made_up import series_of, store
from tests.support.planted import private_cache

SHARDS = 3
MACHINE = {"machine": "made-up", "os": "Linux", "arch": "x86_64", "cpu": "None", "num_cpu": "2"}
COMMANDS = {
    "merge": ["mxbench", "merge", *(f"../shard-{number}" for number in range(SHARDS))],
    "export": ["mxbench", "export", "-o", "export.csv"],
    "publish": ["asv", "publish", "--no-pull"],
}


def make_shards(folder, builds, cases):
    """Workspaces on a folder of empty wheels. A tenth of the cases have a step somewhere."""
    (folder / "wheels").mkdir(parents=True)
    for number in range(builds):
        with zipfile.ZipFile(folder / f"wheels/mxnet-2.0.{number}-py3-none-any.whl", "w") as wheel:
            wheel.writestr("mxnet/__init__.py", f"# {number}")
    source = {"source": "wheels", "folder": "../wheels"}
    config = DEFAULT_CONFIG | {"branches": ["master"], "mxbench": source}
    workloads = select(all_workloads(Workspace.create(folder / "home", config).suite_dir))[:cases]
    rng = random.Random(0)
    steps = {workload: rng.randrange(10 * builds) for workload in workloads}
    for number in range(SHARDS):
        workspace = Workspace.create(folder / f"shard-{number}", config)
        series, shard = Series(workspace, MACHINE, Settings()), Shard(number + 1, SHARDS)
        commits = workspace.commits(["ALL"])
        run = {"method": "paired", "date": f"2026-01-0{number + 1}T00:00:00+00:00"}
        for place, commit in enumerate(commits):
            entries = {}
            for workload in shard.of(workloads):
                seconds = 1e-3 if place < steps[workload] else 2e-3
                samples = [round(seconds * rng.gauss(1, 0.01), 8) for _ in range(3)]
                entries[workload] = Point.timed(samples, peak_bytes=4096)
            build = {"name": workspace.source.name(commit), "features": [], "libraries": {}}
            series.open(commit).save(entries, build, run | {"builds": commits})
        save_receipt(series, shard, commits, workloads, again=False, finished=True)
    return len(workloads)


def make_history(folder, builds, cases, tier):
    """Commits on two branches. A case has a step in one build of 500, and 2% of noise."""
    lines = [("master", "v1.x")] * (builds // 2) + [("master",), ("master",), ("v1.x",)] * builds
    entries = [
        GeneratedCommit(f"made/{n}", branches, 1_600_000_000 + 30_000 * n, f"Change {n}")
        for n, branches in enumerate(lines[:builds])
    ]
    (folder / "clone").mkdir(parents=True)
    generate(folder / "clone", entries)
    untagging = "".join(f"delete refs/tags/{entry.tag}\n" for entry in entries)
    git(folder / "clone", "update-ref", "--stdin", stdin=untagging)
    init = ["init", folder / "home", "--repo", folder / "clone", "--build-command", "false"]
    subprocess.run([sys.executable, "-m", "mxbench", *init], check=True, capture_output=True)
    workspace, rng = Workspace.open(folder / "home"), random.Random(0)
    save_benchmark_list(workspace)
    workloads = select(all_workloads(workspace.suite_dir), (), tier or "default")
    workloads = workloads if tier else rng.sample(workloads, cases)
    parents, series = workspace.source.parents(), series_of(workspace)
    levels = {None: [rng.uniform(-9.5, -5) for _ in workloads]}
    for commit in workspace.source.commits("ALL"):
        moves = (rng.gauss(0, 0.5) * (rng.random() < 0.002) for _ in workloads)
        levels[commit] = [sum(pair) for pair in zip(levels[parents[commit]], moves, strict=True)]
        samples = ([math.exp(rng.gauss(x, 0.02)) for _ in range(5)] for x in levels[commit])
        values = ({"samples": own, "bytes": 65536} for own in samples)
        store(series, commit, dict(zip(workloads, values, strict=True)))
    print(f"{builds} builds of {len(workloads)} cases")


def time_site(options, scratch):
    folder = (options.folder or scratch).resolve()
    if is_new := not (folder / "home").exists():
        private_cache(folder / "cache")
    os.environ["MXBENCH_CACHE"] = str(folder / "cache")
    if is_new:
        make_history(folder, options.builds[-1], options.cases, options.tier)
    site_speed.measure(folder / "home", folder / "html", options.asv)


def measure(command, folder):
    """Seconds on the clock, seconds of CPU, and peak megabytes."""
    started = time.monotonic()
    program = Path(sys.executable).with_name(command[0])
    process = subprocess.Popen([program, *command[1:]], cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed")
    return time.monotonic() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--builds", type=int, nargs="+", default=[12, 120])
    parser.add_argument("--cases", type=int, default=600)
    parser.add_argument("--site", action="store_true")
    parser.add_argument("--tier", help="With --site, in the place of --cases.")
    parser.add_argument("--asv", help="With --site, another installation's, to compare with.")
    parser.add_argument("--folder", type=Path, help="With --site. A history in it is used again.")
    options = parser.parse_args()
    figures, sizes = {name: [] for name in COMMANDS}, []
    with tempfile.TemporaryDirectory() as scratch:
        if options.site:
            return time_site(options, Path(scratch))
        for builds in options.builds:
            folder = Path(scratch, str(builds))
            # In another process: a child's peak memory starts from its parent's.
            with ProcessPoolExecutor(1) as pool:
                cases = pool.submit(make_shards, folder, builds, options.cases).result()
            for name, command in COMMANDS.items():
                figures[name].append(measure(command, folder / "home"))
            sizes.append(sum(path.stat().st_size for path in folder.glob("home/results/*/*")))
            print(f"{builds} builds of {cases} cases: {sizes[-1] / 1e6:.1f} MB")
            for name in COMMANDS:
                print(
                    "  {:8} {:6.1f} s, {:6.1f} s of CPU, {:5.0f} MB".format(
                        name, *figures[name][-1]
                    )
                )
    data = sizes[-1] / sizes[0]
    print(f"The data grew {data:.1f} times")
    worst = 0
    for name, rows in figures.items():
        clock, cpu, memory = (last / first for first, last in zip(rows[0], rows[-1], strict=True))
        print(f"  {name:8} time {clock:.1f}, CPU {cpu:.1f}, memory {memory:.1f} times")
        worst = max(worst, cpu, memory)
    return int(worst > min(data, options.builds[-1] / options.builds[0]))


if __name__ == "__main__":
    sys.exit(main())
