"""From one listing URL to a table of items, on a generated auction site served on this machine.

    python examples/collect_auctions.py

The commands that do the same are in docs/collecting.md.
"""

import csv
import sys

from guidenb import Collector, PageTypeClassifier, TemplateExtractor
from guidenb.datasets import make_auction_pages, serve_pages

with serve_pages(make_auction_pages("gavelpost", n_listings=6, n_details=60)) as site:
    collector = Collector(delay=0)  # The server is our own. Keep the default for anyone else's.

    # Learn from six (URL, class) pairs.
    listings = [page.url for page in site if page.label == "listing"]
    details = [page.url for page in site if page.label == "detail"]
    classes = dict.fromkeys(listings[:3], "listing") | dict.fromkeys(details[:3], "detail")
    examples = list(collector.fetch(classes))
    classifier = PageTypeClassifier().fit(examples, [classes[page.url] for page in examples])

    # Walk through the listings, and keep the items.
    items = list(collector.collect(listings[:1], classifier, follow=["listing"], keep=["detail"]))
    print(collector.report, file=sys.stderr)

# What varies from item to item is a field, named after the label beside it.
extractor = TemplateExtractor().fit(items)
table = csv.DictWriter(sys.stdout, ["url", *extractor.get_feature_names_out()], lineterminator="\n")
table.writeheader()
for page, fields in zip(items, extractor.extract(items), strict=True):
    table.writerow({"url": page.url} | fields)
