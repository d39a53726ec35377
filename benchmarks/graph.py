"""Operators on graphs, each held as a CSR matrix of edge numbers."""

from __future__ import annotations

from typing import Any

from .core import Case, Category, Indices, Operator, Tensor
from .core.tensor import Shape

VERTICES = 1024


def degree32(rng: Any, shape: Shape) -> Any:
    """A graph with about 32 edges from each vertex, numbered from 1."""
    edges = rng.random(shape) < 32 / shape[1]
    return edges.cumsum().reshape(shape) * edges


def vertices(rng: Any, shape: Shape) -> Any:
    """Different vertices, in order."""
    return sorted(rng.choice(VERTICES, shape[0], replace=False))


def counted(rng: Any, shape: Shape) -> Any:
    """Every vertex and then their number, as a sampler lists them."""
    return range(shape[0])


def _vertices(count: int) -> Tensor:
    return Tensor(count, dtype="int64", fill=vertices)


def _subgraphs(graph: Any, *subsets: Any, return_mapping: bool) -> Any:
    """The new edge numbers, from 0, and then the old ones."""
    old = [graph[subset][:, subset] for subset in subsets]
    new = [((part > 0).cumsum().reshape(part.shape) - 1) * (part > 0) for part in old]
    return new + old if return_mapping else new


GRAPH = Tensor(VERTICES, VERTICES, dtype="int64", storage="csr", fill=degree32)
ENDS = Indices(16384, below=VERTICES, dtype="int64")


class Graph(Category):
    """The Deep Graph Library's look-ups, subgraphs and samplers."""

    edge_id = Operator(
        nd="contrib.edge_id",
        expect=lambda graph, u, v: graph[u, v] - (graph[u, v] == 0),
        cases=[Case(GRAPH, ENDS, ENDS)],
    )
    adjacency = Operator(
        nd="contrib.dgl_adjacency",
        expect=lambda graph: (graph > 0).astype("float32"),
        cases=[Case(GRAPH)],
    )
    subgraph = Operator(
        nd="contrib.dgl_subgraph",
        expect=_subgraphs,
        cases=[
            Case(GRAPH, _vertices(512), return_mapping=False),
            Case(GRAPH, *[_vertices(128)] * 4, return_mapping=True),
        ],
    )
    compact = Operator(
        nd="contrib.dgl_graph_compact",
        cases=[
            Case(
                GRAPH,
                Tensor(VERTICES + 1, dtype="int64", fill=counted),
                graph_sizes=(VERTICES,),
                return_mapping=False,
            )
        ],
    )
    uniform_sample = Operator(
        nd="contrib.dgl_csr_neighbor_uniform_sample",
        output="random",
        cases=[
            Case(GRAPH, _vertices(100), num_neighbor=8, max_num_vertices=VERTICES),
            Case(GRAPH, _vertices(32), num_hops=2, num_neighbor=4, max_num_vertices=VERTICES),
        ],
    )
    non_uniform_sample = Operator(
        nd="contrib.dgl_csr_neighbor_non_uniform_sample",
        # Random, and the probabilities past the last sampled vertex are never written.
        output="undefined",
        cases=[
            Case(
                GRAPH,
                Tensor(VERTICES, dtype="float32", range=(0.1, 1)),
                _vertices(100),
                num_neighbor=8,
                max_num_vertices=VERTICES,
            )
        ],
    )
