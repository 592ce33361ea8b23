"""One block's markup, rewritten for a narrow column."""

from collections.abc import Iterable
from itertools import takewhile
from urllib.parse import unquote

from guidenb.blocks.forms import CONTROLS, FIELDS, stray_forms
from guidenb.blocks.fragments import (
    is_placeholder,
    keep_lines,
    make_heading,
    mark_struck,
    parse_fragment,
    spell_out,
    unframe,
)
from guidenb.blocks.hints import hint_bit, read_name
from guidenb.blocks.layout import HEADINGS, Layout
from guidenb.pages.links import WEB, absolute, load_image
from guidenb.pages.parsing import Document, Element
from guidenb.pages.sanitising import sanitise

KEPT = ("id", "form", "width", "height", "loading", "tabindex", "data-scrolls", "data-lead")

_HEADING = ",".join(HEADINGS)
# A table with any of these is a layout table. Unlike a Markdown table, one of data may hold lists.
_LAYOUT = f"table, form, hr, p + p, input[type=text i], input:not([type]), textarea, {_HEADING}"
_SHOWN = f"img, hr, {FIELDS}"
_FEW_PICTURES = 2  # With more above the story, each is shown small.
_LONG_CELL = 400  # With no <th>, a cell of more characters marks a layout table. Chosen by hand.


class Fitter:
    """Fits the blocks of one source page. Its ids get a `prefix`, so that none can clash."""

    def __init__(
        self,
        sources: Iterable[str],
        base: str,
        prefix: str,
        remote: bool,
        forms: dict[str, str],
        chosen: bool,
    ) -> None:
        """`sources` is the markup of all the blocks, and `forms` is from `detach_forms`."""
        self.base, self.prefix, self.remote, self.chosen = base, prefix, remote, chosen
        # Each tree is dropped at once: even a tiny one takes tens of kilobytes.
        trees = (parse_fragment(html) for html in sources if "id=" in html or "name=" in html)
        self.anchors = {_anchor(e) for tree in trees for e in tree.select("[id], a[name]")}
        self.used: set[str] = set()
        self.forms = forms
        self.used_forms: list[str] = []  # Sanitised: those that a fitted block has a control of.

    def fit(self, html: str, title: str | None) -> str:
        """One block's sanitised markup."""
        part = parse_fragment(html)
        for form in stray_forms(part) if self.chosen else ():
            form.extract()
        for control in part.select(f"{CONTROLS}[form]"):
            if stub := self.forms.pop(control.attr("form") or "", None):
                self.used_forms.append(sanitise(parse_fragment(stub), keep=["id"]))
        for folded in part.select("details") if self.chosen else ():
            folded.attrs.update({"open": "", "name": ""})  # Of those with one name, one is open.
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
        _drop_unusable(part)
        spell_out(part, but=("sup", "sub", "rt"))
        mark_struck(part)
        keep_lines(part)
        make_heading(part, title)
        # Sanitising comes last, so that no edit can bring unsafe markup back.
        return sanitise(part, remote=self.remote, keep=KEPT)

    def _rename(self, part: Element) -> None:
        for element in part.select("[id], a[name]"):
            name = _anchor(element)
            element.attrs.pop("id", None)
            if element.tag == "a":
                element.attrs.pop("name", None)
            # An element that two blocks share is written in both, and keeps its id in the first.
            if name not in self.used:
                self.used.add(name)
                element.attrs["id"] = f"{self.prefix}-{name}"
        for label in part.select("label[for]"):
            label.attrs["for"] = f"{self.prefix}-{label.attr('for')}"
        for element in part.select("[width], [height], [tabindex], [data-scrolls]"):
            sizes = () if element.tag == "img" else ("width", "height")
            for name in ("tabindex", "data-scrolls", *sizes):
                element.attrs.pop(name, None)

    def _images(self, part: Element) -> None:
        for button in part.select("input[src]"):
            button.attrs["src"] = absolute(self.base, button.attr("src") or "")
        for image in part.select("img"):
            load_image(image, self.base)
            source = image.attr("src") or ""
            if {image.attr("width"), image.attr("height")} & {"0", "1"}:  # Spacers and counters.
                image.extract()
            elif (
                source
                and (self.remote or source.startswith("data:"))
                and not is_placeholder(source)
            ):
                image.attrs["loading"] = "lazy"
            else:
                image.tag = "small"
                image.set_text(image.attr("alt") or "")
                image.attrs.clear()

    def _links(self, part: Element) -> None:
        for link in part.select("a[href]"):
            href = (link.attr("href") or "").strip()
            name = unquote(href[1:])
            if href.startswith("#") and name in self.anchors:
                link.attrs["href"] = f"#{self.prefix}-{name}"
            else:
                link.attrs["href"] = href if WEB.match(href) else absolute(self.base, href)
            if not link.text.strip() and not link.select_one("img"):  # It was an icon.
                link.set_text(link.attr("aria-label") or link.attr("title") or "")


