"""`--affected A..B`: narrows a selection to the cases that those commits can reach.

In doubt, a case is reached. Only what is known to be inert reaches nothing.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Sequence
from pathlib import Path

from ..builds.source import split_range
from ..errors import UsageError
from ..suite.core.declare.workload import Workload
from ..util.console import notice
from ..util.formats import printable
from ..workspace import Workspace
from .code_map import CodeMap
from .footprint import Footprint
from .git_history import GitHistory, NoHistory
from .history_index import HistoryIndex
from .outline import Symbol, changed_symbols
from .reach import callers, starting_points
from .real_commits import real_range
from .source_tree import OPERATORS, is_inert, role_of, unit_of

_MOST_NAMED = 6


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
    both_sides |= all(end.is_wheel for end in real.ends)
    if not both_sides:
        if not (fork := real.history.merge_base(old, new)):
            raise NoHistory(
                f"{ends[0]} and {ends[1]} have no common ancestor in {real.history.path}. If the "
                "clone is shallow, `git fetch --unshallow` completes it."
            )
        if fork == new != old:
            raise UsageError(f"{revision_range} holds no commit: {ends[1]} is not after {ends[0]}")
        old = fork
    impact = Impact(real.history, old, new, gpu)
    if both_sides and real.starts_early:
        impact.shared.append(f"the commits of {ends[0]} that the repository lacks")
    reaches = functools.cache(impact.reaches)
    chosen = [workload for workload in workloads if reaches(Footprint.of(workload))]
    notice(printable(_summary(revision_range, chosen, len(workloads), impact.shared)))
    return chosen


class Impact:
    """The code map read the other way: what the difference between two commits can reach."""

    def __init__(self, history: GitHistory, old: str, new: str, gpu: bool) -> None:
        is_mxnet = any(path.startswith(OPERATORS) for path in history.files(old))
        files = [f for f in history.files_between(old, new) if not is_inert(f.path, is_mxnet, gpu)]
        texts = history.texts(blob for f in files if not f.is_submodule for blob in (f.old, f.new))
        changed: dict[str, set[Symbol]] = {}
        for path, before, after, _ in files:
            if before not in texts or after not in texts:
                changed[path] = {Symbol(path, "", "")}
            elif symbols := changed_symbols(path, texts[before], texts[after], gpu):
                changed[path] = symbols
        roles = {path: role_of(path) if is_mxnet else "other" for path in changed}
        own = [path for path, role in roles.items() if role in ("operator", "gpu")]
        self._model_code = "model" in roles.values()
        # The paths through which every workload is reached.
        self.shared = [path for path in changed if path not in own and roles[path] != "model"]
        index = HistoryIndex(history)
        self._maps = [index.code_map(old), index.code_map(new)] if own and not self.shared else []
        self._callers: list[set[int]] = [set() for _ in self._maps]
        for path in own if self._maps else ():
            if not (places := self._place(path, changed[path], gpu)):
                self.shared.append(path)
            for found, its_places in zip(self._callers, places, strict=False):
                found |= its_places
        self._callers = list(map(callers, self._maps, self._callers))

    def reaches(self, footprint: Footprint) -> bool:
        if self.shared or (self._model_code and not footprint.is_one_call):
            return True
        if not self._maps:
            return False
        starts = [starting_points(code, footprint) for code in self._maps]
        if not any(starts):
            # One call of a function that neither commit has runs nothing.
            return not footprint.is_one_call
        return any(found & own for found, own in zip(self._callers, starts, strict=True))

    def _place(self, path: str, symbols: set[Symbol], gpu: bool) -> list[set[int]]:
        """In each map, where a file's changes lie. Nothing if it is not known who runs them."""
        if not gpu and all(any(_is_used(code, s) for code in self._maps) for s in symbols):
            return [{at for symbol in symbols for at in code.find(symbol)} for code in self._maps]
        # What nothing names, such as an include or an overloaded `+`, may bear on the whole file
        # and on those of its name. Outside the operators' folders it may bear on anything.
        unit = unit_of(path).removeprefix("cudnn_")
        places = [
            {at for p, own in code.by_path.items() if unit_of(p) == unit for at in own}
            for code in self._maps
        ]
        pairs = zip(self._maps, places, strict=True)
        is_run = any(code.users[at] for code, own in pairs for at in own)
        return places if is_run and path.startswith((OPERATORS, "src/api/")) else []


def _is_used(code: CodeMap, symbol: Symbol) -> bool:
    """Whether the map knows who runs it. Any call may pass through Python that is no wrapper."""
    found = code.find(symbol) if symbol.name else []
    if symbol.path.endswith(".py"):
        return not symbol.member and not callers(code, code.bits).isdisjoint(found)
    return any(code.users[at] for at in found)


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
