"""Every estimator, function and command on 1, 100 and 10,000 pages, and on one page grown tenfold.

Usage: python benchmarks/everything.py FOLDER [--most N] [--only TEXT] [--plot FILE]

FOLDER is the `html` folder of Debian's postgresql-doc package, to which nothing was tuned. A page's
type is the first word of its file name. Pages repeat where a run needs more than there are. Each
row is measured in a new process.
"""

import argparse
import random
import re
import subprocess
import sys
import tempfile
import warnings
from collections import deque
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import count, cycle, islice
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from classifying import pipeline
from common import best_of, parse_only, peak_memory, table
from peers import jaccard_groups, word_bayes, word_svm

import guidenb as g

Job = Callable[[list[bytes], list[str]], object]
TYPES = ("sql", "infoschema", "catalog", "spi", "view", "app")
KNOWN = 120  # Pages that the models are fitted on, and that no timed run starts with.


def corpus(folder: Path) -> tuple[list[bytes], list[str]]:
    files = sorted(file for file in folder.glob("*-*.html") if file.name.split("-")[0] in TYPES)
    random.Random(0).shuffle(files)
    return [file.read_bytes() for file in files], [file.name.split("-")[0] for file in files]


def on(method: Callable[[list[bytes]], object]) -> Job:
    return lambda X, y: method(X)


def each(function: Callable[[bytes], object]) -> Job:
    return lambda X, y: deque(map(function, X), 0)


def trafilatura_extract(*_: object, **options: bool) -> Job:
    import trafilatura

    return each(partial(trafilatura.extract, **options))


def stored(refresh: bool) -> Job:
    """Clipping each page's first block, or refreshing one clip from each page."""
    scratch, numbers = tempfile.TemporaryDirectory(), count()
    store = g.BlockStore(Path(scratch.name, "clips.db"))

    def work(page: bytes, _keep: object = scratch) -> None:
        visit = g.Page(page, f"https://docs.example/{next(numbers)}")
        store.find(1, visit) if refresh and len(store) else store.clip(visit, 0)

    return each(work)


def of_one_type(X: list[bytes], y: list[str]) -> list[bytes]:
    return [page for page, label in zip(X, y, strict=True) if label == "sql"]


