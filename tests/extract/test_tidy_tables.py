"""Labels in many markups become columns, and what only looks like a label does not."""

import csv
import json
import random
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
from click.testing import CliRunner

import guidenb
from guidenb import TemplateExtractor, TemplateTables, write_tables
from guidenb.cli import main
from guidenb.extract.examples import Example
from guidenb.extract.fields import Field
from guidenb.extract.places import Place
from guidenb.extract.routes import Route
from guidenb.extract.sheet import letters, sheet_of
from guidenb.extract.standard import settle_labels, standard_fields
from guidenb.extract.survey import Survey
from guidenb.pages.mapping import open_page

WORDS = "amber birch cedar delta ember fjord grove haven inlet the of and with near quiet".split()  # noqa: SIM905
COUNT = 16


def words(seed: object, count: int) -> str:
    return " ".join(random.Random(str(seed)).choices(WORDS, k=count)).capitalize()


def prose(seed: object) -> str:
    return "".join(f"<p>{words((seed, part), 45)}.</p>" for part in range(3))


def page(title: str, main_part: str) -> str:
    menu = "<nav><a href=/>Home</a> <a href=/about>About</a> <a href=/help>Help</a></nav>"
    return f"<title>{title} | Shop</title>{menu}<main><h1>{title}</h1>{main_part}</main>"


def facts_of(n: int) -> dict[str, str]:
    facts = {
        "Material": ("Oak", "Oak", "Steel")[n % 3],
        "Weight": f"{n + 3} kg",
        "Built": f"19{n:02}",
    }
    return facts | ({"Finish": ("Matte", "Gloss")[n % 2]} if n % 5 == 0 else {})


def block(row: str, facts: dict[str, str]) -> str:
    return "".join(row.format(label=label, value=value) for label, value in facts.items())


def rows_with(part: Callable[[int], str]) -> list[dict[str, Any]]:
    pages = [
        page(words(n, 4), f"{part(n)}<div class=content>{prose(n)}</div>") for n in range(COUNT)
    ]
    return [row for _, rows in TemplateTables().fit(pages).extract(pages) for row in rows]


def labelled(rows: list[dict[str, Any]]) -> list[str]:
    return [name for name in rows[0] if name not in ("page", "title", "text")]


@pytest.mark.parametrize(
    ("box", "row"),
    [
        ("<div>{}</div>", "<div class=row><div>{label}</div><div>{value}</div></div>"),
        ("<div>{}</div>", "<div class=k>{label}</div><div class=v>{value}</div>"),
        ("<ul>{}</ul>", "<li>{label} <b>{value}</b></li>"),
        ("<ul>{}</ul>", "<li>{label} - {value}</li>"),
        ("<ul>{}</ul>", "<li><span>{label}</span> <a href='/t/{value}'>{value}</a></li>"),
        ("<p>{}</p>", "<b>{label}</b> {value}<br>"),
        ("<p>{}</p>", "{label}: {value} | "),
        ("<p>{}</p>", "【{label}】{value}<br>"),
        ("<p>{}</p>", "[{label}] {value}<br>"),
        ("<p>{}</p>", "{label}\u3000{value}<br>"),
        ("<p>{}</p>", "{label}: {value}, "),
        ("<p>{}</p>", "{label}: {value}&nbsp;&nbsp;"),
        ("<div>{}</div>", "<div><label>{label}</label><label>{value}</label></div>"),
        ("<table><tr><th>Field<th>Value{}</table>", "<tr><td>{label}<td>{value}"),
        ("<table><tr><th>Field<th>Value<th>Language{}</table>", "<tr><th>{label}<td>{value}<td>en"),
        ("<pre>{}</pre>", "{label}: {value}\n"),
        ("<div>{}</div>", "<p>📍 {label}: {value}</p>"),
        ("<div>{}</div>", "<ul><li>{label}</li><li>{value}</li></ul>"),
        ("<div>{}</div>", "<div><div class=big>{value}</div><div class=small>{label}</div></div>"),
        ("<table>{}</table>", "<tr><td>{label}</td><td>&nbsp;</td><td>{value}</td></tr>"),
        ("<table>{}</table>", "<tr><th><a href=/{label}>{label}</a></th><td>{value}</td></tr>"),
        ("{}", "<div><label for={label}>{label}</label> <span id={label}>{value}</span></div>"),
        ("<aside class=sidebar>{}</aside>", "<h4>{label}</h4><p>{value}</p>"),
        ("<header>{}</header>", "<div><span class=k>{label}</span> <span>{value}</span></div>"),
    ],
)
def test_a_block_of_facts_gives_its_usual_and_optional_labels(box: str, row: str) -> None:
    rows = rows_with(lambda n: box.format(block(row, facts_of(n))))
    assert sorted(labelled(rows)) == sorted(facts_of(0))
    assert [{c: row[c] for c in facts_of(0) if row[c]} for row in rows] == [
        *map(facts_of, range(COUNT))
    ]


