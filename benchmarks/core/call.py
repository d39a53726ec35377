"""A task made ready to run: its function found, its inputs made and its first call checked."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from . import inputs, registry, runtime, versions
from .free_memory import free_bytes
from .runtime import Unsupported
from .task import Task
from .tensor import Tensor

_SEED = 0
# Inputs are seeded by position. A gradient equal to an input would cancel in a normalisation.
_GRADIENT_SEED = 1000
# A large case holds its inputs twice while they are copied in, beside the output.
_LARGE_COPIES = 4


class Call:
    """`run()` makes one call, forward or backward, and returns when the work is done."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.arrays: list[Any] = []
        self._differentiable: list[Any] = []
        self._mx = runtime.mxnet()
        self._function = runtime.resolve(task.path)
        _check_requirements(task)
        runtime.enter_device()
        runtime.use_api(task.api)
        self._mx.autograd.set_training(task.case.train_mode)
        self.reseed()
        if task.operator.setup:
            task.operator.setup()
        self._args, self._kwargs = inputs.build_arguments(task.case, self._make_array)
        self.run: Callable[[], None]
        try:
            self.outputs = self._first_backward() if task.pass_ == "backward" else self._first()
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
        if self.task.spec or self.task.operator.output == "random":
            self._mx.random.seed(_SEED)

    def returns_a_view(self) -> bool:
        """Whether NumPy answered with its inputs' own memory, and so moved no data.

        Ask before the warm-up, which drops the outputs.
        """
        import numpy

        in_place = self.outputs is self.arrays or "out" in self._kwargs
        if self.task.api != "numpy" or in_place:
            return False
        return all(
            any(numpy.may_share_memory(output, array) for array in self.arrays)
            for output in self.outputs
        )

    def _make_array(self, tensor: Tensor, values: Any) -> Any:
        array = inputs.to_array(self.task.api, tensor, values)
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

        self.run = run_on_host if self.task.api == "numpy" else run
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
        heads = [out for out in flatten(result) if "float" in str(getattr(out, "dtype", ""))]
        gradients = [self._gradient_for(head) for head in heads]

        def run() -> None:
            autograd.backward(heads, gradients, retain_graph=True)
            wait()

        self.run = run
        run()
        return [array.grad for array in self._differentiable]

    def _gradient_for(self, head: Any) -> Any:
        import numpy

        tensor = Tensor(*head.shape, dtype=numpy.dtype(head.dtype).name)
        return inputs.to_array(self.task.api, tensor, inputs.values_of(tensor, _GRADIENT_SEED))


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


def _check_requirements(task: Task) -> None:
    if not task.spec and registry.falls_back(task.path):
        raise Unsupported(f"this build hands {task.path} to host NumPy")
    needs = task.case.requirements
    if task.pass_ == "backward":
        needs += task.case.backward_requirements
    for need in needs:
        if not versions.matches(runtime.version(), need.specifier):
            raise Unsupported(f"{need.reason} needs MXNet {need.specifier}")
    if task.tier == "large":
        _check_room_for_large(task)


def _check_room_for_large(task: Task) -> None:
    import numpy

    if "INT64_TENSOR_SIZE" not in (runtime.features() or ()):
        raise Unsupported("this build has no 64-bit tensor sizes (INT64_TENSOR_SIZE)")
    sizes = (t.size * numpy.dtype(t.dtype or "float32").itemsize for t in task.case.tensors())
    # An operator with small inputs, such as a broadcast, still makes a large output.
    needed = _LARGE_COPIES * max(sum(sizes), 1 << 31)
    free = free_bytes()
    if needed > free:
        raise Unsupported(f"needs {needed >> 30} GiB of memory, and {free >> 30} GiB is free")
