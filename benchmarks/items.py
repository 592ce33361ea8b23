"""Rows from single pages and from whole sites, by models that have not seen the site.

Usage: python benchmarks/items.py DATA FOLDS

`python training/items.py DATA FOLDS` writes five models, each without a fifth of the sites.
"""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

import extruct
import trafilatura
from common import best_of, parse_only, table
from true_rows import Pages, is_same, read_lines, read_truth, score_site
from w3lib.encoding import html_to_unicode

from guidenb import ItemExtractor, Page, TemplateTables
from guidenb.batch.rows import Row
from guidenb.items import shipped
from guidenb.items.prices import stated_amount
from guidenb.pages.page import PageError

sys.path.insert(0, str(Path(__file__).parent.parent / "training"))
from items_data import fold_of, known_pages, site_of

Reader = Callable[[Page], list[Row]]
UNPRINTED = ("price", "currency", "regular_price", "availability", "date", "link", "image")


def leave_out(site: str) -> None:
    if (file := Path(sys.argv[2], f"{fold_of(site)}.npz")) != shipped.FILE:
        shipped.FILE = file
        shipped.load.cache_clear()


def by_guidenb(page: Page) -> list[Row]:
    with suppress(PageError):  # A refused page is a miss.
        return ItemExtractor().extract([page])[0]
    return []


def by_trafilatura(page: Page) -> list[Row]:
    found = trafilatura.bare_extraction(
        page.html, url=page.url, with_metadata=True, include_comments=False
    )
    names = ("title", "date", "author", "text", "image")
    return [{name: getattr(found, name) for name in names}] if found else []


def by_extruct(page: Page) -> list[Row]:
    """The first value of each property in any syntax, which is how its users mostly read it."""
    syntaxes = ["json-ld", "microdata", "opengraph"]
    text = html_to_unicode(None, page.html)[1]
    data = extruct.extract(text.encode(), syntaxes=syntaxes, uniform=True, errors="ignore")
    values = dict(reversed(list(leaves(data))))
    names = {
        "title": ("headline", "og:title", "name"),
        "price": ("price", "lowPrice", "product:price:amount", "og:price:amount"),
        "sku": ("sku", "productID"),
        "date": ("datePublished", "article:published_time"),
        "author": ("author", "author.name"),
        "text": ("articleBody", "description"),
        "image": ("og:image", "image"),
    }
    row: Row = {c: next(filter(None, map(values.get, own)), None) for c, own in names.items()}
    return [row | {"price": row["price"] and stated_amount(row["price"])}]


