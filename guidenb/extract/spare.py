"""Labelled values that have no column, until a page gives a reason for one.

They are of two kinds. One was the same on every training page, or the same as another column.
The other has a label that no training page printed, marked up as the template's own labels are.
"""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from guidenb.batch.rows import PAGE, STANDARD, Row, Usual
from guidenb.extract.facts import LONGEST_FACT
from guidenb.extract.fields import Field
from guidenb.extract.places import beside, select
from guidenb.extract.routes import restored, whole_text
from guidenb.extract.sheet import Sheet, colon_at
from guidenb.items.columns import column_key
from guidenb.items.label_text import label_key
from guidenb.items.labels import is_label, name_of
from guidenb.pages.text_nodes import text_nodes

_key = lru_cache(maxsize=1 << 12)(column_key)


@lru_cache(maxsize=1 << 12)
def _may_label(text: str) -> bool:
    return is_label(name_of(text))


class Spare:
    """Reads them. In `stored`, each of `fields` has a `usual` value or is the `same_as` a column.

    Each of `families` is a route whose selector finds labels, and `known` lists those to pass over.
    """

    def __init__(self, stored: Mapping[str, Any]) -> None:
        self._stored = stored.get("fields", {})
        self.fields = {name: Field.restored(field) for name, field in self._stored.items()}
        self._families = [restored(route).place for route in stored.get("families", ())]
        self._known = set(stored.get("known", ()))

    def add_to(self, row: Row, sheet: Sheet) -> Row:
        for name, field in self.fields.items():
            stored, value = self._stored[name], field.value(sheet)
            usual = row.get(stored["same_as"]) if "same_as" in stored else stored["usual"]
            if value is not None:
                row[name] = Usual(value) if value == usual else value
        taken = None
        for name, value in self._new_labels(sheet):
            is_prose = len(value) > LONGEST_FACT and value[:LONGEST_FACT] in str(row.get("text"))
            if name not in row and any(map(str.isalnum, value)) and not is_prose:
                taken = taken or set(map(_key, (PAGE, *row)))
                if _key(name) not in taken:
                    row[f"{name} (as printed)" if name in STANDARD else name] = value
        return row

    def _new_labels(self, sheet: Sheet) -> Iterator[tuple[str, str]]:
        for (header, turn), cell in sheet.cells.items() if self._known else ():
            if header and not turn and label_key(header) not in self._known:
                yield header, whole_text(cell.descendants)
        for family in self._families:
            for holder in select(sheet, family.selector):
                text = next(holder.stripped_strings, "")
                if label_key(text) in self._known or not _may_label(text):
                    continue
                node = next(node for node in text_nodes(holder) if node.data.strip())
                i = sheet.position.get(node) if node.parent == holder else None
                # A family's label is ":" if its labels need a colon to be told from other text.
                if i is not None and (not family.label or colon_at(sheet, i)):
                    yield name_of(text), whole_text(beside(sheet, i, family))
