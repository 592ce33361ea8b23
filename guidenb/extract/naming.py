"""Values that have no label, but whose markup or form gives them a name that a person would."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import islice

from guidenb.extract.label_signs import MARKED
from guidenb.extract.places import Place, select
from guidenb.extract.routes import Route, items_at
from guidenb.extract.sheet import Sheet, parent_of, shape_of
from guidenb.extract.survey import Survey
from guidenb.items.cues import FIELD_WORDS
from guidenb.items.label_text import label_key
from guidenb.items.lines import common_ancestor
from guidenb.pages.parsing import Element, Node

_PROPOSING = 4  # Sheets.
_LEVELS = 3  # How many elements up from a string its name may be.
_LONGEST = 120
_TAG_LINKS = {
    "category": "[rel~=tag][href*=categor]",
    "tags": "[rel~=tag][href*=tag]:not([href*=categor])",
}
_WORD = re.compile(r"[A-Z]?[a-z]+")
_PHONE = re.compile(r"\+?(?:\(?\d{1,4}\)?[-./ ]{1,2}){2,4}\d{3,4}")
_STYLE_WORDS = {"text", "font", "bg", "background", "border", "line", "theme", "has", "is", "full"}
_STYLES = {"size", "color", "weight", "height"}  # Before another word, as in "size-small".
_UNIT = re.compile(r"[^\W\d_]{3,15}(?: [^\W\d_]{2,8})?")
_COUNT = re.compile(r"#\s?([^\W\d_]{3,12}(?: [^\W\d_]{2,8})?)")


def named_routes(survey: Survey, used: Collection[Node]) -> Iterator[tuple[str, Route]]:
    """A name and a route for each such value that varies, other than the strings in `used`."""
    found: dict[Route, str] = {}
    for sheet in survey.sheets[:_PROPOSING]:
        for i, (node, text) in enumerate(zip(sheet.nodes, sheet.texts, strict=True)):
            if (
                len(text) > _LONGEST
                or node in used
                or i in survey.sureness[sheet]
                or survey.is_fixed(text)
            ):
                continue
            count = _COUNT.fullmatch(label_key(text))
            if (name := _name_of_form(text)) and not parent_of(node).closest("code, pre"):
                selector = survey.selectors.context(sheet, parent_of(node))
                found[Route(Place(selector=selector), shape=shape_of(text))] = name
            elif count and (place := survey.count_place(sheet, i)):
                if survey.twin_count(place) == 1:
                    found[Route(place)] = _name_in(None, parent_of(node).attr("class")) or count[1]
            elif place := _place_before_unit(survey, sheet, i):
                found[Route(place)] = place.label
            else:
                found.update(_by_markup(survey, sheet, node))
        found.update(_tag_links(survey, sheet))
    return ((name, route) for route, name in found.items())


def _tag_links(survey: Survey, sheet: Sheet) -> Iterator[tuple[Route, str]]:
    """Blogs and shops mark the links to an item's tags and categories with `rel`."""
    for name, own in _TAG_LINKS.items():
        if link := sheet.root.select_one(f"a{own}:not(h1 a, h2 a, h3 a)"):
            yield Route(Place(selector=survey.selectors.context(sheet, link) + own), nth=None), name


def _place_before_unit(survey: Survey, sheet: Sheet, i: int) -> Place | None:
    """The place of a value that its name follows, as in `<b>12</b> replies`."""
    is_number = shape_of(sheet.texts[i]) in ("9", "9a", "9%", "9+") and len(sheet.texts[i]) < 16
    if i + 1 == len(sheet.texts) or not (is_number or survey.sureness[sheet].get(i + 1) == MARKED):
        return None
    unit, both = sheet.texts[i + 1], common_ancestor(*sheet.nodes[i : i + 2])
    if len(sheet.extent(both)) > 2 or not survey.is_usual(unit) or not _UNIT.fullmatch(unit):
        return None
    place = survey.anchor(sheet, i + 1, "previous")
    return place if place and survey.twin_count(place) == 1 else None


def _name_of_form(text: str) -> str | None:
    if _PHONE.fullmatch(text) and sum(map(str.isdigit, text)) > 8:
        return "phone"
    return {"www": "website" * text.startswith(("www.", "http")), "a@a": "email"}.get(
        shape_of(text)
    )


def _by_markup(survey: Survey, sheet: Sheet, node: Node) -> Iterator[tuple[Route, str]]:
    for element in islice(node.ancestors, _LEVELS):
        if not isinstance(element, Element) or element == sheet.root:
            return
        if name := _name_in(element.attr("itemprop"), element.attr("class"), element.attr("id")):
            place = Place(selector=survey.selectors.context(sheet, element))
            sizes = Counter(len(select(other, place.selector)) for other in survey.sheets)
            if max(sizes) < 3 and len(element.text.strip()) < 3 * _LONGEST:
                links = items_at(sheet, Place(selector=f"{place.selector} a"), "text")
                is_list = len(links) > 1 and len(links) == len(list(element.stripped_strings))
                yield (
                    Route(place, "line", None)
                    if is_list and element.tag in ("ul", "ol")
                    else Route(place, "whole"),
                    name,
                )
            return


@lru_cache(maxsize=1 << 12)
def _name_in(itemprop: str | None, *names: str | None) -> str | None:
    """A schema.org property in words, or the usual name of a field that a class or id ends in."""
    if itemprop and itemprop not in (
        "name",
        "url",
        "description",
        "text",
        "value",
        "datePublished",
    ):
        return " ".join(_WORD.findall(itemprop)).lower()
    for name in " ".join(filter(None, names)).split():
        words: list[str] = [word.lower() for word in _WORD.findall(name)]
        named = () if _STYLE_WORDS.intersection(words) else reversed(words[-2:])
        word = next((word for word in named if word in FIELD_WORDS), None)
        if word and word not in _STYLES.intersection(words[:-1]):
            return word
    return None
