"""Times `asv publish` and the pages, on the results of the current workspace."""

import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support.browsing import VIEWS, chromium, visit


def measure(root, html_dir, asv=None):
    command = [asv or Path(sys.executable).with_name("asv"), "publish", "-o", html_dir]
    start, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, cwd=root, check=True, stdout=subprocess.DEVNULL)
    seconds = time.perf_counter() - start
    busy = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])
    size = sum(path.stat().st_size for path in (html_dir / "site").rglob("*.*")) / 1e6
    print(f"asv publish: {seconds:.1f} s, {busy:.1f} s of CPU. Our pages take {size:.1f} MB.")
    with chromium() as browser:
        for view in VIEWS:
            loads = [time_to_show(browser, html_dir, view) for _ in range(3)]
            name, usual = view or "The overview", statistics.median(loads)
            print(f"{name} shows after {usual:.0f} ms; at worst {max(loads):.0f}.")


def time_to_show(browser, html_dir, view):
    """In milliseconds, with nothing in the browser's cache."""
    with browser.new_page() as page:
        return visit(page, html_dir, f"#/{view}").evaluate("performance.now()")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path.cwd(), Path(scratch, "html"))
