"""Lets a command take one dataclass where the user gives a flag for each of its fields."""

from __future__ import annotations

import dataclasses
import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Annotated, Any, get_args, get_origin, get_type_hints


def with_flags(command: Callable[..., None], flags: Mapping[str, Any]) -> Callable[..., None]:
    """The command as Typer needs it. `flags` has the annotation for each field's name.

    A parameter such as `Annotated[Setup, "threads", "env"]` offers only those fields.
    """
    hints = get_type_hints(command, include_extras=True)
    parameters, bundles = [], {}
    for name, parameter in inspect.signature(command).parameters.items():
        hint = hints[name]
        kind, *only = get_args(hint) if get_origin(hint) is Annotated else [hint]
        if not (isinstance(kind, type) and dataclasses.is_dataclass(kind)):
            parameters.append(parameter.replace(annotation=hint))
            continue
        fields = inspect.signature(kind).parameters
        bundles[name] = kind, only or list(fields)
        for field in only or fields:
            flag = flags.get(f"{kind.__name__}.{field}") or flags[field]
            parameters.append(fields[field].replace(annotation=flag))

    @functools.wraps(command)
    def run(**given: Any) -> None:
        made = {
            name: kind(**{field: given.pop(field) for field in offered})
            for name, (kind, offered) in bundles.items()
        }
        command(**given, **made)

    by_keyword = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]
    vars(run)["__signature__"] = inspect.Signature(by_keyword)
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