PEERS: dict[str, Callable[..., Job]] = {
    "selectolax + BernoulliNB, fit": lambda *_: word_bayes().fit,
    "selectolax + BernoulliNB": lambda *known: on(word_bayes().fit(*known).predict),
    "BeautifulSoup + SVM, fit": lambda *_: word_svm("lxml").fit,
    "BeautifulSoup + SVM": lambda *known: on(word_svm("lxml").fit(*known).predict),
    "selectolax + Jaccard": lambda *_: on(jaccard_groups),
    "trafilatura": trafilatura_extract,
    "trafilatura, metadata": partial(trafilatura_extract, with_metadata=True),
}
# Each row's job, made from the known pages, and its peer. A `fit` needs more than one page.
ROWS: dict[str, tuple[Callable[..., Job], str | None]] = {
    "Parsing alone": (lambda *_: on(parse_only), None),
    "Pipeline `fit`": (lambda *_: pipeline().fit, "selectolax + BernoulliNB, fit"),
    "Pipeline `predict`": (lambda *k: on(pipeline().fit(*k).predict), "selectolax + BernoulliNB"),
    "`PageTypeClassifier.fit`": (
        lambda *_: g.PageTypeClassifier().fit,
        "selectolax + BernoulliNB, fit",
    ),
    "`PageTypeClassifier.predict`": (
        lambda *k: on(g.PageTypeClassifier().fit(*k).predict),
        "selectolax + BernoulliNB",
    ),
    "`explain`": (lambda *k: each(partial(g.explain, g.PageTypeClassifier().fit(*k))), None),
    "`drift`": (lambda *k: on(partial(g.drift, g.PageTypeClassifier().fit(*k))), None),
    "`PageGenreClassifier.fit`": (
        lambda *_: g.PageGenreClassifier().fit,
        "BeautifulSoup + SVM, fit",
    ),
    "`PageGenreClassifier.predict`": (
        lambda *_: on(g.PageGenreClassifier.pretrained().predict),
        "BeautifulSoup + SVM",
    ),
    "`TemplateClusterer.fit`": (lambda *_: on(g.TemplateClusterer().fit), "selectolax + Jaccard"),
    "`TemplateClusterer.predict`": (lambda X, y: on(g.TemplateClusterer().fit(X).predict), None),
    "`ItemExtractor.extract`": (lambda *_: on(g.ItemExtractor().extract), "trafilatura, metadata"),
    "`TemplateExtractor.fit`": (lambda *_: on(g.TemplateExtractor().fit), None),
    "`TemplateExtractor.extract`": (
        lambda *k: on(g.TemplateExtractor().fit(of_one_type(*k)).extract),
        None,
    ),
    "`TemplateTables.fit`": (lambda *_: on(g.TemplateTables().fit), None),
    "`TemplateTables.extract`": (lambda X, y: on(g.TemplateTables().fit(X).extract), None),
    "`TitleBlockSegmenter.segment`": (
        lambda *_: on(g.TitleBlockSegmenter().segment),
        "trafilatura",
    ),
    "`reflow`": (lambda *_: each(g.reflow), None),
    "`BlockStore.clip`": (lambda *_: stored(refresh=False), None),
    "`BlockStore.find`": (lambda *_: stored(refresh=True), None),
}
COMMANDS = {
    "--help": "--help",
    "train": "train {pages} -o {out}.json",
    "predict": "predict {model} {pages}",
    "evaluate": "evaluate {pages}",
    "explain": "explain {model} {pages}",
    "drift": "drift {model} {pages}",
    "terms": "terms {model}",
    "cluster": "cluster {pages} -o {out}.csv --force",
    "extract": "extract {pages} -o {out} --force",
    "segment": "segment {pages}",
    "reflow": "reflow {page}",
    "clip": "clip {page} --main --store {out}.db",
}


def grown(page: bytes) -> bytes:
    """The page with its body ten times over, in other words each time."""
    head, body = re.split(rb"(?=<body)", page, maxsplit=1)
    return head + b"".join(re.sub(rb">(?=\w)", b">%c" % (97 + n), body) for n in range(10))


def first(items: list[Any], n: int) -> list[Any]:
    return list(islice(cycle(items[KNOWN:]), n))


def library_row(folder: Path, name: str, most: int) -> list[Any]:
    warnings.simplefilter("ignore")
    pages, labels = corpus(folder)
    make, peer = ROWS[name]
    job = make(pages[:KNOWN], labels[:KNOWN])
    if "TemplateExtractor" in name:  # It is for pages of one template.
        pages = pages[:KNOWN] + of_one_type(pages[KNOWN:], labels[KNOWN:])
    X, y = first(pages, 100), first(labels, 100)
    jobs = {"ours": partial(job, X, y), "parse": partial(parse_only, X)}
    if peer:
        jobs["peer"] = partial(PEERS[peer](pages[:KNOWN], labels[:KNOWN]), X, y)
    if "fit" not in name:
        jobs["singly"] = lambda: [job([page], y[:1]) for page in X[:20]]
    best = best_of(jobs, 3)
    usual = sorted(X, key=len)[50]
    # A `fit` gets a usual or a grown page ten times, beside ten others of another class.
    few = (10, X[:10], ["a"] * 10 + ["b"] * 10) if "fit" in name else (1, [], ["a"])
    sized = {
        n: partial(job, [page] * few[0] + few[1], few[2])
        for n, page in ((1, usual), (10, grown(usual)))
    }
    growth = best_of(sized, 3)
    seconds, megabytes = peak_memory(partial(job, first(pages, most), first(labels, most)))
    return [
        name,
        f"{best['singly'] * 50:.2f}" if "singly" in best else "",
        f"{best['ours'] * 1000:.0f}",
        f"{seconds:.1f}",
        round(megabytes),
        f"{growth[10] / growth[1]:.1f}",
        f"{best['ours'] / best['parse']:.1f}",
        f"{best['peer'] / best['ours']:.1f}x {peer.removesuffix(', fit')}" if peer else "",
    ]


