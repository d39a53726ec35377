"""A record of what each stored name measures. `python -m tests.support.ledger` writes it anew."""

import ast
import functools
import inspect
import re
import textwrap
import zlib
from collections import defaultdict
from pathlib import Path

from mxbench.cases.selection import all_workloads
from mxbench.suite.core.models.model import ModelWorkload
from mxbench.workspace import BUILT_IN_SUITE

PATH = Path(__file__).with_name("ledger.txt")


def entries(workloads):
    """For each benchmark and version, `name:content` checksums of its cases."""
    found = defaultdict(set)
    for workload in workloads:
        if isinstance(workload, ModelWorkload):
            label, code = workload.label, [*_reached_from(workload.source.function)]
        else:
            label = workload.case.label
            code = [*_functions([workload.case.args, list(workload.case.kwargs.values())])]
            code += [workload.scenario.start] if hasattr(workload, "scenario") else []
        content = " ".join([label, *map(_code_of, code)])
        found[f"{workload.benchmark}@{workload.version}"].add(
            f"{_sum(workload.label)}:{_sum(content)}"
        )
    return found


def read():
    rows = map(str.split, PATH.read_text().splitlines())
    return {benchmark: set(cases) for benchmark, *cases in rows}


def _functions(value):
    if isinstance(value, list | tuple):
        for item in value:
            yield from _functions(item)
    elif inspect.isfunction(function := getattr(value, "fill", value)):
        yield function


def _reached_from(function):
    """A model's function, and those of its own module that it names."""
    if function.__name__ != "<lambda>":
        yield function
    for name in sorted(set(re.findall(r"\w+", inspect.getsource(function)))):
        other = function.__globals__.get(name)
        is_own = inspect.isfunction(other) and other.__module__ == function.__module__
        if is_own and other is not function:
            yield from _reached_from(other)


@functools.cache
def _code_of(function):
    """Without layout, comments or docstring."""
    (definition,) = ast.parse(textwrap.dedent(inspect.getsource(function))).body
    body = definition.body[1:] if ast.get_docstring(definition) else definition.body
    return " ".join(type(node).__name__ + _leaf(node) for part in body for node in ast.walk(part))


def _leaf(node):
    return repr(node.value) if isinstance(node, ast.Constant) else getattr(node, "attr", "")


def _sum(text):
    return f"{zlib.crc32(text.encode()) & 0xFFFFFF:06x}"


if __name__ == "__main__":
    rows = sorted(entries(all_workloads(BUILT_IN_SUITE)).items())
    PATH.write_text("".join(f"{name} {' '.join(sorted(cases))}\n" for name, cases in rows))
