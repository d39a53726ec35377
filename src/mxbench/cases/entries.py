"""The fields of one case, and their limits, as docs/cases.md gives them."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

import numpy
import pydantic
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from ..errors import UsageError
from ..suite.core.registry import NAMESPACES
from ..suite.exclusions import EXCLUDED, NOT_AN_OPERATOR
from ..util.jsonfile import place, unknown_key
from . import literals

MOST_TENSOR_BYTES = 64 << 30
MOST_DIMENSIONS = 32
MOST_INPUTS = 1000
_OVER_THE_LIMIT = f"larger than the limit of {MOST_TENSOR_BYTES >> 30} GiB"
# By name, so that it holds for the functions of builds that are yet to come.
_TOUCHES_FILES = re.compile(r"(^|_)(save|load)|(from|to)(file|txt|regex)|imread|imwrite|memmap")
_TAKES_ADDRESSES = re.compile(r"_(Native|NDArray|CustomFunction|CachedOp\w*)$")
_COUNTS = ("axis", "axes", "shape", "size")


def operator_path(text: str) -> str:
    """The path under `mxnet`. The worker, which has the build, checks what lies there."""
    path = re.sub(r"^(mx|mxnet)\.", "", literals.limited(text))
    namespace, _, name = path.rpartition(".")
    internal = namespace == "nd._internal"
    pattern = r"_[A-Za-z]\w*" if internal else r"[A-Za-z]\w*"
    if not (internal or namespace in NAMESPACES) or not re.fullmatch(pattern, name, re.A):
        raise ValueError(f"{path!r} is not a path such as nd.take, np.sum or npx.softmax")
    if EXCLUDED.get(path, "").startswith(NOT_AN_OPERATOR):
        raise ValueError(f"{path} is {EXCLUDED[path]}")
    if _TOUCHES_FILES.search(name):
        raise ValueError(f"{path} is {NOT_AN_OPERATOR}: reads or writes files")
    if internal and _TAKES_ADDRESSES.search(name):
        raise ValueError(f"{path} is {NOT_AN_OPERATOR}: calls code at a memory address")
    return path


def _identifier(name: str) -> str:
    if not name.isidentifier():
        raise ValueError("not the name of an argument")
    return name


_Lowercase = BeforeValidator(lambda text: text.strip().lower() if isinstance(text, str) else text)
_Dtype = Literal["float16", "float32", "float64", "int8", "uint8", "int32", "int64", "bool"]
_Number = Annotated[int | float, BeforeValidator(literals.number)]
_Size = Annotated[int, Field(ge=0, le=MOST_TENSOR_BYTES), BeforeValidator(literals.number)]
_Keyword = Annotated[str, AfterValidator(_identifier)]
_Argument = Annotated[Any, BeforeValidator(lambda value: literals.argument(value))]
_Name = Annotated[
    str,
    Field(coerce_numbers_to_str=True),
    AfterValidator(lambda name: unicodedata.normalize("NFC", name.strip())),
]


class _Model(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _Input(_Model):
    shape: Annotated[list[_Size], Field(max_length=MOST_DIMENSIONS)]
    dtype: Annotated[_Dtype | None, _Lowercase] = None
    range: tuple[_Number, _Number] | None = None
    integer: bool = False

    @property
    def byte_count(self) -> int:
        return math.prod(self.shape) * numpy.dtype(self.dtype or "float32").itemsize

    @model_validator(mode="before")
    @classmethod
    def _from_shape(cls, value: Any) -> Any:
        if not isinstance(value, list | tuple | dict):
            raise ValueError('give a shape such as [512, 512], or an object with a "shape"')
        return value if isinstance(value, dict) else {"shape": value}

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.byte_count > MOST_TENSOR_BYTES:
            raise ValueError(f"the input is {_OVER_THE_LIMIT}")
        dtype = numpy.dtype(self.dtype or "float32")
        whole = self.integer or dtype.kind != "f"
        if self.range is None and whole:
            self.range = (-1, 1) if dtype.kind in "if" else (0, 2)
        if self.range is None:
            return self
        low, high = self.range
        if low >= high:
            raise ValueError("the range is empty: its upper end is left out")
        if whole:
            if low % 1 or high % 1:
                raise ValueError("the range of whole numbers must have whole ends")
            self.range = int(low), int(high)
        least, most = _widest_range(dtype, whole)
        if not least <= low < high <= most:
            raise ValueError(f"the range does not fit in {dtype}: keep to [{least}, {most})")
        return self


def _widest_range(dtype: numpy.dtype[Any], whole: bool) -> tuple[float, float]:
    if dtype.kind == "b":
        return 0, 2
    if dtype.kind in "iu":
        return numpy.iinfo(dtype).min, numpy.iinfo(dtype).max + 1
    # Whole numbers are drawn as int64, and others as float32, in which the width must fit too.
    most = 65504 if dtype.itemsize == 2 else 1 << 63 if whole else 1e38
    return -most, most


class _Case(_Model):
    name: _Name | None = None
    operator: Annotated[str, AfterValidator(operator_path)]
    inputs: Annotated[dict[str, _Input], Field(max_length=MOST_INPUTS)] = {}
    kwargs: dict[_Keyword, _Argument] = {}
    pass_: Annotated[Literal["forward", "backward"], _Lowercase, Field(alias="pass")] = "forward"

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if sum(tensor.byte_count for tensor in self.inputs.values()) > MOST_TENSOR_BYTES:
            raise ValueError(f"the inputs together are {_OVER_THE_LIMIT}")
        for name in self.kwargs.keys() & _COUNTS:
            value = self.kwargs[name] = _whole(self.kwargs[name])
            items = value if isinstance(value, list) else [value]
            if any(isinstance(item, bool) for item in items):
                raise ValueError(f"{name} takes numbers, not true or false")
            dense = name in ("shape", "size") and not self.operator.startswith("nd.sparse.")
            if dense and _holds_too_much(items):
                raise ValueError(f"{name} asks for an array {_OVER_THE_LIMIT}")
        return self


def _whole(value: Any) -> Any:
    """Some writers of JSON spell 12 as 12.0, which MXNet refuses as a count."""
    if isinstance(value, list):
        return list(map(_whole, value))
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _holds_too_much(sizes: list[Any]) -> bool:
    """Even at one byte for each element. A size below 1 is one of reshape's codes."""
    count = 1
    for size in sizes:
        count *= max(size, 1) if isinstance(size, int) else 1
        if count > MOST_TENSOR_BYTES:
            return True
    return False


def validated(raw: Any, origin: str) -> dict[str, Any]:
    """The entry with all its fields, each spelt in one way."""
    if not isinstance(raw, Mapping):
        raise UsageError(f'{origin}: must be an object with an "operator"')
    try:
        return _Case.model_validate(raw).model_dump(by_alias=True)
    except pydantic.ValidationError as invalid:
        # A misspelt key also leaves the right one missing.
        error = min(invalid.errors(), key=lambda error: error["type"] != "extra_forbidden")
    keys = [str(key) for key in error["loc"] if key != "[key]"]
    cause = error["msg"].removeprefix("Value error, ")
    if error["type"] == "extra_forbidden":
        fields = (_Case if len(keys) == 1 else _Input).model_fields
        cause = unknown_key(keys[-1], (name.rstrip("_") for name in fields))
    raise UsageError(f"{place(origin, keys)}: {cause}")
