"""One clean table for each kind of row, and repairing it."""

import json
import re

import made_up as made
import pytest

import guidenb
from guidenb import Page, TemplateExtractor, TemplateTables, join_rows
from guidenb.batch.rows import PageRows

URL = "https://lumo.example"
PRODUCTS = [Page(made.product(n), f"{URL}/item/{n}.html") for n in range(12)]
LISTS = [Page(made.listing(range(n, n + 5), made.words(-n)), f"{URL}/c/{n}") for n in (0, 5, 10)]


def rows(model, html):
    return model.extract([html])[0][1]


@pytest.fixture
def shop():
    return TemplateTables().fit(PRODUCTS + LISTS)


def test_a_shop_has_a_table_of_products_and_one_of_list_rows(shop):
    assert shop.columns == {
        "template-1": ["page", "title", "price", "currency", "sku", "text", "Height"],
        "template-2": ["page", "title", "price", "currency", "link", "image", "page title"],
    }
    (row,) = rows(shop, made.product(40))
    assert [*row.values()][1:5] == [made.words(40), 50.5, "USD", "K-4007"]


def test_a_sale_and_a_label_that_no_training_page_had(shop):
    sale = made.product(40, "<del>$9.00</del> <ins>$7.00</ins>", "<tr><th>Recall<td>Batch 7")
    (row,) = rows(shop, sale)
    assert (row["price"], row["regular_price"], row["Recall"]) == (7, 9, "Batch 7")


def test_a_constant_gets_a_column_once_it_changes():
    def page(n, status="On sale"):
        return made.product(n, extra=f"<tr><th>Status<td>{status}")

    model = TemplateTables().fit([page(n) for n in range(12)])
    assert "Status" not in rows(model, page(20))[0]
    found = model.extract([page(20), page(21, "Recalled")])
    assert [own[0]["Status"] for _, own in found] == ["On sale", "Recalled"]


def test_a_product_of_other_markup_joins_the_table_as_guessed(shop):
    body = "<b class=cost>$8.25</b><button>Add to cart</button>" + made.paragraphs(made.prose(1))
    odd = made.page("Gift box", body).replace("main>", "section>").replace("h1>", "h2>")
    ((table, (row,)),) = shop.extract([odd])
    assert (table, row["price"], row["guessed"]) == ("template-1", 8.25, True)


def test_posts_are_whole_and_a_topic_with_no_replies_has_its_row():
    model = TemplateTables().fit([made.thread(n, 2 + n) for n in range(6)])
    for count in (1, 4):
        assert [row["text"] for row in rows(model, made.thread(9, count))] == [
            "\n".join(made.prose((9, k), 1 + k % 3)) for k in range(count)
        ]


def test_one_list_saved_many_times_gives_its_entries_each_time():
    pages = [
        made.listing(range(8)).replace("<ul class=p", f"<p>At 9:0{n}<ul class=p") for n in "1234"
    ]
    assert [len(own) for _, own in TemplateTables().fit(pages).extract(pages)] == [8] * 4


def test_lists_of_one_entry_do_not_outvote_long_ones():
    sizes = (1, 1, 9, 1, 1, 1, 7, 1)
    pages = [
        made.listing(range(10 * n, 10 * n + size), made.words(n)) for n, size in enumerate(sizes)
    ]
    assert tuple(len(own) for _, own in TemplateTables().fit(pages).extract(pages)) == sizes


def taught(make, example):
    pages = [make(n) for n in range(4)]
    return TemplateExtractor().fit(pages, [example, None, None, None]).extract([make(7)])[0]


def test_an_example_may_be_typed_or_a_whole_body():
    body = "\n".join(made.prose(0, 5))
    row = taught(lambda n: made.article(n, f"1{n} March 2024"), {"day": "2024-03-10", "all": body})
    assert row == {"day": "2024-03-17", "all": "\n".join(made.prose(7, 5))}
    assert taught(made.product, {"cost": 10.5}) == {"cost": 17.5}


def test_an_example_may_be_in_a_json_script():
    def make(n):
        data = json.dumps({"props": {"item": {"warehouse": f"North {n}"}}})
        return made.product(
            n, head=f"<script id=__NEXT_DATA__ type=application/json>{data}</script>"
        )

    assert taught(make, {"where": "North 0"}) == {"where": "North 7"}


def test_repairs_change_one_column_each_and_are_saved(shop, tmp_path):
    shop.teach(PRODUCTS[:3], [{"next": made.words(100)}, None, None])
    shop.set_field("photo", css=".related img @src", table="template-1")
    shop.set_field("cells", xpath="count(//td)", table="template-1")
    shop.rename({"Height": "size"}).drop("text", "currency")
    guidenb.save(shop, tmp_path / "model.json")
    (row,) = rows(guidenb.load(tmp_path / "model.json"), PRODUCTS[5])
    assert row == {
        "page": f"{URL}/item/5.html",
        "title": made.words(5),
        "price": 15.5,
        "sku": "K-507",
        "size": "25 cm",
        "next": made.words(105),
        "photo": f"{URL}/i/105.jpg",
        "cells": "2.0",
    }


def test_a_selector_on_a_listing_is_read_in_each_record(shop):
    shop.set_field("price", css="img @width", table="template-2")
    assert [row["price"] for row in rows(shop, LISTS[0])] == [200] * 5


