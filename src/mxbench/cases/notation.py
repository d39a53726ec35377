"""Reads the grammar of case names, which `op` and case files share. Nothing is evaluated as code.

What is read takes the JSON form that `entries` validates. An array is an object with a "shape", and
a tuple is a list. The objects "list", "same", "slice" and "ellipsis" stand for what JSON lacks, and
"value" wraps a positional argument that is no array. Mistakes raise `ValueError`.
"""

from __future__ import annotations

import contextlib
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ..util.jsonfile import MOST_NESTING
from . import literals

MOST_INPUTS = 1000
# No leading zeros and one kind of separator, or 1,024x1,024 would pass for four sizes.
_SIZE = r"(?:0|[1-9]\d*)"
_SHAPE = re.compile(
    rf"scalar|{_SIZE}(\s*[x\N{{MULTIPLICATION SIGN}}]\s*{_SIZE})*|{_SIZE}(\s*,\s*{_SIZE})*"
    rf"|[(\[]\s*({_SIZE}(\s*,\s*{_SIZE})*\s*(,\s*)?)?[)\]]",
    re.A | re.I,
)
_RANGE = re.compile(r"(?P<rest>.+)\[(?P<low>[^,\[\]()]+),(?P<high>[^,\[\]()]+)\)")
_REPEATED = re.compile(r"(?P<count>\d{1,9})\*(?P<array>.+)")
# What only an array, or another thing that no Python literal can hold, is written with.
_BEYOND_LITERALS = re.compile(
    r"(^|[(\[,])\s*((\d[\dx\N{MULTIPLICATION SIGN}]*|scalar)[:\[*]|input\d+\b|slice\(|Ellipsis\b)"
)
_FLAGS = {"whole": "integer", "const": "constant"}
_STORAGES = ("csr", "row_sparse", "host")


@dataclass(frozen=True)
class Request:
    """The arguments of one call, in the form of a case file."""

    inputs: list[dict[str, Any]] = field(default_factory=list)
    kwargs: dict[str, Any] = field(default_factory=dict)
    training: bool = False
    # As it was typed, if it may be the name of one of the suite's cases.
    text: str | None = None

    @property
    def has_arguments(self) -> bool:
        return bool(self.inputs or self.kwargs or self.training)


class BareShape(dict[str, Any]):
    """An array written as `64` or `(4,1)`, which could also be that number or tuple."""

    plain: Any
    # The same, but `[4,1]` stays a list, which as an index means something else.
    key: Any


def read_case(text: str) -> Request:
    """A whole name, such as `2000x512 1024:whole[0,2000) axis=0 training`."""
    words = [] if text.strip() == "no arguments" else split(text, str.isspace)
    return read_arguments(words, keep_lists=True)


def read_arguments(words: list[str], keep_lists: bool = False) -> Request:
    inputs: list[dict[str, Any]] = []
    kwargs: dict[str, Any] = {}
    for word in words:
        name, equals, text = (part.strip() for part in word.partition("="))
        if equals and name and name[0] not in "'\"":
            if not name.isidentifier() or not text:
                raise ValueError(f"{word!r} is not of the form name=value")
            if name in kwargs:
                raise ValueError(f"The argument {name} is given twice")
            kwargs[name] = read_value(text, keep_lists)
        elif word != "training":
            inputs += read_positional(word)
        if len(inputs) > MOST_INPUTS:
            raise ValueError(f"more than the limit of {MOST_INPUTS:,} inputs")
    return Request(inputs, kwargs, "training" in words, " ".join(words))


def read_positional(word: str) -> list[dict[str, Any]]:
    """Here `64` and `(4,1)` are arrays, and `=64` and `=(4,1)` are not. `3*64` is three arrays."""
    word = literals.limited(word)
    if word.startswith("="):
        return [{"value": read_value(word[1:], keep_lists=True)}]
    if _SHAPE.fullmatch(word):
        bare = BareShape(read_array(word))
        bare.plain = None if word.lower() == "scalar" else read_value(word)
        bare.key = {"list": bare.plain} if word.startswith("[") else bare.plain
        return [bare]
    items = _read_items(word, arrays=True, depth=0)
    return [item if is_array(item) else {"value": item} for item in items]


