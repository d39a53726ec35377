"""Checks `asv.conf.json`, of which asv itself checks next to nothing."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from .errors import UsageError
from .util.jsonfile import Keys, place, read_json, unknown_key

MOST_BYTES = 256 << 10
PLUGIN = ".mxbench.plugin"
DEFAULT_BUILD_SECONDS = 4 * 3600.0
_SOURCE_OF_KEY = {"folder": "wheels"} | dict.fromkeys(
    ("url", "build_command", "build_timeout", "submodules", "sparse"), "commits"
)
_KEYS_WITHOUT_EFFECT = (
    *("$schema", "repo_subdir", "install_command", "uninstall_command"),
    *("build_cache_size", "conda_channels", "conda_environment_file"),
)


def _one_line(text: str) -> str:
    if not (text.strip() and text.isprintable()):
        raise AssertionError
    return text


def _fit_for_the_system(text: str) -> str:
    try:
        if not text.strip() or b"\0" in os.fsencode(text):
            raise ValueError("must be a string that is not empty")
    except UnicodeError:
        raise ValueError("this locale can't spell it: set LC_ALL=C.UTF-8") from None
    return text


def repository_paths(texts: Iterable[str]) -> list[str]:
    """In one spelling and order, so that the same choice always names the same builds."""
    paths = {text: PurePosixPath(text.strip()) for text in texts}
    for text, path in paths.items():
        if path.is_absolute() or not path.parts or ".." in path.parts or "\\" in text:
            raise ValueError(f"{text!r} is not a path in the repository, such as 3rdparty/tvm")
    return sorted(set(map(str, paths.values())))


# A field's description completes the message "must be ...". A ValueError brings its own.
_Text = Annotated[str, AfterValidator(_one_line), Field(description="one line of text")]
_Folder = Annotated[_Text, AfterValidator(_fit_for_the_system)]
_Argument = Annotated[str, AfterValidator(_fit_for_the_system), Field(description="text")]
_Paths = Annotated[list[_Folder], AfterValidator(repository_paths)]
_Names = Annotated[list[_Text], Field(description="a list of names, each in quotes")]
_Link = Annotated[str, Field(description="text")]
_Objects = Annotated[list[dict[str, Any]], Field(description="a list of objects")]
_Seconds = Annotated[float, Field(gt=0, description="a number of seconds, with no quotes")]


class SourceOptions(BaseModel, strict=True, extra="forbid"):
    """What lies under the key `mxbench`."""

    source: Literal["releases", "wheels", "commits"] = Field(
        default="releases", description="releases, wheels or commits"
    )
    folder: _Argument = ""
    url: _Argument = ""
    build_command: _Argument = ""
    build_timeout: _Seconds = DEFAULT_BUILD_SECONDS
    submodules: _Paths | None = Field(default=None, description="a list of paths, each in quotes")
    sparse: _Paths | None = Field(
        default=None, min_length=1, description="a list of one or more folders"
    )


class Config(BaseModel, strict=True, extra="allow", allow_inf_nan=False):
    """asv has defaults of its own, so only those that mxbench reads mean anything here."""

    version: float = Field(1, ge=1, le=1, description="1, with no quotes")
    project: _Text = ""
    repo: _Text = ""
    environment_type: _Text = ""
    project_url: _Link = ""
    show_commit_url: _Link = ""
    benchmark_dir: _Folder = "benchmarks"
    env_dir: _Folder = ""
    results_dir: _Folder = "results"
    html_dir: _Folder = "html"
    branches: _Names = []
    plugins: _Names = []
    pythons: _Names = []
    install_timeout: _Seconds = 0
    default_benchmark_timeout: _Seconds = 0
    mxbench: SourceOptions = Field(SourceOptions(), description="an object")
    matrix: dict[str, Any] = Field({}, description="an object")
    include: _Objects = []
    exclude: _Objects = []
    hash_length: int = Field(8, ge=4, le=40, description="a whole number from 4 to 40")
    dvcs: Literal["git"] | None = Field(None, description="git")
    launch_method: Literal["auto", "spawn", "forkserver"] | None = Field(
        None, description="auto, spawn or forkserver"
    )
    regressions_thresholds: dict[str, Annotated[float, Field(ge=0)]] = Field(
        {}, description="an object of fractions, with no quotes"
    )
    regressions_first_commits: dict[str, _Text | None] = Field(
        {}, description="an object of refs or nulls"
    )


def read_config(path: Path) -> dict[str, Any]:
    """The file's content as it is written, once it has passed every check."""
    written = read_json(path, MOST_BYTES, comments=True)
    if not isinstance(written, dict):
        raise UsageError(f"{path} must hold a JSON object")
    for key, cause in _folder_problems(checked(written, str(path)), path.parent):
        raise UsageError(f"{place(str(path), [key])}: {cause}")
    return written


