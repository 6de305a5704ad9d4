"""The map, the histogram, other scripts, and a phone."""

import datetime
import shutil

import pytest
from playwright.sync_api import expect

from pseudoalign import Workspace

# Model-written.
LONG_WORD = "Donaudampfschifffahrtselektrizitätenhauptbetriebswerkbauunterbeamte"
MIXED_TITLE = "Samsung Galaxy S24 Ultra يصل"
ARABIC_SENTENCE = "Apple تطلق هاتفها الجديد في الرياض."
SINHALA = "දුම්රිය වර්ජනය හේතුවෙන් මගීන් දැඩි අපහසුතාවයට පත්ව සිටිති."
TAMIL = "தொடருந்து வேலைநிறுத்தத்தால் பயணிகள் பாதிக்கப்பட்டுள்ளதாகத் தெரிவிக்கப்பட்டுள்ளது."
ODD = [
    ("en", "2025-05-01", "A phone", f"The firm showed a phone. {ARABIC_SENTENCE} It costs more. {LONG_WORD}."),
    ("ar", "2025-05-01", MIXED_TITLE, f"وصل الهاتف الجديد إلى المتاجر في العاصمة. The firm is pleased. {LONG_WORD}"),
    ("si", "2025-05-01", SINHALA, SINHALA * 9),
    ("ta", "1970-01-01", TAMIL, TAMIL * 9),
]

# Where the pixels of about one colour are on a canvas, in the page's coordinates.
PIXELS = """async ([selector, wanted]) => {
  await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  const canvas = document.querySelector(selector), { width, height } = canvas, box = canvas.getBoundingClientRect();
  const copy = new OffscreenCanvas(width, height).getContext("2d");
  copy.drawImage(canvas, 0, 0);
  const pixels = copy.getImageData(0, 0, width, height).data, found = [];
  for (let i = 0; i < pixels.length; i += 4) {
    if (pixels[i + 3] > 200 && Math.hypot(...wanted.map((value, at) => pixels[i + at] - value)) < 30) {
      found.push([box.x + ((i / 4) % width), box.y + Math.floor(i / 4 / width)]);
    }
  }
  return found;
}"""
ORANGE, GREEN, BARS = [0xEC, 0x7A, 0x35], [0x1F, 0xA9, 0x8A], [0x87, 0x97, 0xB5]

# Loads a map of its own with a grid of 40,000 dots, of which one in 2,000 is of day 2.
CROWDED_MAP = """async () => {
  const { DocumentMap } = await import("./map.js");
  const root = document.querySelector("#map"), copy = root.cloneNode(true);
  root.replaceWith(copy);
  const [onPoint, onTopic] = ["dot", "topic"].map((what) => () => (copy.title = what));
  const map = new DocumentMap(copy, { describe: () => "", onPoint, onTopic });
  const all = Array.from({ length: 40000 }, (_, i) => i);
  const [x, y] = [all.map((i) => (i % 199) / 100 - 1), all.map((i) => i / 20000 - 1)];
  map.load({ en: { serials: all, topics: all.map(() => 1), days: all.map((i) => (i % 2000 === 1000 ? 2 : 1)), x, y } });
  map.name(["", "a name that lies on dots"]);
  window.narrow = () => (map.points.filter([true], null, [2, 2]), map.show({}));
}"""

# Draws a histogram of its own, with a document on each day of a span.
EVEN_HISTOGRAM = """async ([first, last, range]) => {
  const { Histogram } = await import("./histogram.js");
  const canvas = document.querySelector("#histogram canvas"), copy = canvas.cloneNode();
  canvas.replaceWith(copy);
  const days = Array.from({ length: last - first + 1 }, (_, at) => first + at);
  new Histogram(copy).show([first, last], [{ days, counts: days.map(() => 1), colour: "#ec7a35" }], range);
}"""


@pytest.fixture(scope="module")
def odd(demo, tmp_path_factory):
    workspace = Workspace(shutil.copytree(demo.path, tmp_path_factory.mktemp("odd") / "odd"))
    workspace.index(
        {"id": "odd", "lang": lang, "date": day, "title": title, "text": text} for lang, day, title, text in ODD
    )
    return workspace


def drawn(page):
    expect(page.locator(".labels > span").first).to_be_attached()
    return page


def test_dragging_on_the_histogram_filters_the_map_and_the_list(demo, client, visit):
    page = drawn(visit(client, "tab=documents"))
    box = page.locator("#histogram canvas").bounding_box()
    page.mouse.move(box["x"] + 0.3 * box["width"], box["y"] + 30)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.5 * box["width"], box["y"] + 30, steps=3)
    page.mouse.up()
    since, until = page.input_value("#since"), page.input_value("#until")
    assert (since[:7], until[:7]) == ("2025-04", "2025-05")
    count = sum(since <= str(document.date) <= until for document in demo.documents())
    expect(page.locator("#shown")).to_have_text(f"{count} of 312 documents")
    expect(page.locator("#list .note")).to_contain_text(f"{count} documents")
    page.go_back()
    expect(page.locator("#shown")).to_have_text("312 documents")


