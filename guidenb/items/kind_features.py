"""What tells an item, a list and a thread apart: the page's words, and its main run of records."""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import islice, pairwise, repeat
from statistics import fmean, median

import numpy as np

from guidenb.blocks.arrays import Array, Floats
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
    terms = {f"name {word}" for words in lines.leaves.name_words for word in words}
    terms.update(f"body {word}" for word in lines.leaves.name_words[0])
    for line in np.flatnonzero(main & (lines.leaves.full_width < _LABEL))[:200].tolist():
        terms.update(leaf_words(layout.texts[line]))
    terms.update(f"type {kind}" for kind in lines.embedded.types)
    if kind := lines.document.select_one('meta[property="og:type"]'):
        terms.add(f"og:type {kind.attr('content')}")
    for name, text in (("title", layout.page_title[:100]), ("body", layout.names[0])):
        terms.update(f"{name} says {cue}" for cue in cues_in(text))
    return terms


def kind_scores(terms: set[str], model: Mapping[str, Mapping[str, float]]) -> Array:
    """The log-odds of each of `KINDS`, by the page's words alone."""
    sums = [sum(map(model[kind].get, terms, repeat(0.0))) for kind in KINDS]
    return np.array([total / (len(terms) + 1) ** 0.5 for total in sums])


def kind_features(
    lines: Lines, run: Run, run_features: Array, merit: float, words: Array
) -> Floats:
    """One column, given the best `run` with its features and `merit`, and the `kind_scores`."""
    records = scopes_of(lines, run.first(_COMPARED))
    own = {**_of_page(lines), **_of_records(lines, records), **_of_links(records)}
    features = [*run_features, merit, *own.values(), *(words - words.mean())]
    return np.array(features, np.float32)[:, None]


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
