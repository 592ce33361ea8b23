"""Learning exactly the fields that examples show."""

import pandas as pd
import pytest

from guidenb import Page, TemplateExtractor
from guidenb.datasets import SITES, make_auction_pages


def learned(form, first, example, second):
    pages = [Page(form.format(*values), "https://shop.example/a/b") for values in (first, second)]
    return TemplateExtractor().fit(pages[:1], [{"x": example}]).extract(pages[1:])[0]["x"]


@pytest.mark.parametrize(
    ("form", "first", "example", "second", "wanted"),
    [
        ("<p class=a>Sold by {} since 2001</p>", ["Ann Lee"], "Ann Lee", ["Bo Ek Jr"], "Bo Ek Jr"),
        ("<p class=a>{} | {} | {}</p>", ["a b", "c d", "e"], "c d", ["f", "g", "h"], "g"),
        ("<p>Price: ${}</p>", ["12.50"], "12.50", ["1,204"], "1,204"),
        ("<p class=n>{}</p>", ["3 bids"], 3, ["1 bid"], "1"),
        ("<p class=n>入札{}件</p>", ["3"], "3", ["12"], "12"),
        ("<h1>{} <em>{}</em></h1>", ["Old", "lamp"], "Old lamp", ["New", "rug"], "New rug"),
        ("<p>Price: <b>{}</b><sup>{}</sup></p>", ["$4", ".99"], "$4.99", ["$5", ".10"], "$5.10"),
        ("<div class=d><p>{}</p><p>{}</p></div>", ["A b.", "C."], "A b. C.", ["D.", "E."], "D. E."),
        ("<h1>{}</h1>", ["Brass&nbsp; lamp"], "brass lamp", ["Oak Desk"], "Oak Desk"),
        ("<h1>{}</h1>", ["A &amp; B"], "A &amp; B", ["C &amp; D"], "C & D"),
        ("<p>Tags: {}</p>", ["red, old"], ["red", "old"], ["a, b c, d"], ["a", "b c", "d"]),
        ("<p>Tags: {}</p>", ["<a>red</a>, <a>old</a>"], ["red", "old"], ["<a>new</a>"], ["new"]),
        (
            "<ul class=f>{}</ul>",
            ["<li>a <b>b</b><li>c"],
            ["a b", "c"],
            ["<li>d<li>e<li>f"],
            [*"def"],
        ),
        (
            "<h1>T</h1><img class=p src={}>",
            ["1.png"],
            "1.png",
            ["/2.png"],
            "https://shop.example/2.png",
        ),
        (
            "<a href=/>Home</a> <a href={}>Manual</a>",
            ["m.pdf"],
            "https://shop.example/a/m.pdf",
            ["n.pdf"],
            "https://shop.example/a/n.pdf",
        ),
        (
            "<base href=https://cdn.example/><div class=g>{}</div>",
            ["<img src=1.png><img src=2.png>"],
            ["1.png", "2.png"],
            ["<img src=3.png>"],
            ["https://cdn.example/3.png"],
        ),
        ("<h1>T</h1><meta itemprop=sku content={}>", ["K9"], "K9", ["L2"], "L2"),
        ("<div hidden><b>Code:</b> {}</div>", ["k9"], "k9", ["l2"], "l2"),
    ],
)
def test_kinds_of_value(form, first, example, second, wanted):
    assert learned(form, first, example, second) == wanted


def test_a_list_leaves_out_the_link_that_ends_it():
    form = "<p><b>Genres:</b> {} <a href=/all>See more</a></p>"
    lists = [["Crime", "War"], ["Drama"], ["Noir", "Epic", "Farce"]]
    pages = [form.format(" | ".join(f"<a href=/g>{g}</a>" for g in genres)) for genres in lists]
    model = TemplateExtractor().fit(pages[:2], [{"genres": genres} for genres in lists[:2]])
    assert model.extract(pages) == [{"genres": genres} for genres in lists]


def test_a_list_may_come_from_several_places():
    form = "<dl><dt>City</dt><dd>{}</dd><dt>Doors</dt><dd>4</dd><dt>Highway</dt><dd>{}</dd></dl>"
    assert learned(form, [18, 26], ["18", "26"], [20, 31]) == ["20", "31"]


def test_an_unlabelled_line_is_found_by_its_form():
    def page(*lines):
        return f"<h1>Inn</h1><div class=contact>{'<br>'.join(lines)}</div>"

    pages = [page("1 Elm St", "(555) 010-1000"), page("Mall", "2 Oak St", "(555) 010-2000", "Open")]
    model = TemplateExtractor().fit(pages, [{"x": "(555) 010-1000"}, {"x": "(555) 010-2000"}])
    new = [page("(555) 010-3000 ext 2", "Shut"), page("Hall", "3 Ash St")]
    assert model.extract(new) == [{"x": "(555) 010-3000 ext 2"}, {"x": None}]


def test_examples_under_different_labels_teach_both():
    pages = [f"<h1>T</h1><p>{row}</p><p>Post: $1</p>" for row in ("Now: $5", "Cost: $6", "Now: $7")]
    model = TemplateExtractor().fit(pages, [{"x": "$5"}, {"x": "$6"}, None])
    assert [row["x"] for row in model.extract(pages)] == ["$5", "$6", "$7"]


@pytest.mark.parametrize("site", SITES)
def test_generated_sites_from_one_page(site):
    pages = make_auction_pages(site, n_listings=1)[1:]
    full = next(page for page in pages if all(page.fields.values()))
    model = TemplateExtractor().fit([full], [full.fields])
    assert model.extract(pages) == [page.fields for page in pages]


def test_a_value_that_is_not_on_its_page_is_refused():
    pages = ["<p>Price: $5</p>", Page("<h1>Brass lamp</h1>", source="lamp.html")]
    with pytest.raises(ValueError, match=r"Page 1 \(lamp.html\).*'title'.*nearest.*'Brass lamp'"):
        TemplateExtractor().fit(pages, [None, {"title": "Bras lamp"}])


@pytest.mark.parametrize("value", ["10", "$10.00", "000"])
def test_part_of_a_number_is_not_on_the_page(value):
    with pytest.raises(ValueError, match="is not on it"):
        TemplateExtractor().fit(["<p>Price: $1,000 or $100</p>"], [{"price": value}])


@pytest.mark.parametrize(
    ("y", "message"),
    [({"a": "b"}, "Pass a list"), (["a"], "Pass a dict"), ([None, None], "1 pages but y has 2")],
)
def test_misshapen_examples_are_refused(y, message):
    with pytest.raises(ValueError, match=message):
        TemplateExtractor().fit(["<p>a</p>"], y)


def test_examples_may_be_a_frame_with_gaps():
    pages = ["<p>A: x</p><p>B: y</p>", "<p>A: z</p>"]
    frame = pd.DataFrame([{"a": "x", "b": "y", "c": None}, {"a": "z"}])
    rows = TemplateExtractor().fit(pages, frame).extract(pages)
    assert rows == [{"a": "x", "b": "y", "c": None}, {"a": "z", "b": None, "c": None}]


def test_one_example_follows_a_label_with_a_link_in_brackets():
    def film(rating, before):
        notes = "<div class=block><h4>Note</h4>Old</div>" * before
        label = "<h4>Rating (<a href=/board>Board</a>)</h4>"
        return f"<h1>Film</h1>{notes}<div class=block>{label}{rating}</div>"

    model = TemplateExtractor().fit([film("Rated for all", 1)], [{"rating": "Rated for all"}])
    assert model.extract([film("Rated for adults", 3)])[0]["rating"] == "Rated for adults"