def checked(written: Mapping[str, Any], origin: str = "asv.conf.json") -> Config:
    try:
        config = Config.model_validate(dict(written))
        problem = next(_key_problems(config), None)
    except ValidationError as invalid:
        problem = _explained(invalid.errors()[0])
    if problem:
        raise UsageError(f"{place(origin, problem[0])}: {problem[1]}")
    return config


def _explained(error: Mapping[str, Any]) -> tuple[Keys, str]:
    is_option = error["loc"][0] == "mxbench" and len(error["loc"]) > 1
    keys = error["loc"][: 2 if is_option else 1]
    fields = (SourceOptions if is_option else Config).model_fields
    if error["type"] == "extra_forbidden":
        return keys, unknown_key(keys[-1], fields)
    if error["type"] == "value_error":
        return keys, str(error["ctx"]["error"])
    given = f", not {error['input']!r}" if error["type"] == "literal_error" else ""
    return keys, f"must be {fields[keys[-1]].description}{given}"


def _key_problems(config: Config) -> Iterator[tuple[Keys, str]]:
    """What is wrong between keys, each of which has a valid value."""
    other_plugins = {name for name in config.plugins if "mxbench" not in name.lower()}
    if set(config.plugins) - other_plugins - {PLUGIN}:
        yield ["plugins"], f'asv loads mxbench only under the name "{PLUGIN}"'
    known = [*Config.model_fields, *_KEYS_WITHOUT_EFFECT]
    for key in config.model_extra or ():
        if key in SourceOptions.model_fields:
            yield [key], 'has no effect here: it belongs inside "mxbench"'
        # Another plugin may have keys of its own.
        elif key not in known and (not other_plugins or key.lower() in known):
            yield [key], unknown_key(key, known)
    options = config.mxbench
    for key, source in _SOURCE_OF_KEY.items():
        if source != options.source and key in options.model_fields_set:
            yield ["mxbench", key], f'goes with "source": "{source}", not with {options.source}'
    for key, source in _SOURCE_OF_KEY.items():
        if source == options.source and getattr(options, key) == "":
            yield ["mxbench", key], f'must be given with "source": "{source}"'
    if "\N{NO-BREAK SPACE}" in options.build_command:
        yield ["mxbench", "build_command"], "holds a no-break space, not a plain one"
    if options.source != "commits":
        for branch in sorted(set(config.branches) - {"master", "v1.x"}):
            yield ["branches"], f"{branch!r} is neither master nor v1.x"
    elif not config.branches:
        yield ["branches"], "must be a list of branch names"


def _folder_problems(config: Config, root: Path) -> Iterator[tuple[str, str]]:
    if "benchmark_dir" in config.model_fields_set and not (root / config.benchmark_dir).is_dir():
        yield "benchmark_dir", f"there is no folder {config.benchmark_dir!r}"
    precious = {
        "the workspace": ".",
        "the results": config.results_dir,
        "the benchmarks": config.benchmark_dir,
        "the wheels": config.mxbench.folder,
    }
    for what, folder in precious.items():
        if folder and (root / folder).resolve().is_relative_to((root / config.html_dir).resolve()):
            yield "html_dir", f"`asv publish` empties this folder, and it holds {what}"
