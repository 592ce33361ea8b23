"""Extractors and tables as `fit` learns them."""

from stored.writer.cases import (
    BOT_CHECK,
    NO_SUCH_ITEM,
    WORDS,
    edited,
    page,
    pages_of,
    words,
    write_case,
)
from stored.writer.routes import at, beside, by_hand, field, near, table

import guidenb

SITE = "https://market.example"
OTHERS = {"bot check": [BOT_CHECK], "no such item": [NO_SUCH_ITEM]}
OF_MODEL = ["describe", "get_feature_names_out"]


def kinds(i):
    return WORDS[i : i + 1 + (i + 1) % 3]


def item(i):
    links = ", ".join(f"<a href=/k/{kind}>{kind}</a>" for kind in kinds(i))
    bids = "".join(f"<tr><td>{words((i, k), 1)}{k}<td>£{i + k}.50" for k in range(1 + i % 2))
    body = f"""<h1>{words(i)}</h1><img class=photo src=img/{i}.jpg>
<table class=facts><tr><th>Current bid<td><span class=bid>£{10 + 7 * i}.00</span>
<tr><th>Maker<td>{words(("maker", i))}<tr><th>Page<td>{300 + i}</table>
<p class=code>Code: K{i}Z</p><p class=count>{i + 2} watchers</p>
<p class=kinds><b>{"Kinds" if len(kinds(i)) > 1 else "Kind"}:</b> {links}</p>
<div class=stack><div class=k><b>Courier:</b></div><div class=v>{words(("van", i))}</div></div>
<p class=net><span><b>Net</b> <i>weight:</i></span> {i + 3} kg</p>
<div class=pair><span>Glaze:</span><span>{words(("glaze", i), 1)}</span></div>
<ul class=phones><li><b>Phone:</b> 01 {200 + i}<li><b>Phone:</b> 02 {500 + i}</ul>
<div class=people><h2>Seller</h2><dl><dt>Town<dd>{words(("s", i), 1)}ton</dl>
<h2>Buyer</h2><dl><dt>Town<dd>{words(("b", i), 1)}by</dl></div>
<table class=bids><tr><th>Bidder<th>Amount{bids}</table>
<div class=story><h3>Description</h3><p>{words(("p", i), 14)}.</p><p>{words(("q", i), 12)}.</div>"""
    return page(body, words(i), f"{SITE}/lots/{i}")


def card(i, k):
    return (
        f"<li class=card><a href=/save/{i}{k}>+</a><h3><a href=/lots/{i}{k}>{words((i, k), 3)}</a>"
        f"</h3><img src=/img/{i}{k}.jpg><span class=price>£{5 + 3 * k + i}.00</span>"
        f"<p class=by>Maker: {words((k, i), 1)}</p></li>"
    )


def cards(i, count=4):
    body = (
        f"<h1>{words(('shelf', i))}</h1><p class=found>Results: {40 + i}</p><ul class=cards>"
        f"{''.join(card(i, k) for k in range(count))}</ul><a class=next href=?p={i}>Next page</a>"
    )
    return page(body, url=f"{SITE}/shelves/{i}")


def redesigned(stored):
    """An item's page with a banner, and other classes round its labels."""
    names = ("menu", "facts", "code", "kinds", "stack", "net", "people", "bids", "story")
    renamed = [(f"class={name}>", f"class=new-{name}>") for name in names]
    return edited(stored, *renamed, ("<main>", "<main><p>Sale now on</p>"))


def write_items():
    training, new = [item(i) for i in range(8)], item(11)
    groups = {
        "as trained": [item(9), item(10)],
        "a row missing": [edited(new, (f"<tr><th>Maker<td>{words(('maker', 11))}", ""))],
        "new classes": [redesigned(item(i)) for i in (9, 10)],
        "a label reworded": [edited(item(i), ("Current bid", "Leading bid")) for i in (9, 10)],
        "a base element": [edited(new, ("<nav", "<base href=//cdn.example/x/><nav"))],
        "no address": [{"html": new["html"]}],
        "a listing": [cards(0)],
        **OTHERS,
    }
    drift = ("field drift", "as trained", "new classes", "a label reworded")
    asked = ["extract", "matches", ("transform", "as trained", "bot check"), drift]
    model = guidenb.TemplateExtractor().fit(pages_of(training))
    write_case("extractor-discovered", model, groups, asked, OF_MODEL)

    def example(i):
        return {
            "name": words(i),
            "bid": f"£{10 + 7 * i}.00",
            "photo": f"img/{i}.jpg",
            "watchers": str(i + 2),
            "buyer's town": f"{words(('b', i), 1)}by",
            "second phone": f"02 {500 + i}",
            "reserve": None,
        }

    model = guidenb.TemplateExtractor(max_fields=9)
    model.fit(pages_of(training), [example(0), example(1), *[None] * 6])
    write_case("extractor-taught", model, groups, asked, OF_MODEL)
    model = guidenb.TemplateExtractor().fit(pages_of(training), [example(0), *[None] * 7])
    groups = {"as trained": groups["as trained"]}
    model.set_output(transform="pandas")
    write_case("extractor-pandas", model, groups, ["frame"], as_json=False)