def read_value(text: str, keep_lists: bool = False) -> Any:
    """What follows an `=`. Here `64` and `3x3` are no arrays, unless a `:` or a range follows.

    A list of plain values becomes a tuple, as `mx.np` wants it, unless lists are kept.
    """
    text = literals.limited(text)
    if not is_beyond_literals(text):
        try:
            value = literals.literal(text)
            return {"list": value} if keep_lists and text.startswith("[") else value
        except ValueError:
            if not text.startswith(("(", "[")):
                raise
    first, *others = _read_items(text, arrays=False, depth=0)
    if others:
        raise ValueError(f"{text!r} is several arrays: put it in brackets")
    return first


def read_array(text: str) -> dict[str, Any]:
    """`1024x1024` or `(1024, 1024)`, then traits such as `:int32` or `:csr:1%`, then a range."""
    entry: dict[str, Any] = {}
    rest = literals.limited(text)
    if bounded := _RANGE.fullmatch(rest):
        rest = bounded["rest"]
        entry["range"] = [literals.literal(bounded[end]) for end in ("low", "high")]
    shape, *traits = (part.strip() for part in rest.split(":"))
    if not _SHAPE.fullmatch(shape):
        raise ValueError(f"{text!r} is not a shape such as 1024x1024, (1024, 1024) or 64:int32")
    entry["shape"] = [int(size) for size in re.findall(r"\d+", shape)]
    for trait in traits:
        key, value = _trait(trait.lower())
        if trait.lower() != "array" and entry.setdefault(key, value) != value:
            raise ValueError(f"{text!r} gives its {key} twice")
    return entry


def is_beyond_literals(text: str) -> bool:
    return text[:1] not in "'\"" and bool(_BEYOND_LITERALS.search(text))


def is_array(node: Any) -> bool:
    return isinstance(node, dict) and "shape" in node


def split(text: str, is_separator: Callable[[str], bool]) -> list[str]:
    """At the separators outside brackets and quotes. A range's `[` closes with a `)`."""
    parts, depth = [""], 0
    for token in re.findall(r"""'[^']*'|"[^"]*"|.""", literals.limited(text), re.S):
        depth += (token in ("(", "[")) - (token in (")", "]"))
        if depth == 0 and is_separator(token):
            parts.append("")
        else:
            parts[-1] += token
    return [part.strip() for part in parts if part.strip()]


def _trait(word: str) -> tuple[str, Any]:
    if word in _FLAGS:
        return _FLAGS[word], True
    if word.endswith("%"):
        return "density", literals.number(word[:-1]) / 100
    if word in _STORAGES:
        return "storage", word
    return "dtype" if re.match("b?float|u?int|bool", word) else "fill", word


def _read_items(text: str, arrays: bool, depth: int) -> list[Any]:
    """`arrays` tells whether `3x3` is an array here."""
    if depth > MOST_NESTING:
        raise ValueError(f"nested deeper than the limit of {MOST_NESTING} levels")
    if repeated := _REPEATED.fullmatch(text):
        if not 0 < int(repeated["count"]) <= MOST_INPUTS:
            raise ValueError(f"{text!r}: an array repeats from 1 to {MOST_INPUTS:,} times")
        return [read_array(repeated["array"]) for _ in range(int(repeated["count"]))]
    if same := re.fullmatch(r"input(\d{1,4})", text, re.A):
        return [{"same": int(same[1])}]
    if text in ("Ellipsis", "..."):
        return [{"ellipsis": True}]
    if text.startswith("slice(") and text.endswith(")"):
        return [{"slice": literals.literal(f"[{text[6:-1]}]")}]
    with contextlib.suppress(ValueError):
        if text[:1] not in "([" and "," not in text:
            value = literals.literal(text)
            if not (arrays and (isinstance(value, list) or text == "scalar")):
                return [value]
    if text[:1].isdigit() or text.startswith("scalar") or re.match(r"[(\[][\d,\s]*[)\]].", text):
        return [read_array(text)]
    if text[:1] + text[-1:] in ("()", "[]"):
        return [_read_sequence(text, arrays, depth)]
    return [literals.literal(text)]


def _read_sequence(text: str, arrays: bool, depth: int) -> Any:
    words = split(text[1:-1], ",".__eq__)
    items = [item for word in words for item in _read_items(word, arrays, depth + 1)]
    if len(items) > MOST_INPUTS and any(map(is_array, items)):
        raise ValueError(f"more than the limit of {MOST_INPUTS:,} inputs")
    # No function takes a list that mixes arrays with numbers, but an index is such a tuple.
    if text[0] == "[" and any(map(is_array, items)):
        items = [{"shape": [item]} if type(item) is int else item for item in items]
    return {"list": items} if text[0] == "[" else items
