"""The named features of a candidate: what stands round it, where it is, and what agrees with it."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from itertools import islice
from math import log2
from operator import or_
from urllib.parse import unquote

import numpy as np

from guidenb.blocks.hints import HINTS
from guidenb.blocks.layout import Look
from guidenb.items.candidates import Candidate, candidates, key_of, site_heading, stated_candidates
from guidenb.items.cues import BY, cues_in
from guidenb.items.label_text import after_label, wording_of
from guidenb.items.lines import Lines, Scope
from guidenb.pages.parsing import Element

_NEAR = 30  # The characters before and after a value that may be its label.
_NAMED_LEVELS = 4
_WORD = re.compile(r"[^\W\d_]+|[^\w\s]")
_PRICE_SIGNS = {"own names say price", "record: starts its line True, ends it True"}
_SIZE_AND_TYPE = re.compile(r"(?:[-_]\d+x\d*)(?:\.\w+)?$|\.\w+$")


@lru_cache(maxsize=1 << 12)
def size(number: float) -> str:
    """A count or a distance on a coarse scale: 0, 1, 2, 4, 8 and so on, with its sign."""
    return (
        "0" if not number else f"{'-' * (number < 0)}{2 ** min(int(log2(max(abs(number), 1))), 7)}"
    )


def spells(address: str, name: str) -> bool:
    """Whether an address has the name in it, as that of a user's profile does."""
    return len(key := key_of(name)) > 2 and key in key_of(unquote(address[-3 * _NEAR :]))


def smaller_side(image: Element) -> int | None:
    """The smaller of an image's stated width and height in pixels, if it states either."""
    sides = ((image.attr(name) or "").removesuffix("px")[:4] for name in ("width", "height"))
    return min((int(side) for side in sides if side.isdecimal() and int(side) > 1), default=None)


