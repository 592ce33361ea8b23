"""Pages a second on loopback with no delay: the collector beside a Scrapy spider.

    python benchmarks/collect.py DATA [--pages 3000] [--runs 3]

Both obey robots.txt, keep up to 8 requests in flight a host, classify each page with the same
model, follow the links of listings and count the details. Each run has a new process, and is timed
from its first request to its last page. The server has a process of its own.
"""

import argparse
import asyncio
import multiprocessing
import re
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import cycle
from pathlib import Path
from urllib.parse import urlsplit

from common import table
from corpora import read_sites
from sklearn.naive_bayes import BernoulliNB
from sklearn.pipeline import make_pipeline

from guidenb import Collector, GuideTermVectorizer
from guidenb.datasets import make_auction_pages

DETAILS_A_LISTING = 30
WANTED = r"/(item/\d+|sale/0/list\?page=\d+)$"
SPAWN = multiprocessing.get_context("spawn")


def generated_site(n_pages):
    n_listings = n_pages // DETAILS_A_LISTING
    pages = make_auction_pages("gavelpost", n_listings=n_listings, n_details=n_pages)
    return {"/" + page.url.split("/", 3)[3]: (page.html, page.label) for page in pages}


def real_site(site, n_pages):
    """A real site's two commonest types, repeated, with links that join them up.

    Each copy gets a word of its own, or the collector would take it for a duplicate.
    """
    by_type = {label: [] for label in site[1]}
    for html, label in zip(*site, strict=True):
        by_type[label].append(html)
    details, listings = map(cycle, sorted(by_type.values(), key=len, reverse=True)[:2])
    pages = {}
    for n in range(n_pages // DETAILS_A_LISTING):
        items = [f"/item/{n * DETAILS_A_LISTING + i}" for i in range(DETAILS_A_LISTING)]
        others = [f"/sale/0/list?page={m + 1}" for m in range(n_pages // DETAILS_A_LISTING)]
        links = "".join(f'<a href="{path}"></a>' for path in items + others[n : n + 5]).encode()
        pages[others[n]] = next(listings) + links + b"%d" % n, "listing"
        pages |= {path: (next(details) + path.encode(), "detail") for path in items}
    return pages


def serve(bodies, ports):
    """A server that costs little, so that the clients are what is measured."""

    class Connection(asyncio.Protocol):
        def connection_made(self, transport):
            self.transport, self.received = transport, b""

        def data_received(self, data):
            self.received += data
            if self.received.endswith(b"\r\n\r\n"):
                body = bodies.get(self.received.split()[1].decode(), b"")
                head = b"HTTP/1.1 %s\r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n"
                status = b"200 OK" if body else b"404 Not Found"
                self.transport.write(head % (status, len(body)) + body)
                self.received = b""

    async def run():
        server = await asyncio.get_running_loop().create_server(Connection, "127.0.0.1", 0)
        ports.put(server.sockets[0].getsockname()[1])
        await server.serve_forever()

    asyncio.run(run())


def with_collector(seed, model, per_host=8, archive=False):
    with tempfile.TemporaryDirectory() as folder:
        collector = Collector(
            delay=0,
            per_host=per_host,
            max_pages=None,
            max_depth=None,
            exclude=f"^(?!.*{WANTED})",
            warc=Path(folder, "run.warc.gz") if archive else None,
        )
        start = time.perf_counter()
        details = sum(1 for _ in collector.collect([seed], model, ["listing"], ["detail"]))
        return collector.report.pages.total(), details, time.perf_counter() - start


def with_scrapy(seed, model):
    import scrapy
    from scrapy.crawler import CrawlerProcess

    labels, times = [], []
    wanted = re.compile(re.escape(f"http://{urlsplit(seed).netloc}") + WANTED)

    class Spider(scrapy.Spider):
        name = "benchmark"

        async def start(self):
            times.append(time.perf_counter())
            yield scrapy.Request(seed)

        def parse(self, response):
            labels.append(model.predict([response])[0])
            if labels[-1] == "listing" or response.url == seed:
                links = map(response.urljoin, set(response.xpath("//a/@href").getall()))
                yield from map(scrapy.Request, filter(wanted.match, links))
            times.append(time.perf_counter())

    settings = {
        "CONCURRENT_REQUESTS_PER_DOMAIN": 8,
        "COOKIES_ENABLED": False,
        "DOWNLOAD_DELAY": 0,
        "HTTPPROXY_ENABLED": False,
        "LOG_LEVEL": "ERROR",
        "ROBOTSTXT_OBEY": True,
        "TELNETCONSOLE_ENABLED": False,
    }
    process = CrawlerProcess(settings)
    process.crawl(Spider)
    process.start()
    return len(labels), labels.count("detail"), times[-1] - times[0]


CRAWLERS = {
    "Scrapy": with_scrapy,
    "Collector": with_collector,
    "Collector, writing WARC": partial(with_collector, archive=True),
    "Collector, one request at a time": partial(with_collector, per_host=1),
}


def compare(name, pages, runs):
    html, labels = zip(*pages.values(), strict=True)
    model = make_pipeline(GuideTermVectorizer(), BernoulliNB()).fit(html[:600], labels[:600])
    ports = SPAWN.Queue()
    server = SPAWN.Process(target=serve, args=(dict(zip(pages, html, strict=True)), ports))
    server.start()
    rates, counts = dict.fromkeys(CRAWLERS, 0.0), set()
    try:
        seed = f"http://127.0.0.1:{ports.get(timeout=120)}/sale/0/list?page=1"
        for crawler in list(CRAWLERS) * runs:
            with ProcessPoolExecutor(1, SPAWN) as process:
                fetched, details, seconds = process.submit(CRAWLERS[crawler], seed, model).result()
            rates[crawler] = max(rates[crawler], fetched / seconds)
            counts.add((fetched, details))
    finally:
        server.kill()
    if len(counts) > 1:
        raise SystemExit(f"The crawlers did not do the same crawl of {name}: {counts}")
    size = f"{sum(map(len, html)) / len(html) / 1000:.0f} KB"
    for crawler, rate in rates.items():
        yield name, fetched, size, crawler, round(rate), f"{rate / rates['Scrapy']:.1f}x"


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("--pages", type=int, default=3000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--sites", nargs="*", default=["gbadev-forum", "cloudchemistry"])
    options = parser.parse_args()
    real = read_sites(options.data)
    sites = {"generated": generated_site(options.pages)}
    sites |= {name: real_site(real[name], options.pages) for name in options.sites}
    table(
        ["Site", "Pages", "Mean size", "Crawler", "Pages a second", "Against Scrapy"],
        [row for name, pages in sites.items() for row in compare(name, pages, options.runs)],
    )
