"""The part of a run that gets answers: from the WARC file, or politely from the network."""

import logging
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from typing import TYPE_CHECKING

from guidenb.collect.client import LONG_PAUSE, MAX_WAIT, NOT_HTML, Client, Failure, Response
from guidenb.collect.duplicates import Duplicates
from guidenb.collect.frontier import DETAIL, LISTING, SITEMAP, Frontier, Host, Task
from guidenb.collect.options import Options
from guidenb.collect.robots import DISALLOWED, Robots, Rules
from guidenb.collect.urls import Address
from guidenb.collect.workers import Workers
from guidenb.output import printable
from guidenb.pages.page import PageError

if TYPE_CHECKING:
    from guidenb.collect.archive import Archive

AT_ONCE = 32  # Requests in flight over all hosts.
_FAILURES_ALLOWED = 1000  # A run ends after this many failures, or max_pages if that is more.
_log = logging.getLogger("guidenb.collect")


class Fetching(ABC):
    """Queues URLs, retries them and records their failures. `Crawl` acts on the answers."""

    def __init__(self, options: Options, client: Client, hosts: set[str], max_pages: float) -> None:
        self.options, self.report = options, options.report
        self.client, self.hosts, self.max_pages = client, hosts, max_pages
        self.robots = Robots(client, hosts)
        self.frontier, self.workers = Frontier(options.delay, options.per_host), Workers()
        self.get: Callable[..., Response | Failure] = client.page
        self.archive: Archive | None = None
        self.earlier: Archive | None = None  # The capture that is being updated.
        self.duplicates = Duplicates()
        self.seen: set[Address] = set()
        self.archived: deque[Task] = deque()
        self.n_pages = 0

    @abstractmethod
    def _settle(self, task: Task, answer: Response | Failure, is_new: bool) -> None:
        """Act on a final answer. One that `is_new` is not in the WARC file yet."""

    @abstractmethod
    def _pass_over(self, task: Task, reason: str) -> None:
        """Record that a URL is not to be fetched."""

    def _open(self, stack: ExitStack) -> None:
        for part in (self.client, self.robots, self.workers):
            stack.callback(part.close)
        if self.options.render:
            from guidenb.collect.browser import Browser

            browser = Browser(self.options.chromium, self.client, self.robots, self._warn)
            self.get = stack.enter_context(closing(browser)).page
        if self.options.warc:
            from guidenb.collect.captures import opened

            self.archive, self.earlier = stack.enter_context(opened(self.options))

    def _has_room(self) -> bool:
        too_many_failed = len(self.report.failures) >= max(self.max_pages, _FAILURES_ALLOWED)
        return self.n_pages + self.workers.busy < self.max_pages and not too_many_failed

    def _queue(self, task: Task, first: bool = False) -> None:
        self.seen.add(task.address)
        self.report.skipped.pop(str(task.address), None)
        first = first or task.redirects > 0
        if self.archive and str(task.address) in self.archive:
            (self.archived.appendleft if first else self.archived.append)(task)
        elif cause := self.frontier.host(task.address).closed:
            self._pass_over(task, cause)
        else:
            self.frontier.add(task, first)

    def _replay(self) -> None:
        """Settle archived URLs, up to a batch of pages."""
        start = self.n_pages
        while (
            self.archive and self.archived and self._has_room() and self.n_pages < start + AT_ONCE
        ):
            task = self.archived.popleft()
            answer = self.archive.get(str(task.address))
            if isinstance(answer, Failure) and NOT_HTML in answer.cause and task.may_be_sitemap:
                self.frontier.add(task)  # The earlier run may not have looked for a sitemap.
            else:
                self._settle(task, answer, is_new=False)
        self.report.resumed += self.n_pages - start

    def _dispatch(self) -> None:
        while (
            not self.archived  # Archived pages count towards max_pages first.
            and self.workers.busy < AT_ONCE
            and self._has_room()
            and (host := self.frontier.next_host())
        ):
            task = host.waiting[0]
            rules = self.robots.known(task.address)
            if rules is None:
                host.free -= self.options.per_host  # No request starts until robots.txt is read.
                self.workers.start(task, self.robots.load, task.address)
            elif same := self.duplicates.known(host.waiting.popleft().address):
                if same != task.address:
                    self._settle(task, Response.pointing_to(same), is_new=True)
            elif rules.allow(task.address):
                host.free -= 1
                self.frontier.rest(host, host.delay)
                copy = self.earlier.copy_of(str(task.address)) if self.earlier else None
                self.workers.start(task, partial(self._ask, task), copy)
            elif rules.refusal:
                self._fail(task, rules.refusal, Failure(rules.refusal, worth_retrying=True))
            else:
                self._pass_over(task, DISALLOWED)
            self.frontier.offer(host)

    def _ask(self, task: Task, copy: Response | None) -> Response | Failure:
        """Make a request. This alone runs in a worker's thread."""
        url, answer = str(task.address), self.get(task.address, task.may_be_sitemap, copy)
        if answer is copy:
            self.report.unchanged.add(url)
        if self.archive and isinstance(answer, Response):
            return answer._replace(packed=(url, self.archive.pack(url, answer)))
        return answer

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
            self._settle(task, answer, is_new=True)
        self.frontier.rest(host, host.delay)
        self.frontier.offer(host)

    def _try_again(self, host: Host, task: Task, failure: Failure) -> None:
        if failure.retry_after > MAX_WAIT:
            self._fail(task, failure.cause, failure)
            self._close(host, LONG_PAUSE)
            return
        if failure.worth_retrying:
            self.frontier.rest(host, failure.pause(task.attempt, host.delay))
            if task.attempt < self.options.retries and not host.closed:
                self.frontier.add(task._replace(attempt=task.attempt + 1), first=True)
                return
        tries = f" ({task.attempt + 1} tries)" if task.attempt else ""
        self._fail(task, failure.cause + tries, failure)
        if failure.status in (401, 403):
            self._forget_chain(task)  # It may have led to a log-in page that answers so.
        self._miss(task, [])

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

    def _forget_chain(self, task: Task) -> None:
        """Have a resumed run ask again for the redirects that led to `task`."""
        if self.archive and task.address != task.asked_as:
            for url in self.report.chain(str(task.asked_as)):
                self.archive.forget(url)

    def _close(self, host: Host, cause: str) -> None:
        if not host.closed:
            host.closed = "collecting from its host had stopped"
            self.report.stopped.append(f"{host.name}: collecting stopped because {cause}.")
            self._tell(PageError(f"collecting stopped because {cause}.", name=host.name))
            while host.waiting:
                self._pass_over(host.waiting.popleft(), host.closed)

    def _fail(self, task: Task, cause: str, failure: Failure | None = None) -> None:
        is_gone = failure is not None and failure.status in (404, 410)
        if is_gone:
            self.report.gone.update(self.report.chain(str(task.asked_as)))
        # A broken or private link is no gap in the run, unless it is a seed or part of a list.
        is_needed = not task.depth or task.role in (SITEMAP, LISTING)
        is_passing = failure is not None and failure.worth_retrying
        if is_needed or is_passing or (task.role == DETAIL and not is_gone):
            self.report.gaps.add(str(task.address))
        is_moved = task.address != task.asked_as and "redirects" not in cause
        after = f"it leads to {task.address}, where " if is_moved else ""
        error = PageError(f"{after}{cause.removesuffix('.')}.", name=str(task.asked_as))
        self.report.failures.append(error)
        self._tell(error)

    def _tell(self, error: PageError) -> None:
        (self.options.on_error or self._warn)(error)

    def _warn(self, message: object) -> None:
        _log.warning("%s", printable(str(message)))
