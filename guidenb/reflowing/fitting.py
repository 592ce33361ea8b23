"""One block's markup, made fit for a narrow column."""

from urllib.parse import unquote

from guidenb.blocks.forms import FIELDS
from guidenb.blocks.layout import BLOCK_TAGS, HEADINGS
from guidenb.blocks.markdown import unframe
from guidenb.pages.links import WEB, absolute, load_image
from guidenb.pages.parsing import Document, Element, Text
from guidenb.pages.sanitising import sanitise
from guidenb.pages.text_nodes import text_nodes

KEPT = ("id", "form", "width", "height", "loading", "tabindex", "data-scrolls")

_HEADING = ",".join(HEADINGS)
# A table with any of these only places things on the page.
_LAYOUT = f"table, form, hr, p + p, input[type=text i], input:not([type]), textarea, {_HEADING}"
_SHOWN = f"img, hr, {FIELDS}"
_LONG_CELL = 400


class Fitter:
    """Fits the blocks of one source page. Its ids get a `prefix`, so that none can clash."""

    def __init__(self, base: str, prefix: str, remote: bool, anchors: set[str]) -> None:
        self.base, self.prefix, self.remote, self.anchors = base, prefix, remote, anchors
        self.used: set[str] = set()

    def fit(self, part: Document, title: str | None) -> str:
        """Sanitised markup. The tree is changed."""
        _link_to_media(part)
        part.remove("input[type=hidden i], svg, source, track")
        self._rename(part)
        self._images(part)
        self._links(part)
        for table in part.select("table"):
            if is_layout(table):
                unframe(table)
            else:
                table.wrap(Element("div", {"data-scrolls": "", "tabindex": "0"}))
        for element in part.select("form, main, nav, xmp, listing, plaintext"):
            element.tag = "div" if element.tag in ("form", "main", "nav") else "pre"
        for element in part.select("[action], [href]:not(a)"):
            element.attrs.pop("action" if "action" in element.attrs else "href")
        _drop_dead_ends(part)
        if title and not part.select_one(_HEADING):
            _make_heading(part, title)
        # Last, so that nothing touches the markup after it.
        return sanitise(part, remote=self.remote, keep=KEPT)

    def _rename(self, part: Document) -> None:
        for element in part.select("[id], a[name]"):
            name = anchor_of(element)
            element.attrs.pop("id", None)
            if element.tag == "a":
                element.attrs.pop("name", None)
            # An element that two blocks share is written in both.
            if name not in self.used:
                self.used.add(name)
                element.attrs["id"] = f"{self.prefix}-{name}"
        for label in part.select("label[for]"):
            label.attrs["for"] = f"{self.prefix}-{label.attr('for')}"
        for element in part.select("[width], [height], [tabindex], [data-scrolls]"):
            sizes = () if element.tag == "img" else ("width", "height")
            for name in ("tabindex", "data-scrolls", *sizes):
                element.attrs.pop(name, None)

    def _images(self, part: Document) -> None:
        for image in part.select("img, input[type=image i]"):
            load_image(image, self.base)
            source = image.attr("src") or ""
            if image.tag == "input":
                continue
            if {image.attr("width"), image.attr("height")} & {"0", "1"}:  # Spacers and counters.
                image.extract()
            elif source.startswith("data:") or (source and self.remote):
                image.attrs["loading"] = "lazy"
            else:
                image.tag = "small"
                image.set_text(image.attr("alt") or "")
                image.attrs.clear()

    def _links(self, part: Document) -> None:
        for link in part.select("a[href]"):
            href = (link.attr("href") or "").strip()
            name = unquote(href[1:])
            if href.startswith("#") and name in self.anchors:
                link.attrs["href"] = f"#{self.prefix}-{name}"
            else:
                link.attrs["href"] = href if WEB.match(href) else absolute(self.base, href)
            if not link.text.strip() and not link.select_one("img"):  # It was an icon.
                link.set_text(link.attr("aria-label") or link.attr("title") or "")
            if isinstance(link.next_sibling, Element) and link.next_sibling.tag == "a":
                link.insert_after(Text(" "))


def anchor_of(element: Element) -> str:
    return element.attr("id") or element.attr("name") or ""


def is_layout(table: Element) -> bool:
    if table.attr("role") == "presentation" or table.select_one(_LAYOUT):
        return True
    if table.select_one("th"):
        return False
    cells = table.select("td")
    grid = table.select_one("tr + tr") and table.select_one("td + td")
    return not grid or any(len(cell.text) > _LONG_CELL for cell in cells)


def _link_to_media(part: Document) -> None:
    for player in part.select("video, audio"):
        holder = player if player.attr("src") else player.select_one("source[src]")
        if holder is not None and (source := holder.attr("src") or "").strip():
            link = Element("a", {"href": source})
            link.set_text(f"▶ {source.partition('?')[0].rpartition('/')[2][:60]}")
            player.insert_before(link)


def _make_heading(part: Document, title: str) -> None:
    """Where an element holds just the title, make it a heading."""
    wanted = "".join(title.split())
    first = next((text for text in text_nodes(part) if text.data.strip()), None)
    if first is None or not isinstance(first.parent, Element) or first.parent.closest("td, th"):
        return
    holder: Element | Text | None = None
    for node in (first, *first.ancestors):
        if not isinstance(node, Element | Text) or getattr(node, "tag", "") in BLOCK_TAGS:
            break
        if "".join(node.text.split()) == wanted:
            holder = node
    if holder is not None:
        holder.wrap(Element("h2"))


def _drop_dead_ends(part: Document) -> None:
    """Remove what only a script or a style sheet gave a use."""
    for button in part.select("button"):
        if not button.attr("form") or (button.attr("type") or "").lower() == "button":
            button.tag = "span"
        elif not button.text.strip() and not button.select_one("img"):
            button.set_text(button.attr("aria-label") or button.attr("title") or "→")
    part.remove("input[type=button i], input:is([type=checkbox i], [type=radio i]):not([form])")
    for item in part.select("li:not([id])"):
        if not item.text.strip() and not item.select_one(f"{_SHOWN}, [id]"):
            item.extract()
