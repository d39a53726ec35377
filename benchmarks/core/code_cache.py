"""Shortens the import of MXNet, which every generation of workers pays.

MXNet writes Python source for each of its operators at import, and compiles it every time.
"""

from __future__ import annotations

import builtins
import contextlib
import hashlib
import marshal
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from types import CodeType
from typing import Any

# Each operator's source holds the address of its registry entry, which differs in every process.
_ADDRESS = re.compile(r"_(?:imperative_invoke|symbol_creator)\((\d{6,}),")
_PLACEHOLDER = 1 << 100


@contextlib.contextmanager
def remembering_compiled_code(path: Path) -> Iterator[None]:
    """Within the block, `exec` of a string compiles it only if the file at `path` lacks it."""
    try:
        known: dict[bytes, CodeType] = marshal.loads(path.read_bytes())
    except (OSError, ValueError, EOFError):
        known = {}
    was_empty, python_exec = not known, builtins.exec

    def remembering_exec(source: Any, scope: Any = None, local: Any = None, **more: Any) -> None:
        if scope is None:
            caller = sys._getframe(1)
            scope, local = caller.f_globals, caller.f_locals if local is None else local
        if isinstance(source, str):
            source = _compiled(source, known)
        python_exec(source, scope, local, **more)

    vars(builtins)["exec"] = remembering_exec
    try:
        yield
    finally:
        vars(builtins)["exec"] = python_exec
    if was_empty:
        with contextlib.suppress(OSError):
            scratch = path.with_suffix(f".{os.getpid()}")
            scratch.write_bytes(marshal.dumps(known))
            scratch.replace(path)


def _compiled(source: str, known: dict[bytes, CodeType]) -> CodeType:
    addresses = set(_ADDRESS.findall(source))
    address = addresses.pop() if len(addresses) == 1 else None
    if address:
        source = source.replace(address, str(_PLACEHOLDER))
    key = hashlib.sha256(source.encode()).digest()
    if key not in known:
        known[key] = compile(source.lstrip(" \t"), "<string>", "exec", dont_inherit=True)
    return _with_address(known[key], int(address)) if address else known[key]


def _with_address(code: CodeType, address: int) -> CodeType:
    def restored(value: Any) -> Any:
        if isinstance(value, CodeType):
            return _with_address(value, address)
        return address if value == _PLACEHOLDER else value

    return code.replace(co_consts=tuple(map(restored, code.co_consts)))
