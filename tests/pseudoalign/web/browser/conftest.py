"""The page in real Chromium."""

import os
import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE = 120_000  # The first alignment of sentences may have to compile.
SIZES = {"desk": {"width": 1440, "height": 860}, "phone": {"width": 360, "height": 640}}
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="session")
def lacking():
    return pytest.fail if os.environ.get("CI") else pytest.skip


@pytest.fixture(scope="session")
def browser(lacking):
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if path is None:
        lacking("There is no Chromium on the PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser, serve):
    """Opens a server's page at a `view`, as a new user. It takes `serve` so that pages close before their servers.

    Any script error, breach of the policy or request to another host fails the test.
    """
    faults = []

    def visit(client, view="", size="desk", locale="en-GB"):
        page = stack.enter_context(browser.new_context(viewport=SIZES[size], locale=locale)).new_page()
        page.context.set_default_timeout(PATIENCE)
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Failed to load resource" in message.text or faults.append(message.text))
        page.on("response", lambda response: response.status < 500 or faults.append(response.url))
        page.on("request", lambda request: request.url.startswith(client.url) or faults.append(request.url))
        page.goto(client.link + (view and f"#{view}"))
        return page

    with ExitStack() as stack:
        yield visit
    assert faults == []
