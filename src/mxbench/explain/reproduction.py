"""Writes a case's script and runs it on both builds, so that a report tells what it prints."""

from __future__ import annotations

import math
import subprocess
from pathlib import Path

from ..builds.privacy import without_home
from ..engine.environment import changes_speed, process_environment
from ..engine.target import Target
from ..util import process
from ..util.formats import duration, size
from . import reproducer
from .explanation import Explanation
from .readings import Pair
from .report import Block, Code

_START_SECONDS = 120.0
# The builds don't take turns here, so a run that misses the step gets another try.
_TRIES = 2


class ScriptFailed(Exception):
    pass


def reproduce(found: Explanation, targets: Pair[Target], labels: Pair[str]) -> list[Block]:
    """The script and how it fared, or why there is none."""
    compared = found.comparison
    assert compared.base_seconds and compared.new_seconds and compared.ratio
    leaks = any(cause.cause == "leak" for cause in found.causes)
    slowest = max(compared.base_seconds, compared.new_seconds)
    file = reproducer.own_file(found.workload)
    folder = file and file.parent
    try:
        script = reproducer.script(
            found.workload, targets.new.settings, _variables(targets.new), slowest, leaks
        )
        for _ in range(_TRIES):
            runs = [run_script(script, target, 100 * slowest, folder) for target in targets]
            has_step = compared.verdict in ("slower", "faster")
            shows_step = not has_step or math.log(runs[1][0] / runs[0][0], compared.ratio) > 0.5
            if shows_step:
                break
    except (reproducer.NoScript, ScriptFailed) as reason:
        return [f"There is no script for this case: {reason}."]
    printed = ", and ".join(
        f"{duration(seconds)}{'' if growth is None else f' and {size(round(growth))}'} on {label}"
        for (seconds, growth), label in zip(runs, labels, strict=True)
    )
    caveat = "" if shows_step else " That is less of a step than the builds showed in turns."
    if compared.clock == "cpu":
        caveat += " The script goes by wall time, which other work on this machine stretched."
    place = f" beside {file.name}" if file else ""
    return [Code("python", script), f"Run here{place}, it gave for each call {printed}.{caveat}"]


def _variables(target: Target) -> dict[str, str]:
    """Those that set a measuring process apart from any other."""
    asked = dict(target.settings.variables)
    variables = process_environment(target.build, target.settings)
    return {name: variables[name] for name in variables if changes_speed(name) or name in asked}


def run_script(
    script: str, target: Target, seconds: float = 0, folder: Path | None = None
) -> tuple[float, float | None]:
    """The seconds and the growth in bytes that it prints. `seconds` is how long it should take."""
    try:
        done = subprocess.run(
            process.dying_with_parent([target.build.interpreter, "-P", "-c", script]),
            env=process_environment(target.build, target.settings),
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_START_SECONDS + seconds,
        )
    except subprocess.TimeoutExpired:
        raise ScriptFailed(f"the one that was written hung on {target.label}") from None
    # Some builds crash while Python shuts down, after all is printed.
    figures = reproducer.printed_figures(done.stdout)
    if not figures:
        complaint = without_home(process.tail(done.stderr, 1))[:200]
        raise ScriptFailed(f"the one that was written failed on {target.label} ({complaint})")
    return figures
