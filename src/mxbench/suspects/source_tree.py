"""What each part of MXNet's source tree is to a benchmark."""

from __future__ import annotations

import functools
import re
from typing import Literal

# operator: code that some operators run. runtime: code that every call passes through.
# model: code that only models run. gpu: code that only a GPU runs. build: how it is compiled.
# other: all the rest, of which only what `is_inert` is known to be harmless.
Role = Literal["operator", "runtime", "model", "gpu", "build", "other"]

OPERATORS = "src/operator/"
_CODE = r"\.(h|hpp|cc|cpp|c|inc|py|pyx|pxi)$"
# The first pattern that matches decides.
_ROLES: tuple[tuple[Role, str], ...] = (
    ("other", r"\.(md|rst|html|png|ipynb)$|(^|/)(docs?|tests?|examples?|guide)/|_doc\.py$"),
    ("other", r"^python/mxnet/(test_utils|visualization|notebook/|onnx/|contrib/onnx/)"),
    ("other", r"^(src|include)/.*_test\.(cc|h)$"),
    ("gpu", r"^(src|include|3rdparty)/.*(\.cuh?$|cudnn|cuda|tensorrt|rtc\b|_gpu|/fusion/)"),
    ("gpu", r"^(make|config|cmake)/.*(?i:_cu\d|gpu|cuda|cudnn|nccl|nvtx)"),
    ("other", r"^(make|config|cmake)/.*(darwin|osx|jetson|aarch64|arm|readthedocs|maven)"),
    ("build", r"^(CMakeLists\.txt|Makefile|mkldnn\.mk|\.gitmodules|python/setup\.py)$"),
    ("build", r"^(make|config|cmake|tools/(staticbuild|dependencies|pip))/"),
    ("build", r"^(3rdparty/mshadow/(make|cmake)/|(src|3rdparty)/.*CMakeLists\.txt$)"),
    ("build", r"^ci/docker/runtime_functions\.sh$"),
    ("model", rf"^src/(executor/|nnvm/|imperative/(naive_)?cached_op|operator/subgraph/).*{_CODE}"),
    ("model", rf"^src/(io/(?!image_io)|kvstore/|c_api/c_(api_(symb|exec)|predict)).*{_CODE}"),
    # The interface of operators in other libraries has its own `Graph`, `MXTensor` and the like.
    ("model", r"^(src|include/mxnet)/lib_api\."),
    ("operator", rf"^src/(operator/|api/operator/\w+/|io/|ndarray/ndarray_function).*{_CODE}"),
    ("operator", rf"^(3rdparty/(mshadow/mshadow|ctc_include)/|src/common/).*{_CODE}"),
    ("runtime", rf"^(src|include)/.*{_CODE}"),
    ("runtime", r"^python/mxnet/(_ctypes/|_ffi/|cython/|.*register\.py|numpy\w*(/|_op_)fallback)"),
    ("runtime", r"^python/mxnet/(__init__|base|autograd|context|device|engine|util)\.py"),
    ("operator", r"^python/mxnet/((ndarray|numpy|numpy_extension|image)/.*|operator|random)\.py$"),
    ("model", rf"^python/mxnet/.*{_CODE}"),
)
_PROSE = re.compile(r"\.(md|rst|png|jpe?g|svg|ipynb)$|(^|/)(README|LICENSE|NOTICE|CODEOWNERS)$")
# In MXNet, no benchmark runs these or is built by them.
_INERT = re.compile(
    r"(3rdparty/\w+/)?(docs?|tests?|examples?|guide|benchmark|licenses|\.github|ci/jenkins)/"
    r"|((R|scala|perl|cpp|contrib/clojure)-package|julia|matlab)/"
    r"|python/mxnet/(test_utils|visualization|notebook/|onnx/|contrib/onnx/|\w+_doc\.py)"
    r"|3rdparty/(googletest|onnx-tensorrt|ps-lite)$|\.(gitignore|clang-\w+)$|pytest\.ini$"
)
_ONEDNN = re.compile(r"mkl[-_]?dnn|onednn|dnnl", re.IGNORECASE)


@functools.cache
def role_of(path: str) -> Role:
    return next((role for role, pattern in _ROLES if re.search(pattern, path)), "other")


def is_inert(path: str, is_mxnet: bool, gpu: bool) -> bool:
    """Whether a file or submodule is known to have no bearing on speed."""
    is_for_gpu = role_of(path) == "gpu" or path in ("3rdparty/cub", "3rdparty/nvidia_cub")
    # A CPU build includes headers such as `cuda_utils.h`, so those are read like any other.
    is_idle = is_for_gpu and not gpu and not path.endswith((".h", ".cc"))
    return bool(_PROSE.search(path) or (is_mxnet and (is_idle or _INERT.match(path))))


def is_mapped(path: str) -> bool:
    """Whether the file is read definition by definition."""
    return role_of(path) in ("operator", "runtime") and not path.endswith((".pyx", ".pxi"))


def mentions_onednn(text: str) -> bool:
    return bool(_ONEDNN.search(text))


def without_renames(text: str) -> str:
    """oneDNN has had three names. With one spelling for all, renaming it changes nothing."""
    return _ONEDNN.sub(lambda found: "DNNL" if found[0][-1].isupper() else "dnnl", text)


@functools.cache
def unit_of(path: str) -> str:
    """What a header and its source file have in common: `pooling` for `nn/pooling-inl.h`."""
    return without_renames(re.sub(r"(-inl)?\.\w+$", "", path.rpartition("/")[2]))
