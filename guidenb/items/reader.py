"""Guessing the values of a page's item, or of each of its records."""

import re
from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import dropwhile
from typing import Any

import numpy as np

from guidenb.blocks.arrays import Flags, flagged
from guidenb.blocks.hints import hint_bit
from guidenb.blocks.network import log_odds
from guidenb.items import shipped
from guidenb.items.body_text import find_body, text_lines
from guidenb.items.candidates import COLUMNS, Candidate, stated_candidates
from guidenb.items.choosing import images_of, in_records, ranked
from guidenb.items.columns import column_key
from guidenb.items.cues import DESCRIPTION, EMPTY_LIST, cues_in
from guidenb.items.fields import fields_among, is_control, is_in_brackets, is_phrase_with_colon
from guidenb.items.headers import under_headers, without_header
from guidenb.items.judging import find_headline, judge
from guidenb.items.labels import LabelFinder, Labelled, distinct
from guidenb.items.lines import SHORT, Lines, Scope
from guidenb.items.offers import is_spare_badge, offer_details
from guidenb.items.record_text import record_lines, text_features
from guidenb.items.runs import Run, scopes_of
from guidenb.pages.links import absolute
from guidenb.pages.parsing import Element
from guidenb.pages.text import bare, one_line

_RECORD_COLUMNS = {
    "list": ("title", "price", "sku", "date", "author"),
    "thread": ("date", "author"),
}
_REQUIRED = {"list": "title", "thread": "author"}
_LEAST_TITLE = 0.1  # A chance.
_LEAST_POST = 30  # The width of a short sentence.
_FEW_LABELS = 5
_SIGNATURE = re.compile("_{10,}|--")  # The line before one.
_SENDER = re.compile(r'From ?: "?([^<>"]{1,80}?)"? ?<[^<>\s]+@')  # In an archive of e-mail.
_NO_TARGET = re.compile(r"\s*(#|javascript:|mailto:|tel:|$)", re.IGNORECASE)


@dataclass
class Guess:
    """One row: its standard columns, the lines of its text, and its labelled values."""

    scope: Scope
    values: dict[str, Candidate] = field(default_factory=dict)
    text: list[int] = field(default_factory=list)
    labelled: list[Labelled] = field(default_factory=list)
    # For a column that was in doubt, each possible value after its chance. None is no value.
    chances: dict[str, list[tuple[float, Any]]] = field(default_factory=dict)


