"""One page to its rows."""

import random
import re

import made_up as made
import pytest

from guidenb import ItemExtractor, Page
from guidenb.datasets import SITES, make_auction_pages, make_bot_check

URL = "https://lumo.example/shop/"


def rows(html):
    return ItemExtractor().extract([Page(html, URL)])[0]


def test_a_product_with_related_products_is_one_row():
    (row,) = rows(made.product(3))
    assert list(row.items()) == [
        ("title", made.words(3)),
        ("price", 13.5),
        ("currency", "USD"),
        ("sku", "K-307"),
        ("text", "\n".join(made.prose(3, 2))),
        ("Height", "23 cm"),
    ]


@pytest.mark.parametrize(
    ("printed", "price", "currency", "regular"),
    [
        ("1.049,90 €", 1049.9, "EUR", None),
        ("１２，８００円", 12800, "JPY", None),
        ("£4<sup>99</sup>", 4.99, "GBP", None),
        ("<b>Price</b>$24.00", 24, "USD", None),
        ("<span>Save $5.00</span> <span>$19.00</span>", 19, "USD", None),
        ("$200 <span>2 bids</span><br>Starting price $150", 200, "USD", None),
        ("£1.25m", 1250000, "GBP", None),
        ("1,2 Mio. €", 1200000, "EUR", None),
        ("<span class=regular-price>52,90 €</span> <span>32,90 €</span>", 32.9, "EUR", 52.9),
        ("£12.00 – £30.00", 12, "GBP", None),
        ("<del>£24.00</del> <ins>£19.20</ins>", 19.2, "GBP", 24),
        ("<span style='text-decoration:line-through'>£24.00</span> £19.20", 19.2, "GBP", 24),
        ("£240.00 <small>or £20.00 a month. Shipping £4.50</small>", 240, "GBP", None),
    ],
)
def test_the_price_is_what_one_pays_now(printed, price, currency, regular):
    (row,) = rows(made.product(3, printed))
    assert (row["price"], row["currency"], row.get("regular_price")) == (price, currency, regular)


def offer(name, price, sku):
    offers = {"price": price, "priceCurrency": "CAD", "availability": "https://schema.org/InStock"}
    return {"@type": "Product", "name": name, "sku": sku, "offers": offers}


@pytest.mark.parametrize(
    "head",
    [
        made.json_ld(offer("Lamp", "7.50", "Z9")),
        made.json_ld({"@graph": [offer("Vase", 99, "V1"), offer("Lamp", 7.5, "Z9")]}),
        made.json_ld(str(offer("Lamp", "7.50", "Z9")).replace("}}", "},}")),
        "<div itemscope itemtype=https://schema.org/Product><meta itemprop=sku content=Z9>"
        "<div itemprop=offers itemscope itemtype=https://schema.org/Offer>"
        "<meta itemprop=price content=7.50><meta itemprop=priceCurrency content=CAD></div></div>",
        "<div vocab=https://schema.org/ typeof=Product><meta property=sku content=Z9>"
        "<div property=offers typeof=Offer><meta property=price content=7.50>"
        "<meta property=priceCurrency content=CAD></div></div>",
    ],
    ids=["JSON-LD", "a graph of two products", "broken JSON", "microdata", "RDFa"],
)
def test_embedded_data_fills_what_is_not_printed(head):
    (row,) = rows(made.page("Lamp", made.paragraphs(made.prose(1)), head))
    assert (row["price"], row["currency"], row["sku"]) == (7.5, "CAD", "Z9")


def test_print_outranks_a_stale_embedded_price():
    stale = made.json_ld(offer(made.words(3), "24.00", "K-307"))
    assert rows(made.product(3, "<del>$24.00</del> $19.20", head=stale))[0]["price"] == 19.2


def test_an_article_has_its_body_alone():
    assert rows(made.article(1)) == [
        {
            "title": made.words(1, 6),
            "date": "2024-03-12",
            "author": "Bo Ek",
            "text": "\n".join(made.prose(1, 5)),
        }
    ]


