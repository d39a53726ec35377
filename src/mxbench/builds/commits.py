"""Real commits as a source, each built by the user's own command."""

from __future__ import annotations

import contextlib
import functools
import json
import math
import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from filelock import FileLock

from ..config import SourceOptions
from ..errors import BuildError, UsageError
from ..util import disk, process
from ..util.console import notice
from ..util.files import write_text
from . import wheels
from .build import FLAGS_FILE, Build, described, inspect
from .build_cache import BuildCache
from .bundling import BuildProducts, bundle_libraries
from .cache import cache_dir
from .checkout import check_out
from .git import git, git_environment
from .inspection import IMPORT_SECONDS, ImportHung
from .interpreter import NoEnvironment, mxnet_python
from .mirror import Mirror
from .needs import python_for
from .privacy import without_home
from .recipe import Recipe
from .source import Source

RETRY_VARIABLE = "MXBENCH_RETRY_BUILDS"


class Commits(Source):
    def __init__(
        self, options: SourceOptions, branches: Sequence[str], root: Path, results: Path
    ) -> None:
        self._options = options
        self._mirror = Mirror(options.url, root)
        self._recipe = Recipe(options)
        self._cache = BuildCache()
        self._tried: set[str] = set()
        self.branches = tuple(branches)
        self.series = self._recipe.series(results)

    @functools.cached_property
    def repository(self) -> Path:
        for branch in self.branches:
            if self._mirror.branch(branch) != branch:
                raise UsageError(
                    f"{self._mirror.label} has no branch {branch!r}: "
                    "correct `branches` in asv.conf.json"
                )
        return self._mirror.repository

    def build(self, commit: str) -> Build:
        key = f"{commit}-{self._recipe.key}"
        return self._cache.get(key, commit, lambda folder: self._make(commit, folder))

    def description(self, commit: str) -> dict[str, Any]:
        return described(commit, self._cache.folder / f"{commit}-{self._recipe.key}")

    def subject(self, commit: str) -> str:
        listing = git(self.repository, "rev-list", "-1", "--format=%s", commit)
        return listing.partition("\n")[2]

    def known_refs(self) -> list[str]:
        return [*self.branches, "any other git revision"]

    def revision(self, ref: str) -> str:
        name = re.split("[~^]", ref)[0]
        return (self._mirror.branch(name) or name) + ref.removeprefix(name)

    def _make(self, commit: str, folder: Path) -> None:
        log = cache_dir() / "build-logs" / f"{folder.name}.log"
        failure = log.with_suffix(".failed")
        self._refuse_if_it_failed(commit, failure)
        self._tried.add(commit)
        seconds = self._options.build_timeout
        log.parent.mkdir(exist_ok=True)
        # Trouble with the environment or the checkout is not the commit's, and is not remembered.
        mxnet_python()
        with FileLock(self.repository.with_name("checkout.lock")):
            checkout = check_out(self._mirror, commit, self._options)
            notice(f"Building {commit[:12]}; the log is {log}")
            output = self._mirror.home / "output"
            shutil.rmtree(output, ignore_errors=True)
            output.mkdir()
            variables = git_environment() | {
                "MXBENCH_OUTPUT": str(output),
                "MXBENCH_COMMIT": commit,
            }
            products = BuildProducts(self._mirror.home / "written-folders")
            command = ["/bin/sh", "-c", self._options.build_command]
            with self._recipe.in_use():
                status = process.run_logged(command, checkout, variables, log, seconds)
            try:
                if status is None:
                    raise BuildError(f"the command ran past its limit of {seconds:g} s")
                if status:
                    raise BuildError(f"the command ended with status {status}")
                python, version = _lay_out(output, folder)
                bundle_libraries(folder, products)
                inspect(folder, commit, python, version, products, min(seconds, IMPORT_SECONDS))
            except BuildError as error:
                message = without_home(
                    f"Could not build {commit}: {error}\n"
                    f"The end of {log}:\n{process.tail_of_file(log) or '(empty)'}"
                )
                limit = seconds if status is None or isinstance(error, ImportHung) else None
                record = {"message": message, "timed_out_after": limit}
                if not disk.is_blamed_in(message) and not isinstance(error, NoEnvironment):
                    write_text(failure, json.dumps(record))
                raise BuildError(message) from None
            finally:
                shutil.rmtree(output, ignore_errors=True)
        failure.unlink(missing_ok=True)

    def _refuse_if_it_failed(self, commit: str, failure: Path) -> None:
        if os.environ.get(RETRY_VARIABLE, "0") not in ("", "0") and commit not in self._tried:
            return
        with contextlib.suppress(OSError, ValueError, KeyError):
            earlier = json.loads(failure.read_text(encoding="utf-8"))
            if self._options.build_timeout <= (earlier["timed_out_after"] or math.inf):
                raise BuildError(
                    f"{earlier['message']}\n"
                    f"That was an earlier try. Set {RETRY_VARIABLE}=1 to build it again."
                )


def _lay_out(output: Path, folder: Path) -> tuple[str | None, str | None]:
    """Take the command's output into the folder. Of a wheel, give its Python and its version."""

    def take(source: str, target: str) -> None:
        # What a link points at, in the checkout above all, won't be the same after the next build.
        real = Path(source).resolve()
        if real.is_relative_to(output):
            with contextlib.suppress(OSError):
                os.link(real, target)
        if real.exists() and not os.path.exists(target):
            shutil.copy2(real, target)

    if (output / "mxnet" / "__init__.py").is_file():
        shutil.copytree(output, folder, copy_function=take, dirs_exist_ok=True)
        return None, None
    found = sorted(output.rglob("mxnet*.whl")) or sorted(output.rglob("*.whl"))
    if len(found) != 1:
        left = f"{len(found)} wheels" if found else "neither a wheel nor an mxnet/ package"
        raise BuildError(f"the command left {left} in $MXBENCH_OUTPUT")
    take(str(output / FLAGS_FILE), str(folder / FLAGS_FILE))
    return python_for(found[0].name), wheels.extract(found[0], folder)
