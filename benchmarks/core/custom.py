"""Tasks from users' own cases, in the JSON form of a case file."""

from __future__ import annotations

from typing import Any

from .case import Case
from .operator import Operator
from .task import Task, method_name
from .tensor import Tensor

CATEGORY = "custom"


def task_from_spec(spec: dict[str, Any]) -> Task:
    """A task for an entry that has been validated and has all its fields."""
    tensors = [_tensor(entry) for entry in spec["inputs"].values()]
    case = Case(*tensors, **{name: _tuples(value) for name, value in spec["kwargs"].items()})
    path, pass_ = spec["operator"], spec["pass"]
    operator = Operator(cases=[case], numpy=False)
    benchmark = f"{CATEGORY}.{method_name(path, pass_)}"
    label = spec["name"] or case.label
    return Task(benchmark, label, CATEGORY, path, pass_, "default", case, case, operator, spec)


def _tensor(entry: dict[str, Any]) -> Tensor:
    bounds = entry["range"]
    return Tensor(
        *entry["shape"],
        dtype=entry["dtype"],
        range=(bounds[0], bounds[1]) if bounds else None,
        integer=entry["integer"],
    )


def _tuples(value: Any) -> Any:
    """JSON has only lists, and `mx.np` wants shapes and axes as tuples."""
    return tuple(map(_tuples, value)) if isinstance(value, list) else value
