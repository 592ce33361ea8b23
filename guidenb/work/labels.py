"""Labelling pages by group, with every change saved.

The labels are in a CSV, which other programs may edit. A record beside it holds the groups, their
names, and how each page came by its label.
"""

import secrets
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from guidenb.groups.clusterer import TemplateClusterer
from guidenb.groups.terms import sketch_page
from guidenb.pages.labels import file_of
from guidenb.pages.mapping import map_pages
from guidenb.pages.text import one_line
from guidenb.work.folder import MARKS
from guidenb.work.labels_file import LABELS, rows_of, write_rows
from guidenb.work.records import damaged, read_record, stamp_of, write_record
from guidenb.work.source import COPIES, Source

UNGROUPED = "ungrouped"
# A "given" label is from the source or from an earlier group. A "new" page has none yet.
STATES = INHERITED, CORRECTED, LEFT_OUT, NEW, GIVEN = (
    "inherited", "corrected", "left out", "new", "given",
)  # fmt: skip
_OWN = (CORRECTED, LEFT_OUT)  # The states that naming a group leaves alone.

Undo = Callable[[], object]


class Mark(NamedTuple):
    group: str
    state: str
    label: str  # "" for none.


class GroupLabels:
    """The `marks` of a source's pages, the `names` of their groups, and each group's `members`.

    Pages are given by number. A group has an id that lasts, and keeps its pages from run to run.
    """

    def __init__(self, source: Source, folder: Path) -> None:
        self.source, self.folder, self.file = source, folder, folder / LABELS
        self.files = [file_of(page, folder.resolve() / COPIES) for page in source.pages]
        self._stamp: object = None
        self.reload()

    @property
    def labels(self) -> list[str]:
        return [mark.label for mark in self.marks]

    def reload(self) -> None:
        """Read the files again if another program has written one, so that its edits are kept."""
        if stamp_of(self.file, self.folder / MARKS) == self._stamp:
            return
        record = self._record()
        listed = {row.path: one_line(row.label or "") for row in rows_of(self.folder)}
        self._stored: dict[str, Mark] = record["pages"]  # With the pages that are now absent.
        stored = {n: self._stored[id] for n, id in enumerate(self.source.ids) if id in self._stored}
        names: dict[str, str] = record["groups"] if self.file.exists() else {}
        marks = []
        for group, page in zip(self._groups(stored), self.source.pages, strict=True):
            label = one_line(page.label or "")
            marks.append(Mark(group, GIVEN if label else NEW, label))
        for number, mark in stored.items() if self.file.exists() else ():
            marks[number] = mark._replace(group=marks[number].group)
        written = {n: listed[file] for n, file in enumerate(self.files) if file in listed}
        # A row that has been deleted leaves its page out.
        written |= {
            n: "" for n, m in enumerate(marks) if n not in written and m.state not in (NEW, GIVEN)
        }
        for group, members in _members(marks).items():
            names[group] = _name(group, names.get(group, ""), members, marks, written, stored)
            for number in members:
                mark, label = marks[number], written.get(number, marks[number].label)
                unrecorded = number in written and number not in stored and mark.state == NEW
                if label != mark.label or (unrecorded and names[group]):
                    marks[number] = _labelled(mark, label, names[group])
                elif mark.state == INHERITED and label != names[group]:  # Renamed in its absence.
                    marks[number] = mark._replace(state=GIVEN)
        self._keep(marks, names)

    def name_group(self, group: str, name: str) -> Undo:
        """Label a group's pages, apart from those that were corrected or left out."""
        if group == UNGROUPED:
            raise ValueError("These pages are no group. Label them one by one.")
        name, marks, names = self._spelled(name, self.names[group])
        for number in self.members[group]:
            if marks[number].state not in _OWN:
                marks[number] = Mark(group, INHERITED, name)
        return self._save(marks, names | {group: name})

    def label_pages(self, numbers: list[int], label: str) -> Undo:
        """Give pages a label of their own. "" leaves them out."""
        was = {self.marks[number].label for number in numbers}
        label, marks, names = self._spelled(label, was.pop() if len(was) == 1 else "")
        for number in numbers:
            marks[number] = _labelled(marks[number], label, names[marks[number].group])
        return self._save(marks, names)

    def regroup(self, *parts: list[int]) -> Undo:
        """Make a new group of each part. Its pages keep their labels until it is named."""
        marks, names = self.marks.copy(), self.names.copy()
        for numbers in parts:
            group, labels = _new_group(), {marks[number].label for number in numbers}
            names[group] = name = labels.pop() if len(labels) == 1 else ""
            for number in numbers:
                _, state, label = marks[number]
                if label and label == name:
                    state = INHERITED
                marks[number] = Mark(
                    group, GIVEN if state == INHERITED and not name else state, label
                )
        return self._save(marks, names)

    def split(self, group: str) -> Undo:
        """Divide a group by layout, with the highest tolerance that divides it."""
        members = self.members[group]
        sketches = list(map_pages(sketch_page, [self.source.pages[n] for n in members]))
        for power in range(1, 10):
            found = TemplateClusterer(tolerance=4.0**-power)._fit_sketches(sketches)
            parts = [[members[at] for at in part] for part in _clusters(found)]
            if len(parts) > 1:
                return self.regroup(*parts[1:])
        raise ValueError(
            "These pages have one layout. Filter them by a word, and move those to a new group."
        )

    def save(self) -> None:
        self._save(self.marks, self.names)

    def _record(self) -> dict[str, Any]:
        record = read_record(file := self.folder / MARKS, groups={}, pages={})
        try:
            return record | {"pages": {id: Mark(*mark) for id, mark in record["pages"].items()}}
        except TypeError:
            raise damaged(file) from None

    def _groups(self, stored: Mapping[int, Mark]) -> list[str]:
        """Each page's stored group. Other pages join the group of most of those like them."""
        groups = [stored[n].group if n in stored else UNGROUPED for n in range(len(self.files))]
        for cluster in _clusters(self.source.groups):
            known = Counter(groups[number] for number in cluster if groups[number] != UNGROUPED)
            group = known.most_common(1)[0][0] if known else _new_group()
            for number in cluster:
                groups[number] = group if groups[number] == UNGROUPED else groups[number]
        return groups

    def _spelled(self, typed: str, was: str) -> tuple[str, list[Mark], dict[str, str]]:
        """The label, and copies of the marks and names, with one spelling of it in them all.

        The CSV's reader takes "Item" for "item". So a label is spelled as it is already, unless
        only its letter case was edited.
        """
        label = one_line(typed)
        if (key := label.casefold()) == "unknown":
            raise ValueError('"unknown" is the answer for a page of no class. Choose another name.')
        if key != was.casefold():
            label = next((other for other in self.labels if other.casefold() == key), label)
        marks = [m._replace(label=label) if m.label.casefold() == key else m for m in self.marks]
        return label, marks, {g: label if n.casefold() == key else n for g, n in self.names.items()}

    def _save(self, marks: list[Mark], names: dict[str, str]) -> Undo:
        old_marks = {n: old for n, old in enumerate(self.marks) if old != marks[n]}
        old_names = {group: old for group, old in self.names.items() if old != names[group]}
        rows = zip(self.source.pages, self.files, (mark.label for mark in marks), strict=True)
        write_rows(self.folder, rows)
        self._keep(marks, names)
        return lambda: self._save(
            [old_marks.get(n, mark) for n, mark in enumerate(self.marks)], self.names | old_names
        )

    def _keep(self, marks: list[Mark], names: dict[str, str]) -> None:
        pages = self._stored | dict(zip(self.source.ids, marks, strict=True))
        write_record(self.folder / MARKS, groups=names, pages=pages)
        self.marks, self.names, self._stamp = marks, names, stamp_of(self.file, self.folder / MARKS)
        members = _members(marks)
        self.members = {g: members[g] for g in sorted(names, key=UNGROUPED.__eq__) if g in members}


