"""Labelling and clipping in a real Chromium."""

import csv
import subprocess
import sys
from collections import Counter

from playwright.sync_api import expect
from workbench.browsing import compose, enter, saved

import guidenb

ITEM = "gavelpost-item-1000003.html"
NAME = "Name of the group"


def labels(output):
    pages = guidenb.read_pages(output / "labels.csv")
    return {page.source.rpartition("/")[2]: page.label for page in pages if page.label}


def open_news(tab):
    tab.goto("/pages")
    tab.get_by_role("link", name="News").click()
    expect(tab.locator("#outlined[data-ready]")).to_be_attached()
    return tab.frame_locator("#outlined")


def with_clips(site, count):
    """Clips of a page that is not among the source's, each with two tags."""
    for number in range(count):
        clip = site.work.store.clip(f"<p>Text {number}", guidenb.Block(f"Text {number}"))
        site.work.store.annotate(clip, tags=["a", "b"])
    return site.work.store


def test_the_command_from_labelling_to_a_model(chromium, folder, output, tmp_path):
    command = [sys.executable, "-m", "guidenb", "workbench", folder, "-o", output, "--no-browser"]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server,
        chromium.new_page() as tab,
    ):
        try:
            # The command opens the browser through such a file.
            refresh = f'<meta http-equiv=refresh content="0; url={server.stdout.readline()}">'
            (tmp_path / "open.html").write_text(refresh)
            tab.goto((tmp_path / "open.html").as_uri())
            preview = tab.locator(".card").first.frame_locator("iframe")
            expect(preview.get_by_text("Current bid")).to_be_attached()
            tab.reload()
            enter(tab, tab.get_by_label(NAME).first, "item")
            enter(tab, tab.get_by_label(NAME).last, "listing")
            tab.get_by_role("link", name="8 pages").click()
            enter(tab, tab.get_by_label(f"Label of {ITEM}"), "listing")  # For training to find.
            expect(tab.frame_locator("#preview").get_by_text("1000003")).to_be_visible()

            tab.get_by_role("link", name="All groups").click()
            tab.get_by_role("button", name="Train").click()
            error = tab.locator("#result article", has_text=ITEM)
            expect(error).to_contain_text("was answered item")
            expect(error).to_contain_text("it has the")
            error.get_by_label(f"Label of {ITEM}").fill("item")
            tab.get_by_role("button", name="Train").click()
            expect(tab.get_by_role("heading", name="0 errors in 12 pages")).to_be_visible()
        finally:
            server.kill()
    assert guidenb.load(output / "model.json").predict([folder / ITEM]).tolist() == ["item"]


def test_an_open_tab_after_a_restart_with_more_pages(site, tab, folder, output):
    enter(tab, tab.get_by_label(NAME).first, "item")
    tab.get_by_role("button", name="Train").click()
    expect(tab.locator("#result")).to_contain_text("Only one label")
    tab.get_by_role("link", name="8 pages", exact=True).click()
    field = tab.get_by_label(f"Label of {ITEM}")

    def fails(cause):
        field.fill("sold")
        field.press("Enter")
        expect(tab.get_by_role("status")).to_contain_text(f"Not saved. {cause}")
        expect(field).to_have_value("item")

    site.stop()
    fails("The workbench has stopped")
    (folder / "0-new.html").write_bytes((folder / ITEM).read_bytes() + b" ")
    site.start()
    fails("Open the address")
    second = site.new_tab()
    expect(second.locator("#result")).to_contain_text("Only one label")
    enter(tab, field, "sold")
    assert [name for name, label in labels(output).items() if label == "sold"] == [ITEM]
    second.get_by_role("button", name="Label it so").click()
    saved(second)
    assert Counter(labels(output).values()) == {"item": 8, "sold": 1}
    expect(second.locator("#counts")).to_contain_text("“sold” is on one page only")


def test_filtering_ticking_regrouping_and_undoing(tab, output):
    tab.goto("/labelled?q=-item-1000003+-a-news")
    tab.get_by_label("All 11").check()
    enter(tab, tab.get_by_label("Label for the ticked"), "page")
    assert len(labels(output)) == 11
    assert ITEM not in labels(output)
    boxes = tab.locator(".listed [type=checkbox]")
    boxes.nth(1).click()
    boxes.nth(3).click(modifiers=["Shift"])
    tab.get_by_role("button", name="Leave out").click()
    expect(tab.locator(".listed", has_text="left out")).to_have_count(3)
    tab.get_by_role("button", name="Undo").click()
    expect(tab.locator(".listed", has_text="left out")).to_have_count(0)
    tab.get_by_label("All 11").check()
    tab.get_by_role("button", name="New group").click()
    tab.get_by_role("link", name="All groups").click()
    tab.get_by_role("link", name="11 pages").click()
    tab.get_by_role("button", name="Split by layout").click()
    expect(tab.locator(".listed")).to_have_count(7)


