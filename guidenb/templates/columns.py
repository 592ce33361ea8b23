"""A proposed field, with the evidence on whether it is steady and worth a column."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from math import exp
from statistics import fmean, median

from guidenb.pages.parsing import Element
from guidenb.templates.places import is_heading
from guidenb.templates.repeats import FURNITURE, lasting_names
from guidenb.templates.routes import Route, choices, read
from guidenb.templates.selectors import is_named
from guidenb.templates.sheet import INLINE, letters, parent_of, shape_of, signature
from guidenb.templates.survey import MARKED, Survey
from guidenb.terms.text import term_of

_ADVERT = re.compile(
    r"(?<![a-z])(ads?|adv|advert\w*|adsense|sponsor\w*|doubleclick)(?![a-z])", re.IGNORECASE
)
_ASIDE = re.compile(
    r"menu|nav|footer|related|similar|recommend|also|popular|recent|promo|sidebar|widget|comment"
    r"|share|pager|pagina",
    re.IGNORECASE,
)
_STYLING = re.compile(
    r"(col|span|row|grid|text|font|pull|float|align|is|has|js|[mp][trblxy]?)[-_\d].*|.{1,2}"
    r"|left|right|center|bold|small|large|clear|row|col|inner|wrap(per)?|container|value|item",
    re.IGNORECASE,
)


def _agreement(things: Iterable[object]) -> float:
    counts = Counter(things)
    return max(counts.values()) / counts.total()


class Column:
    """What `route` finds on each of the survey's sheets. `sureness` is that of its label."""

    def __init__(self, survey: Survey, route: Route, sureness: int = 0) -> None:
        self.survey, self.route, self.sureness = survey, route, sureness
        self.items = [read(sheet, route) for sheet in survey.sheets]
        self.values = [tuple(item.text for item in items) for items in self.items]
        self.firsts = [items[0] for items in self.items if items]
        self.sheets = [s for s, items in zip(survey.sheets, self.items, strict=True) if items]
        self.fill = len(self.firsts) / survey.size
        self.is_list = route.index is None
        self.is_text = route.take[0] != "@"

    @property
    def varies(self) -> bool:
        distinct = len(set(self.values) - {()})
        if self.sureness == MARKED and self.is_first:
            return distinct > 1 or (distinct == 1 and (self.fill < 1 or self.survey.size == 1))
        return distinct > 1 or distinct == self.survey.size == 1

    @property
    def is_first(self) -> bool:
        """Whether it is the first thing at its place, and not a later or chosen part."""
        route = self.route
        return self.is_list or not (route.index or route.holder or route.shape)

    @cached_property
    def length(self) -> float:
        return fmean(len(item.text) for item in self.firsts)

    @cached_property
    def holders(self) -> list[Element]:
        firsts = (item.first for item in self.firsts)
        return [node if isinstance(node, Element) else parent_of(node) for node in firsts]

    @cached_property
    def rivals(self) -> float:
        """How many other items the route passes over on a sheet."""
        plain = self.route._replace(shape="")
        return 0.0 if self.is_list else fmean(len(choices(s, plain)) - 1 for s in self.sheets)

    @cached_property
    def is_named(self) -> bool:
        """Whether the markup singles it out, with no counting."""
        selector = self.route.place.selector
        if self.route.place.side or ":nth" in selector or self.rivals > 0.2 or self.is_list:
            return False
        return any(map(is_named, re.split(r" > | (?![^\[]*\])", selector)[-2:]))

    @cached_property
    def positions(self) -> list[int]:
        pairs = zip(self.sheets, self.firsts, strict=True)
        return [sheet.position.get(item.first, -1) for sheet, item in pairs]

    @cached_property
    def sameness(self) -> float:
        """How alike its values are in form."""
        return _agreement(shape_of(item.text) for item in self.firsts)

    @property
    def stands_out(self) -> bool:
        """Whether it is a field in its own right, though it stands within a passage."""
        if self.is_named and self.holders[0].attr("class"):
            return True
        own_line = all(
            getattr(item.last.next_sibling, "tag", "br") not in INLINE
            and (holder.tag not in INLINE or holder.next_sibling is None or self.sameness > 0.7)
            for item, holder in zip(self.firsts, self.holders, strict=True)
        )
        return self.length < 80 and self.fill > 0.7 and own_line

    @cached_property
    def steadiness(self) -> float:
        """How likely it is that the route finds the same field on every page."""
        route, place = self.route, self.route.place
        around = [
            _agreement(
                signature(parent_of(sheet.nodes[i + step]))
                if 0 <= i + step < len(sheet.nodes)
                else ""
                for sheet, i in zip(self.sheets, self.positions, strict=True)
            )
            for step in (-1, 0, 1)
        ]
        score = 2 * self.fill + self.sameness + fmean(around)
        if self.sureness and self.is_first:
            return score + 4 * self.sureness + self.is_list + 0.5 * (route.take != "text")
        if place.side in ("next", "previous"):
            return score - 0.1
        score += 0.6 * self.is_named + 0.3 * (self.rivals == 0) + 0.4 * (place.side == "in")
        score += 0.2 * self.sureness - 0.02 * abs(route.index or 0) - 0.05 * bool(route.shape)
        score -= 0.04 * place.selector.count(":nth") + 0.02 * (route.take == "whole")
        # A second step keeps out look-alikes elsewhere; more steps only break sooner.
        return score - 0.002 * abs(place.selector.replace(" > ", " ").count(" ") - 1)

    @cached_property
    def variety(self) -> float:
        return len(set(self.values) - {()}) / len(self.firsts)

    @cached_property
    def in_title(self) -> float:
        """The share of the page's title that it makes up."""
        shares = []
        for sheet, item in zip(self.sheets, self.firsts, strict=True):
            element = sheet.root.select_one("title")
            title, text = letters(element.text) if element else "", letters(item.text[:300])
            shares.append(len(text) / len(title) if len(text) > 2 and text in title else 0.0)
        return 0.0 if self.holders[0].tag == "title" else fmean(shares) * self.fill

    @cached_property
    def surroundings(self) -> list[str]:
        """The steps down to it, nearest first."""
        return list(self.survey.selectors.chain(self.sheets[0], self.holders[0]))[::-1]

    @cached_property
    def is_linked(self) -> bool:
        return all(holder.closest("a") for holder in self.holders)

    @cached_property
    def is_clutter(self) -> bool:
        """Whether it is an advert or part of a menu."""
        if self.sureness == MARKED or self.in_title > 0.1:
            return False
        link = self.holders[0].closest("a")
        target = (link.attr("href") or "").partition("?")[0] if link else ""
        if _ADVERT.search(" ".join([*self.surroundings[:4], target])):
            return True
        if "crumb" in " ".join(self.surroundings[:5]).lower():
            return False
        if self.surroundings[-1] != ":scope" and self.holders[0].closest(FURNITURE):
            return not self.sureness and (self.is_linked or not self.is_named)
        is_menu = self.is_linked and (self.is_list or self.rivals > 2)
        return is_menu and bool(_ASIDE.search(" ".join(self.surroundings[:6])))

    @cached_property
    def worth(self) -> float:
        """How much a reader would want it, wherever on the page it is."""
        place = self.route.place
        score = 2 * self.fill + 0.5 * min(2 * self.variety, 1) + min(4 * self.in_title, 1.5)
        if self.sureness:
            score += (0.7 + 0.4 * self.sureness) if self.is_first else 0.3
            score -= 1.2 * (self.survey.twin_count(place) > 2 and not place.section)
            score -= 0.5 * bool(place.turn) + 1.0 * (place.side == "below" and self.is_list)
        else:
            score += 0.9 * self.is_named + 0.3 * (self.rivals == 0) - 0.7 * (self.rivals > 6)
        score += 2.0 * bool(self.holders[0].closest("h1")) - 0.1 * abs(self.route.index or 0)
        shape = shape_of(self.firsts[0].text)
        score += 0.5 * (self.sameness > 0.6 and "9" in shape and len(shape) > 1)
        score -= 0.8 * bool(_ASIDE.search(" ".join(self.surroundings[:5])))
        return score - 0.4 * (self.length > 200) - 0.7 * (not self.is_text)

    @property
    def is_prominent(self) -> bool:
        """Whether it is a heading, or a label's own value."""
        is_headline = self.in_title > 0.1 or is_heading(self.holders[0])
        is_labelled = self.sureness > 0 and self.is_first
        return self.worth > 2.5 and not self.is_list and (is_headline or is_labelled)

    @cached_property
    def title_evidence(self) -> float:
        """How likely it is to be the name of what the page, or the record, is about."""
        holder = self.holders[0]
        if self.surroundings[-1] == ":scope":
            is_name = self.is_text and not self.sureness and not self.is_list
            weight = 0.5 * is_heading(holder) + 0.3 * self.is_linked + min(self.length, 30) / 150
            return is_name * weight * self.fill * (0.5 + self.variety / 2)
        heading = 1.0 if holder.closest("h1") else 0.3 * is_heading(holder)
        return (self.in_title + heading * self.fill) * (0.5 + self.variety / 2)

    @cached_property
    def name(self) -> str:
        """Its label, else its heading, `itemprop` or class."""
        place, holder = self.route.place, self.holders[0]
        if self.sureness or place.side == "in":
            label = place.label.replace("#", "").replace("()", "").strip() or place.label
            return f"{place.section} {label}".strip()
        if not self.is_text:
            return "image"
        if holder.tag == "title":
            return "page title"
        if holder.closest("h1"):
            return "title"
        sheet, i = self.sheets[0], self.positions[0]
        if i > 0 and is_heading(parent_of(sheet.nodes[i - 1])) and not is_heading(holder):
            heading = sheet.texts[i - 1]
            if self.survey.is_usual(heading) and not parent_of(sheet.nodes[i - 1]).closest("h1"):
                return term_of(heading)
        element = holder
        for step in self.surroundings[:4]:
            if step in (":scope", "html", "body"):
                break
            names = (*lasting_names(element.attr("class")), *lasting_names(element.attr("id")))
            telling = [name for name in names if name in step and not _STYLING.fullmatch(name)]
            if name := element.attr("itemprop") or next(iter(telling), ""):
                return name
            if is_heading(element):
                return "title" if self.surroundings[-1] == ":scope" else "heading"
            element = parent_of(element)
        return "title" if self.title_evidence > 0.3 else "text"


