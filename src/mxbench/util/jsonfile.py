"""Reads a JSON file that a person wrote, within limits, and names the place of a mistake."""

from __future__ import annotations

import difflib
import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from ..errors import UsageError

MOST_NESTING = 16
_TOO_DEEP = f"nested deeper than the limit of {MOST_NESTING} levels"

Keys = Sequence[str | int]


def read_json(path: Path, most_bytes: int, *, item: str = "item", comments: bool = False) -> Any:
    """`item` is what messages call an element of the outermost list."""
    # Holding each object keeps its id from going to another.
    repeats: dict[int, tuple[object, str]] = {}

    def noting_repeats(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in pairs:
            if key in found:
                repeats[id(found)] = found, key
            found[key] = value
        return found

    def check(container: dict[str, Any] | list[Any], keys: Keys) -> None:
        if len(keys) >= MOST_NESTING:
            raise UsageError(f"{place(str(path), keys[:3], item)}: {_TOO_DEEP}")
        if repeat := repeats.get(id(container)):
            raise UsageError(f"{place(str(path), keys, item)}: the key {repeat[1]!r} appears twice")
        members = container.items() if isinstance(container, dict) else enumerate(container)
        for key, value in members:
            if isinstance(value, dict | list):
                check(value, [*keys, key])

    try:
        document = _parse(_content_of(path, most_bytes), noting_repeats, comments)
    except RecursionError:
        raise UsageError(f"{path} is {_TOO_DEEP}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{path}, line {line}: not UTF-8 text. Save the file as UTF-8.") from None
    except ValueError as error:
        cause = str(error).replace("<string>:", "line ")
        shown = cause if cause.isprintable() else repr(cause)
        raise UsageError(f"{path} is not valid JSON: {shown}") from None
    if isinstance(document, dict | list):
        check(document, [])
    return document


def place(origin: str, keys: Keys, item: str = "item") -> str:
    """Such as `cases.json, case 2, inputs.a`."""
    if keys and isinstance(keys[0], int):
        origin, keys = f"{origin}, {item} {keys[0] + 1}", keys[1:]
    names = [str(key) if str(key).replace("_", "").isalnum() else repr(key) for key in keys]
    return f"{origin}, {'.'.join(names)}" if names else origin


def unknown_key(key: str, known: Iterable[str]) -> str:
    """The cause to give for a key that is none of the known ones."""
    names = list(known)
    near = difflib.get_close_matches(key.strip().lower(), names, n=1, cutoff=0.7)
    return "unknown key. " + (f"Did you mean {near[0]}?" if near else f"Known: {', '.join(names)}")


def _content_of(path: Path, most_bytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(most_bytes + 1)
    except OSError as error:
        raise UsageError(f"Could not read {path}: {error.strerror}") from None
    if len(content) > most_bytes:
        limit = f"{most_bytes >> 20} MiB" if most_bytes >> 20 else f"{most_bytes >> 10} KiB"
        raise UsageError(f"{path} is larger than the limit of {limit}")
    if not content.strip():
        raise UsageError(f"{path} is empty")
    return content


def _parse(content: bytes, make_object: Callable[[Any], Any], comments: bool) -> Any:
    try:
        return json.loads(content, object_pairs_hook=make_object)
    except ValueError:
        if not comments:
            raise
    import json5  # as asv does; far slower, so only where it is needed

    return json5.loads(content.decode("utf-8-sig"), object_pairs_hook=make_object)
