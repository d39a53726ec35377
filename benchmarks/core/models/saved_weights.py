"""Reads a `.params` file of either line, on any build."""

from __future__ import annotations

import zipfile
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ..worker import runtime


class BadInput(ValueError):
    pass


class Saved(NamedTuple):
    # A dense NumPy array.
    values: Any
    # "default", "csr" or "row_sparse".
    storage: str


def read_params(path: Path, wanted: Collection[str]) -> dict[str, Saved]:
    """By the graph's names. 2.x can save NumPy's own format, which 1.x can't read."""
    import numpy

    mx = runtime.mxnet()
    try:
        with path.open("rb") as file:
            is_archive = file.read(2) == b"PK"
        if is_archive:
            with numpy.load(path) as archive:
                arrays = _from_archive(archive)
        else:
            arrays = mx.nd.load(str(path))
            for name in arrays:
                arrays[name] = Saved(arrays[name].asnumpy(), arrays[name].stype)
    except (OSError, ValueError, TypeError, LookupError, zipfile.BadZipFile, mx.MXNetError) as why:
        raise BadInput(f"{path.name} is damaged, or holds no named weights: {why}") from None
    named = {name.removeprefix("arg:").removeprefix("aux:"): arrays[name] for name in arrays}
    if not named.keys() & set(wanted):
        raise BadInput(f"{path.name} holds none of this graph's weights")
    return {name: saved for name, saved in named.items() if name in wanted}


def _from_archive(archive: Mapping[str, Any]) -> dict[str, Saved]:
    """A sparse array is a folder of parts. NumPy can't read the `format` that MXNet writes."""
    sparse = {key.removesuffix("/format") for key in archive if key.endswith("/format")}
    dense = [key for key in archive if key.rpartition("/")[0] not in sparse]
    found = {name: Saved(archive[name], "default") for name in dense}
    return found | {name: _from_parts(archive, name) for name in sparse}


def _from_parts(archive: Mapping[str, Any], name: str) -> Saved:
    import numpy

    data, indices = archive[f"{name}/data"], archive[f"{name}/indices"]
    values = numpy.zeros(archive[f"{name}/shape"], data.dtype)
    if f"{name}/indptr" not in archive:
        values[indices] = data
        return Saved(values, "row_sparse")
    rows = numpy.repeat(numpy.arange(len(values)), numpy.diff(archive[f"{name}/indptr"]))
    values[rows, indices] = data
    return Saved(values, "csr")
