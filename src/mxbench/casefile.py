"""Reads users' own cases: a JSON list, as docs/compare.md describes."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy
import pydantic
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from .errors import UsageError
from .suite.core.custom import task_from_spec
from .suite.core.registry import NAMESPACES
from .suite.core.task import Task
from .suite.exclusions import EXCLUDED, NOT_AN_OPERATOR

MOST_FILE_BYTES = 16 << 20
MOST_TENSOR_BYTES = 64 << 30
MOST_DIMENSIONS = 32

_Lowercase = BeforeValidator(lambda text: text.strip().lower() if isinstance(text, str) else text)
Dtype = Literal["float16", "float32", "float64", "int8", "uint8", "int32", "int64", "bool"]


class _Model(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Input(_Model):
    shape: Annotated[list[Annotated[int, Field(ge=0)]], Field(max_length=MOST_DIMENSIONS)]
    dtype: Annotated[Dtype | None, _Lowercase] = None
    range: tuple[int | float, int | float] | None = None
    integer: bool = False

    @model_validator(mode="before")
    @classmethod
    def _from_shape(cls, value: Any) -> Any:
        if not isinstance(value, list | dict):
            raise ValueError('give a shape such as [512, 512], or an object with a "shape"')
        return {"shape": value} if isinstance(value, list) else value

    @model_validator(mode="after")
    def _fits(self) -> Self:
        dtype = numpy.dtype(self.dtype or "float32")
        if math.prod(self.shape) * dtype.itemsize > MOST_TENSOR_BYTES:
            raise ValueError(f"the input is larger than the limit of {MOST_TENSOR_BYTES >> 30} GiB")
        whole = self.integer or dtype.kind != "f"
        if self.range is None and whole:
            self.range = (-1, 1) if dtype.kind in "if" else (0, 2)
        if self.range is None:
            return self
        low, high = self.range
        if low >= high:
            raise ValueError("the range is empty: its upper end is left out")
        if whole and (low % 1 or high % 1):
            raise ValueError("the range of whole numbers must have whole ends")
        if (
            dtype.kind in "iu"
            and not numpy.iinfo(dtype).min <= low < high <= numpy.iinfo(dtype).max + 1
        ):
            raise ValueError(f"the range does not fit in {dtype}")
        return self


class Entry(_Model):
    name: Annotated[str, Field(coerce_numbers_to_str=True)] | None = None
    operator: str
    inputs: dict[str, Input] = {}
    kwargs: dict[str, Any] = {}
    pass_: Annotated[Literal["forward", "backward"], _Lowercase, Field(alias="pass")] = "forward"

    @field_validator("operator")
    @classmethod
    def _is_an_operator(cls, path: str) -> str:
        return operator_path(path)


def operator_path(text: str) -> str:
    """The path under `mxnet`. It may reach array operators, and no other Python attribute."""
    path = re.sub(r"^(mx|mxnet)\.", "", text.strip())
    namespace, _, name = path.rpartition(".")
    internal = namespace == "nd._internal"
    pattern = r"_[A-Za-z]\w*" if internal else r"[A-Za-z]\w*"
    if not (internal or namespace in NAMESPACES) or not re.fullmatch(pattern, name):
        raise ValueError(f"{path!r} is not a path such as nd.take, np.sum or npx.softmax")
    if EXCLUDED.get(path, "").startswith(NOT_AN_OPERATOR):
        raise ValueError(f"{path} is {EXCLUDED[path]}")
    return path


def by_path(suite: Sequence[Task]) -> dict[str, Task]:
    """The suite's first task for each operator, under its path and its aliases."""
    usual = [task for task in reversed(suite) if task.tier != "large"]
    # An operator may stand in several categories; the fullest declaration is its home.
    usual.sort(key=lambda task: len(task.operator.cases))
    return {path: task for task in usual for path in (task.path, *task.aliases)}


def read_cases(path: Path, suite: Sequence[Task]) -> list[Task]:
    try:
        with path.open("rb") as file:
            content = file.read(MOST_FILE_BYTES + 1)
        if len(content) > MOST_FILE_BYTES:
            raise UsageError(f"{path} is larger than the limit of {MOST_FILE_BYTES >> 20} MiB")
        entries = json.loads(content, object_pairs_hook=_without_repeats)
    except OSError as error:
        raise UsageError(f"Could not read {path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not valid JSON: {error}") from None
    if not isinstance(entries, list) or not entries:
        raise UsageError(f"{path} must hold a list of one or more cases")
    return tasks_from_entries(entries, suite, str(path))


def tasks_from_entries(entries: Sequence[Any], suite: Sequence[Task], origin: str) -> list[Task]:
    known = by_path(suite)
    tasks: dict[str, Task] = {}
    for number, raw in enumerate(entries, 1):
        place = f"{origin}, case {number}" if len(entries) > 1 else origin
        spec = _validated(raw, place)
        task = task_from_spec(spec, known.get(spec["operator"]))
        if tasks.setdefault(task.name, task) is not task:
            raise UsageError(f"{place}: an earlier case of {task.path} is named {task.label!r} too")
    return list(tasks.values())


def _validated(raw: Any, place: str) -> dict[str, Any]:
    if not isinstance(raw, Mapping):
        raise UsageError(f'{place}: must be an object with an "operator"')
    try:
        return Entry.model_validate(raw).model_dump(by_alias=True)
    except pydantic.ValidationError as invalid:
        error = invalid.errors()[0]
        field = ".".join(map(str, error["loc"]))
        cause = "unknown field" if error["type"] == "extra_forbidden" else error["msg"]
        raise UsageError(f"{place}, {field}: {cause.removeprefix('Value error, ')}") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key {key!r} appears twice in one object")
        found[key] = value
    return found
