"""The command that times single operators."""

from __future__ import annotations

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ..errors import UsageError
from ..reports.formats import Format
from ..selection import all_tasks
from ..settings import make_settings
from ..workspace import Workspace
from .options import (
    DEFAULT_TIMEOUT,
    CasesFile,
    Ctx,
    Cuda,
    Dtype,
    FormatOption,
    OutputFile,
    Patterns,
    Threads,
    Tier,
    TierOption,
    Timeout,
    chosen_tasks,
    emit,
)


class Pass(StrEnum):
    forward = "forward"
    backward = "backward"
    both = "both"


class Profiler(StrEnum):
    python = "python"
    native = "native"


def op(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="NAME... [SHAPE]... [ARGUMENT=VALUE]...",
            help="Such as: nd.argmax 1024x1024 axis=0. With no inputs, the suite's are used.",
        ),
    ] = None,
    on: Annotated[
        str | None, typer.Option(metavar="REF,REF", help="The builds; by default the branch tips.")
    ] = None,
    sweep: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=A,B", help="Vary an argument, `input0` or all `inputs`."),
    ] = None,
    pass_: Annotated[
        Pass | None,
        typer.Option(
            "--pass",
            case_sensitive=False,
            help="By default forward, and backward if the suite times it.",
        ),
    ] = None,
    apis: Annotated[
        bool, typer.Option("--apis", help="Time nd, np, npx and plain NumPy side by side.")
    ] = False,
    profiler: Annotated[
        Profiler, typer.Option(case_sensitive=False, help="native adds the kernels' own time.")
    ] = Profiler.python,
    warmup: Annotated[int | None, typer.Option(help="Untimed calls in each process.")] = None,
    runs: Annotated[int | None, typer.Option(help="Timed calls, over all processes.")] = None,
    bench: Patterns = None,
    tier: TierOption = Tier.default,
    cases: CasesFile = None,
    threads: Threads = 1,
    dtype: Dtype = "float32",
    ctx: Ctx = "cpu",
    cuda: Cuda = "",
    timeout: Timeout = DEFAULT_TIMEOUT,
    format: FormatOption = Format.table,
    output_file: OutputFile = None,
) -> None:
    """Time operators on your own inputs, on one or several builds."""
    from ..bench import Bench
    from ..progress import Progress
    from ..reports import timings
    from ..workbench import jobs
    from ..workbench.timing import Method, Misspelt, time_groups
    from ..workbench.words import read_words, swept

    workspace = Workspace.open_or_default(Path.cwd())
    suite = all_tasks(workspace.suite_dir)
    names, request = read_words(words or ())
    passes = {None: None, Pass.both: jobs.PASSES}.get(pass_, (str(pass_),))
    points: dict[str, dict[str, str]] = {}
    if names and not (cases or bench):
        tasks = []
        for point, variant in swept(request, sweep or ()):
            found = jobs.tasks_for(names, jobs.with_dtype(variant, dtype), passes, suite)
            points |= {task.label: point for task in found if point}
            tasks += found
        dtype = jobs.float_type(dtype)
    elif (cases or bench) and not (request.inputs or request.kwargs or sweep):
        tasks = jobs.narrowed(chosen_tasks(workspace, bench, tier, cases), names, passes, suite)
    else:
        raise UsageError("Name an operator and its inputs, or choose cases with -b or --cases")
    groups = [jobs.in_every_api(task, suite) if apis else [task] for task in tasks]
    named = workspace.source.branches if on is None else on.split(",")
    refs = [ref.strip() for ref in named if ref.strip()]
    place = Bench(workspace, make_settings(threads, dtype, ctx, cuda), timeout)
    method = Method(warmup, runs, kernel_time=profiler is Profiler.native)
    try:
        with Progress() as progress:
            results = time_groups(place, refs, groups, method, progress)
    except Misspelt as error:
        entry = f"{cases}, case {error.task.label!r}: " if cases else ""
        raise UsageError(f"{entry}{error}") from None
    emit(timings.render(results, format, points), output_file)
