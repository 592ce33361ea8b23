"""Running a crawl again, on a shop that changes from day to day."""

import csv
import gc
import os
import re
import subprocess
import sys
import tracemalloc
from pathlib import Path
from random import Random
from threading import Event

import pytest
from click.testing import CliRunner
from collect.shop import Shop, product

from guidenb import (
    Collector,
    TemplateExtractor,
    TemplateTables,
    collect_tables,
    drift,
    load,
    read_pages,
    save,
)
from guidenb.cli import main
from guidenb.pages.mapping import open_page
from guidenb.watch.records import record_selector

NOTICE = "Sign in to see it"


@pytest.fixture
def shop(serve, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shop = Shop()
    shop.server = serve({"*": shop})
    shop.url = shop.server.url
    return shop


def run(line, *more):
    return CliRunner().invoke(main, [*line.split(), *more], catch_exceptions=False)


def rows(name):
    with Path("out", name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def update(shop, items=True, **options):
    limits = {name: options.pop(name) for name in ("max_pages", "exclude") if name in options}
    collector = Collector(delay=0, retries=0, **limits)
    return collect_tables(shop.url + "/list", "out", collector, items=items, update=True, **options)


def changes(outcome):
    """The changes to the table of items, by the item's number."""
    own = (change for change in outcome.changes if change.table == "template-1")
    return {int(change.key.rpartition("/")[2]): change.change for change in own}


def test_three_days_of_which_one_is_a_redesign(shop):
    assert run(f"collect {shop.url}/list -o out --items --extract --delay 0").exit_code == 0
    columns = {path.name: list(rows(path.name)[0]) for path in Path("out").glob("*.csv")}
    assert columns["template-1.csv"] == ["page", "title", "price", "text", "Maker", "Height"]

    def day(*wanted):
        result = run("collect -o out --update")
        assert result.exit_code == 0
        assert [tuple(row.values()) for row in rows("changes.csv")] == [
            (table, f"{shop.url}/item/{number}", *rest)
            for table in ("template-1", "template-2")
            for number, *rest in wanted
        ]
        assert {name: list(rows(name)[0]) for name in columns} == columns
        assert [(r["title"], r["price"], r["Maker"]) for r in rows("template-1.csv")] == [
            (p["name"], str(float(p["price"][1:])), p["maker"]) for p in shop.products.values()
        ]
        return result.stderr

    shop.products[3]["price"], shop.products[20] = "$9.99", product(20)
    del shop.products[1]
    said = day(
        (3, "changed", "price", "29.5", "9.99"),
        (20, "added", "", "", ""),
        (1, "removed", "", "", ""),
    )
    assert list(rows("changes.csv")[0]) == ["table", "key", "change", "column", "before", "after"]
    assert f"{shop.not_modified} not modified" in said
    assert shop.not_modified == 8  # Two of the other items have moved to another page of the list.

    shop.is_redesigned, shop.products[0]["price"] = True, "$5.00"
    said = day((0, "changed", "price", "20.5", "5.0"))
    assert 'template-1: repaired Maker: whole text beside "Brand"' in said
    assert "template-2: repaired price" in said
    assert run("drift out/extractor.json out/pages.warc.gz").exit_code == 0
    assert "repaired" not in day()

    captures = [*sorted(Path("out/history").glob("*.warc.gz")), Path("out/pages.warc.gz")]
    days = [{page.url: page.html for page in read_pages(path)} for path in captures]
    assert [b"$29.50" in pages[shop.url + "/item/3"] for pages in days] == [True] + [False] * 3
    assert len(list(Path("out/history").glob("*changes.csv"))) == 2


@pytest.mark.parametrize("items", [True, False], ids=["items", "all links"])
def test_no_failure_or_limit_removes_an_item(shop, items):
    before = update(shop, items).tables["template-1"]
    wall = (302, {"Location": "/login"})
    shop.broken["/login"] = "<h1>Log in</h1><input type=password>"
    troubles = [500, 403, wall, "<h1>Just a moment</h1>"]
    cases = [("/item/7", one, {}) for one in troubles]
    cases += [("/list?page=2", one, {}) for one in (*troubles, 404)]
    cases += [("", None, {"max_pages": 4}), ("", None, {"exclude": "page=2|item/1"})]
    for path, answer, limits in cases:
        shop.broken[path] = answer
        outcome = update(shop, items, **limits)
        assert (outcome.changes, outcome.faults) == ([], []), (path, answer, limits)
        assert sorted(outcome.tables["template-1"], key=str) == sorted(before, key=str)
        del shop.broken[path]
    assert update(shop, items).changes == []

    shop.broken |= {"/item/2": 410, "/list?page=3": 503}
    shop.unlisted.add(0)
    assert changes(update(shop, items)) == {2: "removed"}
    shop.broken = {"/item/2": 410, "/item/7": 500}
    assert changes(update(shop, items)) == {0: "removed"}


def test_the_changes_turn_each_days_table_into_the_next(shop):
    random, prices = Random(0), {}
    for day in range(6):
        outcome = update(shop)
        now = {row["page"]: row["price"] for row in outcome.tables["template-1"]}
        for table, key, change, _, before, after in outcome.changes:
            if table == "template-1":
                assert (key in prices) == (change != "added")
                assert prices.pop(key, None) == before or change == "removed"
                prices |= {} if change == "removed" else {key: after or now[key]}
        live = {f"{shop.url}/item/{n}": float(p["price"][1:]) for n, p in shop.products.items()}
        assert prices == now == live
        gone, *others = random.sample(sorted(shop.products), 3)
        del shop.products[gone]
        shop.products[30 + day] = product(30 + day)
        for number in others:
            shop.products[number]["price"] = f"${random.randint(5, 99)}.00"


def test_a_row_that_is_still_listed_in_other_markup_is_not_removed(shop):
    update(shop)
    shop.unlisted = {11}
    shop.broken["/list?page=3"] = shop.listing(3).replace(
        "</ul>", '</ul><a href="/item/11">Last</a>'
    )
    assert [change for change in update(shop).changes if change.table == "template-2"] == []


def test_an_item_that_moves_keeps_its_history(shop):
    update(shop)
    shop.products[40], shop.unlisted = shop.products[4] | {"price": "$1.00"}, {40}
    shop.broken["/item/4"] = (301, {"Location": "/item/40"})
    assert changes(update(shop)) == {40: "changed"}


@pytest.mark.parametrize("examples", [[], ["-e", "price=$53.50", "-e", "maker=Dalen"]])
def test_an_emptied_column_keeps_the_last_good_tables(shop, examples):
    line = f"collect {shop.url}/list -o out --items --extract --delay 0 --update"
    assert run(line, *examples).exit_code == 0
    good = Path("out/template-1.csv").read_bytes()
    checks = ["drift out/extractor.json", "extract --model out/extractor.json -o out --force"]
    assert run(checks[0], "out/pages.warc.gz").exit_code == 0
    for item in shop.products.values():
        item["price"] = NOTICE
    result = run(line, *examples)
    assert (result.exit_code, rows("changes.csv")) == (1, [])
    assert "template-1: price has emptied" in result.stderr
    assert [run(check, "out/pages.warc.gz").exit_code for check in checks] == [1, 1]
    assert Path("out/template-1.csv").read_bytes() == good

    shop.products = Shop().products
    shop.products[2]["price"] = "$1.00"
    assert changes(update(shop)) == {2: "changed"}


def test_a_notice_in_place_of_text_is_a_fault_until_it_is_forced_or_dropped(shop):
    update(shop)
    for item in shop.products.values():
        item["maker"] = NOTICE
    assert NOTICE in update(shop).faults[0]
    assert len(update(shop, force=True).changes) == 12
    assert run("repair out/extractor.json --drop Maker --css what=h1 --table template-1").stdout
    outcome = update(shop)
    assert list(outcome.tables["template-1"][0])[3:] == ["text", "Height", "what"]
    assert (outcome.changes, outcome.faults) == ([], [])


def test_a_column_that_has_only_thinned_is_named(shop):
    update(shop)
    for number in range(7):
        shop.products[number]["height"] = "?"
    outcome = update(shop)
    assert (outcome.faults, len(outcome.changes)) == ([], 7)
    assert outcome.notes == ["template-1: fewer rows than before fill Height."]


def test_a_repair_that_loses_values_is_a_fault_though_the_column_has_not_emptied(shop):
    before = update(shop).tables
    shop.is_redesigned = True
    for number in range(4):
        page = shop.page(f"/item/{number}")
        shop.broken[f"/item/{number}"] = re.sub("<dt>Size</dt><dd>.*?</dd>", "", page)
    outcome = update(shop)
    assert outcome.faults[0] == "template-1: Height has lost 4 of its 12 values in the repair."
    assert outcome.tables == before

    shop.broken = {"/item/0": shop.broken["/item/0"]}
    outcome = update(shop)
    assert (outcome.faults, changes(outcome)) == ([], {0: "changed"})
    assert outcome.notes == ["template-1: Height has lost 1 of its 12 values in the repair."]


def test_values_that_are_still_printed_are_never_emptied_in_silence(shop):
    before = update(shop).tables
    for number in range(4):
        height = f"{shop.products[number]['height']} cm"
        page = re.sub("<tr><th>Height.*?</tr>", "", shop.page(f"/item/{number}"))
        shop.broken[f"/item/{number}"] = page.replace("High Street", f"High Street, {height}")
    outcome = update(shop)
    assert "Height has lost 4 of its 12 values" in outcome.faults[0]
    assert outcome.tables == before


@pytest.mark.parametrize("seed", range(5))
def test_records_are_found_by_their_earlier_values(seed):
    random = Random(seed)
    names = [product(number)["name"] + "." for number in range(random.randint(4, 9))]
    cards = [
        f"<div class='tile {random.choice(['new', 'old'])}'><p><b>{name}</b></p><p>$5</p></div>"
        for name in names
    ]
    page = open_page(
        f"<div class=tile>Menu</div><div class=shell><div>{''.join(cards)}</div></div>"
        f"<aside>{names[0]}</aside>"
    )
    selector = record_selector([(page, [*names[:-1], "No longer here"])])
    assert [one.select_one("b").text for one in page.document.select(selector)] == names


def test_a_run_holds_no_rows_in_memory(shop):
    shop.products = {n: product(n) | {"text": f"Lamp {n} is warm. " * 2000} for n in range(60)}
    shop.size = 20
    update(shop)
    tracemalloc.start()
    try:
        outcome = update(shop)
        gc.collect()
        held = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert held < sum(len(row["text"]) for row in outcome.tables["template-1"]) / 2


def test_a_last_run_that_was_cut_short_is_refused(shop):
    update(shop)
    path = Path("out/last-run.jsonl")
    path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[:-1]))
    with pytest.raises(ValueError, match="cut short"):
        update(shop)


