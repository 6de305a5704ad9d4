"""An editor's jobs: the front page, search, and the address."""

import re

import pytest
from playwright.sync_api import expect

from pseudoalign import Workspace
from pseudoalign.web.calls import documents, overview

MARKUP = "<img src=x onerror=\"document.title='run'\"><script>document.title='run'</script></p><b>&amp; \"'"
COMMAND_LINE = re.compile(r"`|--\w|\b(en|ru|ar)\b|pseudoalign ")


def search(page, text):
    expect(page.locator("#tabs a")).to_have_count(4)
    page.get_by_role("searchbox").fill(text)
    page.keyboard.press("Enter")


def language(page, name):
    return page.locator("#languages").get_by_role("button", name=name)


def languages_found(page, names):
    expect(page.locator("#list .note")).to_contain_text(f"The best matches in {names}.")
    return set(page.locator(".document .badge").all_inner_texts())


def test_the_page_opens_on_the_largest_stories_and_each_on_its_timeline(demo, client, visit):
    page = visit(client)
    blackout = page.locator(".story").first
    expect(blackout.locator(".size b")).to_have_text("7")
    expect(blackout.locator(".badge")).to_have_text(["Arabic2", "English3", "Russian2"])
    expect(blackout.locator(".first")).to_contain_text("16 May 2025, 05:47 · Тарвинский вестник · then Tarvin Herald")
    blackout.click()
    in_order = demo.story_documents(k=1)
    expect(page.locator(".articles .own")).to_have_text([each.title for each in in_order])
    expect(page.locator(".articles .gloss")).to_have_count(4)

    page.get_by_label("Missing in English").check()
    expect(page.locator(".story")).to_have_count(len(demo.stories(missing="en")))
    expect(page.locator(".story").first).to_contain_text("No English")
    expect(page.locator(".story .gloss").first).to_contain_text(re.compile("word for word.*(farmers|ulmar)"))
    page.get_by_label("Missing in English").uncheck()
    page.get_by_label("Days to show").select_option("7")
    expect(page.locator("#since")).to_have_value("2025-07-25")
    expect(page.locator(".story")).to_have_count(len(demo.stories(since="2025-07-25")))


def test_a_reader_of_one_language_finds_and_reads_the_others(client, visit):
    page = visit(client, locale="ru-RU")
    expect(page.get_by_label("I read")).to_have_value("ru")
    page.get_by_label("I read").select_option("en")
    search(page, "central bank raises the interest rate qqqzzz")
    hit = page.locator(".document", has_text="البنك المركزي يرفع الفائدة")
    expect(hit.locator(".headline .own mark").first).to_have_text("البنك")
    expect(hit.locator(".headline .gloss mark").first).to_have_text("bank")
    expect(page.locator("#list .note")).to_contain_text("found nothing: qqqzzz")
    hit.click()
    arabic, english = (page.locator(".linked .passage").nth(side) for side in (0, 1))
    expect(arabic.locator(".own")).to_have_css("direction", "rtl")
    expect(arabic.locator(".gloss")).to_contain_text(re.compile(r"word for word.*bank central.*5\.5"))
    expect(english).to_contain_text("The central bank raised its interest rate")
    expect(english.locator(".gloss")).to_have_count(0)
    english.locator("mark").first.hover()
    expect(page.locator(".ties .lit")).to_have_count(1)
    page.mouse.move(0, 0)
    expect(page.locator(".lit")).to_have_count(0)
    search(page, "qqqzzz")
    expect(page.locator("#list .note")).to_contain_text("no known word in English")
    assert not COMMAND_LINE.search(page.locator("main").inner_text())


def test_turning_a_language_off_only_takes_away_and_the_matches_follow(client, visit):
    page = visit(client, "q=flood+river")
    assert languages_found(page, "Arabic and Russian") == {"Arabic", "Russian"}
    language(page, "Russian").click()
    assert languages_found(page, "Arabic") == {"Arabic"}
    page.get_by_label("Search English too").check()
    assert languages_found(page, "Arabic and English") == {"Arabic", "English"}
    language(page, "English").click()
    languages_found(page, "Arabic")
    page.locator(".document").first.click()
    expect(page.locator("#matches")).to_contain_text("Turn another language on")
    expect(page.locator("#sentences .gloss").first).to_be_visible()
    language(page, "Russian").click()
    expect(page.locator(".matches .badge")).to_have_text(["Russian"] * 4)
    page.fill("#since", "2030-01-01")
    expect(page.locator("#matches")).to_contain_text("No match in Russian on the dates chosen")


def test_neither_a_topic_nor_a_query_is_dropped(client, visit):
    page = visit(client, "tab=topics")
    page.locator(".topic", has_text="museum").click()
    search(page, "people")
    expect(page.locator("#choices")).to_contain_text("Topic:")
    languages_found(page, "Arabic and Russian")
    topic = re.search(r"topic=(\d+)", page.url)[1]
    inside = {card["title"] for card in client.get("documents", topic=topic, k=500)["documents"]}
    assert set(page.locator(".document .headline .own").all_inner_texts()) <= inside
    page.get_by_role("link", name="Review pairs").click()
    expect(page.locator("#choices")).to_contain_text("Your search does not narrow this list")
    page.get_by_role("link", name="Show its results").click()
    languages_found(page, "Arabic and Russian")


