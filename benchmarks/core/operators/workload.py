"""The workload that calls one operator."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..declare.case import Case
from ..declare.workload import METHOD_VERSION, Address, Limits, Workload, method_name
from ..worker import versions
from . import spelling
from .call import Call

if TYPE_CHECKING:
    from .operator import Operator

_LARGE_TIMEOUT_FACTOR = 60
# A large case holds its inputs twice while they are copied in, beside the output.
_LARGE_COPIES = 4
# An operator with small inputs, such as a broadcast, still makes an output of this size.
_LARGE_ELEMENTS = 1 << 31


@dataclass(frozen=True, eq=False, kw_only=True)
class OperatorWorkload(Workload):
    """One case of one operator, in one API and pass."""

    # "nd", "np", "npx" or "numpy", and the function's path within that, such as "linalg.inv".
    api: str
    function: str
    # The arguments as declared, and as this API takes them.
    declared: Case
    case: Case
    operator: Operator
    # The JSON that a user's own case came from; the suite's cases are found by name.
    spec: dict[str, Any] | None = field(default=None, repr=False)

    @classmethod
    def of(
        cls,
        operator: Operator,
        path: str,
        pass_: str,
        declared: Case,
        case: Case,
        *,
        category: str,
        tier: str = "default",
        label: str | None = None,
        spec: dict[str, Any] | None = None,
    ) -> OperatorWorkload:
        api, _, function = path.partition(".")
        return cls(
            benchmark=f"{category}.{method_name(path, pass_)}",
            label=label or declared.label,
            version=f"{METHOD_VERSION}.{operator.version}",
            category=category,
            title=path,
            pass_=pass_,
            tier=tier,
            aliases=[name for name in operator.aliases if name.startswith(f"{api}.")],
            limits=_large_limits(case) if tier == "large" else Limits(),
            output=operator.output,
            tolerance=operator.tolerance,
            api=api,
            function=function,
            declared=declared,
            case=case,
            operator=operator,
            spec=spec,
        )

    def prepare(self) -> Call:
        if self.spec:
            spelling.check(self)
        return Call(self)

    @property
    def path(self) -> str:
        """Where the function lies under `mxnet`."""
        return f"{self.api}.{self.function}"

    @property
    def address(self) -> Address:
        return {"loader": "operators.custom", "spec": self.spec} if self.spec else super().address

    @property
    def elements(self) -> int:
        inputs = sum(tensor.size for tensor in self.case.tensors())
        least = _LARGE_ELEMENTS if self.limits.memory_bytes else 0
        return max(inputs, least) * (2 if self.pass_ == "backward" else 1)

    def known_fault(self, version: str) -> str | None:
        faults = (f for f in self.case.faults if versions.matches(version, f.specifier))
        return next((f.reason for f in faults if _cpu_has(f.cpu)), None)


def _large_limits(case: Case) -> Limits:
    input_bytes = sum(tensor.byte_count("float32") for tensor in case.tensors())
    memory = _LARGE_COPIES * max(input_bytes, _LARGE_ELEMENTS)
    return Limits(_LARGE_TIMEOUT_FACTOR, memory, copyable=False)


def _cpu_has(words: str) -> bool:
    return set(words.split()) <= set(Path("/proc/cpuinfo").read_text().split())
