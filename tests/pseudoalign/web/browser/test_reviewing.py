"""A reviewer's jobs, also beside other reviewers and writers."""

import re
import subprocess
import sys

from playwright.sync_api import expect

RATE_RISE = "a=en:n2677&b=ru:n1003"
SUREST = "tab=pairs&show=surest"
OPEN = ".pair[aria-current=true]"

# It is inside `index`, and so the one writer, from when it prints until its input ends.
WRITER = """
import sys
from pseudoalign import Workspace

def documents():
    print("writing", flush=True)
    sys.stdin.read()
    yield {"id": "new", "lang": "en", "date": "2025-08-01", "title": "Late train", "text": "The train left."}

Workspace(sys.argv[1]).index(documents())
"""


def verdicts(workspace):
    return {(mark.id_a, mark.id_b): mark.right for mark in workspace.marks()}


def press(page, key):
    expect(page.locator("#right")).to_be_enabled()
    page.keyboard.press(key)


def test_marks_are_saved_while_another_process_writes_and_the_idle_page_then_shows_its_work(own, serve, visit):
    client = serve(own)
    listed = [(pair["a"]["id"], pair["b"]["id"]) for pair in client.get("pairs", k=4)["pairs"]]
    command = [sys.executable, "-c", WRITER, own.path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as writer:
        page = visit(client, SUREST)
        assert writer.stdout.readline() == "writing\n"
        expect(page.locator(".pair").first).to_be_visible()
        page.keyboard.press("n")
        for place, key in enumerate("rwrw"):
            expect(page.locator(".pair").nth(place)).to_have_attribute("aria-current", "true")
            press(page, key)
            page.keyboard.press("n")
        expect(page.locator(".verdict")).to_have_text(["Right", "Wrong"] * 2)
        expect(page.locator("#list .note")).to_contain_text("4 marked")
        assert verdicts(own) == dict(zip(listed, [True, False] * 2, strict=True))
        page.get_by_role("link", name="Documents").click()
        expect(page.locator("#shown")).to_have_text("312 documents")
    assert writer.returncode == 0
    expect(page.locator("#shown")).to_have_text("313 documents")
    assert "313 documents" in page.locator("#list .note").inner_text()
    assert "Late train" in page.locator(".document").first.inner_text()
    assert len(verdicts(own)) == 4


def test_after_a_refit_the_page_is_whole_and_a_mark_can_be_taken_back(own, serve, visit):
    page = visit(serve(own), "tab=topics&a=ar:n1950&b=en:n2542")
    press(page, "r")
    expect(page.locator("#saved")).to_have_text("Saved")
    before = page.locator(".topic b").all_inner_texts()
    own.remove([each.key for each in own.documents() if each.fields["topics"][0] in ("politics", "sport")])
    own.align()
    expect(page.locator(".topic b")).not_to_have_text(before)
    names = [" · ".join(name.split(" · ")[:2]) for name in page.locator(".topic b").all_inner_texts()]
    assert page.locator(".labels > span").all_text_contents() == names
    total = sum(map(int, page.locator(".topic .figure").all_inner_texts()))
    assert page.locator("#shown").inner_text() == f"{total} documents" != "312 documents"

    def is_known():
        return any(pair.known for pair in own.pairs() if (pair.id_a, pair.id_b) == ("n1950", "n2542"))

    assert is_known()
    page.get_by_role("button", name="Take back").click()
    expect(page.locator("#saved")).to_have_text("Taken back")
    assert not is_known()


def test_a_double_click_is_one_mark_and_the_buttons_wait_for_the_next_pair(own, serve, visit):
    page, held = visit(serve(own), SUREST), []
    page.locator(".pair").first.click()
    page.locator("#wrong").dblclick()
    expect(page.locator("#saved")).to_have_text("Saved")
    assert list(verdicts(own).values()) == [False]

    page.route("**/api/compare", lambda route: held.append(route))
    page.locator(".pair").nth(5).click()
    expect(page.locator("#right")).to_be_disabled()
    page.keyboard.press("r")
    page.unroute("**/api/compare")
    page.get_by_role("link", name="Marked").click()
    expect(page.locator(".verdict")).to_have_text(["Wrong"])
    page.get_by_role("link", name="Surest").click()
    expect(page.locator("#list .note")).to_contain_text("0 marked")


def test_next_passes_over_marked_pairs_and_turns_the_page_in_ones_own_language(own, serve, visit):
    client = serve(own)
    page = visit(client, f"{SUREST}&me=ru")
    page.get_by_label("Only with Russian").check()
    listed = client.get("pairs", lang="ru", k=500)
    expect(page.locator("#list .note")).to_contain_text(f"{listed['total']} pairs")
    expect(page.locator(".pair .terms:first-child .badge")).to_have_text(["Russian"] * 30)
    for pair in listed["pairs"][29:31]:
        own.mark(*((pair[side]["lang"], pair[side]["id"]) for side in "ab"), right=False)
    expect(page.locator("#list .note")).to_contain_text("2 marked")
    page.locator(".pair").nth(28).click()
    # The same key of a Russian keyboard.
    page.evaluate("document.body.dispatchEvent(new KeyboardEvent('keydown', {key: 'т', code: 'KeyN', bubbles: true}))")
    expect(page.locator(".pager")).to_contain_text("31–60")
    expect(page.locator(OPEN)).to_contain_text(listed["pairs"][31]["b"]["title"])
    page.get_by_role("link", name="Look for a better match").click()
    expect(page.locator(".matches a")).to_have_count(4)


def test_a_mark_that_fails_stays_in_sight_until_it_is_saved(own, serve, visit):
    page = visit(serve(own), SUREST)
    page.route("**/api/mark", lambda route: route.abort())
    page.locator(".pair").first.click()
    press(page, "r")
    page.keyboard.press("n")
    expect(page.locator(".notice")).to_contain_text("Not saved: Your Right")
    expect(page.locator(".pair").first).to_contain_text("Not saved")
    assert page.evaluate("!dispatchEvent(new Event('beforeunload', {cancelable: true}))")
    page.unroute("**/api/mark")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("#list .note")).to_contain_text("1 marked")
    expect(page.locator(".notice")).to_have_count(0)
    assert list(verdicts(own).values()) == [True]


