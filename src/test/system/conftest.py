"""The browser and the service that the tests of the status page share."""

import re

import pytest

import processes
from pages import Page, chromium


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("profile")) as driver:
        yield driver


@pytest.fixture(scope="session")
def page_service(browser, tmp_path_factory):
    with processes.service(tmp_path_factory.mktemp("service"), WARPLINE_PRELOAD_DIR="seeds/preload") as started:
        yield started


@pytest.fixture
def tab(browser):
    """Whatever a test does, no request may leave the origins that it opened, and the console must stay clean."""
    page = Page(browser)
    page.emulate()
    yield page
    browser.get("about:blank")
    requests, console = page.requests(), browser.get_log("browser")
    allowed = ("data:", *(f"{origin}/" for origin in page.origins))
    assert requests
    assert [url for url in requests if not url.startswith(allowed)] == []
    errors = [entry["message"] for entry in console if entry["level"] in ("SEVERE", "WARNING")]
    assert [error for error in errors if not any(re.search(known, error) for known in page.expected_errors)] == []


@pytest.fixture
def page(tab, page_service):
    tab.open(page_service.url).wait_for("#operation-name", "solve")
    return tab
