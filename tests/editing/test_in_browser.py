"""Two people in real browsers."""

import subprocess
import sys

import pytest
from playwright.sync_api import expect
from workbench.browsing import chromium, compose, saved  # noqa: F401

PAGE = """<!doctype html><meta charset=utf-8><img name=getElementById src=//remote.example/a.png>
<h2>Hours</h2><p id=hours>Open from
  nine to five</p><h2>Prices</h2><p>See <a href="https://remote.example/">the list</a>.
<pre>one</pre><script>parent.document.title = "taken"</script>"""


@pytest.fixture
def people(chromium, tmp_path):  # noqa: F811
    (tmp_path / "page.html").write_text(PAGE)
    command = [sys.executable, "-m", "guidenb", "edit", tmp_path / "page.html", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        tabs, errors = [chromium.new_page() for _ in range(2)], []
        try:
            address = server.stdout.readline().strip()
            for tab, name in zip(tabs, ("Ann", "Bo"), strict=True):
                tab.on("pageerror", lambda error: errors.append(error))
                tab.goto(address)
                saved(tab)
                tab.get_by_label("Your name").fill(name)
            yield tabs
        finally:
            for tab in tabs:
                tab.close()
            server.terminate()
    assert errors == []


def part(tab, selector="#hours font"):
    return tab.frame_locator("iframe").locator(selector)


def go_to(tab, key, selector="#hours font"):
    part(tab, selector).click()
    tab.keyboard.press(key)


def type_at_once(*pairs):
    for letters in zip(*(text for _, text in pairs), strict=True):
        for (tab, _), letter in zip(pairs, letters, strict=True):
            tab.keyboard.type(letter, delay=20)


def test_two_type_in_one_paragraph_and_one_is_cut_off(people, tmp_path):
    ann, bo = people
    go_to(ann, "Home")
    go_to(bo, "End")
    expect(part(ann, "[data-who=Bo]")).to_contain_text("Open from")
    type_at_once((ann, "Good news 😀 for all: "), (bo, " on every weekday <b>"))
    expect(part(bo)).to_contain_text("for all: Open")

    # Bo's next message arrives, but its answer does not. Then nothing gets through.
    def lose_the_answer(route):
        route.fetch()
        route.abort()

    bo.route(
        "**/sync", lambda r: lose_the_answer(r) if "[[" in r.request.post_data else r.fallback()
    )
    bo.keyboard.type(" and")
    expect(bo.get_by_role("status")).to_contain_text("Not saved")
    bo.context.set_offline(True)
    bo.unroute_all(behavior="wait")
    for _ in "Open":
        ann.keyboard.press("Delete")
    type_at_once((ann, "we open"), (bo, " Sunday"))
    go_to(bo, "Home")
    bo.keyboard.type("NB ")
    saved(ann)
    assert "Sunday" not in part(ann).inner_text()
    bo.context.set_offline(False)

    text = "NB Good news 😀 for all: we open from nine to five on every weekday <b> and Sunday"
    for tab in people:
        expect(part(tab)).to_have_text(text)
        saved(tab)
    written = text.replace("<b>", "&lt;b&gt;").replace("from ", "from\n  ")
    expected = PAGE.replace("Open from\n  nine to five", written)
    assert (tmp_path / "page.edited.html").read_text("utf-8") == expected
    assert (tmp_path / "page.html").read_text() == PAGE


def test_an_input_method_links_lines_and_undo(people, tmp_path):
    ann, bo = people
    go_to(ann, "End")
    go_to(bo, "Home")

    def meanwhile():
        bo.keyboard.type("Now ")
        saved(bo)
        with ann.expect_response(lambda response: response.json()["news"]):
            pass

    compose(ann, "へいじつ", "平日", meanwhile)
    expect(part(ann)).to_have_text("Now Open from nine to five平日")
    ann.keyboard.press("Control+z")
    ann.keyboard.press("Enter")
    go_to(bo, "Control+a", "a font")
    bo.keyboard.press("Delete")
    expect(part(ann, "a font")).to_have_text("")
    go_to(ann, "End", "a font")
    ann.keyboard.type("prices")
    go_to(bo, "Home", "pre font")
    bo.keyboard.type("nil\n")
    expect(part(bo, "a font")).to_have_text("prices")
    expect(part(ann, "pre font")).to_have_text("nil one")
    expected = PAGE.replace("Open", "Now Open").replace("five", "five平日")
    expected = expected.replace("the list", "prices").replace("one<", "nil\none<")
    assert (tmp_path / "page.edited.html").read_text("utf-8") == expected
