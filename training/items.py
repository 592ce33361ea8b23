"""Rebuild guidenb/items/models.npz.

Usage: python training/items.py DATA [FOLDS_FOLDER]

DATA holds the corpora that docs/benchmarks.md lists. Each model is also trained five times with a
fifth of the sites left out. Later models learn from those models' answers on the left-out sites,
as they will meet them on new pages. With FOLDS_FOLDER they are kept, for benchmarks/items.py.
"""

import codecs
import json
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from blocks_network import train_network, weighted
from items_choices import Sample, page_choices, record_choices
from items_data import FOLDS, Known, known_pages
from items_fitting import as_they_are, fit_choices, fit_words, listwise
from items_kinds import (
    fit_kind_words,
    fit_kinds,
    kind_examples,
    kind_weight,
    with_and_without_address,
)
from items_labels import (
    body_targets,
    body_views,
    covered,
    kind_of_page,
    pairs_of,
    run_merits,
)
from scipy import sparse

from guidenb.blocks.layout import lay_out
from guidenb.blocks.network import log_odds
from guidenb.items import shipped
from guidenb.items.body_text import body_of, find_body
from guidenb.items.candidates import COLUMNS
from guidenb.items.judging import find_headline
from guidenb.items.kind_features import kind_features, page_features, page_terms
from guidenb.items.lines import REST_OF_MENUS, Lines
from guidenb.items.reader import record_values, taken_lines
from guidenb.items.record_text import record_lines, text_features
from guidenb.items.run_features import RunFeatures
from guidenb.items.runs import ELEMENTS, WRAPPERS, find_runs, scopes_of
from guidenb.pages.mapping import open_page
from guidenb.pages.parsing import Document

CREDIT = (
    "Trained on WCXB (Murrough Foley, 2026, CC-BY-4.0), the article and product extraction "
    "benchmarks of Scrapinghub (MIT), trafilatura's evaluation set (Apache-2.0), TBDW (Yamada and "
    "others, 2004), NEXT-EVAL (MIT), SWDE (Hao and others, 2011), model-labelled pages of 23 "
    "archived sites, and generated pages. The file holds weights, and none of the pages."
)
_RUN_WEIGHTS = {
    "sites": 1.2,
    "records": 2,
    "genres": 0.3,
}  # The runs of "genres" are found by rule.


Judged = tuple[Sample, RunFeatures, np.ndarray, np.ndarray | None]


