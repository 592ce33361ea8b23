"""The screenshots in the docs, all of generated pages: python benchmarks/reflow_pictures.py"""

import shutil
import subprocess
import sys
import tempfile
from html import escape
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from guidenb import reflow
from guidenb.datasets import make_auction_pages, write_pages

IMAGES = Path(__file__).parent.parent / "docs" / "images"


def phones(tab):
    item = make_auction_pages("takaraichi")[5]
    listing = make_auction_pages("gavelpost", n_listings=2, n_details=16)[0]
    shown = {
        "A generated page": item.text,
        "Reflowed": reflow(item),
        "A generated listing, reflowed": reflow(listing),
    }
    figures = (
        f'<div>{name}<iframe width="375" height="720" srcdoc="{escape(html)}"></iframe></div>'
        for name, html in shown.items()
    )
    style = """body { display: flex; justify-content: space-around; font: 16px/2.2 sans-serif }
        iframe { display: block; border: 2px solid #444; border-radius: 12px }"""
    tab.set_content(f"<!doctype html><style>{style}</style>{''.join(figures)}")
    tab.screenshot(path=IMAGES / "reflow.png")


def enter(tab, field, text):
    field.fill(text)
    field.press("Enter")
    expect(tab.get_by_role("status")).to_have_text("Saved")


def workbench(tab, address):
    tab.goto(address)
    for card in tab.locator(".card:has(input)").all():
        size = int(card.locator("p a").inner_text().split()[0])
        enter(tab, card.locator("input"), "item" if size > 10 else "listing")
    tab.locator(".thumbnail").first.click()
    enter(tab, tab.get_by_label("Label of").nth(3), "listing")  # So that there is an error to show.
    tab.goto(address)
    tab.get_by_role("button", name="Train").click()
    tab.locator("#result article").first.wait_for()
    tab.wait_for_load_state("networkidle")
    tab.screenshot(path=IMAGES / "workbench-label.png")

    tab.get_by_role("link", name="Clip", exact=True).click()
    tab.get_by_label("Filter").fill("商品説明")
    tab.keyboard.press("Enter")
    tab.wait_for_url("**/pages?q=*")
    tab.locator(".listed a").nth(2).click()
    tab.wait_for_selector("#outlined[data-ready]")
    tab.frame_locator("#outlined").get_by_role("heading", name="商品説明").click()
    enter(tab, tab.get_by_label("Add a note"), "Ask about the mark on the base")
    enter(tab, tab.get_by_label("Add tags"), "watch, antiques")
    tab.screenshot(path=IMAGES / "workbench-clip.png")

    tab.get_by_role("link", name="Tables").click()
    tab.get_by_role("button", name="Find the tables").click()
    tab.locator("article", has_text="Seller").get_by_role("link").first.click()
    tab.locator("td[data-column=price]").nth(3).click()
    tab.frame_locator("#pointed").locator("[data-source]").first.wait_for()
    tab.screenshot(path=IMAGES / "workbench-tables.png")


def main():
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"],
        )
        tab = browser.new_page(viewport={"width": 1260, "height": 780})
        phones(tab)
        pages = make_auction_pages(n_listings=8, n_details=40)
        for page in pages:
            page.label = None
        write_pages(pages, Path(folder, "pages"))
        command = [sys.executable, "-m", "guidenb", "workbench", "pages", "--no-browser"]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
            try:
                workbench(tab, server.stdout.readline().strip())
            finally:
                server.kill()


if __name__ == "__main__":
    main()
