"""Makes a network of an exported graph: finds its inputs, and every shape and weight."""

from __future__ import annotations

import contextlib
import functools
import json
import math
import re
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..declare import inputs
from ..tensor import Shape, Tensor
from ..worker import runtime
from ..worker.free_memory import require_free
from . import graph_steps, indices, weights
from .graph_file import Graph, read_graph
from .network import Network
from .saved_weights import BadInput, read_params

# A weight, its gradient, and its copy in oneDNN's layout.
_COPIES, _BYTES_PER_ELEMENT = 3, 4


@dataclass
class GraphNetwork(Network):
    def in_mode(self, mode: str) -> Callable[..., Any]:
        # A `SymbolBlock` runs its graph as a whole even if it is not hybridized.
        return graph_steps.node_by_node(self) if mode == "imperative" else super().in_mode(mode)


def load(path: Path, params: str | None, given: Mapping[str, Tensor]) -> GraphNetwork:
    mx, graph = runtime.mxnet(), read_graph(path)
    symbol = _symbol(graph, given)
    from_file = read_params(Path(params), symbol.list_inputs()) if params else {}
    saved = {name: weight.values for name, weight in from_file.items()}
    storages = graph.storages | {
        n: w.storage for n, w in from_file.items() if w.storage != "default"
    }
    shapes = _shapes(symbol, {name: tensor.shape for name, tensor in given.items()}, saved)
    require_free(_COPIES * _BYTES_PER_ELEMENT * sum(map(math.prod, shapes.values())))
    types = _types(symbol, given, saved)
    spans = indices.spans(graph_steps.shaped(symbol, shapes, types), saved)
    # A graph does not mark its inputs. The first variable that no file fills is one.
    unsaved = [name for name in symbol.list_arguments() if name not in saved]
    names = [name for name in unsaved if _is_label(name) or name in spans]
    names = list(dict.fromkeys([*(given or unsaved[:1]), *names]))
    api = "np" if graph.uses_numpy else "nd"
    variables = [mx.sym.var(name, dtype=types[name]) for name in names]
    if graph.uses_numpy:
        symbol, variables = symbol.as_np_ndarray(), [v.as_np_ndarray() for v in variables]
    block = mx.gluon.SymbolBlock(symbol, variables)
    sparse = storages.keys() | graph.sparse_gradients
    for name, parameter in block.collect_params().items():
        parameter.shape, parameter.dtype = shapes[name], types[name]
        if name in saved:
            weights.fill(parameter, lambda shape, name=name: saved.pop(name))  # type: ignore[misc]
        else:
            weights.fill(parameter, functools.partial(weights.values_for, name))
        if name in sparse:
            weights.make_sparse(parameter, storages.get(name, "default"))
    tensors = {}
    for name in names:
        tensor = given.get(name, Tensor(*shapes[name]))
        tensor = tensor.but(dtype=types[name], storage=tensor.storage or storages.get(name))
        tensors[name] = spans[name].fit(tensor) if name in spans else tensor
    arrays = [
        inputs.to_array(api, tensor, inputs.values_of(tensor, seed))
        for seed, tensor in enumerate(tensors.values())
    ]
    return GraphNetwork(block, arrays, tensors, trainable=not graph.is_fused)


