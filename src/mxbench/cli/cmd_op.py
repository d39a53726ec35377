"""The command that times single operators."""

from __future__ import annotations

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ..engine.setting_checks import make_settings
from ..errors import UsageError
from ..util.formats import Format
from ..workspace import Workspace
from . import options as opt

GROUP = opt.Group.MEASURE


class Pass(StrEnum):
    forward = "forward"
    backward = "backward"
    both = "both"


class Profiler(StrEnum):
    python = "python"
    native = "native"


def command(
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
        typer.Option(metavar="NAME=A,B", help="Vary an argument, `input0`, `inputs` or `threads`."),
    ] = None,
    plot: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", callback=opt._writable, help="Draw the sweep: PNG, SVG or PDF."
        ),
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
    bench: opt.Patterns = None,
    tier: opt.TierOption = opt.Tier.default,
    cases: opt.CasesFile = None,
    threads: opt.Threads = 1,
    dtype: opt.Dtype = "float32",
    ctx: opt.Ctx = "cpu",
    cuda: opt.Cuda = "",
    env: opt.Env = None,
    timeout: opt.Timeout = opt.DEFAULT_TIMEOUT,
    format: opt.FormatOption = Format.table,
    output_file: opt.OutputFile = None,
) -> None:
    """Time operators on your own inputs, on one or several builds."""
    from ..cases.op_requests import PASSES, float_type
    from ..cases.words import read_words
    from ..engine.target import TargetFactory
    from ..op import plot as sweep_plot
    from ..op import report as timings
    from ..op.job import time_operators
    from ..op.timing import Method, Misspelt
    from ..util.console import notice
    from ..util.progress import Progress

    if plot:
        sweep_plot.check(plot, has_sweep=bool(sweep))
    workspace = Workspace.open_or_default(Path.cwd())
    names, request = read_words(words or ())
    among = None
    if (cases or bench) and not (request.inputs or request.kwargs or request.training):
        among = opt.chosen_workloads(workspace, bench, tier, cases)
    elif cases or bench or not names:
        raise UsageError("Name an operator and its inputs, or choose cases with -b or --cases")
    named = workspace.source.branches if on is None else on.split(",")
    settings = make_settings(threads, float_type(dtype) if among is None else dtype, ctx, cuda, env)
    try:
        with Progress() as progress:
            results = time_operators(
                TargetFactory(workspace, settings, timeout),
                [ref.strip() for ref in named if ref.strip()],
                names,
                request,
                Method(warmup, runs, kernel_time=profiler is Profiler.native),
                progress,
                passes={None: None, Pass.both: PASSES}.get(pass_, (str(pass_),)),
                apis=apis,
                dtype=dtype,
                sweeps=sweep or (),
                among=among,
            )
    except Misspelt as error:
        entry = f"{cases}, case {error.workload.label!r}: " if cases else ""
        raise UsageError(f"{entry}{error}") from None
    if (output_file or format in (Format.json, Format.csv)) and (text := timings.warning(results)):
        notice(text)
    opt.emit(timings.render(results, format), output_file)
    if plot:
        sweep_plot.save(results, plot)
