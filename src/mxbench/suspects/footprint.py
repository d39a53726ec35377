"""What a workload asks of MXNet, as far as that can be told without running it."""

from __future__ import annotations

import itertools
import re
from dataclasses import dataclass

from ..suite.core.declare.workload import Workload
from ..suite.core.operators.workload import OperatorWorkload

_SPARSE = re.compile(r"csr|row_sparse|rsp")
_DTYPE = re.compile(r"\b(?:b?float|u?int)\d+\b|\bbool\b")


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
    # Whether an array is sparse, and whether an operand is a number. None if it may be either.
    sparse: bool | None = None
    scalar: bool | None = None
    # Modes that the arguments choose, such as `max` or `gelu`.
    modes: frozenset[str] = frozenset()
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
        words = (value for value in case.kwargs.values() if isinstance(value, str))
        return cls(
            functions=(workload.path,),
            passes=frozenset({workload.pass_}),
            is_one_call=True,
            dtype=own_type[0] if own_type else dtype,
            sparse=bool(_SPARSE.search(workload.label)) or ".sparse." in workload.path,
            scalar=any(isinstance(value, int | float) for value in case.args[:2]),
            modes=frozenset(w.lower() for w in words if w.isidentifier() and not _DTYPE.match(w)),
        )

    @property
    def weighted(self) -> dict[str, float]:
        return dict(zip(self.functions, self.weights or itertools.repeat(1.0), strict=False))

    @property
    def suits_onednn(self) -> bool:
        return self.dtype in ("float32", "bfloat16", "int8", "uint8") and not self.sparse
