"""Describes what programs rely on, as JSON, in a way that works on the release and on main."""

import dataclasses
import enum
import importlib
import inspect
import typing

import typer.main

from mxbench import api, cli

# What the release's own category modules import, which is what users copy from.
CORE_IMPORTS = {
    "core": ("Case", "Category", "Indices", "Operator", "Same", "Tensor", "Via"),
    "core.shapes": ("CUBE", "FEATURE_MAP", "HEADS", "MATRIX", "TALL", "VECTOR", "WIDE"),
    "core.tensor": ("Indices", "Shape", "Tensor"),
}
CASE_METHODS = ("only_in", "forward_only", "training", "only_on", "backward_only_on", "fault")


def commands(group=None, prefix=""):
    """Each command's options by flag, and its arguments by position."""
    found = {}
    for name, command in (group or typer.main.get_command(cli.app)).commands.items():
        if hasattr(command, "commands"):
            found |= commands(command, f"{prefix}{name} ")
            continue
        hints = typing.get_type_hints(inspect.unwrap(command.callback))
        arguments = [p for p in command.params if p.param_type_name == "argument"]
        options = [p for p in command.params if p not in arguments]
        found[prefix + name] = {
            **{f"argument {place}": _parameter(p, hints) for place, p in enumerate(arguments, 1)},
            **{
                flag: _parameter(p, hints) for p in options for flag in (*p.opts, *p.secondary_opts)
            },
        }
    return found


def _parameter(parameter, hints):
    hint = hints[parameter.name]
    kinds = [kind for kind in (hint, *typing.get_args(hint)) if isinstance(kind, enum.EnumType)]
    return {
        "required": parameter.required,
        "takes_value": not getattr(parameter, "is_flag", False),
        "repeats": parameter.multiple or parameter.nargs == -1,
        "default": _plain(parameter.default),
        "choices": [choice.value for kind in kinds for choice in kind],
    }


def _plain(value):
    return value.value if isinstance(value, enum.Enum) else value


def callables():
    """The functions, dataclasses and errors of `mxbench.api`, and the declarations of the suite."""
    found = {f"api.{name}": getattr(api, name) for name in api.__all__}
    for module, names in CORE_IMPORTS.items():
        imported = importlib.import_module(f"mxbench.suite.{module}")
        found |= {f"{module}.{name}": getattr(imported, name) for name in names}
    return found | {f"core.Case.{name}": getattr(found["core.Case"], name) for name in CASE_METHODS}


def describe(thing):
    if inspect.isclass(thing) and issubclass(thing, Exception):
        return {"bases": [base.__name__ for base in thing.__mro__]}
    if not (inspect.isfunction(thing) or inspect.isclass(thing)):
        return {"value": str(getattr(thing, "shape", thing))}
    parameters = inspect.signature(thing).parameters.values()
    found = {"parameters": [[p.name, p.kind.name, _default(p)] for p in parameters]}
    if dataclasses.is_dataclass(thing):
        properties = inspect.getmembers(thing, lambda member: isinstance(member, property))
        found["fields"] = [field.name for field in dataclasses.fields(thing)]
        found["properties"] = [name for name, _ in properties if not name.startswith("_")]
        found["frozen"] = thing.__dataclass_params__.frozen
    return found


def _default(parameter):
    """None if it is required."""
    if parameter.default is parameter.empty:
        return "none" if parameter.kind.name.startswith("VAR_") else None
    simple = isinstance(parameter.default, str | int | float | tuple | None)
    return repr(parameter.default) if simple else "an object"


def fields(value, path=""):
    """The path and JSON type of every field, such as `results[].ratio: number`."""
    if isinstance(value, dict):
        inner = (fields(item, f"{path}.{key}".lstrip(".")) for key, item in value.items())
        return {f"{path}: object"}.union(*inner)
    if isinstance(value, list):
        return {f"{path}: list"}.union(*(fields(item, f"{path}[]") for item in value))
    kinds = {str: "text", bool: "boolean", int: "number", float: "number", type(None): "null"}
    return {f"{path}: {kinds[type(value)]}"}
