"""A case: the arguments of one call, and the name that its history is stored under."""

from __future__ import annotations

import copy
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from ..tensor import Tensor


@dataclass(frozen=True)
class Same:
    """The very array that is positional argument `index`, as in `out=Same(0)`."""

    index: int


@dataclass(frozen=True)
class Versions:
    """Some MXNet versions, such as ">=1.5, !=2.0.0a0", and what sets them apart."""

    specifier: str
    reason: str


@dataclass(frozen=True)
class Fault(Versions):
    """A bug of those versions, on the CPUs whose /proc/cpuinfo holds every word of `cpu`."""

    cpu: str = ""


class Case:
    """The arguments of one call. A `Tensor` may stand anywhere, in lists and keywords too."""

    def __init__(self, /, *args: Any, **kwargs: Any) -> None:
        self.args = args
        self.kwargs = kwargs
        self.requirements: tuple[Versions, ...] = ()
        self.backward_requirements: tuple[Versions, ...] = ()
        self.faults: tuple[Fault, ...] = ()
        self.apis: tuple[str, ...] = ()
        self.passes: tuple[str, ...] = ("forward", "backward")
        self.train_mode = False

    def only_on(self, versions: str, reason: str) -> Case:
        """Skip on other versions, which lack an argument, mode or type that the case uses."""
        return self._with(requirements=(*self.requirements, Versions(versions, reason)))

    def backward_only_on(self, versions: str, reason: str) -> Case:
        """Skip the backward pass on other versions, which have no gradient for the case."""
        needs = (*self.backward_requirements, Versions(versions, reason))
        return self._with(backward_requirements=needs)

    def fault(self, versions: str, reason: str, cpu: str = "") -> Case:
        """Note a bug of MXNet's. The case still runs on those versions, and still fails."""
        return self._with(faults=(*self.faults, Fault(versions, reason, cpu)))

    def only_in(self, *apis: str) -> Case:
        """Leave the case out of the operator's other APIs."""
        return self._with(apis=apis)

    def forward_only(self) -> Case:
        return self._with(passes=("forward",))

    def training(self) -> Case:
        """Run forward in training mode, as the backward pass always does."""
        return self._with(train_mode=True)

    def rephrased(self, translate: Callable[..., Case]) -> Case:
        """The same case in another API's words, with the notes of both."""
        new = translate(*self.args, **self.kwargs)
        return new._with(
            requirements=self.requirements + new.requirements,
            backward_requirements=self.backward_requirements + new.backward_requirements,
            faults=self.faults + new.faults,
            passes=tuple(name for name in self.passes if name in new.passes),
            train_mode=self.train_mode or new.train_mode,
        )

    def tensors(self) -> Iterator[Tensor]:
        return _tensors_in([self.args, list(self.kwargs.values())])

    @property
    def label(self) -> str:
        words = _describe_all(self.args)
        words += [f"{name}={describe(value)}" for name, value in self.kwargs.items()]
        if self.train_mode:
            words.append("training")
        return " ".join(words) or "no arguments"

    def _with(self, **changes: Any) -> Case:
        changed = copy.copy(self)
        vars(changed).update(changes)
        return changed


def describe(value: Any) -> str:
    """An argument as it appears in a case's name."""
    if isinstance(value, Tensor):
        return value.label
    if isinstance(value, Same):
        return f"input{value.index}"
    if isinstance(value, tuple):
        return f"({','.join(_describe_all(value))}{',' * (len(value) == 1)})"
    if isinstance(value, list):
        return f"[{','.join(_describe_all(value))}]"
    if callable(value):
        return str(value.__name__)
    return str(value)


def _describe_all(values: tuple[Any, ...] | list[Any]) -> list[str]:
    words: list[str] = []
    for word, run in itertools.groupby(values, describe):
        first, *others = run
        if isinstance(first, Tensor) and len(others) > 1:
            words.append(f"{len(others) + 1}*{word}")
        else:
            words += [word] * (len(others) + 1)
    return words


def _tensors_in(value: Any) -> Iterator[Tensor]:
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _tensors_in(item)
