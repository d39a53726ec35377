"""`mxbench explain`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from ..errors import UsageError
from ..util.formats import Format
from ..workspace import Workspace
from . import options as opt

GROUP = opt.Group.FIND_CAUSES

Model = Annotated[
    str | None,
    typer.Option("--model", metavar="MODEL", help="A model, as `mxbench model` takes it."),
]
Inputs = Annotated[
    list[str] | None,
    typer.Option("--input", metavar="NAME=SHAPE", help="An input of the model. Repeatable."),
]
Modes = Annotated[
    list[str] | None,
    typer.Option("--mode", metavar="imperative|hybrid|static|fused", help="By default hybrid."),
]
Passes = Annotated[
    list[str] | None, typer.Option("--pass", metavar="forward|train", help="By default forward.")
]
Params = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="A graph's weights; by default the .params beside it."),
]
Perf = Annotated[bool, typer.Option(help="List the hot functions, if perf is installed.")]
Save = Annotated[bool, typer.Option("--save", help="Store the causes and suspects for the site.")]


def command(
    base: opt.Ref,
    new: opt.Ref,
    bench: opt.Patterns = None,
    tier: opt.TierOption = opt.Tier.default,
    cases: opt.CasesFile = None,
    model: Model = None,
    inputs: Inputs = None,
    modes: Modes = None,
    passes: Passes = None,
    params: Params = None,
    repo: opt.Repo = None,
    perf: Perf = True,
    save: Save = False,
    machine: opt.MachineOption = None,
    threshold: opt.Threshold = opt.DEFAULT_THRESHOLD_PERCENT,
    threads: opt.Threads = 1,
    dtype: opt.Dtype = "float32",
    ctx: opt.Ctx = "cpu",
    cuda: opt.Cuda = "",
    env: opt.Env = None,
    timeout: opt.Timeout = opt.DEFAULT_TIMEOUT,
    lanes: opt.LanesOption = None,
    format: opt.FormatOption = Format.table,
    output_file: opt.OutputFile = None,
) -> None:
    """Find by experiment why a case's speed changed. `--format md` is a bug report."""
    from ..engine.setting_checks import make_settings
    from ..engine.target import TargetFactory
    from ..explain.request import ExplainRequest, model_workloads
    from ..model.request import read_inputs
    from ..util.progress import Progress

    if bool(model) == bool(bench or cases):
        raise UsageError("Say what to explain: cases with -b or --cases, or else one --model")
    if not model and (inputs or modes or passes or params):
        raise UsageError("--input, --mode, --pass and --params go with --model")
    workspace = (Workspace.open if save else Workspace.open_or_default)(Path.cwd())
    factory = TargetFactory(workspace, make_settings(threads, dtype, ctx, cuda, env or ()), timeout)
    workloads = (
        model_workloads(model, read_inputs(inputs or ()), modes or (), passes or (), params)
        if model
        else opt.chosen_workloads(workspace, bench, tier, cases)
    )
    request = ExplainRequest(factory, base, new, workloads, repo, save, machine)
    with Progress() as progress:
        found = request.explain(progress, threshold / 100, perf, lanes)
    opt.emit(request.render(found, format), output_file)
    if save:
        request.store(found)
