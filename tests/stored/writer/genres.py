"""A genre model that a user fitted.

Its pages are random mixes of parts, so that every kind of term and every measure varies, and no
probability is so near 0 or 1 that a change in a feature would hide in it.
"""

import random

from stored.writer.cases import BOT_CHECK, pages_of, write_case

import guidenb

GENRES = ("article", "listing", "product")
ENGLISH = [
    "we", "our", "us", "i", "my", "me", "thanks", "you", "your", "the", "of", "that",
    "is", "can", "may", "might", "should", "if", "was", "were", "had", "said", "lamp",
    "desk", "brass", "river", "price", "story", "Café", "in-stock", "25", "2019",
    "2031", "1999", "$", "€", "£", "?", "%", "価格", "入札件数", "ｶﾞｲﾄﾞ", "本",
]  # fmt: skip
FOREIGN = [
    "лампа", "стол", "река", "цена", "現在価格", "送料無料", "ราคาสินค้า", "¥", "₹", "円", "￥",
]  # fmt: skip
STEPS = ("news", "shop", "desk-lamp", "2019", "list_of_brass_lamps", "a-b-c-d-e-f-g-h.html")


class Maker:
    """Makes one page. Each method whose name is in `PARTS` gives one part of it."""

    def __init__(self, seed, vocabulary=ENGLISH):
        self.random, self.vocabulary = random.Random(seed), vocabulary

    def say(self, least, most):
        return " ".join(self.random.choices(self.vocabulary, k=self.random.randint(least, most)))

    def some(self, make, least=1, most=4):
        return "".join(make(k) for k in range(self.random.randint(least, most)))

    def maybe(self, markup):
        return markup * (self.random.random() < 0.6)

    def prose(self):
        name = self.random.choice(("story", "has-sidebar", "cookieNotice"))
        return f"<div class={name}>{self.some(lambda k: f'<p>{self.say(25, 85)}</p>', 2, 4)}</div>"

    def headings(self):
        def heading(k):
            tag, text = f"h{2 + k % 3}", self.say(1, 4) + self.random.choice(("", "?", "？"))
            forms = (
                "<{0}>{1}</{0}>",
                "<{0}><a href=#s>{1}</a></{0}>",
                "<a href=/h><{0}>{1}</{0}></a>",
            )
            return self.random.choice(forms).format(tag, text)

        return self.some(heading, 2, 5)

    def card(self, k):
        picture = self.maybe(f"<a href=/shop/{k}/><img src=a.png></a>")
        name = f"<a href=/shop/{k}/>{self.say(2, 9)}</a>" if k % 4 else self.say(2, 3)
        return (
            f"<div class='productCard item{k}00 {'odd' * (k % 2)}'>{picture}"
            f"{self.maybe(f'<h3>{self.say(1, 2)}</h3>')}{name}<span class=price>£{k}</span>"
            "<button class=add-to-cart>Add to cart</button></div>"
        )

    def cards(self):
        return f"<section id=resultList>{self.some(self.card, 3, 7)}</section>"

    def grid(self):
        def row(k):
            return f"<div class=row>{self.card(k)}{self.card(k + 1)}</div>"

        return f"<div class=grid>{self.some(row, 3, 3)}</div>"

    def links(self):
        def link(k):
            return f"<a href=/news/{k}><b>{self.say(1, 8)}</b></a>"

        return f"<div>{self.some(link, 3, 5)}</div>"

    def table(self):
        def row(k):
            return f"<tr><td>{self.say(1, 3)}<td><time>20{k}1</time><td><i>{self.say(1, 2)}</i>"

        return f"<table><tr><th>Name<th>Year<th>Note{self.some(row, 2, 5)}</table>"

    def facts(self):
        rows = self.some(lambda k: f"<tr><th>{STEPS[k]}<td>{self.say(4, 9)}", 3, 5)
        items = self.some(lambda k: f"<li><strong>Size {k}:</strong> {self.say(4, 9)}", 3, 5)
        return self.maybe(f"<table>{rows}</table>") + f"<ul>{items}</ul>"

    def code(self):
        return self.some(
            lambda k: (
                self.maybe(f"<pre>{self.say(2, 4)}</pre>")
                + self.maybe(f"<code>{self.say(1, 2)}</code><br>")
                + self.maybe(f"<blockquote>{self.say(3, 9)}</blockquote>")
            )
        )

    def form(self):
        return (
            f"<form id=search_form>{self.some(lambda k: '<label>Price: 5<input></label>')}</form>"
        )

    def tags(self):
        return self.some(lambda k: f"<i class='tag t{k % 12}'>{self.say(1, 1)}</i>", 12, 36)

    def frame(self):
        tags = (
            "nav",
            "aside",
            "footer",
            "header",
            "dialog",
            "div role=navigation",
            "div id=Footer",
        )
        names = ("mainMenu", "navbar", "sidebar", "drawer", "modal", "footer", "cookie")
        tag = self.random.choice([*tags, *[f"div class={name}" for name in names]])
        items = self.some(lambda k: f"<li><a href=/m/{k}>{self.say(1, 2)}</a>", 3, 4)
        return f"<{tag}><ul>{items}</ul></{tag.split()[0]}>"

    def head(self, genre):
        kind = self.random.choice((genre, *GENRES))
        prefix = self.random.choice(("", "https://schema.org/"))
        return "".join(
            map(
                self.maybe,
                (
                    f'<script type=application/ld+json>{{"@type": ["{prefix}{kind}"]}}</script>',
                    f"<meta property=og:type content='{kind} page'>",
                    f"<meta name=Generator content='{self.random.choice(STEPS)} 4'>",
                    "<link rel=next href=/2>",
                    f"<meta itemprop={self.random.choice(('sku', 'author'))}>",
                ),
            )
        )

    def url(self, site):
        steps = self.random.choices(STEPS, k=self.random.randint(0, 5))
        host = self.random.choice(("www.", "shop.", "")) + f"site{site}."
        query = self.maybe("?id=4&page=2")
        return f"https://{host}{self.random.choice(('example', 'test'))}/{'/'.join(steps)}{query}"

    def page(self, genre, parts=()):
        favoured = PARTS[GENRES.index(genre) :: 3]
        parts = parts or self.random.choices([*PARTS, *favoured], k=self.random.randint(3, 5))
        body = self.maybe(f"<h1>{self.say(1, 4)}</h1>")
        body += "".join(getattr(self, part)() for part in parts)
        tag = self.random.choice(("main", "article", "div"))
        body = f"<{tag} itemtype=https://schema.org/{self.random.choice(GENRES)}>{body}</{tag}>"
        if tag != "div":
            body = f"<div class=with-sidebar>{body}</div>"
        html = (
            f"<title>{self.say(2, 4)}</title>{self.head(genre)}"
            f"<body class=page-{self.random.choice(GENRES)}>{self.frame()}{body}{self.frame()}"
        )
        return {"html": html}


