"""The workload of an ordinary asv benchmark: a `time_` function or method that a user wrote."""

from __future__ import annotations

import contextlib
import functools
import itertools
import os
import pickle
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..declare.workload import Address, Limits, TimedCall, Workload
from ..worker import heartbeat, runtime, versions
from ..worker.runtime import Unsupported
from .names import case_label

# asv's own default. A benchmark that asks for longer gets as much longer here.
_USUAL_TIMEOUT_SECONDS = 60
_ADDRESSED_FIELDS = ("name", "version", "params", "timeout", "module")


@dataclass(frozen=True, eq=False, kw_only=True)
class AsvWorkload(Workload):
    """One combination of a benchmark's parameters, under the name and version that asv gives it."""

    suite: str
    # What asv's discovery says of the benchmark, and the "module" that it was found in.
    entry: Mapping[str, Any] = field(repr=False)
    combination: tuple[str, ...]

    @classmethod
    def of(cls, entry: Mapping[str, Any], combination: Sequence[str], suite: str) -> AsvWorkload:
        return cls(
            benchmark=entry["name"],
            label=case_label(combination),
            version=entry["version"],
            category=entry["name"].rpartition(".")[0] or entry["module"],
            title=entry["name"],
            tier="quick",
            limits=Limits(max(1, (entry.get("timeout") or 0) / _USUAL_TIMEOUT_SECONDS)),
            suite=suite,
            entry=entry,
            combination=tuple(combination),
        )

    def prepare(self) -> TimedCall:
        return _AsvCall(self)

    @property
    def params(self) -> tuple[str, ...]:
        return self.combination

    @property
    def axes(self) -> Sequence[Sequence[str]]:
        axes: Sequence[Sequence[str]] = self.entry["params"]
        return axes

    @property
    def address(self) -> Address:
        entry = {name: self.entry.get(name) for name in _ADDRESSED_FIELDS}
        return super().address | {"asv": entry, "combination": list(self.combination)}

    @property
    def has_memory_series(self) -> bool:
        return False


def workloads_of(entry: Mapping[str, Any], suite: str) -> Iterator[AsvWorkload]:
    for combination in itertools.product(*entry["params"]):
        yield AsvWorkload.of(entry, combination, suite)


class _AsvCall(TimedCall):
    """Times just what `asv run` times, so that both can fill one series.

    asv waits for MXNet's engine only if the benchmark does. If there is a `setup`, it runs
    `teardown` and `setup` again before every call.
    """

    def __init__(self, workload: AsvWorkload) -> None:
        self.outputs = []
        self._undo = contextlib.ExitStack()
        try:
            self._start(workload)
        except BaseException:
            self.close()
            raise

    def _start(self, workload: AsvWorkload) -> None:
        from asv_runner.benchmarks.mark import SkipNotImplemented

        runtime.enter_device()
        module = _imported(f"{workload.suite}.{workload.entry['module']}")
        self._undo.callback(_set_state, _state())
        _set_state(module.state)
        self._benchmark = benchmark = _find(module.name, workload)
        # asv runs a benchmark in a scratch folder, where `setup_cache` may have left files.
        folder, cache = module.cache_of(benchmark)
        self._undo.enter_context(contextlib.chdir(folder.name))
        benchmark.set_cache(pickle.loads(cache))
        try:
            if benchmark.do_setup():
                raise Unsupported("the benchmark skips this case")
        except Exception:
            # A teardown that misses what the setup never made must not hide why it stopped.
            with contextlib.suppress(Exception):
                benchmark.do_teardown()
            raise
        self._undo.callback(benchmark.do_teardown)
        heartbeat.beat()
        self.single_calls = bool(benchmark._setups)
        self.run = functools.partial(benchmark.func, *benchmark._build_params())
        try:
            self.run()
        except SkipNotImplemented:
            raise Unsupported("the benchmark skips this case") from None
        except NotImplementedError as error:
            raise RuntimeError(f"{type(error).__name__}: {error}") from error
        self.after_timing()

    def before_timing(self) -> None:
        self._benchmark.do_teardown()
        self._benchmark.do_setup()
        heartbeat.beat()

    def after_timing(self) -> None:
        # Work that the benchmark left to the engine must not run in another build's turn.
        runtime.mxnet().nd.waitall()

    def run_untimed(self, calls: int = 1) -> None:
        for _ in range(calls):
            self.before_timing()
            super().run_untimed()
            self.after_timing()

    def close(self) -> None:
        self._undo.close()


@dataclass(frozen=True)
class _State:
    """What benchmarks commonly switch for the whole process. asv gives each a process."""

    numpy_shape: bool
    numpy_array: bool
    training: bool
    variables: dict[str, str]


def _state() -> _State:
    mx = runtime.mxnet()
    modes = (getattr(getattr(mx, "npx", None), f"is_np_{m}", bool)() for m in ("shape", "array"))
    return _State(next(modes), next(modes), mx.autograd.is_training(), dict(os.environ))


def _set_state(state: _State) -> None:
    mx = runtime.mxnet()
    if hasattr(mx, "npx"):
        mx.npx.set_np(shape=state.numpy_shape, array=state.numpy_array)
    mx.autograd.set_training(state.training)
    for name in os.environ.keys() - state.variables.keys():
        del os.environ[name]
    os.environ.update(state.variables)


class _Module:
    """A user's module, with the state that importing it into a new process leaves."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._caches: dict[str | None, tuple[tempfile.TemporaryDirectory[str], bytes]] = {}
        before = _state()
        starts_in_numpy_mode = versions.matches(runtime.version(), ">=2.0.0b1")
        _set_state(_State(starts_in_numpy_mode, starts_in_numpy_mode, False, before.variables))
        try:
            __import__(name)
            self.state = _state()
        finally:
            _set_state(before)

    def cache_of(self, benchmark: Any) -> tuple[tempfile.TemporaryDirectory[str], bytes]:
        """The folder that its `setup_cache` ran in, and what that returned, pickled as in asv."""
        if benchmark.setup_cache_key not in self._caches:
            folder = tempfile.TemporaryDirectory(prefix="mxbench-asv-")
            with contextlib.chdir(folder.name):
                try:
                    cache = pickle.dumps(benchmark.do_setup_cache())
                except NotImplementedError as error:
                    raise Unsupported(f"setup_cache skips the benchmark: {error}") from None
            self._caches[benchmark.setup_cache_key] = folder, cache
        return self._caches[benchmark.setup_cache_key]


_imported: Callable[[str], _Module] = functools.cache(_Module)


def _find(module: str, workload: AsvWorkload) -> Any:
    """asv's own object for the benchmark, set to the workload's parameters."""
    from asv_runner.discovery import disc_benchmarks

    # Parameters go by their spelling, since their order may depend on the build.
    for benchmark in disc_benchmarks(module):
        combinations = list(itertools.product(*benchmark.params))
        if benchmark.name == workload.benchmark and workload.combination in combinations:
            benchmark.set_param_idx(combinations.index(workload.combination))
            return benchmark
    raise Unsupported("on this build, the module has no such benchmark or parameter")