@pytest.mark.parametrize(
    ("printed", "language", "date"),
    [
        ("March 4th, 2024", "en", "2024-03-04"),
        ("4. März 2024", "de", "2024-03-04"),
        ("4 de marzo de 2024", "es", "2024-03-04"),
        ("4 марта 2024", "ru", "2024-03-04"),
        ("2024年3月4日", "ja", "2024-03-04"),
        ("令和6年3月4日", "ja", "2024-03-04"),
        ("03/04/2024", "en-US", "2024-03-04"),
        ("03/04/2024", "en-GB", "2024-04-03"),
        ("31/02/2024", "en-GB", None),
    ],
)
def test_dates(printed, language, date):
    assert rows(made.article(1, printed, language))[0].get("date") == date


@pytest.mark.parametrize("count", [2, 5, 40])
def test_a_list_has_a_row_for_each_entry(count):
    assert rows(made.listing(range(count))) == [
        {
            "title": made.words(n),
            "price": n + 10.5,
            "currency": "USD",
            "link": f"https://lumo.example/item/{n}.html",
            "image": f"https://lumo.example/i/{n}.jpg",
        }
        for n in range(count)
    ]


def test_a_cell_with_only_an_amount_is_the_price():
    cells = "<tr><td><img src=/{0}.jpg><td><a href=/p/{0}>{1}</a><td>${0}.34"
    table = "".join(cells.format(n, made.words(n)) for n in range(10, 18))
    found = rows(made.page("All goods", f"<table>{table}</table>"))
    assert [row["price"] for row in found] == [n + 0.34 for n in range(10, 18)]


def test_a_birthday_is_not_the_date_of_a_page():
    html = made.article(1)
    assert rows(html)[0]["date"] == "2024-03-12"
    assert not rows(made.article(1, date="Born: 12 March 1950"))[0].get("date")


def test_a_line_of_code_is_no_author():
    named = f"<div class=author><a href=/user/2>{made.NAMES[3]}</a></div>"
    html = made.thread(1, 4)
    assert named in html
    found = rows(html.replace(named, "<pre class=author>Import Lamp</pre>"))
    assert found[0]["author"] == made.NAMES[1] and found[2]["author"] != "Import Lamp"


def test_a_choice_of_quantity_is_no_title():
    choice = "<button>Take one {0} away</button><em>1</em><button>Add one more {0}</button>"
    cards = (
        f"<li><b>{choice.format(made.words(n, 1))}</b><p>{made.words(n)}<p>${n + 10}.50"
        for n in range(6)
    )
    found = rows(made.page("All goods", f"<ul>{''.join(cards)}</ul>"))
    assert [row["title"] for row in found] == list(map(made.words, range(6)))


@pytest.mark.parametrize(
    "badges, availability",
    [
        ("<div><span class=badge>Sale</span><span class=badge>Sold out</span></div>", None),
        ("<div class=badge>Sold out</div><button>Add to cart</button>", None),
        ("<div class=badge>Sold out</div>", "OutOfStock"),
    ],
)
def test_a_card_has_its_own_price_and_no_hidden_badge(badges, availability):
    notes = f"<span class=price-tax>Ex Tax: $8.00</span></span>{badges}"
    found = rows(made.listing(range(4)).replace(".50</span>", f".50 {notes}"))
    assert [(row["price"], row.get("availability")) for row in found] == [
        (n + 10.5, availability) for n in range(4)
    ]


def test_a_card_takes_in_the_picture_beside_its_text():
    html = made.listing(range(5)).replace("<h3>", "<div class=info><h3>")
    html = html.replace("<li class=product>", "<li><div>").replace("</span>", "</span></div></div>")
    assert rows(html)[1]["image"] == "https://lumo.example/i/1.jpg"


def test_a_product_with_no_price_does_not_take_a_related_ones():
    assert "price" not in rows(made.product(3, "Ask us"))[0]


def test_a_long_text_is_no_list_of_paragraphs():
    (row,) = rows(made.page("Notes", made.paragraphs(made.prose(1, 200))))
    assert row["text"].count("\n") == 199


def test_a_post_keeps_its_quotation_and_loses_its_signature():
    quote = "<p>Bo wrote:</p><blockquote>Is it brass?</blockquote>"
    html = made.thread(0, 4).replace("<div class=message>", f"<div class=message>{quote}", 1)
    html = html.replace("</div><a href=/reply>", "<p>____________<p>My lamps</div><a href=/reply>")
    assert rows(html)[0]["text"] == f"Bo wrote:\nIs it brass?\n{made.prose((0, 0), 1)[0]}"


