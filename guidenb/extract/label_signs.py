"""Which of a template's strings are labels, and how sure that is."""

import re
from collections import defaultdict

from guidenb.extract.comparison import MAX_LABEL, Comparison, first_string
from guidenb.extract.facts import labels_in_blocks, labels_under_values
from guidenb.extract.places import Place, beside, heading_of, neighbour
from guidenb.extract.sheet import INLINE, Sheet, are_alike, colon_at, parent_of, signature
from guidenb.items.label_text import COLONS, after_label, label_key
from guidenb.items.lines import common_ancestor
from guidenb.items.terms import CODE
from guidenb.pages.parsing import Element, Node, Text

# How sure it is that a string is a label: by its colon or markup, or only by recurring.
MARKED, RECURRING = 2, 1

Sureness = dict[Sheet, dict[int, int]]  # By sheet, and by the position of the label.

_FAMILY = 2  # So many labels in one markup make it the markup of labels.
_LABEL_TAGS = {"h4", "h5", "h6"}  # Larger headings and bold type have many other uses.
_NO_LABEL = f"a:not(th > a, td:first-child > a), option, button, h1, {CODE}"
_LABEL_CLASS = re.compile(r"label|lbl|key\b|caption|term\b", re.IGNORECASE)


def find_labels(pages: Comparison) -> tuple[Sureness, set[Node], set[Node]]:
    """All the labels, those in blocks of short values, and those that follow their values."""
    sureness = {sheet: _labels(pages, sheet) for sheet in pages.sheets}
    _add_optional_labels(pages, sureness)
    facts, closing = set[Node](), set[Node]()
    usual = {
        sheet: {i for i in labels if pages.size == 1 or pages.is_usual(sheet.texts[i])}
        for sheet, labels in sureness.items()
    }
    for sheet, in_blocks in labels_in_blocks(usual).items():
        labels = sureness[sheet]
        for i in sorted(in_blocks):
            if i in labels or not parent_of(sheet.nodes[i]).closest(_NO_LABEL):
                labels[i] = MARKED
                facts.add(sheet.nodes[i])
        for i in labels_under_values(sheet, pages.pages_with_text, max(3, pages.size / 2)):
            if not parent_of(sheet.nodes[i]).closest(_NO_LABEL):
                labels.pop(i - 1, None)
                labels[i] = MARKED
                facts.add(sheet.nodes[i])
                closing.add(sheet.nodes[i])
        sheet.stops = {sheet.nodes[i] for i in labels}
    return sureness, facts, closing


def _labels(pages: Comparison, sheet: Sheet) -> dict[int, int]:
    labels: dict[int, int] = {}
    has_code = sheet.root.select_one(CODE) or (
        type(sheet.root) is Element and sheet.root.closest(CODE)
    )
    for i, text in enumerate(sheet.texts):
        key = label_key(text)
        if not 0 < len(key) <= MAX_LABEL:
            continue
        holder = parent_of(sheet.nodes[i])
        recurs = pages.pages_with_key[key] >= min(2, pages.size) or pages.has_passing_note(key)
        if holder.tag in ("title", "option", "button") or (has_code and holder.closest(CODE)):
            continue
        if after_label(text):
            if recurs and _opens_its_string(pages, sheet, i, holder):
                labels[i] = MARKED
        elif i - 1 in labels and _is_second_of_two(sheet, i):
            continue  # Forms set the value in a `<label>` too.
        elif is_marked_up(sheet, i):
            # A link in a `<dt>` is more often a name, unless most sheets have it.
            is_name = holder.closest("a") and not text.endswith(COLONS) and pages.size > 1
            if pages.is_usual(text) if is_name else recurs or pages.size < 10:
                labels[i] = MARKED
        elif recurs and _stands_as_label(pages, sheet, i, holder, labels):
            labels[i] = RECURRING
    return labels


def _add_optional_labels(pages: Comparison, sureness: Sureness) -> None:
    """Add the recurring strings that are marked up as several labels are, and no value is."""
    keys: dict[str, set[str]] = defaultdict(set)
    for sheet, labels in sureness.items():
        for i in labels:
            keys[_setting(sheet, i)].add(label_key(sheet.texts[i]))
    settings = {setting for setting, own in keys.items() if len(own) >= _FAMILY}
    settings = {setting for setting in settings if setting.partition(".")[0] in _LABEL_TAGS}
    for sheet, labels in sureness.items() if settings else ():
        for i, (node, text) in enumerate(zip(sheet.nodes[:-1], sheet.texts, strict=False)):
            if (
                i not in labels
                and parent_of(node).tag in _LABEL_TAGS
                and pages.pages_with_text[text] > 1
                and len(text) <= MAX_LABEL
                and _setting(sheet, i) in settings
                and _setting(sheet, i + 1) not in settings
            ):
                labels[i] = RECURRING


