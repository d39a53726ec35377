"""Writes values, and the suite's own small functions, as Python that stands alone."""

from __future__ import annotations

import ast
import inspect
import keyword
import math
import sys
import textwrap
import types
from collections.abc import Callable
from typing import Any

from ...suite.core.tensor import Tensor
from ...suite.core.worker import runtime

# The names that a script defines itself.
_TAKEN = {"call", "rng", "mx", "numpy", "os", "timeit", "resource", "result", "floats", "heads"}
_TAKEN |= {"gradients", "seconds", "net", "inputs", "arrays", "made", "given", "trainer"}


class NoScript(Exception):
    """Why a case can't be written as a short script."""


def is_name(text: str) -> bool:
    # Python folds other letters into one another, so such a name might not stay the same.
    return text.isascii() and text.isidentifier() and not keyword.iskeyword(text)


def literal(value: Any, other: Callable[[Any], str] | None = None) -> str:
    """Users' text enters a script through here alone. `other` writes what has no literal."""
    if isinstance(value, float) and not math.isfinite(value):
        return f"float({str(value)!r})"
    if value is None or type(value) in (bool, int, float, str, bytes, range, slice):
        return ascii(value)
    if isinstance(value, list | tuple):
        items = ", ".join(literal(item, other) for item in value)
        return f"[{items}]" if isinstance(value, list) else f"({items}{',' * (len(value) == 1)})"
    if isinstance(value, dict):
        pairs = (f"{literal(key, other)}: {literal(item, other)}" for key, item in value.items())
        return f"{{{', '.join(pairs)}}}"
    if other:
        return other(value)
    raise NoScript(f"it uses a {type(value).__name__}, which has no literal")


class Definitions:
    """The source of functions, and of all that they use from their modules."""

    def __init__(self) -> None:
        self._values: dict[str, Any] = {}
        self.imports: list[str] = []
        self.blocks: list[str] = []

    def name_of(self, function: Any) -> str:
        if not inspect.isfunction(function):
            raise NoScript(f"it uses a {type(function).__name__} that only the suite can make")
        name = function.__name__
        if not is_name(name):
            known = (name for name, value in self._values.items() if value is function)
            name = next(known, f"make{len(self._values) or ''}")
        self._define(name, function)
        return name

    def _define(self, name: str, value: Any) -> None:
        if name in self._values and self._values[name] is value:
            return
        if name in self._values or name in _TAKEN:
            raise NoScript(f"its code uses the name {name} for two things")
        self._values[name] = value
        if inspect.ismodule(value) and value.__name__ in sys.stdlib_module_names:
            self.imports.append(
                f"import {value.__name__} as {name}".removesuffix(f" as {value.__name__}")
            )
        elif inspect.isfunction(value) and value.__name__ == "<lambda>":
            self.blocks.append(f"{name} = {self._source(value)}")
        elif (inspect.isfunction(value) or inspect.isclass(value)) and value.__name__ == name:
            self.blocks.append(self._source(value))
        else:
            self.blocks.append(f"{name} = {literal(value)}")

    def _source(self, value: types.FunctionType | type) -> str:
        if getattr(value, "__closure__", None):
            raise NoScript(f"{value.__name__} depends on the code that made it")
        known = getattr(value, "__globals__", None) or vars(sys.modules[value.__module__])
        tree = _StandingAlone(known).visit(_tree_of(value))
        names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
        own = {node.id for node in names if isinstance(node.ctx, ast.Store)}
        own |= {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
        for name in sorted({node.id for node in names} - own - {"mx", "numpy"}):
            if name in known:
                self._define(name, known[name])
        return ast.unparse(tree)


def _tree_of(value: types.FunctionType | type) -> ast.AST:
    try:
        if isinstance(value, type) or value.__name__ != "<lambda>":
            return ast.parse(textwrap.dedent(inspect.getsource(value)))
        module = ast.parse("".join(inspect.findsource(value)[0]))
    except (OSError, TypeError):
        raise NoScript(f"the source of {value.__name__} is missing") from None
    code = value.__code__
    found = [
        node
        for node in ast.walk(module)
        if isinstance(node, ast.Lambda)
        and node.lineno == code.co_firstlineno
        and [argument.arg for argument in node.args.args] == [*code.co_varnames[: code.co_argcount]]
    ]
    if len(found) != 1:
        raise NoScript("its lambda can't be told from another on the same line")
    return found[0]


class _StandingAlone(ast.NodeTransformer):
    """Drops annotations, docstrings, and whatever reaches MXNet or a shape through the suite."""

    def __init__(self, names: dict[str, Any]) -> None:
        self._names = names

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self._without_docstring(node)

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        return self._without_docstring(node)

    def _without_docstring(self, node: ast.FunctionDef | ast.ClassDef) -> ast.AST:
        if ast.get_docstring(node) and len(node.body) > 1:
            del node.body[0]
        return self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST | None:
        plain = node.value and ast.Assign([node.target], node.value, lineno=node.lineno)
        return plain and self.visit(plain)

    def visit_Assign(self, node: ast.Assign) -> ast.AST | None:
        self.generic_visit(node)
        return None if ast.unparse(node) == "mx = mx" else node

    def visit_Import(self, node: ast.Import) -> ast.AST | None:
        return None if ast.unparse(node) in ("import numpy", "import mxnet as mx") else node

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST:
        if node.level:
            raise NoScript("its code imports from the suite")
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if self._owner(node.func) is runtime and ast.unparse(node).endswith(".mxnet()"):
            return ast.Name("mx", ast.Load())
        return self.generic_visit(node)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if isinstance(owner := self._owner(node), Tensor):
            return ast.parse(literal(getattr(owner, node.attr)), mode="eval").body
        if node.attr == "size" and self._makes_tensor(node.value):
            shape = ", ".join(ast.unparse(size) for size in node.value.args)  # type: ignore[attr-defined]
            return self.visit(ast.parse(f"int(numpy.prod([{shape}]))", mode="eval").body)  # type: ignore[no-any-return]
        return self.generic_visit(node)

    def _makes_tensor(self, node: ast.expr) -> bool:
        return isinstance(node, ast.Call) and self._names.get(ast.unparse(node.func)) is Tensor

    def _owner(self, node: ast.expr) -> Any:
        """The module-level value whose attribute this is."""
        is_dotted = isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name)
        return self._names.get(node.value.id) if is_dotted else None  # type: ignore[attr-defined]
