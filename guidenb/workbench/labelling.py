"""The Label job: the labels CSV, kept in step with each action, and training from it."""

import hashlib
import os
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from guidenb.classify.page_type import PageTypeClassifier
from guidenb.inspection.evaluation import Evaluation, evaluate
from guidenb.inspection.explain import explain
from guidenb.inspection.explanation import Explanation
from guidenb.output import TableWriter, replacing
from guidenb.pages.labels import Entry, read_labels
from guidenb.pages.page import Page
from guidenb.pages.parsing import decode
from guidenb.persist import save
from guidenb.workbench.source import COPIES, Source


@dataclass
class Training:
    """A saved model's cross-validation, with an explanation of each error by page number."""

    evaluation: Evaluation
    errors: dict[int, Explanation]
    labels: list[str]


class Labelling:
    """A label for each page ("" for none) and a name for each group; -1 holds the ungrouped."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.file, self.model_file = source.folder / "labels.csv", source.folder / "model.json"
        self.members: dict[int, list[int]] = {
            group: [exemplar] for group, exemplar in enumerate(source.groups.exemplars_.tolist())
        }
        for number, group in enumerate(source.groups.labels_.tolist()):
            if [number] != self.members.setdefault(group, [])[:1]:
                self.members[group].append(number)
        self.training: Training | None = None
        self._files = [self._file_of(page) for page in source.pages]
        self._stamp: tuple[int, int] | None = (-1, -1)
        self.reload()

    def reload(self) -> None:
        """Take in the CSV if anything else has written it, so that those edits are not lost."""
        if (stamp := self._stamp_now()) == self._stamp:
            return
        written = read_labels(self.file) if stamp else []
        entries = [row._replace(path=row.path and row.path.resolve()) for row in written]
        rows = {row.path: row for row in entries}
        self.labels = [
            (rows[file].label if file in rows else page.label) or ""
            for file, page in zip(self._files, self.source.pages, strict=True)
        ]
        own = set(self._files)
        self._other_rows = [row for row in entries if row.path not in own]
        self.names = {
            group: Counter(self.labels[number] for number in members).most_common(1)[0][0]
            for group, members in self.members.items()
        } | {-1: ""}
        self._stamp = stamp

    def name_group(self, group: int, name: str) -> None:
        """Label a group's pages, apart from those that have been given another label."""
        name = self._spelled(name, instead_of=self.members[group])
        labels = self.labels.copy()
        # Until a group is named, the sub-folders that its pages lie in are no one's corrections.
        given = {number: self.source.pages[number].label or "" for number in self.members[group]}
        unnamed = self.names[group] in given.values()
        for number, label in given.items():
            if labels[number] == self.names[group] or (unnamed and labels[number] == label):
                labels[number] = name
        self._save(labels)
        self.names[group] = name

    def others(self, group: int) -> int:
        """How many of a group's pages have another label than its name."""
        return sum(self.labels[number] != self.names[group] for number in self.members[group])

    def label_page(self, number: int, label: str) -> None:
        labels = self.labels.copy()
        labels[number] = self._spelled(label, instead_of=[number])
        self._save(labels)

    def train(self) -> None:
        """Cross-validate on the labelled pages, then save a model of them all."""
        pages = {
            number: replace(page, label=label)
            for number, (page, label) in enumerate(zip(self.source.pages, self.labels, strict=True))
            if label
        }
        if len(pages) < 2:
            raise ValueError("Training needs at least two labelled pages. Name a group first.")
        numbers = {id(page): number for number, page in pages.items()}
        errors: dict[int, Explanation] = {}

        class Explaining(PageTypeClassifier):
            """Only the model that made an error can explain it: the saved one knows the page."""

            def predict(self, X: Any) -> NDArray[Any]:
                answers = super().predict(X)
                for page, answer in zip(X, answers, strict=True):
                    if answer != page.label:
                        errors[numbers[id(page)]] = explain(self, page)
                return answers

        labelled = list(pages.values())
        evaluation = evaluate(Explaining(), labelled)
        self._save(self.labels)
        save(PageTypeClassifier().fit(labelled, [p.label for p in labelled]), self.model_file)
        self.training = Training(evaluation, dict(sorted(errors.items())), self.labels)

    def _spelled(self, typed: str, instead_of: list[int]) -> str:
        """A label as other pages spell it, since the CSV's reader takes "Item" for "item"."""
        label, skipped = " ".join(typed.split()), set(instead_of)
        if label.casefold() == "unknown":
            raise ValueError('"unknown" is the answer for a page of no class. Choose another name.')
        others = (other for number, other in enumerate(self.labels) if number not in skipped)
        return next((other for other in others if other.casefold() == label.casefold()), label)

    def _save(self, labels: list[str]) -> None:
        urls = (page.url for page in self.source.pages)
        folder = self.file.parent.resolve()
        for file, page in zip(self._files, self.source.pages, strict=True):
            if not page.source and not file.exists():
                _copy(page, file)
        with replacing(self.file) as stream:
            table = TableWriter(stream, ("file", "label", "url"))
            for path, url, label in (*map(Entry, self._files, urls, labels), *self._other_rows):
                cell = path and os.path.relpath(path, folder).replace(os.sep, "/")
                table.write({"file": cell, "label": label, "url": url})
        self.labels, self._stamp = labels, self._stamp_now()

    def _file_of(self, page: Page) -> Path:
        """A page out of a WARC file is copied beside the CSV, which can only name whole files."""
        if page.source:
            return Path(page.source).resolve()
        html = page.html if isinstance(page.html, bytes) else page.html.encode()
        name = hashlib.sha256(f"{page.url} ".encode() + html).hexdigest()[:16]
        return self.file.parent.resolve() / COPIES / f"{name}.html"

    def _stamp_now(self) -> tuple[int, int] | None:
        return (s.st_mtime_ns, s.st_ino) if self.file.exists() and (s := self.file.stat()) else None


def _copy(page: Page, file: Path) -> None:
    html = page.html
    file.parent.mkdir(exist_ok=True)
    with replacing(file) as stream:
        # The BOM outranks a <meta> that names the old encoding.
        stream.write("\ufeff")
        stream.write(html if isinstance(html, str) else decode(html, page.encoding, page.url))
