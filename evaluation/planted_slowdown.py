"""Whether `mxbench compare` finds 20 operators made 10% slower in a copy of a real wheel.

Run it from a clone, on an idle machine. Further arguments, such as `-b`, go to `mxbench compare`.
"""

from __future__ import annotations

import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.support import planted

RELEASE = "1.9.1"
LEAST_SECONDS = 0.0002
OPERATORS = (
    *("transpose", "flip", "tile", "pad", "take", "gather_nd", "sort", "argmax", "exp", "tanh"),
    *("broadcast_mul", "sum", "norm", "dot", "batch_dot", "softmax", "Convolution", "Pooling"),
    *("LayerNorm", "FullyConnected"),
)
PATCH = f"""

def _held_back(plain):
    from time import perf_counter

    def slower(*args, **kwargs):
        start = perf_counter()
        result = plain(*args, **kwargs)
        nd.waitall()
        end = start + (perf_counter() - start) * 1.1
        while perf_counter() < end:
            pass
        return result

    return slower


for _name in {OPERATORS!r}:
    setattr(nd, _name, _held_back(getattr(nd, _name)))
"""


def compare_with_patched(folder: Path, arguments: list[str]) -> list[dict]:
    name = f"mxnet-{RELEASE}+slower-py3-none-linux_x86_64.whl"
    wheel = planted.patched_wheel(folder / name, PATCH, RELEASE)
    command = [sys.executable, "-m", "mxbench", "compare", RELEASE, wheel, "--format=json"]
    # The patched wheel does not stay in the user's cache.
    cache = planted.private_cache(folder / "cache", [RELEASE])
    variables = os.environ | {"MXBENCH_CACHE": str(cache)}
    return json.loads(subprocess.check_output([*command, *arguments], env=variables))["results"]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        rows = [row for row in compare_with_patched(Path(folder), sys.argv[1:]) if row["ratio"]]
    paths = {f"nd.{name}" for name in OPERATORS}
    touched = [row for row in rows if row["operator"] in paths and row["pass"] == "forward"]
    long_enough = [row for row in touched if row["base_seconds"] >= LEAST_SECONDS]
    others = [row for row in rows if row not in touched]
    for title, group in (("Planted, 0.2 ms and up", long_enough), ("Untouched", others)):
        verdicts = dict(Counter(row["verdict"] for row in group))
        median = statistics.median(row["ratio"] for row in group)
        print(f"{title}: {len(group)} cases, {verdicts}, median ratio {median:.3f}")
    missed = [row for row in long_enough if row["verdict"] != "slower"]
    for row in missed + [row for row in others if row["verdict"] in ("slower", "faster")]:
        print(f"  {row['verdict']} {row['ratio']:.3f} {row['benchmark']} {row['case']}")


if __name__ == "__main__":
    main()
