"""Scoring rows against the true rows of a site. A true row's printed labels start with "@"."""

import json
import re
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path
from statistics import mean
from typing import Any
from unicodedata import normalize
from urllib.parse import unquote

from guidenb.batch.rows import STANDARD, Row

Pages = dict[Path, list[Row]]


def read_lines(folder: Path) -> list[Row]:
    return list(map(json.loads, (folder / "truth.jsonl").read_bytes().splitlines()))


def read_truth(site: Path) -> Pages:
    return {site / line["file"]: line["rows"] for line in read_lines(site)}


def letters(value: Any) -> str:
    text = " ".join(map(str, value)) if isinstance(value, list) else str(value)
    return re.sub(r"[\W_]+", "", normalize("NFKC", text).casefold())


def is_same(column: str, value: Any, true: Any) -> bool:
    """Text counts by its letters. A body may differ in a tenth of its pairs of letters."""
    if column == "price":
        return isinstance(value, float) and abs(value - float(true)) < 0.005
    if column == "date":
        return str(value)[:10] == true
    if column in ("link", "image"):
        return unquote(str(value)).endswith(re.sub(r"^(https?:|[./])+", "", unquote(true.strip())))
    own, wanted = letters(value), letters(true)
    if column != "text" or own == wanted:
        return own == wanted
    a, b = Counter(pairwise(own)), Counter(pairwise(wanted))
    return 2 * (a & b).total() >= 0.9 * (a.total() + b.total()) > 0


def _label(name: str) -> str:
    return "@" + re.sub(r"(ies|y|s)$", "", letters(name))


def _partner(true: Row, free: list[Row]) -> Row | None:
    """Take from `free` the first row that holds the start of the true row's title or text."""
    start = letters(true.get("title") or true.get("text") or "")[:30]
    for at, row in enumerate(free):
        if start in letters([value for name, value in row.items() if value and name != "page"]):
            return free.pop(at)
    return None


def score_site(found: Pages, truth: Pages) -> dict[str, float]:
    """The mean F1 of the rows of each page type, and of its standard and labelled columns."""
    counts: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for file, true_rows in truth.items():
        free, kind = list(found.get(file, [])), file.parent.name
        counts["rows", kind].update(got=len(free), true=len(true_rows))
        is_single = len(free) == len(true_rows) == 1
        for true in true_rows:
            row = free[0] if is_single else _partner(true, free)
            counts["rows", kind].update(hits=row is not None)
            cells = {name: v for name, v in (row or {}).items() if v not in (None, "", [])}
            cells |= {_label(name): value for name, value in reversed(cells.items())}
            for name, wanted in true.items():
                key, is_wanted = (
                    name if name in STANDARD else _label(name),
                    wanted not in (None, ""),
                )
                is_hit = key in cells and is_wanted and is_same(key, cells[key], wanted)
                group = "standard" if name in STANDARD else "labelled"
                counts[group, kind, key].update(hits=is_hit, got=key in cells, true=is_wanted)
    scores = defaultdict(list)
    for (group, *_), count in counts.items():
        if count["true"]:
            scores[group].append(2 * count["hits"] / (count["got"] + count["true"]))
    return {group: mean(own) for group, own in scores.items()}
