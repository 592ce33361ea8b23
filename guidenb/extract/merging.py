"""Which templates and pages give the same kind of row, and so share a table."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from guidenb.batch.rows import STANDARD
from guidenb.items.columns import column_key
from guidenb.pages.parsing import Document

_MENU_LINKS = 40
_TELLING = {*STANDARD} - {"currency", "regular_price", "availability", "sku", "image"}


class RowKind(NamedTuple):
    """The kind of page, the columns that most of its rows fill, and its site's menu links."""

    kind: str
    columns: list[str]
    menu: list[str]

    def stored(self) -> dict[str, Any]:
        return self._asdict()

    def likeness(self, other: "RowKind") -> float:
        """Above 0 if the two are one site's rows of one kind, and higher the more they share."""
        menu = len({*self.menu} & {*other.menu})
        standard = [_TELLING.intersection(own.columns) for own in (self, other)]
        labels = [
            {column_key(c) for c in own.columns if c not in STANDARD} for own in (self, other)
        ]
        if self.kind != other.kind or 3 * menu < min(len(self.menu), len(other.menu)):
            return 0
        if bool(self.menu) != bool(other.menu) or "price" in standard[0] ^ standard[1]:
            return 0
        fewer, more = sorted(map(len, labels))
        # Products differ in their labels. Other things with different labels are different things.
        if (
            "price" not in standard[0]
            and (more > 1 or fewer)
            and 2 * len(labels[0] & labels[1]) < max(fewer, 1)
        ):
            return 0
        shared = len(standard[0] & standard[1]) / (len(standard[0] | standard[1]) or 1)
        return (shared > 0.6 or standard[0] == standard[1]) * (
            1 + shared + len(labels[0] & labels[1]) / (more + 1)
        )


def menu_of(documents: Iterable[Document]) -> list[str]:
    """The texts of the first and last links that all the pages have."""
    pages = []
    for document in documents:
        links = document.select("a[href]")
        pages.append(
            {link.text.strip()[:40] for link in links[:_MENU_LINKS] + links[-_MENU_LINKS:]}
        )
    return sorted(set.intersection(*pages) - {""})
