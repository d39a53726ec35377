"""The declaration of an operator: its names in each API, and its cases."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ..declare.case import Case
from ..declare.workload import Declaration, OutputKind
from .workload import OperatorWorkload

APIS = ("nd", "np", "npx")


@dataclass(frozen=True)
class Via:
    """A function's path within one API, with what differs there.

    `translate` takes a case's arguments and returns the `Case` to run. `backward`
    overrides the operator's. `only_on` is a pair of versions and reason, as in `Case.only_on`.
    """

    path: str
    translate: Callable[..., Case] | None = None
    backward: bool | str | None = None
    only_on: tuple[str, str] | None = None

    def rephrase(self, case: Case) -> Case:
        if self.translate:
            case = case.rephrased(self.translate)
        return case.only_on(*self.only_on) if self.only_on else case


@dataclass(frozen=True, kw_only=True)
class Operator(Declaration):
    """One operator. docs/add-a-benchmark.md explains the fields."""

    cases: Sequence[Case]
    nd: str | Via | None = None
    np: str | Via | None = None
    npx: str | Via | None = None
    # NumPy's own function: the baseline and the check. True means "called like `np`".
    numpy: str | Via | bool = True
    # Computes the expected result from a case's arguments where `numpy` can't.
    expect: Callable[..., Any] | None = None
    tolerance: float | None = None
    # True, or the versions that have a gradient.
    backward: bool | str = False
    aliases: Sequence[str] = ()
    output: OutputKind = "exact"
    # Runs once before the inputs are made, for example to register a custom operator.
    setup: Callable[[], None] | None = None
    # Raise it when a function that the cases name is edited: the history then starts anew.
    version: int = 1

    @property
    def bindings(self) -> dict[str, Via]:
        declared = {api: getattr(self, api) for api in APIS}
        return {api: _as_via(binding) for api, binding in declared.items() if binding}

    @property
    def baseline(self) -> Via | None:
        if isinstance(self.numpy, bool):
            return self.bindings.get("np") if self.numpy else None
        return _as_via(self.numpy)

    def workloads(self, category: str, large: bool) -> Iterator[OperatorWorkload]:
        """The first of them is the operator's share of the quick tier."""
        tier = "large" if large else "quick"
        for api, via in self.bindings.items():
            for pass_, declared, case in self._calls(api, via):
                path = f"{api}.{via.path}"
                yield OperatorWorkload.of(
                    self, path, pass_, declared, case, category=category, tier=tier
                )
                tier = "large" if large else "default"

    def _calls(self, api: str, via: Via) -> Iterator[tuple[str, Case, Case]]:
        """Each pass, with a case as declared and as the API takes it."""
        cases = [(c, via.rephrase(c)) for c in self.cases if not c.apis or api in c.apis]
        for declared, case in cases:
            yield "forward", declared, case
        backward = self.backward if via.backward is None else via.backward
        if not backward:
            return
        for declared, case in cases:
            if "backward" in case.passes and any(t.takes_gradient for t in case.tensors()):
                if isinstance(backward, str):
                    case = case.backward_only_on(backward, "the gradient")
                yield "backward", declared, case


def _as_via(binding: str | Via) -> Via:
    return Via(binding) if isinstance(binding, str) else binding
