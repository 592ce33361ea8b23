"""From the containers and items that users hold to `Page` objects."""

import gzip
import io
import os
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from w3lib.encoding import http_content_type_encoding

from guidenb.pages.page import Page, PageError

MAX_BYTES = 50_000_000
_URL = re.compile(r"\s*(https?://|www\.)[^\s<]+\s*", re.IGNORECASE)
_FILE_NAME = re.compile(r"[^<\n]+\.x?html?(\.gz)?\s*", re.IGNORECASE)


def iter_items(X: Any) -> Iterator[Any]:
    """The items of a container of pages, read once and in order."""
    if isinstance(X, str | bytes | bytearray | os.PathLike | Page) or _is_foreign_page(X):
        raise ValueError(
            f"X is one {type(X).__name__}, not a collection of pages. Pass [page] for one page, "
            "or read_pages(path) for a folder, a labels CSV or a WARC file."
        )
    if isinstance(X, io.IOBase):
        raise ValueError("X is an open file, and each line would be a page. Pass [file.read()].")
    if isinstance(X, Mapping):
        raise ValueError("X is a dict. Pass its pages, as in list(X.values()).")
    if isinstance(X, set | frozenset):
        raise ValueError("X is a set, whose order no result or label could follow. Pass a list.")
    if hasattr(X, "columns"):
        columns = list(X.columns)
        if len(columns) != 1:
            raise ValueError(f"X has the columns {columns}. Pass the one that holds the pages.")
        X = X[columns[0]]
    shape: tuple[int, ...] = getattr(X, "shape", (0,))
    if len(shape) == 2 and shape[1] == 1:
        X = X[:, 0]
    elif len(shape) != 1:
        raise ValueError(f"X has the shape {shape}. Pass one column, with a page in each row.")
    if not isinstance(X, Iterable):
        raise ValueError(f"X is {type(X).__name__}. Pass a list or another iterable of pages.")
    return iter(X)


def as_page(item: Any) -> Page:
    """One item as a `Page`. A path is read; nothing is ever fetched."""
    if isinstance(item, Page):
        page = item
    elif isinstance(item, str | bytes):
        page = Page(item)
    elif isinstance(item, bytearray | memoryview):
        page = Page(bytes(item))
    elif isinstance(item, os.PathLike):
        page = Page(read_file(Path(item)), source=os.fspath(item))
    elif _is_foreign_page(item):
        page = _from_foreign(item)
    else:
        page = Page(item)
    _check_markup(page)
    return page


def read_file(path: Path) -> bytes:
    """A page file's bytes, unzipped if its name ends in `.gz`."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            # Asking for the whole limit at once would allocate it for every small file.
            content = file.read(1 << 16)
            return content + file.read(MAX_BYTES) if len(content) == 1 << 16 else content
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        remedy = "Pass read_pages(path) for a folder" if path.is_dir() else "Check the file"
        raise PageError(f"it cannot be read ({cause}). {remedy}.", name=str(path)) from None


def _is_foreign_page(item: Any) -> bool:
    """Whether `item` is a soup or an HTTP response, without importing their libraries."""
    if hasattr(type(item), "prettify"):
        return True
    return not hasattr(item, "columns") and hasattr(item, "headers") and hasattr(item, "url")


def _from_foreign(item: Any) -> Page:
    if hasattr(type(item), "prettify"):
        return Page(str(item))
    if hasattr(item, "content"):  # requests and httpx, whose own guess ignores <meta>
        header = http_content_type_encoding(item.headers.get("content-type"))
        return Page(item.content, str(item.url), encoding=header)
    body = getattr(item, "body", item)  # Scrapy, which has applied the browser's rules
    return Page(body, item.url, encoding=getattr(item, "encoding", None))


def _check_markup(page: Page) -> None:
    html: Any = page.html
    if not isinstance(html, str | bytes):
        missing = html is None or str(html) in ("nan", "<NA>", "NaT")
        raise PageError(
            f"it is missing ({html}). Leave it out, or pass an empty string in its place."
            if missing
            else f"it is of type {type(html).__name__}. A page is a str, bytes, Path, Page, "
            "BeautifulSoup document or HTTP response.",
            name=page.name,
        )
    if isinstance(html, str) and len(html) < 4096 and "<" not in html:
        if _URL.fullmatch(html):
            raise PageError(
                f"{html!r} is a URL, and a str is read as markup. Fetch it with guidenb.Collector."
            )
        if _FILE_NAME.fullmatch(html):
            raise PageError(
                f"{html!r} is a file name, and a str is read as markup. Wrap it in pathlib.Path."
            )
