"""The settings in MXNet's build files, and the topic that each one belongs to."""

from __future__ import annotations

import functools
import re
from typing import Literal

from .source_tree import without_renames

# toolchain: the compiler, its flags and the build system, which can move any other topic.
Topic = Literal[
    "onednn", "float16", "blas", "index_size", "vectors", "threads", "images", "toolchain"
]

_TOPICS: tuple[tuple[Topic, str], ...] = (
    ("onednn", r"DNNL"),
    ("float16", r"F16C"),
    ("blas", r"BLAS|LAPACK|MKL"),
    ("index_size", r"INT64"),
    ("vectors", r"SSE|AVX"),
    ("threads", r"OPENMP|OMP\b|OPERATOR_TUNING"),
    ("images", r"OPENCV|JPEG|PNG"),
    ("toolchain", r"STATICBUILD|^(CC|CXX|DEBUG|OPTIMISATION)$|CXX_STANDARD|BUILD_TYPE|MALLOC"),
)
_ASSIGNMENT = re.compile(
    r"^[ \t]*(?:export +)?(\w+) *[:?]?= *(\S+)"
    r"|^[ \t]*set\((\w+) +([^\s)]+)"
    r'|^[ \t]*\w*option\((\w+)\s+"[^"]*"\s+(\w+)',
    re.MULTILINE | re.IGNORECASE,
)
_OPTIMISATION = re.compile(r"(?<![\w-])-(O[0-3s]|march=\w+|mtune=\w+|ffast-math|funroll-loops)\b")
_TOOLSET = re.compile(r"\b(?:dev|gcc-)toolset-\d+")
_RELEASE_FUNCTION = re.compile(r"^build_static_libmxnet\(\).*?^}", re.MULTILINE | re.DOTALL)
_RELEASE_FILE = re.compile(r"linux_cpu\.|^tools/(dependencies|staticbuild)/|runtime_functions")
_SWITCHES = {"1": "ON", "TRUE": "ON", "0": "OFF", "FALSE": "OFF"}


def settings_in(path: str, text: str) -> dict[str, str]:
    """The settings of any topic that a build file gives a value."""
    if path.startswith("ci/"):
        # Of all that CI builds, only this function makes the wheels.
        text = "".join(_RELEASE_FUNCTION.findall(text))
    text = re.sub(r"#.*", "", text)
    values: dict[str, set[str]] = {}
    for found in _ASSIGNMENT.findall(text):
        name, value = filter(None, found)
        value = value.strip("\"'")
        if topic_of(name) and not re.search(r"PATH|DIR|ROOT|LIB(S|RAR)|INCLUDE|FOUND", name):
            values.setdefault(without_renames(name), set()).add(_SWITCHES.get(value.upper(), value))
    if flags := _OPTIMISATION.findall(text):
        values["OPTIMISATION"] = set(flags)
    # On CentOS, a script takes a newer compiler by enabling one of these.
    if toolsets := _TOOLSET.findall(text):
        values["CXX"] = set(toolsets)
    return {name: " ".join(sorted(its_values)) for name, its_values in values.items()}


@functools.cache
def topic_of(name: str) -> Topic | None:
    """The topic of a setting, of a feature that a build lists, or of a library."""
    spelt = without_renames(name).upper()
    return next((topic for topic, pattern in _TOPICS if re.search(pattern, spelt)), None)


def makes_releases(path: str) -> bool:
    """Whether the file configures the released CPU wheels, and not only a developer's build."""
    return bool(_RELEASE_FILE.search(path))
