"""Drift and repair on real sites, whose markup is redesigned by program.

    python benchmarks/updating.py DATA [--pages 60] [--sites NAME...]

The redesign renames every class and id, wraps each page, drops embedded data, and changes the tags
of headings and paragraphs. The text stays, so the right cells are those that were extracted before.
A false alarm is drift, a repair or a fault on the very pages that a model was learned from.
"""

import argparse
import re
from codecs import encode
from pathlib import Path
from random import Random

from common import table

from guidenb import Page, TemplateTables, drift
from guidenb.pages.parsing import decode
from guidenb.watch.mending import mended
from guidenb.watch.reading import Reading
from guidenb.watch.shelf import Shelf

NAMES = re.compile(r"""(\s(?:class|id|itemprop)=)("[^"]*"|'[^']*')""")
EMBEDDED = re.compile(r"(?is)<script[^>]*ld\+json.*?</script>|<meta property[^>]*>")
TAGS = {"h1": "h2", "h2": "h3", "h3": "h4", "p": "div"}


def redesigned(html):
    html = NAMES.sub(lambda m: m[1] + encode(m[2], "rot13"), EMBEDDED.sub("", html))
    html = re.sub(r"(?<=[</])(h[123]|p)(?=[\s>])", lambda m: TAGS[m[0]], html)
    return re.sub(r"(?i)<body[^>]*>", r"\g<0><div class=shell>", html, count=1)


def cells(reading):
    return {
        (name, key, column): row[column]
        for name, own in reading.tables.items()
        if name in reading.model.columns
        for key, row in own.by_key.items()
        for column in reading.watched(name)
        if row[column] is not None
    }


def measure(folder, count):
    files = sorted(folder.glob("*/*.html"))
    files = Random(0).sample(files, min(count, len(files)))
    pages = [
        Page(decode(f.read_bytes()), f"https://site.example/{f.parent.name}/{f.name}")
        for f in files
    ]
    model = TemplateTables().fit(pages)
    first = Reading(model, pages.copy, None, shelf := Shelf())
    before = {name: own for name, own in first.tables.items() if own.rows}
    same = Reading(model, pages.copy, before, shelf)
    alarms = drift(model, pages).drifted, same.needs_mending() or any(same.verdict(True, False))
    changed = [Page(redesigned(page.html), page.url) for page in pages]
    after = broken = Reading(model, changed.copy, before, shelf)
    if broken.needs_mending():
        new, repairs = mended(model, changed, before)
        after = Reading(new, changed.copy, before, shelf) if repairs else broken
    faults = after.verdict(True, is_repaired=after is not broken)[0]
    right, unrepaired, repaired = cells(first), cells(broken), cells(after)
    kept = [sum(own.get(at) == v for at, v in right.items()) for own in (unrepaired, repaired)]
    wrong = sum(right.get(at) != value for at, value in repaired.items())
    shares = (f"{n / len(right):.2f}" for n in (*kept, wrong))
    return folder.name, *alarms, drift(model, changed).drifted, *shares, len(faults)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("--pages", type=int, default=60)
    parser.add_argument("--sites", nargs="*")
    options = parser.parse_args()
    folders = sorted((options.data / "sites").iterdir())
    header = ["Site", "False drift", "False fault", "Redesign is drift", "Cells unrepaired"]
    table(
        [*header, "Cells repaired", "Other cells", "Faults left"],
        [
            measure(f, options.pages)
            for f in folders
            if not options.sites or f.name in options.sites
        ],
    )
