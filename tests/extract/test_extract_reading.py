"""The short cuts in reading a page give what the long way gives."""

import random

import pytest

from guidenb.extract.places import Place
from guidenb.extract.routes import Route, choices, read
from guidenb.extract.sheet import sheet_of
from guidenb.items.grid import cells_below, rows_of
from guidenb.pages.mapping import open_page

PIECES = ("red", " ", "7", ":", "<b>x</b>", "<br>", "<p>y</p>", "<a href=/z>z</a>", "<!-- -->")


@pytest.mark.parametrize("take", ["text", "phrase", "line", "whole", "@href"])
def test_stopping_early_finds_the_same_item(take):
    rng, found = random.Random(0), 0
    places = [Place(selector="div, a"), Place("Colour", "beside", "i", reach=1)]
    for _ in range(60):
        values = ("".join(rng.choices(PIECES, k=6)) for _ in range(2))
        sheet = sheet_of(*open_page("<div><i>Colour:</i>{}</div><div>{}</div>".format(*values)))
        for route in (Route(place, take, nth) for place in places for nth in range(3)):
            items = read(sheet, route)
            assert items == choices(sheet, route)[route.nth : route.nth + 1]
            found += len(items)
    assert found > 30


def test_plain_rows_among_spanning_ones_keep_their_columns():
    document, _ = open_page(
        "<table><tr><th>A<th>B<th>C<tr><td rowspan=2>1<td>2<td>3<tr><td>4<td>5"
        "<tr><td>6<td>7<td>8<tr><td colspan=2>9<td>0</table>"
    )
    rows = ["".join(cell.text for cell in cells) for _, cells in rows_of(document.find("table"))]
    assert rows == ["ABC", "123", "145", "678", "990"]
    assert [cell.text for cell in cells_below(document.select("th")[1], {})] == list("2479")


def test_huge_spans_fill_a_bounded_number_of_cells():
    document, _ = open_page("<table>" + "<tr><td colspan=1000 rowspan=1000>v<td>w" * 80)
    grid = [cells for _, cells in rows_of(document.find("table"))]
    assert max(map(len, grid)) < 70
    assert all(cells[-1].text == "w" for cells in grid)
