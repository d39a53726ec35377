"""The declaration of a model, and the workload that runs it in one mode and pass."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from ..declare.workload import METHOD_VERSION, Address, Declaration, Limits, Workload
from ..tensor import Tensor
from . import content
from .call import ModelCall
from .sources import FunctionFile, GraphFile, ModelSource, SuiteFunction, Zoo, source_named

MODES = ("imperative", "hybrid", "static", "fused")
PASSES = ("forward", "train")
# One call of a model may take this many times as long as an operator's.
TIMEOUT_FACTOR = 15
# The suite's own models were stored before a version held a checksum. While they have these
# checksums, their versions stay as they were.
_FIRST_CONTENTS = frozenset(
    {"baeb1d68", "966fbe18", "0a18a9f7", "3fce5feb", "725d0036", "774f466f"}
    | {"6450c4f6", "9848d54d", "e6fe59cc", "d8a2b65b", "773e1483", "0acb081d"}
)
_SOURCES = {kind.__name__: kind for kind in (Zoo, GraphFile, FunctionFile)}


@dataclass(frozen=True, eq=False, kw_only=True)
class ModelWorkload(Workload):
    source: ModelSource
    # By name for a graph, and in order for a block. A source may bring its own.
    inputs: Mapping[str, Tensor]
    mode: str
    # Registered operators that it is known to run, without asking MXNet.
    operators: Sequence[str] = ()
    # Whether a category declares it, so that another process finds it by name.
    declared: bool = False

    @classmethod
    def of(
        cls,
        source: ModelSource,
        inputs: Mapping[str, Tensor],
        mode: str,
        pass_: str,
        *,
        title: str,
        category: str = "custom",
        version: str = "1",
        **fields: Any,
    ) -> ModelWorkload:
        inputs = inputs or source.default_inputs()
        name = "".join(letter if letter.isalnum() else "_" for letter in title)
        return cls(
            benchmark=f"{category}.time_{name}{'_train' * (pass_ == 'train')}",
            label=" ".join([*(tensor.label for tensor in inputs.values()), mode]),
            version=f"{METHOD_VERSION}.{version}",
            category=category,
            title=title,
            pass_=pass_,
            limits=Limits(TIMEOUT_FACTOR, own_process=not isinstance(source, SuiteFunction)),
            # In training, dropout draws numbers that differ from build to build.
            output="exact" if pass_ == "forward" else "random",
            source=source,
            inputs=inputs,
            mode=mode,
            **fields,
        )

    def prepare(self) -> ModelCall:
        return ModelCall(self.source, self.inputs, self.mode, self.pass_)

    @property
    def address(self) -> Address:
        if self.declared:
            return super().address
        return {
            "loader": "models.model",
            "kind": type(self.source).__name__,
            "source": asdict(self.source),
            # A list, because a block takes its inputs in order.
            "inputs": [[name, vars(tensor)] for name, tensor in self.inputs.items()],
            "title": self.title,
            "mode": self.mode,
            "pass": self.pass_,
        }

    @property
    def has_memory_series(self) -> bool:
        return self.pass_ == "forward"

    @property
    def has_operator_profile(self) -> bool:
        return True


def runs(modes: Sequence[str], passes: Sequence[str]) -> list[tuple[str, str]]:
    """Each mode with each pass that it has. Fusion is for inference alone."""
    return [(m, p) for p in passes for m in modes if (m, p) != ("fused", "train")]


def from_address(address: Address, suite: str) -> ModelWorkload:
    source = _SOURCES[address["kind"]](**address["source"])
    inputs = {
        name: Tensor().but(**fields | {"range": fields["range"] and tuple(fields["range"])})
        for name, fields in address["inputs"]
    }
    return ModelWorkload.of(
        source, inputs, address["mode"], address["pass"], title=address["title"]
    )


@dataclass
class Model(Declaration):
    """One model, named by the attribute that holds it. docs/models.md explains the fields."""

    # A function that gives a Gluon block, or what `mxbench model` takes.
    source: Callable[[], Any] | str
    inputs: Sequence[Tensor] | Mapping[str, Tensor] = field(default=(), kw_only=True)
    modes: Sequence[str] = field(default=MODES, kw_only=True)
    passes: Sequence[str] = field(default=PASSES, kw_only=True)
    # Whether its hybridized forward pass is in the quick tier.
    quick: bool = field(default=False, kw_only=True)
    # The registered operators that take most of its time, by which commits are ranked.
    operators: Sequence[str] = field(default=(), kw_only=True)
    # An edit starts a new history by itself. Raise this for any other change, as of a package.
    version: int = field(default=1, kw_only=True)

    def __set_name__(self, owner: type, name: str) -> None:
        self._name, self._owner = name, owner.__name__
        self._module = Path(sys.modules[owner.__module__].__file__ or "").resolve()

    def workloads(self, category: str, large: bool) -> Iterator[ModelWorkload]:
        if unknown := {*self.modes} - {*MODES} or {*self.passes} - {*PASSES}:
            known = f"the modes are {', '.join(MODES)}, and the passes {', '.join(PASSES)}"
            raise ValueError(f"{self._name} names {min(unknown)!r}, but {known}")
        source = (
            source_named(self.source, self._module.parent)
            if isinstance(self.source, str)
            else SuiteFunction(self.source)
        )
        inputs = self.inputs
        if not isinstance(inputs, Mapping):
            inputs = {f"data{place}": tensor for place, tensor in enumerate(inputs)}
            inputs = {"data": inputs["data0"]} if len(inputs) == 1 else inputs
        version = self._version(source)
        for mode, pass_ in runs(self.modes, self.passes):
            quick = self.quick and (mode, pass_) == ("hybrid", "forward")
            yield ModelWorkload.of(
                source,
                inputs,
                mode,
                pass_,
                title=self._name,
                category=category,
                version=version,
                tier="large" if large else "quick" if quick else "default",
                operators=self.operators,
                declared=True,
            )

    def _version(self, source: ModelSource) -> str:
        checksum = content.of_declaration(self._module, self._owner, self._name, source.files)
        return str(self.version) if checksum in _FIRST_CONTENTS else f"{self.version}.{checksum}"
