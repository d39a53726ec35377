"""Chooses the build that can run on the device asked for."""

from __future__ import annotations

import hashlib
import tempfile
from pathlib import Path

from packaging.version import Version

from ..errors import BuildError, UsageError
from ..files import ensure_folder
from ..suite.core.settings import Settings
from . import wheels
from .build import Build
from .cache import cache_dir
from .releases import Releases
from .source import Source


def build_for(source: Source, commit: str, settings: Settings) -> Build:
    """A commit's build: with `cuda` set, the release's CUDA wheel."""
    if not settings.cuda:
        return able_to_run(source.build(commit), settings)
    if not isinstance(source, Releases):
        raise UsageError("--cuda chooses among the releases' wheels; your own builds need none")
    return able_to_run(_cuda_wheel(source.name(commit), settings.cuda), settings)


def able_to_run(build: Build, settings: Settings) -> Build:
    # Before 1.5 a build does not list its features; its worker then finds out.
    if settings.ctx != "cpu" and build.features is not None and "CUDA" not in build.features:
        raise BuildError(
            f"{build.name} is a CPU-only build, so it can't run on {settings.ctx}. Name the path "
            "of a CUDA wheel, or choose a release's: --cuda 112 takes mxnet-cu112."
        )
    return build


def cuda_requirement(release: str, cuda: str) -> str:
    # Each CUDA package has post-releases of its own.
    version = release if Version(release).is_prerelease else f"{release}.*"
    return f"mxnet-cu{cuda}=={version}"


def _cuda_wheel(release: str, cuda: str) -> Build:
    """The manifest has no checksum for these, so pip's own check of the download must do."""
    requirement = cuda_requirement(release, cuda)

    def fill(folder: Path) -> None:
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            wheels.unpack(wheels.download(requirement, Path(scratch)), folder)

    folder = cache_dir() / "wheels" / hashlib.sha256(requirement.encode()).hexdigest()[:16]
    return Build.load(f"{release} (cu{cuda})", ensure_folder(folder, fill))