def test_a_site_that_is_down_costs_nothing(shop):
    update(shop)
    kept = {path: path.read_bytes() for path in Path("out").glob("[!c]*.*")}
    shop.broken["/list"] = 503
    assert update(shop).faults[0] == "No page arrived."
    assert {path: path.read_bytes() for path in Path("out").glob("[!c]*.*")} == kept


@pytest.mark.parametrize(
    ("options", "name", "column"),
    [
        ("--extract --format jsonl", "template-1.jsonl", "Maker"),
        ("-e by=Dalen", "template-1.csv", "by"),
    ],
)
def test_an_update_makes_the_tables_that_a_failed_first_run_asked_for(shop, options, name, column):
    shop.broken["/list"] = 404
    assert run(f"collect {shop.url}/list -o out --items --delay 0 {options}").exit_code == 1
    shop.broken.clear()
    for _ in range(2):
        assert run("collect -o out --update").exit_code == 0
        assert column in Path("out", name).read_text().splitlines()[0]


def test_the_users_fields_are_repaired_under_their_names(shop):
    update(shop, examples={"cost": "$53.50", "by": "Dalen"})
    shop.is_redesigned, shop.products[11]["price"] = True, "$7.00"
    outcome = update(shop)
    assert [tuple(change[3:]) for change in outcome.changes] == [("cost", "$53.50", "$7.00")]
    assert len(outcome.repairs) == 2
    assert not drift(load("out/extractor.json"), read_pages("out/pages.warc.gz")).drifted


