"""How far each commit's build settings and submodules speak for it as the cause of a step."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from .build_settings import Topic, makes_releases, topic_of
from .code_evidence import CodeEvidence, Movement, onednn_weight
from .commit_range import BuildFacts, CommitRange
from .edits import SettingChange
from .footprint import Footprint
from .git_history import Side
from .source_tree import mentions_onednn, without_renames

_BLAS = re.compile(r"(?i)gemm|blas|lapack|^linalg_")
# A step in this many operators at once points at something that they all depend on.
_BROAD_STEP = 30
# Code that more operators use says nothing of what one of them depends on.
_MOST_USERS = 150
_DEFAULTS = ("CMakeLists.txt", "Makefile")
_PLAIN_VALUE = re.compile(r"[\w.+= -]{1,30}")


def build_evidence(
    span: CommitRange,
    footprint: Footprint,
    reached: Sequence[Mapping[int, float]],
    movement: Movement,
) -> Iterator[CodeEvidence]:
    names = {
        f"{code.symbols[at].name} {code.symbols[at].path}": weight
        for code, weights in zip(span.maps, reached, strict=True)
        for at, weight in weights.items()
        if weight > 0.3 and code.users[at].bit_count() < _MOST_USERS
    }
    relevance = _relevance(footprint, names, movement)
    for commit, change in span.changes.items():
        best: dict[str, CodeEvidence] = {}
        for setting in span.settings(commit):
            weight, why = _weigh(setting, span.commits[commit].side, relevance, span.facts)
            if weight > (best[setting.name].weight if setting.name in best else 0):
                best[setting.name] = CodeEvidence(commit, weight, _describe(setting) + why)
        yield from best.values()
        for path in change.submodules:
            if weight := _submodule_weight(path, footprint, names, relevance, span):
                yield CodeEvidence(commit, weight, f"updates the submodule {path}")


def _relevance(
    footprint: Footprint, names: Mapping[str, float], movement: Movement
) -> dict[Topic, float]:
    """For each topic, how well a change in it would explain this workload's step."""
    unknown = 0.0 if footprint.functions else 0.5
    onednn = max((w for name, w in names.items() if mentions_onednn(name)), default=unknown)
    blas = max((w for name, w in names.items() if _BLAS.search(name)), default=unknown)
    general = 0.1 + 0.2 * min(1.0, len(movement.companions) / _BROAD_STEP)
    return {
        "onednn": onednn if footprint.suits_onednn else 0.0,
        "float16": 1.0 if footprint.dtype == "float16" else 0.0,
        "blas": blas if footprint.dtype != "float16" else 0.0,
        "images": 0.7 * any(re.search(r"image_io|resize|opencv", name) for name in names),
        "index_size": general,
        "vectors": general,
        "threads": general / 3,
        "toolchain": general,
    }


def _weigh(
    setting: SettingChange, side: Side, relevance: Mapping[Topic, float], facts: BuildFacts
) -> tuple[float, str]:
    """The weight, and what the builds add to the reason."""
    topic = topic_of(setting.name)
    if topic is None:
        return 0.0, ""
    # Of the toolchain, the builds tell only their compiler.
    differs = topic in facts.different and (topic != "toolchain" or setting.name in ("CC", "CXX"))
    for_releases = makes_releases(setting.path)
    # The wheels take a default that their own configuration does not set.
    is_default = setting.path in _DEFAULTS and setting.old and differs
    weight = 1.0 if for_releases == facts.are_wheels else 0.7 if is_default else 0.3
    is_version = "VERSION" in setting.name
    is_switch = setting.name.startswith("USE_") and {setting.old, setting.new} & {"ON", "OFF"}
    is_build_system = "STATICBUILD" in setting.name and setting.new
    if not (is_version or is_switch or topic == "toolchain"):
        weight *= 0.2
    # A setting that comes or goes with its file is mostly a copy of one elsewhere.
    if None in (setting.old, setting.new) and not is_build_system:
        weight *= 0.5 if setting.new and (is_switch or setting.name == "CXX") else 0.15
    if is_build_system and facts.different:
        # Another build system reads other files, and so can change any feature.
        topic, differs = max(facts.different, key=lambda own: relevance[own]), True
        weight *= 1.0 if topic != "onednn" else 0.3
    if differs:
        state = facts.different[topic].rpartition(" ")[2].upper()
        # On the base's own branch, a commit counts by what the new build lacks.
        if is_switch and state in ("ON", "OFF") and (setting.new == state) != (side == "new"):
            weight *= 0.1
        return 2 * weight * relevance[topic], f"; the builds differ: {facts.different[topic]}"
    if is_version:
        return 1.2 * weight * relevance[topic], ""
    return weight * relevance[topic] * (0.1 if topic in facts.alike else 1.0), ""


def _submodule_weight(
    path: str,
    footprint: Footprint,
    names: Mapping[str, float],
    relevance: Mapping[Topic, float],
    span: CommitRange,
) -> float:
    library = without_renames(path.rpartition("/")[2])
    if mentions_onednn(library):
        return 0.4 * relevance["onednn"] * onednn_weight(footprint, span, end=1)
    if library == "mshadow":
        # Its tensors and loops are under every kernel, and it calls BLAS.
        return 0.6 * max(relevance["toolchain"], relevance["blas"] / 2)
    if any(f"/{library}/" in name for name in names):
        return 0.4
    return 0.02 if library in ("dmlc-core", "tvm", "nnvm", "openmp") else 0.0


def _describe(setting: SettingChange) -> str:
    name = setting.name.replace("DNNL", "ONEDNN")
    if setting.new is None:
        return f"removes {name} from {setting.path}"
    old, new = (
        value if _PLAIN_VALUE.fullmatch(value) else "" for value in (setting.old or "", setting.new)
    )
    values = f" from {old} to {new}" if old and new else f" to {new}" if new else ""
    return f"sets {name}{values} in {setting.path}"