class PageReader:
    """Reads one page. `frame` has the keys of the lines that its template's pages share."""

    def __init__(self, lines: Lines, frame: Collection[Hashable] | None = None) -> None:
        self.lines, self.models = lines, shipped.load()
        if frame:
            lines.frame = np.array([key in frame for key in lines.keys])
        self.titles = find_headline(lines, self.models)
        printed = [(chance, one) for chance, one in self.titles if one and not one.stated]
        # A pattern cuts a title out of print more surely than out of `<title>`.
        if frame and (total := sum(chance for chance, _ in printed)) > _LEAST_TITLE:
            self.titles = [(chance / total, one) for chance, one in printed]
        lines.body = find_body(lines, self.models, lines.frame)
        self.verdict = judge(lines, self.models, thorough=frame is not None)

    def guesses(self) -> list[Guess]:
        kind = self.verdict.kind
        run = None if kind == "item" else self.verdict.runs[0][1]
        if self.says_empty(run):
            return []
        if run is None:
            return [self.item()]
        opening = self.opening(run.starts[0]) if kind == "thread" else None
        scopes = without_header(self.lines, scopes_of(self.lines, run))
        found = [*filter(None, [opening]), *self.records(scopes, kind)]
        has_values = any(guess.values or guess.text or guess.labelled for guess in found)
        return found if has_values else [self.item()]

    def opening(self, stop: int) -> Guess | None:
        """A thread's opening post, if one stands between its headline and the line `stop`."""
        lines, places = self.lines, np.arange(self.lines.count)
        is_between = (lines.headline < places) & (places < stop)
        if lines.leaves.plain_width @ (is_between & ~lines.aside & ~lines.frame) < _LEAST_POST:
            return None
        body = lines.body
        lines.body = find_body(lines, self.models, ~is_between | lines.frame) * is_between
        guess = self._guess(Scope(0, stop), _RECORD_COLUMNS["thread"])
        lines.body = body
        return guess if guess.text and guess.values else None

    def headline(self) -> Guess:
        """The title of a list or thread."""
        guess = self._guess(Scope(0, self.lines.count), ["title"])
        guess.text = []
        return guess

    def _guess(self, scope: Scope, columns: Sequence[str]) -> Guess:
        lines, guess = self.lines, Guess(scope)
        for column in columns:
            is_known = column == "title"
            found = self.titles if is_known else ranked(column, lines, scope, self.models[column])
            guess.chances[column] = [(chance, one and one.value) for chance, one in found]
            if (best := found[0][1]) and best.value is not None:
                guess.values[column] = best
        guess.text = text_lines(lines)
        return guess

    def says_empty(self, run: Run | None) -> bool:
        """Whether a line at the top of the content says that the list has no entries."""
        lines = self.lines
        stop = run.starts[0] if run and run.stops[-1] > lines.headline else lines.count
        if not run and (
            lines.body @ lines.leaves.full_width > 2 * SHORT or lines.embedded.values("price")
        ):
            return False
        is_main = ~lines.aside & (lines.hints_apart & hint_bit("header", "comment") == 0)
        main = np.flatnonzero(is_main[:stop])
        near = [lines.texts[line] for line in main[main >= lines.headline][:4].tolist()]
        return any(
            len(text) < SHORT and EMPTY_LIST.search(text) and "cart" not in cues_in(text)
            for text in near
        )

    def item(self) -> Guess:
        lines = self.lines
        guess = self._guess(Scope(0, lines.count), COLUMNS)
        guess.values |= offer_details(lines, guess.scope, guess.values.get("price"))
        # What the page states outright is better than nothing, though the model doubts it.
        for column, name in (("sku", "sku"), ("author", "author.name")):
            stated = stated_candidates(column, lines) if column not in guess.values else []
            if named := [one for one in stated if one.stated and one.stated.name.endswith(name)]:
                guess.values[column] = named[0]
                del guess.chances[column]
        guess.labelled = _labelled(lines, guess)
        _fill_from_labels(lines, guess)
        # Labelled values above a description are not part of it, nor is the heading "Description".
        labelled = {line for one in guess.labelled for line in range(one.line, one.stop)}
        labelled |= {line for line in guess.text[:1] if DESCRIPTION.fullmatch(lines.texts[line])}
        guess.text = list(dropwhile(labelled.__contains__, guess.text))
        for one in guess.labelled if not guess.text else ():
            if DESCRIPTION.fullmatch(one.name):
                guess.text = list(range(one.line + 1, one.stop))
        return guess

    def records(self, scopes: Sequence[Scope], kind: str) -> list[Guess]:
        lines = self.lines
        guesses = record_values(lines, scopes, kind, self.models)
        at = record_lines(scopes)
        is_text = np.zeros(lines.count, bool)
        features = text_features(lines, scopes, kind == "thread", taken_lines(guesses))
        is_text[at] = log_odds(self.models["record text"], features)[0] > 0
        if kind == "thread":
            is_text = _whole_posts(lines, scopes, is_text)
        recurring = lines.copies > max(1, len(scopes) / 2)
        # Where entries have no title and no teaser, as a gallery's, their own lines are the text.
        if not is_text.any() and not any("title" in guess.values for guess in guesses):
            is_text[at] = ~recurring[at]
        finder = LabelFinder(lines, recurring)
        skipped = np.zeros(lines.count, bool)
        for title in filter(None, (guess.values.get("title") for guess in guesses)):
            skipped[title.line] = title.end - title.start == len(lines.texts[title.line])
        found = [
            [one for one in cells if not skipped[one.line : one.stop].any()]
            or finder.find(scope, skipped)
            for scope, cells in zip(scopes, under_headers(lines, scopes), strict=True)
        ]
        counts = Counter(name for own in found for name in {one.name for one in own})
        # Where most labels stand in only one record, they are values with a colon in them.
        lone = {name for name, count in counts.items() if count == 1 < len(scopes)}
        if 2 * len(lone) > max(len(counts), _FEW_LABELS) and not lines.frame.any():
            found = [[one for one in own if one.name not in lone] for own in found]
        for guess, own in zip(guesses, found, strict=True):
            # In a teaser or a post, a label that few other records have is a phrase with a colon.
            usual = [one for one in own if counts[one.name] > max(1, len(scopes) / 3)]
            usual = [one for one in usual if not is_in_brackets(one)]
            for one in usual:
                is_text[one.line : one.stop] &= len(one.value or "") > SHORT / 2
            rare = [one for one in own if kind != "thread" and not is_text[one.line]]
            kept = {*usual, *(one for one in rare if not is_phrase_with_colon(lines, one))}
            guess.labelled = distinct(
                [one for one in own if one in kept and not is_control(lines, one)]
            )
            start, stop, _ = guess.scope
            guess.text = (start + np.flatnonzero(is_text[start:stop])).tolist()
        return guesses


def _labelled(lines: Lines, guess: Guess) -> list[Labelled]:
    """An item's labelled values, outside the page's furniture and comments."""
    is_text = flagged(guess.text, lines.count)
    # A hint that the whole body has, such as "header", comes from a wrapper of the page.
    of_body = np.bitwise_and.reduce(lines.leaves.hints[is_text]) if guess.text else 0
    apart = lines.hints_apart & ~of_body & hint_bit("comment", "header", "share")
    skipped = lines.aside | (apart > 0)
    skipped |= is_text & ~lines.frame & (lines.leaves.full_width > 2 * SHORT)  # Paragraphs.
    skipped[lines.headline] = True
    found_labels = LabelFinder(lines, lines.frame).find(guess.scope, skipped)
    return distinct([*fields_among(lines, found_labels, is_text, "price" in guess.values)])