def test_a_list_set_like_a_table_has_its_headers_as_columns():
    row = "<dl class=row><dt>{}<dd class=posts>{}<dd class=views>{}</dl>"
    cells = [(f"<a href=/{n}>{made.words(n)}</a>", f"{n} Replies", 7 * n) for n in range(8)]
    entries = "".join(f"<li>{row.format(*own)}" for own in cells)
    found = rows(
        made.page("Lamps", row.format("Topics", "Replies", "Views") + f"<ul>{entries}</ul>")
    )
    assert [(one["Replies"], one["Views"]) for one in found] == [
        (str(n), str(7 * n)) for n in range(8)
    ]
    assert "Topics" not in found[0]


def test_a_cards_picture_may_be_its_background():
    html = re.sub(
        r"<img src=(\S+) [^>]*>",
        r"<div style='color:red;background-image: url(\1)'></div>",
        made.listing(range(4)),
    )
    assert rows(html)[2]["image"] == "https://lumo.example/i/2.jpg"


def test_an_amount_in_one_of_many_entries_makes_no_price_column():
    html = re.sub(r"<span class=price>.*?</span>", "<p>Brass</p>", made.listing(range(30)))
    found = rows(html.replace("<p>Brass</p>", "<p>$5.00</p>", 1))
    assert len(found) == 30 and "price" not in found[0]


def test_an_amount_in_a_headline_is_no_price():
    html = re.sub(r"<span class=price>.*?</span>", "<p>News</p>", made.listing(range(6)))
    found = rows(html.replace(made.words(2), "The push for $40 lamps builds up slowly"))
    assert len(found) == 6 and "price" not in found[0]


def test_a_title_that_is_cut_short_comes_from_its_tooltip():
    html = made.listing(range(4))
    html = html.replace(
        f">{made.words(2)}<", f" title='{made.words(2)} for two'>{made.words(2)} ...<"
    )
    assert rows(html)[2]["title"] == f"{made.words(2)} for two"


def test_a_day_before_a_title_is_not_the_title():
    entry = "<a href=/{0} class=entry><div>09-2{0}</div><div>{1}</div></a>"
    found = rows(made.page("Archive", "".join(entry.format(n, made.words(n, 5)) for n in range(8))))
    assert [row["title"] for row in found] == [made.words(n, 5) for n in range(8)]


def test_an_entry_with_no_title_does_not_take_its_label_or_link_for_one():
    rest = "<div>Finish:</div><div>brass</div><a href=/more>Read more</a></li>"
    html = made.listing(range(8)).replace("</span></li>", f"</span>{rest}")
    found = rows(html.replace(f">{made.words(2)}<", "><"))
    assert [row["title"] for row in found] == [None if n == 2 else made.words(n) for n in range(8)]


def test_an_entry_with_a_plain_title_leads_to_the_link_that_repeats_it():
    def entry(n):
        title, teaser = made.words(n, 5), made.words(n + 20, 30)
        links = f"<a href=/other/{n}>an earlier note</a>.</p><a href=/post/{n}>{title}</a> goes on"
        return f"<div class=post><h2>{title}</h2><p>{teaser}, as in {links}</div>"

    found = rows(made.page("Archive", "".join(map(entry, range(6)))))
    assert [row["link"] for row in found] == [f"https://lumo.example/post/{n}" for n in range(6)]


def test_a_date_may_be_stacked_like_a_calendar_leaf():
    def entry(n):
        leaf = f"<div class=post-date><div>Mar</div><div>1{n}</div><div>2021</div></div>"
        title = f"<h2><a href=/{n}>{made.words(n, 5)}</a></h2>"
        return f"<div class=post>{leaf}{title}<p>{made.words(n + 20, 30)}.</p></div>"

    found = rows(made.page("Archive", "".join(map(entry, range(6)))))
    assert [row.get("date") for row in found] == [f"2021-03-1{n}" for n in range(6)]


def test_a_mails_author_is_its_sender():
    head = "<ul><li><em>From</em>: Ann Lee &lt;ann@lumo.example&gt;<li><em>To</em>: all</ul>"
    assert rows(made.page("Wicks", head + made.paragraphs(made.prose(1))))[0]["author"] == "Ann Lee"


