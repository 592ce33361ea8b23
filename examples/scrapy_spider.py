"""A Scrapy spider that asks a guidenb classifier what each page is.

    python examples/scrapy_spider.py

It crawls a generated auction site on this machine. guidenb takes a Scrapy response as a page.
"""

import scrapy
from scrapy.crawler import CrawlerProcess

from guidenb import PageTypeClassifier
from guidenb.datasets import make_auction_pages, serve_pages


class AuctionSpider(scrapy.Spider):
    name = "auctions"
    classifier: PageTypeClassifier

    def parse(self, response):
        (kind,) = self.classifier.predict([response])
        if kind == "listing":
            yield from response.follow_all(css="a")
        elif kind == "detail":
            yield {"url": response.url, "title": response.css("h1::text").get()}


if __name__ == "__main__":
    examples = make_auction_pages("gavelpost", seed=1)
    classifier = PageTypeClassifier().fit(examples, [page.label for page in examples])

    settings = {
        "FEEDS": {"stdout:": {"format": "jsonlines"}},
        "HTTPPROXY_ENABLED": False,
        "LOG_LEVEL": "ERROR",
        "ROBOTSTXT_OBEY": True,
        "TELNETCONSOLE_ENABLED": False,
    }
    with serve_pages(make_auction_pages("gavelpost")) as served:
        process = CrawlerProcess(settings)
        process.crawl(AuctionSpider, start_urls=[served[0].url], classifier=classifier)
        process.start()