def _fill_from_labels(lines: Lines, guess: Guess) -> None:
    """Take a price or an author that the models passed over from beside its label."""
    for one in () if "price" in guess.values else guess.labelled:
        if column_key(one.name) == "price" and (prices := lines.prices.get(one.stop - 1)):
            place = one.stop - 1, prices[0].start, prices[0].end
            price = Candidate(prices[0].amount, *place, lines.holder(*place))
            guess.values |= {"price": price} | offer_details(lines, guess.scope, price)
            guess.chances.pop("price", None)
            break
    for one in () if "author" in guess.values else guess.labelled:
        if one.name == "From" and (sender := _SENDER.search(lines.texts[one.line])):
            place = one.line, *sender.span(1)
            guess.values["author"] = Candidate(sender[1], *place, lines.holder(*place))
            guess.chances.pop("author", None)


def _whole_posts(lines: Lines, posts: Sequence[Scope], is_text: Flags) -> Flags:
    """A post's code and quotations are part of it, as is "Ann wrote:". Its signature is not."""
    quoted = lines.within("blockquote, pre, [class*=quote], [class*=code]", posts)
    is_text |= quoted | (np.append(quoted[1:], False) & (lines.leaves.ending == 2))
    for start, stop, _ in posts:
        rules = [line for line in range(start, stop) if _SIGNATURE.fullmatch(lines.texts[line])]
        if rules and is_text[start : rules[-1]].any() and not quoted[rules[-1]]:
            is_text[rules[-1] : stop] = False
    return is_text


def record_values(
    lines: Lines, scopes: Sequence[Scope], kind: str, models: shipped.Models
) -> list[Guess]:
    """A guess for each record, with its standard columns other than `text`."""
    columns = {
        column: in_records(column, lines, scopes, models[column], column == _REQUIRED[kind])
        for column in _RECORD_COLUMNS[kind]
    }
    if kind == "list":
        columns["title"] = [one and _in_full(one) for one in columns["title"]]
        columns["image"] = images_of(lines, scopes)
        columns["link"] = list(map(partial(_link, lines), scopes, columns["title"]))
    guesses = []
    for at, scope in enumerate(scopes):
        values = {
            c: one for c, found in columns.items() if (one := found[at]) and one.value is not None
        }
        guesses.append(Guess(scope, values | offer_details(lines, scope, values.get("price"))))
    if len(guesses) > 2 and all(
        is_spare_badge(lines, guess.scope, guess.values.get("availability")) for guess in guesses
    ):
        for guess in guesses:
            del guess.values["availability"]
    return guesses


def _in_full(title: Candidate) -> Candidate:
    """A title that is cut short may stand whole in its tooltip."""
    start = title.value.rstrip(".… ")
    if title.value.endswith(("…", "...")) and title.element:
        holder = title.element.closest("[title]")
        if holder and (whole := one_line(holder.attr("title") or "")).startswith(start):
            return title._replace(value=whole, element=holder, attribute="title")
    return title


def taken_lines(guesses: Sequence[Guess]) -> list[list[int]]:
    """The lines of the records' titles, and those of their dates and authors."""
    return [
        [
            guess.values[column].line
            for guess in guesses
            for column in columns
            if column in guess.values
        ]
        for columns in (("title",), ("date", "author"))
    ]


def _link(lines: Lines, scope: Scope, title: Candidate | None) -> Candidate | None:
    """Where the record leads: its title's link, else one that repeats the title or says "Read
    more", else one with no words.
    """
    links = [a for a in scope.select("a[href]") if not _NO_TARGET.match(a.attr("href") or "")]
    own = (
        title
        and title.element
        and (title.element.closest("a[href]") or title.element.select_one("a[href]"))
    )
    if own and not _NO_TARGET.match(own.attr("href") or ""):
        links = [own]
    elif len({a.attr("href") for a in links}) > 1:
        name = bare(str(title.value)) if title else ""
        onward = [a for a in links if (name and name in bare(a.text)) or _says_more(a)]
        links = onward or [a for a in links if not a.text.strip()] or links
    if not links:
        return None
    return Candidate(
        absolute(lines.base, links[0].attr("href") or ""), scope.start, 0, 0, links[0], "href"
    )


def _says_more(link: Element) -> bool:
    return "more" in cues_in(f"{link.text[:40]} {link.attr('rel')} {link.attr('class')}")


def text_of(lines: Lines, guess: Guess) -> str:
    return "\n".join(lines.texts[line] for line in guess.text)
