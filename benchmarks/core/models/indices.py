"""The values that an input needs if a graph reads it as indices, labels or lengths.

They span the table that they look up, since a few rows read again and again stay in the cache.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ..tensor import Tensor
from .graph_file import Entry, ShapedGraph

# Operators whose output lies in the range of their first input.
_KEEPING = frozenset(
    {"reshape", "flatten", "transpose", "swapaxis", "swapaxes", "slicechannel", "split", "slice"}
    | {"slice_axis", "expand_dims", "squeeze", "cast", "amp_cast", "copy", "identity", "blockgrad"}
    | {"tile", "repeat", "reverse", "flip", "broadcast_to", "broadcast_axis", "broadcast_like"}
    | {"floor", "ceil", "round", "rint", "fix", "trunc", "abs", "absolute", "relu", "clip"}
    | {"maximum_scalar", "minimum_scalar", "mod_scalar", "split_v2"}
)
_JOINING = ("concat", "concatenate", "stack")
_ADDING = ("add", "plus", "elemwise_add", "broadcast_add", "broadcast_plus")
_SEQUENCES = ("sequencemask", "sequencelast", "sequencereverse")


class Span(NamedTuple):
    """From `low` up to `high`, which is left out."""

    low: float
    high: float
    # False behind a multiplication, after which only fractions reach every row.
    whole: bool = True

    def fit(self, tensor: Tensor) -> Tensor:
        """The tensor with these values, unless it names its own."""
        if tensor.range or tensor.fill:
            return tensor
        if not self.whole and tensor.is_float and not tensor.integer:
            return tensor.but(range=(self.low, self.high))
        low = math.ceil(self.low)
        return tensor.but(range=(low, max(low + 1, math.ceil(self.high))), integer=True)


def spans(graph: ShapedGraph, weights: Mapping[str, Any]) -> dict[str, Span]:
    """By the name of each variable that is read so. `weights` are those with known values."""
    asked: dict[int, list[Span]] = {}
    found = {}
    # A node comes after its inputs, so all its readers have been seen before it.
    for place, node in reversed(list(enumerate(graph.nodes))):
        needs = [(slot, span_at(graph, place, slot)) for slot in range(len(node.inputs))]
        if own := asked.get(place):
            lows, highs, wholes = zip(*own, strict=True)
            span = Span(max(lows), min(highs), all(wholes))
            if node.op == "null":
                found[node.name] = span
            needs += _before(graph, place, span, weights)
        for slot, needed in needs:
            if needed:
                asked.setdefault(node.inputs[slot][0], []).append(needed)
    return found


def span_at(graph: ShapedGraph, place: int, slot: int) -> Span | None:
    """What that input of a node may hold, if the operator reads whole numbers there."""
    node = graph.nodes[place]

    def size(axis: str) -> Span:
        shape = graph.shapes.get(node.inputs[0])
        if not shape:
            return Span(0, 1)
        return Span(0, math.prod(shape) if axis == "None" else shape[int(axis)])

    match node.kind, slot:
        case "embedding" | "sparseembedding", 0:
            return Span(0, int(node.attrs["input_dim"]))
        case "one_hot", 0:
            return Span(0, int(node.attrs["depth"]))
        case "take", 1:
            return size(node.attrs.get("axis", "0"))
        case "pick", 1:
            return size(node.attrs.get("axis", "-1"))
        case "batch_take" | "softmaxoutput" | "softmax_cross_entropy" | "svmoutput", 1:
            keeps_shape = node.attrs.get("preserve_shape") in ("True", "true", "1")
            return size("-1" if keeps_shape else "1")
        case "gather_nd", 1:
            axes = graph.shapes.get(node.inputs[1], (1,))[0]
            return min(size(str(axis)) for axis in range(axes))
        case kind, 1 if kind in _SEQUENCES:
            return Span(1, size(node.attrs.get("axis", "0")).high + 1)
    return None


def _before(
    graph: ShapedGraph, place: int, span: Span, weights: Mapping[str, Any]
) -> Iterator[tuple[int, Span]]:
    """What each input of a node must hold, for its output to lie in the span."""
    node, (low, high, whole) = graph.nodes[place], span
    scalar = float(node.attrs.get("scalar", 0)) if node.kind.endswith("_scalar") else 0
    match node.kind:
        case kind if kind in _KEEPING:
            yield 0, span
        case kind if kind in _JOINING:
            yield from ((slot, span) for slot in range(len(node.inputs)))
        case "plus_scalar" | "add_scalar":
            # Row 0 is often kept free in this way, so the input does not go below 0 for it.
            yield 0, Span(max(0, low - scalar), high - scalar, whole)
        case "minus_scalar" | "subtract_scalar":
            yield 0, Span(low + scalar, high + scalar, whole)
        case "rminus_scalar" | "rsubtract_scalar":
            yield 0, Span(scalar - high + 1, scalar - low + 1, whole)
        case "mul_scalar" | "multiply_scalar" if scalar > 0:
            yield 0, Span(low / scalar, high / scalar, whole and scalar <= 1)
        case "div_scalar" | "true_divide_scalar" | "floor_divide_scalar" if scalar > 0:
            yield 0, Span(low * scalar, high * scalar, whole)
        case kind if kind in _ADDING:
            for slot, other in enumerate(reversed(node.inputs)):
                yield slot, Span(low, high - _largest(graph, other, weights, high // 2), whole)


def _largest(graph: ShapedGraph, entry: Entry, weights: Mapping[str, Any], guess: float) -> float:
    """The largest of some offsets, if a file gives them. Otherwise two terms share the table."""
    node = graph.nodes[entry[0]]
    return float(weights[node.name].max()) if node.name in weights else guess
