"""Whether `mxbench compare` finds 20 operators made 10% slower in a copy of a real wheel.

Run it as `python -m evaluation.planted_slowdown`, on an idle machine. Arguments that it does not
know, such as `--threshold 1.5` or `-b`, go to `mxbench compare`.
"""

from __future__ import annotations

import argparse
import contextlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from evaluation.busy_cores import busy_cores
from tests.support import planted

RELEASE = "1.9.1"
LEAST_SECONDS = 0.0002
OPERATORS = (
    *("transpose", "flip", "tile", "pad", "take", "gather_nd", "sort", "argmax", "exp", "tanh"),
    *("broadcast_mul", "sum", "norm", "dot", "batch_dot", "softmax", "Convolution", "Pooling"),
    *("LayerNorm", "FullyConnected"),
)
# It burns CPU time, or sleeps.
PATCH = """

def _held_back(plain):
    from time import process_time, sleep

    def slower(*args, **kwargs):
        start = process_time()
        result = plain(*args, **kwargs)
        nd.waitall()
        now = process_time()
        end = now + (now - start) * {share}
        if {sleeps}:
            sleep(end - now)
        else:
            while process_time() < end:
                pass
        return result

    return slower


for _name in {operators!r}:
    setattr(nd, _name, _held_back(getattr(nd, _name)))
"""


def compare_with_patched(
    folder: Path, patch: str, busy: bool, arguments: list[str], base_patch: str | None = None
) -> list[dict]:
    def wheel(name: str, patch: str) -> Path:
        path = folder / f"mxnet-{RELEASE}+{name}-py3-none-linux_x86_64.whl"
        return planted.patched_wheel(path, patch, RELEASE)

    refs = wheel("base", base_patch) if base_patch else RELEASE, wheel("slower", patch)
    command = [sys.executable, "-m", "mxbench", "compare", *refs, "--format=json"]
    # The patched wheel does not stay in the user's cache.
    cache = planted.private_cache(folder / "cache", [RELEASE])
    variables = os.environ | {"MXBENCH_CACHE": str(cache)}
    with busy_cores() if busy else contextlib.nullcontext():
        report = subprocess.check_output([*command, *arguments], env=variables)
    return json.loads(report)["results"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--percent", type=float, default=10, help="The slowdown to plant.")
    parser.add_argument("--sleep", action="store_true", help="Plant a wait in place of work.")
    parser.add_argument("--busy", action="store_true", help="Pin a busy loop to every core.")
    options, arguments = parser.parse_known_args()
    patch = PATCH.format(share=options.percent / 100, sleeps=options.sleep, operators=OPERATORS)
    started = time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        rows = compare_with_patched(Path(folder), patch, options.busy, arguments)
    rows = [row for row in rows if row["ratio"]]
    print(f"{time.monotonic() - started:.0f} s")
    paths = {f"nd.{name}" for name in OPERATORS}
    touched = [row for row in rows if row["operator"] in paths and row["pass"] == "forward"]
    long_enough = [row for row in touched if row["base_seconds"] >= LEAST_SECONDS]
    others = [row for row in rows if row not in touched]
    for title, group in (("Planted, 0.2 ms and up", long_enough), ("Untouched", others)):
        verdicts = dict(Counter(row["inconclusive_because"] or row["verdict"] for row in group))
        median = statistics.median([row["ratio"] for row in group] or [1])
        print(f"{title}: {len(group)} cases, {verdicts}, median ratio {median:.3f}")
    missed = [row for row in long_enough if row["verdict"] != "slower"]
    for row in missed + [row for row in others if row["verdict"] in ("slower", "faster")]:
        print(f"  {row['verdict']} {row['ratio']:.3f} {row['benchmark']} {row['case']}")


if __name__ == "__main__":
    main()
