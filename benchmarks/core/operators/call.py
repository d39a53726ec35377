"""An operator made ready to run: its function found, its inputs made and its first call checked."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ..declare import inputs
from ..declare.workload import TimedCall
from ..tensor import Tensor
from ..worker import heartbeat, registry, runtime, versions
from ..worker.free_memory import require_free
from ..worker.runtime import Unsupported
from . import spelling

if TYPE_CHECKING:
    from .workload import OperatorWorkload

_SEED = 0
# Inputs are seeded by position. A gradient equal to an input would cancel in a normalisation.
_GRADIENT_SEED = 1000


class Call(TimedCall):
    """`run()` makes one call, forward or backward, and returns when the work is done."""

    def __init__(self, workload: OperatorWorkload) -> None:
        self.workload = workload
        self.on_host = workload.api == "numpy"
        self.arrays: list[Any] = []
        self._differentiable: list[Any] = []
        self._mx = runtime.mxnet()
        self._function = runtime.resolve(workload.path)
        _check_requirements(workload)
        runtime.enter_device()
        runtime.use_api(workload.api)
        self._mx.autograd.set_training(workload.case.train_mode)
        self.reseed()
        if workload.operator.setup:
            workload.operator.setup()
        self._args, self._kwargs = inputs.build_arguments(workload.case, self._make_array)
        if workload.spec:
            spelling.put_in_place(workload.function, self._function, self._args, self._kwargs)
        self._function = _as_overridden(workload.path, self._function, self._args)
        heartbeat.beat()
        try:
            self.outputs = self._first_backward() if workload.pass_ == "backward" else self._first()
            # Before 1.5 an error surfaces only when its own output is awaited.
            for output in self.outputs:
                if hasattr(output, "wait_to_read"):
                    output.wait_to_read()
            self._mx.nd.waitall()
        except NotImplementedError as error:
            # The operator exists, so asv must not take this for a skip.
            raise RuntimeError(f"{type(error).__name__}: {error}") from error

    def reseed(self) -> None:
        # Seeding takes milliseconds, so operators that are known to draw nothing go without.
        if self.workload.spec or self.workload.operator.output == "random":
            self._mx.random.seed(_SEED)

    def returns_a_view(self) -> bool:
        import numpy

        in_place = self.outputs is self.arrays or "out" in self._kwargs
        if not self.on_host or in_place:
            return False
        return all(
            any(numpy.may_share_memory(output, array) for array in self.arrays)
            for output in self.outputs
        )

    def problem(self) -> str | None:
        from .verify import problem_with  # it imports this module

        return problem_with(self)

    def _make_array(self, tensor: Tensor, values: Any) -> Any:
        array = inputs.to_array(self.workload.api, tensor, values)
        self.arrays.append(array)
        if tensor.takes_gradient:
            self._differentiable.append(array)
        return array

    def _first(self) -> list[Any]:
        function, args, kwargs = self._function, self._args, self._kwargs
        wait = self._mx.nd.waitall

        def run() -> None:
            function(*args, **kwargs)
            wait()

        def run_on_host() -> None:
            function(*args, **kwargs)

        self.run = run_on_host if self.on_host else run
        result = function(*args, **kwargs)
        # An operator that returns nothing has changed its inputs.
        return list(flatten(result)) or self.arrays

    def _first_backward(self) -> list[Any]:
        autograd, wait = self._mx.autograd, self._mx.nd.waitall
        if not self._differentiable:
            raise ValueError("no input takes a gradient")
        for array in self._differentiable:
            array.attach_grad()
        with autograd.record():
            result = self._function(*self._args, **self._kwargs)
        # Or the gradients would lie before or behind the outputs, by how soon the engine runs.
        wait()
        heads = [out for out in flatten(result) if "float" in str(getattr(out, "dtype", ""))]
        gradients = [self._gradient_for(head) for head in heads]

        def run() -> None:
            autograd.backward(heads, gradients, retain_graph=True)
            wait()

        self.run = run
        heartbeat.beat()
        run()
        return [array.grad for array in self._differentiable]

    def _gradient_for(self, head: Any) -> Any:
        import numpy

        tensor = Tensor(*head.shape, dtype=numpy.dtype(head.dtype).name)
        return inputs.to_array(self.workload.api, tensor, inputs.values_of(tensor, _GRADIENT_SEED))


def flatten(result: Any) -> Iterator[Any]:
    """The arrays and numbers in whatever an operator returned."""
    if isinstance(result, list | tuple):
        for item in result:
            yield from flatten(item)
    elif result is not None:
        yield result


def to_numpy(value: Any) -> Any:
    import numpy

    return numpy.asarray(value.asnumpy() if hasattr(value, "asnumpy") else value)


def _as_overridden(path: str, function: Any, args: list[Any]) -> Any:
    """A method is the one that its array has: a sparse array brings its own `asnumpy`."""
    owner, _, name = path.rpartition(".")
    if owner not in registry.ARRAY_CLASSES:
        return function
    if not (args and isinstance(args[0], runtime.resolve(owner))):
        raise TypeError(f"{path} is a method: its first input must be an {owner}")
    return getattr(type(args[0]), name)


def _check_requirements(workload: OperatorWorkload) -> None:
    if not workload.spec and registry.falls_back(workload.path):
        raise Unsupported(f"this build hands {workload.path} to host NumPy")
    needs = workload.case.requirements
    if workload.pass_ == "backward":
        needs += workload.case.backward_requirements
    for need in needs:
        if not versions.matches(runtime.version(), need.specifier):
            raise Unsupported(f"{need.reason} needs MXNet {need.specifier}")
    if workload.limits.memory_bytes:
        if "INT64_TENSOR_SIZE" not in (runtime.features() or ()):
            raise Unsupported("this build has no 64-bit tensor sizes (INT64_TENSOR_SIZE)")
        require_free(workload.limits.memory_bytes)
