"""A probe that says each operator call of a model's graph as an entry of a case file."""

from __future__ import annotations

import ast
import json
import re
from typing import Any

from ..models.call import ModelCall
from ..models.graph_file import ShapedGraph
from ..models.graph_steps import shaped_graph
from ..models.indices import span_at
from ..operators import spelling
from ..worker import runtime

# These steer other libraries or hold calibration, and not every build knows them.
_DISPENSABLE = re.compile(r"cudnn_\w+|\w+_calib_range|workspace|ctx")
_NUMPY_OPERATOR = re.compile(r"_np[ix]?_(?P<reversed>r(?=\w+_scalar))?(?P<name>\w+?)(_scalar)?")
_JOINING = ("concatenate", "stack")
_POSITIVE = {("batchnorm", 4), ("log", 0), ("sqrt", 0), ("rsqrt", 0), ("power", 0)}


def operator_calls(call: ModelCall) -> dict[str, list[Any]]:
    """The different `cases`, and the operators whose shapes only running the graph tells."""
    graph = shaped_graph(call.network)
    cases, unshaped = {}, []
    for place, node in enumerate(graph.nodes):
        if node.op == "null":
            continue
        if all(entry in graph.shapes for entry in [*node.inputs, (place, 0)]):
            case = _case(graph, place)
            cases[json.dumps(case, sort_keys=True)] = case
        else:
            unshaped.append(node.op)
    return {"cases": list(cases.values()), "unshaped": unshaped}


def _case(graph: ShapedGraph, place: int) -> dict[str, Any]:
    node = graph.nodes[place]
    inputs: list[Any] = [_input(graph, place, slot) for slot in range(len(node.inputs))]
    kwargs = {
        name: _value(text)
        for name, text in graph.arguments(place).items()
        if text != "None" and not _DISPENSABLE.fullmatch(name)
    }
    if found := _NUMPY_OPERATOR.fullmatch(node.op):
        name = found["name"]
        path = f"{'np' if hasattr(runtime.mxnet().np, name) else 'npx'}.{name}"
        if "scalar" in kwargs:
            inputs.insert(0 if found["reversed"] else 1, {"value": kwargs["scalar"]})
        elif name in _JOINING:
            inputs = [{"value": {"list": inputs}}]
            kwargs.setdefault("axis", kwargs.get("dim", 0))
        elif name == "reshape":
            kwargs = {"newshape": list(graph.shapes[place, 0])}
        kwargs = _accepted(path, kwargs)
    elif node.op.startswith("_contrib_"):
        path = f"nd.contrib.{node.op.removeprefix('_contrib_')}"
    else:
        path = f"nd.{'_internal.' * node.op.startswith('_')}{node.op}"
    named = {f"input{slot}": value for slot, value in enumerate(inputs)}
    return {"operator": path, "inputs": named, "kwargs": kwargs}


def _input(graph: ShapedGraph, place: int, slot: int) -> list[int] | dict[str, Any]:
    node = graph.nodes[place]
    entry = node.inputs[slot]
    fields: dict[str, Any] = {}
    if (dtype := graph.types.get(entry, "float32")) != "float32":
        fields["dtype"] = dtype
    if span := span_at(graph, place, slot):
        fields |= {"range": (span.low, span.high), "integer": True}
    elif (node.kind, slot) in _POSITIVE:
        fields["range"] = 0.5, 1.5
    shape = list(graph.shapes[entry])
    return {"shape": shape, **fields} if fields else shape


def _value(text: str) -> Any:
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return text


def _accepted(path: str, kwargs: dict[str, Any]) -> dict[str, Any]:
    """The function of `mx.np` takes fewer arguments than the operator behind it."""
    try:
        names = {parameter.name for parameter in spelling.parameters(runtime.resolve(path))}
    except runtime.Unsupported:
        return kwargs
    return {name: value for name, value in kwargs.items() if name in names}
