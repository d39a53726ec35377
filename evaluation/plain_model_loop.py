"""A model in a plain loop, with MXNet alone. It makes one call for each line that it reads.

`models_against_loop` runs it beside each build. Arguments: model, mode, pass, the input's shape.
"""

import sys
import time

import mxnet as mx
import numpy


def main() -> None:
    model, mode, pass_, sizes = sys.argv[1:]
    shape = tuple(map(int, sizes.split("x")))
    if model.endswith(".json"):
        if hasattr(mx, "npx"):
            mx.npx.reset_np()
        symbol = mx.sym.load(model)
        label = next(name for name in symbol.list_arguments() if name.endswith("label"))
        block = mx.gluon.SymbolBlock(symbol, [mx.sym.var("data"), mx.sym.var(label)])
        reads_words = len(shape) == 2
        values = numpy.random.randint(0, 1000, shape) if reads_words else numpy.random.rand(*shape)
        inputs = [mx.nd.array(values), mx.nd.zeros(shape if reads_words else shape[:1])]
        shapes, _, _ = symbol.infer_shape(data=shape, **{label: inputs[1].shape})
        shapes = dict(zip(symbol.list_arguments(), shapes, strict=True))
        for name, parameter in block.collect_params().items():
            parameter.shape = shapes[name]
            parameter.initialize(init=mx.init.Uniform(0.05))
    else:
        is_2 = mx.__version__.startswith("2")
        if is_2:
            mx.npx.set_np()
        block = mx.gluon.model_zoo.vision.get_model(model)
        block.initialize(mx.init.Xavier())
        inputs = [(mx.np if is_2 else mx.nd).array(numpy.random.rand(*shape), dtype="float32")]
    flags = {"static_alloc": True, "static_shape": True} if mode == "static" else {}
    block.hybridize(mode != "imperative", **flags)
    trainer = mx.gluon.Trainer(block.collect_params(), "sgd", {"learning_rate": 0})
    for _ in sys.stdin:
        # With one thread it is the wall time of an idle machine.
        start = time.process_time()
        if pass_ == "train":
            with mx.autograd.record():
                output = block(*inputs)
            output.backward()
            trainer.step(1)
        else:
            block(*inputs)
        mx.nd.waitall()
        print(time.process_time() - start, flush=True)


if __name__ == "__main__":
    main()
