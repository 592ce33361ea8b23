"""A page, and the error that names one."""

import re
from dataclasses import KW_ONLY, dataclass
from typing import Any

from guidenb.pickling import PickledByName

MAX_BYTES = 50_000_000  # The largest page, after decompression.
# As in a browser, the user and password end at the last "@" before the path.
_USER = re.compile(r"^(\s*(?:(?:[a-z][a-z0-9+.-]*:)?[/\\]{2,}|https?:/?))[^/\\?#]*@", re.IGNORECASE)


def without_password(url: str) -> str:
    """`url` without its `user:password@`."""
    return _USER.sub(r"\1", url) if "@" in url else url


@dataclass(repr=False)
class Page(PickledByName):
    """Markup, with what is known of it.

    Parameters
    ----------
    html : str or bytes
        The markup. Bytes are decoded as a browser would decode them.
    url : str, optional
        The page's address, which links are made absolute against. A `user:password@` is removed.
    encoding : str, optional
        The charset of the HTTP header, which overrides `<meta>`.
    label : optional
        The page's class, as a source or a `Collector` gave it.
    source : str, optional
        The page's file. For a member of a zip or tar file it is like "pages.zip/item/1.html".
    screenshot : bytes, optional
        A PNG of the page, where a browser rendered it.

    Examples
    --------
    >>> Page("<p>Current bid</p>", url="https://shop.example/item/1")
    <Page https://shop.example/item/1>
    """

    html: str | bytes
    url: str | None = None
    _: KW_ONLY
    encoding: str | None = None
    label: Any = None
    source: str | None = None
    screenshot: bytes | None = None

    def __post_init__(self) -> None:
        if isinstance(self.url, str):
            self.url = without_password(self.url)

    @property
    def name(self) -> str | None:
        """What to call the page in results and messages: its file, else its URL."""
        return self.source or self.url

    def __repr__(self) -> str:
        name = self.name or repr(self.html[:40])
        return f"<Page {name}>" if self.label is None else f"<Page {name} ({self.label})>"


class PageError(ValueError):
    """A page that cannot be read. `cause` says why and what to do; the rest say which page."""

    def __init__(self, cause: str, position: int | None = None, name: str | None = None) -> None:
        name = without_password(name) if isinstance(name, str) else name
        super().__init__(cause, position, name)
        self.cause, self.position, self.name = cause, position, name

    def __str__(self) -> str:
        if self.position is None:
            return f"{self.name or 'The page'}: {self.cause}"
        return f"Page {self.position}{f' ({self.name})' if self.name else ''}: {self.cause}"
