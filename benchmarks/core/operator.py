"""The declaration of an operator: its names in each API, and its cases."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from .case import Case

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
class Operator:
    """One operator. docs/suite.md explains the fields."""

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
    # "random" and "undefined" (memory left as found) are compared by shape and type alone.
    output: Literal["exact", "random", "undefined"] = "exact"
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


def _as_via(binding: str | Via) -> Via:
    return Via(binding) if isinstance(binding, str) else binding
