"""Telling the terms that a text defines, as a manual's does, from the labels of an item's facts."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import median

from guidenb.extract.examples import LONG
from guidenb.extract.facts import LONGEST_FACT
from guidenb.extract.places import select
from guidenb.extract.sheet import Sheet, parent_of
from guidenb.extract.survey import Survey
from guidenb.extract.wanted import Chooser, Column
from guidenb.items.terms import GLOSSARY, is_index
from guidenb.pages.parsing import Element
from guidenb.pages.text import squash

_FEW = 3  # So many rare labels may be optional facts, and so many usual ones make a data sheet.
_TEXT = 10 * LONG  # A page with this much prose is a text, though no pattern finds all of it.
_SENTENCE = 30  # A shorter string may be found in the text by chance.


def markup_of_terms(possible: Sequence[Column], wanted: Sequence[Column]) -> set[str]:
    """The selectors of labels that are mostly unwanted."""
    found, kept = (
        Counter(column.place.selector for column in own if column.found and column.place.selector)
        for own in (possible, wanted)
    )
    return {selector for selector, count in found.items() if count > 2 * kept[selector] + 1}


def terms_in_texts(
    chooser: Chooser, possible: Sequence[Column], wanted: Sequence[Column]
) -> set[Column]:
    """The rare labels within the pages' texts, and after them if the pages have few facts."""
    sheets, size = chooser.survey.sheets, chooser.survey.size
    if size < 2 or chooser.has_prices or chooser.skipped or isinstance(sheets[0].root, Element):
        return set()  # A product's description holds its facts, and so does a record.
    usual = {c for c in possible if len(c.found) >= max(min(3, size), size / 2)}
    indexed = _index_entries(wanted, usual)
    is_fixed = chooser.survey.is_fixed
    prose = (
        sum(len(t) for t in s.texts if len(t) > LONGEST_FACT and not is_fixed(t)) for s in sheets
    )
    if median(map(len, chooser.bodies.values())) <= LONG and median(prose) < _TEXT:
        return indexed
    facts = [c.place.selector for c in wanted if c in usual and (c.is_fact or c.route.after)]
    extents = {sheet: _extent(sheet, text) for sheet, text in chooser.bodies.items()}

    def is_term(column: Column) -> bool:
        recurs = column.is_common and len(column.found) > 2
        if column.is_in_block or column.place.selector in facts or (recurs and column.is_of_rows):
            return False
        may_follow = len(facts) < _FEW and not (recurs and column.is_short)
        places = ((span.start, extents[sheet]) for sheet, span in column.spans.items())
        return any(at in text or (may_follow and at >= text.start) for at, text in places)

    # Two pages may be two versions of one text, and share all its terms.
    terms = {c for c in possible if (c not in usual or size == 2) and is_term(c)}
    return indexed | {c for c in terms if len(terms) > _FEW or not (c.has_colon or c.is_fact)}


def is_content(column: Column) -> bool:
    """Whether a label with no colon is a value of its own, such as a name that many pages share."""
    place, survey = column.place, column.survey
    if not column.label:
        return False
    if column.has_colon:  # One of many entries, which has the same value on every page.
        counts = (len(sheet.printing(place.label)) for sheet in column.found)
        return not column.varies and len(column.found) > 2 and median(counts) > _FEW + 1
    cell = parent_of(column.label).closest("td, th")
    if cell and cell.tag == "td" and cell.text.strip() == column.label.text.strip():
        return _opens_records(survey, place.selector)
    return False


def _opens_records(survey: Survey, selector: str) -> bool:
    """Whether a table's first cells are the kinds of its rows, or names before several values."""
    firsts, names = [], set()
    for sheet in survey.sheets:
        for cell in (holder.closest("td") for holder in select(sheet, selector)):
            cells = [e for e in parent_of(cell) if isinstance(e, Element)] if cell else []
            texts = [text for one in cells if (text := one.text.strip())]
            if len(texts) > 1 and cells[0] == cell:
                firsts.append((sheet, parent_of(parent_of(cells[0])), texts[0]))
                # A third cell with no number may be a unit, or the next label.
                if any(map(str.isdigit, "".join(texts[2:3]))) and not survey.is_usual(texts[0]):
                    names.add(texts[0])
    are_names = 2 * len(names) > len({text for *_, text in firsts})
    return are_names or 3 * len(set(firsts)) < 2 * len(firsts)


def _index_entries(wanted: Sequence[Column], usual: set[Column]) -> set[Column]:
    """The labels in each markup that is an index's, and has hardly any usual one."""
    families: dict[str, list[Column]] = defaultdict(list)
    for column in wanted:
        families[column.place.selector if column.place.label else ""].append(column)
    return {
        column
        for selector, own in families.items()
        if selector and GLOSSARY * len(usual.intersection(own)) < len(own)
        if is_index([next(iter(c.texts.values())) for c in own], (c.links > 0 for c in own))
        for column in own
    }


def _extent(sheet: Sheet, text: str) -> range:
    """The positions from the first to the last long string that is part of the sheet's `text`."""
    inside = [
        i
        for i, own in enumerate(sheet.texts)
        if len(own) > _SENTENCE and squash(own) in text and own not in sheet.texts[0]
    ]
    return range(inside[0], inside[-1] + 1) if inside else range(0)
