"""Where a model comes from: MXNet's model zoo, an exported graph, or a function."""

from __future__ import annotations

import abc
import contextlib
import difflib
import glob
import random
import re
import runpy
import sys
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..tensor import Tensor
from ..worker import runtime
from . import graph_network, graph_steps, indices, network
from .network import Network


@dataclass(frozen=True)
class ModelSource(abc.ABC):
    def default_inputs(self) -> Mapping[str, Tensor]:
        return {}

    @property
    def files(self) -> list[Path]:
        """Those that it is read from."""
        return []

    @abc.abstractmethod
    def build(self, inputs: Mapping[str, Tensor]) -> Network:
        """Make the block, its weights and its inputs, in a process that has MXNet."""


@dataclass(frozen=True)
class Zoo(ModelSource):
    name: str

    def default_inputs(self) -> Mapping[str, Tensor]:
        side = 299 if self.name.startswith("inception") else 224
        return {"data": Tensor(1, 3, side, side)}

    def build(self, inputs: Mapping[str, Tensor]) -> Network:
        return network.from_function(self._block, inputs)

    def _block(self) -> Any:
        try:
            return runtime.mxnet().gluon.model_zoo.vision.get_model(self.name)
        except ValueError as refusal:
            # The zoo lists its names only here, one to a line.
            names = [line.strip() for line in str(refusal).splitlines()[1:]]
        near = difflib.get_close_matches(self.name, names)
        hint = f"Did you mean {' or '.join(near)}?" if near else f"It has: {', '.join(names)}"
        raise runtime.Unsupported(f"the model zoo has no {self.name}. {hint}")


@dataclass(frozen=True)
class GraphFile(ModelSource):
    path: str
    params: str | None = None

    @property
    def files(self) -> list[Path]:
        return [Path(path) for path in (self.path, self.params) if path]

    def build(self, inputs: Mapping[str, Tensor]) -> Network:
        return graph_network.load(Path(self.path), self.params, inputs)


@dataclass(frozen=True)
class SuiteFunction(ModelSource):
    function: Callable[[], Any]

    def build(self, inputs: Mapping[str, Tensor]) -> Network:
        return network.from_function(self.function, inputs)


@dataclass(frozen=True)
class FunctionFile(ModelSource):
    path: str
    name: str

    @property
    def files(self) -> list[Path]:
        return [Path(self.path)]

    def build(self, inputs: Mapping[str, Tensor]) -> Network:
        made = network.from_function(self._call, inputs)
        is_open = [not (tensor.range or tensor.fill) for tensor in made.tensors.values()]
        if len(is_open) < len(made.inputs) or not any(is_open) or not _has_table(made.block):
            return made
        return network.from_function(self._call, _fitted_to_tables(made))

    def _call(self) -> Any:
        import numpy

        random.seed(0)
        numpy.random.seed(0)
        path = Path(self.path)
        if str(path.parent) not in sys.path:
            sys.path.append(str(path.parent))
        try:
            # The file runs anew each time, because it may switch MXNet's NumPy mode.
            names = runpy.run_path(self.path, run_name=path.stem)
            if callable(function := names.get(self.name)):
                return function()
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [f", line {frame.lineno}" for frame in frames if frame.filename == self.path]
            place = path.name + "".join(lines[-1:])
            raise RuntimeError(f"{place}: {type(error).__name__}: {error}") from error
        finally:
            # The worker's own draws must differ from process to process.
            random.seed()
        raise LookupError(f"{path.name} has no function {self.name}")


def _has_table(block: Any) -> bool:
    blocks: list[Any] = []
    block.apply(blocks.append)
    return any(isinstance(one, runtime.mxnet().gluon.nn.Embedding) for one in blocks)


def _fitted_to_tables(made: Network) -> Mapping[str, Tensor]:
    """A block's inputs with the ranges that its graph asks for. The block is used up by this."""
    # Not every block that runs imperatively has a graph.
    with contextlib.suppress(Exception):
        made.in_mode("hybrid")(*(array * 0 for array in made.inputs))
        runtime.mxnet().nd.waitall()
        spans = indices.spans(graph_steps.shaped_graph(made), {})
        names = [variable.name for variable in made.block._cached_graph[0]]
        return {
            key: spans[name].fit(tensor) if name in spans else tensor
            for name, (key, tensor) in zip(names, made.tensors.items(), strict=True)
        }
    return made.tensors


def source_named(text: str, folder: Path) -> ModelSource:
    """For a zoo name, `X-symbol.json` or `file.py:function`. Paths start from `folder`."""
    if function := re.fullmatch(r"(.+\.py):(\w+)", text):
        return FunctionFile(str(folder / Path(function[1]).expanduser()), function[2])
    if text.lower().endswith(".json"):
        path = folder / Path(text).expanduser()
        return GraphFile(str(path), _params_beside(path))
    return Zoo(text.lower())


def _params_beside(graph: Path) -> str | None:
    """The last epoch's `X-0000.params`, or else `X.params`."""
    prefix = graph.stem.removesuffix("-symbol")
    epochs = {
        int(found[1] or -1): path
        for path in graph.parent.glob(f"{glob.escape(prefix)}*.params")
        if (found := re.fullmatch(r"(?:-(\d+))?", path.stem.removeprefix(prefix)))
    }
    return str(epochs[max(epochs)]) if epochs else None
