"""Keeping forms working when their fields end up in different blocks.

Each field names its form with the `form` attribute, and the form itself becomes an empty element
that can stand anywhere on the new page.
"""

import re
from html import escape

from guidenb.pages.links import absolute
from guidenb.pages.page import Page
from guidenb.pages.parsing import Document, Element, Node

FIELDS = "input, select, textarea, button"
_HIDDEN = "input[type=hidden i]"
_SETTINGS = ("action", "method", "enctype", "accept-charset")
_CHARSET = re.compile(r"charset\s*=\s*[\"']?([\w-]+)", re.IGNORECASE)
_FORM_WITHOUT_CHARSET = re.compile(r"<form(?=[ >])(?![^<>]*accept-charset)")
_TABLE_PARTS = ("table", "tbody", "thead", "tfoot", "tr")


def detach_forms(document: Document, base: str, prefix: str, charset: str | None = None) -> str:
    """Tie each field to its form, and return the forms as markup, not yet sanitised.

    The forms take their hidden fields with them, so that those count whichever blocks are kept.
    """
    forms: dict[Element, Element] = {}
    by_id: dict[str | None, Element] = {}
    for number, form in enumerate(document.select("form")):
        forms[form] = stub = _stub(form)
        by_id.setdefault(form.attr("id"), form)
        stub.attrs.update(
            {"id": f"{prefix}form{number}", "action": absolute(base, form.attr("action") or "")}
        )
        # The new page is UTF-8, and the server expects what the old one was.
        if charset and not form.attr("accept-charset"):
            stub.attrs["accept-charset"] = charset
    loose = None
    for element in document.select(f"form, {FIELDS}") if forms else ():
        if element.tag == "form":
            loose = element if _is_loose(element) else None
            continue
        named = element.attr("form")
        owner = by_id.get(named) if named else element.closest("form") or _holding(loose, element)
        if owner is None:
            element.attrs.pop("form", None)
            continue
        element.attrs["form"] = forms[owner].attr("id") or ""
        if element.matches(_HIDDEN):
            forms[owner].append(Element("input", _attributes(element, ("type", "name", "value"))))
    return "".join(stub.html for stub in forms.values())


def within_form(html: str, first: Node) -> str:
    """The markup of a block that starts at `first`, inside its form if it is only a part of one."""
    form = next((n for n in first.ancestors if isinstance(n, Element) and n.tag == "form"), None)
    if form is None or "<form" in html or not any(f"<{t}" in html for t in FIELDS.split(", ")):
        return html
    hidden = (field.html for field in form.select(_HIDDEN))
    settings = "".join(f' {k}="{escape(v)}"' for k, v in _attributes(form, _SETTINGS).items())
    return f"<form{settings}>{''.join(h for h in hidden if h not in html)}{html}</form>"


def form_charset(document: Document, page: Page) -> str | None:
    """The encoding that the page's forms are sent in, unless it is UTF-8."""
    metas = "".join(meta.html for meta in document.select("meta[charset], meta[http-equiv]"))
    found = _CHARSET.search(f"charset={page.encoding}" if page.encoding else metas)
    return found[1] if found and not found[1].lower().startswith("utf") else None


def with_charset(html: str, charset: str | None) -> str:
    """A clip's markup, whose forms can no longer take their encoding from the page."""
    return _FORM_WITHOUT_CHARSET.sub(f"<form accept-charset={charset}", html) if charset else html


def _stub(form: Element) -> Element:
    return Element("form", _attributes(form, _SETTINGS))


def _attributes(element: Element, names: tuple[str, ...]) -> dict[str, str]:
    return {name: value for name in names if (value := element.attr(name)) is not None}


def _is_loose(form: Element) -> bool:
    """A form opened between a table's rows is left empty, yet browsers give it the fields after."""
    return isinstance(form.parent, Element) and form.parent.tag in _TABLE_PARTS


def _holding(loose: Element | None, field: Element) -> Element | None:
    table = loose.closest("table") if loose is not None else None
    return loose if table is not None and table in field.ancestors else None
