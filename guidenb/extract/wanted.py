"""Which of the possible labelled columns hold an item's own values."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from statistics import median

from guidenb.batch.rows import Row
from guidenb.blocks.hints import hint_bit
from guidenb.extract.examples import LONG
from guidenb.extract.facts import LONGEST_FACT
from guidenb.extract.label_signs import MARKED, RECURRING
from guidenb.extract.places import find_label, heading_of, select
from guidenb.extract.routes import Route, read
from guidenb.extract.sheet import INLINE, Sheet, colon_at, is_apart, letters, parent_of
from guidenb.extract.survey import Survey
from guidenb.extract.typed import parsed
from guidenb.items.columns import column_key
from guidenb.items.cues import DESCRIPTION, cues_in
from guidenb.items.label_text import SEPARATORS
from guidenb.pages.links import WEB
from guidenb.pages.parsing import Element, Node, Text
from guidenb.pages.text import squash

UNLABELLED = 0  # The sureness of a value that only its markup or its form names.

_NEVER = hint_bit("trail", "advert")  # A side bar may hold an item's facts, and these never.
_BADGE = "span:is([class*=badge], [class*=pill], [class*=chip], [class*=label])"
_JUMP = "a[href^='#']:not([href='#'])"
_CONTROLS = "select, button, textarea"
# Labels of the links that lead to other pages, or to the parts of this one.
_NAVIGATION = re.compile(
    r"(?:previous|prev|next|older|newer)(?: \w+){0,2}|(?:go to |on this )?pages?|you are here|up"
    r"|seiten?|ページ"
    r"|[前次]へ?|.{0,3}[前次]の.*|[上下]一[篇页条頁]|страницы"
    r"|(?:main )?menu|jump to|see also|share(?: this.*| on)?"
    r"|(?:table of )?contents|目次|(?:related|similar)(?: (?:post|article|product|item)s)?",
    re.IGNORECASE,
)
_SMALL_WORD = re.compile(r"an?|and|at|by|for|in|of|on|or|the|where|with", re.IGNORECASE)
_TALLY = re.compile(r"\(\d+\)")  # What follows a filter or a tag.
_SECTION = 8  # A value of more strings than this, with several links, is a part of the page.
_MENU = 12  # A value of more links than this is a menu.
_FAMILY = 3  # So many labels in one markup make it the markup of labels.
_COMPARED = 80  # The characters of a value that are sought in the body.


class Column:
    """A possible column, and what it finds on each sheet that has a value."""

    def __init__(self, name: str, route: Route, sureness: int, survey: Survey) -> None:
        self.name, self.route, self.place, self.sureness = name, route, route.place, sureness
        self.survey = survey
        self.found = {sheet: items for sheet in survey.sheets if (items := read(sheet, route))}
        self.texts = {s: " ".join(item.text for item in items) for s, items in self.found.items()}
        self.varies = len(set(self.texts.values())) > 1
        self.is_usual = len(self.found) >= max(min(2, survey.size), survey.size / 2)
        self.is_common = len(self.found) >= max(min(2, survey.size), survey.size / 4)

    @cached_property
    def starts(self) -> list[Node]:
        """The first node of each value."""
        return [items[0].first for items in self.found.values()]

    @cached_property
    def holder(self) -> Element:
        """The element that holds the first value."""
        first = self.starts[0]
        return first if isinstance(first, Element) else parent_of(first)

    @cached_property
    def labels(self) -> dict[Sheet, Node]:
        """The label's string on each sheet, if the value is beside it."""
        sheets = self.found if self.place.side in ("beside", "next", "previous") else ()
        return {s: s.nodes[i] for s in sheets if (i := find_label(s, self.place)) is not None}

    @property
    def label(self) -> Node | None:
        return next(iter(self.labels.values()), None)

    @property
    def has_colon(self) -> bool:
        return any(colon_at(s, s.position[label]) for s, label in [*self.labels.items()][:1])

    @property
    def are_links(self) -> list[bool]:
        """Whether each value ends in a link."""
        return [bool(parent_of(own[0].last).closest("a[href]")) for own in self.found.values()]

    @property
    def is_short(self) -> bool:
        return median(map(len, self.texts.values())) < LONG

    @property
    def is_in_paragraph(self) -> bool:
        """Whether the label and the value are one string of a paragraph."""
        return self.label == self.starts[0] and self.holder.closest("p") is not None

    @property
    def is_in_block(self) -> bool:
        return not self.survey.facts.isdisjoint(self.labels.values())

    @property
    def is_of_rows(self) -> bool:
        """Whether the label is a header above several cells."""
        return self.place.side == "below" and self.route.nth is None

    @property
    def is_fact(self) -> bool:
        """Whether the values are short ones in a table or block of facts, and not a glossary's."""
        is_short = median(map(len, self.texts.values())) < LONGEST_FACT
        is_set_out = self.is_in_block or bool(self.holder.closest("td, dd"))
        return is_short and not self.is_of_rows and is_set_out

    @cached_property
    def spans(self) -> dict[Sheet, range]:
        """The positions of each value's strings."""
        return {
            s: range(s.position.get(items[0].first, 0), s.position.get(items[-1].last, -1) + 1)
            for s, items in self.found.items()
        }

    @cached_property
    def links(self) -> float:
        """How many of a value's strings are links, on a typical sheet."""
        return median(
            sum(bool(parent_of(sheet.nodes[i]).closest("a[href]")) for i in span)
            for sheet, span in self.spans.items()
        )

    def holds(self, other: "Column") -> bool:
        """Whether the other's label is within this one's value, wherever it is printed."""
        return (
            bool(other.labels)
            and not self.is_of_rows
            and all(
                sheet.position[label] in self.spans.get(sheet, ())
                and label != self.labels.get(sheet)
                for sheet, label in other.labels.items()
            )
        )


