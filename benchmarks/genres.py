"""PageGenreClassifier: accuracy on unseen sites, calibration, other languages and speed.

Usage: python benchmarks/genres.py DATA [accuracy] [speed] [--step N]

Each fold is trained as the shipped model is: on WCXB and on the typed sites, less its own of both.
`--step N` takes every Nth page, for a quick run.
"""

import argparse
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from bs4 import BeautifulSoup
from common import best_of, parse_only, table
from corpora import read_genres, read_site_genres
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score, precision_recall_fscore_support
from sklearn.model_selection import GroupKFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import LinearSVC

from guidenb import Page, PageGenreClassifier
from guidenb.classify.genre.features import Features, features_of
from guidenb.pages.mapping import map_pages

SHUFFLES = (11, 12)  # None of these folds was used in choosing the model.
JAPANESE = ("atawi-fudosan", "blog-tips", "kuwanoha", "ltnm", "phpusers-jp-bbs", "unkode-mania")


class OnFeatures(PageGenreClassifier):
    """Takes features in place of pages, so that all the folds share one parse."""

    def _features(self, X: Iterable[Features]) -> Iterator[Features]:
        return iter(X)


def peer() -> Pipeline:
    words = TfidfVectorizer(sublinear_tf=True, min_df=2)
    return make_pipeline(words, LinearSVC(class_weight="balanced"))


def peer_text(html: bytes) -> str:
    return BeautifulSoup(html, "lxml").get_text(" ")


def pick(items: list, rows: np.ndarray) -> list:
    return [items[row] for row in rows]


def accuracy(pages: list[Page], labels: np.ndarray, domains: np.ndarray, data: Path) -> None:
    known = list(map_pages(features_of, pages))
    markup, types, sites = zip(*read_site_genres(data), strict=True)
    typed, types, sites = list(map_pages(features_of, markup)), np.array(types), np.array(sites)
    inputs = {
        "with URLs": known,
        "without URLs": list(map_pages(features_of, [page.html for page in pages])),
        "without URLs or canonical links": [
            page._replace(terms=page.terms | {"url": Counter()}) for page in known
        ],
    }
    texts = [peer_text(page.html) for page in pages]
    splits = [GroupKFold(5), *(GroupKFold(5, shuffle=True, random_state=s) for s in SHUFFLES)]
    shape = len(splits), len(pages)
    answers = {name: np.empty(shape, object) for name in (*inputs, "TF-IDF + linear SVM")}
    confidences = {name: np.zeros(shape) for name in inputs}
    typed_answers = np.empty((len(splits), len(typed)), object)
    for run, split in enumerate(splits):
        folds = split.split(pages, labels, domains), split.split(typed, types, sites)
        for (train, test), (more, others) in zip(*folds, strict=True):
            model = OnFeatures().fit(
                pick(known, train) + pick(typed, more),
                [*labels[train], *types[more]],
                [*domains[train], *sites[more]],
            )
            typed_answers[run, others] = model.predict(pick(typed, others))
            for name, features in inputs.items():
                found = model.classify(pick(features, test))
                answers[name][run, test], confidences[name][run, test] = found
            other = peer().fit(pick(texts, train), labels[train])
            answers["TF-IDF + linear SVM"][run, test] = other.predict(pick(texts, test))

    genres = sorted(set(labels))
    rows = []
    for name, runs in answers.items():
        right = (runs == labels).mean(axis=1)
        f1 = np.array([f1_score(labels, run, labels=genres, average="macro") for run in runs])
        rows.append([name, right[0], f1[0], right[1:].mean(), f1[1:].mean()])
    table(["Input", "Accuracy", "Macro F1", "Accuracy, shuffled", "Macro F1, shuffled"], rows)

    parts = {"All": sites != "", "Japanese": np.isin(sites, JAPANESE)}
    parts |= {f"Japanese, {g}": parts["Japanese"] & (types == g) for g in genres}
    right = typed_answers == types
    rows = [
        [name, among.sum(), right[0, among].mean(), right[1:, among].mean()]
        for name, among in parts.items()
        if among.any()
    ]
    table(["Typed sites", "Pages", "Accuracy", "Accuracy, shuffled"], rows)

    found, sure = answers["with URLs"][0], confidences["with URLs"][0]
    scores = precision_recall_fscore_support(labels, found, labels=genres, zero_division=0)
    columns = (genres, *scores[:3], scores[3].astype(int))
    table(["Genre", "Precision", "Recall", "F1", "Pages"], zip(*columns, strict=True))

    rows = [["unknown", (found == "unknown").sum(), "", ""]]
    for low, high in ((0, 0.5), (0.5, 0.7), (0.7, 0.9), (0.9, 0.99), (0.99, 1)):
        if (among := (low < sure) & (sure <= high) & (found != "unknown")).any():
            right = (found == labels)[among].mean()
            rows.append([f"{low} to {high}", among.sum(), sure[among].mean(), right])
    table(["Probability", "Pages", "Mean probability", "Share right"], rows)


def speed(pages: list[Page], labels: np.ndarray) -> None:
    markup = [page.html for page in pages]
    model, other = PageGenreClassifier.pretrained(), peer().fit(map(peer_text, markup), labels)
    seconds = best_of(
        {
            "parsing alone": lambda: parse_only(markup),
            "guidenb": lambda: model.predict(pages),
            "guidenb, one page a call": lambda: [model.predict([page]) for page in pages],
            "BeautifulSoup + TF-IDF + SVM": lambda: other.predict(map(peer_text, markup)),
        },
        runs=3,
    )
    rows = [
        [name, 1000 * time / len(pages), time / seconds["parsing alone"], time / seconds["guidenb"]]
        for name, time in seconds.items()
    ]
    table(["Predict", "ms a page", "Times parsing", "Times guidenb"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=["accuracy", "speed"])
    parser.add_argument("--step", type=int, default=1)
    arguments = parser.parse_args()
    manifest = read_genres(arguments.data)[:: arguments.step]
    corpus = [
        Page((arguments.data / "genres" / r["file"]).read_bytes(), r["url"]) for r in manifest
    ]
    truth = np.array([row["label"] for row in manifest])
    if "accuracy" in arguments.parts:
        accuracy(corpus, truth, np.array([row["domain"] for row in manifest]), arguments.data)
    if "speed" in arguments.parts:
        speed(corpus, truth)
