"""Whether `mxbench compare` sees what an output of 40 MB costs a plain program.

1.x has glibc map such a block anew at every call, and 2.x keeps it in a pool.
Run it on an idle machine: `python -m evaluation.large_output`.
"""

from __future__ import annotations

import statistics
import subprocess
from pathlib import Path

from mxbench import api
from mxbench.builds.build import worker_command
from mxbench.engine.environment import process_environment
from mxbench.engine.target import Target, TargetFactory
from mxbench.workspace import Workspace

BUILDS = ("1.9.1", "2.0.0b1")
PROCESSES = 3
CASE = {
    "operator": "nd._internal._plus_scalar",
    "inputs": {"data": [1000, 10000]},
    "kwargs": {"scalar": 2},
}
PLAIN_LOOP = """
import statistics, timeit
import mxnet as mx

data = mx.nd.random.uniform(shape=(1000, 10000))

def call():
    mx.nd._internal._plus_scalar(data, scalar=2)
    mx.nd.waitall()

print(statistics.median(timeit.repeat(call, number=1, repeat=60)[10:]))
"""


def plain_seconds(target: Target) -> float:
    command = [worker_command(target.suite_dir)[0], "-c", PLAIN_LOOP]
    variables = process_environment(target.build, target.settings)
    return float(subprocess.check_output(command, env=variables, stderr=subprocess.DEVNULL))


def main() -> None:
    base, new = map(TargetFactory(Workspace.open_or_default(Path.cwd())).for_ref, BUILDS)
    plain = statistics.median(plain_seconds(new) / plain_seconds(base) for _ in range(PROCESSES))
    ours = api.compare(*BUILDS, cases=[CASE])[0].ratio
    factor = max(ours / plain, plain / ours)
    print(f"mxbench {ours:.3f}, a plain loop {plain:.3f}: a factor of {factor:.2f} apart")


if __name__ == "__main__":
    main()
