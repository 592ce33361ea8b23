"""Field extraction on the SWDE sites: accuracy with and without examples, and speed.

Usage: python benchmarks/extraction.py DATA [--autoscraper PYTHON] [--quick]

autoscraper needs beautifulsoup4 4.12.3, so it runs in an environment of its own:

    python -m venv peer && peer/bin/pip install autoscraper==1.1.14 beautifulsoup4==4.12.3
    python benchmarks/extraction.py DATA --autoscraper peer/bin/python
"""

import argparse
import json
import random
import re
import subprocess
import time
import warnings
from collections import Counter
from pathlib import Path
from statistics import mean
from typing import Any

from common import best_of, parse_only, table
from corpora import Record, read_records

from guidenb import TemplateExtractor
from guidenb.extract import sheet, spare
from guidenb.items import label_text

Site = tuple[list[bytes], list[Record]]


def field_f1(predicted: list[Any], truth: list[list[str]]) -> float:
    """A page is a hit if it has a prediction and all of it is true, by letters and digits."""

    def bare(value: Any) -> set[str]:
        if isinstance(value, list | dict):
            return set().union(*map(bare, value.values() if isinstance(value, dict) else value))
        return {re.sub(r"\W+", "", value.casefold())} - {""} if isinstance(value, str) else set()

    pairs = [(bare(found), bare(true)) for found, true in zip(predicted, truth, strict=True)]
    hits = sum(bool(found) and found <= true for found, true in pairs)
    return 2 * hits / (sum(bool(found) + bool(true) for found, true in pairs) or 1)


def taught_by(site: Site, shown: list[int]) -> TemplateExtractor:
    pages, truth = site
    examples = [{k: v[0] if len(v) == 1 else v or None for k, v in truth[i].items()} for i in shown]
    return TemplateExtractor().fit([pages[i] for i in shown], examples)


def scores(truth: list[Record], shown: list[int], rows: list[dict[str, Any]]) -> list[float]:
    """Each field's F1 on the pages that were not shown."""
    rest = [i for i in range(len(truth)) if i not in shown]
    return [
        field_f1([rows[i].get(name) for i in rest], [truth[i][name] for i in rest])
        for name in truth[0]
        if any(truth[i][name] for i in shown) and any(truth[i][name] for i in rest)
    ]


def taught_f1(sites: list[Site], n_shown: int, seed: int | None) -> float:
    """The mean over fields. With no seed the examples are the first pages, else random ones."""
    found = []
    for site in sites:
        order = list(range(len(site[0])))
        shown = order[:n_shown] if seed is None else random.Random(seed).sample(order, n_shown)
        found += scores(site[1], shown, taught_by(site, shown).extract(site[0]))
    return mean(found)


def untaught_f1(sites: list[Site], models: list[TemplateExtractor], width: int) -> float:
    """Each field that varies is matched to the best of the first `width` columns."""
    found = []
    for (pages, truth), model in zip(sites, models, strict=True):
        columns = model.transform(pages).T[:width].tolist()
        for name in truth[0]:
            values = [record[name] for record in truth]
            # The corpus keeps a label that shares its text node with the value.
            forms = (values, [[text.split(":", 1)[-1] for text in texts] for texts in values])
            if len({tuple(texts) for texts in values if texts}) > 1:
                found.append(max(field_f1(column, form) for column in columns for form in forms))
    return mean(found)


def run_autoscraper(python: str, site: Site) -> dict[str, Any]:
    job = {"pages": [page.decode("utf-8", "replace") for page in site[0]], "examples": site[1][:3]}
    script = Path(__file__).with_name("extraction_autoscraper.py")
    done = subprocess.run(
        [python, script], input=json.dumps(job), capture_output=True, text=True, check=True
    )
    return json.loads(done.stdout)


def cold_extract(model: TemplateExtractor, pages: list[bytes]) -> None:
    """Extract with the string caches empty, as on pages that have not been seen before."""
    for function in (one for module in (sheet, spare, label_text) for one in vars(module).values()):
        if hasattr(function, "cache_clear"):
            function.cache_clear()
    model._reader.labels.clear()
    model.extract(pages)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--autoscraper", metavar="PYTHON")
    parser.add_argument("--quick", action="store_true", help="two sites, to try the script")
    options = parser.parse_args()
    warnings.filterwarnings("ignore", ".*of another template")  # Such a page scores as a miss.
    folders = sorted((options.data / "extraction").iterdir())[: 2 if options.quick else None]
    sites = [read_records(folder) for folder in folders]
    first, seeds = [0, 1, 2], range(1 if options.quick else 5)

    seconds: Counter[str] = Counter()
    free = []
    for site in sites:
        start = time.perf_counter()
        taught = taught_by(site, first)
        middle = time.perf_counter()
        free.append(TemplateExtractor().fit(site[0]))
        seconds.update({"fit taught": middle - start, "fit free": time.perf_counter() - middle})
        jobs = {
            "parse": lambda pages=site[0]: parse_only(pages),
            "taught": lambda pages=site[0], model=taught: cold_extract(model, pages),
            "free": lambda pages=site[0], model=free[-1]: cold_extract(model, pages),
        }
        seconds.update(best_of(jobs))

    accuracy = [
        ("guidenb, the first 3 pages as examples", taught_f1(sites, 3, None)),
        *(
            (
                f"guidenb, {n} at random, mean of {len(seeds)}",
                mean(taught_f1(sites, n, s) for s in seeds),
            )
            for n in (3, 1)
        ),
        *(
            (f"guidenb, no examples, first {n} columns", untaught_f1(sites, free, n))
            for n in (60, 20)
        ),
    ]
    names = {"taught": "guidenb, 3 examples", "free": "guidenb, no examples"}
    if options.autoscraper:
        found = []
        for site in sites:
            result = run_autoscraper(options.autoscraper, site)
            found += scores(site[1], first, result["rows"])
            seconds.update({"peer": result["extract"], "fit peer": result["fit"]})
        accuracy.append(("autoscraper, the first 3 pages as examples", mean(found)))
        names["peer"] = "autoscraper, 3 examples"
    table(["Method", "Field F1"], accuracy)
    n_pages = sum(len(pages) for pages, _ in sites)
    table(
        ["Method", "Pages a second", "Times parsing alone", "Seconds to fit a site"],
        [
            ["parsing alone", round(n_pages / seconds["parse"]), 1.0, ""],
            *(
                [
                    name,
                    round(n_pages / seconds[job]),
                    seconds[job] / seconds["parse"],
                    seconds[f"fit {job}"] / len(sites),
                ]
                for job, name in names.items()
            ),
        ],
    )


if __name__ == "__main__":
    main()
