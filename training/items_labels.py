"""From what a corpus knows of a page to the answers that each item model should give."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np
from items_data import Known

from guidenb.items.body_text import captions
from guidenb.items.candidates import Candidate, key_of
from guidenb.items.cues import cues_in
from guidenb.items.evidence import Evidence, spells
from guidenb.items.lines import Lines, Scope
from guidenb.items.runs import Run

_ITEM_GENRES = ("article", "documentation", "product", "service")
_LOOSE = ("genres", "snippets")
_STRUCTURED = {"article": 1, "documentation": 3}  # With a weight, since manuals are few.
_CHUNK = 8
_PLAIN_MARKUP = {
    ("list", "title"): ":is(h2, h3, h4) a, a :is(h2, h3, h4), :is(a, h2, h3)[class*=title]",
    ("list", "date"): "time",
    ("list", "author"): "[rel=author], [itemprop=author], [class*=author] a",
    ("thread", "date"): "time, [class*=post][class*=date]",
}
_POSTERS = ("[itemprop=author] :is([itemprop=name], a)", "a[class*=username], a[class*=author]")
_AUTHOR_MARKUP = (
    "[rel~=author], [itemprop~=author], [class*=autor i], [class*=author i], [class*=byline i]"
)
_BYLINE = re.compile(
    r"(?:^|(?i:written|posted|published|updated|\d|[|·•,–-]) )(?i:by|author)\b:? ?[A-Z]",
    re.MULTILINE,
)


def kind_of_page(known: Known) -> str:
    if known.corpus == "genres":
        genre = known.truth["genre"]
        return "item" if genre in _ITEM_GENRES else "thread" if genre == "forum" else "list"
    return known.truth.get("kind", "list" if known.corpus == "records" else "item")


def covered(texts: list[str], wanted: str) -> np.ndarray:
    """The share of each line that is in the text `wanted`, by runs of letters in any script."""
    keys, whole = [key_of(text) for text in texts], key_of(wanted)
    page = "".join(keys)
    marks = np.zeros(len(page) + 1)
    size = min(3 * _CHUNK, len(whole))
    chunks = Counter(whole[at : at + size] for at in range(len(whole) - size + 1))
    hits = np.array([page[at : at + size] in chunks for at in range(len(page) - size + 1)], bool)
    if size and hits.any():
        marks[1:] = np.convolve(hits, np.ones(size)) > 0
    edges = np.cumsum([0, *map(len, keys)])
    shares = np.diff(np.cumsum(marks)[edges]) / np.diff(edges).clip(1)
    # A short line has no run of its own, but may be a whole line of the text.
    lines, copies = {key_of(line) for line in wanted.splitlines()}, Counter(keys)
    shares = np.maximum(
        shares, [len(key) > 3 and key in lines and copies[key] == 1 for key in keys]
    )
    # Of a line that is printed twice, the copy among other wanted lines is meant.
    for key in (key for key, count in copies.items() if count > 1 and len(key) >= size > 0):
        places = [at for at, other in enumerate(keys) if other == key]
        if shares[places[0]] and whole.count(key) < len(places):
            best = max(
                places, key=lambda at: (shares * np.diff(edges))[max(at - 2, 0) : at + 3].sum()
            )
            shares[[at for at in places if at != best]] = 0
    empty = np.flatnonzero(np.diff(edges)[1:-1] == 0) + 1
    shares[empty] = np.minimum(shares[empty - 1], shares[empty + 1])
    return shares


def body_targets(known: Known, lines: Lines) -> tuple[np.ndarray, np.ndarray] | None:
    """Each line's share of body text, and its weight in the loss."""
    truth, size = known.truth, lines.leaves.full_width.clip(10, 400)
    if known.corpus == "snippets":
        text = [" ".join(text.split()) for text in lines.texts]
        kept, stray = (
            np.array([any(" ".join(s.split()) in t for s in truth[k]) for t in text])
            for k in ("with", "without")
        )
        kept[lines.headline] = False
        return kept * 1.0, (kept != stray) * 0.04 * size.clip(0, 100) / 100
    weight = known.weight
    if known.corpus == "articles":
        wanted, weight = truth["text"], 3
    elif (
        known.corpus == "sites"
        and len(truth["rows"]) == 1
        and truth["kind"] != "list"
        and "text" in truth["rows"][0]
    ):
        wanted = truth["rows"][0]["text"] or ""
    elif known.corpus == "genres" and truth["genre"] in ("article", "documentation"):
        wanted, weight = truth["main"], 0.5
    elif known.corpus == "genres" and truth["genre"] == "service":
        wanted, weight = truth["main"], 0.2
    elif known.corpus == "products" or truth.get("genre") == "product":
        # The description that a shop states, where it is too long to be a summary.
        wanted = max(
            (s.text for s in lines.embedded.values("text") if s.syntax != "meta"),
            key=len,
            default="",
        )
        if len(wanted) < 200:
            return None
    else:
        return None
    shares = covered(lines.texts, wanted)
    found = shares @ [len(key_of(text)) for text in lines.texts]
    if found < 0.7 * len(key_of(wanted)):
        return None
    if lines.leaves.heading[lines.headline]:
        shares[lines.headline] = 0
    return shares, weight * size / max(shares @ size, 300)


