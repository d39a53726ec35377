"""Puts off what MXNet's import does for no operator call: about half of a worker's start."""

from __future__ import annotations

import functools
import importlib
import importlib.machinery
import importlib.util
import sys
import sysconfig
from collections.abc import Callable, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

Function = Callable[..., Any]

# The packages that lie on top of the operators, and that `import mxnet` only names.
_ON_FIRST_USE = {
    *("gluon", "module", "rnn", "onnx", "test_utils"),
    *("contrib.onnx", "contrib.quantization", "contrib.tensorboard"),
}


def put_off_needless_work() -> None:
    """Call it before MXNet is imported."""
    _prefer_standard_distutils()
    _defer("requests")
    sys.meta_path[:0] = [_SymbolsOnFirstUse(), _PackagesOnFirstUse()]


def catch_up_if_needed(mxnet: ModuleType) -> None:
    """Some names exist only because a package that was put off imports them."""
    if "mxnet.onnx" not in sys.modules and importlib.util.find_spec("mxnet.onnx"):
        importlib.import_module("mxnet.onnx")  # This too loads on first use.
    # Up to 1.6, many such names are in everyday use.
    if not hasattr(mxnet, "autograd"):
        for name in sorted(_ON_FIRST_USE):
            getattr(sys.modules.get(f"mxnet.{name}"), "__name__", None)


def _prefer_standard_distutils() -> None:
    """setuptools answers an import of distutils by loading all of itself."""
    shim = sys.modules.get("_distutils_hack")
    if shim and Path(sysconfig.get_path("stdlib"), "distutils", "version.py").is_file():
        shim.remove_shim()


def _defer(name: str) -> None:
    """The package loads when it is first used. importlib's LazyLoader would load it at import."""
    stand_in = ModuleType(name)

    def load(attribute: str) -> Any:
        if attribute.startswith("__") and attribute != "__path__":
            raise AttributeError(attribute)
        if sys.modules.get(name) is stand_in:
            del sys.modules[name]
        return getattr(importlib.import_module(name), attribute)

    vars(stand_in)["__getattr__"] = load
    sys.modules.setdefault(name, stand_in)


class _PackagesOnFirstUse:
    def find_spec(
        self, name: str, path: Sequence[str] | None, *_: Any
    ) -> importlib.machinery.ModuleSpec | None:
        owner, _dot, within = name.partition(".")
        if owner != "mxnet" or within not in _ON_FIRST_USE:
            return None
        spec = importlib.machinery.PathFinder.find_spec(name, path)
        if spec and spec.loader:
            spec.loader = importlib.util.LazyLoader(spec.loader)
        return spec


class _SymbolsOnFirstUse:
    """MXNet writes a Python function for each operator of `mx.sym` too, which few cases call."""

    def find_spec(self, name: str, *_: Any, **__: Any) -> None:
        if name == "mxnet.symbol":
            base = vars(sys.modules["mxnet.base"])
            for filler in base.keys() & {"_init_op_module", "_init_np_op_module"}:
                base[filler] = functools.partial(_fill_module, base[filler])


def _fill_module(fill: Function, *args: Any, **kwargs: Any) -> None:
    def swapped(value: Any) -> Any:
        makes_symbols = getattr(value, "__name__", None) == "_make_symbol_function"
        return functools.partial(_made_on_first_call, value) if makes_symbols else value

    fill(*map(swapped, args), **{key: swapped(value) for key, value in kwargs.items()})


def _made_on_first_call(make: Function, handle: Any, name: str, function_name: str) -> Function:
    made: list[Function] = []

    def function(*args: Any, **kwargs: Any) -> Any:
        if not made:
            made.append(make(handle, name, function_name))
        return made[0](*args, **kwargs)

    function.__name__, function.__doc__ = function_name, ""
    return function
