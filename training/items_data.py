"""The pages that the item models learn from, each with what its corpus knows of it."""

import csv
import json
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from items_generated import generated_pages

from guidenb import Page

FOLDS = 5
_GENERATED = 750
PAGES_A_TYPE = 8  # More pages of one template teach nothing new.


@dataclass
class Known:
    """A page and its corpus's record of it."""

    corpus: str
    site: str
    file: Path | str  # Or, of a generated page, its markup.
    url: str | None
    truth: dict[str, Any]
    weight: float = 1.0

    @property
    def page(self) -> Page:
        return Page(self.file.read_bytes() if isinstance(self.file, Path) else self.file, self.url)

    @property
    def fold(self) -> int:
        return fold_of(self.site)


def fold_of(site: str) -> int:
    return zlib.crc32(site.encode()) % FOLDS


def lines_of(file: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in file.read_bytes().splitlines()]


def site_of(url: str | None, otherwise: str) -> str:
    """The host's longest part, so that one shop's sites in several countries count as one."""
    host = urlsplit(url or "").hostname
    return max(host.split("."), key=len) if host else otherwise


def known_pages(data: Path) -> Iterator[Known]:
    for corpus in ("articles", "snippets", "products", "records"):
        for truth in lines_of(data / corpus / "truth.jsonl"):
            url, file = truth.get("url"), data / corpus / truth["file"]
            yield Known(corpus, site_of(url, f"{corpus}/{file.name}"), file, url, truth)
    for folder in sorted(file.parent for file in data.glob("sites/*/truth.jsonl")):
        by_type = defaultdict(list)
        for truth in lines_of(folder / "truth.jsonl"):
            by_type[truth["file"].split("/")[0]].append(truth)
        for truths in by_type.values():
            for truth in truths[-PAGES_A_TYPE:]:
                kind = kind_of([row for other in truths for row in other["rows"]], truths)
                file = folder / truth["file"]
                yield Known("sites", folder.name, file, None, truth | {"kind": kind}, 0.5)
    for number, (kind, markup, rows) in enumerate(generated_pages(_GENERATED)):
        yield Known(
            "sites", f"generated {number // 10}", markup, None, {"rows": rows, "kind": kind}, 0.2
        )
    for folder in sorted((data / "extraction").iterdir()):
        for file in sorted(folder.glob("*.html"))[:4]:
            yield Known("extraction", folder.name, file, None, {}, 0.5)
    with (data / "genres" / "manifest.csv").open(encoding="utf-8", newline="") as manifest:
        for row in csv.DictReader(manifest):
            file = data / "genres" / row["file"]
            truth = {
                "genre": row["label"],
                "main": file.with_suffix(".main.txt").read_text("utf-8"),
            }
            yield Known("genres", site_of(row["url"], row["domain"]), file, row["url"], truth)


def kind_of(rows: list[dict[str, Any]], truths: list[dict[str, Any]]) -> str:
    """The kind of a site's page type, from its true rows."""
    if not any(row.get("title") for row in rows):
        return "thread"
    is_list = any(row.get("link") for row in rows) or any(len(t["rows"]) > 1 for t in truths)
    return "list" if is_list else "item"
