"""Settles what a case's name leaves open, by the suite's own cases of the operator.

A name shows the number 64 and an array of 64 elements alike, and `out=2x2` like `kernel=3x3`.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..suite.core.declare.case import Case, Same
from ..suite.core.operators.workload import OperatorWorkload
from ..suite.core.tensor import Tensor
from .notation import BareShape, Request

# The suite passes these a number where they take an array too, so `64` stays an array.
_TAKES_EITHER = re.compile(
    r".*\.random\.(?!rand)|.*(pinv|imrotate)|nd\.(sparse\.)?"
    r"(add|subtract|multiply|divide|maximum|minimum|logical_|equal|not_equal|greater|lesser)"
)
_INDEXING = ("__getitem__", "__setitem__")


def forward_by_path(suite: Iterable[OperatorWorkload]) -> Mapping[str, list[OperatorWorkload]]:
    """The suite's forward workloads of each operator, under its path and its aliases."""
    found = defaultdict(list)
    for workload in suite:
        for path in (workload.path, *workload.aliases) if workload.pass_ == "forward" else ():
            found[path].append(workload)
    return found


def named(text: str | None, own: Sequence[OperatorWorkload]) -> OperatorWorkload | None:
    """The suite's workload of exactly that name."""
    name = " ".join(text.split()) if text else None
    return next((workload for workload in own if workload.label == name), None)


def settled(request: Request, path: str, own: Sequence[OperatorWorkload]) -> Request:
    """Where the suite never passes an array, none is meant; and the other way round."""
    cases = [case for workload in own for case in (workload.declared, workload.case)]
    inputs = list(request.inputs)
    for index, entry in enumerate(inputs):
        usual = [case.args[index] for case in cases if len(case.args) > index]
        if isinstance(entry, BareShape) and index == 1 and path.endswith(_INDEXING):
            # An array of indices needs a range, so it is never bare.
            inputs[index] = {"value": entry.key}
        elif isinstance(entry, BareShape) and usual and not any(map(_holds_array, usual)):
            # `64x64` in a place where the suite passes only numbers is no tuple, but an array.
            is_operand = _TAKES_EITHER.match(path) and (
                isinstance(entry.plain, int) or not any(isinstance(u, list | tuple) for u in usual)
            )
            inputs[index] = entry if is_operand else {"value": entry.plain}
    kwargs = dict(request.kwargs)
    for name, value in kwargs.items():
        usual = [case.kwargs[name] for case in cases if name in case.kwargs]
        sizes = value if isinstance(value, list) else [value]
        always_array = usual and all(isinstance(other, Tensor | Same) for other in usual)
        if always_array and all(type(size) is int for size in sizes):
            kwargs[name] = {"shape": sizes}
    return replace(request, inputs=inputs, kwargs=kwargs)


def to_translate(
    keywords: Iterable[str], own: Sequence[OperatorWorkload]
) -> OperatorWorkload | None:
    """A workload that shows these keywords to be the suite's words, and not the function's."""
    foreign = set(keywords).difference(*(workload.case.kwargs for workload in own))
    return next((workload for workload in own if foreign & workload.declared.kwargs.keys()), None)


def _holds_array(value: Any) -> bool:
    return isinstance(value, Same) or any(Case(value).tensors())
