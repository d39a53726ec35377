"""How far each commit's edits, settings and submodules speak for it as the cause of a step."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from .build_settings import BuildFacts, Topic, topic_of
from .commit_range import CommitRange, NetEdit
from .edits import SettingChange
from .footprint import Footprint
from .git_history import Side
from .outline import Symbol
from .source_tree import mentions_onednn, role_of

# Code that n operators run explains a step in one of them n to this power times less well.
_SHARING = 0.35
# The weight of code that every call passes through, or that any model may run.
_COMMON_PATH = 0.02
_MODEL_PATH = 0.15
_BLAS = re.compile(r"(?i)gemm|blas|lapack|^linalg_")
# A step in this many operators at once points at something that they all depend on.
_BROAD_STEP = 30
# Code that more operators use says nothing of what one of them depends on.
_MOST_USERS = 150
_DEFAULTS = ("CMakeLists.txt", "Makefile")
# These configure the released CPU wheels, and not only a developer's build.
_RELEASE_FILE = re.compile(r"linux_cpu\.|^tools/(dependencies|staticbuild)/|runtime_functions")
_PLAIN_VALUE = re.compile(r"[\w.+= -]{1,30}")


class Evidence(NamedTuple):
    commit: str
    weight: float
    reason: str


def code_evidence(
    span: CommitRange,
    footprint: Footprint,
    reached: Sequence[Mapping[int, float]],
    moved: Sequence[int],
) -> Iterator[Evidence]:
    """For the base and the new build, `reached` has the weights of the workload's symbols, and
    `moved` the bits of the operators that moved with it."""
    best: dict[tuple[str, Symbol], Evidence] = {}
    for end, code in enumerate(span.maps):
        onednn = span.facts.onednn_weight(footprint, end)
        for at in reached[end].keys() & span.edits[end].keys():
            users = code.users[at].bit_count()
            along = (code.users[at] & moved[end]).bit_count()
            specificity = min(1.0, (along + 1) / max(users, 1)) ** _SHARING
            for edit in span.edits[end][at]:
                weight = reached[end][at] * specificity * edit.size * _fit(edit, onednn)
                if (key := (edit.commit, edit.symbol)) not in best or weight > best[key].weight:
                    reason = _reason(edit.symbol, at in code.bits, users, along)
                    best[key] = Evidence(edit.commit, weight, reason)
    yield from best.values()


def common_evidence(span: CommitRange, is_one_call: bool, is_known: bool) -> Iterator[Evidence]:
    """For the code that no operator names: the dispatcher, the engine, the executor and Gluon.

    `is_known` tells whether the workload's operators are known.
    """
    for (commit, path), size in span.file_sizes.items():
        role, reason = role_of(path), f"changes {path}"
        if role == "runtime":
            yield Evidence(commit, _COMMON_PATH * size, f"{reason}, which all calls use")
        elif role == "model" and not is_one_call:
            yield Evidence(commit, _MODEL_PATH * size, f"{reason}, which a model may use")
        elif role == "operator" and not is_known:
            yield Evidence(
                commit, _MODEL_PATH * size, f"{reason}; which operators run is not known"
            )


def _fit(edit: NetEdit, onednn_weight: float) -> float:
    """How well the changed statements go with the case, and with what the build compiles."""
    path, name, _ = edit.symbol
    for_onednn = 1.0 if mentions_onednn(path + name) else min(1.0, 2 * edit.onednn_share)
    fit = 1 - for_onednn * (1 - onednn_weight)
    # The front end adds microseconds to a call, and nothing to its kernel.
    return fit / 2 if path.startswith("src/api/") else fit


def _reason(symbol: Symbol, is_registration: bool, users: int, along: int) -> str:
    if not symbol.name:
        return f"changes {symbol.path}"
    what = f"the registration of {symbol.label}" if is_registration else symbol.label
    reason = f"changes {what} in {symbol.path}"
    if users > 3:
        reason += f", which {users} operators share"
        reason += f"; {along} of them moved the same way" if along > 1 else ""
    return reason


def build_evidence(
    span: CommitRange, footprint: Footprint, reached: Sequence[Mapping[int, float]], movers: int
) -> Iterator[Evidence]:
    """`movers` is the number of functions that moved in the same way."""
    names = {
        f"{code.symbols[at].name} {code.symbols[at].path}": weight
        for code, weights in zip(span.maps, reached, strict=True)
        for at, weight in weights.items()
        if weight > 0.3 and code.users[at].bit_count() < _MOST_USERS
    }
    relevance = _relevance(footprint, names, movers)
    best: dict[tuple[str, str], Evidence] = {}
    for commit, setting in span.settings:
        weight, why = _weigh(setting, commit.side, relevance, span.facts)
        if (key := (commit.hash, setting.name)) not in best or weight > best[key].weight:
            best[key] = Evidence(commit.hash, weight, _describe(setting) + why)
    yield from best.values()
    onednn = relevance["onednn"] * span.facts.onednn_weight(footprint, end=1)
    for hash, change in span.changes.items():
        for path in change.submodules:
            library = path.rpartition("/")[2]
            if mentions_onednn(library):
                weight = 0.4 * onednn
            elif library == "mshadow":
                # Its tensors and loops are under every kernel, and it calls BLAS.
                weight = 0.6 * max(relevance["toolchain"], relevance["blas"] / 2)
            else:
                weight = 0.4 if any(f"/{library}/" in name for name in names) else 0.02
            yield Evidence(hash, weight, f"updates the submodule {path}")


def _relevance(footprint: Footprint, names: Mapping[str, float], movers: int) -> dict[Topic, float]:
    """For each topic, how well a change in it would explain this workload's step."""
    unknown = 0.0 if footprint.functions else 0.5
    onednn = max((w for name, w in names.items() if mentions_onednn(name)), default=unknown)
    blas = max((w for name, w in names.items() if _BLAS.search(name)), default=unknown)
    general = 0.1 + 0.2 * min(1.0, movers / _BROAD_STEP)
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
    for_releases = bool(_RELEASE_FILE.search(setting.path))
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


def _describe(setting: SettingChange) -> str:
    name = setting.name.replace("DNNL", "ONEDNN")
    if setting.new is None:
        return f"removes {name} from {setting.path}"
    old, new = (
        value if _PLAIN_VALUE.fullmatch(value) else "" for value in (setting.old or "", setting.new)
    )
    values = f" from {old} to {new}" if old and new else f" to {new}" if new else ""
    return f"sets {name}{values} in {setting.path}"
