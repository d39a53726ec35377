"""A network's graph as single operator calls, each with the shapes that it meets."""

from __future__ import annotations

import ctypes
import importlib
import inspect
import json
from collections.abc import Callable, Mapping
from typing import Any

from ..operators.call import flatten
from ..tensor import Shape
from ..worker import runtime
from .graph_file import Graph, ShapedGraph
from .network import Network, array_api


def shaped_graph(network: Network) -> ShapedGraph:
    """Of a `SymbolBlock`, or of a hybridized block that has been called."""
    if not getattr(network.block, "_cached_graph", None):
        raise runtime.Unsupported("the model is no HybridBlock, so it has no graph")
    arrays = _variables(network)
    shapes = {name: array.shape for name, array in arrays.items()}
    return shaped(network.block._cached_graph[1], shapes, {n: a.dtype for n, a in arrays.items()})


def shaped(symbol: Any, shapes: Mapping[str, Shape], types: Mapping[str, Any]) -> ShapedGraph:
    """`shapes` and `types` are those of the symbol's variables."""
    import numpy

    symbol = symbol.as_nd_ndarray() if hasattr(symbol, "as_nd_ndarray") else symbol
    everything = runtime.mxnet().sym.Group([symbol, symbol.get_internals()])
    graph, names = Graph(json.loads(everything.tojson())), symbol.list_inputs()
    sizes = everything.infer_shape_partial(**{name: shapes[name] for name in names})[1]
    kinds = everything.infer_type(**{name: types[name] for name in names})[1]
    return ShapedGraph(
        graph.nodes,
        graph.heads[: len(symbol.list_outputs())],
        {e: shape for e, shape in zip(graph.heads, sizes or (), strict=False) if is_known(shape)},
        {e: numpy.dtype(kind).name for e, kind in zip(graph.heads, kinds or (), strict=False)},
    )


def node_by_node(network: Network) -> Callable[..., Any]:
    """A function that calls each operator from Python, as imperative code would."""
    graph = shaped_graph(network)
    if any(node.has_subgraph for node in graph.nodes):
        raise runtime.Unsupported(
            "a graph that is fused, or has control flow, runs only as a whole"
        )
    invoke = importlib.import_module("mxnet._ctypes.ndarray")._imperative_invoke
    # Later builds also ask whether to give NumPy-like arrays, and whether to give a list.
    flags = (array_api() == "np", False)[: len(inspect.signature(invoke).parameters) - 5]
    last_reader = {s: place for place, node in enumerate(graph.nodes) for s, _ in node.inputs}
    for head, _ in graph.heads:
        last_reader.pop(head, None)
    steps = []
    for place, node in enumerate(graph.nodes):
        if node.op != "null":
            arguments = graph.arguments(place)
            call = operator_handle(node.op), list(arguments), list(arguments.values())
            finished = {source for source, _ in node.inputs if last_reader.get(source) == place}
            steps.append((place, node.inputs, *call, finished))
    variables = {place: node.name for place, node in enumerate(graph.nodes) if node.op == "null"}
    arrays = _variables(network)

    def forward(*_: Any) -> list[Any]:
        values = {place: [arrays[name]] for place, name in variables.items()}
        for place, entries, handle, keys, texts, finished in steps:
            operands = [values[source][output] for source, output in entries]
            result = invoke(handle, operands, keys, texts, None, *flags)
            values[place] = result if isinstance(result, list) else [result]
            for source in finished:
                del values[source]
        return [values[head][output] for head, output in graph.heads]

    return forward


def operator_handle(name: str) -> int | None:
    """None if the build has no operator of that name."""
    handle = ctypes.c_void_p()
    runtime.mxnet().base._LIB.NNGetOpHandle(name.encode(), ctypes.byref(handle))
    return handle.value


def is_known(shape: Shape | None) -> bool:
    if array_api() == "np":
        return shape is not None and -1 not in shape
    return bool(shape) and min(shape or ()) > 0


def _variables(network: Network) -> dict[str, Any]:
    names = [variable.name for variable in network.block._cached_graph[0]]
    arrays = dict(zip(names, flatten(network.inputs), strict=True))
    return arrays | {parameter.var().name: parameter.data() for parameter in network.parameters}
