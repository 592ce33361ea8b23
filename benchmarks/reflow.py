"""Reflowed real pages in Chromium at 375 px: python benchmarks/reflow.py DATA [PAGES] [SEED]

Nothing reaches the network: every image is answered with one that is 2,000 px wide.
"""

import json
import shutil
import sys
from collections import Counter
from pathlib import Path

import trafilatura
from clips import real_pages
from common import best_of, parse_only, table
from playwright.sync_api import sync_playwright

from guidenb import Page, reflow
from guidenb.blocks.layout import lay_out
from guidenb.pages.parsing import parse

WIDTH, HEIGHT = 375, 812
WIDE = '<svg xmlns="http://www.w3.org/2000/svg" width="2000" height="400"><rect width="2000" height="400" fill="#bcd"/></svg>'  # noqa: E501
MEASURE = """() => {
    for (const fold of document.querySelectorAll("details")) fold.open = true;
    const all = selector => [...document.querySelectorAll(selector)];
    const urls = all("[href], [action], [src]").map(
        e => e.getAttribute("href") ?? e.getAttribute("action") ?? e.getAttribute("src"));
    return {
        "scrolls sideways": document.documentElement.scrollWidth > innerWidth,
        "has a script or handler": all("*").some(
            e => e.matches("script") || e.getAttributeNames().some(name => name.startsWith("on"))),
        "has a relative URL": urls.some(url => !/^(#|[a-z]+:)/i.test(url)),
        "has a link to no anchor": urls.some(
            url => url.startsWith("#") && !document.getElementById(url.slice(1))),
        "has a table that scrolls in its own box": all("[data-scrolls]").some(
            e => e.scrollWidth > e.clientWidth),
    };
}"""
BOTTOM_OF_LINE = r"""text => {
    const bare = text => text.replace(/[^\p{L}\p{N}]/gu, "");
    const walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
    let all = "", nodes = [];
    while (walker.nextNode()) {
        nodes.push([all.length, walker.currentNode]);
        all += bare(walker.currentNode.data);
    }
    const at = all.indexOf(bare(text).slice(0, 30)), range = document.createRange();
    if (at < 0) return null;
    range.selectNode(nodes.findLast(([start]) => start <= at)[1]);
    return range.getClientRects()[0]?.bottom ?? null;
}"""


def letters(page):
    return Counter("".join("".join(lay_out(parse(page)).texts).split()))


def open_tab(playwright):
    browser = playwright.chromium.launch(
        executable_path=shutil.which("chromium"), args=["--host-resolver-rules=MAP * ~NOTFOUND"]
    )
    tab = browser.new_page(viewport={"width": WIDTH, "height": HEIGHT})
    tab.route("**", lambda route: route.fulfill(body=WIDE, content_type="image/svg+xml"))
    return tab


def check(tab, page):
    html = reflow(page)
    tab.set_content(html.replace(' loading="lazy"', ""))
    return tab.evaluate(MEASURE) | {"loses visible text": bool(letters(page) - letters(Page(html)))}


def stories_on_first_screen(tab, data):
    """Of the news pages, how many show the first line of their body at once, with 16:9 images."""
    picture = WIDE.replace("400", "1125")
    tab.route("**", lambda route: route.fulfill(body=picture, content_type="image/svg+xml"))
    tops = []
    for truth in map(json.loads, (data / "articles" / "truth.jsonl").read_bytes().splitlines()):
        html = reflow(Page((data / "articles" / truth["file"]).read_bytes(), truth["url"]))
        tab.set_content(html.replace(' loading="lazy"', ""))
        tops.append(tab.evaluate(BOTTOM_OF_LINE, truth["text"]))
    return sum(top is not None and top <= HEIGHT for top in tops), len(tops)


def main(data, count=30, seed=0):
    files = list(real_pages(data, count, seed))
    pages = [Page(file.read_bytes(), "https://site.example/a/b.html") for file in files]
    faults = {}
    with sync_playwright() as playwright:
        tab = open_tab(playwright)
        for file, page in zip(files, pages, strict=True):
            for name, found in check(tab, page).items():
                faults.setdefault(name, []).extend([file.relative_to(data)] * found)
        stories = stories_on_first_screen(tab, data)
    print("The body starts on the first screen on {} of {} news pages.\n".format(*stories))
    table(
        (f"Of {len(pages)} reflowed pages at {WIDTH} px", "Pages", "First ones"),
        ([name, len(found), " ".join(map(str, found[:3]))] for name, found in faults.items()),
    )
    reader = {"output_format": "html", "include_links": True, "include_images": True}
    seconds = best_of(
        {
            "parsing alone": lambda: parse_only(page.html for page in pages),
            "guidenb.reflow": lambda: [reflow(page) for page in pages],
            "trafilatura, main content as HTML": lambda: [
                trafilatura.extract(page.html, **reader) for page in pages
            ],
        },
        runs=3,
    )
    table(("Job", "ms a page"), ([job, 1000 * s / len(pages)] for job, s in seconds.items()))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