class Evidence:
    """The candidates for one column of one scope, and their features."""

    def __init__(self, column: str, lines: Lines, scope: Scope) -> None:
        self.column, self.lines, self.scope = column, lines, scope
        stated = [] if scope.nodes else stated_candidates(column, lines)
        self.found = candidates(column, lines, scope, stated)
        if (
            column == "title" and not scope.nodes
        ):  # What all of a template's pages print is the title of none.
            self.found = [one for one in self.found if not lines.frame[one.line]]
        self.keys = list(map(self._key, self.found))
        self.printed = Counter(self.keys)
        self.stated: dict[object, list[str]] = {}
        for one in stated:
            assert one.stated is not None
            if (key := self._key(one)) not in self.printed and key not in self.stated:
                self.found.append(one)
                self.keys.append(key)
            self.stated.setdefault(key, []).append(
                f"{'meta ' * (one.stated.syntax == 'meta')}{one.stated.name}"
            )
        self.where = "record" if scope.nodes else "page"
        body = np.flatnonzero(lines.body > 0.5 if self.found and not scope.nodes else [])
        self.body = (int(body[0]), int(body[-1])) if len(body) else None

    def _key(self, one: Candidate) -> object:
        if self.column == "image":  # One picture comes in several sizes.
            path = one.value.partition("?")[0].partition("#")[0]
            return _SIZE_AND_TYPE.sub("", path.rpartition("/")[2][-200:])
        return key_of(one.value)

    def of_nothing(self) -> list[str]:
        """The features of the answer that the column has no value here."""
        if self.scope.nodes:
            has_price = any(line in self.lines.prices for line in range(*self.scope[:2]))
            return ["none in a record", f"none in a record that has a price {has_price}"]
        return ["none on a page", *(f"none on a page that {what}" for what in self._page_facts())]

    def _page_facts(self) -> Iterator[str]:
        lines = self.lines
        yield f"has a body of {size(int(lines.body @ lines.leaves.full_width) // 250)}"
        types = " ".join(lines.embedded.types)
        yield from (f"is a {kind}" for kind in ("Product", "Article", "Posting") if kind in types)
        if self.column in ("price", "sku", "date"):
            yield f"has a cart {lines.carts > 0}"

    def of(self, at: int) -> list[str]:
        one, key = self.found[at], self.keys[at]
        features = [f"printed {size(self.printed[key])} times", *self._of_value(one)]
        if key in self.stated:
            features += ["stated", f"stated {size(len(self.stated[key]))} times"]
            features += [f"stated as {name}" for name in set(self.stated[key])]
        elif self.stated:
            features.append("another value is stated")
        if one.stated:
            is_printed = self.column in ("title", "author", "sku") and one.value in self.lines.text
            features += [f"is {one.stated.syntax}", f"is {one.stated.name}", f"part {one.start}"]
            features.append(f"is stated, printed {is_printed}, others printed {bool(self.printed)}")
            return features
        features += [*self._of_markup(one), *self._of_words(one), *self._of_place(at)]
        # One weight for all the ways of saying so, which records share with whole pages.
        return features + ["cued"] * (not _cued(self.column).isdisjoint(features))

    def ruled_out(self, rows: list[list[str]], required: bool) -> list[bool]:
        """Which answers cannot be right, given the features of each candidate and then of none."""
        others = [False] * len(self.found)
        agreed = [self.stated[key] for key in self.printed if key in self.stated]
        if self.column == "price":
            # A card has one if it names it or gives it a line, a page if print and data agree.
            is_named = self.scope.is_record and any(map(_PRICE_SIGNS.intersection, rows))
            required = is_named or bool(agreed)
        elif self.column == "sku" and any("sku" in names for names in agreed):
            others, required = [key not in self.stated for key in self.keys], True
        elif self.column == "title" and not self.scope.is_record:
            site = site_heading(self.lines, self.found)
            others = [key == site for key in self.keys]
        elif self.column == "date":  # Days in a person's life are not the day of a page or a post.
            joined = ["label says joined" in row and self.scope.is_record for row in rows[:-1]]
            born = ["label says birth" in row for row in rows[:-1]]
            others = born if all(joined) else list(map(or_, born, joined))
        elif self.column == "author" and self.scope.is_record:  # "Last post by" is someone else.
            others = ["label says last" in row and "after by" in row for row in rows[:-1]]
        if self.column != "author" or required:
            return [*others, required]
        # Any short line could pass for a name, so an author needs one of these signs.
        signs = {"cued", "outer names say author", "stated"}
        if not (self.stated or self.scope.nodes):
            signs |= {f"date in the line True, beside it {near}" for near in (True, False)}
        return [*map(or_, others, map(signs.isdisjoint, rows)), False]

    def _of_value(self, one: Candidate) -> Iterator[str]:
        value, lines = one.value, self.lines
        if self.column == "price":
            yield f"zero {not value}"
            others = [c.value for c in self.found if not c.stated and abs(c.line - one.line) <= 1]
            if not one.stated and len(set(others)) > 1:
                low, high = value == min(others), value == max(others)
                yield f"lowest {low}, highest {high} of those beside it"
        elif self.column == "date":
            dates = [c.value for c in self.found if c.value]
            yield (
                f"earliest {value == min(dates)}, latest {value == max(dates)}"
                if value
                else "unclear"
            )
        elif self.column == "image":
            yield from (f"address says {cue}" for cue in cues_in(value[-2 * _NEAR :]))
        else:
            words = value.split()
            yield f"{self.where}: length {size(len(value) // 4)}"
            yield f"{min(len(words), 6)} words"
            capitals, digits = sum(w[0].isupper() for w in words), sum(map(str.isdigit, value))
            yield f"capitalised {capitals * 2 // max(len(words), 1)}"
            yield f"digits {min(4 * digits // len(value), 2) + 1 if digits else 0}"
            if len(value) < 2 * _NEAR:
                yield from (f"value says {cue}" for cue in cues_in(value))
            if not self.scope.nodes:
                yield from self._against_site(value)
            if self.column == "sku" and key_of(value) in key_of(lines.address):
                yield "is in the address"
            if self.column == "title" and self.scope.nodes:
                yield from self._against_record(one)

    def _against_record(self, one: Candidate) -> Iterator[str]:
        """A title is in its link's address and its picture's text. A badge or a category recurs."""
        words = set(_WORD.findall(one.value.casefold()))
        shared = max((len(words & own) for own in self._address_words), default=0)
        most = max(map(len, self._address_words), default=0)
        yield f"record: {size(shared)} words in an address"
        if most > 2:
            yield f"record: {3 * shared // most} thirds of the longest address"
        yield f"record: is a picture's text {key_of(one.value) in self._picture_texts}"
        yield f"record: its line is printed {size(int(self.lines.copies[one.line]))} times"
        if after_label(one.value):
            yield from (f"own label says {cue}" for cue in cues_in(wording_of(one.value)))

    @cached_property
    def _address_words(self) -> list[set[str]]:
        """The words at the end of each address that the record links to."""
        links = {a.attr("href") or "" for a in islice(self.scope.select("a[href]"), _NEAR)}
        ends = (unquote(link.partition("?")[0].rstrip("/").rpartition("/")[2]) for link in links)
        return [set(filter(str.isalpha, _WORD.findall(end[:200].casefold()))) for end in ends]

    @cached_property
    def _picture_texts(self) -> set[str]:
        images = islice(self.scope.select("img[alt]"), _NEAR)
        return {key_of(image.attr("alt") or "") for image in images}

    @cached_property
    def _site_names(self) -> list[str]:
        names = [key_of(stated.text) for stated in self.lines.embedded.values("site")]
        hosts = self.lines.address.split("/")[2:3]
        return names + [max(host.split("."), key=len).replace("-", "") for host in hosts]

    def _against_site(self, value: str) -> Iterator[str]:
        lines, key, sites = self.lines, key_of(value), self._site_names
        title, address = key_of(lines.layout.page_title), lines.address.split("/")
        if any(site and site in key for site in sites):
            yield "is the site's name" if key in sites else "has the site's name"
        if key and key in title:
            yield f"starts <title> {title.startswith(key)}, ends it {title.endswith(key)}"
            yield f"{4 * len(key) // len(title)} quarters of <title>"
        elif self.column == "title":
            words = set(value.casefold().split())
            shared = words & set(lines.layout.page_title.casefold().split())
            yield f"{3 * len(shared) // len(words)} thirds of its words in <title>"
        if self.column == "title" and len(address) > 3:
            words = set(_WORD.findall(value.casefold()))
            shared = words & set(_WORD.findall(" ".join(address[3:]).casefold()))
            yield f"{3 * len(shared) // (len(words) or 1)} thirds of its words in the address"

    def _of_markup(self, one: Candidate) -> Iterator[str]:
        element, layout = one.element, self.lines.layout
        assert element is not None
        yield f"<{element.tag}>{one.attribute}"
        yield f"{self.where}: line in <{layout.tags[layout.box[one.line]]}>"
        for level, around in enumerate(
            islice((element, *islice(element.ancestors, _NAMED_LEVELS)), _NAMED_LEVELS)
        ):
            if isinstance(around, Element):
                yield from _named(
                    level > 1,
                    around.attr("class"),
                    around.attr("id"),
                    around.attr("itemprop") or around.attr("rel"),
                )
            if around in self.scope.nodes:
                break
        if link := element.closest("a[href]"):
            target = link.attr("href") or ""
            yield f"{self.where}: in a link" + " to the home page" * (
                target.strip("./") in ("", "index.html")
                or (target.rstrip("/").count("/") == 2 and "//" in target)
            )
            yield from (f"link says {cue}" for cue in cues_in(target[-2 * _NEAR :]))
            if self.column == "author":
                yield f"link spells it {spells(target, one.value)}"
                yield f"link stays on the page {target.startswith(('#', 'javascript:'))}"
            if self.scope.nodes:
                links = [a.attr("href") for a in islice(self.scope.select("a[href]"), _NEAR)]
                yield f"first link {links[:1] == [target]}, linked again {links.count(target) > 1}"
        if self.column == "image":
            yield from self._of_image(element)
        elif self.scope.nodes and (header := self.lines.header_of(element)):
            yield from (f"label says {cue}" for cue in cues_in(header))
        yield from _looks(int(layout.look_all[one.line]))
        if self.lines.leaves.heading[one.line]:
            yield f"{self.where}: in a heading"

    def _of_image(self, image: Element) -> Iterator[str]:
        side = smaller_side(image)
        yield f"{'no' if side is None else size(side // 25)} size"
        alt = key_of(image.attr("alt") or "")
        title = key_of(self.lines.texts[self.lines.headline])
        yield f"alt {bool(alt)}, as the title {alt == title}"

    def _of_words(self, one: Candidate) -> Iterator[str]:
        if self.column == "image":
            return
        texts = self.lines.texts
        text = texts[one.line]
        before, after = text[: one.start].rstrip()[-_NEAR:], text[one.end :].lstrip()[:_NEAR]
        yield f"{self.where}: starts its line {not before}, ends it {not after}"
        yield f"rest of the line {size((len(text) - one.end + one.start) // 8)}"
        if not before and one.line > self.scope.start and len(texts[one.line - 1]) < _NEAR:
            before = texts[one.line - 1]
        yield from (f"label says {cue}" for cue in cues_in(before))
        yield from (f"then says {cue}" for cue in cues_in(after))
        yield from (f"after {word}" for word in _WORD.findall(before.casefold())[-1:])
        yield from (f"before {word}" for word in _WORD.findall(after.casefold())[:1])
        if any(match.end() == len(before) for match in BY.finditer(before)):
            yield "after by"
        if self.column == "author":
            yield from self._of_byline(one, before)
        dates, prices = self.lines.dates, self.lines.prices
        is_beside = one.line - 1 in dates or one.line + 1 in dates
        yield f"date in the line {one.line in dates}, beside it {is_beside}"
        if one.line in prices:
            yield f"{min(len(prices[one.line]), 3)} prices in the line"

    def _of_byline(self, one: Candidate, before: str) -> Iterator[str]:
        """What tells "Written by Ann" from "Built by Acme" and "sorted by price"."""
        leaves, is_lower = self.lines.leaves, one.value[0].islower()
        yield f"{self.where}: lower case {is_lower}, one word {' ' not in one.value}"
        yield f"{self.where}: its line ends a sentence {leaves.ending[one.line] == 1}"
        yield f"its line has a copyright sign {'©' in self.lines.texts[one.line]}"
        for by in (match for match in BY.finditer(before) if match.end() == len(before)):
            word = "".join(_WORD.findall(before[: by.start()])[-1:])
            yield f"by follows a word {word.isalpha()}, then lower case {is_lower}"
            yield f"by follows {word.casefold()}"

    def _of_place(self, at: int) -> Iterator[str]:
        one, lines, scope = self.found[at], self.lines, self.scope
        leaves, line = lines.leaves, one.line
        if scope.nodes:
            yield f"line {size(line - scope.start)} of the record"
            yield f"candidate {size(at)} of the record"
            yield f"last line {line == scope.stop - 1}"
            yield f"widest {one.end - one.start >= max(c.end - c.start for c in self.found)}"
            return
        hints = leaves.hints[line]
        if self.column == "title":
            ahead = leaves.plain_width[line + 1 : line + 1 + _NEAR // 2]
            yield f"text ahead {size(int(ahead.sum()) // 50)}"
            yield f"prose before {size(int(leaves.prose[:line].sum()))}"
            tags = [lines.layout.tags[lines.layout.box[c.line]] for c in self.found if not c.stated]
            tag = tags[at]
            yield f"<{tag}> first {tags.index(tag) == at}, of {size(tags.count(tag))}"
            yield f"price ahead {any(line + step in lines.prices for step in range(1, 8))}"
            yield f"date near {any(line + step in lines.dates for step in range(-2, 5))}"
        else:
            hints &= ~leaves.hints[lines.headline]
            yield f"{size(line - lines.headline)} lines from the headline"
            yield f"{min(lines.levels_apart(line, lines.headline), 6)} levels from the headline"
            after = [c for c in self.found[:at] if c.line >= lines.headline]
            yield (
                f"candidate {size(len(after))} after the headline"
                if line >= lines.headline
                else "before it"
            )
            yield f"in the body {lines.body[line] > 0.5}"
            if self.body:
                first, last = self.body
                yield (
                    f"{size(line - first)} lines from the body's start"
                    if line <= (first + last) / 2
                    else f"{size(line - last)} lines from the body's end"
                )
        yield from _within(int(hints))


@lru_cache(maxsize=1 << 12)
def _within(hints: int) -> list[str]:
    return [f"within {hint}" for bit, hint in enumerate(HINTS) if hints >> bit & 1]


@lru_cache(maxsize=1 << 12)
def _looks(look: int) -> list[str]:
    shown = look & (Look.BOLD | Look.LARGE | Look.SMALL | Look.CONTROL)
    return [f"set {name}" for name in Look.names(shown)]


@cache
def _cued(column: str) -> set[str]:
    cues = {"author": ("author", "user"), "sku": ("code",), "image": ("picture",)}.get(
        column, (column,)
    )
    places = ("own names say", "label says", "link says")
    return {f"{place} {cue}" for place in places for cue in cues} | (
        {"after by"} if column == "author" else set()
    )


@lru_cache(maxsize=1 << 14)
def _named(is_far: bool, *names: str | None) -> list[str]:
    cues = cues_in(" ".join(filter(None, names))[:200])
    return [f"{'outer' if is_far else 'own'} names say {cue}" for cue in cues]
