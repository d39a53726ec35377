"""The settings in MXNet's build files, the topic of each, and how two builds differ in them."""

from __future__ import annotations

import functools
import re
from collections.abc import Mapping
from typing import Any, Literal

from ..builds import differences
from .footprint import Footprint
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


class BuildFacts:
    """What two builds' descriptions tell of how they were compiled."""

    def __init__(self, base: Mapping[str, Any], new: Mapping[str, Any], are_wheels: bool) -> None:
        # Whether they are made like the released wheels, and not by a user's own command.
        self.are_wheels = are_wheels
        # The topics in which they are known to differ, each with a phrase such as "F16C off".
        self.different: dict[Topic, str] = {}
        found = differences.between(base, new)
        for phrase in found.phrases:
            name = phrase.split()[0]
            topic = "toolchain" if name == "compiler" else topic_of(name)
            # The Fortran and OpenMP runtimes come and go with the packaging.
            if topic and (name not in found.libraries or topic in ("blas", "onednn")):
                self.different.setdefault(topic, phrase)
        # The topics in which they are known to be alike. A list of features settles these.
        listed = ("onednn", "float16", "index_size", "vectors") if found.complete else ()
        self.alike = set(listed) - set(self.different)
        self._onednn = differences.has_onednn(base), differences.has_onednn(new)
        if self._onednn in ((True, True), (False, False)):
            self.alike.add("onednn")
            self.different.pop("onednn", None)

    def onednn_weight(self, footprint: Footprint, end: int) -> float:
        """How much oneDNN's code in one of the builds can have to do with the step."""
        if self._onednn[end] is False or not footprint.suits_onednn:
            return 0.05
        # Where only one build has it, switching it on matters more than any edit before that.
        return 0.5 if self._onednn[1 - end] is False else 1.0
