"""Turns users' own cases into workloads: a JSON list."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import UsageError
from ..suite.core.operators.custom import workload_from_spec
from ..suite.core.operators.workload import OperatorWorkload
from ..util.jsonfile import place, read_json
from . import notation, precedent
from .entries import AsInSuite, validated
from .literals import MOST_CHARACTERS
from .notation import Request

MOST_FILE_BYTES = 16 << 20
MOST_CASES = 100_000


def by_path(suite: Sequence[OperatorWorkload]) -> dict[str, OperatorWorkload]:
    """The suite's first workload for each operator, under its path and its aliases."""
    usual = [workload for workload in reversed(suite) if workload.tier != "large"]
    # An operator may stand in several categories; the fullest declaration is its home.
    usual.sort(key=lambda workload: len(workload.operator.cases))
    return {path: workload for workload in usual for path in (workload.path, *workload.aliases)}


def read_cases(path: Path, suite: Sequence[OperatorWorkload]) -> list[OperatorWorkload]:
    entries = read_json(path, MOST_FILE_BYTES, item="case", comments=True)
    return workloads_from_entries(entries, suite, str(path))


def workloads_from_entries(
    entries: Sequence[Any], suite: Sequence[OperatorWorkload], origin: str
) -> list[OperatorWorkload]:
    if not isinstance(entries, list | tuple) or not entries:
        raise UsageError(f"{origin} must hold a list of one or more cases")
    if len(entries) > MOST_CASES:
        raise UsageError(f"{origin} holds more than the limit of {MOST_CASES:,} cases")
    known, forward = by_path(suite), precedent.forward_by_path(suite)
    workloads: dict[str, OperatorWorkload] = {}
    for number, entry in enumerate(entries, 1):
        where = f"{origin}, case {number}"
        workload = workload_from_entry(entry, known, where, forward)
        if workloads.setdefault(workload.name, workload) is not workload:
            raise UsageError(
                f"{where}: an earlier case of {workload.path} is named {workload.label!r} too"
            )
    return list(workloads.values())


def workload_from_entry(
    entry: Any,
    known: Mapping[str, OperatorWorkload],
    origin: str,
    forward: Mapping[str, Sequence[OperatorWorkload]] | None = None,
    translate: bool = False,
) -> OperatorWorkload:
    """`known` comes from `by_path`, and `forward` from `precedent.forward_by_path`.

    `origin` opens the message, if the entry is wrong. With `translate`, and in a "case", the
    keywords may be those of the suite's names where the function has others.
    """
    if not isinstance(entry, Mapping):
        raise UsageError(f'{origin}: must be an object with an "operator"')
    arguments = {key: entry[key] for key in ("case", "inputs", "kwargs") if key in entry}
    spec = validated({key: entry[key] for key in entry if key not in arguments}, origin)
    own = (forward or {}).get(spec["operator"], ())
    text = arguments.get("case")
    if "case" in arguments and (len(arguments) > 1 or not isinstance(text, str)):
        raise UsageError(f'{origin}: "case" is a text, and takes the place of inputs and kwargs')
    if (like := precedent.named(text, own)) and "training" not in spec:
        spec["inputs"] = None
    else:
        spec = validated(spec | _read_texts(arguments, spec["operator"], own, origin), origin)
        like = precedent.to_translate(spec["kwargs"], own) if translate or text else None
        spec |= {"api": like.api} if like else {}
    workload = workload_from_spec(spec, like or known.get(spec["operator"]))
    if len(workload.label) > MOST_CHARACTERS:
        raise UsageError(
            f'{origin}: give it a "name" within the limit of {MOST_CHARACTERS} letters'
        )
    return workload


def fields_of(request: Request) -> dict[str, Any]:
    """The request as the fields of an entry."""
    inputs = {f"input{index}": value for index, value in enumerate(request.inputs)}
    training = {"training": True} if request.training else {}
    return {"inputs": inputs, "kwargs": request.kwargs, **training}


def _read_texts(
    arguments: Mapping[str, Any], path: str, own: Sequence[OperatorWorkload], origin: str
) -> dict[str, Any]:
    """The fields, with whatever is written in the grammar of case names read."""
    inputs, kwargs = arguments.get("inputs", {}), arguments.get("kwargs", {})
    if isinstance(inputs, list) and not all(isinstance(size, int) for size in inputs or [0]):
        inputs = {f"input{index}": value for index, value in enumerate(inputs)}
    if not (isinstance(inputs, Mapping) and isinstance(kwargs, Mapping)):
        return dict(arguments)
    keys = ["case"]
    try:
        if "case" in arguments:
            request = precedent.settled(notation.read_case(arguments["case"]), path, own)
            return fields_of(as_in_suite(request))
        positional: dict[str, Any] = {}
        keywords = dict(kwargs)
        for name, value in inputs.items():
            keys = ["inputs", name]
            first, *others = notation.read_positional(value) if isinstance(value, str) else [value]
            positional |= {name: first} | {f"{name}{n}": item for n, item in enumerate(others, 2)}
        for name, value in kwargs.items():
            keys = ["kwargs", name]
            if isinstance(value, str) and notation.is_beyond_literals(value):
                keywords[name] = _marked(notation.read_value(value))
    except ValueError as error:
        raise UsageError(f"{place(origin, keys)}: {error}") from None
    values = precedent.settled(Request(list(positional.values())), path, own).inputs
    typed = [name not in inputs or isinstance(inputs[name], str) for name in positional]
    values = [_marked(v) if is_text else v for v, is_text in zip(values, typed, strict=True)]
    return {"inputs": dict(zip(positional, values, strict=True)), "kwargs": keywords}


def as_in_suite(request: Request) -> Request:
    """The request, where whole numbers that name no range are those of the suite."""
    kwargs = {name: _marked(value) for name, value in request.kwargs.items()}
    return replace(request, inputs=_marked(request.inputs), kwargs=kwargs)


def _marked(node: Any) -> Any:
    if isinstance(node, list):
        return list(map(_marked, node))
    if not isinstance(node, dict):
        return node
    if notation.is_array(node):
        return AsInSuite(node)
    return {key: _marked(value) for key, value in node.items()}
