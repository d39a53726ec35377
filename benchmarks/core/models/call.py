"""A model made ready to run: inference, or one step of training."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..declare import inputs
from ..declare.workload import TimedCall
from ..operators.call import flatten, to_numpy
from ..tensor import Tensor
from ..worker import heartbeat, runtime
from ..worker.clock import Clock
from . import fusion, weights
from .network import array_api
from .sources import ModelSource

_GRADIENT_SEED = 1000


class ModelCall(TimedCall):
    def __init__(
        self, source: ModelSource, tensors: Mapping[str, Tensor], mode: str, pass_: str
    ) -> None:
        self.mode, self._trains = mode, pass_ == "train"
        self._mx = runtime.mxnet()
        if runtime.settings().dtype != "float32":
            raise runtime.Unsupported("a model keeps its own types, whatever --dtype asks for")
        if mode == "fused":
            fusion.backend()
        runtime.enter_device()
        self._mx.autograd.set_training(False)
        self.reseed()
        self.network = source.build(tensors)
        self._trained = [p for p in self.network.parameters if p.grad_req != "null"]
        self._gradients: list[Any] = []
        if self._trains:
            if mode == "fused" or not self.network.trainable:
                raise runtime.Unsupported("a fused graph runs only inference")
            if not self._trained:
                raise runtime.Unsupported("the model has no weights to train")
            for parameter in self._trained:
                weights.store_every_row(parameter)
            # At a rate of 0 the update does all its work, and every step meets the same weights.
            self._trainer = self._mx.gluon.Trainer(
                self._trained, "sgd", {"learning_rate": 0}, kvstore=None
            )
        else:
            for parameter in self._trained:
                parameter.grad_req = "null"
        self._mx.nd.waitall()
        seeding, clock = weights.seconds_seeding, Clock(corrects=runtime.settings().ctx == "cpu")
        clock.start()
        self.rebuild()
        heartbeat.beat()
        step, wait = self._train if self._trains else self._infer, self._mx.nd.waitall

        def run() -> None:
            step()
            wait()

        self.run = run
        try:
            self.outputs = list(flatten(step()))
            # Before 1.5 an error surfaces only when its own output is awaited.
            for output in self.outputs:
                if hasattr(output, "wait_to_read"):
                    output.wait_to_read()
            wait()
        except NotImplementedError as error:
            # asv would take it for a skip.
            raise RuntimeError(f"{type(error).__name__}: {error}") from error
        # It includes making the graph and its buffers, but not the weights.
        self.first_call_seconds = clock.stop().seconds - (weights.seconds_seeding - seeding)

    def rebuild(self, mode: str | None = None) -> None:
        """Make the next call build its graph and buffers anew."""
        self._forward = self.network.in_mode(mode or self.mode)

    def reseed(self) -> None:
        self._mx.random.seed(0)

    def problem(self) -> str | None:
        import numpy

        trains = self._trains
        gradients = [to_numpy(parameter.grad()) for parameter in self._trained if trains]
        outputs = [to_numpy(output) for output in self.outputs]
        if not all(numpy.isfinite(values).all() for values in outputs + gradients):
            return "an output or a gradient is not finite"
        if not any(values.any() for values in (gradients if trains else outputs)):
            return f"every {'gradient' if trains else 'output'} is zero"
        return None

    def close(self) -> None:
        # `run` refers back to this object, which would keep the weights until a collection.
        vars(self).clear()

    def _infer(self) -> Any:
        return self._forward(*self.network.inputs)

    def _train(self) -> Any:
        with self._mx.autograd.record():
            result = self._forward(*self.network.inputs)
        heads = [out for out in flatten(result) if "float" in str(getattr(out, "dtype", ""))]
        # Seeded gradients stand in for a loss. Ones would cancel in a softmax or a normalisation.
        self._gradients = self._gradients or [_gradient_for(head) for head in heads]
        self._mx.autograd.backward(heads, self._gradients)
        self._trainer.step(1, ignore_stale_grad=True)
        return result


def _gradient_for(head: Any) -> Any:
    import numpy

    tensor = Tensor(*head.shape, dtype=numpy.dtype(head.dtype).name)
    return inputs.to_array(array_api(), tensor, inputs.values_of(tensor, _GRADIENT_SEED))
