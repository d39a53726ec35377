"""The choice of a GPU, with a stand-in for MXNet."""

from unittest.mock import MagicMock

from mxbench.suite.core.worker import runtime
from mxbench.suite.core.worker.settings import Settings


def test_the_gpu_becomes_the_default_device(monkeypatch):
    mx = MagicMock()
    mx.context.num_gpus.return_value = 2
    monkeypatch.setattr(runtime, "mxnet", lambda: mx)
    monkeypatch.setattr(runtime, "settings", lambda: Settings(ctx="gpu(1)"))
    runtime.enter_device.__wrapped__()
    mx.gpu.assert_called_once_with(1)
    mx.gpu.return_value.__enter__.assert_called_once()
