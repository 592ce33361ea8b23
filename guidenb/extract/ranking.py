"""Choosing and ordering the discovered fields, so that a person can read their table."""

from collections import Counter
from math import exp
from statistics import median

from guidenb.extract.columns import Column
from guidenb.extract.sheet import letters
from guidenb.extract.survey import MARKED

_LEAST_MERIT = 1.7
_COMPARED = 80


def useful_columns(columns: list[Column], limit: int | None) -> list[Column]:
    """The columns to show, each once: the title, the labelled fields, and then the rest."""
    steady = {c.route.place.selector for c in columns if c.sureness and c.fill >= 0.5}

    def is_stray(column: Column) -> bool:
        """Whether it is a rare label with one value, unlike the template's own labels."""
        is_rare = column.fill < 0.5 and len(set(column.values) - {()}) < 2
        return is_rare and column.route.place.selector not in steady

    wanted = [c for c in columns if not (c.is_clutter or c.is_chance or is_stray(c))]
    columns = _without_duplicates(wanted)
    if not columns:
        return []
    title = max(columns, key=lambda column: column.title_evidence)
    # A page's own facts follow its title, and what is said of other things comes later.
    by_place = sorted(columns, key=lambda column: _offset(column, title))
    start = by_place.index(title)
    merit = {
        column: column.worth + 2 * exp(-abs(i - start) / (25 if i >= start else 12))
        for i, column in enumerate(by_place)
    }
    # Each further column of one family, or much like a better one, tells less.
    families: Counter[object] = Counter()
    better: list[Column] = []
    for column in sorted(columns, key=lambda column: -merit[column]):
        family = _family(column)
        is_labelled = column.sureness and column.is_first
        merit[column] -= min(families[family] * (0.01 if is_labelled else 0.2), 1.5)
        merit[column] -= 0.8 * any(_mostly_agree(column, other) for other in better[:_COMPARED])
        families[family] += 1
        better.append(column)
    ranked = sorted(columns, key=lambda column: -merit[column])
    chosen = {c for c in ranked[:limit] if merit[c] >= _LEAST_MERIT or c.sureness == MARKED}

    def tier(column: Column) -> int:
        if column is title and title.title_evidence > 0.3:
            return 0
        if column.worth < 2.5 or column.fill < 0.25 or column.holders[0].tag == "title":
            return 3
        return 1 if column.sureness and column.is_first else 2

    return sorted((column for column in by_place if column in chosen), key=tier)


def _family(column: Column) -> tuple[str, ...]:
    return tuple(column.surroundings[:3])


def _mostly_agree(column: Column, other: Column) -> bool:
    same = sum(a == b for a, b in zip(column.values, other.values, strict=True) if a)
    return same > 0.6 * len(column.firsts) and column.variety > 0.3


def _offset(column: Column, title: Column) -> float:
    starts = dict(zip(title.sheets, title.positions, strict=True))
    pairs = zip(column.sheets, column.positions, strict=True)
    usual = median(title.positions)
    return median(i - starts.get(sheet, usual) if i >= 0 else 20 for sheet, i in pairs)


def _without_duplicates(columns: list[Column]) -> list[Column]:
    kept: list[tuple[Column, list[tuple[str, ...]]]] = []

    by_value: dict[tuple[int, str], list[tuple[Column, list[tuple[str, ...]]]]] = {}

    def rank(column: Column) -> tuple[float, ...]:
        return column.fill, column.is_list, column.worth

    for column in sorted(columns, key=rank, reverse=True):
        values = [tuple(letters(text[:300]) for text in texts) for texts in column.values]
        # Comparing every pair would take too long on a page of thousands of labels.
        start = next((i, texts[0]) for i, texts in enumerate(values) if texts)
        rivals = kept[:_COMPARED] + by_value.get(start, [])[:_COMPARED]
        if not any(_repeats(column, values, *other) for other in rivals):
            kept.append((column, values))
            for i, texts in enumerate(values):
                by_value.setdefault((i, texts[0] if texts else ""), []).append(kept[-1])
    return [column for column, _ in kept]


def _repeats(
    column: Column, values: list[tuple[str, ...]], other: Column, others: list[tuple[str, ...]]
) -> bool:
    """Whether `column` tells nothing that `other` does not."""
    pairs = [(own, theirs) for own, theirs in zip(values, others, strict=True) if own]
    if not all(theirs for _, theirs in pairs):
        return False
    is_labelled = column.sureness and column.is_first
    if is_labelled and column.route.place != other.route.place and column.name != other.name:
        # Two labels are two fields, even if they have agreed so far.
        is_title = other.name == "title" and column.fill == other.fill
        return is_title and all(own == theirs for own, theirs in pairs)
    if other.is_list > column.is_list:
        return all(own == theirs for own, theirs in pairs)  # Else it is a slot of the list.
    if all(own == theirs[: len(own)] for own, theirs in pairs):
        return True
    # The same value within fixed words, as in "More like <title>".
    frames = {own[0].replace(theirs[0], "\0") for own, theirs in pairs}
    is_framed = len(frames) == 1 and "\0" in frames.pop() and len(pairs) > 2 and other.length > 3
    is_headline = column.holders[0].tag == "title" or column.title_evidence > 0.5
    return is_framed and not (is_labelled or is_headline or column.is_formed)
