"""The model that a user names, checked as far as that is possible without MXNet."""

from __future__ import annotations

import difflib
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

from ..cases import words
from ..cases.entries import AsInSuite, validated
from ..errors import UsageError
from ..suite.core.models.graph_file import BadGraph, read_graph
from ..suite.core.models.model import MODES, PASSES, ModelWorkload, runs
from ..suite.core.models.sources import FunctionFile, GraphFile, ModelSource, Zoo, source_named
from ..suite.core.tensor import Tensor

# A shape, or an array as `mxbench op` or a case file takes it.
Input = Sequence[int] | str | Mapping[str, Any]

MOST_PARAMS_BYTES = 16 << 30
_FORMS = "a name from the model zoo, an exported NAME-symbol.json, or FILE.py:FUNCTION"
_BETWEEN_INPUTS = re.compile(r",\s*(?=[A-Za-z_][\w.]*\s*=)")
_OTHER_SPELLINGS = {
    "hybridized": "hybrid",
    "hybridised": "hybrid",
    "inference": "forward",
    "training": "train",
}


@dataclass(frozen=True)
class ModelRequest:
    # As the user gave it.
    name: str
    source: ModelSource
    inputs: Mapping[str, Tensor]
    modes: Sequence[str] = MODES
    passes: Sequence[str] = PASSES

    @classmethod
    def read(
        cls,
        model: str,
        inputs: Mapping[str, Input] | None = None,
        modes: Sequence[str] = (),
        passes: Sequence[str] = (),
        params: Path | None = None,
    ) -> ModelRequest:
        """With no `modes` or `passes`, it takes them all."""
        source = _source(model.strip(), params)
        tensors = {name: _tensor(name, value) for name, value in (inputs or {}).items()}
        _check_inputs(source, tensors)
        chosen = _among(modes, MODES, "mode"), _among(passes, PASSES, "pass")
        if not runs(*chosen):
            raise UsageError("A model is fused only for inference, which is --pass forward")
        return cls(model.strip(), source, tensors or source.default_inputs(), *chosen)

    def with_model(self, model: str | None, params: Path | None) -> ModelRequest:
        """Another model, or other weights, on the same inputs."""
        if not model and not params:
            return self
        name = (model or self.name).strip()
        other = replace(self, name=name, source=_source(name, params))
        _check_inputs(other.source, self.inputs)
        return other

    def workload(self, mode: str, pass_: str) -> ModelWorkload:
        return ModelWorkload.of(self.source, self.inputs, mode, pass_, title=self.name)


def read_inputs(assignments: Sequence[str]) -> dict[str, Input]:
    """Each is `NAME=SHAPE`, or several with commas between. A bare shape is that of `data`."""
    found: dict[str, Input] = {}
    for text in chain.from_iterable(map(_BETWEEN_INPUTS.split, assignments)):
        name, equals, shape = (part.strip() for part in text.rpartition("="))
        if not shape or (equals and not name):
            raise UsageError(
                f"--input {text} is not of the form NAME=SHAPE, as in data=1x3x224x224"
            )
        if (name := name or "data") in found:
            raise UsageError(f"The input {name} is given twice")
        found[name] = shape
    return found


def _source(text: str, params: Path | None) -> ModelSource:
    if not text.lower().endswith(".json") and _is_file(f"{text}-symbol.json"):
        # MXNet's own functions name a saved model by this prefix.
        text += "-symbol.json"
    if text.endswith(".params"):
        raise UsageError(f"{text} holds only weights. Give the NAME-symbol.json that goes with it")
    source = source_named(text, Path.cwd())
    if isinstance(source, Zoo) and (
        not re.fullmatch(r"\w+(\.\d+)?", source.name) or len(text) > 100
    ):
        raise UsageError(f"{text[:200]!r} is no model. Give {_FORMS}")
    if isinstance(source, FunctionFile) and not _is_file(source.path):
        raise UsageError(f"There is no file {source.path}")
    if params and not isinstance(source, GraphFile):
        raise UsageError("Only an exported NAME-symbol.json takes --params")
    if params and isinstance(source, GraphFile):
        return replace(source, params=str(params.expanduser().absolute()))
    return source


def _is_file(path: str) -> bool:
    return os.path.isfile(os.path.expanduser(path))


def _check_inputs(source: ModelSource, inputs: Mapping[str, Tensor]) -> None:
    if isinstance(source, Zoo) and len(inputs) > 1:
        raise UsageError(f"{source.name} has one input, and {len(inputs)} were given")
    if not isinstance(source, GraphFile):
        return
    try:
        variables = read_graph(Path(source.path)).variables
    except BadGraph as error:
        raise UsageError(str(error)) from None
    for name in inputs:
        if name not in variables:
            near = difflib.get_close_matches(name, variables, n=1) or variables[:1]
            hint = "".join(f". Did you mean {other}?" for other in near)
            raise UsageError(f"{Path(source.path).name} has no input {name!r}{hint}")
    if source.params and not _is_file(source.params):
        raise UsageError(f"There is no file {source.params}")
    if source.params and Path(source.params).stat().st_size > MOST_PARAMS_BYTES:
        raise UsageError(
            f"{source.params} is larger than the limit of {MOST_PARAMS_BYTES >> 30} GiB"
        )


def _tensor(name: str, value: Input) -> Tensor:
    try:
        entry = words.read_input(value) if isinstance(value, str) else value
    except UsageError as error:
        raise UsageError(f"The input {name}: {error}") from None
    # A case file's default for whole numbers, -1 and 0, would look up one row again and again.
    entry = AsInSuite(entry) if isinstance(entry, Mapping) else entry
    # An input has the fields and the limits of a case's.
    case = validated({"operator": "nd.identity", "inputs": {name: entry}}, "The model")
    fields = dict(case["inputs"][name])
    if "shape" not in fields or not all(fields["shape"]):
        raise UsageError(f"The input {name} needs a shape whose sizes are 1 or more")
    return Tensor(*fields.pop("shape"), **fields)


def _among(asked: Sequence[str], known: Sequence[str], what: str) -> Sequence[str]:
    names = {name.strip().lower() for text in asked for name in text.split(",")} - {""}
    names = {_OTHER_SPELLINGS.get(name, name) for name in names}
    if unknown := names - {*known, "all", "both"}:
        raise UsageError(f"The {what} {min(unknown)!r} is none of {', '.join(known)}")
    return known if names & {"all", "both"} or not names else [n for n in known if n in names]