class Trainer:
    """`models[fold]` has not seen that fold's sites. The last has seen all."""

    def __init__(self, samples: list[Sample]) -> None:
        self.samples = samples
        self.pages: list[Judged] = []  # With changed copies of the samples.
        self.models: list[shipped.Models] = [{} for _ in range(FOLDS + 1)]

    def fit(
        self, name: str, examples: list[tuple[Sample, Any]], fit: Callable[[list[Any]], Any]
    ) -> None:
        print(f"{name}: {len(examples)} examples", flush=True)
        for fold, models in enumerate(self.models):
            models[name] = fit([one for sample, one in examples if sample.known.fold != fold])

    def unseen_by(self, sample: Sample) -> shipped.Models:
        return self.models[sample.known.fold]

    def headlines(self) -> None:
        self.fit(
            "title", [(s, c) for s in self.samples for c in page_choices("title", s)], fit_choices
        )
        for sample in self.samples:
            find_headline(sample.lines, self.unseen_by(sample))

    def bodies(self) -> None:
        bodies = {sample: body_of(sample.lines, sample.lines.frame) for sample in self.samples}
        found = ((sample, body_targets(sample.known, sample.lines)) for sample in self.samples)
        labels = {sample: pair for sample, pair in found if pair and pair[1].any()}
        words = []
        for sample, (shares, weights) in labels.items():
            weights *= bodies[sample].is_read
            kept = weights > 0
            terms = line_terms(bodies[sample], kept)
            words.append((sample, (sample.known.site, terms, shares[kept], weights[kept])))
        self.fit("body words", words, fit_body_words)

        def first(sample: Sample, is_loose: bool) -> np.ndarray:
            scores = bodies[sample].word_scores(self.unseen_by(sample)["body words"])
            return bodies[sample].first_features(scores, is_loose)

        def second(sample: Sample, is_loose: bool) -> np.ndarray:
            features = first(sample, is_loose)
            guess = bodies[sample].answers(self.unseen_by(sample)["body guess"], features)
            return bodies[sample].second_features(features, guess)

        for name, features, members in (("body guess", first, 1), ("body", second, 2)):
            examples = [
                (sample, weighted(features(sample, is_loose), shares, own))
                for sample, (shares, weights) in labels.items()
                for is_loose, own in body_views(sample.known, sample.lines, shares, weights)
            ]
            self.fit(name, examples, partial(train_network, units=32, epochs=20, members=members))
        for sample in self.samples:
            sample.lines.body = find_body(sample.lines, self.unseen_by(sample), sample.lines.frame)

    def runs(self) -> None:
        terms = [(s, (s.known, page_terms(s.lines))) for s in self.samples]
        self.fit("kind words", terms, fit_kind_words)
        self.pages = pages = []
        for sample in self.samples:
            pages += self._judged(sample)
            # The corpora have few old or plain pages, and few lists of one or two entries.
            is_rare = kind_of_page(sample.known) != "item" or sample.known.corpus != "genres"
            if (
                is_rare
                and sample.known.corpus not in ("snippets", "records")
                and isinstance(sample.known.file, Path)
            ):
                pages += self._judged(self._changed(sample, _without_names))
            if sample.run and sample.known.corpus != "sites":
                pages += self._shortened(sample)
        ranked = [
            (s, listwise(table, merits, _RUN_WEIGHTS[s.known.corpus] * s.known.weight))
            for s, _, table, merits in pages
            if merits is not None
        ]
        self.fit(
            "run",
            ranked,
            lambda examples: train_network(
                examples, units=32, epochs=40, members=5, dropout=0.45, decay=3, link=as_they_are
            ),
        )

    def kinds(self) -> None:
        guesses, kinds = [], []
        for sample, found, table, merits in self.pages:
            known, models = sample.known, self.unseen_by(sample)
            kind = kind_of_page(known)
            if kind != "item" and merits is None and (kind == "thread" or known.corpus != "genres"):
                continue  # It may have one post, or no entry.
            (scores,) = log_odds(models["run"], table)
            best = scores.argmax()
            if kind == "list":
                sample.likely_run = found.runs[best]
            views = with_and_without_address(sample.lines)
            weight = kind_weight(known, merits is not None) / len(views)
            for lines in views:
                page = page_features(lines, models["kind words"])
                whole = kind_features(lines, found.runs[best], table[:, best], scores[best], page)
                guesses += [(sample, one) for one in kind_examples(page, kind, weight)]
                kinds += [(sample, one) for one in kind_examples(whole, kind, weight)]
        self.fit("kind guess", guesses, partial(fit_kinds, members=1))
        self.fit("kind", kinds, partial(fit_kinds, members=4))

    def _judged(self, sample: Sample) -> Iterator[Judged]:
        """The page's runs, their features, and how right each is. It also sets `sample.run`."""
        found, sample.run = RunFeatures(sample.lines, find_runs(sample.lines)), None
        if found.runs:
            merits = run_merits(sample.known, sample.lines, found.runs)
            sample.run = None if merits is None else found.runs[merits.argmax()]
            yield sample, found, found.table(), merits

    def _changed(
        self, sample: Sample, change: Callable[[Document], object], without: str | None = None
    ) -> Sample:
        known, models = sample.known, self.unseen_by(sample)
        document, _ = open_page(known.page)
        change(document)
        url = None if change is _without_names else known.url
        lines = Lines(document, url, lay_out(document, without=without))
        find_headline(lines, models)
        lines.body = find_body(lines, models, lines.frame)
        return Sample(replace(known, weight=known.weight / 2), lines)

    def _shortened(self, sample: Sample) -> Iterator[Judged]:
        """The page with all but its first one or two records removed."""
        whole = sample.run
        assert whole is not None
        count = 2 if kind_of_page(sample.known) == "thread" else 1 + len(whole.starts) % 3 // 2
        if len(whole.starts) <= count or whole.form not in (ELEMENTS, WRAPPERS):
            return

        def shorten(document: Document) -> None:
            elements = lay_out(document, without=REST_OF_MENUS).elements
            for box in whole.boxes[count:]:
                elements[box].extract()

        short = self._changed(sample, shorten, REST_OF_MENUS)
        found = RunFeatures(short.lines, find_runs(short.lines))
        merits = np.array(
            [run[:2] == (whole.starts[:count], whole.stops[:count]) for run in found.runs], float
        )
        if merits.any():
            yield short, found, found.table(), merits

    def columns(self) -> None:
        for column in COLUMNS:
            examples = [
                (s, c)
                for s in self.samples
                for make in (page_choices, record_choices)
                for c in make(column, s)
            ]
            self.fit(column, examples, fit_choices)

    def record_texts(self) -> None:
        examples = []
        for sample in self.samples:
            known, lines, run = sample.known, sample.lines, sample.run
            is_thread = kind_of_page(known) == "thread"
            if run is None or not (known.corpus == "sites" or is_thread):
                continue
            scopes = scopes_of(lines, run)[:40]
            guesses = record_values(lines, scopes, kind_of_page(known), self.unseen_by(sample))
            shares, weights = np.zeros((2, lines.count))
            if known.corpus == "genres":
                shares, weights = covered(lines.texts, known.truth["main"]), weights + 1
                for line in taken_lines(guesses)[1]:
                    shares[line] = 0
            else:
                for at, number, _ in pairs_of(known, lines, run):
                    if at < len(scopes):
                        start, stop, _ = scopes[at]
                        shares[start:stop] = covered(
                            lines.texts[start:stop], known.truth["rows"][number].get("text") or ""
                        )
                        weights[start:stop] = 2 if "text" in known.truth["rows"][number] else 0.5
            at = record_lines(scopes)
            size = lines.leaves.full_width[at].clip(20, 200)
            examples.append(
                (
                    sample,
                    weighted(
                        text_features(lines, scopes, is_thread, taken_lines(guesses)),
                        shares[at],
                        weights[at] * size / size.sum(),
                    ),
                )
            )
        self.fit(
            "record text",
            examples,
            lambda pages: train_network(pages, units=24, epochs=30, members=2),
        )