@pytest.mark.parametrize("icon", ["", "<td><img src=dot.gif></td>"])
def test_pages_of_nothing_but_facts_are_items(icon: str) -> None:
    row = f"<tr>{icon}<td>{{label}}</td><td>{{value}}</td></tr>"
    facts = [facts_of(n) | {"Maker": words(-n, 2), "Shelf": f"K{n}"} for n in range(COUNT)]
    pages = [page(words(n, 4), f"<table>{block(row, own)}</table>") for n, own in enumerate(facts)]
    found = TemplateTables().fit(pages).extract(pages)
    assert [[row["Shelf"] for row in rows] for _, rows in found] == [[f["Shelf"]] for f in facts]


def test_names_in_a_ranking_are_no_optional_labels() -> None:
    row = "<li><span>{label}</span> <b>{value}</b></li>"
    names = [f"{a} {b}".title() for a, b in zip(WORDS * 2, WORDS[3:] + WORDS[::-1], strict=False)]
    rows = rows_with(
        lambda n: f"<ul>{block(row, {'Won': str(n), 'Lost': str(2 * n), names[n]: '7'})}</ul>"
    )
    assert labelled(rows) == ["Won", "Lost"]


@pytest.mark.parametrize(
    "junk",
    [
        "<div>Previous post: <a href=/{n}>{words}</a></div>",
        "<div>Page: <a href=?p={n}>{n}</a> <a href=?p=99>99</a></div>",
        "<div><small>No larger picture is available.</small></div><div>{words}</div>",
        "<div>You are here: <a href=/>Home</a> / <a href=/c{n}>{words}</a> / Item {n}</div>",
        "<div><span>on</span> <span class=when>{words}</span></div>",
        "<div class=price-size-small>{words}</div>",
        "<div class=print>From <a href=/{n}>https://shop.example/item/{n}</a></div>",
    ],
)
def test_furniture_gets_no_column(junk: str) -> None:
    rows = rows_with(lambda n: junk.format(n=n, words=words(-n - 1, 3)) + f"<p>Weight: {n} kg</p>")
    assert labelled(rows) == ["Weight"]


def test_a_heading_over_labels_is_no_column() -> None:
    row = "<tr><td class=label>{label}</td><td>{value}</td></tr>"
    rows = rows_with(
        lambda n: f"<table><tr><td colspan=2>General</td></tr>{block(row, facts_of(n))}</table>"
    )
    assert sorted(labelled(rows)) == sorted(facts_of(0))


def test_a_label_with_its_colon_outside_does_not_make_all_bold_text_a_label() -> None:
    row = "<p><b>{label}</b>: {value}</p>"
    rows = rows_with(
        lambda n: block(row, facts_of(n)) + "<p><b>Ann Lee</b> made it.</p>" * (n == 3)
    )
    assert sorted(labelled(rows)) == sorted(facts_of(0))


def test_an_optional_label_that_is_printed_three_times_has_one_column() -> None:
    rows = rows_with(lambda n: f"<ul><li><b>Pages</b>: {n + 100}</li></ul>" * (3 * (n % 4 > 0)))
    assert labelled(rows) == ["Pages"]
    assert [row["Pages"] for row in rows[:3]] == [None, "101", "102"]


def test_twins_are_named_after_their_tables() -> None:
    table = (
        "<table class={0}><tr><td colspan=2>{0}</td></tr><tr><th>Golf</th><td>{1}</td></tr></table>"
    )
    rows = rows_with(lambda n: table.format("Players", n + 20) + table.format("Coaches", n))
    assert (rows[1]["Golf"], rows[1]["Coaches Golf"]) == ("21", "1")


def test_a_standard_name_has_no_numbered_twin() -> None:
    price = "<div class={}><span>Regular price:</span> <span>${}.00</span></div>"
    rows = rows_with(lambda n: price.format("usual", n + 10) + price.format("sale", n + 30))
    assert not [name for name in rows[0] if "(2)" in name]