@pytest.mark.parametrize("option", ["--extractor", "--model"])
def test_a_saved_extractor_is_used_and_kept(shop, option):
    pages = [shop.page(f"/item/{number}") for number in range(3)]
    save(TemplateExtractor().fit(pages, [{"by": "Ardo"}, None, None]), "mine.json")
    assert (
        run(f"collect {shop.url}/list -o out --items --delay 0 {option} mine.json").exit_code == 0
    )
    assert [row["by"] for row in rows("template-1.csv")] == [
        item["maker"] for item in shop.products.values()
    ]
    assert load("out/extractor.json").columns == {"template-1": ["page", "by"]}


@pytest.mark.parametrize("age", [0, 7200], ids=["at once", "much later"])
def test_a_kill_in_mid_update_loses_nothing(shop, age):
    update(shop)
    kept = {path: path.read_bytes() for path in Path("out").glob("*.*")}
    shop.products[0]["price"] = shop.products[9]["price"] = "$1.00"
    reached, killed = Event(), Event()
    shop.server.routes["/item/7?ref=list2"] = [
        lambda _: reached.set() or (killed.wait(30) and None),
        shop,
    ]
    line = f"-m guidenb collect {shop.url}/list -o out --items --update --delay 0"
    with subprocess.Popen([sys.executable, *line.split()]) as process:
        try:
            assert reached.wait(60)
        finally:
            process.kill()
    killed.set()
    assert {path: path.read_bytes() for path in kept} == kept
    unfinished = Path("out/unfinished-pages.warc.gz")
    os.utime(unfinished, (0, unfinished.stat().st_mtime - age))
    outcome = update(shop)
    assert changes(outcome) == {0: "changed", 9: "changed"}
    assert (outcome.report.resumed > 0, unfinished.exists()) == (not age, False)