class Chooser:
    """Judges the columns of a survey's sheets, whose standard values are `rows`.

    `spine` has the elements that hold a sheet's headline, and nothing inside `skipped` is a value.
    """

    def __init__(
        self,
        survey: Survey,
        rows: Mapping[Sheet, Row],
        spine: Collection[Node],
        skipped: Collection[Node],
    ) -> None:
        self.survey, self.spine, self.skipped = survey, spine, skipped
        self.standard = {
            s: {letters(v) for v in row.values() if isinstance(v, str)} for s, row in rows.items()
        }
        self.prices = {sheet: str(row.get("price")) for sheet, row in rows.items()}
        self.bodies = {sheet: squash(str(row.get("text") or "")) for sheet, row in rows.items()}
        self.has_prices = any(row.get("price") for row in rows.values())
        self.taken = {column_key(name) for row in rows.values() for name in row}

    def labelled(self, columns: Sequence[Column]) -> list[Column]:
        """The wanted ones of the columns that have labels."""
        # A label with no colon is as good as one with, if the two are set alike.
        marked = {column.place.selector for column in columns if column.sureness == MARKED}
        counts = Counter(column.place.selector for column in columns if not column.place.alike)
        marked |= {selector for selector, count in counts.items() if count >= _FAMILY}
        wanted = [c for c in columns if self.is_wanted(c, c.place.selector in marked)]
        # A lone string that is set like its value, and that many pages lack, is a name.
        alike = Counter(column.place.selector for column in wanted if column.place.alike)
        wanted = [c for c in wanted if alike[c.place.selector] > 1 or not _may_be_name(c)]
        facts = {n for c in wanted if c.has_colon or c.is_fact for n in c.labels.values()}
        wanted = [column for column in wanted if not _is_section(column, facts)]
        # In "Type: Sealed (rules)", "Sealed" starts a value, and is no label.
        owners = {
            node: column for column in wanted if not column.is_of_rows for node in column.starts
        }
        pairs = ((column, column.label and owners.get(column.label)) for column in wanted)
        wanted = [c for c, own in pairs if not own or own is c or own.sureness < c.sureness]
        # Nor is "USA" in "Runtime: 154 min | USA: 168 min".
        short = [c for c in wanted if c.sureness == MARKED and c.is_usual and c.is_short]
        return [c for c in wanted if c.is_usual or not any(own.holds(c) for own in short)]

    def is_wanted(self, column: Column, is_like_marked: bool = False) -> bool:
        count, size = len(column.texts), self.survey.size
        if not any(map(str.isalnum, "".join(column.texts.values()))):
            return False
        is_aside = is_apart(_beyond_row(column.holder), self.spine)
        if "[rel" in column.place.selector:  # An entry's footer holds its tags.
            return column.varies and not self.skipped and not self._repeats_standard(column)
        if self._is_furniture(column, is_aside):
            return False
        # A listing's own labels are few and plain. Its filters and advice have many others.
        if self.skipped and (is_aside or not (column.has_colon or column.is_usual)):
            return False
        body = sum(len(self.bodies[sheet]) for sheet in column.texts)
        width = sum(map(len, column.texts.values()))
        if DESCRIPTION.fullmatch(column.name) and 0 < 2 * body < width:
            return True  # The `text` is a summary, which some pages repeat as their description.
        is_sure = column.sureness == MARKED or (column.sureness and column.is_fact)
        if not is_sure and self._repeats_standard(column):
            return False
        is_in_body = self.is_in_body(column)
        is_fixed = not column.varies and count > 2
        if is_fixed and column.sureness != MARKED and not column.holder.closest("td"):
            return False  # Two strings that go together, and neither is a value.
        if column.sureness == MARKED or (is_like_marked and not is_in_body and not is_aside):
            # In running text or in the comments, a colon seldom marks a field unless it recurs.
            is_usual = column.is_fact or count >= max(size / 4, 2 * is_in_body)
            return (is_usual and column.varies) if is_aside else (is_usual or not is_in_body)
        if column.sureness and column.holder.closest("td") and not is_aside:
            return not is_in_body or (count > 1 and column.is_fact)
        if is_aside or is_in_body or _runs_on(column):
            return False
        return column.is_usual and (column.varies or size == 1)

    def is_panel_wanted(self, column: Column) -> bool:
        """Whether a tab's panel is the item's own, and neither its `text`, reviews nor a menu."""
        return not (
            self.skipped
            or column.links > 2
            or is_apart(column.holder, self.spine)
            or not {"related", "comment"}.isdisjoint(cues_in(column.name))
            or self._is_furniture(column, is_aside=False)
            or self._repeats_standard(column)
            or self.is_in_body(column)
        )

    def _is_furniture(self, column: Column, is_aside: bool) -> bool:
        holder, label = column.holder, column.label
        is_marked = column.sureness == MARKED
        sheet, span = next(iter(column.spans.items()))
        fixed = sum(self.survey.is_fixed(sheet.texts[i]) for i in span)
        is_fixed = fixed > 1 or self.survey.is_fixed(column.starts[0].text.strip())
        is_menu = (
            (is_aside and not column.is_in_block)
            or (is_fixed and not is_marked)
            or (fixed > 2 and not holder.closest("td, dd"))
        )
        return bool(
            _is_of_control(sheet, holder)
            or (label and _is_of_control(sheet, parent_of(label)))
            or self._is_in_message_form(sheet, holder)
            or (column.links and _leads_away(column))
            or (not column.has_colon and _is_loose(column))
            or any(n in self.skipped for start in column.starts[:3] for n in start.ancestors)
            or is_apart(holder, self.spine, _NEVER)
            or (holder.closest("h1") and not is_marked)  # A badge before the title, as "Sold" is.
            or (all(column.are_links) and is_menu and not column.has_colon)
            or (column.is_of_rows and is_aside)  # A calendar.
            or (column.place.side == "below" and _is_pager(column))
            or (column.route.take == "address" and not (column.varies and is_marked))
            or _is_switch(column)
            or (not column.has_colon and all(map(_TALLY.fullmatch, column.texts.values())))
        )

    def _is_in_message_form(self, sheet: Sheet, holder: Element) -> bool:
        """Whether an element is in a form for a review or the like. Some forms wrap a page."""
        form = holder.closest("form")
        if not form or form in self.spine or not form.select_one("textarea"):
            return False
        return 2 * len(sheet.extent(form)) < len(sheet.texts)

    def _repeats_standard(self, column: Column) -> bool:
        if not column.sureness and column_key(column.name) in self.taken:
            return True
        inner = (s.nodes[i] for s, span in column.spans.items() for i in span[1:])
        if not column.sureness and not self.survey.facts.isdisjoint(inner):
            return True  # It is a box round other columns.
        hosts = {text.split("/")[2] for text in column.texts.values() if WEB.match(text)}
        if column.name == "website" and len(hosts) == 1 < len(column.texts):
            return True  # It is the page's own address.
        same = sum(
            letters(text) in self.standard[sheet]
            or (not column.sureness and parsed(text, "price", "") == [self.prices[sheet]])
            for sheet, text in column.texts.items()
        )
        return 2 * same > len(column.texts)

    def is_in_body(self, column: Column) -> bool:
        """Whether most values are part of `text`, hold all of it, or are prose that it missed."""
        is_prose = column.route.nth == 0 and not column.is_short and column.holder.closest("p, li")
        if is_prose and not column.is_usual:
            return True
        inside = 0
        for sheet, items in column.found.items():
            value, body = squash(items[0].text), self.bodies[sheet]
            holds_body = len(body) > _COMPARED and body[:_COMPARED] in value
            if len(value) < 4 and sheet in column.labels:  # It would be found by chance.
                value = squash(column.labels[sheet].text)
            inside += holds_body or (len(value) > 3 and value[:_COMPARED] in body)
        return 2 * inside > len(column.found)