def _symbol(graph: Graph, given: Mapping[str, Tensor]) -> Any:
    mx = runtime.mxnet()
    if lacking := [op for op in graph.operators if not graph_steps.operator_handle(op)]:
        raise runtime.Unsupported(f"this build has no operator {', '.join(lacking)}")
    if graph.uses_numpy and not hasattr(mx, "npx"):
        raise runtime.Unsupported("the graph was saved in NumPy mode, which needs MXNet 1.6")
    runtime.use_api("np" if graph.uses_numpy else "nd")
    for entry in graph.document["nodes"]:
        for key in entry.keys() & {"attr", "attrs"}:
            # Gluon refuses a variable that is declared sparse, and takes an array that is.
            entry[key].pop("__storage_type__", None)
            if entry["op"] == "null" and entry["name"] in given:
                # The user's shape replaces the one that the graph was exported with.
                entry[key].pop("__shape__", None)
    from_text = getattr(mx.sym, "fromjson", None) or mx.sym.load_json
    while True:
        try:
            return from_text(json.dumps(graph.document, ensure_ascii=False))
        except mx.MXNetError as error:
            if not (unknown := re.search(r"Cannot find argument '(\w+)'", str(error))):
                raise
            if not _drop_unset(graph, unknown[1]):
                raise runtime.Unsupported(
                    f"this build has no operator argument {unknown[1]}"
                ) from None


def _drop_unset(graph: Graph, argument: str) -> bool:
    """2.x writes out every argument, so also unset ones that an older build does not know."""
    tables = [node.get("attrs", {}) for node in graph.document["nodes"]]
    return bool([table.pop(argument) for table in tables if table.get(argument) == "None"])


def _shapes(symbol: Any, given: dict[str, Shape], saved: Mapping[str, Any]) -> dict[str, Shape]:
    known = {name: values.shape for name, values in saved.items()} | given
    try:
        shapes = _inferred(symbol, known)
    except runtime.mxnet().MXNetError as error:
        # Some operators refuse an input whose shape is still open.
        if not given and (unsaved := [n for n in symbol.list_arguments() if n not in saved]):
            raise _unknown_shape(unsaved[0]) from None
        asked = ", ".join(f"{name}={Tensor(*shape).label}" for name, shape in given.items())
        what = "the graph and its .params" if saved else "the graph"
        raise BadInput(
            f"{asked or 'the stored shape'} does not fit {what}, or an input is missing: {error}"
        ) from None
    for name in filter(_is_label, symbol.list_arguments()):
        # A label that is reshaped before its use hides its shape. It is mostly an input's.
        for guess in [*given.values(), *(shape[:1] for shape in given.values())]:
            if name not in shapes:
                with contextlib.suppress(runtime.mxnet().MXNetError):
                    shapes = _inferred(symbol, known | {name: guess})
                    known[name] = guess
    if unknown := [name for name in symbol.list_inputs() if name not in shapes]:
        raise _unknown_shape(unknown[0])
    return shapes


def _unknown_shape(name: str) -> BadInput:
    return BadInput(f"the shape of {name!r} is unknown. Give --input {name}=SHAPE")


def _inferred(symbol: Any, known: Mapping[str, Shape]) -> dict[str, Shape]:
    """The variables whose shapes follow from the known ones."""
    arguments, _, states = symbol.infer_shape_partial(**known)
    names = symbol.list_arguments() + symbol.list_auxiliary_states()
    found = zip(names, (arguments or []) + (states or []), strict=False)
    return {name: shape for name, shape in found if graph_steps.is_known(shape)} | dict(known)


def _types(symbol: Any, given: Mapping[str, Tensor], saved: Mapping[str, Any]) -> dict[str, str]:
    import numpy

    known = {name: values.dtype.name for name, values in saved.items()}
    known |= {name: tensor.dtype for name, tensor in given.items() if tensor.dtype}
    names = symbol.list_arguments() + symbol.list_auxiliary_states()
    # What the graph and its weights leave open, such as the type of indices, is float32.
    for assumed in ({}, dict.fromkeys(given or names[:1], "float32")):
        with warnings.catch_warnings(), contextlib.suppress(runtime.mxnet().MXNetError):
            warnings.simplefilter("ignore")
            arguments, _, states = symbol.infer_type(**assumed | known)
            if arguments:
                found = zip(names, arguments + states, strict=True)
                return {name: numpy.dtype(kind).name for name, kind in found}
    return dict.fromkeys(names, "float32") | known


def _is_label(name: str) -> bool:
    return name.endswith("label")
