"""Declarative shadow roots, put into the tree where a browser shows them."""

from collections import defaultdict

from turbohtml import Document, Element, Node

# The DOM standard allows a shadow root on these, and on custom elements, whose names hold "-".
_HOSTS = "article aside blockquote body div footer h1 h2 h3 h4 h5 h6 header main nav p section span"
# Chromium writes `shadowmode` when it saves a page as MHTML.
_ROOTS = ",".join(
    f"template[{name}={mode} i]"
    for name in ("shadowrootmode", "shadowmode")
    for mode in ("open", "closed")
)


def flatten_shadow_roots(document: Document) -> None:
    """Replace each host's children with its shadow tree, and fill the slots with those children."""
    roots: dict[Element, Element] = {}
    for template in document.select(_ROOTS):
        host = template.parent
        if isinstance(host, Element) and ("-" in host.tag or host.tag in _HOSTS.split()):
            roots.setdefault(host, template)
    slots: dict[Element | None, dict[str, Element]] = defaultdict(dict)
    for slot in document.select("slot") if roots else ():
        slots[slot.closest("template")].setdefault(slot.attr("name") or "", slot)
    for host, template in roots.items():
        assigned: dict[str, list[Node]] = defaultdict(list)
        for child in host.children:
            child.extract()
            if child != template:
                name = child.attr("slot") if isinstance(child, Element) else None
                assigned[name or ""].append(child)
        for name, slot in slots[template].items():
            if name in assigned:  # Otherwise the slot shows its own content.
                slot.clear()
                slot.extend(assigned[name])
        # Its styles apply to the shadow tree alone, and would now apply to the whole page.
        host.extend(template.remove("style").children[0].children)
    if roots:
        document.strip_tags("slot")
