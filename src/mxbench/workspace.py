"""A workspace: a folder with an `asv.conf.json`."""

from __future__ import annotations

import functools
import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from .builds import refs
from .builds.build import Build
from .builds.cache import cache_dir
from .builds.commits import Commits
from .builds.releases import Releases
from .builds.source import Source, split_range
from .builds.wheel_folder import WheelFolder
from .config import PLUGIN, checked, read_config
from .errors import UsageError
from .util.files import digest, ensure_folder, write_text

CONFIG_NAME = "asv.conf.json"
BUILT_IN_SUITE = (Path(__file__).parent / "suite").resolve()
DEFAULT_CONFIG: Mapping[str, Any] = {
    "version": 1,
    "project": "mxnet",
    "project_url": "https://github.com/apache/mxnet",
    "show_commit_url": "https://github.com/apache/mxnet/commit/",
    # asv insists on this key; the plugin points it at the source's real repository.
    "repo": ".asv/history",
    "branches": ["master", "v1.x"],
    "plugins": [PLUGIN],
    "environment_type": "mxbench",
    "pythons": ["3.11"],
    "env_dir": ".asv/env",
    "mxbench": {"source": "releases"},
}


class Workspace:
    def __init__(self, root: Path, config: Mapping[str, Any]) -> None:
        self.root = root.resolve()
        self.config = config

    @classmethod
    def open(cls, root: Path) -> Workspace:
        path = root / CONFIG_NAME
        if not path.is_file():
            raise UsageError(
                f"There is no {CONFIG_NAME} in {root.resolve()}. "
                "Change to a workspace, or make one with `mxbench init DIR`."
            )
        return cls(root, read_config(path))

    @classmethod
    def open_or_default(cls, root: Path) -> Workspace:
        """For commands that store nothing, and so also work outside a workspace."""
        return cls.open(root) if (root / CONFIG_NAME).exists() else cls(root, {})

    @classmethod
    def create(cls, root: Path, config: Mapping[str, Any] = DEFAULT_CONFIG) -> Workspace:
        cls.require_vacant(root)
        for name in ("benchmarks", "results"):
            (root / name).mkdir(parents=True, exist_ok=True)
        if not (root / ".gitignore").exists():
            write_text(root / ".gitignore", "/.asv/\n__pycache__/\n*.shard\n")
        write_text(root / CONFIG_NAME, json.dumps(config, indent=4) + "\n")
        return cls(root, config)

    @staticmethod
    def require_vacant(root: Path) -> None:
        if (root / CONFIG_NAME).exists():
            raise UsageError(f"{root} is a workspace already; its {CONFIG_NAME} is left as it is")

    @property
    def results_dir(self) -> Path:
        return self.root / str(self.config.get("results_dir", "results"))

    @property
    def state_dir(self) -> Path:
        """Scratch state, which stays out of git."""
        return self.root / ".asv"

    @functools.cached_property
    def source(self) -> Source:
        # Under asv, the configuration also holds asv's defaults, which would not pass the checks.
        branches = [branch for branch in self.config.get("branches", ()) if branch is not None]
        options = checked({"mxbench": self.config.get("mxbench", {}), "branches": branches}).mxbench
        if options.source == "commits":
            return Commits(options, branches, self.root, self.results_dir)
        if options.source == "wheels":
            folder = self.root / os.path.expanduser(options.folder)
            return WheelFolder(folder, self.root, self.state_dir)
        return Releases()

    def build(self, ref: str) -> Build:
        """The build for a ref of the source, a path or a pip requirement."""
        return refs.build_of(ref, self.root, lambda: self.source)

    def check_refs(self, named: Iterable[str]) -> None:
        """Refuses a bad one, before any build is downloaded or compiled."""
        for ref in named:
            refs.locate(ref, self.root, lambda: self.source)

    def commit(self, ref: str) -> str:
        refs.require_a_place(ref, self.source)
        return self.source.commit(ref)

    def commits(self, refs_and_ranges: Iterable[str]) -> list[str]:
        """The commits that refs and ranges name, oldest first."""
        named: set[str] = set()
        for ref in refs_and_ranges:
            for end in split_range(ref) or [ref]:
                refs.require_a_place(end, self.source)
            named.update(self.source.commits(ref))
        return [commit for commit in self.source.line(*named) if commit in named]

    @functools.cached_property
    def suite_dir(self) -> Path:
        """The package of benchmarks that runs here.

        A clone of mxbench holds all its modules. Any other workspace gets the installed ones, with
        its own linked in beside. `core` is always the installed one, which the host speaks to.
        """
        own = self.root / str(self.config.get("benchmark_dir", "benchmarks"))
        if self.config and (own / "core").resolve() == BUILT_IN_SUITE / "core":
            return own
        # Its modules may import helpers and packages, and read files, that lie beside them.
        not_own = ("__init__.py", "__pycache__", "core")
        added = [path for path in own.glob("[!.]*") if self.config and path.name not in not_own]
        if not added:
            return BUILT_IN_SUITE
        is_clone = (own / "core" / "catalogue.py").is_file()
        installed = BUILT_IN_SUITE.glob("__init__.py" if is_clone else "*.py")
        links = {path.name: path for path in (*installed, *sorted(added))}
        links["core"] = BUILT_IN_SUITE / "core"

        def link_all(folder: Path) -> None:
            (folder / "benchmarks").mkdir()
            for name, target in links.items():
                (folder / "benchmarks" / name).symlink_to(target)

        key = digest(sorted(links.items()))
        return ensure_folder(cache_dir() / "suites" / key, link_all) / "benchmarks"
