"""From one listing URL to a table of items, on a generated auction site served on this machine.

    python examples/collect_auctions.py

The commands that do the same are in docs/collecting.md.
"""

import sys

from guidenb import Collector, PageTypeClassifier, TemplateExtractor
from guidenb.collect.training import fetch_entries
from guidenb.datasets import make_auction_pages, serve_pages
from guidenb.output import TableWriter
from guidenb.pages.labels import Entry

with serve_pages(make_auction_pages("gavelpost", n_listings=6, n_details=60)) as site:
    collector = Collector(delay=0)  # The server is our own. Keep the default for anyone else's.

    # Learn from six (URL, class) pairs.
    listings = [page.url for page in site if page.label == "listing"]
    details = [page.url for page in site if page.label == "detail"]
    pairs = [Entry(None, url, "listing") for url in listings[:3]]
    pairs += [Entry(None, url, "detail") for url in details[:3]]
    examples = list(fetch_entries(pairs, print, collector))
    classifier = PageTypeClassifier().fit(examples, [page.label for page in examples])

    # Walk through the listings, and keep the items.
    items = list(collector.collect(listings[:1], classifier, follow=["listing"], keep=["detail"]))
    print(collector.report, file=sys.stderr)

# What varies from item to item is a field, named after the label beside it.
extractor = TemplateExtractor().fit(items)
table = TableWriter(sys.stdout, ["url", *extractor.get_feature_names_out()])
for page, fields in zip(items, extractor.extract(items), strict=True):
    table.write({"url": page.url} | fields)
