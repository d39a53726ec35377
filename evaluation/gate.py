"""Whether the example workflow fails on each kind of unsound change, and passes harmless ones.

It runs the shell commands of docs/workflows/pull-request.yml on a small repository whose builds are
a real MXNet with `nd.sort` patched. It adds only `-b`, and shortens the budget for that one trial.
"""

import argparse
import re
import shlex
import subprocess
import sys
import tempfile
import textwrap
from dataclasses import dataclass
from pathlib import Path

from tests.support import planted
from tests.support.small_mxnet import SORT, SmallMxnet
from tests.support.user import ROOT, User

WORKFLOW = ROOT / "docs" / "workflows" / "pull-request.yml"
# Each process draws its own factor, and burns CPU time until a call has taken that many times.
PATCH = """

def _plant(plain=nd.sort):
    import os, random, time

    def sort(*args, **kwargs):
        start = time.perf_counter()
        result = plain(*args, **kwargs)
        result.wait_to_read()
        if os.getpid() not in factors:
            factors[os.getpid()] = {factor}
        end = start + (time.perf_counter() - start) * factors[os.getpid()]
        while time.perf_counter() < end:
            pass
        return {result}

    factors, luck = {{}}, random.SystemRandom()
    nd.sort = sort


_plant()
"""
NOISE = "luck.choice([1, 3, 9])"
ONE_SORT = r"time_nd_sort\(.16384:"


@dataclass(frozen=True)
class Change:
    status: int
    # What the report's first line must say.
    says: str
    factor: str = "1"
    base_factor: str = "1"
    result: str = "result"
    # Without an edit of MXNet's source, the change lies in a file that `--affected` can't place.
    edit: tuple[str, str, str] | None = None
    bench: str | None = None
    budget: int | None = None


EDIT = (SORT, "quick(", "bubble(")
EDIT_OF_ALL = ("src/engine/engine.cc", "run(", "start(")
UNSOUND = {
    "budget": Change(4, "when time ran out", edit=EDIT_OF_ALL, bench=".", budget=10),
    "erratic": Change(1, "got worse", NOISE, edit=EDIT, bench=ONE_SORT),
    "noise": Change(4, "too noisy", NOISE, NOISE, edit=EDIT, bench=ONE_SORT),
    "wrong": Change(1, "another output", result="result[::-1]", edit=EDIT, bench=ONE_SORT),
    "unplaced": Change(1, "got worse", factor="2", bench=ONE_SORT),
}
HARMLESS = {
    "comment": Change(0, "passed", edit=(SORT, "// Ascending.", "// From the least up.")),
    # Unlike a comment, this selects cases, so the gate has to clear them all.
    "unchanged": Change(0, "passed", factor="1.0"),
}


def workflow_commands() -> str:
    step = re.search(r"BUILD_COMMAND: .*\n +run: \|\n((?: {10}.*\n)+)", WORKFLOW.read_text())
    return textwrap.dedent(step[1])


def propose(folder: Path, change: Change) -> SmallMxnet:
    origin = SmallMxnet(folder)
    patch = folder / "patch.py"
    patch.write_text(PATCH.format(factor=change.base_factor, result="result"))
    origin.git("commit", "--all", "--message", "The base")
    patch.write_text(PATCH.format(factor=change.factor, result=change.result))
    if change.edit:
        path, old, new = change.edit
        (folder / path).write_text((folder / path).read_text().replace(old, new))
    origin.git("commit", "--all", "--message", "The pull request")
    return origin


def run_workflow(change: Change, bench: str) -> tuple[int, str]:
    """Its exit status, and the first line of its comment."""
    narrowed = f"mxbench compare -b {shlex.quote(change.bench or bench)}"
    commands = workflow_commands().replace("mxbench compare", narrowed)
    if change.budget:
        commands = re.sub(r"--budget \d+", f"--budget {change.budget}", commands)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        variables = User(folder).variables | {
            "BUILD_COMMAND": propose(folder / "mxnet", change).build_command,
            "MXBENCH_CACHE": str(planted.private_cache(folder / "cache")),
        }
        done = subprocess.run(
            ["bash", "-ec", commands], cwd=folder, env=variables, capture_output=True, text=True
        )
        comment = folder / "comparison.md"
        first_line = comment.read_text().partition("\n")[0] if comment.exists() else done.stderr
        return done.returncode, first_line


def main() -> None:
    changes = UNSOUND | HARMLESS
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=changes, default=list(changes))
    parser.add_argument("--runs", type=int, default=20, help="of each harmless change")
    parser.add_argument("-b", "--bench", default=r"time_nd_(sort|argmax)\(", help="all is .")
    options = parser.parse_args()
    missed = 0
    for name in options.only:
        change, runs, right = changes[name], options.runs if name in HARMLESS else 1, 0
        for _ in range(runs):
            status, first_line = run_workflow(change, options.bench)
            right += status == change.status and change.says in first_line
            print(f"{name}: status {status}: {first_line}", flush=True)
        print(f"{name}: as expected in {right} of {runs}", flush=True)
        missed += runs - right
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