def article(i):
    """An article with few labels, and its values."""
    name, town, tags = words(("by", i)), words(("town", i), 1), WORDS[i : i + 2 + i % 2]
    points = [words((i, k), 3) for k in range(2 + i % 3)]
    facts = [words(("f", i, k), 1) for k in range(i % 3)] + [f"${i + 4}.25"]
    facts += [words(("g", i), 2)] * (i % 2)
    body = f"""<h1>The <em>{words(i, 1)}</em> affair</h1><meta itemprop=sku content=N{i}X>
<p class=byline>Written by {name} since {1990 + i}</p>
<p class=trail>News / {WORDS[i + 7]} / {town} / {i + 70}</p>
<p class=tags>Tags: {", ".join(tags)}</p>
<ul class=points>{"".join(f"<li>{point}" for point in points)}<li>See more</ul>
<div class=facts>{"".join(f"<span>{fact}</span>" for fact in facts)}</div>
<div class=lead><p>{words(("l", i), 5)}</p><p>{words(("m", i), 4)}</p></div>
<p class=where>Near <a href=/t>{town} Cross</a> in <span>{WORDS[i + 1]}shire</span></p>
<div>{"<div>Updated</div>" * (i % 2)}<div>Photograph by</div></div><div>{words(("ph", i))}</div>
{"<div>Archive</div>" * (i % 3)}<div><div>{900 + i}</div></div><div>readers so far</div>
<p><b>Desks</b> {"".join(f"<a href=/d>{t} desk</a> <small>({i})</small>" for t in tags)}</p>
<p class=first>{words(("one", i))}</p><blockquote>{words(("two", i))}</blockquote>
<p><a href=/files/{i}.pdf>Download</a></p>"""
    values = {
        "headline": f"The {words(i, 1)} affair",
        "sku": f"N{i}X",
        "author": name,
        "town": town,
        "tags": tags,
        "points": points,
        "fee": f"${i + 4}.25",
        "lead": f"{words(('l', i), 5)} {words(('m', i), 4)}",
        "where": f"Near {town} Cross in {WORDS[i + 1]}shire",
        "photographer": words(("ph", i)),
        "readers": str(900 + i),
        "desks": [f"{tag} desk" for tag in tags],
        "quotes": [words(("one", i)), words(("two", i))],
        "file": f"{SITE}/files/{i}.pdf",
        "number": str(i + 70),
        "subject": WORDS[i + 7],
    }
    return page(body, url=f"{SITE}/news/{i}"), values


def write_articles():
    shown, values = zip(*map(article, range(12)), strict=True)
    model = guidenb.TemplateExtractor().fit(pages_of(shown[:8]), [*values[:3], *[None] * 5])
    assert model.extract(pages_of(shown[8:])) == list(values[8:])
    groups = {"as trained": shown[8:], "an item": [item(0)], **OTHERS}
    asked = ["extract", "matches", ("transform", "as trained"), ("extract_records", "bot check")]
    write_case("extractor-cuts", model, groups, asked, OF_MODEL)


def write_cards():
    training, new = [cards(i) for i in range(4)], cards(7)
    renamed = [
        edited(cards(i), ("<li class=card", "<li class=tile"), ("class=cards", "class=tiles"))
        for i in (7, 8)
    ]
    rows = "".join(f"<div class=row>{card(7, k)}{card(7, k + 1)}</div>" for k in (0, 2, 4))
    grid = page(rows.replace("<li class=card", "<div class=tile").replace("</li>", "</div>"))
    news = "".join(f"<li><b>{words(k)}</b><p>{words(-k, 20)}<p>{words(k, 9)}" for k in range(6))
    groups = {
        "as trained": [cards(5), cards(6, 1)],
        "a card without a price": [edited(new, ("<span class=price>£15.00</span>", ""))],
        "an empty card": [edited(new, ("</ul>", "<li class=card></li></ul>"))],
        "no cards": [cards(7, 0), cards(8, 0)],
        "renamed cards": renamed,
        "renamed cards under a longer list": [
            edited(renamed[0], ("<main>", f"<main><ol>{news}</ol>"))
        ],
        "renamed cards in a grid": [grid],
        "another list": [page(f"<ol>{news}</ol>")],
        **OTHERS,
    }
    drift = ("field drift", "as trained", "renamed cards", "no cards")
    asked = ["extract_records", "matches", ("extract", "as trained"), drift]
    model = guidenb.TemplateExtractor().fit(pages_of(training))
    write_case("records-cards", model, groups, asked, OF_MODEL)
    example = {"name": words((0, 1), 3), "cost": "£8.00", "shelf": words(("shelf", 0))}
    model = guidenb.TemplateExtractor().fit(pages_of(training), [example, None, None, None])
    write_case("records-taught", model, groups, asked[:2], ["describe"])


