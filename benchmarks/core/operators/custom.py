"""Workloads from users' own cases, in the JSON form of a case file."""

from __future__ import annotations

import contextlib
from typing import Any

from .. import catalogue
from ..declare.case import Case, Same
from ..declare.workload import Address
from ..tensor import Tensor
from .operator import Operator
from .workload import OperatorWorkload

CATEGORY = "custom"


def workload_from_spec(
    spec: dict[str, Any], like: OperatorWorkload | None = None
) -> OperatorWorkload:
    """A workload for an entry that has been validated and has all its fields.

    `like` is a workload of the suite's for the same operator. Its declaration tells how to compare
    outputs and, for `"api"` in the entry, how to say the same in another API. With `"inputs"` of
    None, its case is the one to run.
    """
    operator = like.operator if like else Operator(cases=[])
    if like and spec["inputs"] is None:
        declared, case = like.declared, like.case
    else:
        declared = case = _case(spec)
    path, pass_ = spec["operator"], spec["pass"]
    if api := spec.get("api"):
        via = operator.baseline if api == "numpy" else operator.bindings[api]
        assert via
        path = f"{api}.{via.path}"
        # Arguments that the translation does not know are passed as they were typed.
        case = declared
        with contextlib.suppress(TypeError):
            case = via.rephrase(declared)
    spec = spec | {"like": [like.benchmark, like.label] if like else None}
    return OperatorWorkload.of(
        operator, path, pass_, declared, case, category=CATEGORY, label=spec["name"], spec=spec
    )


def from_address(address: Address, suite: str) -> OperatorWorkload:
    like = address["spec"]["like"]
    found = catalogue.find(like[0], like[1], suite) if like else None
    assert found is None or isinstance(found, OperatorWorkload)
    return workload_from_spec(address["spec"], found)


def _case(spec: dict[str, Any]) -> Case:
    keywords = {name: _argument(value) for name, value in spec["kwargs"].items()}
    case = Case(*map(_argument, spec["inputs"].values()), **keywords)
    return case.training() if spec.get("training") else case


def _tensor(entry: dict[str, Any]) -> Tensor:
    fields: dict[str, Any] = entry | {"range": entry["range"] and tuple(entry["range"])}
    return Tensor(*fields.pop("shape"), **fields)


def _argument(value: Any) -> Any:
    match value:
        case {"shape": _}:
            return _tensor(value)
        case {"value": inner}:
            return _argument(inner)
        case {"list": items}:
            return list(map(_argument, items))
        case {"same": index}:
            return Same(index)
        case {"slice": ends}:
            return slice(*ends)
        case {"ellipsis": _}:
            return ...
    # JSON has only lists, and `mx.np` wants shapes and axes as tuples.
    return tuple(map(_argument, value)) if isinstance(value, list) else value
