"""A git repository laid out like MXNet's, with a few made-up operators."""

from tests.support import planted

UNARY, SORT, KERNEL = (
    f"src/operator/{name}" for name in ("tensor/unary.cc", "tensor/sort.cc", "loops.h")
)
CONFIG = "config/distribution/linux_cpu.cmake"
_FILES = {
    KERNEL: """
template<typename OP>
void EachElement(float* out, const float* in, int n) {
  for (int i = 0; i < n; ++i) out[i] = OP::Map(in[i]);
}
""",
    UNARY: """
struct relu_functor {
  static float Map(float a) { return a > 0 ? a : 0; }
};

struct exp_functor {
  static float Map(float a) { return expf(a); }
};

#define REGISTER_UNARY(name, functor) \\
  NNVM_REGISTER_OP(name).set_attr<FCompute>("FCompute<cpu>", EachElement<functor>)

REGISTER_UNARY(relu, relu_functor)
.set_attr<FGradient>("FGradient", UseOutput{"_backward_relu"});

REGISTER_UNARY(exp, exp_functor);

void ReluSlope(float* out, int n) {
  for (int i = 0; i < n; ++i) out[i] = out[i] > 0;
}

NNVM_REGISTER_OP(_backward_relu)
.set_attr<FCompute>("FCompute<cpu>", ReluSlope);
""",
    SORT: """
// Ascending.
void SortRows(float* rows, int n) {
  quick(rows, n);
#if MXNET_USE_CUDA
  on_device(rows);
#endif
}

NNVM_REGISTER_OP(sort)
.set_attr<FCompute>("FCompute<cpu>", SortRows);

NNVM_REGISTER_OP(_npi_sorted)
.set_attr<FCompute>("FCompute<cpu>", SortRows);
""",
    "python/mxnet/ndarray/numpy/_op.py": "def sort(a):\n    return _npi.sorted(a)\n",
    "python/mxnet/gluon/block.py": "class Block:\n    calls = 1\n",
    "src/engine/engine.cc": "void Push(int op) {\n  run(op);\n}\n",
    CONFIG: 'set(USE_F16C ON CACHE BOOL "")\n',
    "docs/index.md": "Welcome\n",
}


class SmallMxnet(planted.Repository):
    def __init__(self, folder):
        super().__init__(folder)
        for path, text in _FILES.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text)
        self.first = self.commit()

    def edit(self, path, old, new, subject="A change", factor=1):
        text = (self.folder / path).read_text()
        assert old in text
        (self.folder / path).write_text(text.replace(old, new))
        return self.commit(factor, subject)