def leaves(value: Any, name: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from leaves(inner, f"author.{key}" if name == "author" else key)
    elif isinstance(value, list):
        for inner in value:
            yield from leaves(inner, name)
    elif value:
        yield name, str(value)


def read_set(folder: Path, reader: Reader) -> Iterator[tuple[list[Row], Row]]:
    """Each page's rows and its truth."""
    sites = {
        true["file"]: site_of(true.get("url"), f"{folder.name}/{Path(true['file']).name}")
        for true in read_lines(folder)
    }
    for true in sorted(read_lines(folder), key=lambda true: fold_of(sites[true["file"]])):
        leave_out(sites[true["file"]])
        yield reader(Page((folder / true["file"]).read_bytes(), true.get("url"))), true


def cell_f1(column: str, pages: list[tuple[list[Row], Row]]) -> float:
    hits = size = 0
    for rows, true in pages:
        value, wanted = rows[0].get(column) if rows else None, true[column]
        wanted = [wanted] if isinstance(wanted, str) else wanted
        hits += value is not None and any(is_same(column, value, one) for one in wanted)
        size += (value is not None) + bool(wanted)
    return 2 * hits / size


def body_f1(pages: list[tuple[list[Row], Row]]) -> float:
    """By runs of four words, as the benchmark's own scorer does."""

    def runs(text: str) -> Counter[tuple[str, ...]]:
        words = re.findall(r"\w+", text)
        return Counter(tuple(words[at : at + 4]) for at in range(max(len(words) - 3, bool(words))))

    pairs = [
        (runs(rows[0].get("text") or "" if rows else ""), runs(t["text"])) for rows, t in pages
    ]
    precision = mean((own & true).total() / own.total() for own, true in pairs if own)
    recall = mean((own & true).total() / true.total() for own, true in pairs if true)
    return 2 * precision * recall / (precision + recall)


def records_f1(rows: list[Row], true: Row) -> float:
    """A row matches a record that holds 80% of its printed words."""

    def words(texts: Any) -> set[str]:
        return set(re.findall(r"\w+", " ".join(map(str, filter(None, texts))).casefold()))

    free = list(map(words, true["records"]))
    constant = set.intersection(*free) if len(free) > 2 else set()
    for row in rows:
        printed = (v for name, v in row.items() if name not in UNPRINTED)
        own = words(v for v in printed if not re.match(r"(https?:|/)\S*$", str(v)))
        if fits := [r for r in free if len(own & r) >= 0.8 * len(own) and own & r - constant]:
            free.remove(min(fits, key=len))
    return 2 * (len(true["records"]) - len(free)) / (len(rows) + len(true["records"]))


def over_sites(data: Path, read: Callable[[Pages], tuple[Pages, Pages]]) -> dict[str, float]:
    scores = defaultdict(list)
    for site in sorted(file.parent for file in data.glob("sites/*/truth.jsonl")):
        leave_out(site.name)
        for group, score in score_site(*read(read_truth(site))).items():
            scores[group].append(score)
    return {group: mean(own) for group, own in scores.items()}


def single_pages(data: Path, reader: Reader) -> list[float]:
    def eight_a_type(truth: Pages) -> tuple[Pages, Pages]:
        kinds = {file.parent for file in truth}
        files = [file for kind in kinds for file in [f for f in truth if f.parent == kind][:8]]
        return {f: reader(Page(f.read_bytes())) for f in files}, {f: truth[f] for f in files}

    sites = over_sites(data, eight_a_type)
    products, articles, snippets, records = (
        list(read_set(data / name, reader))
        for name in ("products", "articles", "snippets", "records")
    )
    return [
        sites["rows"],
        sites["standard"],
        cell_f1("price", products),
        cell_f1("sku", products),
        body_f1(articles),
        *(cell_f1(c, [p for p in snippets if p[1].get(c)]) for c in ("title", "date", "author")),
        mean(records_f1(*page) for page in records),
    ]


def modern_pages(data: Path) -> None:
    """How often each genre gives several rows, and how much of its main content `text` holds."""
    found = defaultdict(list)
    known = [page for page in known_pages(data) if page.corpus == "genres"]
    for page in sorted(known, key=lambda page: page.fold):
        leave_out(page.site)
        rows = by_guidenb(page.page)
        texts = " ".join(row.get("text") or "" for row in rows), page.truth["main"]
        own, true = (Counter(re.findall(r"\w+", text.casefold())) for text in texts)
        recall = (own & true).total() / max(true.total(), 1)
        found[page.truth["genre"]].append((len(rows) > 1, recall))
    rows = [(g, len(own), *map(mean, zip(*own, strict=True))) for g, own in sorted(found.items())]
    table(["Genre", "Pages", "Share with several rows", "Main words in `text`"], rows)


def whole_site(truth: Pages) -> tuple[Pages, Pages]:
    site = next(iter(truth)).parent.parent
    files = sorted(site.glob("*/*.html"), key=lambda file: file.name)
    found = TemplateTables().fit(files).extract(files)
    return {file: rows for file, (_, rows) in zip(files, found, strict=True)}, truth


def speed(data: Path, readers: dict[str, Reader]) -> None:
    """The readers take turns on each page, and see it once, so that no cache holds its text."""
    jobs = readers | {"Parsing alone": lambda page: parse_only([page.html])}
    rows = []
    for name in ("records", "articles", "snippets", "products"):  # The first only warms them up.
        files, seconds = sorted((data / name).glob("*.html")), Counter[str]()
        for page in (Page(file.read_bytes()) for file in files):
            seconds.update(best_of({n: partial(job, page) for n, job in jobs.items()}, 1))
        times = [f"{1000 * total / len(files):.1f}" for total in seconds.values()]
        rows.append([name, *times, f"{seconds['trafilatura'] / seconds['guidenb']:.1f}x"])
    table(["ms a page", *jobs, "Against trafilatura"], rows[1:])


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    data = Path(sys.argv[1])
    readers = {"guidenb": by_guidenb, "trafilatura": by_trafilatura, "extruct": by_extruct}
    speed(data, readers)
    names = ["Rows of 23 sites", "Their standard columns", "Price", "SKU", "Article body"]
    names += ["Title", "Date", "Author", "Records of a list"]
    columns = [single_pages(data, reader) for reader in readers.values()]
    table(["F1", *readers], zip(names, *columns, strict=True))
    modern_pages(data)
    table(["Whole sites", "F1"], over_sites(data, whole_site).items())


if __name__ == "__main__":
    main()
