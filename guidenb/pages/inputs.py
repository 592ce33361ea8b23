"""From the containers and items that users hold to `Page` objects."""

import io
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from w3lib.encoding import http_content_type_encoding

from guidenb.pages.browser_files import read_mhtml
from guidenb.pages.files import (
    DAMAGE,
    Kind,
    Stream,
    decompressed,
    kind_of,
    read_limited,
    unreadable,
)
from guidenb.pages.page import Page, PageError, without_password

_URL = re.compile(r"\s*(https?://|www\.)[^\s<]+\s*", re.IGNORECASE)
_FILE_NAME = re.compile(r"[^<\n]+\.x?html?(\.gz)?\s*", re.IGNORECASE)


def iter_items(X: Any) -> Iterator[Any]:
    """The items of a container of pages, read once and in order."""
    if isinstance(X, str | bytes | bytearray | os.PathLike | Page) or _is_foreign_page(X):
        raise ValueError(
            f"X is one {type(X).__name__}, not a collection of pages. Pass [page] for one page, "
            "or read_pages(path) for a folder, a labels CSV or an archive."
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
        page = _from_path(os.fspath(item))
    elif _is_foreign_page(item):
        page = _from_foreign(item)
    else:
        page = Page(item)
    _check_markup(page)
    return page


def read_file(path: Path) -> bytes:
    """A file's bytes, decompressed, up to just over the limit for a page."""
    try:
        with path.open("rb") as file:
            return read_limited(decompressed(file))
    except DAMAGE as error:
        raise unreadable(path, error) from None


def read_page(stream: Stream, kind: Kind | None, name: str) -> Page:
    """The page in an open HTML or MHTML file."""
    if kind == "mhtml":
        return read_mhtml(stream, name)
    if kind != "page":
        cause = f"it is a {str(kind).upper()} file, not one page. Pass read_pages(path)."
        raise PageError(cause, name=name)
    return Page(read_limited(stream), source=name)


def _from_path(name: str) -> Page:
    try:
        with Path(name).open("rb") as file:
            stream = decompressed(file)
            return read_page(stream, kind_of(name, stream, in_folder=False), name)
    except PageError:
        raise
    except DAMAGE as error:
        raise unreadable(name, error) from None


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
                f"{without_password(html)!r} is a URL, and a str is read as markup. "
                "Fetch it with guidenb.Collector."
            )
        if _FILE_NAME.fullmatch(html):
            raise PageError(
                f"{html!r} is a file name, and a str is read as markup. Wrap it in pathlib.Path."
            )
