"""The fields of one case, and their limits."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, Self

import numpy
import pydantic
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from ..errors import UsageError
from ..suite.core.worker.registry import ARRAY_CLASSES, NAMESPACES
from ..suite.exclusions import EXCLUDED, NOT_AN_OPERATOR
from ..util.jsonfile import MOST_NESTING, place, unknown_key
from . import literals
from .notation import MOST_INPUTS, is_array

MOST_TENSOR_BYTES = 64 << 30
MOST_DIMENSIONS = 32
_OVER_THE_LIMIT = f"larger than the limit of {MOST_TENSOR_BYTES >> 30} GiB"
# By name, so that it holds for the functions of builds that are yet to come.
_TOUCHES_FILES = re.compile(r"(^|_)(save|load)|(from|to)(file|txt|regex)|imread|imwrite|memmap")
# Of an array's special methods, only indexing and arithmetic.
_METHOD = (
    r"(?!dump|.*dlpack)[A-Za-z]\w*|__(getitem|setitem|neg|abs|invert|eq|ne|lt|le|gt|ge"
    r"|[ri]?(add|sub|mul|truediv|floordiv|mod|pow|matmul|and|or|xor|lshift|rshift))__"
)
_TAKES_ADDRESSES = re.compile(r"_(Native|NDArray|CustomFunction|CachedOp\w*)$")
_COUNTS = ("axis", "axes", "shape", "size")


def operator_path(text: str) -> str:
    """The path under `mxnet`. The worker, which has the build, checks what lies there."""
    path = re.sub(r"^(mx|mxnet)\.", "", literals.limited(text))
    namespace, _, name = path.rpartition(".")
    internal = namespace == "nd._internal"
    patterns = dict.fromkeys(NAMESPACES, r"[A-Za-z]\w*") | dict.fromkeys(ARRAY_CLASSES, _METHOD)
    pattern = r"_[A-Za-z]\w*" if internal else patterns.get(namespace)
    if not pattern or not re.fullmatch(pattern, name, re.A):
        raise ValueError(f"{path!r} is not a path such as nd.take, np.sum or nd.NDArray.asnumpy")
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
_Argument = Annotated[Any, BeforeValidator(lambda value: _argument(value))]
_Positional = Annotated[Any, BeforeValidator(lambda value: _positional(value))]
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
    storage: Annotated[Literal["default", "csr", "row_sparse", "host"] | None, _Lowercase] = None
    density: Annotated[float, Field(gt=0, le=1), BeforeValidator(literals.number)] = 1.0
    constant: bool = False

    @model_validator(mode="after")
    def _fits(self, info: pydantic.ValidationInfo) -> Self:
        if _byte_count(vars(self)) > MOST_TENSOR_BYTES:
            raise ValueError(f"the input is {_OVER_THE_LIMIT}")
        self.storage = None if self.storage == "default" else self.storage
        if self.storage == "csr" and len(self.shape) != 2:
            raise ValueError("a csr array has two dimensions")
        if not self.shape and (self.density < 1 or self.storage == "row_sparse"):
            raise ValueError("a scalar can't be sparse")
        dtype = numpy.dtype(self.dtype or "float32")
        whole = self.integer or dtype.kind != "f"
        if self.range is None and whole and not info.context:
            self.range = (-1, 1) if dtype.kind in "if" else (0, 2)
        if self.range is None:
            return self
        low, high = self.range
        # For fractions, equal ends give that one value.
        if low > high or (low == high and whole):
            raise ValueError("the range is empty: its upper end is left out")
        if whole:
            if low % 1 or high % 1:
                raise ValueError("the range of whole numbers must have whole ends")
            self.range = int(low), int(high)
        least, most = _widest_range(dtype, whole)
        if not least <= low <= high <= most:
            raise ValueError(f"the range does not fit in {dtype}: keep to [{least}, {most})")
        return self


class AsInSuite(dict[str, Any]):
    """An array from a case's name. Without a range, its whole numbers are the suite's."""


def _array(value: Mapping[str, Any]) -> dict[str, Any]:
    if "fill" in value:
        raise ValueError(
            f"{value['fill']!r} is no type, storage or other trait of an array. A function that "
            "fills one is known only in the unchanged name of one of the suite's cases"
        )
    checked = _Input.model_validate(value, context=isinstance(value, AsInSuite))
    # The later fields are left out where they are unused, so that stored cases keep their form.
    always = checked.model_dump(include={"shape", "dtype", "range", "integer"})
    return always | checked.model_dump(exclude_defaults=True)


def _positional(value: Any) -> dict[str, Any]:
    if isinstance(value, Mapping) and value.keys() == {"value"}:
        return {"value": _argument(value["value"])}
    if not isinstance(value, list | tuple | Mapping):
        raise ValueError('give a shape such as [512, 512], or an object with a "shape" or "value"')
    return _array(value if isinstance(value, Mapping) else {"shape": value})


def _argument(value: Any, depth: int = 0) -> Any:
    if depth > MOST_NESTING:
        raise ValueError(f"nested deeper than the limit of {MOST_NESTING} levels")
    match value if isinstance(value, Mapping) else literals.scalar(value):
        case {"shape": _}:
            return _array(value)
        case {"list": [*items]}:
            return {"list": _argument(items, depth)}
        case {"same": int(index)} if index >= 0:
            return {"same": index}
        case {"slice": [*ends]} if 0 < len(ends) <= 3 and {*map(type, ends)} <= {int, type(None)}:
            return {"slice": ends}
        case {"ellipsis": True}:
            return {"ellipsis": True}
        case {}:
            raise ValueError('an array needs a "shape", and a slice up to three whole numbers')
        case [*items]:
            return [_argument(item, depth + 1) for item in items]
        case other:
            return other


def _objects_in(value: Any) -> Iterator[Mapping[str, Any]]:
    if isinstance(value, dict):
        yield value
        yield from _objects_in(value.get("list") or value.get("value"))
    for item in value if isinstance(value, list) else ():
        yield from _objects_in(item)


def _byte_count(array: Mapping[str, Any]) -> int:
    return int(math.prod(array["shape"]) * numpy.dtype(array["dtype"] or "float32").itemsize)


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
    inputs: Annotated[dict[str, _Positional], Field(max_length=MOST_INPUTS)] = {}
    kwargs: dict[_Keyword, _Argument] = {}
    pass_: Annotated[Literal["forward", "backward"], _Lowercase, Field(alias="pass")] = "forward"
    training: bool = False
    # It has become the fields above by now. It stands here for the hint at a misspelt key.
    case: None = Field(None, exclude=True)

    @model_validator(mode="after")
    def _fits(self) -> Self:
        arguments = [*self.inputs.values(), *self.kwargs.values()]
        arrays = list(filter(is_array, _objects_in(arguments)))
        if len(arrays) > MOST_INPUTS:
            raise ValueError(f"more than the limit of {MOST_INPUTS:,} inputs")
        if sum(map(_byte_count, arrays)) > MOST_TENSOR_BYTES:
            raise ValueError(f"the inputs together are {_OVER_THE_LIMIT}")
        is_sparse = any(array.get("storage") in ("csr", "row_sparse") for array in arrays)
        if is_sparse and not self.operator.startswith("nd."):
            raise ValueError("only the operators of nd take sparse arrays")
        for position, argument in enumerate(arguments):
            for index in (node["same"] for node in _objects_in(argument) if "same" in node):
                if index >= min(position, len(self.inputs)):
                    raise ValueError(f"input{index} names no earlier input; the first is input0")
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
    try:
        case = _Case.model_validate(raw)
        return case.model_dump(by_alias=True, exclude=set() if case.training else {"training"})
    except pydantic.ValidationError as invalid:
        # A misspelt key also leaves the right one missing.
        error = min(invalid.errors(), key=lambda error: error["type"] != "extra_forbidden")
    keys = [str(key) for key in error["loc"] if key != "[key]"]
    cause = error["msg"].removeprefix("Value error, ")
    if error["type"] == "extra_forbidden":
        fields = (_Case if len(keys) == 1 else _Input).model_fields
        cause = unknown_key(keys[-1], (name.rstrip("_") for name in fields))
    raise UsageError(f"{place(origin, keys)}: {cause}")