def test_two_reviewers_hear_of_each_other_and_a_document_gets_one_partner(own, serve, visit):
    client = serve(own)
    first, second = visit(client, RATE_RISE), visit(client, RATE_RISE)
    expect(second.locator("#right")).to_be_enabled()
    press(first, "w")
    expect(first.locator("#saved")).to_have_text("Saved")
    press(second, "r")
    expect(second.locator(".notice")).to_contain_text("Someone else has marked this pair Wrong")
    assert verdicts(own) == {("n2677", "n1003"): False}
    second.get_by_role("button", name="Save mine instead").click()
    expect(first.locator("#saved")).to_have_text("Someone else has marked this pair Right.")

    rival = second.locator(".matches a[aria-current=false]", has_text="Russian").first
    title = rival.locator(".own").inner_text()
    rival.click()
    expect(second.locator("#heads")).to_contain_text(title)
    press(second, "r")
    expect(second.locator(".notice")).to_contain_text("already has a partner in Russian: Центральный банк")
    assert verdicts(own) == {("n2677", "n1003"): True}
    second.get_by_role("button", name="Replace that partner").click()
    expect(second.locator("#saved")).to_have_text("Saved")
    assert [mark.title_b for mark in own.marks()] == [title]
    second.go_back()
    expect(second.locator("#heads")).to_contain_text("Центральный банк")
    expect(second.locator("#right")).to_have_attribute("aria-pressed", "false")
    assert second.locator("#saved").inner_text() == ""


def test_an_article_moves_out_of_a_story_and_into_one_and_stays_through_a_refit(own, serve, visit):
    page = visit(serve(own))
    page.locator(".story").first.click()
    titles, story = page.locator(".articles .own"), own.story_documents(k=1)
    page.get_by_role("button", name="Not this story").first.dblclick()
    expect(titles).to_have_text([each.title for each in story[1:]])
    page.get_by_role("button", name="Undo").click()
    expect(titles).to_have_count(7)
    expect(page.locator(".nearby")).not_to_contain_text(story[0].title)

    stranger = page.locator(".nearby .own").first.inner_text()
    page.get_by_role("button", name="Add to this story").first.click()
    expect(titles).to_have_count(8)
    page.locator(".articles .article", has_text=story[0].title).get_by_role("button").click()
    expect(page.locator(".notice")).to_contain_text(re.compile(f"{story[0].title}.*a story of its own"))
    own.align()
    page.reload()
    expect(page.locator(".articles .article", has_text=stranger)).to_contain_text("Moved here")
    expect(page.locator(".articles")).not_to_contain_text(story[0].title)

    page.locator(".nearby a", has_text=story[0].title).click()
    page.get_by_role("link", name="Open its story").first.click()
    expect(titles).to_have_text([story[0].title])
    page.get_by_role("button", name="put it back").click()
    expect(page.locator(".notice")).to_contain_text("is back where it was found")
    expect(titles).not_to_have_count(1)
    expect(page.locator(".articles")).to_contain_text(story[0].title)