PARTS = ("prose", "cards", "facts", "headings", "grid", "form", "code", "links", "tags", "table")


def made(seed, vocabulary=ENGLISH, parts=(), addressed=True):
    maker = Maker(seed, vocabulary)
    page = maker.page(GENRES[seed % 3], parts)
    return page | {"url": maker.url(seed)} if addressed else page


def write_mixes():
    training = [made(seed) for seed in range(90)]
    labels = [GENRES[seed % 3] for seed in range(90)]
    model = guidenb.PageGenreClassifier(alpha=0.5, min_sites=5).fit(pages_of(training), labels)

    def stating(seed, markup):
        return {"html": markup + made(seed, addressed=False)["html"]}

    groups = {
        "known words and a URL": [made(seed) for seed in range(100, 112)],
        "known words and no URL": [made(seed, addressed=False) for seed in range(112, 116)],
        "another language and a URL": [made(n, FOREIGN, PARTS[:2]) for n in (116, 117)],
        "another language and no URL": [made(n, FOREIGN, PARTS[:2], False) for n in (118, 119)],
        "one part each": [made(120 + k, parts=[part]) for k, part in enumerate(PARTS)],
        "a URL in the markup": [
            stating(130, "<link rel=canonical href=https://shop.a.example/shop/desk-lamp>"),
            stating(131, "<meta property=og:url content=/news/2019?id=1>"),
        ],
        "all in a menu": [{"html": f"<div class=nav-open>{Maker(132).cards()}</div>"}],
    }
    asked = [("predict_proba", *groups), "predict", ("explain", "a URL in the markup")]
    groups |= {"bot check": [BOT_CHECK], "shell": [{"html": "<div></div><script></script>"}]}
    write_case("genres", model, groups, asked, ["classes_"])


