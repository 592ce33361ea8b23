"""Rebuild guidenb/groups/weights.json, the rule by which TemplateClusterer merges groups.

Usage: python training/groups.py DATA [--set-aside SITE ...]

DATA/sites/<site>/<type>/*.html holds the pages. Folders of each site's pages are merged by their
true types, and each pair of groups that is compared on the way is one training example.

Before it fits on all sites, it prints how well each kind of folder is grouped by a rule that was
fitted without that site. Sites that are set aside are left out of every such rule.
"""

import argparse
import json
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score

from guidenb.groups.merging import merge_pages
from guidenb.groups.pairs import WEIGHTS_FILE, Pair, merge_score
from guidenb.groups.terms import sketch_page
from guidenb.pages.mapping import map_pages

Folder = list[tuple[NDArray[np.uint32], str]]  # Each page's term codes and type.

SAMPLES = 3  # Folders drawn for each random kind.
# These three were chosen on 20 sites, by folds over the sites.
C = 100  # The inverse strength of regularisation.
SAME_TYPE = 2  # The weight of an example of one type, against 1 for two types.
EMPHASIS = {"whole site": 3, "5 pages a type": 0.5, "2 pages a type": 0.3}  # Other kinds have 1.


class Example(NamedTuple):
    features: dict[str, float]
    same: bool
    weight: float


def read_site(site: Path) -> Folder:
    """The site's distinct pages, as `fit` merges them."""
    files = sorted(site.glob("*/*.html"))
    pages = zip(map_pages(sketch_page, files), files, strict=True)
    distinct = {sketch.content: (sketch.codes, file.parent.name) for sketch, file in pages}
    return list(distinct.values())


def folders_of(site: Folder) -> Iterator[tuple[str, Folder]]:
    """The whole site, and the kinds of sample that users have."""
    rng = random.Random(0)
    types = sorted({label for _, label in site})

    def some(label: str, count: int) -> Folder:
        pages = [page for page in site if page[1] == label]
        return rng.sample(pages, min(count, len(pages)))

    yield "whole site", site
    for label in types:
        yield "one type alone", some(label, 40)
    for _ in range(SAMPLES):
        for count in (15, 5, 2):
            yield f"{count} pages a type", [page for label in types for page in some(label, count)]
        common, rare = rng.sample(types, 2)
        yield "60 pages and 3", some(common, 60) + some(rare, 3)


def examples_of(site: Folder) -> list[Example]:
    folders = list(folders_of(site))
    repeats = Counter(kind for kind, _ in folders)
    examples = {}  # Each round compares the same groups again; they count once.

    def true_score(pair: Pair, kind: str, folder: Folder) -> float:
        one, other = (folder[group.members[0]][1] for group in pair.groups)
        # A mistake costs more the larger the groups are, the smaller group above all.
        small, large = sorted(pair.sizes.tolist())
        weight = EMPHASIS.get(kind, 1) * small * large**0.5 / len(folder) ** 1.5 / repeats[kind]
        key = id(folder), frozenset(frozenset(group.members) for group in pair.groups)
        examples[key] = Example(pair.features(), one == other, weight)
        return 1 if one == other else -1

    for kind, folder in folders:
        merge_pages([codes for codes, _ in folder], partial(true_score, kind=kind, folder=folder))
    return list(examples.values())


def fit_weights(examples: list[Example]) -> dict[str, float]:
    features, same, weights = zip(*examples, strict=True)
    rows = [list(row.values()) for row in features]
    model = LogisticRegression(class_weight={True: SAME_TYPE}, solver="newton-cholesky")
    model.fit(rows, same, C * np.array(weights))
    fitted = {"intercept": model.intercept_[0], **dict(zip(features[0], *model.coef_, strict=True))}
    return {name: round(float(weight), 2) for name, weight in fitted.items()}


def accuracy(folder: Folder, weights: dict[str, float]) -> float:
    """The adjusted Rand index or, for one type alone, the largest group's share of the pages."""
    codes, types = zip(*folder, strict=True)
    groups = merge_pages(codes, partial(merge_score, tolerance=1, weights=weights))
    if len(set(types)) == 1:
        return max(len(group.members) for group in groups) / len(folder)
    found = [(label, types[at]) for label, group in enumerate(groups) for at in group.members]
    return adjusted_rand_score(*zip(*found, strict=True))


def main(data: Path, set_aside: list[str]) -> None:
    sites = {site.name: read_site(site) for site in sorted((data / "sites").iterdir())}
    examples = {name: examples_of(site) for name, site in sites.items()}
    figures = defaultdict(list)
    for name, site in sites.items():
        others = (examples[other] for other in sites if other not in (name, *set_aside))
        weights = fit_weights([example for some in others for example in some])
        part = "set aside" if name in set_aside else "by folds"
        for kind, folder in folders_of(site):
            figures[part, kind].append(accuracy(folder, weights))
        print(f"{name}: {figures[part, 'whole site'][-1]:.3f}")
    for (part, kind), scores in sorted(figures.items()):
        print(f"{part}, {kind}: {mean(scores):.3f}")
    weights = fit_weights([example for some in examples.values() for example in some])
    WEIGHTS_FILE.write_text(json.dumps(weights, indent=2) + "\n", "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--set-aside", nargs="*", default=[], metavar="SITE")
    main(**vars(parser.parse_args()))
