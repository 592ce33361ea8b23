"""The cookies that servers set, and those of a file that a browser exported."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from http.cookiejar import Cookie, CookieJar, DefaultCookiePolicy
from pathlib import Path
from typing import Any
from urllib.parse import quote
from urllib.request import Request

from guidenb.collect.urls import Address
from guidenb.pages.inputs import read_file
from guidenb.pages.page import PageError
from guidenb.pages.parsing import decode

_PRINTABLE = "".join(map(chr, range(0x20, 0x7F))).replace(";", "")
_REMEDY = "Export the cookies from the browser again, as cookies.txt (Netscape format) or JSON."


class Cookies:
    """A jar for each host, which "www." does not change. A server cannot reach another's jar."""

    def __init__(self, exported: Iterable[Cookie] = ()) -> None:
        self.exported = list(exported)
        self.jars: dict[str, CookieJar] = {}

    def header(self, address: Address, given: str = "") -> str:
        """The Cookie header for a request. The jar's cookies replace those `given` by name."""
        if not self.exported and _site(address) not in self.jars:
            return given
        self._jar(address).add_cookie_header(request := Request(str(address)))
        own = request.get_header("Cookie", "").split("; ")
        names = {pair.partition("=")[0] for pair in own}
        kept = [pair for pair in given.split("; ") if pair.partition("=")[0] not in names]
        return "; ".join(filter(None, own + kept))

    def store(self, address: Address, response: Any) -> None:
        if "set-cookie" in response.headers:
            self._jar(address).extract_cookies(response, Request(str(address)))

    def _jar(self, address: Address) -> CookieJar:
        if (site := _site(address)) not in self.jars:
            # As in a browser, a cookie with no Domain does not go to subdomains.
            strict = DefaultCookiePolicy.DomainStrictNonDomain
            jar = CookieJar(DefaultCookiePolicy(strict_ns_domain=strict))
            for cookie in self.exported:
                jar.set_cookie(cookie)
            self.jars.setdefault(site, jar)
        return self.jars[site]


def _site(address: Address) -> str:
    return address.host.removeprefix("www.")


def read_cookies(path: str | os.PathLike[str], hosts: Iterable[str]) -> list[Cookie]:
    """The live cookies for `hosts` in a cookies.txt or JSON file. No message quotes the file."""
    try:
        text = decode(read_file(Path(path))).strip(" \r\n")
    except PageError as error:
        raise ValueError(
            f"{path}: {re.split(r', not HTML|[.] ', error.cause)[0]}. {_REMEDY}"
        ) from None
    found: list[Cookie] = []
    try:
        found.extend(map(_cookie, _json(text) if text[:1] in "[{" else _netscape(text)))
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):
        raise ValueError(
            f"{path} is not a file of cookies, at entry {len(found) + 1}. {_REMEDY}"
        ) from None
    names = {re.sub(r":\d+$", "", host) for host in hosts}
    own = [cookie for cookie in found if any(_is_for(cookie, name) for name in names)]
    live = [cookie for cookie in own if not cookie.is_expired()]
    if not live:
        fault = "only expired cookies" if own else "no cookie"
        raise ValueError(f"{path} has {fault} for {', '.join(sorted(names))}. {_REMEDY}")
    return live


def _json(text: str) -> list[Mapping[str, Any]]:
    """A list as browser extensions write it, or Playwright's storage state."""
    found = json.loads(text)
    return list(found["cookies"] if isinstance(found, dict) else found)


def _netscape(text: str) -> Iterator[Mapping[str, Any]]:
    """`MozillaCookieJar` needs a first line that exporters omit, and its errors quote secrets."""
    for line in text.splitlines():
        line = line.strip().removeprefix("#HttpOnly_")
        if line and not line.startswith("#"):
            fields = line.split("\t" if "\t" in line else None, 6)
            domain, is_wide, path, secure, expires, name, *value = map(str.strip, fields)
            yield {
                "domain": domain,
                "hostOnly": {"TRUE": False, "FALSE": True}[is_wide.upper()],
                "path": path,
                "secure": {"TRUE": True, "FALSE": False}[secure.upper()],
                "expires": expires,
                "name": name,
                "value": "".join(value),
            }


def _cookie(given: Mapping[str, Any]) -> Cookie:
    is_wide = not given.get("hostOnly", not given["domain"].startswith("."))
    domain = given["domain"].lstrip(".").lower()
    # http.cookiejar calls a host with no dot "name.local".
    domain = "." * is_wide + domain + ".local" * ("." not in domain)
    expires = int(float(given.get("expirationDate") or given.get("expires") or 0))
    return Cookie(
        version=0,
        name=quote(given["name"], _PRINTABLE),
        value=quote(given["value"], _PRINTABLE),
        port=None,
        port_specified=False,
        domain=domain,
        domain_specified=is_wide,
        domain_initial_dot=is_wide,
        path=given.get("path") or "/",
        path_specified=True,
        secure=bool(given.get("secure")),
        expires=expires if expires > 0 else None,  # 0 and -1 mark a session's cookie.
        discard=False,
        comment=None,
        comment_url=None,
        rest={},
    )


def _is_for(cookie: Cookie, name: str) -> bool:
    name += ".local" * ("." not in name)
    return name == cookie.domain or (cookie.domain_specified and f".{name}".endswith(cookie.domain))
