"""Keeps MXNet from importing large packages that no operator uses: a third of a worker's start."""

from __future__ import annotations

import importlib
import sys
import sysconfig
from pathlib import Path
from types import ModuleType
from typing import Any


def spare_needless_packages() -> None:
    _prefer_standard_distutils()
    _defer("requests")


def _prefer_standard_distutils() -> None:
    """setuptools answers an import of distutils by loading all of itself."""
    shim = sys.modules.get("_distutils_hack")
    if shim and Path(sysconfig.get_path("stdlib"), "distutils", "version.py").is_file():
        shim.remove_shim()


def _defer(name: str) -> None:
    """The package loads when it is first used. importlib's LazyLoader would load it at import."""
    stand_in = ModuleType(name)

    def load(attribute: str) -> Any:
        if attribute.startswith("__") and attribute != "__path__":
            raise AttributeError(attribute)
        if sys.modules.get(name) is stand_in:
            del sys.modules[name]
        return getattr(importlib.import_module(name), attribute)

    vars(stand_in)["__getattr__"] = load
    sys.modules.setdefault(name, stand_in)
