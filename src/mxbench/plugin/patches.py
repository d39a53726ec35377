"""Every attribute of asv that the plugin replaces, in one table.

Only `Config.load` is missing: `asv_plugins` has to replace it before any plugin is loaded.
"""

from __future__ import annotations

import inspect
import pkgutil
import shlex
from collections.abc import Callable, Collection
from functools import partial
from typing import Any, NamedTuple

from asv import util

from ..history import asv_format
from . import asv_environment, discovery, guards, other_kinds, preparation, publishing

Function = Callable[..., Any]


class Patch(NamedTuple):
    attribute: str
    decorator: Callable[[Function], Function]
    # If it names commands, the patch is applied only when one of them starts.
    commands: Collection[str] = ()


def _instead(ours: Function) -> Callable[[Function], Function]:
    return lambda original: ours


def _around(ours: Function) -> Callable[[Function], Function]:
    """Our function gets asv's as its first argument."""
    return lambda original: lambda *args, **options: ours(original, *args, **options)


def _quoting_refs(asv_hashes: Function, repo: Any, spec: str) -> Any:
    """asv splits a range as a shell would, but a branch's name may hold a quote."""
    return asv_hashes(repo, shlex.join(spec.split()))


def _start(name: str, asv_run: Function, conf: Any, args: Any) -> Any:
    apply(name)
    return preparation.run_command(name, asv_run, conf, args)


# `asv machine` is left alone: it still asks its questions, and what it stores is then used.
_ALL = {
    **{c: f"commands.{c.lower()}" for c in ("Check", "Compare", "Continuous", "Find", "Preview")},
    **{c: f"commands.{c.lower()}" for c in ("Publish", "Rm", "Run", "Setup", "Show", "Update")},
} | {"Profile": "commands.asv_profiling", "GithubPages": "plugins.github"}

PATCHES = (
    *(Patch(f"{_ALL[c]}.{c}.run_from_conf_args", _around(partial(_start, c))) for c in _ALL),
    Patch("machine.Machine.load", _instead(preparation.load_machine), _ALL),
    Patch("machine.Machine.get_unique_machine_name", _instead(preparation.machine_name), _ALL),
    Patch("benchmarks.Benchmarks.discover", _around(discovery.discover)),
    Patch("benchmarks.Benchmarks.load", _instead(discovery.load), ("Show",)),
    Patch("commands.show.color_print", _around(preparation.named_print)),
    Patch("runner.log_benchmark_result", _around(other_kinds.log_selected)),
    Patch("plugins.git.Git.get_hashes_from_range", _around(_quoting_refs)),
    Patch("util.env_py_is_sys_version", _instead(asv_environment.can_profile)),
    Patch("util.write_json", _instead(asv_format.write_json)),
    Patch("results.Results.add_result", _instead(asv_format.add_result)),
    Patch("results.Results.get_result_value", _around(guards.get_result_value)),
    Patch("results.Results.load", _instead(guards.load)),
    Patch("commands.publish.Publish.run", _around(publishing.publish)),
    Patch("util.write_json", _instead(publishing.write_json), ("Publish", "GithubPages")),
)


def apply(command: str | None = None) -> None:
    """Checks that asv has every attribute, and applies the general patches or one command's."""
    for patch in PATCHES:
        path, _, name = f"asv.{patch.attribute}".rpartition(".")
        try:
            owner = pkgutil.resolve_name(path)
            original = getattr(owner, name)
        except (ImportError, AttributeError):
            raise util.UserError(
                f"mxbench needs {path}.{name}, which this version of asv lacks. "
                "Install mxbench again, which brings the version that it was made for."
            ) from None
        if command in (patch.commands or (None,)):
            ours = patch.decorator(original)
            static = isinstance(inspect.getattr_static(owner, name), staticmethod | classmethod)
            setattr(owner, name, staticmethod(ours) if static else ours)
