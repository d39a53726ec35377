"""`--affected A..B`: narrows a selection to the cases that those commits can reach."""

from __future__ import annotations

import functools
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from ..builds.source import split_range
from ..errors import UsageError
from ..suite.core.declare.workload import Workload
from ..util.console import notice
from ..util.formats import printable
from ..workspace import Workspace
from .code_map import CodeMap
from .edits import CodeChange
from .footprint import Footprint
from .git_history import NoHistory
from .history_index import HistoryIndex
from .outline import Symbol
from .reach import callers, starting_points
from .real_commits import real_range
from .source_tree import is_mapped, role_of, unit_of

_MOST_NAMED = 6
# Submodules that no call of an operator runs.
_IDLE_SUBMODULES = ("googletest", "onnx-tensorrt", "ps-lite")
_GPU_SUBMODULES = ("cub", "nvidia_cub")


def affected(
    workspace: Workspace,
    workloads: Sequence[Workload],
    revision_range: str,
    repo: Path | None = None,
    *,
    gpu: bool = False,
) -> list[Workload]:
    """Those of `workloads` that the commits in B but not in A can reach, in their order.

    With `A...B`, the commits that only A has count too. With `gpu`, code for GPUs counts.
    """
    both_sides = bool(re.search(r"[^./]\.\.\.[^./]", revision_range))
    ends = split_range(revision_range.replace("...", "..", both_sides))
    if not ends:
        raise UsageError(f"--affected takes a range such as master..HEAD, not {revision_range!r}")
    real = real_range(workspace, *ends, repo, fetch=True)
    old, new = real.commits
    # Two releases differ by what either side branch has, and each is measured as it is.
    if not (both_sides or all(end.is_wheel for end in real.ends)):
        if not (fork := real.history.merge_base(old, new)):
            raise NoHistory(
                f"{ends[0]} and {ends[1]} have no common ancestor in {real.history.path}. If the "
                "clone is shallow, `git fetch --unshallow` completes it."
            )
        if fork == new != old:
            raise UsageError(f"{revision_range} holds no commit: {ends[1]} is not after {ends[0]}")
        old = fork
    index = HistoryIndex(real.history)
    change = index.net_change(old, new)
    impact = Impact(change, lambda: [index.code_map(old), index.code_map(new)], gpu)
    chosen = [workload for workload in workloads if impact.reaches(Footprint.of(workload))]
    notice(printable(_summary(revision_range, chosen, len(workloads), impact.shared)))
    return chosen


def _summary(revisions: str, chosen: Sequence[Workload], total: int, shared: Sequence[str]) -> str:
    if not chosen:
        return f"{revisions} changes nothing that a selected case runs, so no case is left"
    if shared:
        return f"{revisions} reaches all {total} cases, through {_some(shared)}"
    titles = list(dict.fromkeys(workload.title for workload in chosen))
    return f"{revisions} reaches {len(chosen)} of {total} cases: {_some(titles)}"


def _some(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")


class Impact:
    """In doubt, a workload is reached."""

    def __init__(
        self, change: CodeChange, read_maps: Callable[[], Sequence[CodeMap]], gpu: bool = False
    ) -> None:
        """`read_maps` gives the code before and after. With `gpu`, code for GPUs counts too."""
        self.reaches = functools.cache(self._reaches)
        edited = {edit.symbol.path for edit in change.edits}
        # A file that was read and has no edit changed only in comments, layout or GPU code.
        paths = [
            path
            for path in change.paths
            if gpu or not is_mapped(path) or path in edited or path in change.unread
        ]
        idle = _IDLE_SUBMODULES + (() if gpu else _GPU_SUBMODULES)
        roles = {path: role_of(path) for path in paths}
        # The paths through which every workload is reached.
        self.shared = [
            *(path for path in change.submodules if path.rpartition("/")[2] not in idle),
            *(path for path in paths if _is_shared(path, change, gpu)),
        ]
        self._model_code = "model" in roles.values()
        own = [p for p in paths if roles[p] == "operator" or (gpu and roles[p] == "gpu")]
        self._maps = maps = read_maps() if own and not self.shared else ()
        self._callers = [callers(code, _changed(code, change, own, maps, gpu)) for code in maps]

    def _reaches(self, footprint: Footprint) -> bool:
        if self.shared or (self._model_code and not footprint.is_one_call):
            return True
        if not self._maps:
            return False
        starts = [starting_points(code, footprint) for code in self._maps]
        if not any(starts):
            # One call of a function that neither commit has runs nothing. Without any operator in
            # the maps, as in a clone with no file contents, that can't be told.
            return not footprint.is_one_call or not all(code.operators for code in self._maps)
        return any(found & own for found, own in zip(self._callers, starts, strict=True))


def _is_shared(path: str, change: CodeChange, gpu: bool) -> bool:
    role = role_of(path)
    if role == "gpu":
        return gpu and not path.startswith("src/operator/")
    if path.startswith("ci/"):
        return path in change.unread or any(setting.path == path for setting in change.settings)
    return role in ("runtime", "build")


def _changed(
    code: CodeMap, change: CodeChange, paths: Sequence[str], maps: Sequence[CodeMap], gpu: bool
) -> set[int]:
    symbols: dict[str, list[Symbol]] = defaultdict(list)
    for edit in change.edits:
        symbols[edit.symbol.path].append(edit.symbol)
    found: set[int] = set()
    for path in paths:
        named = [symbol for symbol in symbols[path] if symbol.name]
        found.update(at for symbol in named for at in code.find(symbol))
        # What nothing names, such as an include or an overloaded `+`, may bear on the whole file.
        if not any(_is_used(own, symbol) for own in maps for symbol in named):
            found.update(code.by_path.get(path, ()))
        if gpu:
            units = {unit_of(path), unit_of(path).removeprefix("cudnn_")}
            found.update(at for p in code.by_path if unit_of(p) in units for at in code.by_path[p])
    return found


def _is_used(code: CodeMap, symbol: Symbol) -> bool:
    return symbol.path.endswith(".py") or any(code.users[at] for at in code.find(symbol))
