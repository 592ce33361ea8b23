"""From a mixed folder to one table a template."""

import csv
import json
import os
import pickle
from pathlib import Path

import made_up
import pandas as pd
import pytest
from click.testing import CliRunner

from guidenb.cli import main
from guidenb.datasets import make_auction_pages, make_bot_check, make_no_such_item, write_pages
from guidenb.extract.tables import TemplateTables
from guidenb.inspection.fields import field_drift

PAGES = make_auction_pages("gavelpost", n_listings=2, n_details=12)
DETAILS = [page for page in PAGES if page.label == "detail"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_pages(PAGES, "pages")


def run(*arguments, source="pages"):
    return CliRunner().invoke(main, ["extract", source, "-o", "out", *arguments])


def column(template, name):
    with Path(f"out/template-{template}.csv").open(encoding="utf-8", newline="") as file:
        return [row[name] for row in csv.DictReader(file)]


def test_a_pipe_is_refused_since_it_cannot_be_read_twice():
    os.mkfifo("piped.html")
    result = run(source="piped.html")
    assert result.exit_code == 2 and "piped.html is a pipe" in result.output


def test_each_page_goes_to_its_template():
    pages = make_auction_pages(n_listings=2, n_details=10)
    model = pickle.loads(pickle.dumps(TemplateTables().fit(iter(pages))))
    found = model.extract([*pages, make_bot_check(), make_no_such_item()])
    assert found[-2:] == [(None, [])] * 2
    kinds = {(p.site, p.label, name) for p, (name, _) in zip(pages, found, strict=False)}
    assert len(kinds) == len(model.columns) == 6
    for page, (name, rows) in zip(pages, found, strict=False):
        assert len(rows) == (len(page.rows) or 1)
        assert list(rows[0]) == model.columns[name]


def test_drift_goes_template_by_template():
    model = TemplateTables().fit(PAGES)
    assert not field_drift(model, PAGES).drifted
    report = field_drift(model, make_auction_pages("gavelpost", redesigned=True))
    fallen = [name for name, fill in report.fields.items() if fill.fell]
    assert {"template-1: price", "template-1: Current bid"} <= set(fallen)
    assert all(name.endswith(("price", "currency", "Current bid")) for name in fallen)


def test_one_table_a_template_and_bad_pages_are_reported():
    Path("pages/logo.html").write_bytes(b"\x89PNG")
    write_pages([make_bot_check()], "pages")
    result = run()
    assert result.exit_code == 1
    assert result.stderr.count("logo.html") == 1
    assert "gavelpost-check.html: it is a bot check" in result.stderr
    prices = [page.fields["price"] for page in DETAILS]
    assert column(1, "Current bid") == column(2, "Current bid") == prices
    assert column(2, "link")[0] == "/item/1000001"


def test_an_earlier_run_is_kept_unless_forced():
    assert run().exit_code == 0
    Path("out/template-1.csv").write_text("edited")
    assert "--force" in run().stderr
    assert Path("out/template-1.csv").read_text() == "edited"
    assert run("--force").exit_code == 0
    assert len(column(1, "title")) == 12


def test_a_saved_model_gives_the_same_rows_as_json_lines():
    assert 'text beside "Seller"' in run("--save", "model.json", "--patterns").stdout
    assert run("--model", "model.json", "--format", "jsonl").exit_code == 0
    lines = Path("out/template-1.jsonl").read_text(encoding="utf-8").splitlines()
    assert [json.loads(line)["Seller"] for line in lines] == column(1, "Seller")


def test_examples_on_the_command_line_find_their_page():
    fields = DETAILS[5].fields
    assert run("-e", f"name={fields['title']}", "-e", f"bid={fields['price']}").exit_code == 0
    assert column(1, "name") == [page.fields["title"] for page in DETAILS]


def test_examples_in_a_file(files):
    examples = {str(files[1]): {"who": DETAILS[0].fields["seller"], "number": 1000001}}
    Path("examples.json").write_text(json.dumps(examples), encoding="utf-8-sig")
    assert run("--examples", "examples.json").exit_code == 0
    assert column(1, "number") == [page.fields["number"] for page in DETAILS]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("{", "is not JSON"),
        ("[]", "under its name"),
        ('{"x.html": {"a": "b"}}', "'x.html' is neither"),
    ],
)
def test_a_bad_examples_file_is_refused(content, message):
    Path("examples.json").write_text(content)
    result = run("--examples", "examples.json")
    assert (result.exit_code, message in result.stderr) == (2, True)
    assert not Path("out").exists()


def test_an_example_on_no_page_is_refused():
    result = run("-e", "title=Zeppelin anchor")
    assert (result.exit_code, "nearest text" in result.stderr) == (2, True)


def test_a_formula_stays_text():
    for n in range(3):
        Path(f"odd/{n}.html").parent.mkdir(exist_ok=True)
        Path(f"odd/{n}.html").write_text(f"<h1>T{n}</h1><dl><dt>page</dt><dd>={n}+1</dd></dl>")
    assert run(source="odd").exit_code == 0
    assert column(1, "page (field)") == ["'=0+1", "'=1+1", "'=2+1"]


def printed(*arguments):
    result = CliRunner().invoke(main, ["extract", *map(str, arguments)])
    return [json.loads(line) for line in result.stdout.splitlines()], result.stderr


def test_one_page_is_printed_and_summed_up(files):
    (row,), said = printed(files[1])
    assert row["title"] == DETAILS[0].fields["title"]
    assert said.startswith("items: 1 row from 1 page: title, price")


def test_join_gives_one_row_an_item():
    Path("shop/item").mkdir(parents=True)
    for n in range(6):
        Path(f"shop/item/{n}.html").write_text(made_up.product(n), "utf-8")
        Path(f"shop/all{n % 2}.html").write_text(made_up.listing(range(n % 2, 6, 2)), "utf-8")
    rows, _ = printed("shop", "--join")
    assert [(row["sku"], row["image"]) for row in rows] == [
        (f"K-{n}07", f"/i/{n}.jpg") for n in range(6)
    ]


@pytest.mark.parametrize("form", ["xlsx", "parquet"])
def test_binary_formats_need_a_folder(form):
    assert "needs a folder" in printed("pages", "--format", form)[1]
    assert run("--format", form).exit_code == 0
    assert len(getattr(pd, f"read_{form.replace('xlsx', 'excel')}")(f"out/template-1.{form}")) == 12


def test_a_saved_model_is_repaired(files):
    run("--save", "model.json")
    repairs = ["--drop", "currency", "--rename", "Seller=who", "--css", "head=h1"]
    repairs += ["-e", f"number={DETAILS[0].fields['number']}", "--table", "template-1"]
    assert CliRunner().invoke(main, ["repair", "model.json", "pages", *repairs]).exit_code == 0
    ((row,), _), true = printed(files[2], "--model", "model.json"), DETAILS[1].fields
    assert "currency" not in row
    assert [row[n] for n in ("who", "head", "number")] == [
        true[n] for n in ("seller", "title", "number")
    ]
