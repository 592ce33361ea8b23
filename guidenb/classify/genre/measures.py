"""Measures of a page's content. Each is a share, or a count on a log scale.

The limits in them were set by hand, and are part of what a measure's name means to stored models.
"""

import re
from collections import Counter
from math import log1p, sqrt

import numpy as np

from guidenb.pages.parsing import Element
from guidenb.pages.text import width

# Function words that differ by genre: firms write "we", forum posters "I" and reports "said".
_VOICES = {
    'use of "we"': ("we", "our", "us"),
    'use of "I"': ("i", "my", "me", "thanks"),
    'use of "you"': ("you", "your"),
    'use of "the"': ("the", "of", "that", "is"),
    'use of "should"': ("can", "may", "might", "should", "if"),
    'use of "was"': ("was", "were", "had", "said"),
}

WORD_MEASURES = (*_VOICES, "share of distinct words")

_TAGS = (
    "article", "blockquote", "br", "button", "code", "form", "h1", "h2", "h3", "img", "input", "li",
    "pre", "section", "strong", "table", "time", "tr",
)  # fmt: skip
_CURRENCIES = "$€£¥￥₹円"
_YEAR = re.compile(r"20[0-3]\d(?!\d)")
_SHORT, _LONG, _VERY_LONG = 30, 100, 300  # Widths of a string.
_HEADINGS = "h2, h3, h4"


def word_measures(words: Counter[str]) -> dict[str, float]:
    total = words.total() + 1
    voices = {name: sqrt(sum(words[w] for w in some) / total) for name, some in _VOICES.items()}
    return voices | {"share of distinct words": len(words) / total}


def shape_measures(
    body: Element, strings: list[str], text: str, classes: Counter[str]
) -> dict[str, float]:
    """The measures that need no words, given the content's `strings`, joined as `text`."""
    size = width(text) + 1
    tags = Counter([element.tag for element in body.iter_elements()])
    prices = sum(map(text.count, _CURRENCIES))
    repeats = sorted(classes.values(), reverse=True) + [0] * 11
    return {
        "text": log1p(size),
        "text per element": log1p(size / (tags.total() + 1)),
        "prices": log1p(prices),
        "prices per text": log1p(1000 * prices / size),
        "years": log1p(len(_YEAR.findall(text))),
        "images per text": log1p(1000 * tags["img"] / size),
        "buttons per text": log1p(1000 * tags["button"] / size),
        "uses of the 4th commonest class": log1p(repeats[3]),
        "uses of the 11th commonest class": log1p(repeats[10]),
        **{f"<{tag}> elements": log1p(tags[tag]) for tag in _TAGS},
        **_string_measures(strings, size),
        **_paragraph_measures(body, size),
        **_link_measures(body, size),
    }


def _string_measures(strings: list[str], size: int) -> dict[str, float]:
    widths = np.fromiter(map(width, strings), int)
    repeated = [n for text, n in Counter(strings).items() if n > 2 and len(text) > 3]
    return {
        "strings": log1p(len(strings)),
        "length of a string": log1p(size / (len(strings) + 1)),
        "long strings": log1p((widths > _LONG).sum()),
        "share of text in short strings": float(widths[widths < _SHORT].sum() / size),
        "share of text in long strings": float(widths[widths > _LONG].sum() / size),
        "share of text in very long strings": float(widths[widths > _VERY_LONG].sum() / size),
        "share of strings repeated": sum(repeated) / (len(strings) + 1),
        "repeats of one string": log1p(max(repeated, default=0)),
    }


def _paragraph_measures(body: Element, size: int) -> dict[str, float]:
    paragraphs = body.select("p")
    widths = [width(paragraph.text) for paragraph in paragraphs]
    run = max(Counter([paragraph.parent for paragraph in paragraphs]).values(), default=0)
    headings = [heading.text.strip() for heading in body.select(_HEADINGS)]
    linked = len(body.select(f":is({_HEADINGS}) a, a :is({_HEADINGS})"))
    return {
        "text in paragraphs": log1p(sum(widths)),
        "share of text in paragraphs": min(sum(widths) / size, 1),
        "long paragraphs": log1p(sum(length > _LONG for length in widths)),
        "length of a paragraph": log1p(sum(widths) / (len(widths) + 1)),
        "paragraphs in one run": log1p(run),
        "share of paragraphs in one run": run / (len(widths) + 1),
        "length of a heading": log1p(sum(map(width, headings)) / (len(headings) + 1)),
        "headings that ask": log1p(sum(heading.endswith(("?", "？")) for heading in headings)),
        "linked headings": log1p(linked),
        "share of headings linked": min(linked / (len(headings) + 3), 1),
    }


def _link_measures(body: Element, size: int) -> dict[str, float]:
    links = body.select("a")
    widths = [width(" ".join(link.stripped_strings)) for link in links]
    targets = Counter([link.attr("href") or "" for link in links])
    pages = [target for target in targets if len(target) > 2 and target[0] != "#"]
    folders = Counter([target.rstrip("/").rpartition("/")[0] for target in pages])
    return {
        "links": log1p(len(links)),
        "share of text in links": min(sum(widths) / size, 1),
        "long links": log1p(sum(length > _SHORT for length in widths)),
        "linked images": log1p(len(body.select("a img"))),
        "pages linked twice": log1p(sum(targets[target] > 1 for target in pages)),
        "links into one folder": log1p(max(folders.values(), default=0)),
        "links within the page": log1p(len(targets) - len(pages)),
    }


def record_measures(records: list[Element], content: str) -> dict[str, float]:
    size = width(content) + 1
    count = len(records) + 1
    text = sum(width(" ".join(record.stripped_strings)) for record in records)
    linked = sum(record.tag == "a" or record.select_one("a") is not None for record in records)
    pictured = sum(record.select_one("img") is not None for record in records)
    headed = sum(record.select_one(_HEADINGS) is not None for record in records)
    return {
        "records": log1p(len(records)),
        "length of a record": log1p(text / count),
        "share of text in records": min(text / size, 1),
        "share of text in linked records": min(text / size, 1) * linked / count,
        "share of records with a link": linked / count,
        "share of records with an image": pictured / count,
        "share of records with a heading": headed / count,
        "records with a link and an image": log1p(min(linked, pictured)),
    }