def _may_be_name(column: Column) -> bool:
    is_optional = 4 * len(column.found) < 3 * column.survey.size
    is_plain = column.sureness != MARKED and not column.holder.closest("td, li")
    return column.place.alike and is_optional and is_plain


def _is_section(column: Column, labels: Collection[Node]) -> bool:
    """Whether the label is a heading over others of the `labels`, which have their own columns."""
    if not column.label or (column.sureness == MARKED and not heading_of(parent_of(column.label))):
        return False
    inner = [
        start
        for sheet, start in zip(column.found, column.starts, strict=True)
        if start in labels and start != column.labels.get(sheet)
    ]
    return 2 * len(inner) > len(column.found)


def _leads_away(column: Column) -> bool:
    """Whether a value with links is a pager, a menu, or a section of related items."""
    if _NAVIGATION.fullmatch(column.name) or _NAVIGATION.fullmatch(column.starts[0].text.strip()):
        return True
    survey, label = column.survey, column.label
    is_title = label and (heading_of(parent_of(label)) or column.links > 2)
    is_related = is_title and "related" in cues_in(column.name)
    spans = (span for span in column.spans.values() if len(span) > 1)
    is_contents = any(spans) and all(parent_of(node).closest(_JUMP) for node in column.starts)
    is_optional = len(column.found) < survey.size and not column.varies
    is_button = is_optional and all(map(survey.is_fixed, column.texts.values()))
    is_menu = column.route.nth == 0 and column.links > _MENU
    return bool(is_related or is_contents or is_button or is_menu) and not column.has_colon


