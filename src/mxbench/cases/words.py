"""Reads operators, shapes and arguments as people type them. Nothing is evaluated as code."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..errors import UsageError
from . import literals

_MOST_SWEEP_POINTS = 1000
# No leading zeros and one kind of separator, or 1,024x1,024 would pass for four sizes.
_SIZE = r"(?:0|[1-9]\d*)"
_SHAPE = re.compile(
    rf"{_SIZE}(\s*[x\N{{MULTIPLICATION SIGN}}]\s*{_SIZE})*|{_SIZE}(\s*,\s*{_SIZE})*"
    rf"|[(\[]\s*({_SIZE}(\s*,\s*{_SIZE})*\s*(,\s*)?)?[)\]]",
    re.A | re.I,
)
_RANGE = re.compile(r"(?P<rest>.+)\[(?P<low>[^,\[]+),(?P<high>[^,\[]+)\)")


@dataclass(frozen=True)
class Request:
    """The inputs and arguments of one call, in the form of a case file."""

    inputs: list[dict[str, Any]] = field(default_factory=list)
    kwargs: dict[str, Any] = field(default_factory=dict)


def read_words(words: Sequence[str]) -> tuple[list[str], Request]:
    """Sort a command line's words into operators, input shapes and `name=value` arguments."""
    operators: list[str] = []
    request = Request()
    for word in map(str.strip, words):
        if "=" in word:
            name, text = _assignment(word)
            if name in request.kwargs:
                raise UsageError(f"The argument {name} is given twice")
            request.kwargs[name] = read_value(text)
        elif re.match("[A-Za-z_]", word):
            operators += [name.strip() for name in word.split(",") if name.strip()]
        else:
            request.inputs.append(read_input(word))
    return operators, request


def read_input(text: str) -> dict[str, Any]:
    """`1024x1024` or `(1024, 1024)`, then perhaps `:int32`, `:whole` and a range, `[0,10)`."""
    entry: dict[str, Any] = {}
    rest = _limited(text)
    if bounded := _RANGE.fullmatch(rest):
        rest, entry["range"] = (
            bounded["rest"],
            [read_value(bounded[end]) for end in ("low", "high")],
        )
    shape, *traits = (part.strip() for part in rest.split(":"))
    if not _SHAPE.fullmatch(shape):
        raise UsageError(f"{text!r} is not a shape such as 1024x1024, (1024, 1024) or 64:int32")
    entry["shape"] = [int(size) for size in re.findall(r"\d+", shape)]
    for trait in traits:
        key, value = ("integer", True) if trait.lower() == "whole" else ("dtype", trait)
        if entry.setdefault(key, value) != value:
            raise UsageError(f"{text!r} names two types")
    return entry


def read_value(text: str) -> Any:
    try:
        return literals.literal(text)
    except ValueError as error:
        raise UsageError(str(error)) from None


def swept(request: Request, sweeps: Sequence[str]) -> list[tuple[dict[str, str], Request]]:
    """The request at each point of the grid, beside that point's values as they were typed.

    A sweep is `axis=0,1` for an argument, `input0=64x64,128x128` for one input, or `inputs=...`
    for all of them.
    """
    axes = {name: _split(text) for name, text in map(_assignment, sweeps)}
    if len(axes) < len(sweeps):
        raise UsageError("Two sweeps have the same name")
    if math.prod(map(len, axes.values())) > _MOST_SWEEP_POINTS:
        raise UsageError(f"The sweep has more than {_MOST_SWEEP_POINTS} points")
    points = [dict(zip(axes, texts, strict=True)) for texts in itertools.product(*axes.values())]
    return [(point, _at(request, point)) for point in points]


def _at(request: Request, point: dict[str, str]) -> Request:
    for name, text in point.items():
        target = re.fullmatch(r"input(s|\d{1,3})", name, re.A)
        if not target:
            request = replace(request, kwargs=request.kwargs | {name: read_value(text)})
            continue
        inputs = list(request.inputs or [{}])
        for index in range(len(inputs)) if target[1] == "s" else [int(target[1])]:
            if index >= len(inputs):
                raise UsageError(
                    f"Can't sweep {name}: the inputs given end at input{len(inputs) - 1}"
                )
            inputs[index] = inputs[index] | read_input(text)
        request = replace(request, inputs=inputs)
    return request


def _assignment(word: str) -> tuple[str, str]:
    name, _, text = (part.strip() for part in word.partition("="))
    if not name.isidentifier() or not text:
        raise UsageError(f"{word!r} is not of the form name=value")
    return name, text


def _split(text: str) -> list[str]:
    """At the commas outside brackets."""
    parts, depth = [""], 0
    for character in _limited(text):
        depth += (character in "([") - (character in ")]")
        if character == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return list(dict.fromkeys(part.strip() for part in parts))


def _limited(text: str) -> str:
    try:
        return literals.limited(text)
    except ValueError as error:
        raise UsageError(str(error)) from None
