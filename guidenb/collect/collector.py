"""`Collector`, the crawler's public interface."""

from collections.abc import Iterable, Iterator
from typing import Any

from guidenb.collect.client import Client
from guidenb.collect.cookies import Cookies, read_cookies
from guidenb.collect.crawl import Crawl
from guidenb.collect.credentials import by_origin, request_headers
from guidenb.collect.options import Options
from guidenb.collect.proxies import proxy_for
from guidenb.collect.report import Report
from guidenb.collect.steering import Steering
from guidenb.collect.urls import check_address
from guidenb.pages.page import Page


class Collector(Options):
    """Fetch pages politely, and follow their links as a classifier directs.

    It obeys robots.txt, asks for each URL once, takes only HTML over http and https, and stays on
    the seeds' hosts.

    Parameters
    ----------
    delay : float, default=1.0
        Seconds between a host's answer and the next request to it. A longer Crawl-delay wins.
    max_pages : int or None, default=1000
        The most pages that `collect` fetches, kept or not.
    max_depth : int or None, default=100
        The most links between a seed and a page.
    max_bytes : int, default=10_000_000
        The largest page, after decompression.
    max_unknown : int or None, default=20
        A host is left after this many unknown pages or refusals in a row.
    timeout : float, default=30.0
        Seconds for a whole response, from connecting to its last byte.
    retries : int, default=2
        Further tries after a timeout, a broken connection, 408, 429, 500, 502, 503 or 504.
    per_host : int, default=1
        Requests that one host may have in flight.
    user_agent : str, default="guidenb/<version>"
        Its first word is the name that robots.txt is matched against.
    headers, cookies : dict, optional
        `{origin: {name: value}}`, sent to that origin alone. Plain `{name: value}` needs seeds of
        one origin, and belongs to that origin from then on.
    cookie_file : path, optional
        Cookies that a browser exported, as cookies.txt or JSON. Each goes to its own domain.
    proxy : str, optional
        The URL of an HTTP or HTTPS proxy, or "" for none. By default, the variables `http_proxy`,
        `https_proxy`, `all_proxy` and `no_proxy` decide.
    other_hosts : list of str, optional
        Hosts that may be visited besides the seeds', such as "www.shop.example".
    exclude : str, optional
        A regular expression. Links in whose URL it is found are not followed.
    ignore_nofollow : bool, default=False
        Also follow the links that are marked nofollow.
    encoding : str, optional
        Decode pages as this, whatever they declare.
    warc : path, optional
        A `.warc.gz` or `.warc` file that takes each page as it comes. What it already holds is
        read from it and not fetched, so that running again resumes.
    update : bool, default=False
        Fetch what `warc` holds again, with conditional requests. Once the run ends, the new capture
        takes that file's place, and the earlier one moves to the folder "history" beside it.
    render : bool, default=False
        Take each page as Chromium has built it, with a `screenshot`. Needs the "browser" extra.
    chromium : path, optional
        The browser's executable, if it is not on PATH.
    on_error : callable, optional
        Called with the `PageError` of each failure. By default, it is logged as a warning.

    Attributes
    ----------
    report : Report
        The latest run's `pages`, `failures`, `skipped` links, and why it `stopped` early.

    Examples
    --------
    >>> from guidenb.datasets import make_auction_pages, serve_pages
    >>> with serve_pages(make_auction_pages("gavelpost")) as served:
    ...     pages = list(Collector(delay=0, exclude="/(sell|help)?$").collect([served[0].url]))
    >>> len(pages)
    33
    """

    def collect(
        self,
        seeds: Iterable[str],
        classifier: Any = None,
        follow: Iterable[Any] | None = None,
        keep: Iterable[Any] | None = None,
    ) -> Iterator[Page]:
        """Fetch the seeds and the pages that their links lead to, as the result is iterated.

        Parameters
        ----------
        seeds : iterable of str
            URLs of pages or sitemaps to start from. A seed's links are followed whatever its class.
        classifier : object with `predict`, optional
            Its answer for each page becomes `Page.label`.
        follow : list of classes, optional
            The pages whose links are followed. By default, all but the unknown.
        keep : list of classes, optional
            The pages to yield. By default, all.

        Returns
        -------
        iterator of Page
            In order of arrival, each with the `url` at which its redirects ended.
        """
        return self._run(seeds, Steering(classifier, follow, keep), follows_links=True)

    def collect_items(
        self, listings: Iterable[str], keep: Iterable[str] | None = None
    ) -> Iterator[Page]:
        """Like `collect`, but follow only the listings' pagination and the links of their rows.

        It needs no classifier. Each page's `label` is "listing" or "detail", which `keep` names.
        """
        return self._run(listings, Steering(None, None, keep, by_role=True), follows_links=True)

    def fetch(
        self, urls: Iterable[str], classifier: Any = None, keep: Iterable[Any] | None = None
    ) -> Iterator[Page]:
        """Like `collect`, but for just these URLs, however many: no link is followed."""
        return self._run(urls, Steering(classifier, None, keep), follows_links=False)

    def _start(
        self, urls: Iterable[str], items: bool, only: bool, classifier: Any, follow: Any, keep: Any
    ) -> Iterator[Page]:
        """The run that the options of the command, or of `collect_tables`, ask for."""
        if only and (follow or items):
            raise ValueError(
                f"--only follows no link. Leave out --{'items' if items else 'follow'}."
            )
        if items and (follow or classifier is not None):
            raise ValueError("--items needs no classifier. Leave out --model and --follow.")
        if items:
            return self.collect_items(urls, keep)
        if only:
            return self.fetch(urls, classifier, keep)
        return self.collect(urls, classifier, follow, keep)

    def _run(self, given: Iterable[str], steering: Steering, follows_links: bool) -> Iterator[Page]:
        self._check()
        urls = _listed(given)
        seeds = [check_address(url) for url in urls]
        others = (
            host if "://" in host else f"https://{host}" for host in _listed(self.other_hosts)
        )
        hosts = {address.host for address in (*seeds, *map(check_address, others))}
        self.report = Report()
        if not seeds:
            return iter(())
        origins = {seed.origin for seed in seeds}
        # Stored with their origin, so that a later run on another site does not get them.
        self.headers = headers = by_origin("headers", self.headers, origins)
        self.cookies = cookies = by_origin("cookies", self.cookies, origins)
        private = request_headers(urls, headers, cookies)
        jars = Cookies(read_cookies(self.cookie_file, hosts) if self.cookie_file else ())
        client = Client(self, private, jars)
        for origin in origins:
            proxy_for(origin, self.proxy)  # A malformed one is refused before the run starts.
        return Crawl(self, seeds, hosts, client, steering, follows_links).pages()


def _listed(values: Iterable[str]) -> list[str]:
    return [values] if isinstance(values, str) else list(values)
