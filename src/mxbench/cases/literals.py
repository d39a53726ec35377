"""The values of an operator's arguments, from text or from JSON. Nothing is evaluated as code."""

from __future__ import annotations

import ast
import math
import re
import warnings
from typing import Any

import numpy

MOST_CHARACTERS = 2000
_CONSTANTS = {"true": True, "false": False, "none": None}
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?", re.A | re.I)
_SIZES = re.compile(r"\d+([x\N{MULTIPLICATION SIGN}]\d+)+", re.A | re.I)
# A word, or the subscripts of an einsum.
_TEXT = re.compile(r"[A-Za-z_][\w.-]*|(?=.*[A-Za-z])[A-Za-z.,]+(->[A-Za-z.]*)?")


def literal(text: str) -> Any:
    """A number, a truth value, a tuple (as a list) or, failing those, the word itself."""
    text = limited(text)
    if text.lower() in _CONSTANTS:
        return _CONSTANTS[text.lower()]
    if _SIZES.fullmatch(text):
        return [int(size) for size in re.findall(r"\d+", text)]
    try:
        with warnings.catch_warnings(action="ignore"):
            return _plain(ast.literal_eval(text))
    except (ValueError, SyntaxError, TypeError, ArithmeticError, MemoryError, RecursionError):
        if _TEXT.fullmatch(text):
            return text
        raise ValueError(f"{text!r} is not a number, a word or a tuple such as (0, 2)") from None


def number(value: Any) -> int | float:
    """A finite number, which may stand in quotes. Python would take `true` for 1."""
    value = _unquoted(value) if isinstance(value, str) else _from_numpy(value)
    if type(value) is int or (type(value) is float and math.isfinite(value)):
        return value
    raise ValueError(f"{repr(value)[:40]} is not a finite number")


def scalar(value: Any) -> Any:
    """An argument that is neither an array nor a list, as a worker gets it.

    `mx.nd` turns every argument into text, so its users put them in quotes. `mx.np` does not, and
    would take "false" for true. Quotes may hide a list too.
    """
    value = _unquoted(value) if isinstance(value, str) else _from_numpy(value)
    if isinstance(value, float) and math.isnan(value):
        raise ValueError("NaN is not a number")
    if value is None or isinstance(value, int | float | str | list | tuple):
        return value
    raise ValueError('give a number, true, false, null, text, a list, or an array with a "shape"')


def limited(text: str) -> str:
    if len(text) > MOST_CHARACTERS:
        raise ValueError(f"{text[:20]!r}... is over the limit of {MOST_CHARACTERS} characters")
    return text.strip()


def _unquoted(text: str) -> Any:
    text = limited(text)
    if _NUMBER.fullmatch(text):
        return int(text) if text.lstrip("+-").isdigit() else float(text)
    spelt_out = text.lower() in ("true", "false") or text == "None"
    if spelt_out or text.startswith(("(", "[")) or _SIZES.fullmatch(text):
        return literal(text)
    if text.lower() in ("yes", "no"):
        raise ValueError(f"write true or false, not {text!r}")
    # Such as 1,024 or 0,5, which could be one number or two.
    if not text.isprintable() or not any(map(str.isalpha, text)):
        raise ValueError(f"{text!r} is not a number, a word or a tuple such as (0, 2)")
    return text


def _from_numpy(value: Any) -> Any:
    return value.item() if isinstance(value, numpy.generic) else value


def _plain(value: Any) -> Any:
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    if value is None or isinstance(value, int | float | str):
        return value
    raise ValueError(value)
