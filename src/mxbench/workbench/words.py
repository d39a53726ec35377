"""Reads operators, shapes and arguments as people type them. Nothing is evaluated as code."""

from __future__ import annotations

import ast
import itertools
import math
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..errors import UsageError

_MOST_CHARACTERS, _MOST_SWEEP_POINTS = 2000, 1000
_SHAPE = re.compile(r"\d+(\s*[x×,]\s*\d+)*|[(\[]\s*(\d+\s*(,\s*\d+\s*)*,?\s*)?[)\]]", re.A | re.I)  # noqa: RUF001
_RANGE = re.compile(r"(?P<rest>.+)\[(?P<low>[^,\[]+),(?P<high>[^,\[]+)\)")
_CONSTANTS = {"true": True, "false": False, "none": None}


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
        entry |= {"integer": True} if trait.lower() == "whole" else {"dtype": trait}
    return entry


def read_value(text: str) -> Any:
    """A number, a truth value, a tuple or, failing those, the text itself."""
    text = _limited(text)
    if text.lower() in _CONSTANTS:
        return _CONSTANTS[text.lower()]
    if re.fullmatch(r"\d+(x\d+)+", text, re.A):
        return [int(size) for size in text.split("x")]
    try:
        with warnings.catch_warnings(action="ignore"):
            return _plain(ast.literal_eval(text))
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        if re.fullmatch(r"[A-Za-z_][\w.-]*", text):
            return text
        raise UsageError(f"{text!r} is not a number, a word or a tuple such as (0, 2)") from None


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
    points = [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]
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


def _plain(value: Any) -> Any:
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    if value is None or isinstance(value, int | float | str):
        return value
    raise ValueError(value)


def _limited(text: str) -> str:
    if len(text) > _MOST_CHARACTERS:
        raise UsageError(
            f"{text[:20]}... is longer than the limit of {_MOST_CHARACTERS} characters"
        )
    return text.strip()