HEADERS = (
    "<tr><th rowspan=2>Boat<th rowspan=2>Port ▲<th colspan=2>Fare<th rowspan=2>Note"
    "<th rowspan=2>Note<tr><th>Adult<th>Child"
)


def sailings(i, headers=HEADERS):
    rows = ""
    for k in range(4):
        port = "" if k % 2 else f"<td rowspan=2>{words((i, k), 1)} quay"
        rows += (
            f"<tr><td><a href=/boats/{i}{k}>{words((k, i))}</a>{port}<td>£{20 + k + i}"
            f"<td>£{5 + k + i}<td>{words((i, k, 1), 1)}<td>{words((i, k, 2), 1)}"
        )
    body = f"<h1>{words(('line', i))}</h1><table class=sailings>{headers}{rows}</table>"
    return page(body, url=f"{SITE}/lines/{i}")


def stock(i, order=(0, 1, 2), header="<tr class=head>{}"):
    """A table whose header row has plain cells."""
    names = ("<b>Part</b>", "<b>Bin</b> <b>no:</b>", "<b>在庫</b><b>数</b>")
    rows = [(words((i, k)), f"B{i}{k}", 10 * i + k) for k in range(4)]
    top, *cells = ["".join(f"<td>{row[c]}" for c in order) for row in (names, *rows)]
    return page(f"<table class=stock>{header.format(top)}<tr>{'<tr>'.join(cells)}</table>")


def write_rows():
    new = sailings(7)
    groups = {
        "as trained": [sailings(5)],
        "an empty cell": [edited(new, ("<td>£27", "<td>"))],
        "a cell across two columns": [edited(new, ("<td>£27<td>£12", "<td colspan=2>£30"))],
        "a short row": [edited(new, ("</table>", "<tr><td>Tern<td>Hull</table>"))],
        "a note across the table": [edited(new, ("</table>", "<tr><td colspan=6>Ask</table>"))],
        "headers again, in another order": [
            edited(new, ("</table>", "<tr><th>Port<th>Boat<tr><td>Hull<td>Tern</table>"))
        ],
        "sorted the other way": [edited(new, ("▲", "▼"))],
        "headers in a thead": [sailings(7, f"<thead>{HEADERS.replace('<th', '<td')}</thead>")],
        "a renamed table": [edited(new, ("class=sailings", "class=boats"))],
        **OTHERS,
    }
    model = guidenb.TemplateExtractor().fit(pages_of([sailings(i) for i in range(4)]))
    asked = ["extract_records", "matches", ("field drift", "as trained", "a renamed table")]
    write_case("records-spans", model, groups, asked, ["describe"])
    groups = {
        "as trained": [stock(5)],
        "columns in another order": [stock(6, (2, 0, 1))],
        "a column missing": [stock(6, (0, 2))],
        "a title above the headers": [stock(6, header="<tr><td colspan=3>Stock<tr>{}")],
    }
    model = guidenb.TemplateExtractor().fit(pages_of([stock(i) for i in range(4)]))
    write_case("records-plain-headers", model, groups, asked[:2], ["describe"])


def write_tables():
    training = [make(i) for make, n in ((item, 6), (cards, 5), (sailings, 4)) for i in range(n)]
    groups = {
        "as trained": [item(9), cards(9), sailings(9)],
        "new classes": [redesigned(item(9))],
        **OTHERS,
    }
    model = guidenb.TemplateTables(max_pages=500).fit(pages_of(training))
    # The clusterer does not know this page, so only its landmarks tell its table.
    assert model.clusterer_.predict(pages_of(groups["new classes"])).tolist() == [-1]
    asked = ["extract", ("field drift", "as trained")]
    write_case("tables", model, groups, asked, ["describe", "columns"])
    # As `guidenb extract -e` saves it: one table, and no clusterer.
    example = {"name": words((0, 1), 3), "cost": "£8.00", "shelf": words(("shelf", 0))}
    model = guidenb.TemplateTables().fit_examples(
        pages_of([cards(0)]), [example], pages_of(training)
    )
    groups = {"as trained": [cards(9)], "an item": [item(9)], **OTHERS}
    write_case("tables-taught", model, groups, ["extract"], ["describe", "columns"])