def command_row(scratch: Path, name: str, most: int) -> list[Any]:
    row: list[Any] = [f"`guidenb {name}`"]
    for n in (1, 100, most):
        if (n > 1 and "{pages}" not in COMMANDS[name]) or (n == 1 and name == "evaluate"):
            row.append("")
            continue
        places = {"pages": scratch / str(n), "model": scratch / "model.json", "out": scratch / name}
        words = COMMANDS[name].format(page=next((scratch / "1").glob("*/*")), **places).split()

        def run(words: list[str] = words) -> None:
            done = subprocess.run(
                [sys.executable, "-m", "guidenb", *words],
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
            )
            assert done.returncode < 2 and b"Traceback" not in done.stderr, done.stderr

        seconds, megabytes = peak_memory(run)
        row.append(f"{seconds:.2f}")
    return [*row, round(megabytes - peak_memory(lambda: None)[1])]


def plot(rows: list[list[Any]], path: Path) -> None:
    from matplotlib import pyplot

    rows = [row for row in rows if row[-1]][::-1]
    figure, ax = pyplot.subplots(figsize=(8, 3.8), layout="constrained")
    bars = ax.barh(
        [row[0].replace("`", "") for row in rows], [float(row[-1].split("x")[0]) for row in rows]
    )
    ax.bar_label(bars, [row[-1] for row in rows], padding=4)
    ax.axvline(2, color="grey", linestyle=":", zorder=0)
    ax.margins(x=0.6)
    ax.set_xlabel("Times the peer's speed, on 100 pages (dotted: twice)")
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--most", type=int, default=10_000)
    parser.add_argument("--only", default="", help="a pattern that the rows to run match")
    parser.add_argument("--plot", type=Path)
    given = parser.parse_args()
    rows = []
    for name in filter(re.compile(given.only).search, ROWS):
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            rows.append(fresh.submit(library_row, given.folder, name, given.most).result())
    sizes = ["1 page, ms", "100, ms", f"{given.most:,}, s", "Peak MB", "10x page"]
    table(["", *sizes, "Times parsing", "Speed against the peer"], rows)
    if given.plot:
        plot(rows, given.plot)

    pages, labels = corpus(given.folder)
    with tempfile.TemporaryDirectory() as scratch:
        g.save(
            g.PageTypeClassifier().fit(pages[:KNOWN], labels[:KNOWN]), Path(scratch, "model.json")
        )
        for n in (1, 100, given.most):
            for number, page, label in zip(count(), first(pages, n), first(labels, n)):
                Path(scratch, str(n), label).mkdir(parents=True, exist_ok=True)
                Path(scratch, str(n), label, f"{number}.html").write_bytes(page)
        names = [name for name in COMMANDS if re.search(given.only, f"guidenb {name}")]
        rows = [command_row(Path(scratch), name, given.most) for name in names]
        table(["", "1 page, s", "100, s", f"{given.most:,}, s", "Peak MB"], rows)
        model = Path(scratch, "model.json")
        jobs = {
            f"`read_pages`, {given.most:,} files": lambda: deque(
                g.read_pages(Path(scratch, str(given.most))), 0
            ),
            "`load`": partial(g.load, model),
            "`save`": partial(g.save, g.load(model), model),
            "`import guidenb`, with Python's start": partial(
                subprocess.run, [sys.executable, "-c", "import guidenb"]
            ),
        }
        table(["", "Seconds"], best_of(jobs, 3).items())


if __name__ == "__main__":
    main()