@pytest.mark.parametrize(
    ("repair", "message"),
    [
        (lambda model: model.drop("colour"), "no column 'colour'.*title"),
        (lambda model: model.rename({"sku": "title"}), "name of its own"),
        (lambda model: model.set_field("x", css="a"), "template-1, template-2"),
        (lambda model: model.set_field("x", css="a[", table="template-1"), "not valid"),
        (lambda model: model.set_field("x", xpath="//a[", table="template-1"), "not valid"),
        (lambda model: model.teach(PRODUCTS[:1], [{"x": "Zeppelin"}]), "is not on it"),
    ],
)
def test_a_bad_repair_changes_nothing(shop, repair, message):
    before = shop.describe()
    with pytest.raises(ValueError, match=message):
        repair(shop)
    assert shop.describe() == before


def test_joining_gives_one_row_an_item(shop):
    joined = join_rows(shop.extract(LISTS + PRODUCTS + LISTS))
    assert {table for table, _ in joined} == {"template-1"}
    found = [row for _, own in joined for row in own]
    assert [row["link"] for row in found] == [f"{URL}/item/{n}.html" for n in range(15)]
    assert [row.get("sku") for row in found[11:13]] == ["K-1107", None]


def test_joining_finds_a_renamed_file_by_the_address_that_it_states(tmp_path):
    files = []
    for number, page in enumerate(LISTS + PRODUCTS):
        html = re.sub("<link[^>]*canonical[^>]*>", "", page.html)
        files.append(tmp_path / f"saved-{number}.html")
        files[-1].write_text(f'<link rel=canonical href="{page.url}">{html}', "utf-8")
    joined = join_rows(TemplateTables().fit(files).extract(files))
    found = [row for _, own in joined for row in own]
    assert [row["link"].rpartition("/")[2] for row in found] == [f"{n}.html" for n in range(15)]
    assert [row.get("sku") for row in found[11:13]] == ["K-1107", None]


def test_joining_takes_pages_that_have_no_name_and_a_link_that_is_listed_twice():
    first, second = ({"link": f"{URL}/hat", "Size": size} for size in "SM")
    own = PageRows([{"sku": "K9"}], f"{URL}/hat")
    joined = join_rows([("lists", [first, second]), ("items", own)])
    assert joined == [("items", [{"sku": "K9"} | row]) for row in (first, second)]


def test_a_typed_example_in_a_list_is_of_its_own_record(shop):
    shop.teach(LISTS, [{"cost": 12.5}, None, None])
    assert [row["cost"] for row in rows(shop, LISTS[1])] == [15.5, 16.5, 17.5, 18.5, 19.5]


def test_a_column_that_only_later_pages_fill_can_be_renamed(shop):
    shop.rename({"regular_price": "was"}, "template-1")
    assert rows(shop, made.product(40, "<del>$9.00</del> $7.00"))[0]["was"] == 9


def test_joining_keeps_rows_that_share_a_link_but_differ():
    def listed(page, *sizes):
        link = "/collections/all/products/hat?variant=1"
        rows = [{"page": page, "title": "Hat", "link": link, "Size": size} for size in sizes]
        return "lists", rows

    own = "items", [{"page": "shop/products/hat.html", "title": "Hat", "sku": "K9"}]
    joined = join_rows([listed("a", "S", "M"), listed("b", "M", "L"), own])
    found = [(table, row["sku"], row["Size"]) for table, own in joined for row in own]
    assert found == [("items", "K9", size) for size in "SML"]


def test_a_body_keeps_a_list_that_no_training_page_had():
    model = TemplateTables().fit([made.article(n) for n in range(6)])
    later = made.article(9).replace("</p><p>", "</p><ul><li>Two eggs</ul><p>", 1)
    assert "\nTwo eggs\n" in rows(model, later)[0]["text"]


def test_dropping_a_lists_title_leaves_the_page_title_its_name(shop):
    shop.drop("title", table="template-2")
    assert [name for name in shop.columns["template-2"] if "title" in name] == ["page title"]


def test_an_xpath_on_a_listing_is_read_in_each_record(shop):
    shop.set_field("name", xpath="//h3", table="template-2")
    assert [row["name"] for row in rows(shop, LISTS[0])] == [made.words(n) for n in range(5)]


def test_a_price_that_is_taught_as_printed_stays_a_number(shop):
    shop.teach(PRODUCTS[:3], [{"price": "$10.50"}, None, None])
    assert rows(shop, PRODUCTS[5])[0]["price"] == 15.5


def test_drift_sees_numbers_turn_into_words(shop):
    hidden = [re.sub(r"\d+ cm", f"Ask {made.words(n)}", made.product(n)) for n in range(8)]
    fields = guidenb.drift(shop, hidden).fields
    assert [name for name, fill in fields.items() if fill.fell] == ["template-1: Height"]


def test_a_cards_background_is_its_image():
    pages = [made.listing(range(5 * k, 5 * k + 5), f"Page {k}") for k in range(5)]
    styled = r"<div class=picture style='background-image: url(\1)'></div>"
    pages = [re.sub(r"<img src=(\S+) [^>]*>", styled, page) for page in pages]
    ((_, rows),) = TemplateTables().fit(pages).extract(pages[1:2])
    assert [row["image"] for row in rows] == [f"/i/{n}.jpg" for n in range(5, 10)]


def test_a_saved_model_does_not_hold_the_text_of_the_frame(tmp_path):
    pages = [f"{page.html}<footer>Signed in as ann@lumo.example</footer>" for page in PRODUCTS]
    guidenb.save(TemplateExtractor().fit(pages), tmp_path / "model.json")
    assert "ann@lumo" not in (tmp_path / "model.json").read_text("utf-8")