def write_links_by_hand():
    entries = [
        "<a href=/first>Go</a><a href=/second>Up</a>",
        "<a href=/save>+</a><h3><a href=/in-heading>Jug</a></h3>",
        "<a href=/save>+</a><a href=/round-picture><img src=a.png></a>",
        "<a href=/save></a><a href=/most-worded>A much longer name</a>",
        "<a href=/save>+</a><a href=/twice>A longer name</a><a href=/twice>More</a>",
        "<a href=#top>Top</a><a href=JavaScript:x()>Run</a><a href=mailto:a@b.example>Mail</a>"
        "<a href=tel:1>Call</a><a href=' '>Blank</a><a href=/real>Go</a>",
        "",
    ]
    body = "".join(f"<div class=entry>Entry {k} {links}</div>" for k, links in enumerate(entries))
    body = f"<h1>Index</h1>{body}<a class=entry href=/itself>Entry 7</a><p>Shelf: B</p>"
    records = {
        "selector": ".entry",
        "linked": True,
        "listing": True,
        "fields": {"name": field(at(":scope"))},
        "page_fields": ["name", "page"],
    }
    fields = {"name": field(at("h1")), "page": field(beside("Shelf", "p"))}
    model = guidenb.TemplateTables.of(by_hand(fields, records))
    others = "".join(f"<li>{words(k)} <a href=/{k}>More</a>" for k in range(4))
    groups = {"links": [page(body, url=SITE)], "another list": [page(f"<ul>{others}</ul>")]}
    write_case("by-hand-links", model, groups, ["extract"], ["columns"])

    # Records that are a part of an item's page, with labels that `:scope` holds.
    fields = {"who": field(beside("By", ":scope > b")), "said": field(at(":scope > p"))}
    records |= {"linked": False, "listing": False, "fields": fields, "page_fields": []}
    body = "<h1>Jug</h1>" + "".join(
        f"<div class=entry><div><b>By</b> quoted</div><b>By</b> {name}<p>{words(name)}</div>"
        for name in ("ann", "bo")
    )
    model = by_hand({"name": field(at("h1"))}, records, markup=["main > h1"])
    groups = {"comments": [page(body)], **OTHERS}
    write_case("by-hand-comments", model, groups, ["extract", "extract_records"], ["describe"])
    model = guidenb.TemplateTables.of(model)
    write_case("by-hand-comments-table", model, groups, ["extract"], ["columns"])


def write_landmarks_by_hand():
    """Each kind of landmark alone, so that no other way of accepting a page covers for it."""

    def facts(*labels):
        return page("".join(f"<p><b>{label}</b> {words(label)}</p>" for label in labels))

    labels = [beside("Maker"), beside("Phone"), near("Bidder", "below", "th", loose="td")]
    model = by_hand({"name": field(at("h1"))}, labels=labels[:2], repeated=["Phone"])
    groups = {
        "both labels": [facts("Maker", "Phone")],
        "labels with no values": [page("<p><b>Maker</b></p><p><b>Phone</b></p>")],
        "a label on every card": [facts(*["Maker"] * 5)],
        "a label that was repeated in training": [facts(*["Phone"] * 5)],
        **OTHERS,
    }
    write_case("by-hand-landmark-labels", model, groups, ["matches"])
    model = by_hand({"name": field(at("h1"))}, labels=labels[2:], markup=["div.bids"])
    groups = {
        "a header over no rows": [page("<table><tr><th>Bidder<th>Amount</table>")],
        "its word in a plain cell": [page("<table><tr><td>Bidder<tr><td>ann</table>")],
        "only the markup": [page("<div class=bids></div>")],
    }
    write_case("by-hand-landmark-header", model, groups, ["matches"])
    fields = {"name": field(at("h1")), "fee": field(at(".fee"))}
    fields |= {label: field(beside(label), fill=0.5) for label in ("Maker", "Town")}
    model = by_hand(fields, markup=["div.a", "div.b", "div.c", "div.d", "div.e"])
    two, values = "<div class=a></div><div class=b></div>", "<h1>Jug</h1><p class=fee>£4</p>"
    groups = {
        "most of the markup": [page(f"{two}<div class=c></div><div class=d></div>")],
        "a little markup": [page(two)],
        "a little markup and most fields": [page(f"{two}{values}<p><b>Town</b> Hull")],
        "no markup and most fields": [page(f"{values}<p><b>Town</b> Hull")],
        "no markup and every labelled field": [facts("Maker", "Town")],
    }
    write_case(
        "by-hand-landmark-markup", model, groups, ["matches", ("field drift", "a little markup")]
    )