def body_views(
    known: Known, lines: Lines, shares: np.ndarray, weights: np.ndarray
) -> Iterator[tuple[bool, np.ndarray]]:
    """The lines' weights as a loose text, which has captions and bylines, and as a strict one.

    The strict corpora are plain news. Between its first and last paragraph a loose text is strict
    too, and so teaches that a body has lists, tables and code.
    """
    genre, prose = known.truth.get("genre"), np.flatnonzero((shares > 0.5) & lines.leaves.prose)
    if genre not in _STRUCTURED or len(prose) < 2:
        yield known.corpus in _LOOSE, weights
        return
    places, weights = np.arange(lines.count), weights * _STRUCTURED[genre]
    may_differ = (places <= prose[0]) | (places > prose[-1])
    may_differ |= captions(lines) | lines.leaves.all_link
    yield True, 0.3 * weights
    yield False, 0.7 * weights * ~(may_differ & (shares > 0))


def is_right(column: str, one: Candidate, wanted: list[Any]) -> bool:
    if one.value is None:
        return False
    if column == "price":
        return any(abs(one.value - float(value)) < 0.005 for value in wanted)
    if column == "image":
        return any(
            one.value.endswith(re.sub(r"^(https?:|[./])+", "", url.strip())) for url in wanted
        )
    return key_of(one.value) in map(key_of, wanted)


def page_values(known: Known) -> dict[str, list[Any]]:
    """The true values of each column that the corpus speaks of. An empty list means none."""
    truth = known.truth
    if known.corpus == "products":
        return {"price": truth["price"], "sku": truth["sku"], "date": [], "author": []}
    if known.corpus == "snippets":
        given = {c: truth[c] for c in ("title", "date", "author") if truth.get(c)}
        return {"price": [], "sku": []} | {
            c: [v] if isinstance(v, str) else v for c, v in given.items()
        }
    if known.corpus == "sites" and len(truth["rows"]) == 1 and truth["kind"] != "list":
        return row_values(truth["rows"][0])
    if truth.get("genre") == "product":  # Its names are those of shops and reviewers.
        return {"author": []}
    if known.corpus == "articles" or truth.get("genre") in ("article", "documentation"):
        return {"price": [], "sku": []}
    return {}


def stated_and_printed(evidence: Evidence) -> list[Any]:
    """Where a corpus is silent, a value that embedded data and print agree on is true."""
    lines = evidence.lines
    for key, names in evidence.stated.items():
        agreed = [
            one
            for one, own in zip(evidence.found, evidence.keys, strict=True)
            if own == key and not one.stated
        ]
        if evidence.column != "title":
            return [one.value for one in agreed[:1]]
        if names != ["title"] and any(lines.leaves.heading[one.line] for one in agreed):
            return (
                [agreed[0].value] if 2 * len(agreed[0].value) > len(lines.layout.page_title) else []
            )
    return []


def marked_up(evidence: Evidence, kind: str) -> list[Any]:
    """A record's value, where its markup leaves no doubt. The model then learns the other signs."""
    if (kind, evidence.column) == ("thread", "author"):
        return _poster(evidence.found)
    selector = _PLAIN_MARKUP.get((kind, evidence.column))
    found = [
        one
        for one in evidence.found
        if selector and one.element and one.element.closest(selector) and one.value
    ]
    if evidence.column == "title" and (named := _named_by_picture(evidence)):
        return named
    if evidence.column == "price":
        amounts = {one.value for one in evidence.found}
        return [*amounts] if len(amounts) == 1 and kind == "list" else []
    return [max(found, key=lambda one: (-one.line, one.end - one.start)).value] if found else []


def _named_by_picture(evidence: Evidence) -> list[Any]:
    """The candidate that is both a picture's text and in a link's address."""
    texts = {key_of(image.attr("alt") or "") for image in evidence.scope.select("img")}
    targets = [link.attr("href") or "" for link in evidence.scope.select("a[href]")]
    return [
        one.value
        for one in evidence.found
        if " " in one.value
        and key_of(one.value) in texts
        and any(key_of(one.value)[:_CHUNK] in key_of(target) for target in targets)
    ][:1]


def _poster(found: list[Candidate]) -> list[Any]:
    """The first name that is marked as a post's author, or else that leads to its own profile."""
    whole = [(one, one.element) for one in found if one.element]
    whole = [(one, held) for one, held in whole if key_of(held.text) == key_of(one.value)]
    marked = [one for names in _POSTERS for one, held in whole if held.closest(names)]
    for one, held in whole:
        target = (link := held.closest("a[href]")) and link.attr("href")
        if target and "user" in cues_in(target) and spells(target, one.value):
            marked.append(one)
    return [one.value for one in marked if len(one.value) > 1][:1]


