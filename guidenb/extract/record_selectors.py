"""Learning where a template's records are, by a vote on each page's likely runs of them."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

from guidenb.extract.examples import finder_of
from guidenb.extract.guessing import GuessedPage
from guidenb.extract.places import Place, select
from guidenb.extract.proposals import least_cost, way_of
from guidenb.extract.records import members
from guidenb.extract.routes import Route
from guidenb.extract.selectors import Selectors
from guidenb.extract.sheet import Sheet, letters
from guidenb.extract.survey import Survey
from guidenb.items.labels import is_label
from guidenb.items.runs import Run, scopes_of
from guidenb.pages.names import lasting_names
from guidenb.pages.parsing import Element, Node

Stored = dict[str, Any]  # The keys of `records_` that `members` reads.
Shown = tuple[str, str]  # A user's example, and its `parse`.

_VOTING_RUNS, _PROPOSING_RUNS = 6, 2  # Of each page.
_LONG_LIST = 6  # A shorter run is more often one by chance, and its vote counts less.
_WITH_PICTURE = 1.3  # Runs are compared by their text, so a card would tie with its caption.
_ENTRY = "article, li, .hentry, .post, .entry, .product"
_HEADING = ":is(h1, h2, h3, h4, [class*=title], [class*=headline])"
_LINKED_HEADING = f"a[href]:not([href^='#']):is({_HEADING}, {_HEADING} > *, :has(> {_HEADING}))"
_BEFORE_TITLE = 4  # Lines. A linked heading further down an entry leads to something else.
_OF_ENTRY = ("price", "date", "author")
_MOST_KINDS = 3  # The first classes of one list's records, such as "odd", "even" and "sticky".
_COMPARED = 60  # A page's first records.
_LEAST_CHANCE = 0.02  # A run that the page did not choose may still be the one that all pages have.


def learn_records(
    pages: Sequence[GuessedPage], selectors: Selectors, taught: dict[GuessedPage, list[Shown]]
) -> Stored | None:
    """The records that most pages' runs agree with. One holds each page's `taught` values."""
    runs = {page: page.reader.verdict.runs[:_VOTING_RUNS] for page in pages}
    for page, values in taught.items():
        ranked = page.reader.verdict.runs
        held = [
            _most_held(page, [one.nodes for one in scopes_of(page.lines, run)], values)
            for _, run in ranked
        ]
        kept = [pair for pair, count in zip(ranked, held, strict=True) if count == max(held) > 0]
        if kept and 0 < held[0] < max(held) and all(len(run.starts) == 1 for _, run in kept):
            kept.insert(1, ranked[0])  # The examples may be of several entries.
        runs[page] = kept[:_VOTING_RUNS] or runs[page]
    proposed = {
        str(stored): stored
        for page in pages
        for rank, (chance, run) in enumerate(runs[page][:_PROPOSING_RUNS])
        if not rank or chance > 0.1
        for stored in _proposals(page, run, selectors)
    }
    # A page that passes for an item has one entry or none, and its best run may be anything.
    weights = [1 - 0.9 * page.reader.verdict.chances["item"] for page in pages]
    votes = {
        key: [
            w**2 * _vote(page, stored, runs[page]) for page, w in zip(pages, weights, strict=True)
        ]
        for key, stored in proposed.items()
    }

    def rank(key: str) -> tuple[float, ...]:
        stored = proposed[key]
        selector = stored["selector"]
        held = sum(
            _most_held(page, members(page.sheet, stored), values) for page, values in taught.items()
        )
        # One element round each page's whole list holds every example too.
        held *= any(len(members(page.sheet, stored)) > 1 for page in pages)
        cost = (
            least_cost(Route(Place(selector=selector)), way_of(selector))
            + ("siblings" in stored)
            + (":has" in selector)
        )
        return -held, -sum(votes[key]) * 0.97**cost, selector.count(">"), " " not in selector

    if not proposed:
        return None
    first = min(proposed, key=rank)
    best = proposed[first]
    # Some pages may set their records out in another way, as a grid in place of a list.
    empty = [at for at, page in enumerate(pages) if not members(page.sheet, best)]
    others = [
        key
        for key in proposed
        if "siblings" not in proposed[key]
        and all(not votes[key][at] or at in empty for at in range(len(pages)))
    ]
    other = max(others, key=lambda key: sum(votes[key]), default=None)
    if other and sum(votes[other]) > 0.75 and "siblings" not in best:
        return {"selector": f"{best['selector']}, {proposed[other]['selector']}"}
    return best if any(votes[first]) else None


def lone_records(pages: Sequence[GuessedPage], selectors: Selectors) -> Stored | None:
    """The records of pages that pass for items, though each is a list with one entry.

    The entry has a linked title that is not the page's own, and all the item's other values.
    """
    found = Counter(
        selectors.context(page.sheet, entry) for page in pages if (entry := _lone_entry(page))
    )
    usual = [selector for selector, count in found.items() if count > max(1, len(pages) / 2)]
    return {"selector": usual[0]} if usual else None


def _lone_entry(page: GuessedPage) -> Element | None:
    title, guess = page.item.values.get("title"), page.item
    lines = [one.line for c, one in guess.values.items() if c in _OF_ENTRY and not one.stated]
    lines += guess.text
    for link in page.sheet.root.select(_LINKED_HEADING):
        entry = link.closest(_ENTRY)
        if entry and title and lines and letters(link.text) not in letters(str(title.value)):
            start, stop, _ = page.scope([entry])
            is_titled = start <= title.line < stop or start <= page.lines.headline < stop
            is_first = page.scope([link]).start - start < _BEFORE_TITLE
            if is_first and not is_titled and start <= min(lines) and max(lines) < stop:
                return entry
    return None


def are_facts(survey: Survey, records: Mapping[Sheet, list[list[Node]]]) -> bool:
    """Whether the records are the rows or cells of one item's facts: labels, each with a value."""
    labels = size = 0
    for sheet, own in records.items():
        held = (
            sheet.position.get(n) for nodes in own for top in nodes for n in (top, *top.descendants)
        )
        # A record may be a value alone, with its label just before it.
        places = sorted({at for i in held if i is not None for at in (max(i - 1, 0), i)})
        texts = [text for at in places if any(map(str.isalnum, text := sheet.texts[at]))]
        counts, size = Counter(texts), size + len(texts)
        # Each label is on a page once. A link such as "Read more" is on every record.
        labels += sum(
            counts[text] == 1 and survey.is_fixed(text) > survey.is_fixed(value) and is_label(text)
            for text, value in pairwise(texts)
        )
    return survey.size > 2 and 4 * labels > size


