"""`mxbench explain`."""

from typing import Annotated

import typer

from ..errors import UsageError
from ..options import Setup
from . import options as opt
from .cmd_model import MODES, Inputs, Params

GROUP = opt.Group.FIND_CAUSES


def command(
    base: opt.Ref,
    new: opt.Ref,
    *,
    selection: opt.AnyCases,
    model: Annotated[
        str | None, opt.flag("MODEL", "A model, as `mxbench model` takes it.", "--model")
    ] = None,
    inputs: Inputs = None,
    modes: Annotated[opt.Texts, opt.flag(MODES, "By default hybrid.", "--mode")] = None,
    passes: Annotated[opt.Texts, opt.flag("forward|train", "By default forward.", "--pass")] = None,
    params: Params = None,
    repo: opt.Repo = None,
    perf: Annotated[
        bool, typer.Option(help="List the hot functions, if perf is installed.")
    ] = True,
    save: opt.Save = False,
    machine: opt.MachineOption = None,
    threshold: opt.Threshold = opt.DEFAULT_THRESHOLD_PERCENT,
    setup: Setup,
    lanes: opt.LanesOption = None,
    output: opt.Output,
) -> None:
    """Find by experiment why a case's speed changed. `--format md` is a bug report."""
    from ..explain.request import ExplainRequest, model_workloads
    from ..model.request import read_inputs
    from ..util.progress import Progress

    if bool(model) == bool(selection.bench or selection.cases):
        raise UsageError("Say what to explain: cases with -b or --cases, or else one --model")
    if not model and (inputs or modes or passes or params):
        raise UsageError("--input, --mode, --pass and --params go with --model")
    factory = setup.factory(opt.here(stores=save))
    workloads = (
        model_workloads(model, read_inputs(inputs or ()), modes or (), passes or (), params)
        if model
        else selection.workloads(factory.workspace)
    )
    request = ExplainRequest(factory, base, new, workloads, repo, save, machine)
    with Progress() as progress:
        found = request.explain(progress, threshold / 100, perf, lanes)
    output.emit(request.render(found, output.format))
    if save:
        request.store(found)