def test_the_panels_of_tabs_are_no_menu():
    panel = "<div class=product-tabs><div><table><tr><th>Finish<td>Brass</table></div></div>"
    assert rows(made.product(3).replace("<section", f"{panel}<section"))[0]["Finish"] == "Brass"


def test_a_lazy_image_gives_its_real_address():
    html = made.listing(range(4)).replace("<img src=", "<img src='data:,' data-src=")
    assert rows(html)[2]["image"] == "https://lumo.example/i/2.jpg"


@pytest.mark.parametrize(
    ("frame", "record"),
    [
        ("<dl>{}</dl>", "<dt><a href=/{n}>{title}</a><dd>{text}"),
        ("<div>{}</div>", "<h2><a href=/{n}>{title}</a></h2><p>{text}</p>"),
        ("<table>{}</table>", "<tr><td><a href=/{n}>{title}</a><tr><td class=more>{text}"),
        ("<div>{}</div>", "<a href=/{n}>{title}</a><br>{text}<br><br>"),
    ],
)
def test_a_record_may_be_several_siblings(frame, record):
    true = [(made.words(n, 5), made.prose(n)[0]) for n in range(8)]
    body = "".join(record.format(n=n, title=one[0], text=one[1]) for n, one in enumerate(true))
    found = rows(made.page("Search results", frame.format(body)))
    assert [(row["title"], row["text"]) for row in found] == true


def test_a_thread_has_a_row_for_each_whole_post():
    assert rows(made.thread(0, 5)) == [
        {
            "date": f"2024-03-1{k}",
            "author": made.NAMES[k],
            "text": "\n".join(made.prose((0, k), 1 + k % 3)),
        }
        for k in range(5)
    ]


@pytest.mark.parametrize("site", SITES)
def test_generated_auctions(site):
    listing, detail, *_ = make_auction_pages(site)
    entries, (item,) = ItemExtractor().extract([listing, detail])
    assert [row["title"] for row in entries] == [row["title"] for row in listing.rows]
    assert item["title"] == detail.fields["title"]


@pytest.mark.parametrize(
    "html", [made.page("Lamps", "<p>No products were found.</p>"), make_bot_check().text, ""]
)
def test_pages_with_no_rows(html):
    assert rows(html) == []


def test_each_value_has_its_source():
    html = made.product(3, "Ask us", head=made.json_ld(offer(made.words(3), "7.50", "K-307")))
    ((sources,),) = ItemExtractor().sources([html])
    assert sources.keys() == rows(html)[0].keys()
    assert sources["price"] == "JSON-LD offers.price"
    assert sources["title"].endswith("h1")


def test_transform_gives_a_frame_indexed_by_page():
    frame = ItemExtractor().transform([made.article(1), "", made.listing(range(3))])
    assert frame.index.tolist() == [0, 2, 2, 2]
    assert list(frame)[:3] == ["page", "title", "price"]
    assert frame["price"].sum() == 34.5


@pytest.mark.parametrize("seed", range(25))
def test_shuffled_markup_gives_only_printed_words_and_one_set_of_keys(seed):
    rng = random.Random(seed)
    parts = rng.choice([made.product(1), made.listing(range(6)), made.thread(1, 4)]).split("<")
    for _ in range(12):
        parts.insert(rng.randrange(len(parts)), parts.pop(rng.randrange(len(parts))))
    html = "<".join(parts)
    found = rows(html)
    assert len({tuple(row) for row in found}) <= 1
    printed = "".join(part.partition(">")[2] or part for part in html.split("<"))
    texts = [row.get(name) or "" for row in found for name in ("title", "author", "text")]
    assert all(word in printed for text in texts for word in text.split())


@pytest.mark.filterwarnings("error")
def test_a_body_with_the_class_of_its_parts_is_no_record():
    cards = "".join(
        f"<div class=page><h2><a href=/{n}>{made.words(n)}</a></h2></div><p>${n}.00</p>"
        for n in range(1, 7)
    )
    found = rows(f"<body class=page>{cards}")
    assert [(row["title"], row["price"]) for row in found] == [
        (made.words(n), n) for n in range(1, 7)
    ]


def test_a_category_that_entries_share_is_not_their_title():
    cards = "".join(
        f"<div class=card><h3><a href=/topic/{topic}>{topic}</a></h3>"
        f"<h3><a href=/{n}>{made.words(n)}</a></h3>{made.prose(n, 1)[0]}</div>"
        for n, topic in enumerate(["Data Science", "Public Health"] * 5)
    )
    assert [row["title"] for row in rows(f"<h1>Courses</h1>{cards}")] == [
        *map(made.words, range(10))
    ]


