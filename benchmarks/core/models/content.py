"""A checksum of all that a declared model is made from, so that an edit starts a new history.

Code counts by its syntax tree, so comments and layout have no say.
"""

from __future__ import annotations

import ast
import functools
import os
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

_CORE = Path(__file__).resolve().parents[1]
_CHUNK_BYTES = 1 << 20


def of_declaration(module: Path, owner: str, name: str, files: list[Path]) -> str:
    """Of what `name = Model(source)` in the class `owner` reaches, and of the source's files."""
    body = _tree(module).body
    classes = [node for node in body if isinstance(node, ast.ClassDef) and node.name == owner]
    declared = [node for one in classes for node in one.body if name in _bound_by(node)]
    call = getattr(declared[-1], "value", None) if declared else None
    if not isinstance(call, ast.Call) or not call.args:
        return _checksum([], [module, *files])
    neighbours = [node for node in [*body, *classes[0].body] if node not in classes + declared]
    # The other arguments are in the case's name, or have no bearing on its time.
    reached: list[ast.AST] = [call.args[0]]
    for node in reached:
        used = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
        reached += [n for n in neighbours if n not in reached and _bound_by(n) & (used | {"*"})]
    code = [node for node in reached if not isinstance(node, ast.Import | ast.ImportFrom)]
    named = [path for node in reached for path in _files_in(node, module.parent)]
    return _checksum(code, named + files)


def _checksum(code: Iterable[ast.AST], files: list[Path]) -> str:
    checksum = zlib.crc32(" ".join(map(_text, code)).encode())
    files = list(dict.fromkeys(path.resolve() for path in files if path.is_file()))
    for path in files:
        if path.suffix == ".py":
            checksum = zlib.crc32(_module_text(_tree(path)), checksum)
            files += [new for new in _files_in(_tree(path), path.parent) if new not in files]
            continue
        with path.open("rb") as file:
            while chunk := file.read(_CHUNK_BYTES):
                checksum = zlib.crc32(chunk, checksum)
    return f"{checksum:08x}"


def _tree(path: Path) -> ast.Module:
    return _parsed(path.read_bytes())


@functools.cache
def _parsed(source: bytes) -> ast.Module:
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):
        # The model then fails with its own message, and the rest of the suite still loads.
        return ast.Module([], [])
    for node in ast.walk(tree):
        is_block = isinstance(node, ast.Module | ast.FunctionDef | ast.ClassDef)
        if is_block and ast.get_docstring(node):  # type: ignore[arg-type]
            del node.body[0]  # type: ignore[attr-defined]
    return tree


@functools.cache
def _module_text(tree: ast.Module) -> bytes:
    """Models share their modules, and each process that loads one asks about them all."""
    return _text(tree).encode()


def _text(value: object) -> str:
    """Like `ast.dump`, but the same in every Python: later ones add fields that are empty."""
    if isinstance(value, list):
        return f"[{','.join(map(_text, value))}]"
    if not isinstance(value, ast.AST):
        return ascii(value)
    fields = (f"{key}={_text(v)}" for key, v in ast.iter_fields(value) if v is not None and v != [])
    return f"{type(value).__name__}({','.join(fields)})"


def _bound_by(statement: ast.AST) -> set[str]:
    """The names that a statement defines, or whose items and attributes it sets."""
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    names = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(getattr(node, "ctx", None), ast.Store) or isinstance(node, ast.Expr):
            names |= {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
    return names


def _files_in(code: ast.AST, folder: Path) -> list[Path]:
    """The user's own files that this code imports, or names in a string."""
    found = (path.resolve() for path in _candidates(code, folder) if os.path.isfile(path))
    return list(dict.fromkeys(path for path in found if not path.is_relative_to(_CORE)))


@functools.cache
def _candidates(code: ast.AST, folder: Path) -> list[Path]:
    return list(dict.fromkeys(_paths_named(code, folder)))


def _paths_named(code: ast.AST, folder: Path) -> Iterator[Path]:
    for node in ast.walk(code):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield folder / os.path.expanduser(node.value)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            package = getattr(node, "module", None) or ""
            for alias in node.names:
                path = folder.joinpath(*[".."] * (getattr(node, "level", 0) - 1))
                for part in filter(None, f"{package}.{alias.name}".split(".")):
                    path /= part
                    yield from (path.with_suffix(".py"), path / "__init__.py")
