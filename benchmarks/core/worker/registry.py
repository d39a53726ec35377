"""What a build exports: its public functions, and the registry entry behind each."""

from __future__ import annotations

import ctypes
import inspect
from typing import Any

from . import runtime

NAMESPACES = (
    *("nd", "nd.contrib", "nd.image", "nd.linalg", "nd.random", "nd.sparse"),
    *("np", "np.linalg", "np.random"),
    *("npx", "npx.image", "npx.random"),
)
ARRAY_CLASSES = ("nd.NDArray", "nd.sparse.CSRNDArray", "nd.sparse.RowSparseNDArray", "np.ndarray")
_REGISTRY_PREFIXES = {
    "nd": "",
    "nd.contrib": "_contrib_",
    "nd.image": "_image_",
    "nd.linalg": "_linalg_",
    "nd.random": "_random_",
    "nd.sparse": "_sparse_",
    "npx": "_npx_",
    "npx.image": "_npx__image_",
}


def exports() -> list[dict[str, Any]]:
    """For each public function: its path, where it is defined, and what it is identical to.

    Paths with the same `identity` are one registry entry, or one Python function.
    """
    found = []
    for namespace in NAMESPACES:
        try:
            module = runtime.resolve(namespace)
        except runtime.Unsupported:
            continue
        for name, function in sorted(vars(module).items()):
            if name.startswith("_") or not callable(function) or inspect.isclass(function):
                continue
            found.append(
                {
                    "path": f"{namespace}.{name}",
                    "module": getattr(function, "__module__", None) or "",
                    "identity": _registry_handle(namespace, name) or id(function),
                    "fallback": falls_back(f"{namespace}.{name}"),
                }
            )
    return found


def _registry_handle(namespace: str, name: str) -> int | None:
    if namespace not in _REGISTRY_PREFIXES:
        return None
    handle = ctypes.c_void_p()
    entry = f"{_REGISTRY_PREFIXES[namespace]}{name}".encode()
    runtime.mxnet().base._LIB.NNGetOpHandle(entry, ctypes.byref(handle))
    return handle.value


def falls_back(path: str) -> bool:
    """Whether MXNet hands the function to host NumPy."""
    namespace, _, name = path.rpartition(".")
    listing = {"np": "fallback", "np.linalg": "fallback_linalg"}.get(namespace)
    module = getattr(runtime.resolve("np"), listing, None) if listing else None
    # A native function may shadow an entry of the fallback list.
    return getattr(module, name, None) is runtime.resolve(path)
