"""The values that an input gets if a graph reads it as indices."""

import numpy
import pytest

from mxbench.suite.core import Tensor
from mxbench.suite.core.models.graph_file import Graph, ShapedGraph
from mxbench.suite.core.models.indices import spans
from tests.support.graphs import graph_of

VARIABLES = [(name, (), {}) for name in ("table", "ids", "offsets")]


@pytest.mark.parametrize(
    ("between", "label"),
    [
        (("Reshape", (1,), {}), "9:whole[0,1000)"),
        (("_plus_scalar", (1,), {"scalar": "1"}), "9:whole[0,999)"),
        (("_npi_subtract_scalar", (1,), {"scalar": "1"}), "9:whole[1,1001)"),
        (("_mul_scalar", (1,), {"scalar": "1000"}), "9[0.0,1.0)"),
        (("_div_scalar", (1,), {"scalar": "4"}), "9:whole[0,4000)"),
        (("broadcast_add", (1, 2), {}), "9:whole[0,100)"),
        (("argmax", (1,), {}), None),
    ],
    ids=lambda value: value[0] if isinstance(value, tuple) else "",
)
def test_indices_span_their_table_behind_arithmetic(between, label):
    graph = Graph(graph_of(*VARIABLES, between, ("take", (0, 3), {})))
    shaped = ShapedGraph(graph.nodes, graph.heads, {(0, 0): (1000, 8)}, {})
    found = spans(shaped, {"offsets": numpy.array([0, 900])})
    assert "table" not in found
    assert (found["ids"].fit(Tensor(9)).label if "ids" in found else None) == label
