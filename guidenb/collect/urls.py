"""Normalised URLs. The same `Address` is checked against the allowed hosts and connected to."""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote, unquote

from ada_url import join_url
from urllib3.util import parse_url

# A link is a trap if it is longer than this, or has one name in its path more often. Set by hand.
MAX_LENGTH, _MAX_REPEATS = 2000, 3
_PORTS = {"http": 80, "https": 443}
_STRAY_PERCENT = re.compile(r"%(?![0-9A-Fa-f]{2})")
_NEEDLESS_ESCAPE = re.compile(r"%(2[DE]|3\d|[46][1-9A-F]|[57][\dA]|5F|7E)", re.IGNORECASE)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_BEFORE_HOST = re.compile(r"^(\w+://)?.*@", re.DOTALL)
_DROPPED = str.maketrans("", "", "\t\r\n")


class Address(NamedTuple):
    """An http or https URL without its user, password and fragment."""

    scheme: str
    host: str  # With the port, unless it is the scheme's own.
    target: str

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.host}"

    def __str__(self) -> str:
        return f"{self.scheme}://{self.host}{self.target}"


def address_of(url: str) -> Address | None:
    """`url` normalised, or None if it is not a well-formed http or https URL."""
    url = url.strip().translate(_DROPPED).partition("#")[0]
    if "%" in url:
        # urllib3 would escape every "%" of a URL that has a stray one.
        url = _NEEDLESS_ESCAPE.sub(lambda m: unquote(m[0]), _STRAY_PERCENT.sub("%25", url))
    try:
        parts = parse_url(url)
    except ValueError:
        return None
    if parts.scheme not in _PORTS or not parts.host:
        return None
    port = "" if parts.port in (None, _PORTS[parts.scheme]) else f":{parts.port}"
    return Address(parts.scheme, parts.host + port, parts.request_uri)


def check_address(url: object) -> Address:
    """The address of a URL that the user gave."""
    if not isinstance(url, str) or not (address := address_of(url)):
        raise ValueError(
            f"{redacted(str(url))!r} is not an http or https URL. "
            'Write it in full, as in "https://shop.example/list".'
        )
    return address


def redacted(url: str) -> str:
    """A malformed URL, for a message. Its password may hold "/", so all before an "@" is cut."""
    return _BEFORE_HOST.sub(r"\1", url.strip())


def resolve(base: str, references: list[str], encoding: str = "utf-8") -> list[Address]:
    """The web addresses among a page's links. As in a browser, queries take the page's encoding."""
    root = "/".join(base.split("/", 3)[:3])
    found = (
        # A link that does not depend on the page's path is cached for the whole site.
        _resolve(root if link.startswith(("/", "http://", "https://")) else base, link, encoding)
        for link in references
    )
    return [address for address in found if address]


@lru_cache(maxsize=8192)
def _resolve(base: str, reference: str, encoding: str) -> Address | None:
    path, mark, query = reference.partition("?")
    if not query.isascii() and not encoding.startswith("utf"):
        query = _NOT_ASCII.sub(lambda m: quote(m[0], "", encoding, "xmlcharrefreplace"), query)
    try:
        return address_of(join_url(base, path + mark + query))
    except ValueError:
        return None


def is_trap(address: Address) -> bool:
    """Whether a URL looks like /a/a/a/a/, which a faulty relative link makes ever longer."""
    if len(address.target) > MAX_LENGTH:
        return True
    names = Counter(address.target.partition("?")[0].split("/"))
    return any(
        count > _MAX_REPEATS and name and not name.isdigit() for name, count in names.items()
    )
