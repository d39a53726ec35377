"""The differences between two builds that could bear on a case. No experiment proves these."""

from __future__ import annotations

from ..builds.differences import Differences
from .switches import USING_BLAS

# The features that change the code of every operator.
_GENERAL_FEATURES = ("CPU_", "INT64_TENSOR_SIZE", "OPENMP", "DEBUG")


def leads(differences: Differences, kernels: str, uses_float16: bool) -> list[str]:
    """The most specific first. What an experiment could try is left to that."""
    turned = dict.fromkeys(differences.features_on or (), "on")
    turned |= dict.fromkeys(differences.features_off or (), "off")
    found = []
    if uses_float16 and "F16C" in turned:
        found.append(
            f"F16C is {turned['F16C']} in the new build. Without it, each float16 value is "
            "converted in software."
        )
    if USING_BLAS.search(kernels):
        libraries = [name for name in differences.libraries if "blas" in name or "mklml" in name]
        found += [f"The bundled {name} differs." for name in libraries]
        found += _features(turned, ("BLAS_", "LAPACK"))
    found += _features(turned, _GENERAL_FEATURES)
    if differences.compiler:
        found.append("The compiler went from {} to {}.".format(*differences.compiler))
    return found


def _features(turned: dict[str, str], prefixes: tuple[str, ...]) -> list[str]:
    words = [f"{name} {state}" for name, state in turned.items() if name.startswith(prefixes)]
    return [f"The new build has {', '.join(words)}."] if words else []
