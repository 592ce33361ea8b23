"""A proposed field, with the evidence on whether it is steady and worth a column."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from statistics import fmean

from guidenb.extract.places import heading_of
from guidenb.extract.routes import Route, choices, read
from guidenb.extract.selectors import is_named
from guidenb.extract.sheet import (
    INLINE,
    SEPARATORS,
    Sheet,
    is_telling,
    letters,
    parent_of,
    shape_of,
    signature,
)
from guidenb.extract.survey import MARKED, Survey
from guidenb.pages.names import FURNITURE, lasting_names
from guidenb.pages.parsing import Element, Node, Text
from guidenb.terms.text import term_of

PROSE = 160  # Characters, past which several strings are one passage.

_BLANK = SEPARATORS + "\n\t\r\xa0"
_SENTENCE = re.compile(r"[。！？]$|^(\S+ ){7,}\S+[.!?]$")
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


def size_of(text: str) -> int:
    """A length that weighs a Japanese or Chinese character as the three letters it is worth."""
    return len(text) if text.isascii() else len(text) + 2 * sum(c > "\u2e7f" for c in text)


def _agreement(things: Iterable[object]) -> float:
    counts = Counter(things)
    return max(counts.values()) / counts.total()


def _has_own_line(sheet: Sheet, i: int) -> bool:
    """Whether no other string shares the `i`th one's line."""
    node: Node = sheet.nodes[i]
    while True:
        for siblings in (node.previous_siblings, node.next_siblings):
            for other in siblings:
                if isinstance(other, Element) and other.tag not in INLINE:
                    break
                if isinstance(other, Element | Text) and other.text.strip(_BLANK):
                    return False
        node = parent_of(node)
        if node.tag not in INLINE:
            return True


def _look(sheet: Sheet, i: int) -> tuple[str, str, str]:
    """The markup, the form and the rough kind of a string."""
    if not 0 <= i < len(sheet.nodes):
        return "", "", ""
    shape = shape_of(sheet.texts[i])
    kind = "9" * ("9" in shape) + "long" * (len(sheet.texts[i]) > 100)
    return signature(parent_of(sheet.nodes[i])), shape, kind