def test_an_entrys_title_may_have_a_label_and_its_number_is_no_label():
    entries = "".join(
        f"<dt>[{n}] <a href=/abs/{n}>paper:26.{n}</a><dd><div><b>Title:</b> {made.words(n)}</div>"
        f"<div><b>Subjects:</b> Logic {n}</div>"
        for n in range(1, 11)
    )
    found = rows(f"<h1>Recent papers</h1><dl>{entries}</dl>")
    assert [row["title"] for row in found] == [*map(made.words, range(1, 11))]
    assert [name for name in found[0] if name not in ("title", "link", "text")] == ["Subjects"]


@pytest.mark.parametrize("name", ["<h3><a href=/{n}>{name}</a></h3>", "<div>Name: {name}</div>"])
def test_a_persons_job_title_is_not_the_title(name):
    cards = "".join(
        f"<li class=card>{name.format(n=n, name=made.words(n, 2))}<div>Title: Lecturer {n}</div>"
        f"<div><a href=/{n}>Profile</a></div>"
        for n in range(12)
    )
    found = rows(f"<h1>Staff</h1><ul>{cards}</ul>")
    assert [row["title"] for row in found] == [made.words(n, 2) for n in range(12)]


@pytest.mark.parametrize("mark", ["<a href=#top>¶</a>", " <button>Copy path</button>"])
def test_a_title_is_without_its_anchor_or_button(mark):
    (row,) = rows(f"<h1>Data structures{mark}</h1><p>{'<p>'.join(made.prose(1, 4))}")
    assert row["title"] == "Data structures"


def test_a_manuals_terms_are_in_its_text_and_are_no_columns():
    terms = {f"--{made.words(n).split()[0].lower()}-{n}": made.prose(n, 1)[0] for n in range(30)}
    options = "".join(f"<dt>{term}<dd><p>{meaning}" for term, meaning in terms.items())
    (row,) = rows(
        f"<h1>fetch(1)</h1><div id=content><h2>Description</h2><p>{'<p>'.join(made.prose(50, 4))}"
        f"<h2>Options</h2><dl>{options}</dl></div>"
    )
    assert list(row) == ["title", "text"]
    assert {*terms, *terms.values()} <= set(row["text"].splitlines())


@pytest.mark.parametrize(("title", "is_text"), [("Brass lamp", False), ("Cookie policy", True)])
def test_a_request_for_consent_is_no_description(title, is_text):
    notice = f"We use cookies to give you our services. {made.prose(2, 1)[0]}"
    (row,) = rows(f"<title>{title}</title><h1>{title}</h1><div><p>{notice}</p></div>")
    assert row.get("text") == (notice if is_text else None)


def test_a_long_manual_keeps_its_last_section_of_short_lines():
    sections = "".join(
        f"<div class=sect><h2>{made.words(n)}</h2>"
        f"<div><p>{'<p>'.join(made.prose(9 * n, 8))}</div></div>"
        for n in range(8)
    )
    tools = [f"tool{n}" for n in range(40)]
    last = f"<div class=sect><h2>See also</h2><div><ul><li>{'<li>'.join(tools)}</ul></div></div>"
    (row,) = rows(f"<h1>merge(1)</h1><div>{sections}{last}</div><footer>Last built today</footer>")
    assert row["text"].splitlines()[-41:] == ["See also", *tools]


def test_a_button_beside_a_price_is_no_label():
    cards = "".join(
        f"<li class=card><h3><a href=/{n}>{made.words(n)}</a></h3><div><div class=price>${n}.00"
        f"</div><a href=/{n} class=btn>Shop now</a></div>"
        for n in range(1, 9)
    )
    assert list(rows(f"<h1>Sake</h1><ul>{cards}</ul>")[0]) == ["title", "price", "link"]


def test_a_sites_name_above_the_headline_is_not_the_title():
    (row,) = rows(
        "<title>What is ownership? - The Lumo book</title><h1>The Lumo book</h1>"
        f"<main><h2>What is ownership?</h2><p>{'<p>'.join(made.prose(1, 4))}</main>"
    )
    assert row["title"] == "What is ownership?"
