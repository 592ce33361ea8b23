"""Labels that are no plain text: a picture with an `alt`, a tab, or a button that opens a panel."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence

from guidenb.extract.sheet import HEADINGS, parent_of, signature
from guidenb.items.labels import is_label, name_of
from guidenb.pages.parsing import Document, Element, Node, Text

CONTROLS = "[aria-controls], [aria-expanded], [role=tab], [data-toggle], [data-bs-toggle], li > a"
_TARGETS = ("data-bs-target", "data-target", "href")
_PICTURES = "img[alt]:first-child:not(a *, h1 *, h2 *, h3 *, button *)"


def pictured_labels(documents: Sequence[Document]) -> set[str]:
    """The `alt` of each picture that opens a row on most pages, beside others of its kind."""
    counts = Counter[str]()
    for document in documents:
        families: dict[tuple[str, str], list[str]] = defaultdict(list)
        for image in _opening_pictures(document):
            box = parent_of(image)
            families[signature(box), signature(parent_of(box))].append(
                name_of(image.attr("alt") or "")
            )
        for (box_name, _), alts in families.items():
            # A picture that opens many rows of one page is a bullet.
            own = {alt for alt, count in Counter(alts).items() if count == 1}
            counts.update(own if len(own) > 1 or box_name.startswith(("th", "dt")) else ())
    return {alt for alt, count in counts.items() if count >= max(2, len(documents) / 2)}


def print_labels(document: Document, names: Collection[str]) -> None:
    """Put into each picture whose `alt` is one of `names` that text, to be read as a label."""
    for image in _opening_pictures(document) if names else ():
        if (alt := name_of(image.attr("alt") or "")) in names:
            image.append(Text(alt + ":" * (parent_of(image).tag not in ("th", "dt"))))


def _opening_pictures(document: Document) -> Iterator[Element]:
    for image in document.select(_PICTURES):
        box, alt = parent_of(image), name_of(image.attr("alt") or "")
        text = box.text.strip()
        if text and box.tag in ("th", "dt"):
            continue  # An icon beside a printed label.
        after = (node.text.strip() for node in box.next_siblings)
        value = text or next(filter(None, after), "")
        is_first = not any(node.text.strip() for node in image.previous_siblings)
        is_printed = value.casefold().startswith(alt.casefold()) or ":" in value[:30]
        if is_first and is_label(alt) and (box.tag == "th" or (value and not is_printed)):
            yield image


def panel_of(label: Node, root: Document | Element) -> Element | None:
    """The panel that is opened by the tab or button which `label` is in."""
    control = parent_of(label).closest(CONTROLS)
    if control is None:
        return None
    targets = (control.attr(name) or "" for name in _TARGETS)
    name = control.attr("aria-controls") or next((t[1:] for t in targets if t[:1] == "#"), "")
    if name.replace("-", "").replace("_", "").isalnum():
        return root.select_one(f'[id="{name}"]')
    if control.attr("aria-expanded") is None:
        return None
    box = parent_of(control) if parent_of(control).tag in HEADINGS else control
    return next((node for node in box.next_siblings if isinstance(node, Element)), None)
