"""The environment variables of a process that measures a build."""

from __future__ import annotations

from ..builds.build import Build
from ..suite.core.settings import Settings

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def process_environment(build: Build, settings: Settings) -> dict[str, str]:
    variables = build.environment() | dict.fromkeys(_THREAD_VARIABLES, str(settings.threads))
    if settings.threads > 1:
        # MXNet would time its operators at import, and by that luck keep some on one thread.
        variables["MXNET_USE_OPERATOR_TUNING"] = "0"
    return variables | settings.to_environment()