def useful_columns(columns: list[Column], limit: int | None) -> list[Column]:
    """The columns to show, each once: the title, the labelled fields, and then the rest."""
    columns = _without_duplicates([column for column in columns if not column.is_clutter])
    if not columns:
        return []
    title = max(columns, key=lambda column: column.title_evidence)
    # A page's own facts follow its title, and what is said of other things comes later.
    by_place = sorted(columns, key=lambda column: _offset(column, title))
    start = by_place.index(title)
    merit = {
        column: column.worth + 2 * exp(-abs(i - start) / (25 if i >= start else 12))
        for i, column in enumerate(by_place)
    }
    chosen = set(sorted(columns, key=lambda column: -merit[column])[:limit])

    def tier(column: Column) -> int:
        if column is title and title.title_evidence > 0.3:
            return 0
        if column.worth < 2.5 or column.holders[0].tag == "title":
            return 3
        return 1 if column.sureness and column.is_first else 2

    return sorted((column for column in by_place if column in chosen), key=tier)


def _offset(column: Column, title: Column) -> float:
    starts = dict(zip(title.sheets, title.positions, strict=True))
    pairs = zip(column.sheets, column.positions, strict=True)
    usual = median(title.positions)
    return median(i - starts.get(sheet, usual) if i >= 0 else 20 for sheet, i in pairs)


