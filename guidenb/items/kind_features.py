"""What tells an item, a list and a thread apart: the page's words, and its main run of records."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice, pairwise
from operator import itemgetter
from statistics import fmean, median

import numpy as np

from guidenb.blocks.arrays import Array, Floats, flagged
from guidenb.blocks.hints import hint_bit
from guidenb.blocks.wording import leaf_words
from guidenb.items.candidates import key_of
from guidenb.items.cues import cues_in
from guidenb.items.lines import Lines, Scope
from guidenb.items.runs import Run, scopes_of

KINDS = ("item", "list", "thread")

_LABEL = 30  # The words of lines up to this long say most about the kind of a page.
_COMPARED = 10  # The first records, and the first links of each.
_TYPES = ("Product", "Article", "BlogPosting", "Collection", "ItemList", "Discussion", "QAPage")
_POST_MARK = re.compile(r"#\s?\d+\b|\bRe\s?[:：]|\b(?:wrote|schrieb|said|says)\b", re.IGNORECASE)
_TIME = re.compile(r"\d:\d\d")
_CUT_SHORT = re.compile(r"(?:\.\.\.|…)\W{0,2}$")


def page_terms(lines: Lines) -> set[str]:
    """The words that suggest the kind of a whole page."""
    layout, main = lines.layout, ~lines.aside
    terms = {f"name {word}" for word in set().union(*lines.leaves.name_words)}
    terms.update(f"body {word}" for word in lines.leaves.name_words[0])
    for line in np.flatnonzero(main & (lines.leaves.full_width < _LABEL))[:200].tolist():
        terms.update(leaf_words(layout.texts[line]))
    terms.update(f"type {kind}" for kind in lines.embedded.types)
    if kind := lines.document.select_one('meta[property="og:type"]'):
        terms.add(f"og:type {kind.attr('content')}")
    said = {"title": layout.page_title[:100], "body": layout.names[0], "address": _path(lines)}
    terms.update(f"{name} says {cue}" for name, text in said.items() for cue in cues_in(text))
    return terms


def _path(lines: Lines) -> str:
    """The page's address after its host, or "" if it is not known."""
    return lines.address.partition("//")[2].partition("/")[2][:200]


def _word_scores(terms: set[str], model: Mapping[str, Sequence[float]]) -> Array:
    """The log-odds of each of `KINDS`, by the page's words alone."""
    weights = list(filter(None, map(model.get, terms)))
    sums = [sum(map(itemgetter(kind), weights)) for kind in range(len(KINDS))]
    scores: Array = np.array(sums) / (len(terms) + 1) ** 0.5
    return scores


def page_features(lines: Lines, model: Mapping[str, Sequence[float]]) -> Floats:
    """One column, of what is known without a search for records. The words' scores come last."""
    words = _word_scores(page_terms(lines), model)
    own = _of_page(lines) | _of_address(lines) | _of_content(lines)
    return np.array([*own.values(), *(words - words.mean())], np.float32)[:, None]


def kind_features(
    lines: Lines, run: Run, run_features: Array, merit: float, page: Floats
) -> Floats:
    """One column, given the best `run` with its features and `merit`, and the `page_features`."""
    records = scopes_of(lines, run.first(_COMPARED))
    own = _of_records(lines, records) | _of_links(records)
    return np.array([*run_features, merit, *own.values(), *page[:, 0]], np.float32)[:, None]


def _of_page(lines: Lines) -> dict[str, float]:
    leaves, types, headline = lines.leaves, " ".join(lines.embedded.types), lines.headline
    return {
        "size of the body": lines.body @ leaves.full_width / 200,
        "the headline is a heading": leaves.heading[headline],
        "the headline is a link": leaves.all_link[headline],
        "width of the headline": leaves.width[headline] / 20,
        "the headline is in <title>": key_of(lines.texts[headline])
        in key_of(lines.layout.page_title),
        "one cart": lines.carts == 1,
        "many carts": lines.carts > 3,
        "states a price": bool(lines.embedded.values("price")),
        "states a date": bool(lines.embedded.values("date")),
        **{f"is a {kind}": kind in types for kind in _TYPES},
    }


def _of_address(lines: Lines) -> dict[str, float]:
    """An item's address ends in its title or number. A list's is short, or has a query."""
    path, _, query = _path(lines).partition("?")
    last, cues = path.rstrip("/").rpartition("/")[2], cues_in(path)
    return {
        "has an address": bool(lines.address),
        "words at the end of the address": len(re.findall(r"[^\W\d_]+", last)) / 2,
        "a number in the address": re.search(r"\d{4}", path) is not None,
        "a query in the address": bool(query),
        **{f"the address says {cue}": cue in cues for cue in ("list", "single", "forum")},
    }


