"""Merging the rows of lists with those of the pages that they link to."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from urllib.parse import unquote

from guidenb.batch.rows import PAGE, Extracted, Row
from guidenb.pages.links import absolute

# What an address may gain or lose when its page is saved: the scheme, "index.html", ".html".
_INESSENTIAL = re.compile(r"^\w+://(?:www\.)?|#.*|(?:/index)?\.html?(?=$|[#?])|/(?=$|#)")

Placed = tuple[str, Row]  # A row, after its table.


def join_rows(extracted: Iterable[Extracted]) -> list[Extracted]:
    """One row an item: its own page's row, with any gaps filled from the list rows that link to it.

    An item that is only listed has its list row, once, in the table of its like. List rows that
    share a link but differ in their values, as a product's variants do, each keep a row. Threads,
    and rows with no link, stay as they are. `extracted` is the result of `TemplateTables.extract`.
    A link finds a page by its URL or its file's path, or else by the canonical URL that it states.

    >>> listed = ("lists", [{"page": "shop/all.html", "link": "lamp.html", "price": 5.0}])
    >>> join_rows([listed, ("items", [{"page": "shop/lamp.html", "sku": "K9"}])])
    [('items', [{'page': 'shop/lamp.html', 'sku': 'K9', 'link': 'lamp.html', 'price': 5.0}])]
    """
    joined: list[Extracted] = []
    entries: list[tuple[str, Row, set[str], str]] = []
    by_ending: dict[str, dict[str, Placed]] = defaultdict(dict)
    by_title: dict[tuple[str, str], list[Placed]] = defaultdict(list)
    by_stated: dict[str, list[Placed]] = defaultdict(list)
    for table, rows in ((table, rows) for table, rows in extracted if table and rows):
        varying = {name for name in rows[0] if any(r.get(name) != rows[0][name] for r in rows)}
        stated = getattr(rows, "address", None) or ""
        linked = (dict(row) for row in rows if isinstance(row.get("link"), str))
        entries += [(table, row, varying, stated) for row in linked]
        if unlinked := [dict(row) for row in rows if not isinstance(row.get("link"), str)]:
            joined.append((table, unlinked))
            if len(rows) == 1 and stated:
                by_stated[_plain(stated)].append((table, unlinked[0]))
            if len(rows) == 1 and rows[0].get(PAGE):
                address = _plain(rows[0][PAGE])
                by_ending[_ending(address)][address] = table, unlinked[0]
                for name in {_titled(one, rows[0]) for one in (address, _plain(stated)) if one}:
                    by_title[name].append((table, unlinked[0]))
    # Entries are compared in what varies down a list. The rest is the list's own, as its title is.
    compared: dict[str, set[str]] = defaultdict(set)
    for table, _, varying, _ in entries:
        compared[table] |= varying - {"link", "image"}
    targets: dict[str, Counter[str]] = defaultdict(Counter)
    seen: set[tuple[str, int | str, str]] = set()
    merged: set[tuple[str, int]] = set()
    others: list[Placed] = []
    for table, row, _, stated in entries:
        address = _plain(absolute((row.get(PAGE) or "").replace("\\", "/"), row["link"]))
        found = _find(address, by_ending[_ending(address)])
        found = found or by_stated[_plain(absolute(stated, row["link"]))]
        # A shop may link to one page by several paths. Its name and its title then tell it.
        found = found or (by_title[_titled(address, row)] if row.get("title") else [])
        own = found[0] if len(found) == 1 else None
        values = str([row.get(name) for name in sorted(compared[table])])
        if (key := (table, id(own[1]) if own else address, values)) in seen:
            continue
        seen.add(key)
        if own is None:
            others.append((table, row))
        elif (table, id(own[1])) in merged:
            page = {PAGE: own[1][PAGE]} if PAGE in own[1] else {}  # Bare markup has no name.
            others.append((table, own[1] | _filled(row) | page))
        else:
            targets[table][own[0]] += 1
            merged.add((table, id(own[1])))
            own[1].update(row | _filled(own[1]))
    for table, row in others:
        joined.append((max(targets[table], key=targets[table].__getitem__, default=table), [row]))
    return joined


def _filled(row: Row) -> Row:
    return {name: value for name, value in row.items() if value is not None}


def _plain(address: str) -> str:
    return _INESSENTIAL.sub("", unquote(address).replace("\\", "/"))


def _ending(address: str) -> str:
    return address.rpartition("/")[2]


def _titled(address: str, row: Row) -> tuple[str, str]:
    return _ending(address.partition("?")[0]), str(row.get("title"))


def _find(address: str, pages: dict[str, Placed]) -> list[Placed]:
    """The pages at an address. A saved page's name has its folder in place of the site's host."""
    if address in pages:
        return [pages[address]]
    path = "/" + address.partition("/")[2]
    return [page for name, page in pages.items() if f"/{name}".endswith(path) and len(path) > 1]
