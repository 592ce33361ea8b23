import csv
import io
import json
import os
import shutil
import subprocess
import sys
from contextlib import suppress

import pytest
from click.testing import CliRunner

from guidenb import save
from guidenb.cli import main
from guidenb.datasets import make_auction_pages, serve_pages, write_pages


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(autouse=True)
def folder(auction, auction_classifier, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_pages(auction[0], "pages")
    save(auction_classifier, "model.json")
    return tmp_path


def test_train_then_predict():
    assert run("train", "pages", "-o", "new.json").exit_code == 0
    result = run("predict", "new.json", "pages")
    rows = list(csv.DictReader(io.StringIO(result.stdout)))
    assert (result.exit_code, result.stderr, len(rows)) == (0, "", 70)
    assert all(row["label"] == row["source"].split("/")[1] for row in rows)
    assert min(float(row["confidence"]) for row in rows) > 0.7
    lines = run("predict", "new.json", "pages", "--format", "jsonl", "-j", 2).stdout.splitlines()
    assert [json.loads(line)["label"] for line in lines] == [row["label"] for row in rows]


def test_train_from_urls(folder):
    with serve_pages(make_auction_pages("gavelpost", n_listings=2, n_details=2)) as pages:
        rows = [f"{page.url},{page.label}" for page in pages]
        (folder / "urls.csv").write_text("\n".join(["url,class", f"{pages[0].url}/gone,x", *rows]))
        result = run("train", "urls.csv", "-o", "new.json")
    assert result.exit_code == 1
    assert "404" in result.stderr
    assert "(2 detail, 2 listing)" in result.stderr


@pytest.mark.parametrize(
    ("command", "done"),
    [
        ("train pages -o new.json", "70 pages"),
        ("evaluate pages", "1.000 (70 pages"),
        ("predict model.json pages", "listing,"),
        ("explain model.json pages", "listing, not detail"),
        ("drift model.json pages", "No drift"),
    ],
)
def test_a_bad_page_is_reported_and_the_rest_go_on(folder, command, done):
    (folder / "pages/detail/bad.html").write_bytes(b"%PDF-1.7")
    result = run(*command.split())
    assert result.exit_code == 1
    assert result.stderr.count("bad.html: it is a PDF") == 1
    assert done in result.output


def test_evaluate_lists_wrong_pages(folder):
    next((folder / "pages/listing").iterdir()).rename(folder / "pages/detail/stray.html")
    assert "stray.html: detail, answered listing" in run("evaluate", "pages").stdout


def test_evaluate_by_site(folder):
    lines = ["file,label,url"]
    for n, page in enumerate(make_auction_pages(n_details=4)):
        (folder / f"{n}.html").write_bytes(page.html)
        lines.append(f"{n}.html,{page.label},{page.url}")
    (folder / "labels.csv").write_text("\n".join(lines))
    assert (
        "accuracy 0.000 (21 pages, 3 folds by site)"
        in run("evaluate", "labels.csv", "--by-site").stdout
    )


def test_drift_exit_status():
    write_pages(make_auction_pages("gavelpost", redesigned=True), "redesigned")
    assert run("drift", "model.json", "pages").exit_code == 0
    result = run("drift", "model.json", "redesigned")
    assert result.exit_code == 1
    assert "Current bid" in result.stdout


def test_terms_of_a_plain_pipeline(auction_pipeline, folder):
    save(auction_pipeline, "plain.json")
    assert "Seller" in run("terms", "plain.json", "--plot", "terms.png").stdout
    assert (folder / "terms.png").read_bytes().startswith(b"\x89PNG")
    assert "universal" in run("terms", "plain.json", "--why", "Current bid:").stdout
    assert "detail,1.0" in run("predict", "plain.json", "pages").stdout


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("predict nothing.json pages", "nothing.json"),
        ("predict pages model.json", "model file first"),
        ("predict model.json nowhere", "no file or folder nowhere"),
        ("predict model.json empty", "Found no pages"),
        ("predict model.json pages --encoding klingon", "klingon"),
        ("train pages/detail -o new.json", "sub-folder"),
        ("train pages -o nowhere/new.json", "no folder"),
        ("evaluate pages --by-site", "no URL"),
    ],
)
def test_mistakes_get_a_message(folder, command, message):
    (folder / "empty").mkdir()
    result = run(*command.split())
    assert result.exit_code == 2
    assert message in result.stderr