def show_choices(document: Document, unseen: list[Element]) -> list[Element]:
    """`unseen`, less the radio buttons and check boxes that a page hides to draw their labels."""
    hidden = set(unseen)
    labels = [e for e in document.select("label") if hidden.isdisjoint((e, *e.ancestors))]
    named = {label.attr("for") for label in labels} - {None}
    for field in document.select("input:is([type=radio i], [type=checkbox i])"):
        if field in hidden and (field.attr("id") in named or field.closest("label")):
            field.attrs.pop("hidden", None)
            hidden.remove(field)
    return [element for element in unseen if element in hidden]


def shrink_lead(layout: Layout, start: int, story: int) -> None:
    """Mark the pictures between the line `start` and the `story`, and drop its sharing icons."""
    edge = layout.ends[start - 1][1] if start else None
    nodes = takewhile(lambda node: node != edge, layout.ends[story][0].preceding)
    elements = [node for node in nodes if isinstance(node, Element)]
    icons = {
        element
        for element in elements
        if read_name("", element.attr("class") or "")[1] & hint_bit("share")
        and element.select_one("a, button")
        and not element.text.strip()
    }
    layout.unseen += icons
    pictures = [e for e in elements if e.tag == "img" and icons.isdisjoint(e.ancestors)]
    for picture in pictures:
        picture.attrs["data-lead"] = "many" if len(pictures) > _FEW_PICTURES else "few"


def _anchor(element: Element) -> str:
    return element.attr("id") or element.attr("name") or ""


def is_layout(table: Element) -> bool:
    if table.attr("role") == "presentation" or table.select_one(_LAYOUT):
        return True
    if table.select_one("th"):
        return False
    cells = table.select("td")
    grid = table.select_one("tr + tr") and table.select_one("td + td")
    return not grid or any(len(cell.text) > _LONG_CELL for cell in cells)


def _link_to_media(part: Element) -> None:
    for player in part.select("video, audio"):
        holder = player if player.attr("src") else player.select_one("source[src]")
        if holder is not None and (source := holder.attr("src") or "").strip():
            link = Element("a", {"href": source})
            link.set_text(f"▶ {source.partition('?')[0].rpartition('/')[2][:60]}")
            player.insert_before(link)


def _drop_unusable(part: Element) -> None:
    """Remove controls and empty items that had a use only with a script or a style sheet."""
    for button in part.select("button"):
        if not button.attr("form") or (button.attr("type") or "").lower() == "button":
            button.tag = "span"
        elif not button.text.strip() and not button.select_one("img"):
            button.set_text(button.attr("aria-label") or button.attr("title") or "→")
    # A radio button with a value shows a choice, even in a block that is apart from its form.
    switches = "input:is([type=checkbox i], [type=radio i]:not([value])):not([form])"
    part.remove(f"input[type=button i], {switches}")
    for item in part.select("li:not([id])"):
        if not item.text.strip() and not item.select_one(f"{_SHOWN}, [id]"):
            item.extract()
