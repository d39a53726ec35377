"""The names that operators are registered under, and those that a Python function stands for."""

from __future__ import annotations

import re
from collections.abc import Mapping

_MACRO = re.compile(r"#define +\w+\(([^)]*)\)(.*)", re.DOTALL)
_MACRO_CALL = re.compile(r"\b(\w*(?:REGISTER|ALIAS)\w*)\(((?:[^()]|\([^()]*\))*)\)")
REGISTERED = re.compile(
    r"(?:NNVM_REGISTER_OP|MXNET_REGISTER_(?:OP_PROPERTY|API|NDARRAY_FUN|SIMPLE_OP)|add_alias)"
    r'\(\s*"?([\w.]+)'
)
_DEEPEST_MACRO = 4
_PYTHON = "python/mxnet/"
# For each namespace, the files that may define its functions, and its operators' prefixes.
_NAMESPACES: dict[str, tuple[str, tuple[str, ...]]] = {
    "nd": (r"ndarray/(ndarray|utils)\.py", ("",)),
    "nd._internal": (r"ndarray/_internal\.py", ("",)),
    "nd.contrib": (r"ndarray/contrib\.py", ("_contrib_",)),
    "nd.image": (r"ndarray/image\.py", ("_image_",)),
    "nd.linalg": (r"ndarray/linalg\.py", ("_linalg_",)),
    "nd.random": (r"ndarray/random\.py", ("_random_",)),
    "nd.sparse": (r"ndarray/sparse\.py", ("_sparse_", "")),
    "np": (r"(ndarray/)?numpy/(?!linalg|random)\w+\.py", ("_np_", "_npi_")),
    "np.linalg": (r"(ndarray/)?numpy/linalg\.py", ("_np__linalg_",)),
    "np.random": (r"(ndarray/)?numpy/random\.py", ("_np__random_",)),
    "npx": (r"(ndarray/)?numpy_extension/(?!image|random)\w+\.py", ("_npx_",)),
    "npx.image": (r"(numpy_extension|image)/image\.py", ("_npx__image_",)),
    "npx.random": (r"(ndarray/)?numpy_extension/random\.py", ("_npx__random_",)),
}


def expanded(text: str, macros: Mapping[str, str], depth: int = _DEEPEST_MACRO) -> str:
    """A registration with its macros written out, since they paste operators' names together."""

    def expand(call: re.Match[str]) -> str:
        macro = _MACRO.match(macros.get(call[1], ""))
        if not (macro and depth) or REGISTERED.match(call[0]):
            return call[0]
        words = ([word.strip() for word in listed.split(",")] for listed in (macro[1], call[2]))
        values = dict(zip(*words, strict=False))
        body = re.sub(r"[\w$]+", lambda word: values.get(word[0], word[0]), macro[2])
        body = re.sub(r"#(\w+)", r'"\1"', re.sub(r"\s*##\s*", "", body.replace("\\", "")))
        return expanded(re.sub(r'"\s*"', "", body), macros, depth - 1)

    return _MACRO_CALL.sub(expand, text)


def operator_names(function: str) -> list[str]:
    """What a function such as `nd.contrib.ROIAlign` may be registered as.

    A name with no namespace, as in a model's graph, is a registered name already.
    """
    namespace, _, name = function.rpartition(".")
    return [prefix + name for prefix in _NAMESPACES.get(namespace, ("", ("",)))[1]]


def may_define(path: str, function: str) -> bool:
    """Whether a Python file belongs to the function's namespace."""
    files = _NAMESPACES.get(function.rpartition(".")[0])
    return files is not None and bool(re.fullmatch(_PYTHON + files[0], path))
