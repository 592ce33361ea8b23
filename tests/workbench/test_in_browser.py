"""Both jobs, through the real command and a real Chromium."""

import subprocess
import sys
from collections import Counter

import pytest
from playwright.sync_api import expect

import guidenb

expect.set_options(timeout=20_000)


@pytest.fixture
def work(tmp_path):
    return tmp_path / "work"


@pytest.fixture
def tab(chromium, folder, work):
    command = [sys.executable, "-m", "guidenb", "workbench", folder, "-o", work, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:")
            tab, strays = chromium.new_page(base_url=address), []
            tab.route(
                lambda url: not url.startswith(address.partition("?")[0]),
                lambda route: (strays.append(route.request.url), route.abort()),
            )
            tab.on("pageerror", lambda event: strays.append(event))
            tab.goto(address)
            yield tab
            tab.close()
            assert strays == []
        finally:
            server.kill()


def enter(tab, field, text):
    field.fill(text)
    field.press("Enter")
    expect(tab.get_by_role("status")).to_have_text("Saved")


def test_labelling(tab, folder, work):
    tab.goto("/")
    preview = tab.frame_locator("#group-0 iframe")
    expect(preview.get_by_text("Current bid")).to_be_attached()
    tab.get_by_label("Name of group 1").fill("unknown")
    tab.keyboard.press("Enter")
    expect(tab.get_by_role("status")).to_contain_text("Not saved.")
    enter(tab, tab.get_by_label("Name of group 1"), "item")
    enter(tab, tab.get_by_label("Name of group 2"), "listing")
    labels = Counter(page.label for page in guidenb.read_pages(work / "labels.csv"))
    assert labels == {"item": 8, "listing": 4, None: 1}

    tab.get_by_role("link", name="8 pages").click()
    name = "gavelpost-item-1000003.html"
    enter(tab, tab.get_by_label(f"Label of {name}"), "listing")  # A mistake, for training to find.
    expect(tab.frame_locator("#preview").get_by_text("1000003")).to_be_visible()

    tab.get_by_role("link", name="All groups").click()
    tab.get_by_role("button", name="Train").click()
    error = tab.locator("#errors article", has_text=name)
    expect(error).to_contain_text("was answered item")
    expect(error).to_contain_text("item, not listing")

    # Clicking straight from the field both saves it and trains.
    error.get_by_label(f"Label of {name}").fill("item")
    tab.get_by_role("button", name="Train").click()
    expect(error).to_have_count(0)
    expect(tab.locator("#counts")).to_contain_text("8 item, 4 listing")
    assert guidenb.load(work / "model.json").predict([folder / name]).tolist() == ["item"]


def test_clipping(tab, folder, work):
    tab.goto("/pages/0")
    page = tab.frame_locator("#outlined")
    expect(tab.locator("#outlined[data-ready$=outlined]")).to_be_attached()
    page.get_by_text("東京の会場").click()
    panel = tab.locator("details[open]")
    enter(tab, panel.get_by_label("Add a note"), "<b>ask</b> about parking")
    enter(tab, panel.get_by_label("Add tags"), "venue, todo")
    panel.get_by_label("Remove todo").click()
    expect(panel.locator(".tag")).to_have_count(1)
    (clip,) = guidenb.BlockStore(work / "clips.db")
    assert "東京の会場" in clip.text
    assert (clip.notes, clip.tags) == (("<b>ask</b> about parking",), ("venue",))

    page.get_by_role("link", name="weekdays").click()  # It is clipped, not followed.
    expect(tab.locator(".badge")).to_have_count(2)
    panel.get_by_label("Role").select_option("advert")
    panel.get_by_label("Title").select_option("(none)")
    expect(page.locator("[data-role=advert][data-name$=advert]")).to_contain_text("Nine to five")
    fitted = guidenb.TitleBlockSegmenter().fit(guidenb.read_pages(folder), work / "blocks.jsonl")
    (blocks,) = fitted.segment([folder / "a-news.html"])
    assert [(b.title, b.role) for b in blocks if "Nine" in b.text] == [(None, "advert")]
    expect(tab.get_by_role("status")).to_have_text("Saved")
    assert guidenb.BlockStore(work / "clips.db").get(2).role == "advert"
    assert tab.title() == "a-news.html · guidenb workbench"

    tab.get_by_label("Search clips").fill("東京")
    tab.get_by_label("Search clips").press("Enter")
    expect(tab.get_by_role("heading")).to_have_text("1 clip with “東京”")
    expect(tab.locator(".note")).to_contain_text("<b>ask</b>")
    expect(tab.locator(".text")).to_contain_text("<img src=x")
    tab.once("dialog", lambda dialog: dialog.accept())
    tab.get_by_role("button", name="Delete").click()
    expect(tab.get_by_role("heading")).to_have_text("No clips with “東京”")
    assert len(guidenb.BlockStore(work / "clips.db")) == 1