def bids(n: int) -> list[dict[str, str | None]]:
    return [
        {"Bidder": f"user{n}{at}", "Note": "late" if at == 1 else None, "Lots": str(n + at)}
        for at in range(2)
    ]


def auction(n: int) -> str:
    cells = ("".join(f"<td>{value or ''}</td>" for value in bid.values()) for bid in bids(n))
    table = "<tr><th>Bidder</th><th>Note</th><th>Lots</th></tr><tr>" + "<tr>".join(cells)
    return page(
        words(n, 4), f"<div class=content>{prose(n)}</div><h2>Bids</h2><table>{table}</table>"
    )


def test_a_table_on_an_items_page_keeps_its_rows_together(tmp_path: Path) -> None:
    pages = list(map(auction, range(8)))
    tables = TemplateTables().fit(pages)
    guidenb.save(tables, tmp_path / "model.json")
    found = guidenb.load(tmp_path / "model.json").extract(pages)
    assert [rows[0]["Bids"] for _, rows in found] == list(map(bids, range(8)))
    parquet = pytest.importorskip("pyarrow.parquet")
    (path,) = write_tables(found, tables.columns, tmp_path, "parquet")
    assert '"Bidder": "user00"' in parquet.read_table(path)["Bids"][0].as_py()


def test_split_gives_it_a_file_of_its_own(tmp_path: Path) -> None:
    (pages := tmp_path / "pages").mkdir()
    for n in range(8):
        (pages / f"{n}.html").write_text(auction(n))
    command = ["extract", str(pages), "-o", str(tmp_path / "out")]
    assert CliRunner().invoke(main, [*command, "--split"]).exit_code == 0
    outer, inner = (
        list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
        for path in sorted((tmp_path / "out").iterdir())
    )
    assert "Bids" not in outer[0]
    assert len(inner) == 16
    assert inner[1] == {"page": outer[0]["page"]} | bids(0)[1]
    assert CliRunner().invoke(main, [*command, "--force"]).exit_code == 0
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["template-1.csv"]


def test_lists_that_all_have_one_entry_give_that_entry() -> None:
    entry = (
        "<article><h2><a href=/post/{0}>{1}</a></h2><time>March {2}, 2020</time> by "
        "<a rel=author href=/ann>Ann Lee</a><p>{3}.</p></article>"
    )
    pages = [
        page(f"Tag: {WORDS[n]}", entry.format(n, words(n, 6), n + 1, words(-n - 1, 30)))
        for n in range(8)
    ]
    found = TemplateTables().fit(pages).extract(pages)
    assert [(row["title"], row["link"]) for _, (row,) in found] == [
        (words(n, 6), f"/post/{n}") for n in range(8)
    ]


def thread(n: int, count: int) -> str:
    post = (
        "<div class=post><div class=meta><a class=author href=/u/{0}>user{0}</a> "
        "<time>March {1}, 2020</time></div><div class=message><p>{2}.</p></div></div>"
    )
    posts = "".join(post.format(n + at, at + 1, words((n, at), 40)) for at in range(1, count + 1))
    return page(words(n, 5), f"<div class=topic>{posts}</div>")


def test_a_thread_with_no_replies_is_in_the_table_of_threads() -> None:
    pages = [thread(n, 4) for n in range(8)]
    lone = thread(9, 1).replace("class=post", "class=first")
    (table, _), (own, (row,)) = TemplateTables().fit(pages).extract([pages[0], lone])
    assert own == table
    assert words((9, 1), 40) in row["text"]


def two_lists(n: int) -> str:
    cards = "".join(
        f"<div class=card><h2><a href=/i/{n}{at}>{words((n, at), 4)}</a></h2>"
        f"<b>${n}{at}.50</b></div>"
        for at in range(1, 9)
    )
    shops = "".join(
        f"<li class=shop><a href=/s/{n}{at}>Shop {WORDS[at]}{n}</a> <i>{n}{at} km</i></li>"
        for at in range(4)
    )
    return page(words(n, 2), f"<div class=results>{cards}</div><ul class=shops>{shops}</ul>")


def test_teach_changes_which_entries_are_rows() -> None:
    pages = list(map(two_lists, range(1, 7)))
    tables = TemplateTables().fit(pages)
    assert len(tables.extract(pages)[0][1]) == 8
    tables.teach(pages, [{"shop": "Shop birch1", "away": "11 km"}, *[None] * 5], rows=True)
    _, rows = tables.extract(pages)[1]
    assert [(row["shop"], row["away"]) for row in rows] == [
        (f"Shop {WORDS[at]}2", f"2{at} km") for at in range(4)
    ]


