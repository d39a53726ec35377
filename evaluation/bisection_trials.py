"""How often `mxbench bisect` names a planted commit, and at the cost of how many builds.

Each trial makes a git repository whose builds are a real MXNet with `nd.sort` held back from a
random commit on, and runs the real command on it. Run it from a clone, on an idle machine.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from tests.support import planted

SCENARIOS = ("planted", "flat", "unbuildable", "twenty")
UNBUILDABLE_COMMITS = 3


@dataclass(frozen=True)
class Outcome:
    right: bool
    builds: int
    failed_builds: int
    seconds: float
    story: str


def trial(scenario: str, rng: random.Random, size: int, slowdown: float, folder: Path) -> Outcome:
    started = time.monotonic()
    culprit = None if scenario == "flat" else rng.randrange(1, size)
    factors = [1 + slowdown if culprit and place >= culprit else 1 for place in range(size)]
    if culprit and scenario == "unbuildable":
        elsewhere = [place for place in range(1, size - 1) if place not in (culprit - 1, culprit)]
        for place in rng.sample(elsewhere, UNBUILDABLE_COMMITS):
            factors[place] = planted.BROKEN
    repository = planted.Repository(folder / "repository")
    commits = repository.commits(factors)
    cases = planted.cases(20 if scenario == "twenty" else 1)
    results = bisect(repository, commits, cases, folder)

    expected = ("found", commits[culprit]) if culprit else ("no_change", None)
    answers = [(row["verdict"], row["first_changed"]) for row in results]
    failed = sum(factors[commits.index(commit)] is planted.BROKEN for commit in repository.builds)
    told = {f"{verdict} {commits.index(at)}" if at else verdict for verdict, at in answers}
    ratio = statistics.median(row["ratio"] or 0 for row in results)
    return Outcome(
        right=answers == [expected] * len(cases),
        builds=len(repository.builds) - failed,
        failed_builds=failed,
        seconds=time.monotonic() - started,
        story=f"planted {culprit or 'nothing'}, {', '.join(sorted(told))}, ratio {ratio:.3f}",
    )


def bisect(
    repository: planted.Repository, commits: list[str], cases: list[dict], folder: Path
) -> list[dict]:
    variables = os.environ | {"MXBENCH_CACHE": str(planted.private_cache(folder / "cache"))}

    def mxbench(*arguments: str) -> str:
        command = [sys.executable, "-m", "mxbench", *arguments]
        done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stderr)
        return done.stdout

    (folder / "cases.json").write_text(json.dumps(cases))
    mxbench("init", ".", f"--repo={repository.folder}", "--build-command", repository.build_command)
    output = mxbench("bisect", commits[0], commits[-1], "--cases=cases.json", "--format=json")
    return json.loads(output)["results"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--scenario", action="append", choices=SCENARIOS, help="repeatable; default: the first 3"
    )
    parser.add_argument("--trials", type=int, default=10, help="for each scenario")
    parser.add_argument("--commits", type=int, default=64)
    parser.add_argument("--slowdown", type=float, default=20, help="in percent")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if options.trials < 1 or options.commits < 8:
        parser.error("it takes at least 1 trial and 8 commits")
    planted.package()
    for scenario in options.scenario or SCENARIOS[:3]:
        outcomes = []
        for number in range(1, options.trials + 1):
            # "twenty" meets the culprits of "planted", so that their builds can be compared.
            rng = random.Random(f"{options.seed} {number} {scenario == 'unbuildable'}")
            # Beside the cached release, since hard links can't leave a file system.
            with tempfile.TemporaryDirectory(dir=planted.cache_dir()) as folder:
                done = trial(scenario, rng, options.commits, options.slowdown / 100, Path(folder))
            outcomes.append(done)
            print(
                f"{scenario} {number}: {'right' if done.right else 'WRONG'}; {done.story}; "
                f"{done.builds} builds, {done.failed_builds} failed; {done.seconds:.0f} s",
                flush=True,
            )
        print(
            f"== {scenario}: {sum(o.right for o in outcomes)} of {len(outcomes)} right; at most "
            f"{max(o.builds for o in outcomes)} builds, or "
            f"{max(o.builds + o.failed_builds for o in outcomes)} with the failed ones; "
            f"median {statistics.median(o.seconds for o in outcomes):.0f} s",
            flush=True,
        )


if __name__ == "__main__":
    main()
