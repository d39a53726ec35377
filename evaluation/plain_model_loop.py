"""A model in a plain loop, with MXNet alone. For each line that it reads, it makes a few calls.

`models_against_loop` runs it beside each build. Arguments: model, mode, pass, the input's shape.
"""

import glob
import sys
import tempfile
import time

import mxnet as mx
import numpy

IS_2 = mx.__version__.startswith("2")
CALLS = 3


def from_graph(path, shape):
    if hasattr(mx, "npx"):
        mx.npx.reset_np()
    symbol = mx.sym.load(path)
    reads_words = len(shape) == 2
    values = numpy.random.randint(0, 10_000, shape) if reads_words else numpy.random.randn(*shape)
    inputs = {"data": mx.nd.array(values)}
    for name in symbol.list_arguments():
        if name.endswith("label"):
            inputs[name] = mx.nd.zeros(shape if reads_words else shape[:1])
    arguments, _, states = symbol.infer_shape(**{name: x.shape for name, x in inputs.items()})
    names = symbol.list_arguments() + symbol.list_auxiliary_states()
    shapes = dict(zip(names, arguments + states, strict=True))
    block = mx.gluon.SymbolBlock(symbol, [mx.sym.var(name) for name in inputs])
    for name, parameter in block.collect_params().items():
        # With a normalisation's scale near 0, every channel would keep one sign, and a kernel that
        # branches on its values would run several times as fast as in a trained network.
        plain = mx.init.Xavier(magnitude=6) if len(shapes[name]) > 1 else mx.init.Uniform(0.05)
        parameter.shape = shapes[name]
        parameter.initialize(init=mx.init.One() if name.endswith(("gamma", "var")) else plain)
    # A kernel's time can depend on the weights, so take those that `mxbench model` takes.
    if saved := sorted(glob.glob(glob.escape(path.removesuffix("symbol.json")) + "*.params")):
        arrays = {name.rpartition(":")[2]: x for name, x in mx.nd.load(saved[-1]).items()}
        for name, parameter in block.collect_params().items():
            parameter.set_data(arrays[name])
    return block, inputs


def from_zoo(name, shape):
    if IS_2:
        mx.npx.set_np()
    block = mx.gluon.model_zoo.vision.get_model(name)
    block.initialize(mx.init.Xavier(magnitude=6))
    values = numpy.random.randn(*shape)
    return block, {"data": (mx.np if IS_2 else mx.nd).array(values, dtype="float32")}


def as_module(block, inputs):
    """The way to deploy on 1.x: export the model, and load it into a Module."""
    block(*inputs.values())
    with tempfile.TemporaryDirectory() as folder:
        block.export(f"{folder}/net")
        symbol, arguments, states = mx.model.load_checkpoint(f"{folder}/net", 0)
    module = mx.mod.Module(symbol, data_names=list(inputs), label_names=None)
    module.bind([(name, x.shape) for name, x in inputs.items()], for_training=False)
    module.set_params(arguments, states)
    batch = mx.io.DataBatch(list(inputs.values()))
    return lambda: module.forward(batch, is_train=False)


def main() -> None:
    model, mode, pass_, sizes = sys.argv[1:]
    shape = tuple(map(int, sizes.split("x")))
    block, inputs = (from_graph if model.endswith(".json") else from_zoo)(model, shape)
    flags = {"static_alloc": True, "static_shape": True} if mode in ("static", "fused") else {}
    block.hybridize(mode != "imperative", **flags)
    trainer = mx.gluon.Trainer(block.collect_params(), "sgd", {"learning_rate": 0})

    def infer():
        block(*inputs.values())

    def train():
        with mx.autograd.record():
            output = block(*inputs.values())
        output.backward()
        trainer.step(1)

    call = train if pass_ == "train" else infer
    if mode == "fused" and IS_2:
        block.optimize_for(*inputs.values(), backend="ONEDNN")
    elif mode == "fused":
        call = as_module(block, inputs)
    for _ in sys.stdin:
        # The first call of a turn meets the caches that the other builds left.
        call()
        mx.nd.waitall()
        # With one thread it is the wall time of an idle machine.
        start = time.process_time()
        for _ in range(CALLS):
            call()
            mx.nd.waitall()
        print((time.process_time() - start) / CALLS, flush=True)


if __name__ == "__main__":
    main()
