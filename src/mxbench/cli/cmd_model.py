"""`mxbench model`."""

from pathlib import Path
from typing import Annotated

import typer

from ..options import Setup
from . import options as opt

GROUP = opt.Group.MEASURE

MODES = "imperative|hybrid|static|fused"
Inputs = Annotated[
    opt.Texts, opt.flag("NAME=SHAPE", "Such as data=8x3x224x224. Repeatable.", "--input")
]
Params = Annotated[
    Path | None, opt.flag("FILE", "A graph's weights. By default, the .params beside it.")
]
Threads = Annotated[
    str,
    opt.flag(
        "N,N|all|sweep",
        "Threads, one to a core. sweep is 1, 2, 4 and so on, up to all.",
        envvar="MXBENCH_THREADS",
    ),
]


def command(
    model: Annotated[
        str,
        typer.Argument(help="A name from the model zoo, NAME-symbol.json, or FILE.py:FUNCTION."),
    ],
    *,
    on: opt.On = None,
    inputs: Inputs = None,
    modes: Annotated[opt.Texts, opt.flag(MODES, "By default all.", "--mode")] = None,
    passes: Annotated[opt.Texts, opt.flag("forward|train", "By default both.", "--pass")] = None,
    params: Params = None,
    new_model: Annotated[
        str | None, opt.flag("MODEL", "Run this too on each build, with the same inputs.")
    ] = None,
    new_params: Annotated[Path | None, opt.flag("FILE", "The second model's weights.")] = None,
    new_env: Annotated[
        opt.Texts, opt.flag("NAME=VALUE", "Run each build with this variable too. Repeatable.")
    ] = None,
    save_cases: Annotated[
        Path | None,
        opt.flag("FILE", "Write the model's operators as a case file.", callback=opt._writable),
    ] = None,
    threshold: opt.Threshold = opt.DEFAULT_THRESHOLD_PERCENT,
    threads: Threads = "1",
    setup: Annotated[Setup, "ctx", "cuda", "env", "timeout"],
    lanes: opt.LanesOption = None,
    fail_on_regression: Annotated[
        bool, typer.Option("--fail-on-regression", help="Exit with 1 unless all match the first.")
    ] = False,
    show_all: opt.ShowAll = False,
    output: opt.Output,
) -> None:
    """Time a whole model on builds, each against the first, and show where the time goes."""
    from ..model import report
    from ..model.request import ModelRequest, read_inputs
    from ..model.sides import Variants, sides
    from ..model.timing import measure_model
    from ..util.console import notice
    from ..util.progress import Progress

    request = ModelRequest.read(model, read_inputs(inputs or ()), modes or (), passes or (), params)
    workspace, variants = opt.here(), Variants(threads, new_env, new_model, new_params)
    chosen = sides(workspace, opt.refs(workspace, on), request, setup, variants)
    with Progress() as progress:
        results = measure_model(chosen, progress, threshold / 100, lanes, save_cases)
    objection = report.objection(results) if fail_on_regression else None
    if objection:
        notice(objection)
    output.emit(report.render(results, output.format, report.about(chosen, results), show_all))
    if objection:
        raise typer.Exit(1)
