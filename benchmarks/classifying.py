"""Accuracy, speed and memory of page-type classification, beside its peers.

Usage: python benchmarks/classifying.py DATA [accuracy|refusal|speed|workers|memory|command ...]
"""

import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path
from statistics import mean

import numpy as np
from common import best_of, parse_only, peak_memory, table
from corpora import Labelled, halve, read_sites
from peers import word_bayes, word_svm
from sklearn.metrics import recall_score
from sklearn.naive_bayes import BernoulliNB
from sklearn.pipeline import Pipeline, make_pipeline

import guidenb


def pipeline(**parameters: object) -> Pipeline:
    return make_pipeline(guidenb.GuideTermVectorizer(**parameters), BernoulliNB())


MODELS = {
    "guidenb pipeline": pipeline,
    "The paper as written": partial(pipeline, min_df=2, by_class=False, markup=False),
    "selectolax + CountVectorizer + BernoulliNB": word_bayes,
    "selectolax + TF-IDF + linear SVM": word_svm,
}


def accuracy(data: Path) -> None:
    sites = read_sites(data)
    pooled: tuple[Labelled, Labelled] = (([], []), ([], []))
    for name, site in sites.items():
        for (pages, labels), half in zip(pooled, halve(site, 0), strict=True):
            pages += half[0]
            labels += [f"{name}/{label}" for label in half[1]]

    def balanced(make, train: Labelled, test: Labelled) -> float:
        return recall_score(test[1], make().fit(*train).predict(test[0]), average="macro")

    rows = []
    for name, make in MODELS.items():
        half, three = (
            [mean(balanced(make, *halve(s, seed, n)) for seed in range(3)) for s in sites.values()]
            for n in (None, 3)
        )
        rows.append([name, mean(half), min(half), mean(three), balanced(make, *pooled)])
    table(["Balanced accuracy", "Per site", "Worst site", "3 pages a type", "One model"], rows)


def refusal(data: Path) -> None:
    sites, rows = read_sites(data), []
    for shots in (None, 3):
        right, foreign, unseen = [], [], []
        for name, site in sites.items():
            train, test = halve(site, 0, shots)
            model = guidenb.PageTypeClassifier().fit(*train)
            right.append(model.score(*test))
            others = [page for other in sites if other != name for page in sites[other][0][:15]]
            foreign.append(np.mean(model.predict(others) == "unknown"))
            for left_out in set(train[1]) if len(set(train[1])) > 2 else []:
                kept = [pair for pair in zip(*train, strict=True) if pair[1] != left_out]
                novel = [page for page, label in zip(*test, strict=True) if label == left_out]
                model.fit(*zip(*kept, strict=True))
                unseen.append(np.mean(model.predict(novel) == "unknown"))
        name = f"{shots} pages a type" if shots else "Half of each type"
        rows.append([name, *(float(np.mean(shares)) for shares in (right, foreign, unseen))])
    table(["Trained on", "Own pages right", "Other sites refused", "Unseen types refused"], rows)


def speed(data: Path) -> None:
    slowest = "BeautifulSoup (html5lib) + CountVectorizer + BernoulliNB"
    models = {**MODELS, "PageTypeClassifier": guidenb.PageTypeClassifier}
    seconds: Counter[tuple[str, str]] = Counter()
    n_pages = 0
    for site in read_sites(data).values():
        train, (pages, _) = halve(site, 0, 40)
        n_pages += len(pages)
        jobs = {("Parsing alone", "fit"): partial(parse_only, train[0])}
        jobs["Parsing alone", "predict"] = partial(parse_only, pages)
        for name, make in models.items():
            model = make()
            jobs[name, "fit"] = partial(model.fit, *train)
            jobs[name, "predict"] = partial(model.predict, pages)
        seconds.update(best_of(jobs))
        soup = word_bayes("html5lib")
        jobs = {(slowest, "fit"): partial(soup.fit, *train)}
        seconds.update(best_of(jobs | {(slowest, "predict"): partial(soup.predict, pages)}, 1))
    rows = []
    for name in ("Parsing alone", *models, slowest):
        fit, predict = (
            seconds[name, job] / seconds["guidenb pipeline", job] for job in ("fit", "predict")
        )
        rows.append(
            [name, round(n_pages / seconds[name, "predict"]), f"{predict:.2f}", f"{fit:.2f}"]
        )
    table(["", "Pages a second", "Predict time (pipeline = 1)", "Fit time (pipeline = 1)"], rows)