def test_reload_back_and_a_colleagues_link_give_the_same_view(client, visit):
    def view(page):
        expect(page.locator("#sentences .gloss").first).to_be_visible()
        expect(page.locator("#list[aria-busy=false] [aria-current=true]")).to_have_count(1)
        expect(page.locator(".matches a").first).to_be_visible()
        expect(page.locator("#shown")).to_contain_text(" of ")
        fields = [page.input_value(field) for field in ("#query", "#since", "#me")]
        return fields, [page.locator(part).inner_text() for part in ("#side", "#reader", "#shown")]

    page = visit(client, "tab=topics")
    page.locator(".topic", has_text="passengers").click()
    language(page, "Arabic").click()
    page.fill("#since", "2025-03-10")
    search(page, "train & tunnel #1")
    languages_found(page, "Russian")
    page.locator(".document").first.click()
    seen, address = view(page), page.url
    assert client.token not in address
    page.reload()
    assert view(page) == seen
    page.get_by_role("link", name="Stories").click()
    expect(page.locator(".story").first).to_be_visible()
    page.go_back()
    assert view(page) == seen
    assert view(visit(client, address.partition("#")[2], locale="ar")) == seen

    other_tab = page.context.new_page()
    other_tab.goto(address)
    assert view(other_tab) == seen


def test_an_address_that_makes_no_sense_still_opens(client, visit):
    page = visit(client, "tab=x&me=xx&off=xx&topic=99&since=2025-02-30&until=0&page=-1&story=99999&a=en:gone&qlang=x")
    expect(page.locator(".story .size b").first).to_have_text("7")
    expect(page.locator("#story .failure")).to_contain_text("No story")
    expect(page.locator("#reader .failure")).to_contain_text("No document in English")


def test_a_long_list_says_how_long_and_goes_to_its_end(client, visit):
    page = visit(client, "tab=documents&page=10")
    expect(page.locator(".pager")).to_contain_text("271–300 of 312")
    page.get_by_role("link", name="More →").click()
    expect(page.locator(".document")).to_have_count(12)
    expect(page.get_by_role("link", name="More →")).to_have_count(0)


@pytest.mark.parametrize(("most", "last", "shown", "notices"), [(70, 2, "31–60", 1), (220, 7, "181–208", 0)])
def test_a_search_says_so_if_its_limit_ends_it(client, visit, monkeypatch, most, last, shown, notices):
    for call in (overview, documents):
        monkeypatch.setattr(call, "MOST_HITS", most)
    page = visit(client, f"q=the train in the tunnel&page={last - 1}")
    page.get_by_role("link", name="More →").click()
    expect(page.locator(".pager")).to_contain_text(shown)
    assert page.get_by_role("link", name="More →").count() == 0
    assert page.get_by_text(f"A search ends at its best {30 * last} matches.").count() == notices


def test_markup_in_every_field_stays_text(own, serve, visit):
    texts = {"en": "The comet crossed the sky.", "ar": "عبر المذنب السماء وشاهده الفلكيون في المرصد قرب الأرض والقمر."}
    fields = {"id": MARKUP, "title": MARKUP, "outlet": MARKUP, "date": "2026-01-01"}
    own.index(fields | {"lang": lang, "text": f"{text * 3} {MARKUP}"} for lang, text in texts.items())
    page = visit(serve(Workspace(own.path.rename(own.path.with_name("<i>news")))), "since=2026-01-01")
    expect(page.locator(".story .first").first).to_contain_text(MARKUP)
    page.locator(".story").first.click()
    search(page, f"{MARKUP} the comet in the sky")
    page.locator(".document").click()
    expect(page.locator("#heads .own")).to_have_text([MARKUP, MARKUP])
    expect(page.locator("#sentences .gloss").first).to_be_visible()
    expect(page.locator("#sentences")).to_contain_text("<script>")
    page.locator("#right").click()
    expect(page.locator("#saved")).to_have_text("Saved")
    assert page.locator("main img, main script, #sentences b").count() == 0
    assert page.title() == "<i>news · pseudoalign"


def test_an_unaligned_undated_workspace_can_be_read_behind_a_token(tmp_path, serve, visit):
    workspace = Workspace(tmp_path / "one")
    workspace.index([{"id": "1", "lang": "en", "text": "A lone document."}])
    page = visit(serve(workspace, token="a-token-only-for-tests"))
    for token, prompt in (("ф-ещлут", "asks for its token"), ("a-token-only-for-tests", "not accepted")):
        expect(page.locator("dialog[open]")).to_contain_text(prompt)
        page.fill("#token", token)
        page.keyboard.press("Enter")
    page.locator(".document").click()
    expect(page.locator("#sentences")).to_have_text("A lone document.")
    expect(page.locator("#matches")).to_contain_text("not been matched across languages")
    expect(page.locator("#histogram")).to_be_hidden()
    search(page, "lone")
    expect(page.locator("#list")).to_contain_text("there is no search")
    for tab, lack in ("Stories", "no stories"), ("Topics", "no topics"), ("Review pairs", "no pairs"):
        page.get_by_role("link", name=tab).click()
        expect(page.locator("#list")).to_contain_text(lack)
        assert not COMMAND_LINE.search(page.locator("main").inner_text())
