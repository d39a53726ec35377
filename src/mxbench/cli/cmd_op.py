"""`mxbench op`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from ..options import Setup
from . import options as opt

GROUP = opt.Group.MEASURE


def command(
    words: Annotated[
        opt.Texts,
        typer.Argument(
            metavar="NAME [SHAPE] [ARGUMENT=VALUE]",
            help="Such as: nd.argmax 1024x1024 axis=0. With no inputs, the suite's are used.",
        ),
    ] = None,
    *,
    on: opt.On = None,
    sweep: Annotated[
        opt.Texts,
        opt.flag("NAME=A,B", "Vary an argument, input0, all inputs or threads. Repeat for a grid."),
    ] = None,
    plot: Annotated[
        Path | None, opt.flag("FILE", "Draw the sweep: PNG, SVG or PDF.", callback=opt._writable)
    ] = None,
    pass_: Annotated[
        Literal["forward", "backward", "both"] | None,
        opt.flag(
            "forward|backward|both", "By default, backward too if the suite has it.", "--pass"
        ),
    ] = None,
    apis: Annotated[
        bool, typer.Option("--apis", help="Time nd, np, npx and plain NumPy side by side.")
    ] = False,
    profiler: Annotated[
        Literal["python", "native"], opt.flag("python|native", "native adds the kernels' own time.")
    ] = "python",
    warmup: Annotated[
        int | None, opt.flag("N", "Untimed calls in each process. By default, until it is warm.")
    ] = None,
    runs: Annotated[int | None, opt.flag("N", "Timed calls, over all processes.")] = None,
    selection: opt.AnyCases,
    setup: Setup,
    output: opt.Output,
) -> None:
    """Time operators on your own inputs, on one or several builds.

    For your own inputs, --dtype may also be a type of whole numbers.
    """
    from ..cases.op_requests import PASSES
    from ..cases.words import read_words
    from ..op import plot as sweep_plot
    from ..op import report
    from ..op.job import Asked, time_operators
    from ..op.timing import Method
    from ..util.progress import Progress

    if plot:
        sweep_plot.check(plot, has_sweep=bool(sweep))
    workspace = opt.here()
    passes = PASSES if pass_ == "both" else [pass_] if pass_ else None
    asked = Asked(*read_words(words or ()), passes, apis, sweep or (), selection)
    method = Method(warmup, runs, kernel_time=profiler == "native")
    with Progress() as progress:
        results = time_operators(workspace, opt.refs(workspace, on), asked, setup, method, progress)
    output.emit(report.render(results, output.format), report.warning(results))
    if plot:
        sweep_plot.save(results, plot)