def _most_held(page: GuessedPage, records: Sequence[Sequence[Node]], values: list[Shown]) -> int:
    """The most of the values that one of the records prints."""
    return max(
        Counter(at for value in values for at in holding(page, records, value)).values(), default=0
    )


def holding(page: GuessedPage, records: Sequence[Sequence[Node]], value: Shown) -> set[int]:
    """The numbers of the records that hold a value. Of nested records, the inner one holds it."""
    numbers = {node: at for at, nodes in enumerate(records) for node in nodes}
    paths = ((one, *one.ancestors) for one in finder_of(page.sheet).nodes(*value))
    return {at for path in paths for at in [numbers[n] for n in path if n in numbers][:1]}


def _vote(page: GuessedPage, stored: Stored, runs: list[tuple[float, Run]]) -> float:
    """The F1 score of the records against each run, weighted by the run's chance."""
    scopes = [
        scope
        for scope in map(page.scope, members(page.sheet, stored)[:_COMPARED])
        if scope.start < scope.stop
    ]
    starts = [scope.start for scope in scopes]
    stops = [
        min(s.stop, a) if a > s.start else s.stop for s, a in zip(scopes, starts[1:], strict=False)
    ]
    stops += [scope.stop for scope in scopes[-1:]]
    total = 0.0
    for chance, run in runs:
        overlaps = dict[int, float]()
        for start, stop in zip(run.starts[:_COMPARED], run.stops, strict=False):
            at = bisect_right(starts, start) - 1
            if at >= 0 and start < stops[at]:  # The record that the run's record starts in.
                overlap = (min(stop, stops[at]) - start) / (max(stop, stops[at]) - starts[at])
                overlaps[at] = max(overlap, overlaps.get(at, 0))
        shared = sum(overlaps.values())
        total += (
            max(chance, _LEAST_CHANCE)
            * min(len(run.starts), _LONG_LIST)
            / _LONG_LIST
            * (2 * shared / (len(scopes) + len(run.starts[:_COMPARED]))) ** 2
        )
    # A loose selector may find a page's menu, body and footer along with its records.
    kinds = {lasting_names(e.attr("class"))[:1] for e in select(page.sheet, stored["selector"])}
    total /= max(len(kinds) - _MOST_KINDS, 0) * ("." not in stored["selector"].split()[-1]) + 1
    has_picture = any(any(scope.select("img")) for scope in scopes[:2])
    return total * (_WITH_PICTURE if has_picture else 1)


def _proposals(page: GuessedPage, run: Run, selectors: Selectors) -> Iterator[Stored]:
    records = [scope.nodes for scope in scopes_of(page.lines, run.first(_COMPARED))]
    elements = [[node for node in nodes if isinstance(node, Element)] for nodes in records]
    if not all(own and own[0].tag != "br" for own in elements):
        return
    heads, siblings = [own[0] for own in elements], [[e.tag for e in own[1:]] for own in elements]
    extent: Stored = {}
    if any(len(nodes) > 1 for nodes in records):
        extent = {
            "siblings": sorted({tag for tags in siblings for tag in tags} | {"br"}),
            "longest": max(map(len, siblings)),
        }
        extent["longest"] *= 1 if len(set(map(len, siblings[:-1]))) == 1 else 4
        extent |= {"lead": True} if records[-1][0] != heads[-1] else {}
    for selector in _selectors(page, heads, selectors):
        yield {"selector": selector} | extent


def _selectors(page: GuessedPage, heads: list[Element], selectors: Selectors) -> Iterator[str]:
    sheet, usual = page.sheet, heads[len(heads) // 2]
    own = selectors.step(usual)
    shared = set.intersection(*(set(lasting_names(head.attr("class"))) for head in heads))
    tag = usual.tag if len({head.tag for head in heads}) == 1 and usual.tag.isalnum() else "*"
    steps = [own, *(f"{tag}.{name}" for name in sorted(shared)[:3]), tag]
    # A header, a pager or an advert among the records lacks a part that they all have.
    parts = [selectors.step(inner) for inner in usual.select("a, [class], td, strong, b")[:8]]
    parts = [part for part in dict.fromkeys(parts) if all(head.select_one(part) for head in heads)][
        :3
    ]
    cells = len(usual.select(":scope > td"))
    parts += [f"> td:nth-of-type({cells})"] * (cells > 1)
    for found in selectors.candidates(sheet, usual):
        if found.endswith(own) and ":nth" not in found:
            for step in dict.fromkeys(steps):
                if (selector := found.removesuffix(own) + step) != "*":
                    yield selector
                    if step in (own, tag) and len(sheet.root.select(selector)) > len(heads):
                        yield from (f"{selector}:has({part})" for part in parts)
    if len(kinds := sorted({selectors.context(sheet, head) for head in heads})) in (2, 3):
        yield ", ".join(kinds)