def write_lists():
    """Pages that test which run of elements counts as a page's records, and some odd URLs."""

    def run(*members, count=4, within="div"):
        forms = (members * count)[:count]
        inner = "".join(form.format("lamp " * (k + 1), k) for k, form in enumerate(forms))
        return f"<{within}>{inner}</{within}>"

    card = "<div><a href=/{1}>{0}</a><b>£{1}</b></div>"
    long = "desk " * 70
    bodies = {
        "custom elements": run("<my-card><b>{}</b><i>{}</i></my-card>"),
        "elements that are never records": run("<h4><b>{}</b><i>{}</i></h4>"),
        "two kinds of sibling": run(
            card.replace("<div>", "<div class=a>"), "<div class=b><u>{}</u></div>", count=6
        ),
        "rows of two classes": run(
            "<tr class=a><td>{}<td>{}", "<tr class=b><td>{}<td>{}", within="table"
        ),
        "rows of short cells": run("<tr>" + "<td><b>{0}</b><td><b>{1}</b>" * 4, within="table"),
        "rows of cards in cells": run(
            "<tr>"
            + "".join(f"<td><b>{{0}}</b><i>{{1}}</i><u>{k}</u><s>desk</s>" for k in range(3)),
            within="table",
        ),
        "rows of cards, with spaces": run(f"<section> {card} {card} {card} </section>"),
        "rows of one card": run(f"<section>{card}</section>"),
        "rows of cards and prose": run(f"<section>{card}{card}<h4>{{0}}{long}</h4></section>"),
        "rows of two kinds of card": run(
            f"<section>{card}{card.replace('div', 'article')}</section>"
        ),
        "members that are all the same": run("<div><b>lamp</b><i>desk</i></div>"),
        "unlike members": run(
            "<div><b>{}</b><i>a</i><u>b</u><s>c</s></div>",
            "<div><b>{}</b><em>a</em><q>b</q><tt>c</tt></div>",
            "<div><b>{}</b><var>a</var><dfn>b</dfn><kbd>c</kbd></div>",
            count=3,
        ),
        "one member far larger": run(card, card, card, f"<div><h4>{long}</h4></div>"),
        "one like member far larger": run(card, card, card, card.replace("{0}", long)),
        "an empty member": run(card, card, card, "<div><a></a><b></b></div>"),
        "paragraphs against cards": run("<p><b>{}</b><i>{}</i><u>desk</u></p>", count=5)
        + run(card, count=3, within="section"),
        "a list in a sidebar that holds the heading": f"<aside><h1>lamp</h1>{run(card)}</aside>",
        "short paragraphs in a menu": f"<div class=menu>{run('<p>{}')}</div>{run(card)}",
        "links within the page": run("<div><a href=#part{1}>{0}</a><a>desk</a></div>"),
    }
    groups = {name: [{"html": body}] for name, body in bodies.items()}
    urls = ("http://localhost/shop", "https://a.example/価格表/Café", "https://a.example/shop/--")
    groups["URLs"] = [{"html": run(card), "url": url} for url in urls]
    training = [page for pages in groups.values() for page in pages]
    labels = [GENRES[k % 2] for k in range(len(training))]
    model = guidenb.PageGenreClassifier(min_sites=1).fit(pages_of(training), labels)
    write_case("genres-lists", model, groups, ["predict_proba"])


def write():
    write_mixes()
    write_lists()