def test_a_folder_with_tables_and_no_extractor_is_taken_over(shop):
    """As release 0.1 left it, with each page under the URL that was asked for."""
    paths = ["/list", "/list?page=2", "/list?page=3"]
    paths += [f"/item/{number}?ref=list{number // 5 + 1}" for number in shop.products]
    list(Collector(delay=0, warc="out/pages.warc.gz").fetch(shop.url + path for path in paths))
    Path("out/template-1.csv").write_text("page,old\n")
    shop.products[5]["price"] = "$1.00"
    assert run(f"collect {shop.url}/list -o out --delay 0 --update").exit_code == 0
    found = [(row["key"], row["after"]) for row in rows("changes.csv")]
    assert found == [(f"{shop.url}/item/5", "1.0")] * 2
    assert [path.read_text() for path in Path("out/history").glob("*-1.csv")] == ["page,old\n"]


def test_last_modified_is_used_unless_it_is_too_recent(serve, links, tmp_path):
    old = "Sun, 06 Nov 1994 08:49:37 GMT"

    def fresh(handler):
        handler.date_time_string = lambda: old
        return 200, {"Last-Modified": old}, "<p>"

    server = serve({"/": [(200, {"Last-Modified": old}, links("/new")), 304], "/new": fresh})
    collector = Collector(delay=0, warc=tmp_path / "run.warc", update=True)
    assert list(collector.collect([server.url])) == list(collector.collect([server.url]))
    assert [hit.headers.get("if-modified-since") for hit in server.hits[-2:]] == [old, None]
    assert collector.report.unchanged == {server.url + "/"}


