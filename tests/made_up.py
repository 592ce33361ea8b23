"""Generated pages of made-up shops, news sites and forums."""

import json
import random

WORDS = ["anchor", "basket", "candle", "drawer", "engine", "flannel", "garden", "hammer", "island"]
WORDS += ["jacket", "kettle", "ladder", "mirror", "needle", "orchid", "pillow", "quartz", "ribbon"]
NAMES = [
    "Ann Lee",
    "Bo Ek",
    "Cy Young",
    "Dee Marsh",
    "Ed Stone",
    "Flo Reed",
    "Gus Hill",
    "Hal Ward",
]


def words(seed, count=3):
    return " ".join(random.Random(str(seed)).choices(WORDS, k=count)).capitalize()


def prose(seed, count=3):
    return [f"{words((seed, n), 14)}, and {words((n, seed), 12).lower()}." for n in range(count)]


def paragraphs(texts):
    return "".join(f"<p>{text}</p>" for text in texts)


def page(title, body, head="", language="en"):
    menu = "".join(f"<li><a href=/{word}>{word.title()}</a>" for word in WORDS[:6])
    return (
        f"<!doctype html><html lang={language}><title>{title} | Lumo</title>{head}"
        f"<header><a href=/>Lumo</a><nav><ul>{menu}</ul></nav></header>"
        f"<main><h1>{title}</h1>{body}</main><footer><a href=/terms>Terms</a> © Lumo</footer>"
    )


def json_ld(data):
    text = data if isinstance(data, str) else json.dumps(data)
    return f"<script type=application/ld+json>{text}</script>"


def card(n):
    return (
        f"<li class=product><a href=/item/{n}.html><img src=/i/{n}.jpg width=200 height=200></a>"
        f"<h3><a href=/item/{n}.html>{words(n)}</a></h3><span class=price>${n + 10}.50</span></li>"
    )


def listing(numbers, title="All goods"):
    cards = "".join(map(card, numbers))
    pager = (
        "<div class=pagination><a href=?p=2>2</a> <a href=?p=3>3</a> <a href=?p=2>Next</a></div>"
    )
    return page(title, f"<ul class=products>{cards}</ul>{pager}")


def product(n, price=None, extra="", head="", language="en"):
    price = f"${n + 10}.50" if price is None else price
    related = "".join(card(n + step) for step in range(100, 104))
    body = (
        f"<div class=summary><p class=price>{price}</p><button>Add to cart</button>"
        f"<table class=specs><tr><th>SKU<td>K-{n}07<tr><th>Height<td>{n + 20} cm"
        f"{extra}</table></div>"
        f"<div class=description>{paragraphs(prose(n, 2))}</div>"
        f"<section class=related><h2>Related products</h2><ul>{related}</ul></section>"
    )
    return page(words(n), body, head, language)


def article(n, date="12 March 2024", language="en"):
    teasers = "".join(f"<li><a href=/n/{k}>{words((n, k), 6)}</a>" for k in range(4))
    body = (
        f"<article><p class=byline>By <a rel=author href=/a>{NAMES[n % 8]}</a>, "
        f"<span class=date>{date}</span></p><div class=content>{paragraphs(prose(n, 5))}</div>"
        "<div class=share><a href=/fb>Share on Facebook</a> <a href=/tw>Tweet</a></div></article>"
        f"<div class=related><h2>Read next</h2><ul>{teasers}</ul></div>"
    )
    return page(words(n, 6), body, language=language)


def thread(n, posts):
    body = "".join(
        f"<div class=post><div class=author><a href=/user/{k}>{NAMES[(n + k) % 8]}</a></div>"
        f"<div class=date>Posted 2024-03-1{k}</div>"
        f"<div class=message>{paragraphs(prose((n, k), 1 + k % 3))}</div>"
        "<a href=/reply>Reply</a> <a href=/quote>Quote</a></div>"
        for k in range(posts)
    )
    return page(f"{words(n, 5)}?", f"<div class=topic>{body}</div>")
