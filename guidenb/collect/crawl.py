"""One run of a `Collector`. All its decisions are made in the caller's thread."""

import logging
import re
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING, Any

from w3lib.encoding import html_to_unicode, http_content_type_encoding

from guidenb.collect.client import (
    LONG_PAUSE,
    MAX_REDIRECTS,
    MAX_WAIT,
    NOT_HTML,
    Client,
    Failure,
    Response,
)
from guidenb.collect.credentials import ByOrigin
from guidenb.collect.frontier import Frontier, Host, Task
from guidenb.collect.options import Options
from guidenb.collect.robots import DISALLOWED, Robots, Rules, leaves_hosts
from guidenb.collect.steering import Steering
from guidenb.collect.urls import Address, is_trap, resolve
from guidenb.collect.workers import Workers
from guidenb.output import printable
from guidenb.pages.links import base_url
from guidenb.pages.mapping import Parsed, open_page
from guidenb.pages.page import Page, PageError
from guidenb.pages.parsing import check_encoding

if TYPE_CHECKING:
    from guidenb.collect.archive import Archive

_AT_ONCE = 32  # Requests in flight over all hosts.
# Pages that arrive within this time are classified in one call, up to this many. Set by hand.
_BATCH_PAGES, _BATCH_SECONDS = 16, 0.05
_FAILURES_ALLOWED = 1000  # A run ends after this many failures, or max_pages if that is more.
_TOO_DEEP = "it lies deeper than max_depth"
_log = logging.getLogger("guidenb.collect")


