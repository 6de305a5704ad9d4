"""The page in real Chromium."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from pseudoalign import Workspace

MARKUP = "<img src=x onerror=\"document.title='run'\"><script>document.title='run'</script></p><b>&amp; \"'"
PATIENCE = 120_000  # The first alignment of sentences may have to compile.
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("There is no Chromium on the PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser):
    """Opens a server's page. Any script error, breach of the policy or request to another host fails the test."""
    page, faults = browser.new_page(viewport={"width": 1440, "height": 860}), []
    page.set_default_timeout(PATIENCE)
    page.on("pageerror", faults.append)
    page.on("console", lambda message: "status of 40" in message.text or faults.append(message.text))

    def visit(client):
        page.on("request", lambda request: request.url.startswith(client.url) or faults.append(request.url))
        page.goto(client.link)
        return page

    yield visit
    page.close()
    assert faults == []


def search(page, text):
    expect(page.locator("#shown")).to_contain_text("document")
    page.get_by_role("searchbox").fill(text)
    page.keyboard.press("Enter")


def test_search_read_and_mark(own, serve, visit):
    page = visit(serve(own))
    page.get_by_role("button", name="Russian").click()
    search(page, "central bank raises the interest rate to 5.5 percent")
    page.locator(".document", has_text="البنك المركزي يرفع الفائدة").click()
    arabic, english = (page.locator(".linked p").nth(side) for side in (0, 1))
    expect(arabic).to_have_css("direction", "rtl")
    expect(english).to_have_css("direction", "ltr")
    expect(english).to_contain_text("The central bank raised its interest rate")
    english.locator("mark").first.hover()
    expect(page.locator(".ties .lit")).to_have_count(1)

    page.get_by_role("button", name="Wrong").click()
    expect(page.locator(".marking")).to_contain_text("Saved")
    assert ("n9791", "n2677") not in [(pair.id_a, pair.id_b) for pair in own.pairs()]
    page.reload()
    expect(page.locator(".topic").first).to_be_visible()
    page.get_by_role("button", name="Pairs").click()
    page.get_by_role("button", name="Marked").click()
    page.locator(".pair", has_text="wrong").click()
    page.get_by_role("button", name="Wrong", exact=True, pressed=True).click()
    expect(page.locator(".pair")).to_have_count(0)
    assert own.info().marks == 0


def test_dragging_on_the_histogram_filters_the_map_and_the_list(demo, client, visit):
    page = visit(client)
    expect(page.locator("#shown")).to_have_text("312 documents")
    page.get_by_role("button", name="Documents").click()
    box = page.locator("#timeline canvas").bounding_box()
    page.mouse.move(box["x"] + 0.3 * box["width"], box["y"] + 30)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.5 * box["width"], box["y"] + 30, steps=3)
    page.mouse.up()
    since, until = page.input_value("#since"), page.input_value("#until")
    assert (since[:7], until[:7]) == ("2025-04", "2025-05")
    count = sum(since <= str(document.date) <= until for document in demo.documents())
    expect(page.locator("#shown")).to_have_text(f"{count} of 312 documents")
    expect(page.locator("#list .note")).to_contain_text(f"{count} documents")
    page.get_by_role("button", name="All dates").click()
    expect(page.locator("#shown")).to_have_text("312 documents")


FIND_DOT = """([red, green, blue]) => {
  const canvas = document.querySelector("#map canvas"), { width, height } = canvas;
  const copy = new OffscreenCanvas(width, height).getContext("2d");
  copy.drawImage(canvas, 0, 0);
  const pixels = copy.getImageData(0, 0, width, height).data;
  const box = canvas.getBoundingClientRect();
  for (let i = pixels.length - 4; i >= 0; i -= 4) {
    if (Math.hypot(pixels[i] - red, pixels[i + 1] - green, pixels[i + 2] - blue) < 30) {
      return [box.x + ((i / 4) % width), box.y + Math.floor(i / 4 / width) - 3];
    }
  }
}"""


def test_a_dot_has_the_colour_of_its_language_and_opens_its_document(client, visit):
    page = visit(client)
    expect(page.locator(".topic").first).to_be_visible()
    for name in ("Arabic", "English", "Language"):
        page.get_by_role("button", name=name).first.click()
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    assert page.evaluate(FIND_DOT, [0xEC, 0x7A, 0x35]) is None
    page.mouse.move(*page.evaluate(FIND_DOT, [0x1F, 0xA9, 0x8A]))
    expect(page.locator(".tip .badge")).to_have_text("ru")
    title = page.locator(".tip .headline").inner_text()
    page.mouse.down()
    page.mouse.up()
    expect(page.locator("#reader h4")).to_have_text(title)


def test_markup_in_every_field_stays_text(own, serve, visit):
    texts = {
        "en": "The comet crossed the sky.",
        "ar": "NASA: عبر المذنب السماء وشاهده الفلكيون في المرصد قرب الأرض والقمر.",
    }
    own.index(
        {
            "lang": lang,
            "id": MARKUP,
            "title": MARKUP,
            "text": f"{text * 3} {MARKUP}",
            "date": "2026-01-01",
            MARKUP: MARKUP,
        }
        for lang, text in texts.items()
    )
    page = visit(serve(Workspace(own.path.rename(own.path.with_name("<i>news")))))
    expect(page.locator("#name")).to_have_text("<i>news")
    page.fill("#since", "2026-01-01")
    search(page, f"{MARKUP} the comet in the sky")
    expect(page.locator("#list .note")).to_contain_text("Best matches")
    page.locator(".document").click()
    expect(page.locator("#reader h4")).to_have_text([MARKUP, MARKUP])
    expect(page.locator(".sentences .note")).to_have_count(0)
    expect(page.locator(".sentences")).to_contain_text("<script>")
    expect(page.locator(".sentences p").first).to_have_css("direction", "rtl")
    page.get_by_role("button", name="Right").click()
    expect(page.locator(".marking")).to_contain_text("Saved")
    assert page.locator("main img, main script, .sentences b").count() == 0
    assert page.title() == "<i>news · pseudoalign"


def test_the_token_of_the_address_is_kept_out_of_sight(client, visit):
    page = visit(client)
    expect(page.locator("#shown")).to_contain_text("document")
    assert page.url == client.url
    page.reload()
    expect(page.locator("#shown")).to_contain_text("document")


def test_an_unaligned_undated_workspace_can_be_read_behind_a_token(tmp_path, serve, visit):
    workspace = Workspace(tmp_path / "one")
    workspace.index([{"id": "1", "lang": "en", "text": "A lone document."}])
    page = visit(serve(workspace, token="a-token-only-for-tests"))
    for token, prompt in (("a-wrong-one", "asks for its token"), ("a-token-only-for-tests", "not accepted")):
        expect(page.locator("dialog[open]")).to_contain_text(prompt)
        page.fill("#token", token)
        page.keyboard.press("Enter")
    page.locator(".document").click()
    expect(page.locator("#reader .text")).to_have_text("A lone document.")
    expect(page.locator("#timeline")).to_be_hidden()
    search(page, "lone")
    expect(page.locator("#list .failure")).to_contain_text("pseudoalign align")
