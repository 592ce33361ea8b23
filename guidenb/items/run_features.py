"""The features by which a run of records is judged to be the page's main list, or its thread."""

import re
from functools import cached_property, lru_cache
from itertools import chain, starmap
from typing import Any
from zlib import crc32

import numpy as np

from guidenb.blocks.arrays import (
    Array,
    Floats,
    bits,
    earlier,
    flagged,
    ints,
    later,
    latest,
    running,
    table,
)
from guidenb.blocks.hints import HINTS, TAG_KINDS, hint_bit, tag_bit
from guidenb.blocks.layout import FIELD, IMAGE, Look
from guidenb.items.cues import cues_in
from guidenb.items.lines import Lines
from guidenb.items.runs import FORMS, Run
from guidenb.pages.names import lasting_names

_LABEL = 30  # The length of a short heading.
_NAME_CUES = ("related", "comment", "forum", "author", "user", "list", "single", "price", "date")
_MIXER = 2654435761  # Knuth's multiplier, which spreads a number over all bits.
_SIGNS = 32
_NUMBER = re.compile(r"[#(\[]?(\d{1,5})(?![\d/-]|[.,:]\d)")
_UNLIKE = 0.4  # A record less like its run than this is a header, an advert or a pager.


@lru_cache(maxsize=1 << 14)
def _signs(tag: str, names: str) -> int:
    return crc32(f"{tag}{lasting_names(names.partition('#')[0])[:1]}".encode()) >> 1


def _lengths(sums: Array) -> Array:
    lengths: Array = np.sqrt(np.einsum("wsr,wsr->wr", sums, sums)) + 1e-6
    return lengths


