"""Merging the rows of lists with those of the pages that they link to."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from urllib.parse import unquote

from guidenb.batch.rows import PAGE, Extracted, Row
from guidenb.pages.links import absolute

# What an address may gain or lose when its page is saved: the scheme, "index.html", ".html".
_INESSENTIAL = re.compile(r"^\w+://(?:www\.)?|#.*|(?:/index)?\.html?(?=$|#)|/(?=$|#)")


def join_rows(extracted: Iterable[Extracted]) -> list[Extracted]:
    """One row an item: its own page's row, with any gaps filled from the list rows that link to it.

    An item that is only listed has its list row, once, in the table of its like. Threads, and
    rows with no link, stay as they are. `extracted` is the result of `TemplateTables.extract`.

    >>> listed = ("lists", [{"page": "shop/all.html", "link": "lamp.html", "price": 5.0}])
    >>> join_rows([listed, ("items", [{"page": "shop/lamp.html", "sku": "K9"}])])
    [('items', [{'page': 'shop/lamp.html', 'sku': 'K9', 'link': 'lamp.html', 'price': 5.0}])]
    """
    joined: list[Extracted] = []
    entries: list[tuple[str, Row]] = []
    by_ending: dict[str, dict[str, tuple[str, Row]]] = defaultdict(dict)
    for table, rows in ((table, rows) for table, rows in extracted if table):
        entries += [(table, dict(row)) for row in rows if isinstance(row.get("link"), str)]
        if unlinked := [dict(row) for row in rows if not isinstance(row.get("link"), str)]:
            joined.append((table, unlinked))
            if len(rows) == 1 and rows[0].get(PAGE):
                address = _plain(rows[0][PAGE])
                by_ending[address.rpartition("/")[2]][address] = table, unlinked[0]
    targets: dict[str, Counter[str]] = defaultdict(Counter)
    listed: dict[str, tuple[str, Row]] = {}
    for table, row in entries:
        address = _plain(absolute((row.get(PAGE) or "").replace("\\", "/"), row["link"]))
        if own := _find(address, by_ending[address.rpartition("/")[2]]):
            targets[table][own[0]] += 1
        _, merged = own or listed.setdefault(address, (table, row))
        merged.update({name: value for name, value in row.items() if merged.get(name) is None})
    for table, row in listed.values():
        joined.append((max(targets[table], key=targets[table].__getitem__, default=table), [row]))
    return joined


def _plain(address: str) -> str:
    return _INESSENTIAL.sub("", unquote(address).replace("\\", "/"))


def _find(address: str, pages: dict[str, tuple[str, Row]]) -> tuple[str, Row] | None:
    """The page at an address. A saved page's name has its folder in place of the site's host."""
    if address in pages:
        return pages[address]
    path = "/" + address.partition("/")[2]
    found = [page for name, page in pages.items() if f"/{name}".endswith(path)]
    return found[0] if len(found) == 1 and len(path) > 1 else None
