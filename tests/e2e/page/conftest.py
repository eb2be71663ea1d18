"""The browser that a file's tests share."""

import pytest
from browser import chromium, firefox


@pytest.fixture(scope="module", params=[chromium, pytest.param(firefox, marks=pytest.mark.full)])
def shared_browser(request, tmp_path_factory):
    with request.param(tmp_path_factory.mktemp("browser")) as browser:
        yield browser


@pytest.fixture
def browser(shared_browser):
    """Fails the test if a script failed, or if anything but a page itself was asked for."""
    yield shared_browser
    assert shared_browser.complaints() == []
