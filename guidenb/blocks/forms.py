"""Forms in blocks: keeping them working when they are split, and leaving out others' secrets.

A hidden field often holds a session's token. It goes with a block only if the block shows a control
of the same form.
"""

import re
from html import escape
from itertools import takewhile

from guidenb.blocks.fragments import ROW_HOLDERS, parse_fragment
from guidenb.blocks.layout import BLOCK_TAGS
from guidenb.pages.links import absolute
from guidenb.pages.page import Page
from guidenb.pages.parsing import Document, Element, Node
from guidenb.pages.sanitising import drop_passwords, without_userinfo
from guidenb.pages.text_nodes import text_nodes

FIELDS = "input, select, textarea, button"
# The fields that a reader can fill in or press, with no script.
CONTROLS = f":is({FIELDS}):not([type=hidden i], [type=button i], [type=reset i])"
_HIDDEN = "input[type=hidden i]"
_SETTINGS = ("action", "method", "enctype", "accept-charset")
_CHARSET = re.compile(r"charset\s*=\s*[\"']?([\w-]+)", re.IGNORECASE)
_FORM_WITHOUT_CHARSET = re.compile(r"<form(?=[ >])(?![^<>]*accept-charset)")


def without_secrets(html: str) -> str:
    """Markup that `Markup` wrote, less passwords and the hidden fields of others' forms."""
    has_userinfo = without_userinfo(html) != html
    fields = html.lower() if "<input" in html else ""
    if not (has_userinfo or 'type="hidden"' in fields or 'password"' in fields):
        return html  # Most blocks need no parsing.
    body = parse_fragment(html)
    drop_passwords(body)
    for form in stray_forms(body):
        if form.select_one(_HIDDEN):
            form.extract()
    owners = _owners(body)
    used = {owners[control] for control in body.select(CONTROLS)} - {None}
    for field in body.select(_HIDDEN):
        if owners[field] not in used:
            field.extract()
    for element in body.select("*") if has_userinfo else ():
        for name in list(element.attrs):
            if "@" in (value := element.attr(name) or ""):
                element.attrs[name] = without_userinfo(value)
    return body.inner_html


def stray_forms(body: Element) -> list[Element]:
    """The forms with no text that only lie beside a block's text, such as a log-out button.

    Markup between two blocks has to go with one of them, but whoever chooses a block chooses it by
    its text.
    """
    forms = [form for form in body.select(f"form:has({FIELDS})") if not form.text.strip()]
    texts = [text for text in text_nodes(body) if text.data.strip()] if forms else []
    if not texts:
        return []
    above_last = set(texts[-1].ancestors)
    holders = [
        n for n in texts[0].ancestors if n in above_last and getattr(n, "tag", "") in BLOCK_TAGS
    ]
    # A line alone, such as "Search", labels what stands beside it.
    holder = holders[len(texts) == 1 and len(holders) > 1]
    if holder != body:
        own: set[Node] = set(holder.select("form"))
    else:
        own = set(takewhile(texts[-1].__ne__, texts[0].following))
    return [form for form in forms if form not in own]


def detach_forms(root: Node, base: str, prefix: str, charset: str | None = None) -> dict[str, str]:
    """Tie each field to its form by the `form` attribute, so that it works wherever it is put.

    Returns, by its new id, each form as unsanitised markup that holds only its hidden fields.
    """
    stubs: dict[Element, Element] = {}
    for number, form in enumerate(root.select("form")):
        stubs[form] = stub = Element("form", _attributes(form, _SETTINGS))
        stub.attrs.update(
            {"id": f"{prefix}form{number}", "action": absolute(base, form.attr("action") or "")}
        )
        # The new page is UTF-8, and the server expects the old page's encoding.
        if charset and not form.attr("accept-charset"):
            stub.attrs["accept-charset"] = charset
    for field, owner in _owners(root).items():
        if owner is None:
            field.attrs.pop("form", None)
            continue
        field.attrs["form"] = stubs[owner].attr("id") or ""
        if field.matches(_HIDDEN):
            stubs[owner].append(Element("input", _attributes(field, ("type", "name", "value"))))
    return {stub.attr("id") or "": stub.html for stub in stubs.values()}


def clip_markup(html: str, first: Node, charset: str | None) -> str:
    """The markup of a block that starts at `first`, with what its forms need away from the page.

    That is the page's encoding, and the form round the block with its hidden fields.
    """
    html = without_secrets(html)
    form = next((n for n in first.ancestors if isinstance(n, Element) and n.tag == "form"), None)
    if form is not None and "<form" not in html and parse_fragment(html).select_one(CONTROLS):
        hidden = "".join(field.html for field in form.select(_HIDDEN))
        settings = "".join(f' {k}="{escape(v)}"' for k, v in _attributes(form, _SETTINGS).items())
        html = without_secrets(f"<form{settings}>{hidden}{html}</form>")
    return _FORM_WITHOUT_CHARSET.sub(f"<form accept-charset={charset}", html) if charset else html


def form_charset(document: Document, page: Page) -> str | None:
    """The encoding that the page's forms are sent in, unless it is UTF-8."""
    metas = "".join(meta.html for meta in document.select("meta[charset], meta[http-equiv]"))
    found = _CHARSET.search(f"charset={page.encoding}" if page.encoding else metas)
    return found[1] if found and not found[1].lower().startswith("utf") else None


def _owners(root: Node) -> dict[Element, Element | None]:
    """The form that each field is sent with."""
    by_id = {form.attr("id"): form for form in reversed(root.select("form[id]"))}
    owners: dict[Element, Element | None] = {}
    # The parser leaves a form that opens between a table's rows empty, but browsers still give it
    # the table's later fields.
    loose = table = None
    for element in root.select(f"form, {FIELDS}"):
        if element.tag == "form":
            in_rows = getattr(element.parent, "tag", "") in ROW_HOLDERS
            loose, table = element, element.closest("table") if in_rows else None
        elif named := element.attr("form"):
            owners[element] = by_id.get(named)
        else:
            in_table = table is not None and table in element.ancestors
            owners[element] = element.closest("form") or (loose if in_table else None)
    return owners


def _attributes(element: Element, names: tuple[str, ...]) -> dict[str, str]:
    return {name: value for name in names if (value := element.attr(name)) is not None}