def test_a_closed_pipe_is_quiet():
    command = [sys.executable, "-m", "guidenb", "predict", "model.json", "pages"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "guidenb", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "workbench" in result.stdout
    assert not {"numpy", "turbohtml", "rich", "urllib3"} & set(result.stderr.split())


@pytest.mark.parametrize("words", [["segment"], ["extract"], ["reflow"], ["clip", "--main"]])
def test_commands_on_one_page_do_not_wait_for_scikit_learn(folder, words):
    page = next(folder.glob("pages/*/*.html"))
    command = [sys.executable, "-X", "importtime", "-m", "guidenb", *words, page]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert not {"sklearn", "scipy"} & set(result.stderr.split())


def test_train_replaces_a_model_but_not_a_page(folder):
    page = next(folder.glob("pages/*/*.html"))
    before = page.read_bytes()
    result = run("train", "pages", "-o", page)
    assert (result.exit_code, page.read_bytes()) == (2, before)
    assert "not a model" in result.stderr
    assert run("train", "pages", "-o", "model.json").exit_code == 0


def test_slips_are_named_before_any_output():
    result = run("predict", "model.json", "pages", "-j", 0)
    assert (result.stdout, result.exit_code) == ("", 2)
    assert "1 or more" in result.stderr
    assert "no model file gone.json" in run("predict", "gone.json", "pages").stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_on_a_terminal_bars_and_messages_keep_apart(folder):
    def shown(*arguments):
        screen, terminal = os.openpty()
        command, env = (
            [sys.executable, "-m", "guidenb", *arguments],
            {**os.environ, "TERM": "xterm"},
        )
        with subprocess.Popen(command, stdout=terminal, stderr=terminal, env=env):
            os.close(terminal)
            text = b""
            with suppress(OSError):  # Linux ends a pseudo-terminal with EIO.
                while part := os.read(screen, 4096):
                    text += part
        os.close(screen)
        return text

    (folder / "pages/detail/bad.html.gz").write_bytes(b"\x1f\x8b cut")
    training = shown("train", "pages", "-o", "new.json")
    assert b"Learning" in training
    assert b"\x1b[2KSkipped" in training  # The bar's line is erased first.
    assert b"\x1b" not in shown("predict", "model.json", "pages")


@pytest.mark.parametrize("command", ["train labels.csv -o new.json", "evaluate labels.csv"])
def test_rows_with_no_label_are_no_failure(folder, command):
    (folder / "pages/odd\none.html").write_text("<form><input></form>")
    assert run("cluster", "pages").exit_code == 0
    with (folder / "labels.csv").open("a") as file:
        file.write("gone.html,,\n,,not fetched\n")
    result = run(*command.split())
    assert (result.exit_code, "70 pages" in result.output) == (0, True)
    assert "left out: 3." in result.stderr


@pytest.mark.parametrize("form", ["zip", "gztar"])
def test_training_from_an_archive(form):
    archive = shutil.make_archive("site", form, ".", "pages")
    result = run("train", archive, "-o", "new.json")
    assert (result.exit_code, "(60 detail, 10 listing)" in result.stderr) == (0, True)
    rows = list(csv.DictReader(io.StringIO(run("predict", "new.json", archive).stdout)))
    assert len(rows) == 70
    assert all(row["source"].startswith(f"{archive}/pages/{row['label']}/") for row in rows)


@pytest.mark.parametrize("command", ["predict model.json {}", "predict {} pages", "cluster {}"])
def test_a_url_in_place_of_a_file_is_named_without_its_password(command):
    result = run(*command.format("https://ann:s3cret@shop.example/").split())
    assert (result.exit_code, "https://shop.example/" in result.stderr) == (2, True)


@pytest.mark.parametrize("name", ["terms.png", "terms.svg", "terms.pdf"])
def test_a_plot_replaces_only_a_plot(folder, name):
    (folder / name).write_text("My notes")
    assert run("terms", "model.json", "--plot", name).exit_code == 2
    assert (folder / name).read_text() == "My notes"
    (folder / name).unlink()
    assert [run("terms", "model.json", "--plot", name).exit_code for _ in range(2)] == [0, 0]
