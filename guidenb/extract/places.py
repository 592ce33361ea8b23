"""Where on a page a value stands: by a label, or at a selector."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from guidenb.extract.controls import panel_of
from guidenb.extract.sheet import HEADINGS, INLINE, Sheet, are_alike, has_colon, parent_of
from guidenb.items.grid import cells_below
from guidenb.items.label_text import COLONS, SEPARATORS, after_label, label_key
from guidenb.pages.names import FURNITURE
from guidenb.pages.parsing import Element, Node, Text
from guidenb.pages.text_nodes import text_nodes

# A stretch of a page in order. A str stands for the part of a label's own string that is value.
Stretch = list[Node | tuple[Text, str]]


class Place(NamedTuple):
    """A label and the side of it that the value is on, or with no label, a CSS selector."""

    label: str = ""
    # "beside", "below" (a table header), "in" (the string itself, as in "3 bids"), "next" or
    # "previous" (the neighbouring string, wherever it is), "column" (a table row's cell),
    # "panel" (what a tab opens). With "script", `selector` names a JSON script, and with "xpath"
    # it is an XPath.
    side: str = ""
    selector: str = ""  # With a label: what holds the label.
    plural: str = ""  # Another spelling of the label.
    loose: str = ""  # What else may hold it, if one such label is printed and the usual is not.
    section: str = ""  # The heading that tells this label from its twins.
    turn: int = 0  # Which of its twins, where no heading tells.
    reach: int = 0  # 0: the value starts on the label's line; n: up to n - 1 blocks further out.
    wrap: int = 0  # How many elements up the label ends, if it is several strings.
    alike: bool = False  # The value is marked up as its label is.
    within: int = 0  # How many elements up from the label its next or previous string must be.


def stretches(sheet: Sheet, place: Place, brief: bool = False) -> list[Stretch]:
    """What stands at a place that has a label. If `brief`, its first line is enough."""
    # A label's place is read for the template check, and for each field that stands there.
    key = stretches, place, brief and place.side == "beside"
    found: list[Stretch] | None = sheet.cache.get(key)
    if found is None:
        found = sheet.cache[key] = _stretches(sheet, place, brief)
    return found


def _stretches(sheet: Sheet, place: Place, brief: bool) -> list[Stretch]:
    if place.side == "column":
        cell = sheet.cells.get((place.label, place.turn))
        return [list(cell.descendants)] if cell else []
    i = find_label(sheet, place)
    if i is None:
        return []
    node = sheet.nodes[i]
    if place.side == "beside":
        return [beside(sheet, i, place, brief)]
    if place.side == "below":
        header = parent_of(node).closest("th,td")
        return (
            [list(cell.descendants) for cell in cells_below(header, sheet.cache)] if header else []
        )
    if place.side == "panel":
        panel = panel_of(node, sheet.root)
        return [list(panel.descendants)] if panel else []
    if place.side == "in":
        link = parent_of(node).closest("a")
        return [[link, node] if link else [node]]
    j = neighbour(sheet, i, 1 if place.side == "next" else -1)
    if j is None or sheet.texts[j].endswith(COLONS):
        return []
    if place.within and set(islice(node.ancestors, place.within)).isdisjoint(
        sheet.nodes[j].ancestors
    ):
        return []
    is_label = after_label(sheet.texts[j]) and has_colon(sheet.texts[i])
    return (
        []
        if is_label and are_alike(parent_of(node), parent_of(sheet.nodes[j]))
        else [[sheet.nodes[j]]]
    )


def neighbour(sheet: Sheet, i: int, step: int) -> int | None:
    """The nearest string after (1) or before (-1) the `i`th that is more than punctuation."""
    for j in range(i + step, i + 4 * step, step):
        if 0 <= j < len(sheet.texts) and sheet.texts[j].strip(SEPARATORS):
            return j
    return None


def find_label(sheet: Sheet, place: Place) -> int | None:
    """The position of the place's label among the sheet's strings."""
    printed = sheet.printing(place.label)
    if place.plural and (others := sheet.printing(place.plural)):
        printed = sorted(printed + others)
    if not printed:
        return None
    if place.section:
        printed = _under(sheet, place.section, printed)
    nodes, selector = sheet.nodes, place.selector
    found: list[int] = []
    for i in printed:
        if matches(sheet, parent_of(nodes[i]), selector):
            if len(found) == place.turn:
                return i
            found.append(i)
    if not found and place.loose and not place.turn:
        holders = ((i, parent_of(sheet.nodes[i])) for i in printed)
        found = [i for i, e in holders if e.matches(place.loose) and not e.closest(FURNITURE)]
        return found[0] if len(found) == 1 else None
    return None


def matches(sheet: Sheet, element: Element, selector: str) -> bool:
    if selector.startswith(":scope"):
        return element in select(sheet, selector)
    return element.matches(selector)


def select(sheet: Sheet, selector: str) -> list[Element]:
    """The elements at a selector. In a record, `:scope` is the record."""
    root = sheet.root
    if selector == ":scope" and isinstance(root, Element):
        return [root]
    found: list[Element] | None = sheet.cache.get((select, selector))
    if found is None:
        found = sheet.cache[select, selector] = root.select(selector)
    return found


def _under(sheet: Sheet, section: str, printed: list[int]) -> list[int]:
    """Those of the positions that follow the heading `section`, before the next one like it."""
    key = "under", section
    if key not in sheet.cache:
        sheet.cache[key] = _extent(sheet, section)
    return [i for i in printed if i in sheet.cache[key]]


def _extent(sheet: Sheet, section: str) -> range:
    for start in sheet.labels.get(label_key(section), []):
        if heading := heading_of(parent_of(sheet.nodes[start])):
            like = [e for e in sheet.root.select(heading.tag) if heading_of(e)]
            for later in like[like.index(heading) + 1 :] if heading in like else ():
                first = next((node for node in text_nodes(later) if node.data.strip()), None)
                if first and are_alike(later, heading):
                    return range(start + 1, sheet.nodes.index(first, start))
            return range(start + 1, len(sheet.nodes))
    return range(0)


def heading_of(element: Element) -> Element | None:
    """The heading that `element` is, or is inline within."""
    while element.tag in INLINE:
        element = parent_of(element)
    is_heading = element.tag in HEADINGS or (element.tag == "th" and element.attr("colspan"))
    return element if is_heading else None


def beside(sheet: Sheet, i: int, place: Place, brief: bool = False) -> Stretch:
    """What follows the `i`th string, a label, up to the next label or the end of their row."""
    label = sheet.nodes[i]
    rest = after_label(sheet.texts[i])
    stretch: Stretch = [(label, rest)] if rest else []
    branch: Node = list(islice(label.ancestors, place.wrap))[-1] if place.wrap else label
    blocks = 0
    while True:
        tag = branch.tag if isinstance(branch, Element) else ""
        if tag in ("td", "th", "dt") and (cells := _value_cells(branch, tag)) is not None:
            return cells
        found, ended = _follow(sheet, label, branch, stretch, place, brief)
        parent = branch.parent
        if ended or not isinstance(parent, Element) or parent == sheet.root:
            return stretch if found else []
        if parent.tag not in INLINE:
            blocks += 1
        # A value stays within the element that it shares with its label.
        if (
            found
            or blocks >= max(place.reach, 1)
            or (i and _holds(parent, sheet.nodes[i - 1], blocks))
        ):
            return stretch if found else []
        branch, stretch = parent, []


def _holds(parent: Element, earlier: Node, blocks: int) -> bool:
    """Whether a block holds text before the label, and so is more than the label's wrapper."""
    return bool(blocks) and parent in earlier.ancestors