class Crawl:
    """With `follows_links` off, it fetches only the seeds, and ignores `max_pages`."""

    def __init__(
        self,
        options: Options,
        seeds: list[Address],
        hosts: set[str],
        private: ByOrigin,
        steering: Steering,
        follows_links: bool,
    ) -> None:
        self.options, self.report, self.steering = options, options.report, steering
        self.seeds, self.hosts, self.follows_links = dict.fromkeys(seeds), hosts, follows_links
        self.max_pages = (follows_links and options.max_pages) or float("inf")
        self.exclude = re.compile(options.exclude) if options.exclude else None
        self.client = Client(
            options.user_agent, private, options.timeout, options.max_bytes, options.per_host
        )
        self.robots = Robots(self.client, hosts, options.delay, options.retries)
        self.frontier, self.workers = Frontier(options.delay, options.per_host), Workers()
        self.get: Callable[[Address], Response | Failure] = self.client.page
        self.archive: Archive | None = None
        self.seen: set[Address] = set()
        self.archived: deque[Task] = deque()
        self.arrived: list[tuple[Task, Response]] = []
        self.doubtful: list[Task] = []  # Redirect loops, which a resumed run fetches again.
        self.n_pages = 0
        self.batch_due = 0.0

    def pages(self) -> Iterator[Page]:
        with ExitStack() as stack:
            self._open(stack)
            for seed in self.seeds:
                self._queue(Task(seed, seed))
            while True:
                self._replay()
                self._dispatch()
                if self.arrived and not self._batch_may_grow():
                    yield from self._classify()
                    continue
                room = self._has_room() and self.workers.busy < _AT_ONCE
                wait = self.frontier.seconds_to_next_turn() if room else None
                if self.arrived:
                    wait = min(wait or _BATCH_SECONDS, _BATCH_SECONDS)
                elif wait is None and not self.workers.busy:
                    break
                for task, answer in self.workers.finished(wait):
                    self._receive(task, answer)
            self._conclude()

    def _open(self, stack: ExitStack) -> None:
        for part in (self.client, self.robots, self.workers):
            stack.callback(part.close)
        if self.options.render:
            from guidenb.collect.browser import Browser

            browser = Browser(self.options.chromium, self.client, self.robots, self._warn)
            self.get = stack.enter_context(closing(browser)).page
        if self.options.warc:
            from guidenb.collect.archive import Archive

            archive = Archive(self.options.warc, self.options.render)
            self.archive = stack.enter_context(closing(archive))

    def _batch_may_grow(self) -> bool:
        """Whether to wait for more pages, since each call to `predict` has a fixed cost.

        After an unknown page it does not wait, so that a site's block is noticed at once.
        """
        return (
            self.steering.classifier is not None
            and self.workers.busy > 0
            and len(self.arrived) < _BATCH_PAGES
            and time.monotonic() < self.batch_due
            and not self.frontier.host(self.arrived[-1][0].address).misses.tasks
        )

    def _has_room(self) -> bool:
        too_many_failed = len(self.report.failures) >= max(self.max_pages, _FAILURES_ALLOWED)
        return self.n_pages + self.workers.busy < self.max_pages and not too_many_failed

    def _queue(self, task: Task) -> None:
        self.seen.add(task.address)
        self.report.skipped.pop(str(task.address), None)
        if self.archive and str(task.address) in self.archive:
            (self.archived.appendleft if task.redirects else self.archived.append)(task)
        elif cause := self.frontier.host(task.address).closed:
            self._pass_over(task, cause)
        else:
            self.frontier.add(task)

    def _replay(self) -> None:
        while self.archive and self.archived and self._has_room() and len(self.arrived) < _AT_ONCE:
            task, before = self.archived.popleft(), self.n_pages
            self._settle(task, self.archive.get(str(task.address)))
            self.report.resumed += self.n_pages - before

    def _dispatch(self) -> None:
        while (
            not self.archived  # Archived pages count towards max_pages first.
            and self.workers.busy < _AT_ONCE
            and self._has_room()
            and (host := self.frontier.next_host())
        ):
            task = host.waiting[0]
            rules = self.robots.known(task.address)
            if rules is None:
                host.free -= self.options.per_host  # No request starts until robots.txt is read.
                self.workers.start(task, self.robots.load, task.address)
            elif rules.allow(host.waiting.popleft().address):
                host.free -= 1
                self.frontier.rest(host, host.delay)
                self.workers.start(task, self.get, task.address)
            elif rules.refusal:
                self._fail(task, rules.refusal)
            else:
                self._pass_over(task, DISALLOWED)
            self.frontier.offer(host)

    def _receive(self, task: Task, answer: Rules | Response | Failure) -> None:
        host = self.frontier.host(task.address)
        if isinstance(answer, Rules):
            host.free += self.options.per_host
            host.delay = max(host.delay, 0 if answer.refusal else answer.delay)
        elif isinstance(answer, Failure) and not answer.is_settled:
            host.free += 1
            self._try_again(host, task, answer)
        else:
            host.free += 1
            if isinstance(answer, Response) and answer.is_redirect:
                if answer.retry_after > MAX_WAIT:
                    self._close(host, LONG_PAUSE)
                self.frontier.rest(host, answer.retry_after)
            if self.archive:
                self.archive.add(str(task.address), answer)
            self._settle(task, answer)
        self.frontier.rest(host, host.delay)
        self.frontier.offer(host)

    def _try_again(self, host: Host, task: Task, failure: Failure) -> None:
        if failure.retry_after > MAX_WAIT:
            self._fail(task, failure.cause)
            self._close(host, LONG_PAUSE)
            return
        if failure.worth_retrying:
            self.frontier.rest(host, failure.pause(task.attempt, host.delay))
            if task.attempt < self.options.retries and not host.closed:
                self.frontier.add(task._replace(attempt=task.attempt + 1))
                return
        self._fail(task, failure.cause + (f" ({task.attempt + 1} tries)" if task.attempt else ""))
        self._miss(task, [])

    def _settle(self, task: Task, answer: Response | Failure) -> None:
        if isinstance(answer, Failure):
            (self._pass_over if NOT_HTML in answer.cause else self._fail)(task, answer.cause)
        elif answer.is_redirect:
            self._redirect(task, answer.location(task.address))
        else:
            self.n_pages += 1
            self.arrived.append((task, answer))

    def _redirect(self, task: Task, target: Address | None) -> None:
        url = str(task.address)
        if not target or target.host not in self.hosts:
            self._pass_over(task, leaves_hosts(target))
        elif self.report.destination(str(target)) == url:
            self._fail(task, "its redirects form a loop")
            self.doubtful.append(task)
        elif task.redirects == MAX_REDIRECTS:
            self._fail(task, f"it redirects more than {MAX_REDIRECTS} times")
        elif self.exclude and self.exclude.search(str(target)):
            self._pass_over(task, "it redirects to a URL that matches exclude")
        else:
            self.report.redirects[url] = str(target)
            if task.address in self.seeds:
                self.seeds[target] = None
            if target not in self.seen:
                self._queue(Task(target, task.asked_as, task.depth, task.redirects + 1))
            elif target in self.frontier.host(target).misses:
                # A block often sends every URL to one page, which is fetched only once.
                self._miss(task, [])
            else:
                self.batch_due = 0  # Classify the waiting pages now: the target may be one.

    def _classify(self) -> Iterator[Page]:
        arrived, self.arrived = self.arrived, []
        opened = [
            (task, parsed) for task, answer in arrived if (parsed := self._parse(task, answer))
        ]
        early = self.follows_links and self.steering.may_remove_links
        read_early = [_written_links(parsed) if early else None for _, parsed in opened]
        labels = self.steering.classify([parsed for _, parsed in opened])
        self.batch_due = time.monotonic() + _BATCH_SECONDS
        for (task, parsed), written, label in zip(opened, read_early, labels, strict=True):
            page, unknown = parsed.page, label in self.steering.unknown
            page.label, host = label, self.frontier.host(task.address)
            self.report.pages[label] += 1
            followed = task.address in self.seeds or self.steering.follows(label)
            links = []
            if self.follows_links and (followed or unknown):
                links = _addresses(page, *(written or _written_links(parsed)))
            if unknown:
                self._miss(task, links)
            elif self.steering.is_progress(label) and not host.closed:
                host.misses.tasks.clear()
            if followed:
                self._follow(task, links)
            if self.steering.keeps(label):
                yield page

    def _parse(self, task: Task, answer: Response) -> Parsed | None:
        declared = http_content_type_encoding(answer.header("content-type"))
        chosen = None if answer.screenshot else self.options.encoding or self.steering.encoding
        url, encoding = str(task.address), chosen or declared
        try:
            return open_page(
                Page(answer.body, url, encoding=encoding, screenshot=answer.screenshot)
            )
        except PageError as error:
            self._fail(task, error.cause)
            return None

    def _follow(self, task: Task, links: list[Address]) -> None:
        for link in links:
            if link not in self.seen:
                if reason := self._reason_to_pass(link, task.depth + 1):
                    self.report.skipped[str(link)] = reason
                else:
                    self._queue(Task(link, link, task.depth + 1))

    def _reason_to_pass(self, link: Address, depth: int) -> str | None:
        if link.host not in self.hosts:
            return "it is on another host"
        if self.exclude and self.exclude.search(str(link)):
            return "it matches exclude"
        if is_trap(link):
            return "it looks like a link trap"
        limit = self.options.max_depth
        return _TOO_DEEP if limit is not None and depth > limit else None

    def _miss(self, task: Task, links: list[Address]) -> None:
        """Count an unknown page or a refusal, and leave the host after `max_unknown` in a row."""
        host = self.frontier.host(task.address)
        host.misses.add(task, links)
        missed, limit = host.misses.tasks, self.options.max_unknown
        if limit and len(missed) >= limit and not host.closed:
            self._forget(missed)
            self._close(
                host,
                f"{len(missed)} pages in a row were unknown or refused, up to {task.address}. "
                "The site may be blocking the collector, or may have been redesigned. "
                "Look at that page, then wait, retrain or raise max_unknown",
            )

    def _forget(self, tasks: list[Task]) -> None:
        """Have a resumed run fetch these again, since their answers may be a site's block page."""
        if self.archive and tasks:
            urls = {str(address) for task in tasks for address in (task.asked_as, task.address)}
            urls |= {url for url in self.report.redirects if self.report.destination(url) in urls}
            for url in sorted(urls):
                self.archive.forget(url)

    def _close(self, host: Host, cause: str) -> None:
        if not host.closed:
            host.closed = "collecting from its host had stopped"
            self.report.stopped.append(f"{host.name}: collecting stopped because {cause}.")
            self._tell(PageError(f"collecting stopped because {cause}.", name=host.name))
            while host.waiting:
                self._pass_over(host.waiting.popleft(), host.closed)

    def _pass_over(self, task: Task, reason: str) -> None:
        """Record a link as skipped. A URL that the user gave is a failure instead."""
        if task.depth:
            self.report.skipped[str(task.asked_as)] = reason
        else:
            self._fail(task, reason)

    def _fail(self, task: Task, cause: str) -> None:
        after = f"it leads to {task.address}, where " if task.redirects else ""
        after = "" if "redirects" in cause else after
        error = PageError(f"{after}{cause.removesuffix('.')}.", name=str(task.asked_as))
        self.report.failures.append(error)
        self._tell(error)

    def _tell(self, error: PageError) -> None:
        (self.options.on_error or self._warn)(error)

    def _warn(self, message: object) -> None:
        _log.warning("%s", printable(str(message)))

    def _conclude(self) -> None:
        hosts = self.frontier.hosts.values()
        self._forget(self.doubtful + [task for host in hosts for task in host.misses.tasks])
        waiting = [*self.archived, *(t for h in hosts for t in h.waiting)]
        left = sum(not (r := self.robots.known(t.address)) or r.allow(t.address) for t in waiting)
        deep = sum(reason == _TOO_DEEP for reason in self.report.skipped.values())
        for count, limit in (
            (left, "max_pages"),
            (deep if self.options.max_depth else 0, "max_depth"),
        ):
            if count:
                self.report.stopped.append(f"Stopped at {limit} with {count} URLs left. Raise it.")
                self._warn(self.report.stopped[-1])
        if self.steering.keep and not any(map(self.steering.keeps, self.report.pages)):
            self._warn(f"No page was of a class to keep. {self.report}")


def _written_links(parsed: Parsed) -> tuple[str, list[str]]:
    """What a page's links are relative to, and the links as they are written."""
    document, page = parsed
    found: Any = document.xpath("//a/@href | //area/@href | //frame/@src")
    return base_url(document, page.url), list(dict.fromkeys(map(str, found)))


def _addresses(page: Page, base: str, written: list[str]) -> list[Address]:
    if isinstance(page.html, str) or all(map(str.isascii, written)):
        return resolve(base, written)
    header = page.encoding and f"text/html; charset={check_encoding(page.encoding)}"
    return resolve(base, written, html_to_unicode(header, page.html, url=page.url)[0])
