"""A short script that times a case with MXNet and NumPy alone."""

from __future__ import annotations

import re
from collections.abc import Mapping

from ...suite.core.declare.workload import Workload
from ...suite.core.models.model import ModelWorkload
from ...suite.core.operators.workload import OperatorWorkload
from ...suite.core.worker.settings import Settings
from .model_script import model_lines, own_file
from .operator_script import operator_lines
from .python_source import Definitions, NoScript, literal

__all__ = ["NoScript", "own_file", "printed_figures", "script"]

_MOST_LINES = 150
# Of many short batches, some have the core to themselves.
_BATCH_SECONDS, _SECONDS, _LEAST_BATCHES = 0.002, 0.4, 10
# A script that shows a leak keeps every output.
_MOST_LEAKING_CALLS = 100
_PRINTED = re.compile(r"([\d.]+) ms per call(?:, ([\d.]+) kB more memory with each)?$")


def script(
    workload: Workload,
    settings: Settings,
    variables: Mapping[str, str],
    seconds: float,
    leaks: bool = False,
) -> str:
    """`seconds` is a call's time on the slower build. Raises `NoScript`."""
    definitions = Definitions()
    if isinstance(workload, OperatorWorkload):
        preparation, call = operator_lines(workload, settings.dtype, definitions)
    elif isinstance(workload, ModelWorkload):
        preparation, call = model_lines(workload, definitions)
    else:
        raise NoScript("it runs code of the suite's own")
    calls = 1 if leaks else max(1, round(_BATCH_SECONDS / seconds))
    batches = max(_LEAST_BATCHES, round(round(_SECONDS / (calls * seconds)), -1))
    batches = min(batches, _MOST_LEAKING_CALLS) if leaks else batches
    imports = ["import os", *["import resource"] * leaks, "import timeit", *definitions.imports]
    device = [] if settings.ctx == "cpu" else [f"mx.{settings.ctx}.__enter__()"]
    blocks = [
        sorted(imports),
        [*_environment(variables, settings.threads), "import mxnet as mx", "import numpy"],
        *([block] for block in definitions.blocks),
        [*device, "rng = numpy.random.default_rng(0)", *preparation],
        ["def call():", *(f"    {line}" for line in call), "    mx.nd.waitall()"],
        _timing(calls, batches, leaks),
    ]
    text = "\n\n".join("\n".join(block) for block in blocks) + "\n"
    if text.count("\n") > _MOST_LINES:
        raise NoScript(f"it would take over {_MOST_LINES} lines")
    return text


def printed_figures(output: str) -> tuple[float, float | None] | None:
    """The seconds per call that a script printed, and the bytes that each call added, if told."""
    found = _PRINTED.search(output.strip())
    if not found:
        return None
    return float(found[1]) / 1e3, float(found[2]) * 1e3 if found[2] else None


def _environment(variables: Mapping[str, str], threads: int) -> list[str]:
    return [
        *(f"os.environ[{literal(name)}] = {literal(value)}" for name, value in variables.items()),
        # Waking the engine's thread on another core would add tens of microseconds to a call.
        f"os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-{threads}:])",
    ]


def _timing(calls: int, batches: int, leaks: bool) -> list[str]:
    timing = f"seconds = min(timeit.repeat(call, number={calls}, repeat={batches})) / {calls}"
    report = "MXNet {mx.__version__}: {seconds * 1000:.4f} ms per call"
    if not leaks:
        return [timing, f'print(f"{report}")']
    resident = "resource.getrusage(resource.RUSAGE_SELF).ru_maxrss"
    return [
        timing,
        f"before = {resident}",
        f"timeit.timeit(call, number={calls * batches})",
        f"growth = ({resident} - before) * 1.024 / {calls * batches}",
        f'print(f"{report}, {{growth:.1f}} kB more memory with each")',
    ]
