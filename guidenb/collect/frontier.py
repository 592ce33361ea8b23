"""The queue of URLs. Each host has its own delay, and hosts are crawled in parallel."""

import heapq
import time
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from guidenb.collect.urls import Address

SITEMAP, LISTING, DETAIL = "sitemap", "listing", "detail"  # The roles of tasks.


class Task(NamedTuple):
    address: Address
    asked_as: Address  # Where its chain of redirects began.
    depth: int = 0
    redirects: int = 0
    attempt: int = 0
    role: str | None = None  # What the page that linked to it says it is.
    has_cookie: bool = False  # Whether an answer in its chain of redirects set one.

    @property
    def may_be_sitemap(self) -> bool:
        return not self.depth or self.role == SITEMAP


class Misses:
    """One host's unknown pages and refusals since its last good page.

    A site's menus lead to dozens of pages of no known class, which is no sign of a block or a
    redesign. So a page does not count if both of the last two unknown pages link to it.
    """

    def __init__(self) -> None:
        self.tasks: list[Task] = []
        self.recent_links: deque[set[Address]] = deque([set(), set()], maxlen=2)

    def add(self, task: Task, links: Iterable[Address]) -> None:
        if not all(task.asked_as in linked for linked in self.recent_links):
            self.tasks.append(task)
        if linked := set(links):
            self.recent_links.append(linked)

    def __contains__(self, address: Address) -> bool:
        return any(task.address == address for task in self.tasks)


@dataclass
class Host:
    name: str
    delay: float
    waiting: deque[Task] = field(default_factory=deque)
    free: int = 1  # Requests that may start now.
    ready_at: float = 0
    has_turn: bool = False
    closed: str | None = None  # Why collecting from it has stopped.
    misses: Misses = field(default_factory=Misses)


class Frontier:
    def __init__(self, delay: float, per_host: int) -> None:
        self.delay, self.per_host = delay, per_host
        self.hosts: dict[str, Host] = {}
        self.turns: list[tuple[float, str]] = []

    def host(self, address: Address) -> Host:
        if address.host not in self.hosts:
            self.hosts[address.host] = Host(address.host, self.delay, free=self.per_host)
        return self.hosts[address.host]

    def add(self, task: Task, first: bool = False) -> None:
        host = self.host(task.address)
        (host.waiting.appendleft if first else host.waiting.append)(task)
        self.offer(host)

    def offer(self, host: Host) -> None:
        """Schedule `host`, if it has waiting URLs and may start a request."""
        if host.waiting and host.free > 0 and not host.has_turn:
            host.has_turn = True
            heapq.heappush(self.turns, (host.ready_at, host.name))

    def rest(self, host: Host, seconds: float) -> None:
        host.ready_at = max(host.ready_at, time.monotonic() + seconds)

    def next_host(self) -> Host | None:
        """A host whose delay has passed. The caller must `offer` it again afterwards."""
        now = time.monotonic()
        while self.turns and self.turns[0][0] <= now:
            host = self.hosts[heapq.heappop(self.turns)[1]]
            host.has_turn = False
            if host.waiting and host.ready_at <= now:
                return host
            self.offer(host)
        return None

    def seconds_to_next_turn(self) -> float | None:
        while self.turns and not self.hosts[self.turns[0][1]].waiting:
            self.hosts[heapq.heappop(self.turns)[1]].has_turn = False
        return max(self.turns[0][0] - time.monotonic(), 0) if self.turns else None
