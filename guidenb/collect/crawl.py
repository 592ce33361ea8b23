"""One run of a `Collector`. All its decisions are made in the caller's thread."""

import re
import time
from collections.abc import Iterator
from contextlib import ExitStack
from math import inf

from w3lib.encoding import http_content_type_encoding

from guidenb.collect.client import MAX_REDIRECTS, NOT_HTML, Client, Failure, Response
from guidenb.collect.duplicates import untracked
from guidenb.collect.fetching import AT_ONCE, Fetching
from guidenb.collect.frontier import DETAIL, LISTING, SITEMAP, Task
from guidenb.collect.listings import Listings
from guidenb.collect.markup import (
    Links,
    LogIns,
    Signs,
    addresses,
    names_log_in,
    refresh_target,
    written_links,
)
from guidenb.collect.options import Options
from guidenb.collect.robots import leaves_hosts
from guidenb.collect.sitemaps import read_sitemap
from guidenb.collect.steering import Steering
from guidenb.collect.urls import Address, check_address, is_trap
from guidenb.pages.mapping import Parsed, open_page
from guidenb.pages.page import Page, PageError

# Pages that arrive within this time are classified in one call, up to this many. Set by hand.
_BATCH_PAGES, _BATCH_SECONDS = 16, 0.05
_SITEMAP_LEVELS = 4  # robots.txt, an index, an index in that, and a sitemap.
_TOO_DEEP = "it lies deeper than max_depth"
LOG_IN_WALL = "it redirects to a log-in page. Pass cookies or headers that log you in"


