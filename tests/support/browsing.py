"""Headless browsers on a published site."""

import contextlib
import functools
import http.server
import shutil
import socket
import threading

from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
SCRIPT = "<script>alert('$HOME')</script>"
VIEWS = (
    *("", "incidents", "releases", "changes", "operators", "operator?name=nd.transpose"),
    *("compare", "backports", "coverage", "method"),
)

# The default of 5 s is too short on a machine that runs other tests beside these.
expect.set_options(timeout=20_000)


@contextlib.contextmanager
def chromium():
    """The system's, or else the one from `playwright install chromium`."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--no-proxy-server"])
        yield browser
        browser.close()


@contextlib.contextmanager
def firefox(folder):
    """The system's, through Marionette: Playwright drives only a build of its own."""
    from marionette_driver.marionette import Marionette

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    prefs = {
        "browser.download.dir": str(folder),
        "browser.download.folderList": 2,
        # The pages are files. Without names, Firefox reaches for none of its own services.
        "network.dns.disabled": True,
        "network.proxy.type": 0,
    }
    options = {"headless": True, "gecko_log": str(folder / "gecko.log"), "workspace": str(folder)}
    driver = Marionette(bin=FIREFOX, port=port, prefs=prefs, **options)
    try:
        driver.start_session()
        yield driver
    finally:
        driver.cleanup()


@contextlib.contextmanager
def serving(folder):
    """Gives the folder's address, on loopback."""

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *arguments):
            pass

    handler = functools.partial(Handler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def is_trouble(console_line):
    return console_line.type == "error"


def drawn(page):
    """Waits until the page shows what its address names."""
    page.wait_for_function("main.dataset.view === location.hash && main.ariaBusy === 'false'")
    return page


def visit(page, html_dir, view=""):
    page.goto((html_dir / "index.html").as_uri() + view)
    return drawn(page)


def commands(page):
    """What the page's copy buttons copy."""
    return page.eval_on_selector_all("[data-command]", "all => all.map(b => b.dataset.command)")


def follow(page, text):
    page.locator("main a", has_text=text).first.click()
    return drawn(page)


def choose(page, label, value):
    page.get_by_label(label, exact=True).select_option(value)
    return drawn(page)


def listed(page):
    return page.locator(".step .operator").all_inner_texts()