def _opens_its_string(pages: Comparison, sheet: Sheet, i: int, holder: Element) -> bool:
    """Whether "Seller: ann" is a label and its value, and not a title with a colon."""
    text = sheet.texts[i]
    is_spaced = ": " in text or not text.isascii()  # "main.c:12" is one word.
    is_a_value = (
        i and sheet.texts[i - 1].endswith(COLONS) and not (is_spaced and pages.is_usual(text))
    )
    if is_a_value or holder.closest("h1"):
        return False
    key, is_link = label_key(text), holder.closest("a") is not None
    if pages.size == 1:
        return len(key.split()) <= 3 and not is_link
    is_usual = pages.pages_with_colon[key] >= max(2, pages.size / 2)
    varies = pages.pages_with_text[text] < pages.pages_with_colon[key]
    return (is_usual and varies) if is_link else (is_usual or varies)


def _stands_as_label(
    pages: Comparison, sheet: Sheet, i: int, holder: Element, earlier: dict[int, int]
) -> bool:
    text = sheet.texts[i]
    if holder in sheet.cells.values():  # It is a value under a header.
        return False
    if pages.is_header(holder):
        return True
    j = neighbour(sheet, pages.label_extent(sheet, i)[1], 1)
    if j is None or text[0] in COLONS or "#" in label_key(text)[:2]:
        return False
    before = neighbour(sheet, i, -1)
    if before in earlier and not after_label(sheet.texts[before]):
        stretch = (
            beside(sheet, before, Place(reach=2, alike=True)) if earlier[before] == MARKED else []
        )
        heading = heading_of(parent_of(sheet.nodes[before]))
        if sheet.nodes[i] in stretch and (not heading or heading.tag in _LABEL_TAGS):
            return False  # It is that label's value, which many pages happen to share.
    if _opens_pair(holder):
        return not holder.closest("a") or pages.is_usual(text)
    # These recur in front of changing text, but name none of it: a word within a sentence, an
    # entry of a list, and the value that ends a table row or one of like boxes.
    before_it, after_it = sheet.nodes[i].previous_sibling, parent_of(sheet.nodes[j])
    if (
        (isinstance(before_it, Element) and before_it.tag in INLINE and before_it.text.strip())
        or _are_two_entries(holder, after_it)
        or (holder.tag == "td" and _ends_row(holder) and after_it.closest("td") != holder)
        or _ends_one_of_many(sheet, i, j)
    ):
        return False
    if pages.size == 1:
        earlier_text = holder.previous_sibling
        opens_line = not (isinstance(earlier_text, Text) and earlier_text.data.strip())
        is_bold = (holder.tag in ("b", "strong") and opens_line) or bool(heading_of(holder))
        return is_bold and pages.is_guide(sheet, i) and not holder.closest("a,h1")
    return (
        pages.is_guide(sheet, i)
        and not holder.closest("a,h1")
        and not pages.is_fixed(sheet.texts[j])
    )


def _setting(sheet: Sheet, i: int) -> str:
    return signature(parent_of(sheet.nodes[i]))


def is_marked_up(sheet: Sheet, i: int) -> bool:
    """Whether a colon, a tag or a class says that the `i`th string is a label."""
    holder = parent_of(sheet.nodes[i])
    if colon_at(sheet, i):
        return True
    while holder.tag != "label" and holder.tag in INLINE and len(holder) == 1:
        if _LABEL_CLASS.search(holder.attr("class") or ""):
            return True
        holder = parent_of(holder)
    marked = holder.tag in ("th", "dt", "label") or _LABEL_CLASS.search(holder.attr("class") or "")
    return bool(marked) and first_string(holder) == sheet.texts[i]


def _is_second_of_two(sheet: Sheet, i: int) -> bool:
    """Whether a string with no colon is the last of two that a box holds side by side."""
    box = parent_of(sheet.nodes[i]).parent
    if not isinstance(box, Element) or box.tag == "tr" or sheet.extent(box) != range(i - 1, i + 1):
        return False
    return not colon_at(sheet, i) and not after_label(sheet.texts[i - 1])


def _are_two_entries(one: Element, other: Element) -> bool:
    """Whether each element is, or is inline within, its own entry of a list."""
    one, other = _block_of(one), _block_of(other)
    return one.tag == other.tag == "li" and one != other


def _block_of(element: Element) -> Element:
    while element.tag in INLINE:
        element = parent_of(element)
    return element


def _ends_one_of_many(sheet: Sheet, i: int, j: int) -> bool:
    """Whether the `i`th string closes a box of several, and the `j`th opens a like box."""
    both = common_ancestor(sheet.nodes[i], sheet.nodes[j])
    one, other = (
        next((e for e in sheet.nodes[at].ancestors if e.parent == both), None) for at in (i, j)
    )
    if not (isinstance(one, Element) and isinstance(other, Element)):
        return False
    return are_alike(one, other) and bool(one.attr("class")) and sheet.extent(one).start < i


def _ends_row(cell: Element) -> bool:
    cells = [other for other in parent_of(cell) if isinstance(other, Element)]
    return len(cells) > 1 and cells[-1] == cell


def _opens_pair(holder: Element) -> bool:
    """Whether `holder` is in the first of the two cells of a row, or of two entries of a list."""
    holder = _block_of(holder)
    if holder.tag != "td" and (holder.tag != "li" or holder.select_one("a")):
        return False
    cells = [cell for cell in parent_of(holder) if not isinstance(cell, Text)]
    return len(cells) == 2 and cells[0] == holder and len(list(holder.stripped_strings)) == 1