def _without_duplicates(columns: list[Column]) -> list[Column]:
    kept: list[tuple[Column, list[tuple[str, ...]]]] = []

    def rank(column: Column) -> tuple[float, ...]:
        return column.fill, column.is_list, column.worth

    for column in sorted(columns, key=rank, reverse=True):
        values = [tuple(letters(text[:300]) for text in texts) for texts in column.values]
        if not any(_repeats(column, values, *other) for other in kept):
            kept.append((column, values))
    return [column for column, _ in kept]


def _repeats(
    column: Column, values: list[tuple[str, ...]], other: Column, others: list[tuple[str, ...]]
) -> bool:
    """Whether `column` tells nothing that `other` does not."""
    pairs = [(own, theirs) for own, theirs in zip(values, others, strict=True) if own]
    if not all(theirs for _, theirs in pairs):
        return False
    is_labelled = column.sureness and column.is_first
    if is_labelled and column.route.place != other.route.place and column.name != other.name:
        # Two labels are two fields, even if they have agreed so far.
        is_title = other.name == "title" and column.fill == other.fill
        return is_title and all(own == theirs for own, theirs in pairs)
    if all(own == theirs[: len(own)] for own, theirs in pairs):
        return True
    if (
        other.is_list
        and column.firsts[0] in other.items[other.values.index(next(filter(None, other.values)))]
    ):
        return True
    # The same value within fixed words, as in "Reviews of <title>".
    frames = {own[0].replace(theirs[0], "\0") for own, theirs in pairs}
    is_framed = len(frames) == 1 and "\0" in frames.pop() and len(pairs) > 2 and other.length > 3
    return is_framed and not is_labelled and not column.holders[0].closest("h1,title")