class Column:
    """What `route` finds on each of the survey's sheets. `sureness` is that of its label."""

    def __init__(self, survey: Survey, route: Route, sureness: int = 0) -> None:
        self.survey, self.route, self.sureness = survey, route, sureness
        self.items = [read(sheet, route) for sheet in survey.sheets]
        self.values = [tuple(item.text for item in items) for items in self.items]
        self.firsts = [items[0] for items in self.items if items]
        self.sheets = [s for s, items in zip(survey.sheets, self.items, strict=True) if items]
        self.fill = len(self.firsts) / survey.size
        self.is_list = route.nth is None
        self.is_passage = self.is_list and route.take == "whole" and not route.place.side
        if self.is_passage:
            self.values = [(" ".join(texts),) if texts else () for texts in self.values]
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
        return self.is_list or not (route.nth or route.holder or route.shape)

    @cached_property
    def length(self) -> float:
        return fmean(size_of(item.text) for item in self.firsts)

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

    @cached_property
    def is_formed(self) -> bool:
        """Whether its values share a telling form, as prices or phone numbers do."""
        shape = Counter(shape_of(item.text) for item in self.firsts).most_common(1)[0][0]
        return self.sameness > 0.6 and is_telling(shape) and shape != "9"

    @property
    def stands_out(self) -> bool:
        """Whether it is a field in its own right, though it stands within a passage."""
        if self.length < PROSE and (self.is_named or self.in_title > 0.1):
            return True
        if fmean(bool(_SENTENCE.search(item.text)) for item in self.firsts) > 0.5:
            return False
        pairs = zip(self.sheets, self.positions, strict=True)
        own_line = fmean(_has_own_line(sheet, i) for sheet, i in pairs) > 0.7
        return self.is_formed or (self.length < 100 and self.fill > 0.7 and own_line)

    @cached_property
    def steadiness(self) -> float:
        """How likely it is that the route finds the same field on every page."""
        route, place = self.route, self.route.place
        spots = list(zip(self.sheets, self.positions, strict=True))
        looks = [[_look(sheet, i + step) for sheet, i in spots] for step in (-1, 0, 1)]
        before, own, after = (fmean(map(_agreement, zip(*look, strict=True))) for look in looks)
        score = 2 * self.fill + 1.4 * own + 0.5 * (before + after) + min(3 * self.in_title, 0.6)
        if self.sureness and self.is_first:
            return score + 4 * self.sureness + self.is_list + 0.5 * (route.take != "text")
        if place.side in ("next", "previous"):
            return score - 0.1
        score += 0.6 * self.is_named + 0.3 * (self.rivals == 0) + 0.4 * (place.side == "in")
        score += 0.2 * self.sureness - 0.02 * abs(route.nth or 0) - 0.05 * bool(route.shape)
        score -= min(0.04 * place.selector.count(":nth"), 0.16) + min(0.02 * self.rivals, 0.2)
        score -= 0.02 * (route.take == "whole")
        score += 1.0 * self.is_passage + 0.7 * self._is_emphasised
        # A second step keeps out look-alikes elsewhere; more steps only break sooner.
        return score - 0.002 * abs(place.selector.replace(" > ", " ").count(" ") - 1)

    @property
    def _is_emphasised(self) -> bool:
        """Whether it is a whole element that only bold or italics divide into strings."""
        if self.route.take != "whole" or self.is_list or self.route.place.side:
            return False
        phrases = Column(self.survey, self.route._replace(take="phrase"))
        return phrases.items == self.items and any(i.first != i.last for i in self.firsts)

    @cached_property
    def is_aside(self) -> bool:
        return bool(_ASIDE.search(self._own_steps(5)))

    @cached_property
    def is_chance(self) -> bool:
        """Whether it is one of a run of like things, which only a count tells from the others."""
        route = self.route
        if self.is_list or self.is_named or (self.sureness and self.is_first):
            return False
        if self.is_formed and self.fill >= 0.4:
            return False
        chains = map(self.survey.selectors.chain, self.sheets, self.holders)
        if route.nth and _agreement(chain[-3:] for chain in chains) < 0.7:
            return True
        is_counted = route.nth or re.search(r"type\((?!1\))", route.place.selector)
        is_wordy = self.length > 100 or (self.is_linked and self.rivals > 4)
        return self.fill < 0.6 or bool(is_counted and is_wordy)

    @cached_property
    def variety(self) -> float:
        return len(set(self.values) - {()}) / len(self.firsts)

    @cached_property
    def in_title(self) -> float:
        """The share of the page's title that it makes up."""
        shares = []
        for sheet, item in zip(self.sheets, self.firsts, strict=True):
            title, text = sheet.title, letters(item.text[:300])
            shares.append(len(text) / len(title) if len(text) > 2 and text in title else 0.0)
        return 0.0 if self.holders[0].tag == "title" else fmean(shares) * self.fill

    @cached_property
    def surroundings(self) -> list[str]:
        """The steps down to it, nearest first."""
        return list(self.survey.selectors.chain(self.sheets[0], self.holders[0]))[::-1]

    def _own_steps(self, count: int) -> str:
        """The nearest steps, less those to the page's headline: a whole page may be an "ad"."""
        return " ".join(s for s in self.surroundings[:count] if s not in self.survey.spine)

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
        if _ADVERT.search(f"{self._own_steps(4)} {target}"):
            return True
        if "crumb" in " ".join(self.surroundings[:5]).lower():
            return False
        if self.surroundings[-1] != ":scope" and self.holders[0].closest(FURNITURE):
            return not self.sureness and (self.is_linked or not self.is_named)
        is_menu = self.is_linked and (self.is_list or self.rivals > 2)
        return is_menu and bool(_ASIDE.search(self._own_steps(6)))

    @cached_property
    def worth(self) -> float:
        """How much a reader would want it, wherever on the page it is."""
        place = self.route.place
        score = 2 * self.fill + min(4 * self.in_title, 1.5) + 0.6 * self.is_formed
        score += 0.5 * min(2 * self.variety, 1) - 0.7 * (not self.is_text)
        if self.sureness:
            score += (0.7 + 0.4 * self.sureness) if self.is_first else 0.3
            score -= 1.3 * self.survey.is_on_records(place) + 0.7 * bool(place.turn)
            score -= 1.0 * (place.side == "below" and self.is_list)
        else:
            score += 0.9 * self.is_named + 0.3 * (self.rivals == 0) - 0.7 * (self.rivals > 6)
            score -= 0.8 * (self.is_linked and ("li:nth" in place.selector or self.rivals > 3))
            score -= 0.8 * (_agreement(filter(None, self.values)) > 0.75 and self.survey.size > 1)
        score += 2.0 * bool(self.holders[0].closest("h1")) - 0.1 * abs(self.route.nth or 0)
        return score - 0.8 * self.is_aside - 0.4 * (self.length > 200)

    @property
    def is_prominent(self) -> bool:
        """Whether it is a heading, or a label's own value."""
        is_headline = self.in_title > 0.1 or bool(heading_of(self.holders[0]))
        is_labelled = self.sureness > 0 and self.is_first
        return self.worth > 2.5 and not self.is_list and (is_headline or is_labelled)

    @cached_property
    def title_evidence(self) -> float:
        """How likely it is to be the name of what the page, or the record, is about."""
        holder = self.holders[0]
        if self.surroundings[-1] == ":scope":
            is_name = self.is_text and not self.sureness and not self.is_list
            weight = (
                0.5 * bool(heading_of(holder)) + 0.3 * self.is_linked + min(self.length, 30) / 150
            )
            return is_name * weight * self.fill * (0.5 + self.variety / 2)
        heading = 1.5 if holder.closest("h1") else 0.3 * bool(heading_of(holder))
        return (self.in_title + heading * self.fill) * (0.5 + self.variety / 2)

    @cached_property
    def name(self) -> str:
        """Its label, else its heading, `itemprop` or class."""
        place, holder = self.route.place, self.holders[0]
        if self.sureness or place.side == "in":
            label = (
                place.label.replace("#", "").replace("(...)", "").replace("()", "").strip(" (")
                or place.label
            )
            return f"{place.section} {label}".strip()
        if not self.is_text:
            return "image"
        if holder.tag == "title":
            return "page title"
        if holder.closest("h1"):
            return "title"
        sheet, i = self.sheets[0], self.positions[0]
        if i > 0 and heading_of(parent_of(sheet.nodes[i - 1])) and not heading_of(holder):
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
                return name.rpartition("__")[2] or name
            if heading_of(element):
                return "title" if self.surroundings[-1] == ":scope" else "heading"
            element = parent_of(element)
        return "title" if self.title_evidence > 0.3 else "text"
