"""The rows and cards of listing pages."""

import pytest

from guidenb import Page, TemplateExtractor
from guidenb.datasets import SITES, make_auction_pages, make_no_such_item
from guidenb.inspection.fields import field_drift


def listings(site, **options):
    return [page for page in make_auction_pages(site, **options) if page.label == "listing"]


def records(html):
    return TemplateExtractor().fit([html]).extract_records([html])[0]


@pytest.mark.parametrize("n_pages", [1, 3])
@pytest.mark.parametrize("site", SITES)
def test_generated_listings_give_their_known_rows(site, n_pages):
    model = TemplateExtractor().fit(listings(site)[:n_pages])
    pages = listings(site, seed=1, n_details=4)  # One or two records a page.
    pages += listings(site, seed=2)
    for page, found in zip(pages, model.extract_records(pages), strict=True):
        assert len(found) == len(page.rows)
        for row, true in zip(found, page.rows, strict=True):
            assert (row["title"], row["link"]) == (true["title"], true["url"])
            assert set(true.values()) <= set(row.values())
    assert not model.matches([make_no_such_item(site), make_auction_pages(site)[1]]).any()


@pytest.mark.parametrize("site", SITES)
def test_one_example_record_names_the_fields_of_all(site):
    first, second, _ = listings(site)
    model = TemplateExtractor().fit([first], [first.rows[2]])
    assert model.extract_records([second]) == [second.rows]
    model.fit([first], [{"name": first.rows[2]["title"]}])
    wanted = [{"name": row["title"], "link": row["url"]} for row in second.rows]
    assert model.extract_records([second]) == [wanted]


def test_the_first_few_values_of_a_list_stand_for_all():
    first, second, _ = listings("takaraichi")
    model = TemplateExtractor().fit([first], [{"t": [row["title"] for row in first.rows[:2]]}])
    assert model.extract([second]) == [{"t": [row["title"] for row in second.rows]}]


def test_renamed_cards_under_a_banner_give_the_same_records_and_drift_says_so():
    pages = listings("takaraichi")
    model = TemplateExtractor().fit(pages)
    banner = "<main><div class=banner><h3><a href=/sale>Sale</a></h3><p>Today only</p></div>"
    changed = [
        Page(page.text.replace('class="card"', 'class="tile"').replace("<main>", banner), page.url)
        for page in pages
    ]
    assert model.extract_records(changed) == model.extract_records(pages)
    assert not field_drift(model, pages).drifted
    report = field_drift(model, changed)
    assert report.drifted
    assert "div.card are now div.tile" in str(report)


def test_cells_stay_under_their_headers():
    html = """<table><tr><th>A</th><th>B</th><th>C</th></tr>
    <tr><td></td><td>5</td><td rowspan=2>x</td></tr><tr><td>1</td><td>6</td></tr>
    <tr><td colspan=3>A note</td></tr><tr><td colspan=2>wide</td><td>y</td></tr>
    <tr><td>2</td><td>7</td><td>z</td></tr></table>"""
    assert [[row[name] for name in "ABC"] for row in records(html)] == [
        [None, "5", "x"],
        ["1", "6", "x"],
        ["wide", None, "y"],
        ["2", "7", "z"],
    ]


def test_columns_may_move():
    def table(*columns):
        head = "".join(f"<th>{name}</th>" for name in columns)
        rows = ("".join(f"<td>{name.lower()}{n}</td>" for name in columns) for n in range(4))
        return f"<table><tr>{head}<tr>{'<tr>'.join(rows)}</table>"

    model = TemplateExtractor().fit([table("A", "B", "C")])
    row = model.extract_records([table("C", "New", "A")])[0][1]
    assert row == {"A": "a1", "B": None, "C": "c1", "New": "new1"}


def test_two_rows_of_headers_name_a_column_together():
    head = "<tr><th rowspan=2>Item</th><th colspan=2>Price</th></tr><tr><th>Low</th><th>High</th>"
    rows = "".join(f"<tr><td>i{n}</td><td>{n}</td><td>{n}0</td></tr>" for n in range(1, 5))
    assert records(f"<table>{head}{rows}</table>")[0] == {
        "Item": "i1",
        "Price Low": "1",
        "Price High": "10",
    }


def test_cards_dealt_into_rows_with_an_optional_part():
    def card(n):
        was = f"<s class=was>${n}9</s>" * (n % 2)
        link = f"<a href=/{n}><h3>Lamp {'ABCDEF'[n]}</h3></a>"
        return f"<div class=c>{link}{was}<b class=now>${n + 1}</b></div>"

    rows = "".join(f"<div class=row>{card(n)}{card(n + 1)}</div>" for n in (0, 2, 4))
    assert records(f"<main>{rows}</main>")[:2] == [
        {"title": "Lamp A", "price": 1, "regular_price": None, "link": "/0"},
        {"title": "Lamp B", "price": 2, "regular_price": 19, "link": "/1"},
    ]
