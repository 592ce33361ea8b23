"""From a listing URL to a price history, on a small shop that is served from this machine.

    python examples/price_history.py

It plays three days, and on the third the shop is redesigned. With a real shop, run the call to
`collect_tables` once a day, or the command in docs/updating.md.
"""

import csv
import sys
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from tempfile import TemporaryDirectory
from threading import Thread

from guidenb import Collector, collect_tables

MONDAY = {"Brass lamp": 49, "Oak desk": 310, "Wool rug": 120, "Glass vase": 18, "Paper shade": 12.5}
TUESDAY = {"Brass lamp": 44, "Oak desk": 310, "Wool rug": 120, "Glass vase": 18, "Pine shelf": 65}
DAYS = {"Monday": MONDAY, "Tuesday": TUESDAY, "Wednesday": TUESDAY | {"Oak desk": 279}}
CARD = '<li><h3><a href="{path}">{name}</a></h3><span class="price">${price:.2f}</span></li>'
ITEM = '<h1>{name}</h1><p class="price">${price:.2f}</p><button>Add to cart</button>'
REDESIGNED = '<h2 class="name">{name}</h2><dl><dt>Yours for</dt><dd>${price:.2f}</dd></dl>'


def shop_on(day):
    pages, cards = {}, ""
    for name, price in DAYS[day].items():
        item = {"name": name, "price": price, "path": "/item/" + name.lower().replace(" ", "-")}
        design = REDESIGNED if day == "Wednesday" else ITEM
        pages[item["path"]] = f"<title>{name} | Lumo</title>{design.format(**item)}"
        cards += CARD.format(**item)
    return pages | {"/list": f"<title>All products | Lumo</title><h1>Products</h1><ul>{cards}</ul>"}


class Shop(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200 if self.path in self.server.pages else 404)
        self.end_headers()
        self.wfile.write(self.server.pages.get(self.path, "").encode())

    def log_message(self, *args):
        pass


history = defaultdict(dict)
with ThreadingHTTPServer(("127.0.0.1", 0), Shop) as server, TemporaryDirectory() as folder:
    Thread(target=server.serve_forever, daemon=True).start()
    listing = f"http://127.0.0.1:{server.server_port}/list"
    collector = Collector(delay=0)  # The server is our own. Keep the default for anyone else's.
    for day in DAYS:
        server.pages = shop_on(day)
        outcome = collect_tables(listing, folder, collector, items=True, keep="detail", update=True)
        print(f"{day}\n{outcome}\n", file=sys.stderr)
        if not outcome.faults:
            for row in outcome.tables["template-1"]:
                history[row["page"]] |= {"item": row["title"], day: row["price"]}
    server.shutdown()

table = csv.DictWriter(sys.stdout, ["item", *DAYS], lineterminator="\n")
table.writeheader()
table.writerows(history.values())
