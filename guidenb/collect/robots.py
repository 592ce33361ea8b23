"""Fetching and obeying robots.txt, by the rules of RFC 9309."""

import re
import threading
import time
from collections.abc import Container
from typing import NamedTuple

from protego import Protego

from guidenb.collect.client import MAX_WAIT, Client, Failure, Response
from guidenb.collect.urls import Address

DISALLOWED = "robots.txt disallows it"
_MAX_BYTES = 512 * 1024  # The RFC asks for at least 500 KiB, five redirects and a daily refresh.
_MAX_REDIRECTS = 5
_LIFETIME = 24 * 3600
_AGENT = re.compile(
    r"(?:^|(?<=[\r\n]))[ \t]*user-agent[ \t]*:[ \t]*([^\s/#*]+)[^\r\n]*", re.IGNORECASE
)


class Rules(NamedTuple):
    """What one origin allows. With a `refusal`, which says why, it allows nothing."""

    parsed: Protego
    token: str
    expires: float
    refusal: str | None = None

    @property
    def delay(self) -> float:
        return self.parsed.crawl_delay(self.token) or 0

    def allow(self, address: Address) -> bool:
        return not self.refusal and self.parsed.can_fetch(str(address), self.token)


class Robots:
    """The rules of each origin, fetched once a day."""

    def __init__(self, client: Client, hosts: Container[str], delay: float, retries: int) -> None:
        self.client, self.hosts, self.delay, self.retries = client, hosts, delay, retries
        self.token = re.split(r"[/\s]", client.user_agent)[0]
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
        text, refusal = "", None
        if isinstance(answer, Response):
            text = answer.body.decode("utf-8-sig", "replace")
            if len(answer.body) == _MAX_BYTES:
                text = text.rpartition("\n")[0]  # Half of an Allow line would allow too much.
        elif answer.worth_retrying or not 400 <= (answer.status or 0) < 500:
            refusal = f"the site's robots.txt could not be read: {answer.cause}"
        parsed = Protego.parse(_AGENT.sub(self._agent_line, text))
        rules = Rules(parsed, self.token, time.monotonic() + _LIFETIME, refusal)
        if rules.delay > max(MAX_WAIT, self.delay):
            refusal = f"robots.txt asks for {rules.delay:g} s between pages. Set delay to that"
            return rules._replace(refusal=refusal)
        return rules

    def _agent_line(self, line: re.Match[str]) -> str:
        """Rewrite a User-agent line to match only if it has our whole token, whatever its version.

        Protego would take the group of "guide" for ours, and not that of "guidenb/1.0".
        """
        return f"User-agent: {self.token if line[1].lower() == self.token.lower() else '/'}"

    def _follow(self, address: Address) -> Response | Failure:
        for _ in range(_MAX_REDIRECTS + 1):
            answer = self._insist(address)
            if isinstance(answer, Failure) or not answer.is_redirect:
                return answer
            target = answer.location(address)
            if not target or target.host not in self.hosts:
                return Failure(leaves_hosts(target))
            address = target
            if self.closed.wait(self.delay):
                return Failure("the run ended")
        return Response(200, [])  # Past five redirects the RFC takes the file to be absent.

    def _insist(self, address: Address) -> Response | Failure:
        attempt = 0
        while True:
            answer = self.client.request(address, {"accept": "text/plain,*/*"}, cut_at=_MAX_BYTES)
            if isinstance(answer, Response) or not answer.worth_retrying:
                return answer
            hopeless = attempt == self.retries or answer.retry_after > MAX_WAIT
            if hopeless or self.closed.wait(answer.pause(attempt, self.delay)):
                return answer
            attempt += 1


def leaves_hosts(target: Address | None) -> str:
    """Why a redirect to `target` is not followed."""
    if target is None:
        return "it redirects to something other than an http or https URL"
    return f"it redirects to {target.host}, which is no seed's host. Add that to other_hosts"
