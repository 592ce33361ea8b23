"""A small shop that can change from day to day. It answers conditional requests."""

from random import Random
from zlib import crc32

_FRAME = """<!doctype html><title>{title} | Lumo</title>
<nav><a href="/">Home</a> <a href="/about">About us</a> <a href="/cart">Cart</a></nav>
<main>{content}</main><footer>Lumo Ltd, 1 High Street</footer>"""
_OLD_CARD = """<li class="card"><h3><a href="{link}">{name}</a></h3>
<span class="price">{price}</span></li>"""
_NEW_CARD = """<article class="tile"><a class="name" href="{link}">{name}</a>
<div class="cost"><b>{price}</b></div></article>"""
_OLD_ITEM = """<h1>{name}</h1><p class="price">{price}</p><button>Add to cart</button>
<table class="facts"><tr><th>Maker</th><td>{maker}</td></tr>
<tr><th>Height</th><td>{height} cm</td></tr></table>
<div class="description"><p>{text}</p></div>"""
_NEW_ITEM = """<section class="hero"><h2 class="name">{name}</h2><div class="about">{text}</div>
</section><section class="buy"><p>Delivery from $4.90</p><div class="cost"><b>{price}</b></div>
<dl><dt>Size</dt><dd>{height} cm</dd><dt>Brand</dt><dd>{maker}</dd></dl></section>"""


def product(number):
    random = Random(number)
    stuff = random.choice(["Brass", "Oak", "Glass", "Paper", "Steel"])
    thing = random.choice(["lamp", "lantern", "shade", "sconce"])
    return {
        "name": f"{stuff} {thing} {'ABCDEFGHIJKLMNOPQRSTUVWXYZ'[number % 26]}{number}",
        "price": f"${20 + 3 * number}.50",
        "maker": random.choice(["Ardo", "Belux", "Cirro", "Dalen", "Eos", "Faro", "Gubi"]),
        "height": random.randint(20, 90),
        "text": f"This {thing} is made of {stuff.lower()} by hand, in series {number}. "
        f"It gives a warm light, and suits a room of {random.randint(8, 40)} square metres.",
    }


class Shop:
    """Use it as the route "*". `broken` maps a path to another answer."""

    def __init__(self, count=12, size=5):
        self.products = {number: product(number) for number in range(count)}
        self.size, self.unlisted, self.broken = size, set(), {}
        self.is_redesigned, self.not_modified = False, 0

    def __call__(self, handler):
        page = self.broken.get(handler.path.partition("?ref")[0]) or self.page(handler.path)
        if not isinstance(page, str):
            return page
        tag = f'"{crc32(page.encode())}"'
        if handler.headers.get("if-none-match") == tag:
            self.not_modified += 1
            return 304
        return 200, {"ETag": tag}, page

    def page(self, path):
        if path.startswith("/list"):
            return self.listing(int(path.partition("page=")[2] or 1))
        if not path.startswith("/item/"):
            return _FRAME.format(title="Lumo", content=f"<h1>About {path}</h1><p>We sell light.")
        own = path.partition("?")[0]
        if not (item := self.products.get(int(own.removeprefix("/item/")))):
            return 404
        content = (_NEW_ITEM if self.is_redesigned else _OLD_ITEM).format(**item)
        page = _FRAME.format(title=item["name"], content=content)
        return page.replace("<nav>", f'<link rel=canonical href="{own}"><nav>')

    def listing(self, number):
        listed = [pair for pair in self.products.items() if pair[0] not in self.unlisted]
        card = _NEW_CARD if self.is_redesigned else _OLD_CARD
        cards = "".join(
            card.format(link=f"/item/{n}?ref=list{number}", **item)
            for n, item in listed[(number - 1) * self.size : number * self.size]
        )
        cards = f"<div class=grid>{cards}</div>" if self.is_redesigned else f"<ul>{cards}</ul>"
        onward = f'<a href="/list?page={number + 1}">Next</a>' * (number * self.size < len(listed))
        content = f"<h1>Lamps, page {number}</h1>{cards}<p class=pager>{onward}</p>"
        return _FRAME.format(title="Lamps", content=content)