def has_no_author(lines: Lines, scope: Scope) -> bool:
    """Whether nothing in the markup, the embedded data or the words names an author."""
    whole = scope if scope.is_record else Scope(0, 0, tuple(lines.layout.elements[:1]))
    return not (
        any(whole.select(_AUTHOR_MARKUP))
        or (lines.about_people[scope.start : scope.stop].any() and scope.is_record)
        or (lines.embedded.values("author") and not scope.is_record)
        or _BYLINE.search("\n".join(lines.texts[scope.start : scope.stop]))
    )


def row_values(row: dict[str, Any]) -> dict[str, list[Any]]:
    """A site's truth omits columns that it does not judge. A price or code is seldom omitted."""
    return {"price": [], "sku": []} | {c: [] if v is None else [v] for c, v in row.items()}


def pairs_of(known: Known, lines: Lines, run: Run) -> list[tuple[int, int, float]]:
    """Each true record in the run: its number there and in the truth, and their agreement."""
    truth = known.truth
    if known.corpus == "records":
        wanted = [[key_of(text) for text in record if key_of(text)] for record in truth["records"]]
    else:
        wanted = [
            [
                key
                for name, v in row.items()
                if v and name not in ("link", "image", "date", "price")
                for key in _ends(key_of(str(v)))
            ]
            for row in truth["rows"]
        ]
    keys = _keys_of(lines)
    texts = ["".join(keys[start:stop]) for start, stop in zip(run.starts, run.stops, strict=True)]
    pairs, at = [], 0
    for number, parts in enumerate(wanted):
        size = sum(map(len, parts)) or 1
        shares = [
            sum(len(part) for part in parts if part in text) / size for text in texts[at : at + 8]
        ]
        if shares and max(shares) > 0.4:
            at += shares.index(max(shares))
            share = max(shares)
            if known.corpus == "records":
                share *= min(1, 1.3 * size / len(texts[at]))
            pairs.append((at, number, share))
            at += 1
    return pairs


@lru_cache(maxsize=1)
def _keys_of(lines: Lines) -> list[str]:
    return [key_of(text) for text in lines.texts]


def _ends(key: str) -> list[str]:
    return [key] if len(key) < 40 else [key[:20], key[-20:]]


def run_merits(known: Known, lines: Lines, runs: list[Run]) -> np.ndarray | None:
    """How right each run is. None if the page has no records, or no run is near them."""
    kind, truth = kind_of_page(known), known.truth
    if kind == "item" or (kind == "thread" and len(truth.get("rows", ())) == 1):
        return None
    sizes = np.array([sum(b - a for a, b in zip(*run[:2], strict=True)) for run in runs])
    if known.corpus == "genres":
        shares = covered(lines.texts, truth["main"])
        width = lines.leaves.full_width
        sums, every = np.append(0, np.cumsum(shares * width)), np.append(0, np.cumsum(width))
        merits = []
        for run in runs:
            starts, stops = np.array(run.starts), np.array(run.stops)
            inside, whole = sums[stops] - sums[starts], every[stops] - every[starts]
            # A record is more than a paragraph: part of it is a link, or outside the main text.
            dated = np.mean(
                [
                    any(
                        line in lines.dates or lines.leaves.link_width[line]
                        for line in range(a, min(b, a + 12))
                    )
                    for a, b in zip(starts, stops, strict=True)
                ]
            )
            is_records = dated > 0.8 and np.mean(stops - starts > 1) > 0.8 and len(starts) > 2
            merits.append(
                is_records
                * inside.sum()
                / (sums[-1] + 1)
                * np.mean(inside > 0.15 * whole)
                * (1 + 0.02 * np.log(len(starts)))
            )
        return np.array(merits) if max(merits, default=0) > 0.6 else None
    count = len(truth.get("rows") or truth.get("records") or ())
    if not count:
        return None
    merits = np.array(
        [
            2 * sum(share for *_, share in pairs_of(known, lines, run)) / (len(run.starts) + count)
            for run in runs
        ]
    )
    if len(runs) and merits.max() > 0.5:
        # Some true records are their titles alone, and would teach to leave teasers out.
        best, widths = runs[merits.argmax()], np.append(0, lines.leaves.full_width.cumsum())
        held = widths[list(best.stops)].sum() - widths[list(best.starts)].sum()
        if known.corpus == "records" and 2 * held < widths[best.stops[-1]] - widths[best.starts[0]]:
            return None
        # Of runs that hold the true values, that of whole records also has pictures and dates.
        merits *= (
            0.9 + 0.1 * sizes / sizes[merits > 0.95 * merits.max()].max()
            if known.corpus == "sites"
            else 1
        )
        return merits * (merits > 0.5) if merits.max() > 0.5 else None
    return None
