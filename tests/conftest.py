import re

import pytest
from hypothesis import settings

from mxbench.engine.setting_checks import make_settings
from mxbench.engine.target import TargetFactory
from mxbench.workspace import Workspace
from tests.support import browsing, planted
from tests.support.user import ROOT, new_user

pytest_plugins = ["tests.browser.published", "tests.browser.two_machines"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture
def user(tmp_path):
    """A user in a new workspace on the releases."""
    return new_user(tmp_path / "wörk space")


@pytest.fixture(scope="session")
def repository():
    return Workspace.open(ROOT)


@pytest.fixture(scope="session")
def target(repository):
    """Makes the target of a release."""
    return lambda ref, **settings: TargetFactory(repository, make_settings(**settings)).for_ref(ref)


@pytest.fixture
def patched_wheel(tmp_path, user):
    """Makes a copy of the real 1.4.1 wheel with some Python added to its `__init__.py`."""
    # A cache of its own keeps these wheels out of the user's.
    user.variables["MXBENCH_CACHE"] = str(planted.private_cache(tmp_path / "cache", ["1.4.1"]))

    def make(patch, name="mxnet-1.4.1+patched-py3-none-any.whl"):
        return planted.patched_wheel(tmp_path / name, patch, "1.4.1")

    return make


@pytest.fixture(scope="module")
def browser():
    if not browsing.CHROMIUM:
        pytest.skip("needs Chromium: apt install chromium")
    with browsing.chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    page, troubles = context.new_page(), []
    page.set_default_timeout(15_000)
    page.on("console", lambda line: browsing.is_trouble(line) and troubles.append(line.text))
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
    context.route(
        re.compile(r"^https?://(?!127\.0\.0\.1:)"),
        lambda route: (troubles.append(route.request.url), route.abort()),
    )
    yield page
    context.close()
    assert troubles == []
