import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from benchmarks.harness import serving_litfass

PHONE = {"viewport": {"width": 375, "height": 720}, "is_mobile": True, "has_touch": True}


@pytest.fixture(scope="package")
def browser():
    executable = shutil.which(os.environ.get("LITFASS_BROWSER", "chromium"))
    if executable is None:
        pytest.skip("Chromium isn't installed: put it on the PATH, or name it in LITFASS_BROWSER")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture(scope="package")
def address(demo_store):
    with serving_litfass(demo_store) as server:
        yield f"http://127.0.0.1:{server.port}/"


@pytest.fixture
def visit(browser, address):
    """Open a page. A script error or a breach of the content security policy fails the test."""
    contexts, problems = [], []

    def open_page(path="", *, phone=False, site=address, **options):
        contexts.append(browser.new_context(base_url=site, **(PHONE if phone else {}), **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on(
            "console", lambda message: "Content Security" in message.text and problems.append(message.text)
        )
        page.on(
            "request",
            lambda request: request.url.startswith((site, "data:", "blob:")) or problems.append(request.url),
        )
        page.goto(path or "./")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []
