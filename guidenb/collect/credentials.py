"""The user's headers, cookies and passwords, each tied to one origin."""

import re
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import unquote

from urllib3.util import make_headers, parse_url

from guidenb.collect.urls import check_address

Values = Mapping[str, str] | Mapping[str, Mapping[str, str]]
ByOrigin = dict[str, dict[str, str]]

_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_VALUE = re.compile(r"[\t\x20-\x7e\xa0-\xff]*")


def by_origin(what: str, given: Values | None, origins: set[str]) -> ByOrigin:
    """`given` as {origin: {name: value}}. Plain {name: value} belongs to the seeds' one origin."""
    values: dict[str, Any] = dict(given or {})
    if not all(isinstance(value, Mapping) for value in values.values()):
        if len(origins) > 1:
            first = min(origins)
            raise ValueError(
                f"The seeds have several origins, and {what} belong to one. Collect each origin "
                f'by itself, or in Python name it: {what}={{"{first}": {{...}}}}.'
            )
        values = dict.fromkeys(origins, values)
    for named in values.values():
        for name, value in named.items():
            check_header(name, value)
    return {check_address(origin).origin: dict(named) for origin, named in values.items()}


def check_header(name: str, value: object) -> None:
    if not (_NAME.fullmatch(name) and isinstance(value, str) and _VALUE.fullmatch(value)):
        # The value may be a secret, so the message leaves it out.
        raise ValueError(
            f"{name!r} cannot be sent. It needs a name without spaces, "
            "and a value that is one line of Latin-1 text."
        )


def request_headers(urls: Iterable[str], headers: ByOrigin, cookies: ByOrigin) -> ByOrigin:
    """What to send to each origin, with Basic authorisation where a seed holds a password."""
    sent = {
        origin: {name.lower(): value for name, value in named.items()}
        for origin, named in headers.items()
    }
    for origin, named in cookies.items():
        if any(";" in value for value in named.values()):
            raise ValueError('A cookie\'s value holds ";". Pass each cookie by its own name.')
        own = sent.setdefault(origin, {})
        pairs = [own.get("cookie"), *(f"{name}={value}" for name, value in named.items())]
        own["cookie"] = "; ".join(filter(None, pairs))
    for url in urls:
        if "@" in url and (auth := parse_url(url.strip()).auth):
            pair = unquote(auth if ":" in auth else f"{auth}:", "latin-1")
            sent.setdefault(check_address(url).origin, {}).update(make_headers(basic_auth=pair))
    return sent
