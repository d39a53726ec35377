"""Reads an exported `*-symbol.json` of any age, without MXNet."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..tensor import Shape

MOST_GRAPH_BYTES = 64 << 20
MOST_NODES = 100_000
# How a variable's `__storage_type__` names the sparse kinds.
_STORAGES = {"1": "row_sparse", "2": "csr"}

# A node, and one of its outputs.
Entry = tuple[int, int]


class BadGraph(ValueError):
    pass


@dataclass(frozen=True)
class Node:
    # "null" for a variable.
    op: str
    name: str
    attrs: dict[str, str]
    inputs: list[Entry]
    # Whether it holds a graph of its own, as a fused operator or a loop does.
    has_subgraph: bool

    @property
    def arguments(self) -> dict[str, str]:
        """What the operator itself reads."""
        return {key: value for key, value in self.attrs.items() if not key.startswith("__")}

    @property
    def kind(self) -> str:
        """The operator's name without its case and its API's prefix."""
        name = self.op.lower().lstrip("_")
        return name.partition("_")[2] if name.startswith(("np", "contrib_")) else name


class Graph:
    def __init__(self, document: Any) -> None:
        if not isinstance(document, dict) or not isinstance(document.get("nodes"), list):
            raise BadGraph('it has no list of "nodes"')
        if len(document["nodes"]) > MOST_NODES:
            raise BadGraph(f"it has more than the limit of {MOST_NODES:,} nodes")
        self.document = document
        self.nodes = [_node(entry, place) for place, entry in enumerate(document["nodes"])]
        self.heads = _entries(document.get("heads"), len(self.nodes), '"heads"')
        if not self.heads or not self.operators:
            raise BadGraph("it computes nothing")
        variables = document.get("arg_nodes")
        if not isinstance(variables, list) or not all(
            isinstance(place, int) and 0 <= place < len(self.nodes) for place in variables
        ):
            raise BadGraph('its "arg_nodes" are missing, or name a node that it lacks')

    @property
    def variables(self) -> list[str]:
        return [node.name for node in self.nodes if node.op == "null"]

    @property
    def operators(self) -> list[str]:
        return list(dict.fromkeys(node.op for node in self.nodes if node.op != "null"))

    @property
    def uses_numpy(self) -> bool:
        """Whether it was saved in NumPy mode, where a size of 0 no longer means "unknown"."""
        attrs = self.document.get("attrs")
        marked = isinstance(attrs, dict) and attrs.get("is_np_shape") == ["int", 1]
        return marked or any(op.startswith("_np") for op in self.operators)

    @property
    def is_fused(self) -> bool:
        return any(op.startswith("_sg_") for op in self.operators)

    @property
    def storages(self) -> dict[str, str]:
        """Of the variables that are declared sparse."""
        declared = {n.name: n.attrs.get("__storage_type__") for n in self.nodes if n.op == "null"}
        return {name: _STORAGES[code] for name, code in declared.items() if code in _STORAGES}

    @property
    def sparse_gradients(self) -> set[str]:
        """The tables whose look-ups ask for a gradient of the rows that were read."""
        asking = (n for n in self.nodes if n.attrs.get("sparse_grad") in ("True", "true", "1"))
        return {self.nodes[node.inputs[-1][0]].name for node in asking}


@dataclass(frozen=True)
class ShapedGraph:
    nodes: list[Node]
    heads: list[Entry]
    # An entry is missing if only running the graph tells.
    shapes: dict[Entry, Shape]
    types: dict[Entry, str]

    def arguments(self, place: int) -> dict[str, str]:
        """In a graph, `zeros` may leave a size for its readers to settle. A call can't."""
        node = self.nodes[place]
        settled = not node.inputs and "shape" in node.attrs and (place, 0) in self.shapes
        return node.arguments | ({"shape": str(self.shapes[place, 0])} if settled else {})


def read_graph(path: Path) -> Graph:
    """MXNet trusts a graph's numbers, and can crash on a wrong one. So they are checked here."""
    try:
        with path.open("rb") as file:
            content = file.read(MOST_GRAPH_BYTES + 1)
    except OSError as error:
        raise BadGraph(f"Could not read {path}: {error.strerror}") from None
    if len(content) > MOST_GRAPH_BYTES:
        raise BadGraph(f"{path} is larger than the limit of {MOST_GRAPH_BYTES >> 20} MiB")
    try:
        return Graph(json.loads(content))
    except BadGraph as cause:
        raise BadGraph(f"{path} is damaged, or not an MXNet graph: {cause}") from None
    except (ValueError, RecursionError) as cause:
        raise BadGraph(f"{path} is damaged: it is not valid JSON ({cause})") from None


def _node(entry: Any, place: int) -> Node:
    if not isinstance(entry, dict) or not all(
        isinstance(entry.get(key), str) for key in ("op", "name")
    ):
        raise BadGraph(f'node {place} lacks its "op" or its "name"')
    where = f"node {place} ({entry['name']!r})"
    attrs: dict[str, str] = {}
    # Where the arguments lie depends on the graph's age.
    for key in ("param", "attr", "attrs"):
        found = entry.get(key, {})
        if not isinstance(found, dict) or not all(isinstance(v, str) for v in found.values()):
            raise BadGraph(f'the "{key}" of {where} must hold text only')
        attrs |= found
    inputs = _entries(entry.get("inputs"), place, f"the inputs of {where}")
    return Node(entry["op"], entry["name"], attrs, inputs, bool(entry.get("subgraphs")))


def _entries(entries: Any, nodes: int, what: str) -> list[Entry]:
    def is_entry(entry: Any) -> bool:
        numbers = isinstance(entry, list) and all(type(n) is int and n >= 0 for n in entry)
        return numbers and len(entry) in (2, 3) and entry[0] < nodes

    if not isinstance(entries, list) or not all(map(is_entry, entries)):
        raise BadGraph(f"{what} are missing, or name no earlier node")
    return [(entry[0], entry[1]) for entry in entries]
