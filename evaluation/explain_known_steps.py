"""Whether `mxbench explain` names the known causes of five steps, and its scripts show them.

Run it from a clone, on an idle machine. It takes each verdict from the bug report, and runs that
report's script on both builds, and with the workaround.
"""

from __future__ import annotations

import dataclasses
import math
import re
import subprocess
import sys
import time
from pathlib import Path

from mxbench.builds.interpreter import mxnet_python
from mxbench.engine.target import TargetFactory
from mxbench.workspace import Workspace


@dataclasses.dataclass(frozen=True)
class Step:
    base: str
    new: str
    pattern: str
    # None where oneDNN must not be named, and no workaround given.
    cause: str | None
    workaround: str | None = None


STEPS = (
    Step(
        "2.0.0a0",
        "2.0.0b1",
        r"time_nd_broadcast_add\(.256x1 1x512.\)",
        "onednn",
        "MXNET_ONEDNN_ENABLED=0",
    ),
    Step(
        "1.6.0",
        "1.7.0",
        r"time_nd_Pooling\(.4x32x56x56 kernel=\(3,3\) stride=\(2,2\) pool_type=max.\)",
        "onednn",
        "MXNET_MKLDNN_ENABLED=0",
    ),
    Step("1.7.0", "1.8.0", r"time_nd_broadcast_axis\(.1x128x1 ", None),
    Step("1.4.1", "1.5.0", r"time_nd_logical_not\(.512x512:whole\[0,2\).\)", None),
    Step("2.0.0a0", "2.0.0b1", r"time_np_atleast_3d\(", "leak"),
)


def run_script(script: str, ref: str, assignment: str | None = None) -> tuple[float, float]:
    """The milliseconds, and the kilobytes of growth, that the script prints for one call."""
    build = TargetFactory(Workspace.open_or_default(Path.cwd())).for_ref(ref).build
    variables = build.environment() | dict([assignment.split("=")] if assignment else [])
    command = [mxnet_python(), "-c", script]
    printed = subprocess.run(command, env=variables, capture_output=True, text=True).stdout
    growth = re.search(r"([\d.]+) kB", printed)
    return float(re.findall(r"([\d.]+) ms", printed)[0]), float(growth[1]) if growth else 0


def check(step: Step) -> bool:
    started = time.monotonic()
    command = [sys.executable, "-m", "mxbench", "explain", step.base, step.new, "-b", step.pattern]
    report = subprocess.check_output([*command, "--format=md"], text=True)
    seconds = time.monotonic() - started
    causes = re.findall(r"^- \*\*(\w+)\*\*", report, re.MULTILINE)
    workaround = next(iter(re.findall(r"^export (.*)", report, re.MULTILINE)), None)
    [ratio] = map(float, re.findall(r"^\| as it is \|.*\| ([\d.e+-]+) \(", report, re.MULTILINE))
    [script] = re.findall(r"```python\n(.*?)```", report, re.DOTALL)
    (before, grew_before), (after, grew) = (run_script(script, r) for r in (step.base, step.new))
    if step.cause == "leak":
        shown, told = grew > 10 * grew_before + 100, f"{grew_before} and {grew} kB a call"
    else:
        shown, told = (
            math.log(after / before) / math.log(ratio) > 0.5,
            f"ratio {after / before:.3g}",
        )
    if workaround:
        told += (
            f", and {run_script(script, step.new, workaround)[0] / before:.3g} with {workaround}"
        )
    named = step.cause in causes if step.cause else not any("onednn" in cause for cause in causes)
    right = named and shown and workaround == step.workaround
    print(f"{'right' if right else 'WRONG'}: {report.splitlines()[0].removeprefix('## ')}")
    print(f"  {causes} in {seconds:.0f} s; ratio {ratio:.3g}; its script gives {told}", flush=True)
    return right


if __name__ == "__main__":
    print(f"{sum(map(check, STEPS))} of {len(STEPS)} right")
