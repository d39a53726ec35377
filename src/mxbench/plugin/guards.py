"""Keeps asv's result files from being misread."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from asv import util
from asv.results import Results

from ..errors import UsageError
from ..history import asv_format


def get_result_value(
    asv_get: Callable[..., list[Any]], results: Results, key: str, params: list[list[str]]
) -> list[Any]:
    """asv would show a case that a file does not list as failed."""
    stored = set(itertools.product(*results.get_result_params(key)))
    values = zip(itertools.product(*params), asv_get(results, key, params), strict=True)
    return [value if case in stored else math.nan for case, value in values]


def load(path: str, machine_name: str | None = None) -> Results:
    """asv's readers go on after a `UserError`, which only some kinds of damage would raise."""
    try:
        results = asv_format.load_results(Path(path))
    except UsageError as error:
        raise util.UserError(str(error)) from None
    if machine_name not in (None, results.params.get("machine")):
        raise util.UserError(f"{path} holds the results of another machine than {machine_name}")
    return results
