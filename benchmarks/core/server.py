"""A process that holds one build, and runs what the host asks: a JSON line in, a JSON line out."""

from __future__ import annotations

import gc
import importlib
import json
import os
import random
import resource
import signal
import sys
import zlib
from typing import Any

from . import catalogue
from .declare.workload import Address, TimedCall
from .operators import spelling
from .operators.call import to_numpy
from .probes import profiling
from .probes.timer import Timer, Turn, held_back
from .worker import allocator, heartbeat, own_pages, registry, runtime

_MOST_PADDING_BYTES = 1 << 16


class Commands:
    """Each public method is a request that the host may make."""

    def __init__(self) -> None:
        self._call: TimedCall
        self._timer: Timer
        self._outputs: list[Any] = []
        self._padding = b""
        self._slowdown = 0.0
        # The calls made, and the heap in use, when the warm-up ended.
        self._once_warm = 0, 0
        # Loaded workloads that wait for their turn, and the slot of the one that has it.
        self._set_aside: dict[int, dict[str, Any]] = {}
        self._slot = 0

    def describe(self) -> dict[str, Any]:
        return {"version": runtime.version(), "features": runtime.features()}

    def exports(self) -> list[dict[str, Any]]:
        return registry.exports()

    def begin(self, cores: list[int], slowdown: float) -> None:
        self._slowdown = slowdown
        runtime.enter_device()
        if cores:
            runtime.pin(cores)

    def load(self, address: Address) -> None:
        """Make a workload's inputs and its first call."""
        # Buffers that lay alike in every process would favour one build every time.
        self._padding = bytes(random.randrange(1024, _MOST_PADDING_BYTES))
        self._outputs = []
        if "_call" in vars(self):  # another build failed, and all start again
            self.unload()
        workload = catalogue.from_address(address)
        if not workload.limits.own_process:
            allocator.tune()
            own_pages.forget_the_import()
        self._call = workload.prepare()
        if self._slowdown:
            self._call.run = held_back(self._call.run, self._slowdown)

    def switch(self, slot: int) -> None:
        """Set the loaded workload aside, and go on with the one in this slot, if there is one."""
        state = vars(self).keys() & {"_call", "_timer", "_once_warm"}
        self._set_aside[self._slot] = {name: vars(self).pop(name) for name in state}
        vars(self).update(self._set_aside.pop(slot, {}))
        self._slot = slot

    def parameters(self, path: str) -> list[str]:
        """The names of an operator's positional arguments."""
        found = spelling.parameters(runtime.resolve(path))
        return [p.name for p in found if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]

    def verify(self) -> str | None:
        return self._call.problem()

    def returns_a_view(self) -> bool:
        return self._call.returns_a_view()

    def fingerprint(self) -> list[dict[str, Any]]:
        """The shape, type and checksum of each output of the first call."""
        self._outputs = self._outputs or [to_numpy(output) for output in self._call.outputs]
        return [
            {"shape": out.shape, "dtype": out.dtype.name, "crc": zlib.crc32(out.ravel())}
            for out in self._outputs
        ]

    def save_outputs(self, path: str) -> None:
        import numpy

        numpy.savez(path, *self._outputs)

    def warm_up(self, calls: int | None = None, leaks: bool = False) -> float | None:
        """Gives a rough time per call, unless it made none.

        A call that `leaks` first uses up the memory that earlier cases freed, and pays page faults
        only after that. Without that memory, it takes the time that it does in the long run.
        """
        self._outputs = []
        if leaks:
            runtime.empty_pool()
            allocator.release_free_memory()
        self._timer = Timer(self._call)
        rough = self._timer.warm_up(calls)
        own_pages.take()
        self._once_warm = self._timer.calls_made, allocator.bytes_in_use()
        return rough

    def take_turn(self, calls: int, lead_in: int = 0, each: bool = False) -> Turn:
        return self._timer.take_turn(calls, lead_in, each)

    def memory(self, peak: bool = True) -> tuple[int | None, int]:
        """The peak and the leak of one call. Ask after the timing, which shows a growing heap.

        The profiler takes several calls, so without `peak` it runs only if the heap grew.
        """
        calls, in_use = self._once_warm
        calls = max(1, self._timer.calls_made - calls)
        heap_grew = 2 * allocator.growth(in_use) >= calls * profiling.LEAST_HEAP_LEAK_BYTES
        if not peak and not heap_grew:
            return None, 0
        peak_bytes, leaked = profiling.memory(self._call, self._timer.calls_made)
        if heap_grew and not leaked:
            leaked = profiling.leaked_outside_arrays(self._call)
        return peak_bytes if peak else None, leaked

    def probe(self, name: str, **arguments: Any) -> Any:
        """Give the loaded call to a function of `probes`, as "profiling.kernel_time"."""
        module, _, function = name.rpartition(".")
        examine = getattr(importlib.import_module(f".probes.{module}", __package__), function)
        return examine(self._call, **arguments)

    def unload(self) -> int:
        """Free the workload, and give the most memory that this process has held, in bytes."""
        if call := vars(self).pop("_call", None):
            call.close()
        del call
        vars(self).pop("_timer", None)
        gc.collect()
        gc.freeze()  # or each collection would walk the whole suite again
        runtime.mxnet().nd.waitall()
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss << 10


def main() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # MXNet and its libraries print to standard output
    runtime.mxnet()
    # MXNet's own handler can hang in a corrupt heap, and hides which signal it was.
    for fatal in (signal.SIGSEGV, signal.SIGFPE, signal.SIGBUS):
        signal.signal(fatal, signal.SIG_DFL)

    commands = Commands()
    for line in sys.stdin:
        request = json.loads(line)
        heartbeat.start(lambda: replies.write("\n"))
        try:
            reply = {"result": getattr(commands, request.pop("command"))(**request)}
        except runtime.Unsupported as reason:
            reply = {"unsupported": str(reason)}
        except Exception as error:
            reply = {"error": f"{type(error).__name__}: {error}"}
        replies.write(json.dumps(reply) + "\n")


if __name__ == "__main__":
    main()