def test_rows_cannot_be_taught_by_a_value_of_the_page() -> None:
    pages = [page(words(n, 4), prose(n)) for n in range(4)]
    extractor = TemplateExtractor().fit(pages)
    before = extractor.describe()
    with pytest.raises(ValueError, match="like entries"):
        extractor.teach(pages, [{"name": words(0, 4)}, None, None, None], rows=True)
    assert extractor.describe() == before


def test_rows_cannot_be_taught_by_a_menu_link() -> None:
    pages = list(map(two_lists, range(1, 5)))
    with pytest.raises(ValueError, match="like entries"):
        TemplateExtractor().fit(pages).teach(pages[:1], [{"away": "Home"}], rows=True)


def entries_of(n: int, count: int) -> list[dict[str, str]]:
    return [
        {
            "title": f"{words((n, at), 4)} {n}{at}",
            "link": f"/item/{n}-{at}",
            "date": f"20{10 + n}-03-{10 + at}",
            "text": f"{words((at, n, 1), 25)}.",
        }
        for at in range(count)
    ]


@pytest.mark.parametrize(
    "entry",
    [
        "<a class=card href={link}><h3>{title}</h3><time>{date}</time><p>{text}</p></a>",
        "{date} <a href={link}>{title}</a><br>",
        "<div class=post><h2>{title}</h2><p>{text} <a href={link}>Learn more</a></p></div>",
    ],
)
def test_a_list_gives_each_entry_its_own_values(entry: str) -> None:
    lists = [entries_of(n, 4 + n) for n in range(6)]
    pages = [
        page(words(n, 2), f"<div>{''.join(entry.format(**one) for one in own)}</div>")
        for n, own in enumerate(lists)
    ]
    columns = [name for name in lists[0][0] if f"{{{name}}}" in entry]
    found = TemplateExtractor().fit(pages).extract_records(pages)
    assert [[[row[c] for c in columns] for row in rows] for rows in found] == [
        [[one[c] for c in columns] for one in own] for own in lists
    ]


def test_a_row_of_labelled_cells_is_no_header() -> None:
    table = "<table><tr><td>Width: {0} cm<td>Depth: {1} cm<tr><td>Legs: {0}<td>Doors: {1}</table>"
    rows = rows_with(lambda n: table.format(n, 2 * n + 1))
    assert [rows[3][name] for name in labelled(rows)] == ["3 cm", "7 cm", "3", "7"]


def test_a_lists_rows_do_not_repeat_its_side_bar() -> None:
    entry = "<div class=post><h2><a href={link}>{title}</a></h2><p>{text}</p></div>"
    pages = [
        page(words(n, 2), "".join(entry.format(**one) for one in entries_of(n, 5)))
        + f"<aside><dl><dt>Tip of the day</dt><dd>{words(-n - 1, 4)}</dd></dl></aside>"
        for n in range(6)
    ]
    (columns,) = TemplateTables().fit(pages).columns.values()
    assert columns == ["page", "title", "text", "link", "page title"]


@pytest.mark.parametrize(
    ("labels", "price"), [(["Rent price"], 103.0), (["Trade price", "Club price"], None)]
)
def test_only_a_lone_price_label_fills_a_missing_price(labels: list[str], price: Any) -> None:
    row = "<dt>{label}</dt><dd>€{value}</dd>"
    sheets = [
        sheet_of(*open_page(f"<dl>{block(row, dict.fromkeys(labels, str(100 + n)))}</dl>"))
        for n in range(4)
    ]
    fields = {n: Field("text", [Route(Place(n, "beside", "dt", reach=2))], 1.0) for n in labels}
    standard, others = settle_labels(Survey(sheets), {}, fields)
    assert list(others) == labels
    assert {name: field.value(sheets[3]) for name, field in standard.items()} == (
        {"price": price, "currency": "EUR"} if price else {}
    )


def rows_of(pages: list[str]) -> list[dict[str, Any]]:
    return [row for _, rows in TemplateTables().fit(pages).extract(pages) for row in rows]


