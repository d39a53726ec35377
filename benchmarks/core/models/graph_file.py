"""Reads an exported `*-symbol.json` of any age, without MXNet."""

from __future__ import annotations

import json
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

MOST_GRAPH_BYTES = 64 << 20
MOST_NODES = 100_000
# Operators that hand on their first input's values, in another shape or type.
_REARRANGING = frozenset(
    {"reshape", "flatten", "transpose", "swapaxis", "swapaxes", "slicechannel", "split", "slice"}
    | {"slice_axis", "expand_dims", "squeeze", "cast", "amp_cast", "copy", "identity", "blockgrad"}
)
# For each operator that reads whole numbers: which input, and the argument that bounds them.
_INDEXED = {
    "embedding": (0, "input_dim"),
    "sparseembedding": (0, "input_dim"),
    "one_hot": (0, "depth"),
    "take": (1, ""),
    "pick": (1, ""),
    "gather_nd": (1, ""),
    "softmaxoutput": (1, ""),
    "softmax_cross_entropy": (1, ""),
    "svmoutput": (1, ""),
}
_SEQUENCES = ("sequencemask", "sequencelast", "sequencereverse")


class BadGraph(ValueError):
    pass


@dataclass(frozen=True)
class Node:
    # "null" for a variable.
    op: str
    name: str
    attrs: dict[str, str]
    # The node and the output of it that each input is.
    inputs: list[tuple[int, int]]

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

    def whole_range(self, variable: str) -> tuple[int, int] | None:
        """The values that it may hold, if it is read as indices, labels or lengths."""
        pending = [place for place in self._places[variable] if self.nodes[place].op == "null"]
        ranges = []
        while pending:
            for place, slot in self._readers[pending.pop()]:
                if found := whole_range_at(self.nodes[place], slot):
                    ranges.append(found)
                elif slot == 0 and self.nodes[place].kind in _REARRANGING:
                    pending.append(place)
        return min(ranges, key=lambda ends: ends[1], default=None)

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for place, node in enumerate(self.nodes):
            places[node.name].append(place)
        return places

    @cached_property
    def _readers(self) -> dict[int, list[tuple[int, int]]]:
        readers = defaultdict(list)
        for place, node in enumerate(self.nodes):
            for slot, (source, _) in enumerate(node.inputs):
                readers[source].append((place, slot))
        return readers


def whole_range_at(node: Node, slot: int) -> tuple[int, int] | None:
    """Whole numbers that are safe as that input, if the operator needs such."""
    if node.kind in _SEQUENCES and slot == 1:
        return 1, 2
    indexed, bound = _INDEXED.get(node.kind, (None, ""))
    if slot != indexed:
        return None
    limit = node.attrs.get(bound, "")
    return 0, int(limit) if limit.isdecimal() else 2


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
    return Node(entry["op"], entry["name"], attrs, inputs)


def _entries(entries: Any, nodes: int, what: str) -> list[tuple[int, int]]:
    def is_entry(entry: Any) -> bool:
        numbers = isinstance(entry, list) and all(type(n) is int and n >= 0 for n in entry)
        return numbers and len(entry) in (2, 3) and entry[0] < nodes

    if not isinstance(entries, list) or not all(map(is_entry, entries)):
        raise BadGraph(f"{what} are missing, or name no earlier node")
    return [(entry[0], entry[1]) for entry in entries]
