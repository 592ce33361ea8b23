"""The URLs that wait, and whose turn it is: each host at its own pace, hosts side by side."""

import heapq
import time
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from guidenb.collect.urls import Address


class Task(NamedTuple):
    address: Address
    asked_as: Address  # Where its chain of redirects began.
    depth: int = 0
    redirects: int = 0
    attempt: int = 0


class Misses:
    """One host's unknown pages and refusals since its last good page.

    A site's menus lead to dozens of pages of no known class, one after another. These are no sign
    of trouble, and are told from a block or a redesign by being linked from each other.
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
    closed: str | None = None  # Why nothing more is asked of it.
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

    def add(self, task: Task) -> None:
        """Queue a task. A redirect or a retry goes first, to finish what was begun."""
        host = self.host(task.address)
        (host.waiting.appendleft if task.redirects or task.attempt else host.waiting.append)(task)
        self.offer(host)

    def offer(self, host: Host) -> None:
        """Give `host` a turn if it has work and room for it."""
        if host.waiting and host.free > 0 and not host.has_turn:
            host.has_turn = True
            heapq.heappush(self.turns, (host.ready_at, host.name))

    def rest(self, host: Host, seconds: float) -> None:
        host.ready_at = max(host.ready_at, time.monotonic() + seconds)

    def next_host(self) -> Host | None:
        """A host whose turn has come. The caller offers it another afterwards."""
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
