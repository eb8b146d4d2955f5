"""Headless Chromium, for the page and for the dashboard's charts."""

import shutil

import pytest

from tests.support.sites import unavailable

QUIET = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
    if not program:
        unavailable("no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET.split())


@pytest.fixture
def open_page(browser, tmp_path):
    """Open HTML as a file. The test fails on any console message, error or request."""
    contexts, complaints = [], []

    def open_html(html, width=1200, **settings):
        file = tmp_path / f"page-{len(contexts)}.html"
        file.write_text(html, encoding="utf-8")
        contexts.append(browser.new_context(viewport={"width": width, "height": 900}, **settings))
        page = contexts[-1].new_page()
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.on("request", lambda sent: sent.url == file.as_uri() or complaints.append(sent.url))
        page.goto(file.as_uri())
        if settings.get("java_script_enabled", True):
            page.wait_for_function("() => !document.querySelector('.chart:not([data-drawn])')")
        return page

    yield open_html
    for context in contexts:
        context.close()
    assert complaints == []
