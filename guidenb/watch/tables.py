"""A run's rows, each under the key by which the next run knows it."""

import json
from collections import Counter, defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Self

from guidenb.batch.rows import PAGE, Cells, Row
from guidenb.collect.duplicates import untracked
from guidenb.collect.urls import address_of
from guidenb.output import replacing
from guidenb.pages.links import WEB, base_url, links
from guidenb.pages.mapping import open_page
from guidenb.pages.names import FURNITURE
from guidenb.pages.page import Page
from guidenb.watch.shelf import Shelf

_FORMAT = 1


@dataclass
class Table:
    kind: str  # "item", "list" or "thread".
    columns: list[str]
    learned: list[str]  # The columns that the extractor had, by which a user's edit of it shows.
    rows: list[tuple[str, Cells]] = field(default_factory=list)

    @property
    def by_key(self) -> dict[str, Cells]:
        """The first row of each key. An item may be in several lists."""
        return dict(reversed(self.rows))

    def still_linked(self, pages: Iterable[Page], found: Container[str]) -> set[str]:
        """The keys of a list's rows that were not `found`, though their pages still link there."""
        missing = defaultdict(list)
        for key, row in self.rows if self.kind == "list" else ():
            if key not in found and "#" not in key:
                missing[row[PAGE]].append(key)
        linked = set()
        for page in (page for page in (pages if missing else ()) if page.url in missing):
            document = open_page(page).document.remove(FURNITURE)
            targets = set(map(plain_url, links(document, base_url(document, page.url))))
            linked |= {key for key in missing[page.url] if plain_url(key) in targets}
        return linked


@dataclass
class LastRun:
    """The last good run. Its tables' files may have been edited, and hold no types."""

    tables: dict[str, Table]
    hubs: list[str]  # The pages that led to others.
    form: str

    def save(self, path: Path) -> None:
        """The first line has all but the rows, which it counts. Each row then has a line."""
        counted = {name: vars(own) | {"rows": len(own.rows)} for name, own in self.tables.items()}
        with replacing(path) as file:
            print(json.dumps({"format": _FORMAT} | vars(self) | {"tables": counted}), file=file)
            for table in self.tables.values():
                file.writelines(json.dumps([key, dict(row)]) + "\n" for key, row in table.rows)

    @classmethod
    def load(cls, path: Path, shelf: Shelf) -> Self:
        try:
            with path.open("rb") as file:
                stored, tables = json.loads(file.readline()), {}
                if stored["format"] != _FORMAT:
                    raise ValueError(f"it has format {stored['format']!r}, of a later release")
                for name, own in stored["tables"].items():
                    lines = map(json.loads, islice(file, own["rows"]))
                    rows = [(str(key), shelf.put(row)) for key, row in lines]
                    if len(rows) < own["rows"]:
                        raise ValueError("it is cut short")
                    tables[name] = Table(**own | {"rows": rows})
            return cls(tables, list(map(str, stored["hubs"])), str(stored["form"]))
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
            raise ValueError(
                f"{path} cannot be read ({error}). Delete it to start again from the WARC file."
            ) from None


def keyed(kind: str, rows: Iterable[Row], known: Container[str]) -> list[tuple[str, Row]]:
    """One page's rows under their keys: an item's URL, or where a list's row leads.

    A link loses its trackers if that gives a `known` key.
    A row with no URL has its page's, and after "#" its title or its position.
    """
    found, counts = [], Counter[str]()
    for row in rows:
        key = row[PAGE] if kind == "item" else _link(row) if kind == "list" else None
        if key is None:
            name = str(row.get("title") or "") if kind == "list" else ""
            counts[name] += 1
            key = f"{row[PAGE]}#{name}{counts[name] if counts[name] > 1 or not name else ''}"
        elif kind == "list" and key not in known and plain_url(key) in known:
            key = plain_url(key)
        found.append((key, row))
    return found


def plain_url(url: str) -> str:
    """`url` without its trackers and its fragment."""
    address = address_of(url)
    return str(untracked(address)) if address else url


def _link(row: Row) -> str | None:
    """The user's examples may have given the link another name."""
    names = ["link"] if "link" in row else [name for name in row if name not in (PAGE, "image")]
    values = (row[name] for name in names)
    return next((value for value in values if isinstance(value, str) and WEB.match(value)), None)