def test_japanese_input_and_a_csv_from_a_spreadsheet(tab, output):
    first, last = tab.get_by_label(NAME).all()
    last.fill("一覧")
    first.focus()  # The page is updated while the next word is being composed.
    compose(tab, "しょうひん", "商品", meanwhile=lambda: saved(tab))
    assert set(labels(output).values()) == {"一覧"}
    tab.keyboard.press("Enter")
    expect(tab.locator("#counts")).to_contain_text("8 商品")

    with (output / "labels.csv").open(encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    rows = [[f.replace("/", "\\"), "売り切れ" if ITEM in f else label, u] for f, label, u in rows]
    with (output / "labels.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows([header, *reversed(rows), ["", "", ""]])
    enter(tab, first, "出品")
    assert Counter(labels(output).values()) == {"出品": 7, "売り切れ": 1, "一覧": 4}


def test_clipping(tab, folder, output):
    page = open_news(tab)
    page.get_by_text("東京の会場").click()
    panel = tab.locator("details[open]")
    panel.get_by_label("Add a note").focus()
    compose(tab, "ちゅうしゃ", "<b>駐車")
    tab.keyboard.press("Enter")
    enter(tab, panel.get_by_label("Add tags"), "venue、todo")
    (clip,) = guidenb.BlockStore(output / "clips.db")
    assert (clip.notes, clip.tags) == (("<b>駐車",), ("venue", "todo"))

    page.get_by_role("link", name="weekdays").click()  # It is clipped, not followed.
    expect(tab.locator(".badge")).to_have_count(2)
    panel.get_by_label("Role").select_option("advert")
    panel.get_by_label("Title").select_option("(none)")
    expect(page.locator("[data-role=advert][data-name$=advert]")).to_contain_text("Nine to five")
    assert guidenb.BlockStore(output / "clips.db").get(2).role == "advert"
    assert tab.title() == "News · guidenb workbench"

    tab.get_by_label("Search clips").fill("東京 news")
    tab.get_by_label("Search clips").press("Enter")
    expect(tab.locator(".note")).to_contain_text("<b>駐車")
    expect(tab.locator(".text")).to_contain_text("<img src=x")
    tab.get_by_role("link", name="News").click()
    expect(panel.locator(".note")).to_contain_text("<b>駐車")


def test_a_stale_tab_keeps_the_others_correction(site, tab):
    second = site.new_tab()
    for one in (tab, second):
        open_news(one)
        one.locator("summary", has_text="Opening hours").click()
    tab.locator("details[open]").get_by_label("Role").select_option("advert")
    saved(tab)
    second.locator("details[open]").get_by_label("Title").select_option("(none)")
    saved(second)
    expect(second.locator("details[open]").get_by_label("Role")).to_have_value("advert")
    assert [(b.title, b.role) for b in site.work.clipping.blocks(0)][:1] == [(None, "advert")]


def test_a_double_click_deletes_one_thing_which_can_be_undone(site, tab):
    store = with_clips(site, 3)
    before = store.clips()
    tab.goto("/clips")
    for name in ("Remove a", "Delete"):
        tab.get_by_role("button", name=name).first.hover()
        for clicks in (1, 2):
            tab.mouse.down(click_count=clicks)
            tab.mouse.up(click_count=clicks)
            saved(tab)
    assert store.clips() == before[:2]
    tab.get_by_role("button", name="Undo deleting clip 3").click()
    expect(tab.locator("#clip-3 .tag")).to_have_count(1)
    tab.get_by_role("button", name="Undo removing a tag").click()
    expect(tab.locator("#clip-3 .tag")).to_have_count(2)


def test_a_slow_click_straight_after_typing(site, tab):
    store = with_clips(site, 2)
    tab.goto("/clips")
    tab.locator("#clip-2").get_by_label("Add a note").fill("This pushes the next clip down")
    tab.locator("#clip-1").get_by_role("button", name="Delete").hover()
    with tab.expect_response("**/clips"):
        tab.mouse.down()
    tab.wait_for_timeout(100)
    tab.mouse.up()
    expect(tab.get_by_role("heading")).to_have_text("1 clip")
    assert store.get(2).notes == ("This pushes the next clip down",)


def test_the_block_view_and_a_long_clip(site, tab, folder):
    gif = "data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="
    menu = "".join(f"<li><a href=/{n}>Department {n}</a>" for n in range(80))
    story = "The tide came in over the road that night, and it stayed. " * 50
    (folder / "a-news.html").write_text(
        f"<title>News</title><nav><ul>{menu}</ul></nav><main><h1>Flood</h1><p>{story}The end.</p>"
        + f"<img src='{gif}' data-src=a.jpg width=900 height=900>" * 50
        + "<details><summary>More</summary><p>Sandbags</p></details></main>"
    )
    site.stop()
    site.start()
    tab.goto("about:blank")  # Setting the clock fails while a page's frames are loading.
    tab.clock.install(time=0)
    tab.goto(site.address)
    page = open_news(tab)
    expect(page.get_by_role("heading", name="Flood")).to_be_in_viewport()
    assert page.locator("body").evaluate("body => body.scrollHeight") < 6000
    expect(page.get_by_text("Sandbags")).to_be_visible()
    page.get_by_text("More").click()
    expect(page.get_by_text("Sandbags")).to_be_hidden()
    tab.clock.pause_at(86_400)  # On a busy computer, the two clicks could be too far apart.
    page.get_by_text("The tide").dblclick(position={"x": 12, "y": 8})
    tab.clock.run_for(2000)
    tab.clock.resume()
    expect(tab.get_by_role("status")).to_be_empty()
    tab.locator("details[open]").get_by_role("button", name="Clip").click()
    tab.get_by_role("link", name="Clips").click()
    expect(tab.get_by_text("The end.")).to_be_hidden()
    tab.locator(".long summary").click()
    expect(tab.get_by_text("The end.")).to_be_visible()


def test_nothing_is_cut_off_on_a_phone(site, tab):
    with_clips(site, 1)
    tab.set_viewport_size({"width": 375, "height": 700})
    beyond = """() => [...document.querySelectorAll("input, button, select, .card")]
        .filter(one => one.getBoundingClientRect().right > innerWidth).length"""
    for path in ("/", "/labelled", "/pages", f"/pages/{site.work.keys[0]}", "/clips", "/tables"):
        tab.goto(path)
        assert (path, tab.evaluate(beyond)) == (path, 0)
        assert tab.locator("main > :is(aside, h1)").bounding_box()["width"] > 340
