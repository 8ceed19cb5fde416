"""Chromium, with pages that fail a test on a console error or a request to another site."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.conftest import missing
from tests.support.serving import PASSWORD
from tests.support.waiting import PATIENCE

expect.set_options(timeout=PATIENCE * 1000)


@pytest.fixture(scope="module")
def chromium():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        missing("install Chromium (on Debian: apt-get install chromium)")
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic", "--no-proxy-server"]
        yield playwright.chromium.launch(executable_path=program, args=flags)


@contextmanager
def opened(chromium, url, width=1280, **options):
    problems = []
    with chromium.new_context(viewport={"width": width, "height": 800}, **options) as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE * 1000)
        page.on("console", lambda said: said.type == "error" and problems.append(said.text))
        page.on("pageerror", problems.append)
        own = (url, "data:", "blob:")
        page.on("request", lambda sent: sent.url.startswith(own) or problems.append(sent.url))
        page.goto(url)
        yield page
    # A form that is shown again with its error has the status 400.
    assert [problem for problem in problems if "status of 400" not in str(problem)] == []


def log_in(page, user):
    page.get_by_label("Name").fill(user)
    page.get_by_label("Password").fill(PASSWORD)
    with page.expect_navigation():
        page.keyboard.press("Enter")


@pytest.fixture
def logged_in(chromium, service):
    """Gives a page at the overview."""

    @contextmanager
    def visit(width=1280, user="annotate", **options):
        with opened(chromium, service.url, width, **options) as page:
            log_in(page, user)
            page.goto(f"{service.url}/corpus/speech/")
            yield page

    return visit


def follow(page, locator):
    with page.expect_navigation():
        locator.click()
