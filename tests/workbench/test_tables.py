"""The Tables job: its logic, and then in a real Chromium."""

import csv
import random

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect
from workbench.browsing import compose, enter, saved

import guidenb
from guidenb import Page
from guidenb.work.cells import cell_name, with_sources

ITEMS, LISTS = "template-1", "template-2"
WORDS = "brass lamp oak desk glass vase iron gate silk rug clay jug pine chest tin box".split()  # noqa: SIM905


def column(tables, name, table=ITEMS):
    return [row.get(name) for *_, row in tables.tables[table].rows()]


def sources(tables, table, number):
    """The elements that the page names as the source of a cell."""
    rows = tables.tables[table].pages[number]
    soup = BeautifulSoup(
        with_sources(tables.model, tables.source.pages[number], rows, False), "html5lib"
    )
    return lambda row, name: soup.select(f'[data-cells~="{cell_name(row, name)}"]')


@pytest.fixture
def tables(open_work, folder):
    tables = open_work(folder).tables
    tables.find()
    return tables


@pytest.mark.parametrize(
    "entry",
    [
        "<div class=card><h3><a href=/{0}>{1}</a></h3><p class=price id=p{0}>${2}.00</p></div>",
        "<h3><a href=/{0}>{1}</a></h3><p class=price id=p{0}>${2}.00</p><p>Sent in a week.",
    ],
)
def test_a_cells_source_is_its_own_entry_though_values_repeat(open_work, tmp_path, entry):
    rng, folder = random.Random(0), tmp_path / "shop"
    folder.mkdir()
    for page in range(3):
        names = (" ".join(rng.sample(WORDS, 3)) for _ in range(6))
        entries = (entry.format(n, name, rng.choice([5, 7])) for n, name in enumerate(names))
        (folder / f"{page}.html").write_text(
            f"<h1>Shelf {page}</h1><main>{''.join(entries)}</main>"
        )
    tables = open_work(folder).tables
    tables.find()
    source = sources(tables, "template-1", 1)
    for at in range(6):
        assert [mark.parent["id"] for mark in source(at, "price")] == [f"p{at}"]
        assert [mark.parent["href"] for mark in source(at, "title")] == [f"/{at}"]


def test_a_guessed_value_is_shown_beside_the_rest_of_its_row(tables):
    link = "https://shop.example/stool"
    name = f"<p><a id={{}} href={link}>Oak stool</a>"
    page = Page(f"{name.format('seen')}<p>Basket<p>Help<p>Results{name.format('entry')}<p>$25.00")
    row = {"title": "Oak stool", "price": 25.0, "link": link, "guessed": True}
    soup = BeautifulSoup(with_sources(tables.model, page, [row], False), "html5lib")
    assert soup.select_one(f'[data-cells~="{cell_name(0, "title")}"]').parent["id"] == "entry"


@pytest.mark.parametrize("name", ["price", "date"])
def test_a_price_or_date_is_taught_for_each_entry_of_a_list(tables, name):
    before, columns = column(tables, name, LISTS), tables.tables[LISTS].columns
    (printed,) = sources(tables, LISTS, 9)(1, name)
    tables.drop(LISTS, name)
    tables.teach(LISTS, 9, name, printed.text)
    assert column(tables, name, LISTS) == before
    assert sorted(tables.tables[LISTS].columns) == sorted(columns)


def test_a_price_is_read_with_the_currency_beside_it(open_work, tmp_path):
    (folder := tmp_path / "shop").mkdir()
    for n, word in enumerate(WORDS[:4], 1):
        price = f"<p class=old><span>Rp</span> {n}60.000</p>"
        (folder / f"{n}.html").write_text(f"<h1>{word}</h1>{price}<p>Maker: {word}s</p>")
    tables = open_work(folder).tables
    tables.find()
    tables.teach(ITEMS, 0, "regular_price", "160.000")
    assert column(tables, "regular_price") == [160_000, 260_000, 360_000, 460_000]


def test_a_failed_change_changes_nothing(tables):
    before, rows = tables.file.read_bytes(), tables.tables[ITEMS].rows()
    for change, words in (
        (lambda: tables.teach(ITEMS, 1, "x", "Not there"), "is not on it"),
        (lambda: tables.teach(ITEMS, 9, "x", "Open auctions"), "this table's pages"),
        (lambda: tables.teach(ITEMS, 1, "date", "03/04/2020"), "2020-04-03 or 2020-03-04"),
        (lambda: tables.rename(ITEMS, "Seller", "title"), "a name of its own"),
        (lambda: tables.rename(ITEMS, "Seller", " "), "Give the column a name"),
        (lambda: tables.drop(ITEMS, "Colour"), "no column 'Colour'"),
    ):
        with pytest.raises(ValueError, match=words):
            change()
    assert (tables.file.read_bytes(), tables.tables[ITEMS].rows()) == (before, rows)


