"""Checks `asv.conf.json`, of which asv itself checks next to nothing."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from .errors import UsageError
from .util.jsonfile import Keys, place, read_json, unknown_key

MOST_BYTES = 256 << 10
PLUGIN = ".mxbench.plugin"
_LINES = ("master", "v1.x")
_SOURCE_KEYS = {
    "releases": (),
    "wheels": ("folder",),
    "commits": ("url", "build_command", "build_timeout"),
}

# What a value must be, and the test of that.
Kind = tuple[str, Callable[[Any], bool]]
Problem = tuple[Keys, str]


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and bool(value.strip()) and value.isprintable()


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value < math.inf


def _list_of(test: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, list) and all(map(test, value))


def _object_of(test: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, dict) and all(map(test, value.values()))


_TEXT: Kind = ("one line of text", _is_text)
_TEXTS: Kind = ("a list of names, each in quotes", _list_of(_is_text))
_SECONDS: Kind = ("a number of seconds, with no quotes", lambda v: _is_number(v) and v > 0)
_OBJECT: Kind = ("an object", lambda value: isinstance(value, dict))
_OBJECTS: Kind = ("a list of objects", _list_of(_OBJECT[1]))
_LINK: Kind = ("text", lambda value: isinstance(value, str))
_UNUSED: Kind = ("", lambda value: True)
_KINDS: Mapping[str, Kind] = {
    "version": ("1, with no quotes", lambda value: _is_number(value) and value == 1),
    **dict.fromkeys(("project", "repo", "environment_type"), _TEXT),
    **dict.fromkeys(("project_url", "show_commit_url"), _LINK),
    **dict.fromkeys(("benchmark_dir", "env_dir", "results_dir", "html_dir"), _TEXT),
    **dict.fromkeys(("branches", "plugins", "pythons"), _TEXTS),
    **dict.fromkeys(("install_timeout", "default_benchmark_timeout"), _SECONDS),
    **dict.fromkeys(("mxbench", "matrix"), _OBJECT),
    **dict.fromkeys(("include", "exclude"), _OBJECTS),
    "hash_length": ("a whole number from 4 to 40", lambda v: type(v) is int and 4 <= v <= 40),
    "dvcs": ("git", lambda value: value in ("git", None)),
    "launch_method": (
        "auto, spawn or forkserver",
        lambda value: value in ("auto", "spawn", "forkserver", None),
    ),
    "regressions_thresholds": ("an object of fractions, with no quotes", _object_of(_is_number)),
    "regressions_first_commits": (
        "an object of refs or nulls",
        _object_of(lambda value: value is None or _is_text(value)),
    ),
    **dict.fromkeys(("$schema", "repo_subdir", "install_command", "uninstall_command"), _UNUSED),
    **dict.fromkeys(("build_cache_size", "conda_channels", "conda_environment_file"), _UNUSED),
}


def is_ours(path: Path) -> bool:
    """Whether the file names our plugin, however it is damaged or encoded, or holds nothing."""
    try:
        with path.open("rb") as file:
            text = file.read(MOST_BYTES).replace(b"\0", b"").lower()
    except OSError:
        return False
    return PLUGIN.lstrip(".").encode() in text or not text.strip()


def read_config(path: Path) -> dict[str, Any]:
    config = read_json(path, MOST_BYTES, comments=True)
    if not isinstance(config, dict):
        raise UsageError(f"{path} must hold a JSON object")
    # Each check relies on those before it.
    checks = (
        _of_keys(config),
        _of_source(config),
        _of_text(config),
        _of_folders(config, path.parent),
    )
    for problems in checks:
        for keys, cause in problems:
            raise UsageError(f"{place(str(path), keys)}: {cause}")
    return config


def _of_keys(config: Mapping[str, Any]) -> Iterator[Problem]:
    for key, value in config.items():
        if key in _KINDS and not _KINDS[key][1](value):
            yield [key], f"must be {_KINDS[key][0]}"
    other_plugins = {name for name in config.get("plugins", ()) if "mxbench" not in name.lower()}
    if set(config.get("plugins", ())) - other_plugins - {PLUGIN}:
        yield ["plugins"], f'asv loads mxbench only under the name "{PLUGIN}"'
    for key in config:
        if key == "source" or any(key in keys for keys in _SOURCE_KEYS.values()):
            yield [key], 'has no effect here: it belongs inside "mxbench"'
        # Another plugin may have keys of its own.
        elif key not in _KINDS and (not other_plugins or key.lower() in _KINDS):
            yield [key], unknown_key(key, _KINDS)


def _of_source(config: Mapping[str, Any]) -> Iterator[Problem]:
    """Each source checks its own values, as it is opened."""
    options = config.get("mxbench", {})
    source = str(options.get("source", "releases"))
    if source not in _SOURCE_KEYS:
        yield ["mxbench", "source"], f"must be releases, wheels or commits, not {source!r}"
    owners = {key: name for name, keys in _SOURCE_KEYS.items() for key in keys}
    for key in options:
        if key != "source" and key not in owners:
            yield ["mxbench", key], unknown_key(key, ["source", *owners])
    for key in options:
        if owners.get(key, source) != source:
            yield ["mxbench", key], f'goes with "source": "{owners[key]}", not with {source}'
    for branch in config.get("branches", ()) if source != "commits" else ():
        if branch not in _LINES:
            yield ["branches"], f"{branch!r} is neither {' nor '.join(_LINES)}"


def _of_text(config: Mapping[str, Any]) -> Iterator[Problem]:
    """Of the text that goes to the file system or the shell."""
    options = config.get("mxbench", {})
    texts: dict[tuple[str, ...], Any] = {("mxbench", key): options[key] for key in options}
    texts |= {(key,): config[key] for key in config if key.endswith("_dir")}
    for keys, text in texts.items():
        try:
            os.fsencode(str(text))
        except UnicodeError:
            yield keys, "this locale can't spell it: set LC_ALL=C.UTF-8"
    if "\N{NO-BREAK SPACE}" in str(options.get("build_command")):
        yield ["mxbench", "build_command"], "holds a no-break space, not a plain one"


def _of_folders(config: Mapping[str, Any], root: Path) -> Iterator[Problem]:
    if "benchmark_dir" in config and not (root / config["benchmark_dir"]).is_dir():
        yield ["benchmark_dir"], f"there is no folder {config['benchmark_dir']!r}"
    site = (root / config.get("html_dir", "html")).resolve()
    precious = {
        "the workspace": ".",
        "the results": config.get("results_dir", "results"),
        "the benchmarks": config.get("benchmark_dir", "benchmarks"),
        "the wheels": config.get("mxbench", {}).get("folder"),
    }
    for what, folder in precious.items():
        if _is_text(folder) and (root / folder).resolve().is_relative_to(site):
            yield ["html_dir"], f"`asv publish` empties this folder, and it holds {what}"