def _is_loose(column: Column) -> bool:
    """Whether a word in a sentence, a link among its like or a heading only seems to be a label."""
    first, *others = column.name.split() or [""]
    is_wording = _SMALL_WORD.fullmatch(first) and (not others or first.islower())
    if is_wording and (column.sureness == RECURRING or not column.holder.closest("td, dd")):
        return True
    if column.place.alike and column.label and parent_of(column.label).matches(_BADGE):
        return True
    if column.place.side not in ("", "beside") or column.holder.closest("td, dd"):
        return False
    is_link = column.label is not None and parent_of(column.label).closest("a[href]") is not None
    is_long = column.route.nth == 0 and median(map(len, column.spans.values())) > _SECTION
    return bool(
        (is_link and column.place.alike)
        or (column.label and _is_within_line(column.label) and not column.is_in_block)
        or (is_long and column.links > 2)
    )


def _is_within_line(label: Node) -> bool:
    """Whether a string is a marked word with plain text on both sides of it."""
    holder = parent_of(label)
    sides = holder.previous_sibling, holder.next_sibling
    return holder.tag in INLINE and all(
        type(s) is Text and s.data.strip().strip(SEPARATORS) for s in sides
    )


def _is_of_control(sheet: Sheet, holder: Element) -> bool:
    """Whether an element is in a control, or in a `<label>` for anything but printed text."""
    if label := holder.closest("label[for]"):
        targets = [e for e in select(sheet, "[id]") if e.attr("id") == label.attr("for")]
        return not targets or targets[0].matches(f"input, {_CONTROLS}")
    return holder.closest(_CONTROLS) is not None


def _beyond_row(holder: Element) -> Element:
    """A row of facts is often named after its field, so a class such as "brand" is no hint."""
    row = holder.closest("tr")
    return parent_of(row) if row and len(row.select("td, th")) == 2 else holder


def _is_switch(column: Column) -> bool:
    """Whether the value is a choice of links that reload the page, as "View as: Grid List" is."""
    for sheet, span in column.spans.items():
        links = [parent_of(sheet.nodes[i]).closest("a[href*='?']") for i in span]
        # The present choice is no link.
        if links.count(None) == 1 < len(links) < 5 and all(
            column.survey.is_usual(sheet.texts[i]) for i in span
        ):
            return True
    return False


def _is_pager(column: Column) -> bool:
    """Whether the header is a link above one cell, as "Next" is above the next page's title."""
    sheet = next(iter(column.found))
    header = parent_of(sheet.nodes[find_label(sheet, column.place) or 0])
    return column.route.nth == 0 and header.closest("a[href]") is not None


def _runs_on(column: Column) -> bool:
    """Whether the label is words that run on into a link, as in "Read the <a>review</a>"."""
    label, holder = column.label, column.holder
    return label is not None and holder.tag == "a" and parent_of(label) in holder.ancestors
