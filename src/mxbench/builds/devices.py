"""Chooses the build that can run on the device asked for."""

from __future__ import annotations

from packaging.version import Version

from ..errors import BuildError, UsageError
from ..suite.core.worker.settings import Settings
from . import wheels
from .build import Build
from .releases import Releases, manifest
from .source import Source


def build_for(source: Source, commit: str, settings: Settings) -> Build:
    """A commit's build: with `cuda` set, the release's CUDA wheel."""
    if not settings.cuda:
        return able_to_run(source.build(commit), settings)
    if not isinstance(source, Releases):
        raise UsageError("--cuda chooses among the releases' wheels; your own builds need none")
    release = source.name(commit)
    if not can_build(source, commit, settings):
        having = [r.release for r in manifest() if settings.cuda in r.cuda.split()]
        raise BuildError(f"mxnet-cu{settings.cuda} has no {release}, only {', '.join(having)}")
    # The manifest has no checksum for these.
    requirement = cuda_requirement(release, settings.cuda)
    build = wheels.from_index(f"{release} (cu{settings.cuda})", requirement, sha256=None)
    return able_to_run(build, settings)


def can_build(source: Source, commit: str, settings: Settings) -> bool:
    """False for a release with no wheel for the CUDA asked for. pip decides of an unknown one."""
    having = [release.release for release in manifest() if settings.cuda in release.cuda.split()]
    return not having or not isinstance(source, Releases) or source.name(commit) in having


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
