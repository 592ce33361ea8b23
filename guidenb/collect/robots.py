"""Fetching and obeying robots.txt, by the rules of RFC 9309."""

import re
import threading
import time
from collections.abc import Container
from typing import Any, NamedTuple

from guidenb.collect.client import (
    LONG_PAUSE,
    MAX_WAIT,
    Client,
    Failure,
    Headers,
    Response,
    failure_of,
)
from guidenb.collect.robots_txt import RobotsTxt
from guidenb.collect.urls import Address
from guidenb.pages.files import read_limited

DISALLOWED = "robots.txt disallows it"
_MAX_BYTES = 512 * 1024  # The RFC asks for at least 500 KiB, five redirects and a daily refresh.
_MAX_REDIRECTS = 5
_LIFETIME = 24 * 3600


class Rules(NamedTuple):
    """What one origin allows. With a `refusal`, which says why, it allows nothing."""

    parsed: RobotsTxt
    expires: float
    refusal: str | None = None

    @property
    def delay(self) -> float:
        return self.parsed.delay

    def allow(self, address: Address) -> bool:
        return not self.refusal and self.parsed.allows(address.target)


class Robots:
    """The rules of each origin, fetched once a day."""

    def __init__(self, client: Client, hosts: Container[str]) -> None:
        self.client, self.hosts = client, hosts
        self.delay, self.retries = client.options.delay, client.options.retries
        self.token = re.split(r"[/\s]", client.options.user_agent)[0]
        self.rules: dict[str, Rules] = {}
        self.locks: dict[str, threading.Lock] = {}
        self.closed = threading.Event()

    def close(self) -> None:
        self.closed.set()

    def known(self, address: Address) -> Rules | None:
        rules = self.rules.get(address.origin)
        return rules if rules and time.monotonic() < rules.expires else None

    def load(self, address: Address) -> Rules:
        """The rules for `address`, waiting for the network if need be."""
        with self.locks.setdefault(address.origin, threading.Lock()):
            rules = self.known(address) or self._read(address._replace(target="/robots.txt"))
            self.rules[address.origin] = rules
            return rules

    def _read(self, address: Address) -> Rules:
        answer = self._follow(address)
        content, refusal = b"", None
        if isinstance(answer, Response):
            content = answer.body
            if len(content) == _MAX_BYTES:  # Half of an Allow line would allow too much.
                content = content[: max(content.rfind(b"\n"), content.rfind(b"\r"), 0)]
        elif answer.worth_retrying or not 400 <= (answer.status or 0) < 500:
            refusal = f"the site's robots.txt could not be read: {answer.cause}"
        rules = Rules(RobotsTxt(content, self.token), time.monotonic() + _LIFETIME, refusal)
        if rules.delay > max(MAX_WAIT, self.delay):
            refusal = f"robots.txt asks for {rules.delay:g} s between pages. Set delay to that"
            return rules._replace(refusal=refusal)
        return rules

    def _follow(self, address: Address) -> Response | Failure:
        """Follow redirects to any host. Only the first host gets credentials and cookies."""
        host = address.host
        for _ in range(_MAX_REDIRECTS + 1):
            answer = self._insist(address, anonymous=address.host != host)
            if isinstance(answer, Failure) or not answer.is_redirect:
                return answer
            if not (target := answer.location(address)):
                return Failure(leaves_hosts(target))
            if answer.retry_after > MAX_WAIT:
                return Failure(LONG_PAUSE)
            if self.closed.wait(max(self.delay, answer.retry_after)):
                return Failure("the run ended")
            address = target
        return Response(200, [])  # Past five redirects the RFC takes the file to be absent.

    def _insist(self, address: Address, anonymous: bool) -> Response | Failure:
        attempt = 0
        while True:
            answer = self.client.request(
                address, {"accept": "text/plain,*/*"}, _read_start, anonymous=anonymous
            )
            if isinstance(answer, Response) or not answer.worth_retrying:
                return answer
            hopeless = attempt == self.retries or answer.retry_after > MAX_WAIT
            if hopeless or self.closed.wait(answer.pause(attempt, self.delay)):
                return answer
            attempt += 1


def _read_start(response: Any, headers: Headers) -> Response | Failure:
    if not 200 <= response.status < 300:
        return failure_of(response.status, headers)
    return Response(response.status, headers, read_limited(response, _MAX_BYTES)[:_MAX_BYTES])


def leaves_hosts(target: Address | None) -> str:
    """Why a redirect to `target` is not followed."""
    if target is None:
        return "it redirects to something other than an http or https URL"
    return f"it redirects to {target.host}, which is no seed's host. Add that to other_hosts"