def test_a_half_typed_year_changes_nothing(client, visit):
    page = drawn(visit(client, "since=2025-04-01&until=2025-05-01"))
    page.focus("#until")
    page.keyboard.type("0606")
    for digit in "202":
        page.keyboard.type(digit)
        assert "since=2025-04-01&until=2025-06-06" in page.url
    page.keyboard.type("6")
    assert "since=2025-04-01&until=2026-06-06" in page.url
    page.go_back()
    expect(page.locator("#until")).to_have_value("2025-05-01")


def test_a_stray_date_does_not_squeeze_the_histogram(odd, serve, visit):
    page = drawn(visit(serve(odd)))
    expect(page.locator("#histogram .hint")).to_contain_text("1 document lies far outside")
    columns = {x for x, _ in page.evaluate(PIXELS, ["#histogram canvas", BARS])}
    assert len(columns) > page.locator("#histogram canvas").bounding_box()["width"] / 4


def test_bars_follow_the_calendar_and_one_month_lights_one(client, visit):
    page, start = drawn(visit(client)), datetime.date(2016, 2, 17).toordinal()
    march = datetime.date(2018, 3, 1).toordinal()
    page.evaluate(EVEN_HISTOGRAM, [start, start + 1500, [march, march + 30]])
    lit = sorted({x for x, _ in page.evaluate(PIXELS, ["#histogram canvas", ORANGE])})
    assert 5 < len(lit) == lit[-1] - lit[0] + 1 < 18
    for span in (0, 1, 159, 160, 400, 700, 3000, 9000, 700_000):
        edges = page.evaluate("async (ends) => (await import('./days.js')).barEdges(...ends)", [start, start + span])
        assert edges[0] <= start < edges[1] and edges[-2] <= start + span < edges[-1] and len(edges) < 165
        assert span < 700 or {datetime.date.fromordinal(edge).day for edge in edges} == {1}


def test_a_dot_has_the_colour_of_its_language_and_opens_its_document(client, visit):
    page = drawn(visit(client, "off=ar,en&colour=language"))
    assert page.evaluate(PIXELS, ["#map canvas", ORANGE]) == []
    x, y = page.evaluate(PIXELS, ["#map canvas", GREEN])[-1]
    page.mouse.move(x, y - 3)
    expect(page.locator(".tip .badge")).to_have_text("Russian")
    title = page.locator(".tip .own").inner_text()
    page.mouse.down()
    page.mouse.up()
    expect(page.locator("#heads .own")).to_have_text(title)


def test_on_a_crowded_map_names_let_clicks_through_and_few_dots_grow(client, visit):
    page = drawn(visit(client))
    page.evaluate(CROWDED_MAP)
    page.evaluate(PIXELS, ["#map canvas", GREEN])
    name = page.locator(".labels > span").last.bounding_box()
    spot = name["x"] + name["width"] / 2, name["y"] + name["height"] / 2
    page.mouse.click(*spot)
    expect(page.locator("#map")).to_have_attribute("title", "dot")
    page.evaluate("narrow()")
    assert len(page.evaluate(PIXELS, ["#map canvas", ORANGE])) > 20 * 40
    page.mouse.click(*spot)
    expect(page.locator("#map")).to_have_attribute("title", "topic")


def test_each_title_and_sentence_runs_its_own_way_and_a_phone_has_room(odd, serve, visit):
    page = visit(serve(odd), size="phone")
    expect(page.locator(".story").first).to_be_visible()
    assert page.locator("#query").bounding_box()["width"] > 230
    page.locator(".story").first.click()
    page.locator(".article a").first.click()
    for pane in ("#reader", "#story"):
        expect(page.locator(pane)).to_be_visible()
        page.go_back()
        expect(page.locator(pane)).to_be_hidden()

    page.evaluate("location.hash = 'me=en&a=en:odd&b=ar:odd'")
    expect(page.locator("#sentences .gloss").first).to_be_visible()
    ways = {MIXED_TITLE: "rtl", ARABIC_SENTENCE: "rtl", "It costs more.": "ltr", "The firm is pleased.": "ltr"}
    for text, way in ways.items():
        expect(page.locator(":is(#heads, #sentences) .own", has_text=text)).to_have_css("direction", way)
    expect(page.locator(".ties")).to_contain_text(LONG_WORD[:40].lower())
    assert page.evaluate("[...document.querySelectorAll('html, .scroll')].every((e) => e.scrollWidth <= e.clientWidth)")
    assert page.locator("#reader .scroll").bounding_box()["height"] > 500


def test_sinhala_and_tamil_have_their_fonts_and_fit_a_phone(odd, serve, visit, lacking):
    page = visit(serve(odd), "tab=documents&off=ar,en,ru", size="phone")
    expect(page.locator(".document .badge")).to_have_text(["Sinhala", "Tamil"])
    assert page.evaluate("[...document.querySelectorAll('html, .own')].every((e) => e.scrollWidth <= e.clientWidth)")
    send = page.context.new_cdp_session(page).send
    send("DOM.enable"), send("CSS.enable")
    root = send("DOM.getDocument")["root"]["nodeId"]
    for lang, script in ("si", "Sinhala"), ("ta", "Tamil"):
        node = send("DOM.querySelector", {"nodeId": root, "selector": f".own[lang={lang}]"})
        if not any(script in font["familyName"] for font in send("CSS.getPlatformFontsForNode", node)["fonts"]):
            lacking(f"There is no font for {script}.")
