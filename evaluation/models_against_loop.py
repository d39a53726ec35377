"""Whether `mxbench model` agrees with plain loops that take turns, and its operators add up.

    python -m evaluation.models_against_loop [MODEL=SHAPE]... [--no-zoo] [--mode M] [--pass P]

It takes three zoo models, and those named: zoo names, or exported graphs. Each build's time, and
its ratio to the first's, must be within 15% of the loop's. The mode is `fused` unless one is named.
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
from mxbench.util.formats import duration
from mxbench.workspace import Workspace

BUILDS, FUSING = ("1.6.0", "1.9.1", "2.0.0b1"), ("1.9.1", "2.0.0b1")
ZOO = dict.fromkeys(("resnet18_v1", "mobilenet0.5", "squeezenet1.1"), "1x3x224x224")
WARM_UP, ROUNDS = 2, 6
MOST_ERROR, MOST_SUM_ERROR = 0.15, 0.25


def loop_seconds(builds: tuple[str, ...], *arguments: str) -> list[list[float]]:
    """For each round of one set of processes, each build's seconds per call."""
    factory = TargetFactory(Workspace.open_or_default(Path.cwd()))
    script = Path(__file__).with_name("plain_model_loop.py")
    with contextlib.ExitStack() as stack:
        loops = []
        for target in map(factory.for_ref, builds):
            variables = process_environment(target.build, target.settings)
            variables["PYTHONPATH"] = str(target.build.folder)
            command = [worker_command(target.suite_dir)[0], script, *arguments]
            pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
            loop = subprocess.Popen(command, env=variables, stderr=subprocess.DEVNULL, **pipes)
            loops.append(stack.enter_context(loop))
            os.sched_setaffinity(loop.pid, [max(os.sched_getaffinity(0))])
        rounds = [[one_turn(loop) for loop in loops] for _ in range(WARM_UP + ROUNDS)]
    return rounds[WARM_UP:]


def one_turn(loop: subprocess.Popen[bytes]) -> float:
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
    parser.add_argument("--mode", choices=MODES, default="fused")
    parser.add_argument("--pass", choices=PASSES, default="forward", dest="pass_")
    options = parser.parse_args()
    mode, pass_, misses = options.mode, options.pass_, 0
    builds = FUSING if mode == "fused" else BUILDS
    for model, shape in shapes_by_model(options).items():
        if mode == "imperative" and model.endswith(".json"):
            print(f"{Path(model).name}: MXNet alone can't run a graph imperatively")
            continue
        # The loops run before and after, so that the machine's drift is on both sides.
        rounds = loop_seconds(builds, model, mode, pass_, shape)
        results = api.model(model, on=builds, inputs={"data": shape}, modes=mode, passes=pass_)
        rounds += loop_seconds(builds, model, mode, pass_, shape)
        for place, result in enumerate(results):
            seconds = statistics.median(times[place] for times in rounds)
            ratio = statistics.median(times[place] / times[0] for times in rounds)
            errors = result.seconds / seconds - 1, result.ratio / ratio - 1
            share = sum(entry.seconds for entry in result.operators) / result.seconds
            # A disturbed profile is scaled to fit, so its sum says nothing.
            adds_up = abs(share - 1) <= MOST_SUM_ERROR and not result.operators_disturbed
            missed = max(map(abs, errors)) > MOST_ERROR or (mode != "imperative" and not adds_up)
            misses += missed
            print(
                f"{Path(model).name:28} {result.build:8} {duration(result.seconds)}, "
                f"loop {duration(seconds)} ({errors[0]:+.0%}); ratio {result.ratio:.3f}, "
                f"loop {ratio:.3f} ({errors[1]:+.0%}); operators {share:.0%}"
                f"{', disturbed' * result.operators_disturbed}{' MISSED' * missed}",
                flush=True,
            )
    print(f"{misses} missed")
    sys.exit(bool(misses))


if __name__ == "__main__":
    main()
