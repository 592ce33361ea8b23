"""Which proxy a request goes through. No message names it, since its URL may hold a password."""

import re
from typing import NamedTuple
from urllib.parse import unquote
from urllib.request import getproxies, proxy_bypass

from urllib3.util import make_headers, parse_url

from guidenb.collect.urls import address_of

_LOOPBACK = re.compile(r"https?://(localhost|127(\.\d+){3}|\[::1\])(:\d+)?")


class Proxy(NamedTuple):
    origin: str
    headers: dict[str, str]


def proxy_for(origin: str, given: str | None) -> Proxy | None:
    """The `given` proxy, none for "", or else that of http_proxy, https_proxy or all_proxy."""
    if given is not None:
        return _checked(given, "proxy") if given else None
    scheme, _, host = origin.partition("://")
    named = getproxies()
    name = next((name for name in (scheme, "all") if name in named), None)
    if name is None or proxy_bypass(host):
        return None
    url = _with_scheme(named[name])
    # A proxy on another machine cannot reach this one's loopback.
    if _LOOPBACK.fullmatch(origin) and not _LOOPBACK.fullmatch(_origin(url)):
        return None
    return _checked(url, f"The variable {name}_proxy")


def _with_scheme(url: str) -> str:
    return url.strip() if "://" in url else f"http://{url.strip()}"


def _origin(url: str) -> str:
    address = address_of(url)
    # An unescaped "/" or "#" in the password would make the user's name the host.
    return address.origin if address and address.target == "/" and "#" not in url else ""


def _checked(url: str, name: str) -> Proxy:
    if not (origin := _origin(url := _with_scheme(url))):
        raise ValueError(
            f"{name} is not the URL of an HTTP or HTTPS proxy, and SOCKS is not supported. Write "
            'it as in "http://user:password@proxy.example:3128", with the password %-escaped.'
        )
    auth = parse_url(url).auth
    return Proxy(origin, make_headers(proxy_basic_auth=auth and unquote(auth, "latin-1")))
