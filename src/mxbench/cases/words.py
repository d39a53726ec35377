"""Reads the words of `mxbench op`: operators, a case in the suite's grammar, and sweeps."""

from __future__ import annotations

import contextlib
import itertools
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..errors import UsageError
from . import notation
from .notation import Request

_MOST_SWEEP_POINTS = 1000
_OPERATORS = re.compile(r"[A-Za-z_][\w.]*(\s*,\s*([A-Za-z_][\w.]*)?)*")
_NO_OPERATORS = re.compile(
    r"training|scalar|True|False|None|Ellipsis|input\d+|csr|row_sparse|default|(float|u?int)\d+"
)


@contextlib.contextmanager
def _as_usage_error() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise UsageError(str(error)) from None


@_as_usage_error()
def read_words(words: Sequence[str]) -> tuple[list[str], Request]:
    """Sort a command line's words into operators and their arguments."""
    operators: list[str] = []
    arguments: list[str] = []
    for parts in (_parts(word.strip()) for word in words):
        # In a name that was pasted after its operator, every part is an argument.
        may_name = len(parts) == 1 or not operators
        for part in parts:
            if may_name and _OPERATORS.fullmatch(part) and not _NO_OPERATORS.fullmatch(part):
                operators += [name.strip() for name in part.split(",") if name.strip()]
                may_name = False
            else:
                arguments.append(part)
    return operators, notation.read_arguments(arguments)


read_input = _as_usage_error()(notation.read_array)
read_value = _as_usage_error()(notation.read_value)


@_as_usage_error()
def swept(request: Request, sweeps: Sequence[str]) -> list[tuple[dict[str, str], Request]]:
    """The request at each point of the grid, beside that point's values as they were typed.

    A sweep is `axis=0,1` for an argument, `input0=64x64,128x128` for one input, or `inputs=...`
    for all the arrays. `threads=1,2` leaves the request as it is.
    """
    axes = dict(map(_axis, sweeps))
    if len(axes) < len(sweeps):
        raise UsageError("Two sweeps have the same name")
    if math.prod(map(len, axes.values())) > _MOST_SWEEP_POINTS:
        raise UsageError(f"The sweep has more than {_MOST_SWEEP_POINTS} points")
    points = [dict(zip(axes, texts, strict=True)) for texts in itertools.product(*axes.values())]
    return [(point, _at(request, point)) for point in points]


def _parts(word: str) -> list[str]:
    """A shell word is one argument, such as `8 x 8`, or else a whole name that was pasted."""
    if word == "no arguments":
        return []
    with contextlib.suppress(ValueError):
        if not _OPERATORS.fullmatch(word):
            notation.read_arguments([word])
        return [word]
    return notation.split(word, str.isspace) or [word]


def _at(request: Request, point: dict[str, str]) -> Request:
    for name, text in point.items():
        if name == "threads":
            continue
        target = re.fullmatch(r"input(s|\d{1,3})", name, re.A)
        if not target:
            request = replace(request, kwargs=request.kwargs | {name: read_value(text)}, text=None)
            continue
        inputs = list(request.inputs or [{}])
        arrays = [index for index, entry in enumerate(inputs) if "value" not in entry]
        for index in arrays if target[1] == "s" else [int(target[1])]:
            if index >= len(inputs):
                raise UsageError(
                    f"Can't sweep {name}: the inputs given end at input{len(inputs) - 1}"
                )
            if index in arrays:
                inputs[index] = inputs[index] | read_input(text)
            else:
                inputs[index] = {"value": read_value(text)}
        request = replace(request, inputs=inputs, text=None)
    return request


def _axis(word: str) -> tuple[str, list[str]]:
    name, _, text = (part.strip() for part in word.partition("="))
    values = list(dict.fromkeys(notation.split(text, ",".__eq__)))
    if not name.isidentifier() or not values:
        raise UsageError(f"{word!r} is not of the form name=value")
    return name, values