def test_undoing_goes_back_in_order_and_spares_another_programs_repair(tables):
    rows = tables.tables[ITEMS].rows()
    first, second = tables.drop(ITEMS, "Seller"), tables.rename(ITEMS, "title", "name")
    with pytest.raises(ValueError, match="changed since"):
        first()
    second()
    first()
    assert tables.tables[ITEMS].rows() == rows
    undo = tables.drop(ITEMS, "Seller")
    guidenb.save(guidenb.load(tables.file).rename({"title": "name"}), tables.file)
    with pytest.raises(ValueError, match="changed since"):
        undo()
    assert "name" in tables.tables[ITEMS].columns


def test_making_a_table_by_pointing(site, tab, folder, output):
    odd = folder / "gavelpost-item-1000005.html"
    tab.get_by_role("link", name="Tables").click()
    tab.get_by_role("button", name="Find the tables").click()
    tab.get_by_role("link", name=ITEMS).click()
    page, sellers = tab.frame_locator("#pointed"), column(site.work.tables, "Seller")
    tab.locator("td[data-column=Seller]").nth(2).click()
    expect(page.locator("[data-source]")).to_have_text(sellers[2])

    second = site.new_tab()
    second.goto(f"/tables/{ITEMS}")
    tab.bring_to_front()
    tab.get_by_label("Drop Seller").click()
    expect(page.get_by_text(sellers[2])).not_to_have_attribute("data-source", "")
    expect(tab.locator("#pointed[data-ready]")).to_be_attached()
    page.get_by_text(sellers[2]).click()
    tab.get_by_label("Column", exact=True).fill("")
    compose(tab, "うりて", "売り手")
    tab.keyboard.press("Enter")
    expect(tab.locator("td[data-column=売り手]")).to_have_text(sellers)
    enter(second, second.get_by_label("Name of title"), "=name")  # This tab is stale.
    expect(second.locator("td[data-column=売り手]")).to_have_text(sellers)

    second.close()

    # One page words the label otherwise, which leaves a gap to repair.
    odd.write_text(odd.read_text("utf-8").replace("Seller", "Offered by"), "utf-8")
    site.stop()
    site.start()
    tab.goto(site.address)
    tab.goto(f"/tables/{ITEMS}")
    tab.get_by_label("Rows with no 売り手").click()
    expect(tab.locator("tbody tr")).to_contain_text([odd.name])
    tab.locator("td[data-column=売り手]").click()
    expect(tab.locator("#pointed[data-ready]")).to_be_attached()
    page.get_by_text(sellers[4]).click()
    tab.get_by_role("button", name="Set").click()
    saved(tab)
    expect(tab.locator("tbody tr")).to_have_count(0)

    with tab.expect_download() as download:
        tab.get_by_role("link", name="CSV").click()
    with download.value.path().open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert ([row["売り手"] for row in rows], "'=name" in rows[0]) == (sellers, True)
    ((_, (row,)),) = guidenb.load(output / "extractor.json").extract([odd])
    assert row["売り手"] == sellers[4]
    tab.set_viewport_size({"width": 375, "height": 700})
    assert tab.evaluate("document.documentElement.scrollWidth") == 375


@pytest.fixture
def late(open_work, tmp_path):
    """Tables learned from six lamps, and given a rug (page 6) and a note (7) that fit neither."""
    menu = "<nav><a href=/>Home</a> <a href=/a>Lamps</a> <a href=/b>Rugs</a></nav>"
    (folder := tmp_path / "shop").mkdir()
    for n in range(6):
        (folder / f"{n}.html").write_text(
            f"{menu}<main class=item><h1>{WORDS[n]} lamp</h1><p class=price>${n}5.00"
            f"<table><tr><th>Maker<td>{WORDS[n]}s<tr><th>Weight<td>{n} kg</table>"
        )
    open_work(folder).tables.find()
    (folder / "6.html").write_text(
        f"{menu}<div class=sale><h1>Old rug</h1><b class=cost>$9.00</b>"
        "<dl><dt>Knots<dd>900<dt>Pile<dd>wool</dl><i class=by>Tabriz Looms</i>"
    )
    (folder / "7.html").write_text(f"<h1>A note</h1><p>{' '.join(WORDS * 4)}.<h6>Leeds</h6>")
    tables = open_work(folder).tables
    tables.reload()
    return tables


def test_a_column_that_only_a_late_page_fills_is_renamed_and_dropped(late):
    with pytest.raises(ValueError, match="a name of its own"):
        late.rename(ITEMS, "Maker", "Knots")
    late.rename(ITEMS, "Knots", "x")
    late.rename(ITEMS, "x", "y")
    late.drop(ITEMS, "Pile")
    assert column(late, "y") == [*[None] * 6, "900"]
    _, (row,) = guidenb.load(late.file).extract(late.source.pages)[6]
    assert (row["y"], row.keys() & {"Knots", "Pile", "x"}) == ("900", set())
