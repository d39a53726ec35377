"""Loads a workspace's suite, without MXNet, and selects workloads from it."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import importlib
import importlib.util
import pkgutil
import re
import sys
import traceback
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from ..errors import UsageError
from ..suite import core
from ..suite.core import catalogue
from ..suite.core.declare.workload import TIERS, Workload, in_tier, memory_name, method_name
from ..suite.core.operators.workload import OperatorWorkload
from ..util.console import notice
from .patterns import Pattern

Item = TypeVar("Item", bound=Workload)


def suite_module(suite_dir: Path, name: str) -> ModuleType:
    return importlib.import_module(f"{import_suite(suite_dir)}.{name}")


@functools.cache
def all_workloads(suite_dir: Path) -> list[Workload]:
    """The declared workloads, and then those of ordinary asv benchmarks."""
    suite = import_suite(suite_dir)
    declared: list[Workload] = []
    # The modules that may hold ordinary benchmarks, and whether each could be imported here.
    others: dict[str, bool] = {}
    for _, name, is_package in pkgutil.iter_modules([str(suite_dir)]):
        if is_package:
            others |= {name: False} if name != "core" else {}
            continue
        try:
            with contextlib.redirect_stdout(sys.stderr):  # what a module prints is no result
                declared += catalogue.declared_in(f"{suite}.{name}").values()
        except Exception as error:
            _refuse_unless_ordinary(suite_dir / f"{name}.py", error)
            others[name] = False
        else:
            others |= {name: True} if _has_own_benchmark(sys.modules[f"{suite}.{name}"]) else {}
    if not others:
        return declared
    from .asv_listing import asv_workloads

    return declared + asv_workloads(suite_dir, suite, others)


def _refuse_unless_ordinary(path: Path, error: Exception) -> None:
    """An ordinary asv module is written for MXNet's Python, and need not load in this one."""
    source = path.read_bytes() if path.is_file() else b""
    # Python's own message does not name such a file.
    if b"\0" in source:
        raise UsageError(f"{path.name} is not UTF-8 text. Save it as UTF-8.") from None
    lacks_mxnet = isinstance(error, ModuleNotFoundError) and error.name == "mxnet"
    if lacks_mxnet or not (b".core" in source or isinstance(error, SyntaxError)):
        return
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if Path(frame.filename).parent == path.parent]
    place = f"{Path(own[-1].filename).name}, line {own[-1].lineno}: " if own else ""
    raise UsageError(f"The suite does not load: {place}{type(error).__name__}: {error}") from None


def _has_own_benchmark(module: ModuleType) -> bool:
    """Whether asv might find a timing there that no declaration made."""
    classes = [value for value in vars(module).values() if isinstance(value, type)]
    owners = [module, *(base for cls in classes for base in cls.__mro__[:-1])]
    return any(
        (name.startswith(("time_", "Time")) or hasattr(value, "benchmark_name"))
        and not isinstance(value, type)
        and not hasattr(value, "tiers")
        for owner in owners
        for name, value in vars(owner).items()
    )


def names_of(workload: Workload) -> dict[str, Any]:
    """The fields that name a case in a report."""
    return {
        "benchmark": workload.benchmark,
        "case": workload.label,
        "category": workload.category.rpartition(".")[2],
        "operator": workload.title,
        "pass": workload.pass_,
    }


def operators_among(workloads: Sequence[Workload]) -> list[OperatorWorkload]:
    return [workload for workload in workloads if isinstance(workload, OperatorWorkload)]


def select(
    workloads: Sequence[Item], patterns: Sequence[str] = (), tier: str = "default"
) -> list[Item]:
    """The tier's workloads that match any pattern, by name and case as in asv, or by an alias."""
    if tier not in TIERS:
        raise UsageError(f"The tier {tier!r} is none of {', '.join(TIERS)}")
    regexes = compile_patterns(patterns)
    matching = [workload for workload in workloads if is_selected(regexes, workload)]
    chosen = [workload for workload in matching if in_tier(workload.tier, tier)]
    if not chosen:
        asked = " ".join(f"-b {pattern}" for pattern in patterns)
        if workloads and not workloads[0].in_suite:
            raise UsageError(
                f"None of your cases matches {asked}: the first is {workloads[0].name}"
            )
        hint = f"--tier {matching[0].tier} has some" if matching else "see `mxbench list`"
        if not matching and re.search(r"(track|mem|timeraw)_", asked):
            hint += ". Benchmarks other than `time_` ones run only under `asv run`"
        raise UsageError(f"No case of the {tier} tier matches {asked}: {hint}")
    for regex in regexes:
        if not any(is_selected([regex], workload) for workload in chosen):
            notice(f"-b {regex.pattern} matches no case of the {tier} tier")
    return chosen


def is_selected(patterns: Sequence[Pattern], workload: Workload) -> bool:
    return matches(patterns, workload.benchmark, ", ".join(workload.params), workload.aliases)


def matches(patterns: Sequence[Pattern], benchmark: str, case: str, aliases: Sequence[str]) -> bool:
    """`case` is asv's `repr` of each parameter, joined by ", ". With no pattern, all match."""
    if not patterns:
        return True
    category, _, method = benchmark.rpartition(".")
    pass_ = "backward" if method.endswith("_backward") else "forward"
    others = [method_name(alias, pass_) for alias in aliases]
    if not method.startswith("time_"):
        others = [memory_name(name) for name in others]
    names = [benchmark, *(f"{category}.{name}" for name in others)]
    return any(pattern.matches(name, case) for pattern in patterns for name in names)


def compile_patterns(patterns: Sequence[str]) -> list[Pattern]:
    return [Pattern(text) for text in patterns]


@functools.cache
def import_suite(suite_dir: Path) -> str:
    """The name of the suite's package. It shares our `core`, so that each class exists once."""
    if suite_dir.resolve() == Path(core.__path__[0]).resolve().parent:
        return core.__name__.removesuffix(".core")
    name = f"mxbench_suite_{hashlib.sha256(bytes(suite_dir)).hexdigest()[:8]}"
    modules = pkgutil.walk_packages(core.__path__, f"{core.__name__}.")
    for part in ("", *(module.name.removeprefix(core.__name__) for module in modules)):
        sys.modules[f"{name}.core{part}"] = importlib.import_module(core.__name__ + part)
    spec = importlib.util.spec_from_file_location(name, suite_dir / "__init__.py")
    assert spec and spec.loader
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])
    return name