class Crawl(Fetching):
    """With `follows_links` off, it fetches only the seeds, and ignores `max_pages`."""

    def __init__(
        self,
        options: Options,
        seeds: list[Address],
        hosts: set[str],
        client: Client,
        steering: Steering,
        follows_links: bool,
    ) -> None:
        super().__init__(options, client, hosts, (follows_links and options.max_pages) or inf)
        self.seeds = dict.fromkeys(seeds)
        self.steering, self.follows_links = steering, follows_links
        self.exclude = re.compile(options.exclude) if options.exclude else None
        self.arrived: list[tuple[Task, Parsed]] = []
        self.doubtful: list[Task] = []  # Redirect loops, which a resumed run fetches again.
        self.merged: list[Task] = []  # Redirects to a URL that was known already.
        self.log_ins, self.listings = LogIns(), Listings()
        self.batch_due = 0.0

    def pages(self) -> Iterator[Page]:
        with ExitStack() as stack:
            self._open(stack)
            for seed in self.seeds:
                self._queue(Task(seed, seed, role=LISTING if self.steering.by_role else None))
            while True:
                self._replay()
                self._dispatch()
                if self.arrived and not self._batch_may_grow():
                    yield from self._classify()
                    continue
                if self.archived and self._has_room():
                    continue
                room = self._has_room() and self.workers.busy < AT_ONCE
                wait = self.frontier.seconds_to_next_turn() if room else None
                if self.arrived:
                    wait = min(wait or _BATCH_SECONDS, _BATCH_SECONDS)
                elif wait is None and not self.workers.busy:
                    break
                for task, answer in self.workers.finished(wait):
                    self._receive(task, answer)
            self._conclude()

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

    def _settle(self, task: Task, answer: Response | Failure, is_new: bool) -> None:
        if isinstance(answer, Response):
            task = task._replace(has_cookie=task.has_cookie or bool(answer.header("set-cookie")))
            if not (answer.is_redirect or answer.is_sitemap):
                self._take(task, answer, is_new)
                return
        if self.archive and is_new:
            self.archive.add(str(task.address), answer)
        if isinstance(answer, Failure) and NOT_HTML in answer.cause:
            self._pass_over(task, answer.cause)
        elif isinstance(answer, Failure):
            self._fail(task, answer.cause, answer)
        elif answer.is_redirect:
            self._redirect(task, answer.location(task.address))
        else:
            self._follow_sitemap(task, *read_sitemap(task.address, answer.body))

    def _take(self, task: Task, answer: Response, is_new: bool) -> None:
        """Keep an HTML answer as a page, unless it stands for another page."""
        declared = http_content_type_encoding(answer.header("content-type"))
        chosen = None if answer.screenshot else self.options.encoding or self.steering.encoding
        address = own = task.address
        page = Page(
            answer.body, str(address), encoding=chosen or declared, screenshot=answer.screenshot
        )
        try:
            parsed = open_page(page)
        except PageError as error:
            self._fail(task, error.cause)
        else:
            signs, may_repeat = Signs.of(parsed.document), task.has_cookie and not task.redirects
            if signs.may_refresh and (target := refresh_target(parsed, address, may_repeat)):
                self._settle(task, Response(302, [("location", str(target))]), is_new)
                return
            is_log_in = self.log_ins.is_one(
                parsed.document, signs.passwords, address, task.asked_as
            )
            if is_log_in and not self._note_log_in(task):
                return
            if self.follows_links:
                own, is_repeated = self.duplicates.place(parsed, signs, address)
                if is_repeated:
                    if own != address:
                        self._settle(task, Response.pointing_to(own), is_new)
                    return
            page.url = str(own)
            self.arrived.append((task._replace(address=own), parsed))
        self.n_pages += 1
        if self.archive and is_new:
            self.archive.add(str(own), answer)
        if own != address:
            self.seen.add(own)
            self.report.redirects.pop(str(own), None)  # It may have redirected to add a session id.
            self._settle(task, Response.pointing_to(own), is_new)

    def _redirect(self, task: Task, target: Address | None) -> None:
        url = str(task.address)
        if not target or target.host not in self.hosts:
            self._pass_over(task, leaves_hosts(target), target)
        elif task.redirects >= MAX_REDIRECTS:
            self._fail(task, f"it redirects more than {MAX_REDIRECTS} times")
        elif self.report.destination(str(target)) == url:
            self._loop(task, target)
        elif self.exclude and self.exclude.search(str(target)):
            self._pass_over(task, "it redirects to a URL that matches exclude", target)
        else:
            self.report.redirects[url] = str(target)
            if task.address in self.seeds:
                self.seeds[target] = None
            task = task._replace(address=target, redirects=task.redirects + 1, attempt=0)
            if target not in self.seen:
                self._queue(task)
            elif self.report.destination(url) in self.log_ins.urls:
                self._meet_log_in(task)
            elif target in self.frontier.host(target).misses:
                # A block often sends every URL to one page, which is fetched only once.
                self._miss(task, [])
            else:
                self.merged.append(task)
                self.batch_due = 0  # Classify the waiting pages now: the target may be one.

    def _loop(self, task: Task, target: Address) -> None:
        """Start again if a cookie was set on the way back to `target`."""
        if not task.has_cookie:
            self._fail(task, "its redirects form a loop")
            self.doubtful.append(task)
            return
        loop = self.report.chain(str(target))
        # Other URLs may have been sent to the page that sets the cookie meanwhile.
        others = [one for one in self.merged if str(one.address) in loop]
        self.merged = [one for one in self.merged if one not in others]
        again = {one.asked_as: one for one in (*others, task)}
        if not any(str(target) in self.report.chain(str(start)) for start in again):
            again[target] = task._replace(asked_as=target)
        for url in {url for start in again for url in self.report.chain(str(start))}:
            self.report.redirects.pop(url, None)
            self.seen.discard(check_address(url))
            if self.archive:
                self.archive.forget(url)
        for start, one in again.items():
            self._queue(one._replace(address=start, redirects=one.redirects + 1, has_cookie=False))

    def _note_log_in(self, task: Task) -> bool:
        """Fail the URLs that redirected to this log-in page. True if it was itself asked for."""
        url = str(task.address)
        self.log_ins.urls.add(url)
        walled = [one for one in self.merged if self.report.destination(str(one.address)) == url]
        self.merged = [one for one in self.merged if one not in walled]
        for one in (task, *walled):
            self._meet_log_in(one)
        return _wants_log_in(task)

    def _meet_log_in(self, task: Task) -> None:
        if not _wants_log_in(task):
            self._fail(task, LOG_IN_WALL)
            self._forget_chain(task)
            self._miss(task._replace(address=task.asked_as), [])

    def _pass_over(self, task: Task, reason: str, target: Address | None = None) -> None:
        """Record a link as skipped. A URL that the user gave is a failure instead."""
        led = task._replace(address=target or task.address)
        if names_log_in(led.address) and not _wants_log_in(led):
            self._note_log_in(led)
        elif task.depth and task.role != SITEMAP:
            self.report.skipped[str(task.asked_as)] = reason
        else:
            self._fail(task, reason)

    def _classify(self) -> Iterator[Page]:
        arrived, self.arrived = self.arrived, []
        early = self.follows_links and self.steering.may_remove_links
        read_early = [self._links(*one) if early else None for one in arrived]
        labels = self.steering.classify([parsed for _, parsed in arrived])
        if self.steering.by_role:
            labels = [task.role or DETAIL for task, _ in arrived]
        self.batch_due = time.monotonic() + _BATCH_SECONDS
        for (task, parsed), written, label in zip(arrived, read_early, labels, strict=True):
            page, unknown = parsed.page, label in self.steering.unknown
            page.label, host = label, self.frontier.host(task.address)
            self.report.pages[label] += 1
            followed = task.address in self.seeds or self.steering.follows(label)
            followed &= self.follows_links and not self.steering.by_role
            links, marked = [], []
            if followed or (self.follows_links and unknown):
                base, plain, nofollow = written or self._links(task, parsed)
                links, marked = addresses(page, base, plain), addresses(page, base, nofollow)
            if unknown:
                self._miss(task, links + marked)
            elif self.steering.is_progress(label) and not host.closed:
                host.misses.tasks.clear()
            if followed:
                self._follow(task, links)
                self._follow(task, marked, is_nofollow=not self.options.ignore_nofollow)
            elif label == LISTING and self.steering.by_role:
                self._follow_listing(task, parsed)
            else:
                self.report.ends.add(str(task.address))
            if self.steering.keeps(label):
                yield page

    def _links(self, task: Task, parsed: Parsed) -> Links:
        return written_links(parsed, task.address in self.seeds)

    def _follow(
        self, task: Task, links: list[Address], role: str | None = None, is_nofollow: bool = False
    ) -> None:
        """A link with a `role` lies at depth 1, so that `max_depth` does not end a long list."""
        depth = 1 if role else task.depth + 1
        for link in (link for link in links if link not in self.seen):
            reason = self._reason_to_pass(link, depth)
            if reason or is_nofollow:
                self.report.skipped[str(link)] = reason or "it is marked nofollow"
            else:
                self.report.hubs.add(str(task.address))
                self._queue(Task(link, link, depth, role=role))

    def _follow_listing(self, task: Task, parsed: Parsed) -> None:
        items, pages, fault = self.listings.read(parsed, task.asked_as, not task.depth)
        if fault:
            self._fail(task, fault)
            self._forget([task])
        self._follow(task, items, DETAIL)
        self._follow(task, pages, LISTING)

    def _follow_sitemap(self, task: Task, listed: list[Address], is_index: bool) -> None:
        """Queue what a sitemap lists ahead of further sitemaps, which a limit may make needless."""
        if not listed and not task.depth:
            self._fail(task, f"it lists no {'sitemap' if is_index else 'page'}")
        if is_index and task.depth + 1 >= _SITEMAP_LEVELS:
            self._fail(task, f"its sitemaps nest deeper than the limit of {_SITEMAP_LEVELS}")
            return
        new = [link for link in dict.fromkeys(listed) if link not in self.seen]
        if new and not any(link.host in self.hosts for link in listed):
            self._fail(task, f"it lists only {new[0].host} or other hosts. Add that to other_hosts")
        for link in reversed(new):
            if reason := self._reason_to_pass(link, 0):
                self.report.skipped[str(link)] = reason
            elif is_index:
                self._queue(Task(link, link, task.depth + 1, role=SITEMAP), first=True)
            else:
                self._queue(Task(link, link, 1), first=True)

    def _reason_to_pass(self, link: Address, depth: int) -> str | None:
        if link.host not in self.hosts:
            return "it is on another host"
        if self.exclude and self.exclude.search(str(link)):
            return "it matches exclude"
        if is_trap(link):
            return "it looks like a link trap"
        limit = self.options.max_depth
        return _TOO_DEEP if limit is not None and depth > limit else None

    def _conclude(self) -> None:
        hosts = self.frontier.hosts.values()
        self._forget(self.doubtful + [task for host in hosts for task in host.misses.tasks])
        waiting = [*self.archived, *(t for h in hosts for t in h.waiting)]
        waiting = [task for task in waiting if not self.duplicates.known(task.address)]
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


def _wants_log_in(task: Task) -> bool:
    """Whether the URL first asked for was that of the log-in page which `task` has reached."""
    asked, reached = (untracked(one).target.rstrip("/") for one in (task.asked_as, task.address))
    return asked == reached or names_log_in(task.asked_as)
