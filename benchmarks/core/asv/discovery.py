"""Lists benchmarks with asv's own discovery, in MXNet's Python but if possible without MXNet.

A benchmark's name, version and parameters seldom depend on MXNet, so a stand-in takes its place.
If a module asks the stand-in for anything that could change them, the answer is "needs_mxnet".
"""

from __future__ import annotations

import importlib.machinery
import inspect
import json
import os
import sys
import timeit
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

_SUITE = __package__.removesuffix(".core.asv")


class _NeedsMxnet(BaseException):
    """Not an `Exception`, so that a module's own `except` does not swallow it."""


class _StandIn(ModuleType):
    """Any module, function, class or object of MXNet's."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            if name in ("__version__", "__all__"):
                raise _NeedsMxnet
            raise AttributeError(name)
        return _StandIn(name)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        # MXNet's decorators, such as `use_np`, keep the name and the source of what they wrap.
        decorates = len(args) == 1 and (inspect.isfunction(args[0]) or inspect.isclass(args[0]))
        return args[0] if decorates else _StandIn("result")

    def __mro_entries__(self, bases: Any) -> tuple[type, ...]:
        return ()

    def _refuse(self, *others: Any) -> NoReturn:
        raise _NeedsMxnet

    __repr__ = __str__ = __bool__ = __iter__ = __dir__ = _refuse


class _StandInFinder:
    def find_spec(self, name: str, *_: Any) -> importlib.machinery.ModuleSpec | None:
        if name.partition(".")[0] != "mxnet":
            return None
        return importlib.machinery.ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> ModuleType:
        return _StandIn(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass


def _entries(module: str) -> list[dict[str, Any]]:
    from asv_runner.benchmarks.time import TimeBenchmark
    from asv_runner.discovery import disc_benchmarks

    entries = []
    for benchmark in disc_benchmarks(f"{_SUITE}.{module}"):
        entry = {
            name: value
            for name, value in vars(benchmark).items()
            if isinstance(value, str | int | float | list | dict) and not name.startswith("_")
        }
        # asv alone knows what a timer of the user's measures, or runs `timeraw_` code.
        pairable = type(benchmark) is TimeBenchmark and benchmark.timer is timeit.default_timer
        entries.append({"entry": entry, "pairable": pairable})
    return entries


def _listing(module: str, stand_in: bool) -> dict[str, Any]:
    try:
        return {"benchmarks": _entries(module)}
    except _NeedsMxnet:
        return {"needs_mxnet": True}
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        folder = Path(sys.modules[_SUITE].__path__[0])
        own = [frame for frame in frames if Path(frame.filename).is_relative_to(folder)]
        own = [frame for frame in own if not Path(frame.filename).is_relative_to(folder / "core")]
        place = f"{Path(own[-1].filename).name}, line {own[-1].lineno}" if own else module
        # The stand-in may be the cause, unless the code could not even be found or read.
        unreadable = isinstance(error, ImportError | SyntaxError)
        return {
            "error": f"{place}: {type(error).__name__}: {error}",
            "needs_mxnet": stand_in and not unreadable,
        }


def main() -> None:
    """Reads a JSON list of modules, and writes what it finds in each."""
    reply = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # the modules may print
    stand_in = "MXBENCH_BUILD" not in os.environ
    if stand_in:
        sys.meta_path.insert(0, _StandInFinder())
    with reply:
        listings = {module: _listing(module, stand_in) for module in json.load(sys.stdin)}
        json.dump(listings, reply, skipkeys=True)


if __name__ == "__main__":
    main()
