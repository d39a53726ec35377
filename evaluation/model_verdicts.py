"""Whether a model reads as unchanged against itself, three times, and as slower when held back 10%.

    python -m evaluation.model_verdicts [MODEL=SHAPE]... [--no-zoo] [-b PATTERN]

It takes the suite's six models and three of the zoo's, hybridized. Name graphs to add them.
"""

from __future__ import annotations

import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

from mxbench.cases.selection import all_workloads, select
from mxbench.engine.comparison import compare
from mxbench.engine.target import TargetFactory
from mxbench.model.request import ModelRequest
from mxbench.util.progress import Progress
from mxbench.workspace import Workspace

from .models_against_loop import model_parser, shapes_by_model

RELEASE, REPEATS, PLANTED = "1.9.1", 3, 0.1


def main() -> None:
    parser = model_parser(__doc__)
    parser.add_argument("-b", default=r"^models\..* hybrid", help="which of the suite's models")
    options = parser.parse_args()
    target = TargetFactory(Workspace.open_or_default(Path.cwd())).for_ref(RELEASE)
    workloads = select(all_workloads(target.suite_dir), [options.b]) + [
        ModelRequest.read(model, {"data": shape}).workload("hybrid", "forward")
        for model, shape in shapes_by_model(options).items()
    ]
    misses = 0
    for slowdown in [0.0] * REPEATS + [PLANTED]:
        other = replace(target, label="copy", slowdown=slowdown)
        results = compare(target, other, workloads, Progress(quiet=True))
        print(f"Held back by {slowdown:.0%}: {dict(Counter(r.verdict for r in results))}")
        for result in results:
            if result.verdict not in (["slower"] if slowdown else ["same", "inconclusive"]):
                misses += 1
                print(
                    f"  MISSED {result.verdict} {result.ratio} {result.workload.name}", flush=True
                )
    print(f"{misses} missed")
    sys.exit(bool(misses))


if __name__ == "__main__":
    main()