def _without_names(document: Document) -> None:
    """Make the page's markup as plain as an old page's: no telling names, and no embedded data."""
    document.remove("script, meta, link, base")
    for element in document.select("[class], [id], [role], [itemprop], [itemscope]"):
        name = element.attr("class")
        for attribute in ("id", "role", "itemprop", "itemscope"):
            element.attrs.pop(attribute, None)
        if name:
            element.attrs["class"] = codecs.encode(name, "rot13")


def line_terms(
    body: Any, kept: np.ndarray
) -> tuple[sparse.csr_array, list[dict[str, float]], list[dict[str, float]]]:
    """Which boxes are round each line, the terms of each box, and those of each line."""
    layout, words = body.leaves.layout, body.words()
    names = [body.leaves.name_words[name] for name in body.leaves.box_name.tolist()]
    places = np.flatnonzero(kept)[:, None]
    inside = sparse.csr_array((layout.start[1:] <= places) & (places < layout.stop[1:]))
    tables = np.where(body.holds_core, "name round core", "name apart").tolist()
    return (
        inside,
        [_bag(*pair) for pair in zip(tables[1:], names[1:], strict=True)],
        [_bag("word", words[line]) for line in places[:, 0]],
    )


def _bag(table: str, words: Any) -> dict[str, float]:
    bag: dict[str, float] = {}
    for word in words:
        bag[f"{table}\t{word}"] = bag.get(f"{table}\t{word}", 0) + len(words) ** -0.5
    return bag


def fit_body_words(pages: list[Any]) -> dict[str, dict[str, float]]:
    sites, parts, targets, weights = zip(*pages, strict=True)
    bags = [[*boxes, *lines] for _, boxes, lines in parts]
    mixes = [sparse.hstack([inside, sparse.eye(inside.shape[0])]) for inside, _, _ in parts]
    found = fit_words(
        sites,
        bags,
        sparse.block_diag(mixes, "csr"),
        np.concatenate(targets),
        np.concatenate(weights),
        2.0,
    )
    model: dict[str, dict[str, float]] = {"name apart": {}, "name round core": {}, "word": {}}
    for name, weight in found.items():
        table, word = name.split("\t")
        model[table][word] = weight
    return model


def write(models: shipped.Models, path: Path) -> None:
    networks = {name for name, model in models.items() if "hidden" in model and "lowest" in model}
    arrays = {
        f"{name}.{key}": array.astype(np.float32)
        for name in sorted(networks)
        for key, array in models[name].items()
    }
    weights = json.dumps(
        {name: models[name] for name in models if name not in networks},
        ensure_ascii=False,
        sort_keys=True,
    )
    np.savez_compressed(
        path, credit=np.array(CREDIT), weights=np.frombuffer(weights.encode(), np.uint8), **arrays
    )


def samples_of(pages: Iterator[Known]) -> Iterator[Sample]:
    for known in pages:
        try:
            document, _ = open_page(known.page)
        except ValueError:
            continue
        if (layout := lay_out(document, without=REST_OF_MENUS)).texts:
            yield Sample(known, Lines(document, known.url, layout))


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    np.seterr(divide="raise", invalid="raise")  # One NaN among the features spoils a network.
    trainer = Trainer(list(samples_of(known_pages(Path(sys.argv[1])))))
    for step in (
        trainer.headlines,
        trainer.bodies,
        trainer.runs,
        trainer.kinds,
        trainer.columns,
        trainer.record_texts,
    ):
        step()
    write(trainer.models[-1], shipped.FILE)
    for folder in map(Path, sys.argv[2:]):
        folder.mkdir(exist_ok=True)
        for fold in range(FOLDS):
            write(trainer.models[fold], folder / f"{fold}.npz")
