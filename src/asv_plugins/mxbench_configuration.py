"""Has asv read a workspace's configuration as mxbench does, and name its mistakes.

asv reads the file before the plugins that it lists, so this is installed into `asv.plugins`, the
only place that asv looks at earlier.
"""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from asv import config, util

_MOST_BYTES = 256 << 10
_STRING_OR_COMMENT = re.compile(rb"""("(?:\\.|[^"\n])*+"?|'[^'\n]*')|//.*|/\*(?s:.*?)(?:\*/|\Z)""")
_PLUGIN = re.compile(rb"(?<![\w./-])\.?mxbench\.plugin(?![\w./-])", re.IGNORECASE)


def is_ours(path: Path) -> bool:
    """Whether the file names our plugin outside its comments, even if damaged or in UTF-16."""
    try:
        with path.open("rb") as file:
            text = file.read(_MOST_BYTES).replace(b"\0", b"")
    except OSError:
        return False
    return bool(_PLUGIN.search(_STRING_OR_COMMENT.sub(rb"\1", text)))


def setup() -> None:
    asv_load = config.Config.load

    def load(path: str | None = None) -> Any:
        file = Path(path or config._get_config_path())
        if not is_ours(file):
            return asv_load(path)
        from mxbench.config import read_config
        from mxbench.errors import UsageError

        try:
            return config.Config.from_json(read_config(file))
        except UsageError as error:
            raise util.UserError(str(error)) from None

    config.Config.load = load