class RunFeatures:
    def __init__(self, lines: Lines, runs: list[Run]) -> None:
        self.lines, layout = lines, lines.layout
        # Each kind of line gets random signs, so like records have like sums.
        boxes = ints(starmap(_signs, lines.leaves.names))[lines.leaves.box_name]
        looks = layout.look_all & Look.BOLD | layout.look_any & Look.LINK
        self.line_kinds = (boxes[layout.box] + looks) * _MIXER >> 7
        # Old pages have no names. There depth and type tell a record from the rows around it.
        settings = layout.depth[layout.box] << len(Look.NAMES) | layout.look_any
        forms = (self.line_kinds + settings) % (1 << 31) * _MIXER >> 7
        signs = np.concatenate([bits(self.line_kinds, _SIGNS), bits(forms, _SIGNS)])
        self.signs = running(signs * 2.0 - 1).astype(np.float32).reshape(2, _SIGNS, -1)
        self.runs = runs
        if runs:
            self._index()
            alike = self.likeness >= _UNLIKE
            counts = np.add.reduceat(alike, self.first, axis=1, dtype=int)
            purer = [
                runs[at].only(alike[way, self.run_of == at].tolist())
                for way, at in np.argwhere((counts > 1) & (counts < self.sizes)).tolist()
            ]
            self.runs = list({run[:2]: run for run in reversed(runs + purer)}.values())
            self._index()

    def _index(self) -> None:
        self.starts = ints(chain.from_iterable(run.starts for run in self.runs))
        self.stops = ints(chain.from_iterable(run.stops for run in self.runs))
        self.boxes = ints(chain.from_iterable(run.boxes for run in self.runs))
        self.sizes = ints(len(run.starts) for run in self.runs)
        self.first = np.cumsum(self.sizes) - self.sizes
        self.last = self.first + self.sizes - 1
        self.run_of = np.repeat(np.arange(len(self.runs)), self.sizes)
        # The cosine of each record's lines with those of the other records in its run.
        sums = self.signs[..., self.stops] - self.signs[..., self.starts]
        self.lengths = _lengths(sums)
        self.shapes = sums / self.lengths[:, None]
        totals = np.add.reduceat(self.shapes, self.first, axis=-1)
        others = totals.repeat(self.sizes, axis=-1) - self.shapes
        self.likeness = np.einsum("wsr,wsr->wr", self.shapes, others) / _lengths(others)

    def _mean(self, values: Any) -> Array:
        """For each run, the mean of values that are given for each record."""
        return np.add.reduceat(values, self.first, axis=-1, dtype=np.float32) / self.sizes

    def _in_records(self, values: Array) -> Array:
        sums = running(values)
        return sums[..., self.stops] - sums[..., self.starts]

    def _alternation(self) -> Array:
        """How much more a record is like the next but one than the next, as half a record is."""
        own, gaps = self.shapes[0], np.zeros(len(self.starts))
        gaps[:-2] = np.einsum("sr,sr->r", own[:, :-2], own[:, 2:] - own[:, 1:-1])
        gaps[:-2] *= self.run_of[2:] == self.run_of[:-2]
        return gaps

    def share_in_finer(self, times: int) -> Array:
        """How much of each run is taken up by one of `times` as many like, linked records."""
        shares: Array = (self._shares_in * (self.sizes >= times * self.sizes[:, None])).max(axis=1)
        return shares

    @cached_property
    def _shares_in(self) -> Array:
        linked = self._mean(self._in_records(self.lines.leaves.link_width) > 0)
        inside, widths = self._inside, self.lines.leaves.full_width.astype(np.float32)
        shared = (inside * widths) @ inside.T
        shares: Array = shared / shared.diagonal()[:, None] * linked * self._mean(self.likeness[0])
        return shares

    @cached_property
    def _inside(self) -> Floats:
        """Whether each run holds each line."""
        marks = np.zeros((len(self.runs), self.lines.count + 1), np.float32)
        marks[self.run_of, self.starts] = 1
        marks[self.run_of, self.stops] -= 1
        inside: Floats = np.minimum(marks.cumsum(axis=1)[:, :-1], 1)
        return inside

    def _counting(self) -> Array:
        """Whether each record starts with the number after that of the record before."""
        numbers = np.full(self.lines.count, -2)
        for line, text in self.lines.numeric:
            if number := _NUMBER.match(text):
                numbers[line] = int(number[1])
        own = numbers[self.starts]
        follows: Array = own == earlier(own, -2) + 1
        follows |= later(follows)
        return follows

    def _recurs(self) -> Array:
        """Whether a record has another line like its first, as a row of cards does."""
        order = np.argsort(self.line_kinds, kind="stable")
        following = np.full(self.lines.count, self.lines.count)
        same = self.line_kinds[order[1:]] == self.line_kinds[order[:-1]]
        following[order[:-1][same]] = order[1:][same]
        return following[self.starts] < self.stops

    def _spread(self, values: Array) -> Array:
        logs = np.log1p(values)
        spread: Array = np.sqrt((self._mean(logs**2) - self._mean(logs) ** 2).clip(0))
        return spread

    def table(self) -> Floats:
        """A row for each feature and a column for each run."""
        features = self._of_records() | self._of_place()
        return table(*features.values())

    def _ends(self, values: Array) -> Array:
        """The values of each run's first and last record, less the run's mean."""
        mean = self._mean(values)
        return table(values[..., self.first] - mean, values[..., self.last] - mean)

    def _of_records(self) -> dict[str, Any]:
        lines, leaves, layout = self.lines, self.lines.leaves, self.lines.layout
        copies = lines.copies
        counts = self._in_records(
            table(
                leaves.link_width > 0,
                leaves.heading | (leaves.own_hints & hint_bit("title") > 0),
                leaves.heading & (leaves.link_width > 0),
                layout.before[:, IMAGE] > 0,
                flagged(lines.prices, lines.count),
                flagged(lines.dates, lines.count) | (layout.look_any & Look.TIME > 0),
                leaves.prose,
                leaves.hints & hint_bit("meta") > 0,
                (layout.before[:, FIELD] > 0) | (layout.look_any & Look.CONTROL > 0),
                layout.look_any & Look.JUMP > 0,
                copies > 1,
                leaves.ending == 2,
            )
        )
        width, linked, body, repeated = self._in_records(
            table(
                leaves.full_width,
                leaves.full_link_width,
                lines.body * leaves.full_width,
                (copies > 1) * leaves.full_width,
            )
        )
        self.width, self.body, n_lines = width, body, self.stops - self.starts
        likeness, head, last = self.likeness, self.starts, self.stops - 1
        head_kind = leaves.box_class[layout.box[head]]
        name_cues = np.array(
            [
                [cue in cues for cue in _NAME_CUES]
                for cues in (
                    cues_in(layout.names[box][:100])
                    for box in chain(
                        self.boxes[self.first],
                        layout.parent[self.boxes[self.first]],
                        layout.parent[layout.parent[self.boxes[self.first]]],
                    )
                )
            ]
        ).T.reshape(len(_NAME_CUES), 3, -1)
        return {
            "records": table(self.sizes, self.sizes == 2, self.sizes > 4),
            "form": np.array([[run.form == form for run in self.runs] for form in FORMS]),
            "lines in a record": table(
                np.expm1(self._mean(np.log1p(n_lines))),
                self._spread(n_lines),
                self._mean(n_lines == 1),
            ),
            "width of a record": table(
                np.expm1(self._mean(np.log1p(width))) / 20, self._spread(width)
            ),
            "widest record's share": np.maximum.reduceat(width, self.first)
            / self._mean(width)
            / self.sizes,
            "share in links, the body and repeats": self._mean(
                table(linked, body, repeated) / width
            ),
            "share of records with": self._mean(counts > 0),
            "share of records with just one": self._mean(counts[:6] == 1),
            "count in a record": self._mean(counts[:6]),
            "likeness": table(self._mean(likeness), np.minimum.reduceat(likeness, self.first, 1)),
            "likeness of the first and last": self._ends(likeness),
            "size of the first and last": self._ends(np.log(table(n_lines, width))),
            "links and fields in the first and last": self._ends(
                table(linked / width, counts[8] > 0)
            ),
            "numbered": table(self._mean(counting := self._counting()), self._ends(counting)),
            "rows of data": self._mean(leaves.in_data[head]),
            "under a row of headers": (layout.look_all & Look.BOLD > 0)[head[self.first] - 1]
            & (leaves.kind[head[self.first] - 1] & tag_bit("cell") > 0),
            "the line before is like a last line": self._mean(
                self.line_kinds[last] == self.line_kinds[head[self.first] - 1][self.run_of]
            ),
            "a heading is left out before each": self._mean(
                leaves.heading[head - 1] & (head != earlier(self.stops, -1))
            ),
            "the line after is like a first line": self._mean(
                self.line_kinds[head]
                == np.append(self.line_kinds, 0)[self.stops[self.last]][self.run_of]
            ),
            "kinds of line in a record": self._mean(self.lengths[0] / n_lines),
            "alternate": self._mean(self._alternation()),
            "share in a finer run": self.share_in_finer(2),
            "first line's kind recurs in the record": self._mean(self._recurs()),
            "first lines alike": self._mean(
                head_kind == head_kind[self.first + self.sizes // 2][self.run_of]
            ),
            "first line": self._mean(
                table(
                    leaves.heading[head],
                    leaves.link_width[head] > 0,
                    leaves.ending[head] == 2,
                    leaves.kind[head] & tag_bit("label") > 0,
                    copies[head] > 1,
                    leaves.width[head] / 50,
                )
            ),
            "last line": self._mean(
                table(leaves.heading[last], leaves.all_link[last], leaves.prose[last])
            ),
            "tag": self._mean(bits(leaves.box_kind[self.boxes], len(TAG_KINDS))),
            "own hints": self._mean(bits(leaves.box_hints[self.boxes], len(HINTS))),
            "hints that the headline lacks": self._mean(
                bits(leaves.hints[head] & ~leaves.hints[lines.headline], len(HINTS))
            ),
            "own names say": name_cues[:, 0],
            "outer names say": name_cues[:, 1:].any(axis=1),
        }

    def _of_place(self) -> dict[str, Any]:
        lines, leaves = self.lines, self.lines.leaves
        start, stop = self.starts[self.first], np.maximum.reduceat(self.stops, self.first)
        main = leaves.full_width * ~lines.aside * ~lines.frame
        sums = running(
            table(
                leaves.full_width,
                main,
                lines.body * leaves.full_width,
                leaves.prose * leaves.full_width * ~lines.aside,
            )
        )
        totals = sums[:, -1:] + 50
        width, body = self._mean([self.width, self.body]) * self.sizes
        headline = lines.headline
        weight = (
            self._mean(np.sqrt(self.width.clip(0, 400)))
            * self.sizes
            * (1 - 0.9 * self._mean(lines.aside[self.starts]))
        )
        tidy = (
            weight
            * self._mean(self.likeness[0]).clip(0.05) ** 2
            * np.sqrt(self._mean((self.stops - self.starts).clip(1, 4)))
        )
        prices, dates = (
            running(flagged(found, lines.count) & ~lines.aside)
            for found in (lines.prices, lines.dates)
        )
        pager = running(leaves.hints & ~leaves.hints[headline] & hint_bit("trail") > 0)
        heading = latest(leaves.heading)[(start - 1).clip(0)]
        said = [cues_in(lines.texts[line][:_LABEL]) for line in heading.tolist()]
        # Whether each run lies within one record of each other run, or one record is all of it.
        within = (
            np.add.reduceat(
                (self.starts[:, None] <= start) & (stop <= self.stops[:, None]), self.first, axis=0
            )
            > 0
        )
        overlap = (np.minimum(stop[:, None], stop) - np.maximum(start[:, None], start)) / (
            stop - start
        ) > 0.8
        np.fill_diagonal(overlap, False)
        rival = (overlap * weight[:, None]).argmax(axis=0)
        return {
            "share of the page": table(width / totals[0], width / totals[1], body / totals[2]).clip(
                0, 1
            ),
            "share of its own span": width / (sums[0, stop] - sums[0, start]),
            "weight": table(weight / weight.max(), weight / (weight[rival] + weight), weight / 50),
            "tidy weight": table(
                tidy / tidy.max(), tidy / (tidy[rival] + tidy + 1e-9), np.argsort(np.argsort(-tidy))
            ),
            "records against its rival's": self.sizes / (self.sizes[rival] + self.sizes),
            "inside a record of a run": (
                within * self.sizes[:, None] * (self.sizes[:, None] > 1)
            ).max(axis=0),
            "body outside": (totals[2] - body) / 200,
            "text since the headline": (sums[1:, start] - sums[1:, [headline]]) / 100,
            "text after": table((totals[1:] - sums[1:, stop]) / totals[1:]),
            "lines from the headline": start - headline,
            "spans the headline": table(
                (start <= headline) & (headline < stop),
                self._mean((self.starts <= headline) & (headline < self.stops)) > 0,
            ),
            "levels from the headline": [
                lines.levels_apart(line, headline) for line in start.tolist()
            ],
            "prices and dates since the headline": table(
                prices[start] - prices[headline], dates[start] - dates[headline]
            ).clip(0, 3),
            "share of the prices": (prices[stop] - prices[start]) / (prices[-1] + 1),
            "a pager follows": pager[(stop + 3).clip(0, lines.count)] > pager[stop],
            "under the headline": heading == headline,
            "heading says": np.array(
                [[cue in cues for cues in said] for cue in ("related", "comment", "list")]
            ),
            "place on the page": table(start, stop) / lines.count,
        }
