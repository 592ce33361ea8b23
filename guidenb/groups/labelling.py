"""Labelling grouped pages, with every change saved to a labels CSV."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from guidenb.groups.clusterer import TemplateClusterer
from guidenb.pages.labels import Entry, copies_folder, file_of, read_labels, save_copy, write_labels
from guidenb.pages.page import Page
from guidenb.pages.text import one_line


class GroupLabels:
    """A label for each page ("" for none) and a name for each group. Group -1 is the ungrouped.

    `groups` was fitted on `pages`. Each group's `members` are page numbers, its exemplar first.
    """

    def __init__(self, pages: Sequence[Page], groups: TemplateClusterer, file: Path) -> None:
        self.pages, self.file = pages, file
        self.members: dict[int, list[int]] = {
            group: [exemplar] for group, exemplar in enumerate(groups.exemplars_.tolist())
        }
        for number, group in enumerate(groups.labels_.tolist()):
            if [number] != self.members.setdefault(group, [])[:1]:
                self.members[group].append(number)
        copies = copies_folder(file)
        self._files = [file_of(page, copies) for page in pages]
        self._stamp: tuple[int, int] | None = (-1, -1)
        self.reload()

    def reload(self) -> None:
        """Read the CSV again if another program has written it, so that its edits are kept."""
        if (stamp := self._stamp_now()) == self._stamp:
            return
        written = read_labels(self.file) if stamp else []
        entries = [row._replace(path=row.path and row.path.resolve()) for row in written]
        rows = {row.path: row for row in entries}
        self.labels = [
            (rows[file].label if file in rows else page.label) or ""
            for file, page in zip(self._files, self.pages, strict=True)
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
        # Labels that came from sub-folder names are not corrections: the first name replaces them.
        given = {number: self.pages[number].label or "" for number in self.members[group]}
        unnamed = self.names[group] in given.values()
        for number, label in given.items():
            if labels[number] == self.names[group] or (unnamed and labels[number] == label):
                labels[number] = name
        self.save(labels)
        self.names[group] = name

    def others(self, group: int) -> int:
        """How many of a group's pages have another label than its name."""
        return sum(self.labels[number] != self.names[group] for number in self.members[group])

    def label_page(self, number: int, label: str) -> None:
        labels = self.labels.copy()
        labels[number] = self._spelled(label, instead_of=[number])
        self.save(labels)

    def save(self, labels: list[str]) -> None:
        copies = copies_folder(self.file)
        for file, page in zip(self._files, self.pages, strict=True):
            if file.parent == copies:
                save_copy(page, file)
        urls = (page.url for page in self.pages)
        write_labels(self.file, [*map(Entry, self._files, urls, labels), *self._other_rows])
        self.labels, self._stamp = labels, self._stamp_now()

    def _spelled(self, typed: str, instead_of: list[int]) -> str:
        """A label as other pages spell it, since the CSV's reader takes "Item" for "item"."""
        label, skipped = one_line(typed), set(instead_of)
        if label.casefold() == "unknown":
            raise ValueError('"unknown" is the answer for a page of no class. Choose another name.')
        others = (other for number, other in enumerate(self.labels) if number not in skipped)
        return next((other for other in others if other.casefold() == label.casefold()), label)

    def _stamp_now(self) -> tuple[int, int] | None:
        return (s.st_mtime_ns, s.st_ino) if self.file.exists() and (s := self.file.stat()) else None
