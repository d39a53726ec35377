"""The code map read the other way: the workloads that a change can reach."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence

from .code_map import CodeMap, Symbol
from .edits import CodeChange
from .footprint import Footprint
from .reach import callers, starting_points
from .source_tree import is_mapped, role_of, unit_of

# Submodules that no call of an operator runs.
_IDLE_SUBMODULES = ("googletest", "onnx-tensorrt", "ps-lite")
_GPU_SUBMODULES = ("cub", "nvidia_cub")


class Impact:
    """In doubt, a workload is reached."""

    def __init__(
        self, change: CodeChange, read_maps: Callable[[], Sequence[CodeMap]], gpu: bool = False
    ) -> None:
        """`read_maps` gives the code before and after. With `gpu`, code for GPUs counts too."""
        self._answers: dict[Footprint, bool] = {}
        edited = {edit.path for edit in change.edits}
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

    def reaches(self, footprint: Footprint) -> bool:
        # Cases of one operator differ in much that has no bearing on what they can reach.
        plain = Footprint(footprint.functions, footprint.passes, footprint.is_one_call)
        if plain not in self._answers:
            self._answers[plain] = self._reaches(plain)
        return self._answers[plain]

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
        symbols[edit.path].append(Symbol(edit.path, edit.name, edit.member))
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