@pytest.mark.parametrize(
    "part",
    [
        "<table><tr><th>Chapter {part}</th><td><a href=/>Home</a></td></tr></table>",
        "<h2>Recently viewed</h2><p><a href=/{n}>{words}</a></p>",
        "<p><label>View as:</label> {view}</p>",
        "<a href=/next><img src=next.png alt=Next></a>",
    ],
)
def test_navigation_gets_no_column(part):
    views = "<b>Grid</b> <a href=?as=list>List</a>", "<a href=?as=grid>Grid</a> <b>List</b>"
    rows = rows_with(
        lambda n: part.format(n=n, part=WORDS[n // 2], words=words(-n, 5), view=views[n % 2])
    )
    assert labelled(rows) == []


def test_the_terms_that_a_manual_defines_get_no_columns():
    def manual(n: int) -> str:
        terms = {
            f"--{WORDS[n // 2]}-{WORDS[k]}": words((n, k), 5 if k < 2 else 30) for k in range(9)
        }
        entries = block("<dt>{label}</dt><dd><p>{value}.</p></dd>", terms)
        return page(words(n, 4), f"<div class=content>{prose(n)}<dl>{entries}</dl></div>")

    rows = rows_of(list(map(manual, range(COUNT))))
    assert labelled(rows) == []
    assert all(words((n, 0), 5) in row["text"] for n, row in enumerate(rows))


def test_the_tags_in_an_entrys_footer_are_a_list():
    def post(n: int) -> str:
        tags = " ".join(f"<a rel=tag href=/tag/{tag}>{tag}</a>" for tag in WORDS[n : n + 2])
        return page(words(n, 4), f"<div class=content>{prose(n)}</div><footer>{tags}</footer>")

    assert [row["tags"] for row in rows_of(list(map(post, range(8))))][3] == WORDS[3:5]


def test_a_products_text_is_its_description_without_the_heading():
    def product(n: int) -> str:
        return page(
            words(n, 4),
            f"<p class=price_color>${n + 3}.50</p>"
            f"<div class=short-description>{words(-n, 12)}.</div>"
            "<button>Add to cart</button><div class='tabs menu'><div id=tab-description>"
            f"<h2>Description</h2><p>{words((n, 1), 25)}.</p></div></div>",
        )

    rows = rows_of(list(map(product, range(COUNT))))
    assert [row["text"] for row in rows] == [f"{words((n, 1), 25)}." for n in range(COUNT)]
    assert "color" not in rows[0]


def test_a_mark_ends_a_text_though_it_is_in_a_part_that_is_left_out():
    sheet = sheet_of(*open_page("<main><p>One</p><div class=head><h2>More</h2></div><p>Two</p>"))
    route = Route(Place(selector="main"), "paragraphs", None, less=".head", until="More")
    assert Field("lines", [route], 1.0).value(sheet) == "One"


@pytest.mark.parametrize(
    "entry",
    [
        "<a class=row href=/{n}><time>0{k}-1{k}</time><div>{title}</div></a>",
        "<article><header><h1><a href=/{n}>{title}</a></h1></header>"
        "<div class=summary><p>{text}.</p><p><a href=/{n}>Read more</a></p></div></article>",
    ],
)
def test_a_lists_titles_are_its_entries_linked_words(entry):
    def listing(p: int) -> str:
        entries = (
            entry.format(n=n, k=n % 6 + 1, title=words(n, 6), text=words(-n, 50))
            for n in range(6 * p, 6 * p + 6)
        )
        return f"<title>Blog</title><main><div class=entries>{''.join(entries)}</div></main>"

    rows = rows_of(list(map(listing, range(5))))
    assert [row["title"] for row in rows] == [words(n, 6) for n in range(30)]


def test_a_model_whose_row_kind_lacks_a_key_is_named_as_damaged(tmp_path):
    pages = [page(words(n, 4), prose(n)) for n in range(4)]
    guidenb.save(TemplateTables().fit(pages), path := tmp_path / "model.json")
    path.write_text(path.read_text("utf-8").replace('"menu"', '"other"'), "utf-8")
    with pytest.raises(ValueError, match=r"is damaged.*'other'"):
        guidenb.load(path)


@pytest.mark.parametrize("is_taught", [False, True])
def test_an_opening_post_in_its_own_markup_is_a_threads_first_row(is_taught):
    def posts(n: int) -> list[dict[str, str]]:
        return [
            {"author": words((n, k), 2), "text": f"{words((n, k, 1), 20 + 9 * k)}."}
            for k in range(4 + n % 6)
        ]

    def thread(n: int) -> str:
        first, *replies = posts(n)
        opening = (
            "<div class=topic><p class=byline>Posted by <a class=author href=/u>{author}</a> on "
            "<time>2020-02-{day}</time></p><div class=body><p>{text}</p></div></div>"
        )
        reply = (
            "<li class=post><div class=who><a href=/u>{author}</a> <time>2020-03-{day}</time></div>"
            "<div class=message><p>{text}</p></div><a href=#reply>Reply</a></li>"
        )
        rest = "".join(reply.format(day=10 + k, **post) for k, post in enumerate(replies))
        return page(words(n, 5), f"{opening.format(day=10 + n, **first)}<ol>{rest}</ol>")

    pages = list(map(thread, range(10)))
    model = TemplateExtractor().fit(pages, [posts(0)[0], *[None] * 9] if is_taught else None)
    for n, rows in enumerate(model.extract_records(pages)):
        assert [{name: row[name] for name in ("author", "text")} for row in rows] == posts(n)


def test_an_empty_category_is_of_its_template_though_the_menu_names_it():
    names = [words(n, 2) for n in range(6)]
    menu = "".join(f"<a href=/c/{n}>{name}</a>" for n, name in enumerate(names))

    def category(n: int) -> str:
        cards = "".join(
            f"<li class=card><a href=/{n}/{k}>{words((n, k), 4)}</a> <b>${k + 2}.00</b></li>"
            for k in range(0 if n == 5 else 6)
        )
        return f"<nav>{menu}</nav><div class=top><h1>{names[n]}</h1></div><ul>{cards}</ul>"

    model = TemplateExtractor().fit(list(map(category, range(5))))
    assert model.extract_records([category(5)]) == [[]]  # A warning would fail the test.


def test_a_name_stands_in_for_a_missing_title_and_optional_labels_go_last():
    def record(n: int) -> str:
        facts = dict(reversed(facts_of(n).items())) | {"Name": words(n, 3)}
        return page("Museums", f"<table>{block('<tr><th>{label}<td>{value}', facts)}</table>")

    rows = rows_of(list(map(record, range(COUNT))))
    assert [row["title"] for row in rows] == [words(n, 3) for n in range(COUNT)]
    assert labelled(rows) == ["Built", "Weight", "Material", "Name", "Finish"]


def test_an_article_in_the_frame_of_a_list_is_not_called_an_empty_list():
    def listing(n: int) -> str:
        entry = "<li class=entry><a href=/{}>{}</a> <time>2020-03-1{}</time></li>"
        entries = "".join(entry.format(k, words((n, k), 6), k) for k in range(9))
        return page(words(n, 3), f"<ul>{entries}</ul>")

    model = TemplateTables().fit(list(map(listing, range(6))))
    ((table, rows),) = model.extract([page("About us", prose(0))])
    assert (table, [row["title"] for row in rows]) == ("items", ["About us"])


def test_the_name_in_a_sites_footer_is_no_author():
    footer = "<div id=footer><p class=author>By <a rel=author href=/x>Ann Lee</a></p></div>"
    pages = [page(words(n, 4), prose(n)) + footer for n in range(6)]
    survey = Survey([sheet_of(*open_page(one)) for one in pages])
    guesses = {sheet: Example(("Ann Lee",), {"annlee": 0.9}) for sheet in survey.sheets}
    assert standard_fields(survey, {"author": guesses}) == {}


def registry(n: int, headers: list[str]) -> str:
    cells = "<tr><td><a href=/{0}>{1}</a>" + "<td>{2}" * (len(headers) - 1)
    rows = "".join(cells.format(k, words((n, k), 3), words((k, n), 2)) for k in range(12))
    head = "".join(f"<th>{header}" for header in headers)
    return page(words(n, 3), f"<table class=data><thead><tr>{head}<tbody>{rows}</table>")


def test_pages_that_share_only_a_frame_get_a_table_for_each_set_of_headers():
    kinds = [["Domain", "Type", "Sponsor"], ["Draft", "Version", "State"], ["Port", "Service"]]
    pages = [registry(n, kinds[at]) for n, at in enumerate([0, 0, 0, 1, 1, 2])]
    model = TemplateTables().fit(pages)
    later = [registry(9, [*kinds[1], "Area"]), registry(10, ["Code", "Meaning", "Since"])]
    found = model.extract([*pages, *later])
    tables = [table.removeprefix("template-") for table, _ in found]
    assert tables == ["1", "1", "1", "2", "2", "3", "2", "lists"]
    assert all(len(rows) == 12 for _, rows in found)
    for (_, rows), own in zip([found[0], found[3], found[5]], kinds, strict=True):
        assert {header for headers in kinds for header in headers if header in rows[0]} <= {*own}
        assert all(row[own[1]] for row in rows)


def test_a_table_of_other_headers_is_another_template():
    model = TemplateExtractor().fit([registry(n, ["Domain", "Type", "Sponsor"]) for n in range(3)])
    others = [["Domain", "Kind", "Sponsor"], ["Draft", "Version", "State"]]
    assert model.matches([registry(5, headers) for headers in others]).tolist() == [True, False]


@pytest.mark.parametrize(
    "entry", ["<dl><dt>{0}<dd>{1}</dl>", "<p><b>{0}:</b> {1}", "<h2>{0}:</h2><a href=/x>{1}</a>"]
)
def test_the_terms_of_a_manual_get_no_columns(entry):
    def chapter(n: int) -> str:
        terms = [f"{WORDS[n // 2]} {word}" for word in WORDS[:4]] * (n < 6)
        entries = "".join(entry.format(term, words((n, term), 4)) for term in terms)
        facts = f"<tr><th>Since<td>{n}.0" + "<tr><th>Status<td>Draft" * (n in (3, 7))
        body = f"<div class=text>{prose(n)}</div><div>{entries}</div>"
        return page(words(n, 4), f"<table>{facts}</table>{body}")

    assert labelled(rows_of(list(map(chapter, range(COUNT))))) == ["Since", "Status"]


def test_a_late_label_does_not_put_its_text_in_a_typed_column():
    def record(n: int, more: str = "") -> str:
        rows = block("<tr><th>{label}<td>{value}", facts_of(n))
        return page(words(n, 3), f"<table>{rows}{more}</table>")

    model = TemplateExtractor().fit(list(map(record, range(COUNT))))
    (row,) = model.extract([record(20, "<tr><th>date<td>unknown")])
    assert (row.get("date"), row["date (as printed)"]) == (None, "unknown")


@pytest.mark.parametrize(
    ("box", "row"),
    [
        ("<table>{}</table>", "<tr><th><img src=a.gif alt={label}></th><td>{value}</td></tr>"),
        ("<table>{}</table>", "<tr><td><img src=a.gif alt={label}></td><td>{value}</td></tr>"),
        ("<dl>{}</dl>", "<dt><img src=a.gif alt={label}><dd>{value}"),
        ("<ul>{}</ul>", "<li><img src=a.gif alt={label}> {value}"),
        ("{}", "<h3><button aria-expanded=false>{label}</button></h3><div hidden>{value}</div>"),
    ],
)
def test_a_picture_or_a_button_is_a_label(box: str, row: str) -> None:
    usual = ["Material", "Weight", "Built"]
    rows = rows_with(lambda n: box.format(block(row, {c: facts_of(n)[c] for c in usual})))
    assert labelled(rows) == usual
    assert all(row[c] == facts_of(n)[c] for n, row in enumerate(rows) for c in usual)


def test_a_bullet_is_no_label() -> None:
    row = "<li><img src=a.gif alt=Arrow> {value}"
    assert labelled(rows_with(lambda n: f"<ul>{block(row, facts_of(n))}</ul>")) == []


@pytest.mark.parametrize(
    "tab", ["<li><a href=#tab-{0}>{1}</a>", "<button role=tab aria-controls=tab-{0}>{1}</button>"]
)
def test_a_tab_labels_its_panel_wherever_that_stands(tab: str) -> None:
    def texts(n: int) -> dict[str, str]:
        return {name: words((n, name), 9) for name in ["Care", "Delivery", "Origin"][n % 4 == 0 :]}

    def tabs(n: int) -> str:
        names = "".join(tab.format(at, name) for at, name in enumerate(texts(n)))
        panels = (f"<div id=tab-{at}>{text}</div>" for at, text in enumerate(texts(n).values()))
        return f"<div><ul>{names}</ul><div>{''.join(panels)}</div></div>"

    rows = rows_with(tabs)
    assert [{c: row[c] for c in labelled(rows) if row[c]} for row in rows] == [
        *map(texts, range(COUNT))
    ]


def test_another_type_in_the_same_frame_is_told_by_its_markup() -> None:
    def article(n: int, byline: bool = True) -> str:
        date = f"<p class=meta><time class=day>2020-03-1{n}</time></p>" * byline
        return page(words(n, 4), f"{date}<div class=text>{prose(n)}</div>")

    tools = "<form class=filter><p class=hint>Show</p></form><hr class=rule>"
    other = page("Recent changes", f"{tools}<div class=text>{prose(9)}</div>")
    model = TemplateExtractor().fit(list(map(article, range(6))))
    assert model.matches([article(7), article(8, False), other]).tolist() == [True, True, False]


def test_another_type_that_fills_every_field_is_told_by_its_labels_and_markup() -> None:
    def item(n: int, labels: str = "Maker Colour Finish", prefix: str = "") -> str:
        facts = "".join(f"<p>{label}: {words(n + len(label), 2)}</p>" for label in labels.split())
        box = f"<div class={prefix}facts>{facts}</div><hr class={prefix}rule>"
        return page(words(n, 4), f"{box}<div><p class=lead>{prose(n)}</p></div>")

    examples = [{"title": words(0, 4)}, *[None] * 5]
    model = TemplateExtractor().fit(list(map(item, range(6))), examples)
    shorter, redesigned = item(7, "Maker"), item(8, "Maker Colour", "new-")
    other = item(9, "Maker", "log-")
    assert model.matches([shorter, redesigned, other]).tolist() == [True, True, False]


@pytest.mark.parametrize("key", ["groups_", "row_kinds_", "renamed_"])
def test_a_model_that_lacks_an_attribute_is_named_as_damaged(tmp_path, key):
    pages = [page(words(n, 4), prose(n)) for n in range(4)]
    guidenb.save(TemplateTables().fit(pages), path := tmp_path / "model.json")
    stored = json.loads(path.read_text("utf-8"))
    del stored["model"]["state"][key]
    path.write_text(json.dumps(stored), "utf-8")
    with pytest.raises(ValueError, match=rf"is damaged.*{key} is missing"):
        guidenb.load(path)


@pytest.mark.parametrize(
    "title",
    [
        "<a href=/post/{0}><h2>{1}</h2></a>",
        "<div class=entry-title><a href=/post/{0}>{1}</a></div>",
        "<p><a class=title href=/post/{0}>{1}</a></p>",
    ],
)
def test_the_one_entry_of_a_list_needs_no_heading(title):
    entry = f"<article>{title}<time>March {{2}}, 2020</time><p>{{3}}.</p></article>"
    pages = [
        page(f"Tag: {WORDS[n]}", entry.format(n, words(n, 6), n + 1, words(-n - 1, 30)))
        for n in range(8)
    ]
    found = [(row["title"], row["link"]) for row in rows_of(pages)]
    assert found == [(words(n, 6), f"/post/{n}") for n in range(8)]


def test_two_versions_of_a_text_do_not_make_its_terms_usual():
    def version(n: int) -> str:
        terms = "".join(f"<p><b>{term}:</b> {words((n, term), 15)}" for term in WORDS[:6])
        return page(words(n, 4), f"<div class=text>{prose(n)}{terms}{prose(n + 2)}</div>")

    assert (
        labelled(
            TemplateExtractor(pieces=False).fit([version(0), version(1)]).extract([version(0)])
        )
        == []
    )


def test_a_description_that_most_pages_copy_from_the_summary_is_kept():
    def description(n):
        return words(n + 70, 90) if n % 10 in (4, 7, 9) else words(n + 40, 8)

    def product(n):
        summary = f"<div class=short-description><h3>Overview</h3>{words(n + 40, 8)}</div>"
        facts = f"<table>{block('<tr><th>{label}<td>{value}', facts_of(n))}</table>"
        more = f"<div class=more><h3>Product description</h3><div>{description(n)}</div></div>"
        offer = f"<p class=price>${n + 5}.00</p><button>Add to cart</button>"
        return page(words(n, 4), f"<div>{summary}{offer}</div><div>{facts}{more}</div>")

    pages = [product(n) for n in range(30)]
    found = TemplateExtractor().fit(pages).extract(pages)
    assert all(description(n) in row.values() for n, row in enumerate(found))


def test_a_printed_address_is_no_link_though_some_guesses_say_so():
    guesses = {}
    for n in range(COUNT):
        cited = f"https://example.org/{n}" * (n % 4 == 0)
        body = f"<a href=/tag>Tag</a> <a href='{cited or '/more'}'>{cited or 'More'}</a>"
        html = page(words(n, 4), f"<p>{body}</p><a class=own href=/post/{n}>Link</a>")
        link = cited or f"/post/{n}"
        guesses[sheet_of(*open_page(html))] = Example((link,), {letters(link): 0.95})
    field = standard_fields(Survey(list(guesses)), {"link": guesses})["link"]
    assert [field.value(sheet) for sheet in guesses] == [f"/post/{n}" for n in range(COUNT)]
