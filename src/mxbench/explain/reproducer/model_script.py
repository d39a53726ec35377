"""The part of a script that prepares a model's call."""

from __future__ import annotations

import os
from pathlib import Path

from ...suite.core.declare.workload import Workload
from ...suite.core.models.model import ModelWorkload
from ...suite.core.models.sources import FunctionFile, GraphFile, SuiteFunction, Zoo
from .arrays import array_lines
from .operator_script import head_lines
from .python_source import Definitions, NoScript, literal

_HYBRIDIZE = {
    "imperative": [],
    "hybrid": ["net.hybridize()"],
    "static": ["net.hybridize(static_alloc=True, static_shape=True)"],
    "fused": [
        "net.hybridize()",
        "net(*inputs)",
        'if mx.__version__ >= "2":',
        '    backend = "ONEDNN" if "ONEDNN" in mx.runtime.Features() else "MKLDNN"',
        "    flags = dict(clear=True, static_alloc=True, static_shape=True)",
        "    net.optimize_for(*inputs, backend=backend, **flags)",
        "    run = lambda: net(*inputs)",
        "else:",
        "    variables, symbol = net._cached_graph",
        "    given = {variable.name: x for variable, x in zip(variables, inputs)}",
        "    given.update({p.name: p.data() for p in net.collect_params().values()})",
        '    run = symbol.bind(mx.cpu(), given, aux_states=given, grad_req="null").forward',
    ],
}
_GLUONS_ARRAYS = [
    "# Gluon takes mx.nd arrays on 1.x, and mx.np arrays on 2.x.",
    'if mx.__version__ >= "2":',
    "    mx.npx.set_np()",
]
_ARRAYS_IN_USE = 'arrays = mx.np if hasattr(mx, "npx") and mx.npx.is_np_array() else mx.nd'


def own_file(workload: Workload) -> Path | None:
    """The user's file that a script reads. It runs in that folder, and so names no path."""
    source = workload.source if isinstance(workload, ModelWorkload) else None
    return Path(source.path) if isinstance(source, FunctionFile | GraphFile) else None


def model_lines(workload: ModelWorkload, definitions: Definitions) -> tuple[list[str], list[str]]:
    """The lines that prepare the call, and those of the call."""
    lines = [*_network(workload, definitions), _ARRAYS_IN_USE]
    names = [f"x{place}" for place in range(len(workload.inputs))]
    for name, tensor in zip(names, workload.inputs.values(), strict=True):
        lines += array_lines(name, tensor, "arrays", "float32", definitions)
    lines += [f"inputs = [{', '.join(names)}]"] if names else _returned_inputs(workload)
    lines += _HYBRIDIZE[workload.mode]
    if workload.mode == "fused":
        return lines, ["run()"]
    if workload.pass_ != "train":
        return lines, ["net(*inputs)"]
    lines += ["result = net(*inputs)", *head_lines("arrays")]
    lines += ['trainer = mx.gluon.Trainer(net.collect_params(), "sgd", {"learning_rate": 0})']
    return lines, [
        "with mx.autograd.record():",
        "    result = net(*inputs)",
        "mx.autograd.backward(floats(result), gradients)",
        "trainer.step(1, ignore_stale_grad=True)",
    ]


def _network(workload: ModelWorkload, definitions: Definitions) -> list[str]:
    match workload.source:
        case Zoo(name):
            made = [f"net = mx.gluon.model_zoo.vision.get_model({literal(name)})"]
        case SuiteFunction(function):
            made = _unpacked(f"{definitions.name_of(function)}()", workload)
        case FunctionFile(path, name):
            definitions.imports.append("import runpy")
            call = f"runpy.run_path({literal(Path(path).name)})[{literal(name)}]()"
            made = _unpacked(call, workload)
        case GraphFile(path, params):
            return _graph(Path(path), params, workload)
        case _:
            raise NoScript("its model comes from a source that only the suite can read")
    return [*_GLUONS_ARRAYS, *made, "net.initialize()"]


def _unpacked(call: str, workload: ModelWorkload) -> list[str]:
    if workload.inputs and isinstance(workload.source, SuiteFunction):
        return [f"net = {call}"]
    return [f"made = {call}", "net, *given = made if isinstance(made, (list, tuple)) else [made]"]


def _returned_inputs(workload: ModelWorkload) -> list[str]:
    if isinstance(workload.source, GraphFile):
        raise NoScript("it needs the graph's inputs, which --input gives")
    return [
        "if isinstance(given[0], (list, tuple)) and not isinstance(given[0][0], int):",
        "    given = given[0]",
        "given = [rng.uniform(-1, 1, x) if isinstance(x, (list, tuple)) else x for x in given]",
        "inputs = [arrays.array(x.tolist()) if type(x) is numpy.ndarray else x for x in given]",
    ]


def _graph(path: Path, params: str | None, workload: ModelWorkload) -> list[str]:
    if workload.mode == "imperative":
        raise NoScript("MXNet has no way of its own to run an exported graph node by node")
    weights = params and os.path.relpath(params, path.parent)
    arguments = ", ".join(map(literal, (path.name, list(workload.inputs), weights)))
    return [
        'if hasattr(mx, "npx"):',
        "    mx.npx.reset_np()",
        f"net = mx.gluon.SymbolBlock.imports({arguments})",
        *([] if params else ["net.initialize()"]),
    ]
