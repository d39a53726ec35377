"""The part of a script that prepares an operator's call."""

from __future__ import annotations

from typing import Any

from ...suite.core.declare.case import Same
from ...suite.core.operators.workload import OperatorWorkload
from ...suite.core.tensor import Tensor
from .arrays import array_lines
from .python_source import Definitions, NoScript, is_name, literal


def operator_lines(
    workload: OperatorWorkload, dtype: str, definitions: Definitions
) -> tuple[list[str], list[str]]:
    """The lines that prepare the call, and those of the call."""
    if workload.operator.setup:
        raise NoScript("it needs the suite's own set-up code")
    if workload.api == "numpy" or not all(map(is_name, workload.path.split("."))):
        raise NoScript("it calls no function of MXNet's")
    api = "nd" if workload.api == "nd" else "np"
    lines = (
        ['if hasattr(mx, "npx"):', "    mx.npx.reset_np()"] if api == "nd" else ["mx.npx.set_np()"]
    )
    lines += ["mx.autograd.set_training(True)"] * workload.case.train_mode
    arrays: dict[str, Tensor] = {}
    arguments: list[str] = []

    def written(value: Any) -> str:
        if isinstance(value, Same):
            return arguments[value.index]
        if not isinstance(value, Tensor):
            return definitions.name_of(value)
        name = f"x{len(arrays)}"
        arrays[name] = value
        lines.extend(array_lines(name, value, f"mx.{api}", dtype, definitions))
        return name

    for value in workload.case.args:
        arguments.append(literal(value, written))
    for name, value in workload.case.kwargs.items():
        text = literal(value, written)
        arguments.append(f"{name}={text}" if is_name(name) else f"**{{{literal(name)}: {text}}}")
    forward = f"mx.{workload.path}({', '.join(arguments)})"
    if workload.pass_ != "backward":
        return lines, [forward]
    lines += [f"{name}.attach_grad()" for name, tensor in arrays.items() if tensor.takes_gradient]
    lines += ["with mx.autograd.record():", f"    result = {forward}", *head_lines(f"mx.{api}")]
    return lines, ["mx.autograd.backward(heads, gradients, retain_graph=True)"]


def head_lines(module: str) -> list[str]:
    """From a `result`, the `heads` to differentiate and their `gradients`."""
    return [
        "def floats(value):",
        "    if isinstance(value, (list, tuple)):",
        "        return [array for item in value for array in floats(item)]",
        '    return [value] if "float" in str(getattr(value, "dtype", "")) else []',
        "heads = floats(result)",
        f"gradients = [{module}.array(rng.uniform(-1, 1, y.shape), dtype=y.dtype) for y in heads]",
    ]