def _new_group() -> str:
    return secrets.token_hex(4)


def _clusters(clusterer: TemplateClusterer) -> list[list[int]]:
    return [(clusterer.labels_ == n).nonzero()[0].tolist() for n in range(len(clusterer.sizes_))]


def _members(marks: Iterable[Mark]) -> dict[str, list[int]]:
    """Each group's pages, the largest group first."""
    members: dict[str, list[int]] = {}
    for number, mark in enumerate(marks):
        members.setdefault(mark.group, []).append(number)
    return dict(sorted(members.items(), key=lambda item: -len(item[1])))


def _labelled(mark: Mark, label: str, name: str) -> Mark:
    state = LEFT_OUT if not label else INHERITED if label == name else CORRECTED
    return Mark(mark.group, state, label)


def _name(
    group: str,
    name: str,
    members: list[int],
    marks: list[Mark],
    written: Mapping[int, str],
    stored: Mapping[int, Mark],
) -> str:
    """A group's name, given the one recorded and the labels `written` in the CSV."""
    if group == UNGROUPED:
        return ""
    rows = [written[number] for number in members if number in written]
    if rows and not any(number in stored for number in members):
        # Release 0.1 recorded no names.
        label, count = Counter(rows).most_common(1)[0]
        return label if 2 * count > len(rows) else ""
    following = [n for n in members if marks[n].state not in _OWN]
    named = [n for n in following if marks[n].label == name] or following * (not name)
    labels = {written.get(number, marks[number].label) for number in named}
    # All were given one label by the source, or all were changed to one in the CSV.
    return labels.pop() if len(labels) == 1 and len(named) > 1 and "" not in labels else name
