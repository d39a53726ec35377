"""Shortens the import of MXNet, which every generation of workers pays.

MXNet writes Python source for each of its operators at import, and compiles it every time.
"""

from __future__ import annotations

import builtins
import contextlib
import functools
import hashlib
import marshal
import os
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType
from typing import Any

# Each operator's source holds the address of its registry entry, which differs in every process.
_ADDRESS = re.compile(r"_(?:imperative_invoke|symbol_creator)\((\d{6,}),")
_PLACEHOLDER = 1 << 100
_WRITER = "_generate_ndarray_function_code"

# Compiled code by its source's hash, and an operator's source and docstring by its names.
Known = dict[Any, Any]


@contextlib.contextmanager
def remembering_compiled_code(path: Path) -> Iterator[None]:
    """Within the block, source is written and compiled only if the file at `path` lacks it.

    The file belongs to one build, which never changes.
    """
    try:
        known: Known = marshal.loads(path.read_bytes())
    except (OSError, ValueError, EOFError):
        known = {}
    count, python_exec = len(known), builtins.exec

    def remembering_exec(source: Any, scope: Any = None, local: Any = None, **more: Any) -> None:
        if scope is None:
            caller = sys._getframe(1)
            scope, local = caller.f_globals, caller.f_locals if local is None else local
        # The first operator's `exec` shows the module that writes the source of all the others.
        if _WRITER in scope and not isinstance(scope[_WRITER], functools.partial):
            scope[_WRITER] = functools.partial(_written, scope[_WRITER], known)
        if isinstance(source, str):
            source = _compiled(source, known)
        python_exec(source, scope, local, **more)

    vars(builtins)["exec"] = remembering_exec
    try:
        yield
    finally:
        vars(builtins)["exec"] = python_exec
    if len(known) > count:
        with contextlib.suppress(OSError):
            scratch = path.with_suffix(f".{os.getpid()}")
            scratch.write_bytes(marshal.dumps(known))
            scratch.replace(path)


def _written(
    write: Callable[..., tuple[str, str]], known: Known, handle: Any, *names: Any, **options: Any
) -> tuple[str, str]:
    key, address = (*names, *options.items()), str(handle.value)
    if key not in known:
        source, docstring = write(handle, *names, **options)
        known[key] = source.replace(address, str(_PLACEHOLDER)), docstring
    source, docstring = known[key]
    return source.replace(str(_PLACEHOLDER), address), docstring


def _compiled(source: str, known: Known) -> CodeType:
    addresses = set(_ADDRESS.findall(source))
    address = addresses.pop() if len(addresses) == 1 else None
    if address:
        source = source.replace(address, str(_PLACEHOLDER))
    key = hashlib.sha256(source.encode()).digest()
    if key not in known:
        known[key] = compile(source.lstrip(" \t"), "<string>", "exec", dont_inherit=True)
    code: CodeType = known[key]
    return _with_address(code, int(address)) if address else code


def _with_address(code: CodeType, address: int) -> CodeType:
    constants = [
        _with_address(value, address) if type(value) is CodeType else value
        for value in code.co_consts
    ]
    if _PLACEHOLDER in constants:
        constants[constants.index(_PLACEHOLDER)] = address
    return code.replace(co_consts=tuple(constants))
