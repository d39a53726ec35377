"""`mxbench model`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from ..util.formats import Format
from ..workspace import Workspace
from . import options as opt

GROUP = opt.Group.MEASURE


def command(
    model: Annotated[
        str,
        typer.Argument(help="A name from the model zoo, NAME-symbol.json, or FILE.py:FUNCTION."),
    ],
    on: Annotated[
        str | None,
        typer.Option(
            metavar="REF,REF",
            help="The builds, each judged against the first; by default the tips.",
        ),
    ] = None,
    inputs: Annotated[
        list[str] | None,
        typer.Option("--input", metavar="NAME=SHAPE", help="Such as data=8x3x224x224. Repeatable."),
    ] = None,
    modes: Annotated[
        list[str] | None,
        typer.Option("--mode", metavar="imperative|hybrid|static|fused", help="By default all."),
    ] = None,
    passes: Annotated[
        list[str] | None, typer.Option("--pass", metavar="forward|train", help="By default both.")
    ] = None,
    params: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A graph's weights; by default the .params beside it."),
    ] = None,
    save_cases: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            callback=opt._writable,
            help="Write the model's operators, at their shapes, as a case file.",
        ),
    ] = None,
    threshold: opt.Threshold = opt.DEFAULT_THRESHOLD_PERCENT,
    threads: opt.Threads = 1,
    ctx: opt.Ctx = "cpu",
    cuda: opt.Cuda = "",
    env: opt.Env = None,
    timeout: opt.Timeout = opt.DEFAULT_TIMEOUT,
    lanes: opt.LanesOption = None,
    fail_on_regression: opt.FailOnRegression = False,
    show_all: opt.ShowAll = False,
    format: opt.FormatOption = Format.table,
    output_file: opt.OutputFile = None,
) -> None:
    """Time a whole model on several builds, and show which operators its time goes to."""
    from ..engine.setting_checks import make_settings
    from ..engine.target import TargetFactory
    from ..model import report as model_report
    from ..model.request import ModelRequest, read_inputs
    from ..model.timing import measure_model
    from ..util.progress import Progress

    request = ModelRequest.read(model, read_inputs(inputs or ()), modes or (), passes or (), params)
    workspace = Workspace.open_or_default(Path.cwd())
    factory = TargetFactory(workspace, make_settings(threads, "float32", ctx, cuda, env), timeout)
    refs = workspace.source.branches if on is None else on.split(",")
    targets = [factory.for_ref(ref.strip()) for ref in refs if ref.strip()]
    with Progress() as progress:
        results = measure_model(targets, request, progress, threshold / 100, lanes, save_cases)
    about = f"{request.describe()}, {factory.settings.describe()}"
    opt.emit(model_report.render(results, format, about, show_all), output_file)
    if fail_on_regression and any(result.is_regression for result in results):
        raise typer.Exit(1)