@pytest.mark.parametrize("other", ["/list?page=2 --items", "/item/99 --extract --force"])
def test_a_run_that_writes_no_tables_does_not_change_what_is_updated(shop, other):
    run(f"collect {shop.url}/list -o out --items --extract --delay 0")
    run(f"collect {shop.url}{other} -o out --delay 0")
    assert (run("collect -o out --update").exit_code, rows("changes.csv")) == (0, [])


def test_no_secret_is_remembered(shop):
    seed = shop.url.replace("//", "//ann:secret@")
    line = (
        f"collect {seed}/list -o out --items --extract --delay 0 -H X-Key:secret --cookie a=secret"
    )
    assert run(line).exit_code == 0
    assert not [path for path in Path("out").iterdir() if b"secret" in path.read_bytes()]


@pytest.mark.parametrize("name", ["changes.csv", "extractor.json", "last-run.jsonl", "crawl.json"])
def test_a_foreign_file_is_named_and_left_alone(shop, name):
    Path("out").mkdir()
    Path("out", name).write_text("my notes")
    result = run(f"collect {shop.url}/list -o out --extract --update --force")
    assert (result.exit_code, shop.server.hits) == (2, [])
    assert name in result.stderr
    assert Path("out", name).read_text() == "my notes"


def _repaired(serve, write, count=8, **options):
    """The outcomes of a first run and of an update, on pages of `write(number, is_redesigned)`."""
    is_redesigned = False
    url = serve(
        {"*": lambda asked: write(int(asked.path[1:]), is_redesigned), "/robots.txt": 404}
    ).url
    urls = [f"{url}/{number}" for number in range(count)]
    first = collect_tables(urls, "out", Collector(delay=0), only=True, **options)
    is_redesigned = True
    return first, collect_tables(urls, "out", Collector(delay=0), only=True, update=True)


def test_a_threads_title_is_repaired_with_its_posts(serve, tmp_path, monkeypatch):
    def thread(number, is_redesigned):
        heading, post, body = ("h2", "reply", "words") if is_redesigned else ("h1", "post", "text")
        posts = "".join(
            f"<div class={post}><p><b class=author>{product(at)['maker']}</b> wrote on "
            f"<time>2020-03-{at % 28 + 1:02}</time></p>"
            f"<div class={body}>{product(at)['text']}</div></div>"
            for at in range(5 * number, 5 * number + 3 + number % 3)
        )
        title = f"How do I mend a {product(number)['name']}?"
        return f"<title>{title} - Forum</title><{heading}>{title}</{heading}>{posts}"

    monkeypatch.chdir(tmp_path)
    first, second = _repaired(serve, thread)
    assert first.tables["template-1"][-1]["title"] == f"How do I mend a {product(7)['name']}?"
    assert (second.faults, second.changes) == ([], [])
    assert any("repaired title" in line for line in second.repairs)


def test_a_repair_keeps_the_links_that_are_the_keys(serve, tmp_path, monkeypatch):
    def listing(number, is_redesigned):
        card, more = ("tile", "onward") if is_redesigned else ("card", "more")
        cards = "".join(
            f"<div class={card}><h3><a href=/{'item' if at % 4 else 'offer'}/{at}>"
            f"{product(at)['name']}</a></h3><p class={card}-price>{product(at)['price']}</p>"
            f"<p><a class={more} href=/item/{at}>Details</a></p></div>"
            for at in range(8 * number, 8 * number + 8)
        )
        return f"<title>Lamps</title><h1>Lamps</h1><div class={card}s>{cards}</div>"

    monkeypatch.chdir(tmp_path)
    pages = [listing(number, False) for number in range(3)]
    model = TemplateTables().fit(pages).teach(pages, [{"link": "/item/0"}, None, None])
    first, second = _repaired(serve, listing, 3, extractor=model)
    assert all("/item/" in row["link"] for row in first.tables["template-1"])
    assert (second.faults, second.changes) == ([], [])
    assert any("repaired link" in line for line in second.repairs)