def _value_cells(branch: Node, tag: str) -> Stretch | None:
    """The cell or definitions after a label's own, however empty. None if it ends its row."""
    stretch: Stretch | None = None
    for cell in branch.next_siblings:
        if not isinstance(cell, Element):
            continue
        if tag == "dt":
            if cell.tag != "dd":
                return stretch or []
            stretch = [*(stretch or []), cell, *cell.descendants]
            continue
        text = cell.text.strip()
        if text not in COLONS and (text or not _is_spacer(cell)):
            is_label = text.endswith(COLONS) or (cell.tag == "th" and tag == "th")
            return [] if is_label else list(cell.descendants)
        stretch = []
    return stretch


def _is_spacer(cell: Element) -> bool:
    """Whether a blank cell has a set width, or is the middle one of three and blank in each row."""
    if cell.attr("width") or cell.select_one("img[width='1']"):
        return True
    rows = parent_of(parent_of(cell))
    middle = rows.select(":scope > tr > :nth-child(2):nth-last-child(2)")
    return len(middle) > 1 and cell in middle and not any(one.text.strip() for one in middle)


def _follow(
    sheet: Sheet, label: Text, branch: Node, stretch: Stretch, place: Place, brief: bool
) -> tuple[bool, bool]:
    """Add what follows `branch` to `stretch`. Tells if that holds a value, and if it has ended."""
    holder = parent_of(label)
    reach, alike = place.reach, place.alike
    found, new_line = bool(stretch), False
    kept = len(stretch)
    for node in _after(branch):
        if type(node) is Element:
            tag = node.tag
            if tag not in INLINE:
                if not found and not reach and (tag == "br" or node.parent != branch.parent):
                    return False, True
                if found and (brief or tag in HEADINGS or tag == "hr"):
                    return True, True
                new_line = True
            if not found:
                if alike and are_alike(node, holder) and not node.text.strip():
                    return False, True
                found = tag == "img" and not alike and _is_only_value(node)
        elif type(node) is Text and (text := node.data.strip()) and text.strip(SEPARATORS):
            parent = parent_of(node)
            is_apart = parent != holder
            if (
                text.endswith(COLONS)
                or (is_apart and parent.tag in ("th", "dt"))
                or (is_apart and are_alike(parent, holder) and (not alike or node in sheet.stops))
                or (found and _colon_follows(parent))
                or (
                    new_line
                    and (found or not is_apart or node in sheet.stops)
                    and after_label(text)
                )
            ):
                del stretch[kept:]
                return found, True
            found, new_line, kept = True, False, len(stretch) + 1
        stretch.append(node)
    return found, False


def _is_only_value(image: Element) -> bool:
    """Whether a picture after a label is its value, and not an icon on the way to it."""
    return image.next_sibling is None and parent_of(image).tag not in INLINE


def _colon_follows(element: Element) -> bool:
    after = element.next_sibling
    return isinstance(after, Text) and after.data.lstrip().startswith(COLONS)


def _after(branch: Node) -> Iterator[Node]:
    for sibling in branch.next_siblings:
        yield sibling
        if isinstance(sibling, Element):
            yield from sibling.descendants
