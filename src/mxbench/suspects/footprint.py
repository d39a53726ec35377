"""What a workload asks of MXNet, as far as that can be told without running it."""

from __future__ import annotations

import itertools
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

from ..suite.core.declare.workload import Workload
from ..suite.core.operators.workload import OperatorWorkload

_SPARSE = re.compile(r"csr|row_sparse|rsp")
_DTYPE = re.compile(r"\b(?:b?float|u?int)\d+\b|\bbool\b")
# Even an operator whose own time stayed may have handed on another layout.
_LEAST_PART = 0.1


@dataclass(frozen=True)
class Footprint:
    # Functions such as `nd.dot`, or the operators of a model. None are known for arbitrary code.
    functions: tuple[str, ...]
    # Of "forward" and "backward", those that are timed.
    passes: frozenset[str] = frozenset({"forward", "backward"})
    # False for a model or arbitrary code, which may also run Gluon and the graph executor.
    is_one_call: bool = False
    # The type of the first array.
    dtype: str = "float32"
    # Whether an array is sparse. None if it may be either.
    sparse: bool | None = None
    # For each function, its part in a model's step, up to 1. Empty if all count alike.
    weights: tuple[float, ...] = ()

    @classmethod
    def of(cls, workload: Workload, dtype: str = "float32") -> Footprint:
        """`dtype` is that of the arrays which name none."""
        if not isinstance(workload, OperatorWorkload):
            operators = tuple(getattr(workload, "operators", ()))
            is_inference = operators and workload.pass_ == "forward"
            passes = frozenset({"forward"} if is_inference else {"forward", "backward"})
            return cls(operators, passes, dtype=dtype)
        case = workload.case
        first = next(case.tensors(), None)
        own_type = _DTYPE.search(first.label if first else workload.label)
        return cls(
            functions=(workload.path,),
            passes=frozenset({workload.pass_}),
            is_one_call=True,
            dtype=own_type[0] if own_type else dtype,
            sparse=bool(_SPARSE.search(workload.label)) or ".sparse." in workload.path,
        )

    def by_operators(self, gained: Mapping[str, float], is_slower: bool) -> Footprint:
        """A model's operators, each by its part in a step in which they `gained` these seconds."""
        moved: dict[str, float] = defaultdict(float)
        for operator, seconds in gained.items():
            moved[operator.removesuffix(" backward")] += seconds if is_slower else -seconds
        if (largest := max(moved.values(), default=0)) <= 0:
            return self
        parts = (max(_LEAST_PART, round(seconds / largest, 2)) for seconds in moved.values())
        return replace(self, functions=tuple(moved), weights=tuple(parts))

    @property
    def weighted(self) -> dict[str, float]:
        return dict(zip(self.functions, self.weights or itertools.repeat(1.0), strict=False))

    @property
    def suits_onednn(self) -> bool:
        return self.dtype in ("float32", "bfloat16", "int8", "uint8") and not self.sparse
