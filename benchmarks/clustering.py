"""TemplateClusterer: accuracy, and time and memory as folders grow.

Usage: python benchmarks/clustering.py DATA [accuracy] [scale] [--pages N]

`accuracy` reads DATA/sites/<site>/<type>/*.html, and DATA/extraction if it is there.
"""

import argparse
import multiprocessing
import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import mean

import numpy as np
from common import peak_memory, table
from corpora import Labelled, halve, read_records, read_sites
from sklearn.metrics import adjusted_rand_score

from guidenb import TemplateClusterer

SMALL_PAGE = 30_000


def groups_of(pages: Sequence[bytes]) -> np.ndarray:
    """An ungrouped page is a group of its own."""
    labels = TemplateClusterer().fit_predict(pages)
    return np.where(labels < 0, -1 - np.arange(len(labels)), labels)


def largest_share(pages: Sequence[bytes]) -> float:
    return max(Counter(groups_of(pages)).values()) / len(pages)


def of_type(site: Labelled, label: str) -> list[bytes]:
    return [page for page, other in zip(*site, strict=True) if other == label]


def sampled(site: Labelled, size: int) -> float:
    scores = []
    for seed in range(3):
        rows = random.Random(seed).sample(range(len(site[0])), min(size, len(site[0])))
        found = groups_of([site[0][row] for row in rows])
        scores.append(adjusted_rand_score([site[1][row] for row in rows], found))
    return mean(scores)


def rare_types_found(site: Labelled) -> str:
    """Each other type as 1 page in 30 among the commonest: is it kept out of the large group?"""
    commonest, *others = (label for label, _ in Counter(site[1]).most_common())
    usual = of_type(site, commonest)
    count = min(len(usual) // 29, 3)
    if not count:
        return ""
    found = 0
    for label in others:
        groups = groups_of(usual[: 29 * count] + of_type(site, label)[:count])
        found += Counter(groups).most_common(1)[0][0] not in groups[29 * count :]
    return f"{found} of {len(others)}"


def new_pages_right(site: Labelled) -> float:
    (pages, labels), test = halve(site, 0)
    model = TemplateClusterer().fit(pages)
    names = np.array([*(labels[at] for at in model.exemplars_), ""])
    return float(np.mean(names[model.predict(test[0])] == test[1]))


def accuracy(data: Path) -> None:
    sites = read_sites(data)
    rows = [
        [
            name,
            adjusted_rand_score(site[1], groups_of(site[0])),
            sampled(site, 100),
            sampled(site, 40),
            mean(largest_share(of_type(site, label)) for label in set(site[1])),
            new_pages_right(site),
            rare_types_found(site),
        ]
        for name, site in sites.items()
    ]
    means = [mean(row[column] for row in rows) for column in range(1, 6)]
    header = ["Site", "ARI", "100 pages", "40 pages", "One type alone: largest group"]
    table([*header, "New pages right", "1 in 30 found"], [*rows, ["mean", *means, ""]])

    pages = [page for site in sites.values() for page in site[0]]
    labels = [f"{name}/{label}" for name, site in sites.items() for label in site[1]]
    figures = [["All sites pooled: ARI", adjusted_rand_score(labels, groups_of(pages))]]
    if folders := sorted(data.glob("extraction/*/")):
        shares = [largest_share(read_records(folder)[0]) for folder in folders]
        figures.append([f"{len(folders)} one-template sites: largest group", mean(shares)])
    table(["Folder", "Figure"], figures)


def copies(data: Path, count: int, pages_a_site: int) -> Iterator[bytes]:
    """Altered copies of real pages. Each made-up site has class names of its own."""
    sites = [[p for p in pages if len(p) < SMALL_PAGE] for pages, _ in read_sites(data).values()]
    sites = [pages for pages in sites if pages]
    rng = random.Random(0)
    for _ in range(count):
        site = rng.randrange(-(-count // pages_a_site))
        page = re.sub(rb"class=[\"']", rb"\g<0>s%d-" % site, rng.choice(sites[site % len(sites)]))
        own = bytes(rng.choices(b"abcdefghijklmnop", k=8))
        yield page.replace(b"<title>", b"<title>%s " % own) + b"<p class=%s>%s</p>" % (own, own)


def measure(data: Path, count: int, pages_a_site: int) -> list[object]:
    model = TemplateClusterer()
    seconds, megabytes = peak_memory(lambda: model.fit(copies(data, count, pages_a_site)))
    sites = -(-count // pages_a_site)
    return [count, sites, len(model.sizes_), seconds, 1000 * seconds / count, round(megabytes)]


def scale(data: Path, most: int) -> None:
    rows = []
    for many_sites in (False, True):
        for count in (most // 10, most):
            # A process each, so that one run's memory is not counted in the next.
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                rows.append(pool.submit(measure, data, count, 25 if many_sites else count // 8))
    header = ["Pages (altered copies)", "Sites", "Groups", "Seconds", "ms a page", "Peak MB"]
    table(header, [row.result() for row in rows])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=["accuracy", "scale"])
    parser.add_argument("--pages", type=int, default=50_000)
    arguments = parser.parse_args()
    if "accuracy" in arguments.parts:
        accuracy(arguments.data)
    if "scale" in arguments.parts:
        scale(arguments.data, arguments.pages)
