"""Loads a workspace's suite, without MXNet, and selects workloads from it."""

from __future__ import annotations

import functools
import hashlib
import importlib
import importlib.util
import pkgutil
import re
import sys
import traceback
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import TypeVar

from ..errors import UsageError
from ..suite import core
from ..suite.core import catalogue
from ..suite.core.operator_workload import OperatorWorkload
from ..suite.core.workload import TIERS, Workload, in_tier, memory_name, method_name
from ..util.console import notice

Item = TypeVar("Item", bound=Workload)


def suite_module(suite_dir: Path, name: str) -> ModuleType:
    return importlib.import_module(f"{import_suite(suite_dir)}.{name}")


def all_workloads(suite_dir: Path) -> list[Workload]:
    try:
        return catalogue.all_workloads(import_suite(suite_dir))
    except Exception as error:
        # Python's own message does not name such a file.
        for path in suite_dir.glob("*.py"):
            if path.is_file() and b"\0" in path.read_bytes():
                raise UsageError(f"{path.name} is not UTF-8 text. Save it as UTF-8.") from None
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if Path(frame.filename).parent == suite_dir]
        place = f"{Path(own[-1].filename).name}, line {own[-1].lineno}: " if own else ""
        raise UsageError(
            f"The suite does not load: {place}{type(error).__name__}: {error}"
        ) from None


def operators_among(workloads: Sequence[Workload]) -> list[OperatorWorkload]:
    return [workload for workload in workloads if isinstance(workload, OperatorWorkload)]


def select(
    workloads: Sequence[Item], patterns: Sequence[str] = (), tier: str = "default"
) -> list[Item]:
    """The tier's workloads that match any pattern, by name and case as in asv, or by an alias."""
    if tier not in TIERS:
        raise UsageError(f"The tier {tier!r} is none of {', '.join(TIERS)}")
    regexes = compile_patterns(patterns)
    matching = [t for t in workloads if matches(regexes, t.benchmark, repr(t.label), t.aliases)]
    chosen = [workload for workload in matching if in_tier(workload.tier, tier)]
    if not chosen:
        asked = " ".join(f"-b {pattern}" for pattern in patterns)
        if workloads and not workloads[0].in_suite:
            raise UsageError(
                f"None of your cases matches {asked}: the first is {workloads[0].name}"
            )
        hint = f"--tier {matching[0].tier} has some" if matching else "see `mxbench list`"
        raise UsageError(f"No case of the {tier} tier matches {asked}: {hint}")
    for regex in regexes:
        if not any(matches([regex], t.benchmark, repr(t.label), t.aliases) for t in chosen):
            notice(f"-b {regex.pattern} matches no case of the {tier} tier")
    return chosen


def matches(
    regexes: Sequence[re.Pattern[str]], benchmark: str, case: str, aliases: Sequence[str]
) -> bool:
    """`case` is quoted, as asv quotes it. With no regex, everything matches."""
    if not regexes:
        return True
    category, _, method = benchmark.rpartition(".")
    pass_ = "backward" if method.endswith("_backward") else "forward"
    others = [method_name(alias, pass_) for alias in aliases]
    if not method.startswith("time_"):
        others = [memory_name(name) for name in others]
    names = [f"{category}.{name}" for name in (method, *others)]
    return any(regex.search(f"{name}({case})") for regex in regexes for name in names)


def compile_patterns(patterns: Sequence[str]) -> list[re.Pattern[str]]:
    regexes = []
    for pattern in patterns:
        try:
            # Accents are composed in case names too.
            regexes.append(re.compile(unicodedata.normalize("NFC", pattern)))
        except (re.error, OverflowError, RecursionError) as error:
            raise UsageError(f"-b {pattern} is not a regular expression: {error}") from None
    return regexes


@functools.cache
def import_suite(suite_dir: Path) -> str:
    """The name of the suite's package. It shares our `core`, so that each class exists once."""
    if suite_dir.resolve() == Path(core.__path__[0]).resolve().parent:
        return core.__name__.removesuffix(".core")
    name = f"mxbench_suite_{hashlib.sha256(bytes(suite_dir)).hexdigest()[:8]}"
    for part in ("", *(f".{module.name}" for module in pkgutil.iter_modules(core.__path__))):
        sys.modules[f"{name}.core{part}"] = importlib.import_module(core.__name__ + part)
    spec = importlib.util.spec_from_file_location(name, suite_dir / "__init__.py")
    assert spec and spec.loader
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])
    return name
