"""Has asv read a workspace's configuration as mxbench does, and name its mistakes.

asv reads the file before the plugins that it lists, so this is installed into `asv.plugins`, the
only place that asv looks at earlier.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any

from asv import config, util


def setup() -> None:
    asv_load = config.Config.load

    def load(path: str | None = None) -> Any:
        from mxbench.config import is_ours, read_config
        from mxbench.errors import UsageError

        file = Path(path or config._get_config_path())
        if not is_ours(file):
            return asv_load(path)
        try:
            return config.Config.from_json(read_config(file))
        except UsageError as error:
            raise util.UserError(str(error)) from None

    config.Config.load = load
