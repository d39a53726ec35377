"""Whether `mxbench model` agrees with plain loops that take turns, and its operators add up.

    python -m evaluation.models_against_loop [MODEL=SHAPE]... [--no-zoo] [--mode M] [--pass P]

It takes three zoo models, and those named: zoo names, or graphs that end in `SoftmaxOutput`.
"""

from __future__ import annotations

import argparse
import contextlib
import os
import statistics
import subprocess
import sys
from pathlib import Path

from mxbench import api
from mxbench.builds.build import worker_command
from mxbench.engine.environment import process_environment
from mxbench.engine.target import TargetFactory
from mxbench.suite.core.models.model import MODES, PASSES
from mxbench.workspace import Workspace

BUILDS = ("1.6.0", "1.9.1", "2.0.0b1")
ZOO = dict.fromkeys(("resnet18_v1", "mobilenet0.5", "squeezenet1.1"), "1x3x224x224")
WARM_UP, ROUNDS, GENERATIONS = 4, 7, 2
MOST_RATIO_ERROR, MOST_SUM_ERROR = 0.15, 0.25


def loop_ratios(*arguments: str) -> list[list[float]]:
    """For each round of one set of processes, each build's time over the first's."""
    factory = TargetFactory(Workspace.open_or_default(Path.cwd()))
    script = Path(__file__).with_name("plain_model_loop.py")
    with contextlib.ExitStack() as stack:
        loops = []
        for target in map(factory.for_ref, BUILDS):
            variables = process_environment(target.build, target.settings)
            variables["PYTHONPATH"] = str(target.build.folder)
            command = [worker_command(target.suite_dir)[0], script, *arguments]
            pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
            loop = subprocess.Popen(command, env=variables, stderr=subprocess.DEVNULL, **pipes)
            loops.append(stack.enter_context(loop))
            os.sched_setaffinity(loop.pid, [max(os.sched_getaffinity(0))])
        rounds = [[one_call(loop) for loop in loops] for _ in range(WARM_UP + ROUNDS)]
    return [[seconds / times[0] for seconds in times] for times in rounds[WARM_UP:]]


def one_call(loop: subprocess.Popen[bytes]) -> float:
    loop.stdin.write(b"\n")
    loop.stdin.flush()
    return float(loop.stdout.readline())


def model_parser(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("models", nargs="*", metavar="MODEL=SHAPE")
    parser.add_argument("--no-zoo", action="store_true", help="leave out the three zoo models")
    return parser


def shapes_by_model(options: argparse.Namespace) -> dict[str, str]:
    return dict(word.rsplit("=", 1) for word in options.models) | ({} if options.no_zoo else ZOO)


def main() -> None:
    parser = model_parser(__doc__)
    parser.add_argument("--mode", choices=MODES, default="hybrid")
    parser.add_argument("--pass", choices=PASSES, default="forward", dest="pass_")
    options = parser.parse_args()
    mode, pass_, misses = options.mode, options.pass_, 0
    for model, shape in shapes_by_model(options).items():
        if mode == "imperative" and model.endswith(".json"):
            print(f"{Path(model).name}: MXNet alone can't run a graph imperatively")
            continue
        results = api.model(model, on=BUILDS, inputs={"data": shape}, modes=mode, passes=pass_)
        rounds = [row for _ in range(GENERATIONS) for row in loop_ratios(model, mode, pass_, shape)]
        for result, ratios in zip(results, zip(*rounds, strict=True), strict=True):
            plain = statistics.median(ratios)
            error = result.ratio / plain - 1
            share = sum(entry.seconds for entry in result.operators) / result.seconds
            # A disturbed profile is scaled to fit, so its sum says nothing.
            adds_up = abs(share - 1) <= MOST_SUM_ERROR and not result.operators_disturbed
            missed = abs(error) > MOST_RATIO_ERROR or (mode != "imperative" and not adds_up)
            misses += missed
            print(
                f"{Path(model).name:28} {result.build:8} ratio {result.ratio:.3f}, "
                f"loop {plain:.3f} ({error:+.0%}); operators {share:.0%}"
                f"{', disturbed' * result.operators_disturbed}{' MISSED' * missed}",
                flush=True,
            )
    print(f"{misses} missed")
    sys.exit(bool(misses))


if __name__ == "__main__":
    main()