def _of_content(lines: Lines) -> dict[str, float]:
    """An item's body is one stretch of prose after its headline, and most of the content."""
    leaves, main = lines.leaves, ~lines.aside & ~lines.frame
    width, body = leaves.full_width * main, lines.body * leaves.full_width
    total, size = width.sum() + 1, body.sum() + 1
    first, last = np.searchsorted(body.cumsum(), [0.02 * (size - 1), 0.98 * (size - 1)])
    span = slice(first, last + 1)
    dated, linked = flagged(lines.dates, lines.count) & main, (leaves.link_width > 0) & main
    repeated = lines.copies > 2
    is_post = main & (lines.hints_apart & hint_bit("comment", "meta") > 0)
    return {
        "share of the content in the body": body @ main / total,
        "share of the content in links": leaves.full_link_width @ main / total,
        "share of the content in comments and bylines": width @ is_post / total,
        "share of the body in prose": body @ leaves.prose / size,
        "share of the body in one box": np.bincount(
            lines.layout.parent[lines.layout.box], body
        ).max()
        / size,
        "certainty of the body": body @ lines.body / size,
        "share of its span that is body": lines.body[span].sum() / (last + 1 - first),
        "lines from the headline to the body": (first - lines.headline) / 5,
        "lines of content": main.sum() / 50,
        "dates in the body's span": dated[span].sum(),
        "repeated lines in the body's span": repeated[span].sum() / 3,
        "linked headings in the body's span": (leaves.heading & linked)[span].sum(),
        "dates": dated.sum(),
        "linked headings": (leaves.heading & linked).sum(),
        "cells of data": (leaves.in_data & main).sum() / 20,
    }


def _of_records(lines: Lines, records: list[Scope]) -> dict[str, float]:
    texts = [lines.texts[start:stop] for start, stop, _ in records]
    ends = [" ".join(text[:80] for text in own[:4] + own[4:][-2:]) for own in texts]
    firsts = (
        next((lines.dates[line][0] for line in range(*record[:2]) if line in lines.dates), None)
        for record in records
    )
    dates = [date.read(lines.month_first) or date.day_first for date in firsts if date]
    steps = [(later > earlier) - (later < earlier) for earlier, later in pairwise(dates)]
    usual = median(sum(map(len, own)) for own in texts)
    before = (lines.body * lines.leaves.full_width)[: records[0].start].sum()
    title = key_of(lines.texts[lines.headline])
    return {
        "dates rise": steps.count(1) / (len(steps) + 1),
        "dates fall": steps.count(-1) / (len(steps) + 1),
        "dates repeat": steps.count(0) / (len(steps) + 1),
        "have a time of day": fmean(_TIME.search(text) is not None for text in ends),
        "are marked as posts": fmean(_POST_MARK.search(text) is not None for text in ends),
        "are cut short": fmean(any(_CUT_SHORT.search(text[-8:]) for text in own) for own in texts),
        "ask a question": fmean(any("?" in text or "？" in text for text in own) for own in texts),
        "repeat the headline": fmean(len(title) > 3 and title in key_of(text) for text in ends),
        "quote": fmean(any(record.select("blockquote, [class*=quote]")) for record in records),
        "records' worth of body before them": np.log1p(before / usual),
    }


def _of_links(records: list[Scope]) -> dict[str, float]:
    links = [
        [
            (
                a.attr("href") or "",
                a.text.strip(),
                bool(a.closest("h1, h2, h3, h4, h5") or a.select_one("h2, h3, h4, h5")),
            )
            for a in islice(record.select("a[href]"), _COMPARED)
        ]
        for record in records
    ]
    pages = Counter(
        page for own in links for page in {href.partition("#")[0] for href, _, _ in own}
    )
    # The links to pages that no other record leads to.
    leads = [
        [link for link in own if (page := link[0].partition("#")[0]) and pages[page] == 1]
        for own in links
    ]

    def share(flags: list[list[bool]]) -> float:
        return fmean(map(any, flags))

    return {
        "lead somewhere": fmean(map(bool, leads)),
        "lead there twice": fmean(len({link[0] for link in own}) < len(own) for own in leads),
        "lead there first": fmean(
            bool(own) and own[0] == every[0] for own, every in zip(leads, links, strict=True)
        ),
        "lead there in a heading": share([[link[2] for link in own] for own in leads]),
        "lead there in many words": share([[len(link[1]) > 20 for link in own] for own in leads]),
        "lead there for more": share(
            [["more" in cues_in(link[1][:_LABEL]) for link in own] for own in leads]
        ),
        "lead off the site": share(
            [[link[0].startswith("http") for link in own[:1]] for own in leads]
        ),
        "link to a user": share(
            [["user" in cues_in(link[0][-40:]) for link in own] for own in links]
        ),
        "link to an anchor": share([["#" in link[0][:-1] for link in own] for own in links]),
    }