def workers(data: Path) -> None:
    """On the site with the largest pages."""
    site = max(read_sites(data).values(), key=lambda site: mean(map(len, site[0])))
    model = guidenb.GuideTermVectorizer().fit(*site)

    def transform(pages: list, n_jobs: int) -> None:
        model.set_params(n_jobs=n_jobs).transform(pages)

    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        files = [Path(scratch, f"{number}.html") for number in range(len(site[0]))]
        for file, page in zip(files, site[0], strict=True):
            file.write_bytes(page)
        for n, kind, items in (
            (20, "bytes", site[0]),
            (5000, "bytes", site[0]),
            (5000, "paths", files),
        ):
            pages = list(islice(cycle(items), n))
            best = best_of({j: partial(transform, pages, j) for j in (1, 2)}, 3 if n > 20 else 30)
            rows.append([f"{n} as {kind}", best[1], best[2], f"{best[1] / best[2]:.2f}"])
    table(["Pages", "1 process, s", "2 processes, s", "Speed-up"], rows)


def stream(files: list[Path], n: int) -> Iterator[bytes]:
    """`n` real pages, each with 100 strings of its own, as a real crawl's pages have."""
    letters = bytes.maketrans(b"0123456789", b"abcdefghij")
    for number, file in enumerate(islice(cycle(files), n)):
        own = b"".join(b"<p>Item of its own %d %d" % (number, k) for k in range(100))
        yield file.read_bytes() + own.translate(letters)


def streamed(data: Path, job: str, n: int) -> tuple[float, float]:
    files = sorted((data / "sites").glob("*/*/*.html"), key=lambda file: file.name)
    labels = [str(file.parent) for file in files]
    model = guidenb.GuideTermVectorizer()
    if job == "fit":
        return peak_memory(lambda: model.fit(stream(files, n), islice(cycle(labels), n)))
    model.fit(files, labels)
    return peak_memory(lambda: model.transform(stream(files, n)))


def memory(data: Path) -> None:
    rows = []
    for job, n in (("fit", 2000), ("fit", 20_000), ("transform", 10_000), ("transform", 100_000)):
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            seconds, megabytes = fresh.submit(streamed, data, job, n).result()
        rows.append([f"`{job}`", n, f"{seconds:.1f}", round(megabytes)])
    table(["Streamed", "Pages", "Seconds", "Peak MB"], rows)


def command(data: Path) -> None:
    """`guidenb predict` beside a script that loads the same model and predicts the same files."""
    pages, labels = max(read_sites(data).values(), key=lambda site: len(site[0]))
    script = (
        "import guidenb, pathlib, sys;"
        "guidenb.load(sys.argv[1]).predict(sorted(pathlib.Path(sys.argv[2]).iterdir()))"
    )
    run = partial(subprocess.run, stdout=subprocess.DEVNULL, check=True)
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        model, folder = Path(scratch, "model.json"), Path(scratch, "pages")
        guidenb.save(guidenb.PageTypeClassifier().fit(pages, labels), model)
        folder.mkdir()
        for n in (10_000, 100_000):
            for number, page in enumerate(islice(cycle(pages), n)):
                (folder / f"{number}.html").write_bytes(page)
            jobs = {
                "library": partial(run, [sys.executable, "-c", script, model, folder]),
                "command": partial(
                    run, [sys.executable, "-m", "guidenb", "predict", model, folder]
                ),
            }
            best = best_of(jobs, 3 if n == 10_000 else 1)
            megabytes = peak_memory(jobs["command"])[1] - peak_memory(lambda: None)[1]
            rows.append(
                [n, *best.values(), f"{best['command'] / best['library']:.2f}", round(megabytes)]
            )
    table(["Files", "Library, s", "`guidenb predict`, s", "Ratio", "Command's peak MB"], rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, refusal, speed, workers, memory, command)}
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    for name in sys.argv[2:] or parts:
        parts[name](Path(sys.argv[1]))