def listing_by_hand(selector, fields, **landmarks):
    records = {"selector": selector, "linked": False, "listing": True, "page_fields": []}
    return by_hand({}, records | {"fields": fields}, **landmarks)


def write_records_by_hand():
    def run(form, count=4):
        return "<div>" + "".join(form.format(words(k), k) for k in range(count)) + "</div>"

    asked = ["extract_records", "matches"]
    fields = {
        "name": field(at(":scope > h3")),
        "cost": field(at(":scope > i")),
        "maker": field(beside("Maker", reach=2), fill=0.5),
    }
    groups = {
        "a label that ends its card": [
            page(run("<div class=card><h3>{}</h3><i>£{}</i><b>Maker</b></div>"))
        ],
        "renamed, without the optional field": [
            page(run("<my-tile><h3>{}</h3><i>£{}</i></my-tile>"))
        ],
        "another list with one of the fields": [page(run("<div><h3>{}</h3><u>{}</u></div>"))],
        "cards that lack a usual field": [page(run("<div class=card><h3>{}</h3></div>"))],
        "renamed, in a sidebar": [
            page(f"<aside>{run('<div><h3>{}</h3><i>£{}</i></div>')}</aside>")
        ],
        "no cards, and the label": [page("<p><b>Results</b> 0")],
    }
    model = listing_by_hand("div.card", fields, labels=[beside("Results")])
    write_case("by-hand-records", model, groups, asked)

    # One field is enough to know renamed cards by, if it has a label or a class.
    groups = {
        "renamed": [page(run("<div><h3 class=name>{}</h3><p><b>Lot</b> {}</div>"))],
        "no cards, and the markup": [page("<div class=results></div>")],
    }
    for name, route in (("label", beside("Lot")), ("class", at("h3.name"))):
        model = listing_by_hand("div.card", {name: field(route)}, markup=["div.results"])
        write_case(f"by-hand-records-{name}", model, groups, asked)

    names = ("Boat", "Fare")
    columns = {name: field({"label": name, "side": "column", "take": "whole"}) for name in names}
    rows = ["<td>Tern<td>£5", "<td>Gull<td>£6", "<td>Skua<td>£7"]
    top = "<th>Boat<th>Fare"
    tables = {
        "a header row of other words above": table("<th>Who<th>What", top, *rows),
        "headers across rows and columns": table(
            "<th rowspan=2 colspan=2>Boat<th>Cost", "<th>Fare", "<td>Tern<td>II<td>£5"
        ),
        "a subheading of one cell": table(f"{top}<th>Day", rows[0], "<th colspan=3>Night", rows[1]),
        "one cell under two columns": table(top, "<td colspan=2>Kite", *rows),
        "plain headers": table("<td>Boat<td>Fare", *rows),
        "plain headers among others in a thead": (
            f"<table><thead><tr><td>Day<td>Pier<td>Boat<td>Fare</thead><tr><td>1<td>2{rows[0]}</table>"
        ),
    }
    groups = {name: [page(markup)] for name, markup in tables.items()}
    write_case("by-hand-records-headers", listing_by_hand("tr", columns), groups, asked[:1])
    model = listing_by_hand("tr", {"first": field(at(":scope > *"))})
    groups = {"a header row is no record": [page(table(top, *rows))]}
    write_case("by-hand-records-rows", model, groups, asked[:1])


def write_redesigned_tables():
    """Pages that the clusterer does not know go to the template whose landmarks they have."""

    def wrapped(stored):
        return edited(stored, ("<main>", "<div class=new><main><p>Sale</p>"), ("class=menu", ""))

    def fact(i):
        return page(f"<h1>{words(i)}</h1><dl><dt>Maker<dd>{words(-i)}<dt>Year<dd>{1900 + i}</dl>")

    training = [make(i) for make, n in ((fact, 5), (cards, 4)) for i in range(1, n + 1)]
    model = guidenb.TemplateTables().fit(pages_of(training))
    groups = {"redesigned": [wrapped(fact(9)), wrapped(cards(9))]}
    assert model.clusterer_.predict(pages_of(groups["redesigned"])).tolist() == [-1, -1]
    write_case("tables-redesigned", model, groups, ["extract"])


def write():
    write_items()
    write_articles()
    write_cards()
    write_rows()
    write_tables()
    write_links_by_hand()
    write_landmarks_by_hand()
    write_records_by_hand()
    write_redesigned_tables()
