"""How asv spells a case, and what mxbench calls the same case."""

from __future__ import annotations

import ast
import contextlib
import functools
from collections.abc import Sequence

NO_PARAMETERS = "no parameters"


def case_label(params: Sequence[str]) -> str:
    """The label of the case that asv stores under these `repr`s, one for each axis."""
    if len(params) == 1:
        return _unquoted(params[0])
    return ", ".join(params) or NO_PARAMETERS


@functools.cache
def _unquoted(param: str) -> str:
    # asv numbers a value that is repeated, as in `'a' (0)`, and that is no literal.
    with contextlib.suppress(ValueError, SyntaxError):
        if param[:1] in ("'", '"'):
            return str(ast.literal_eval(param)) or param
    return param
