"""The features by which a run of records is judged to be the page's main list, or its thread."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import Any
from zlib import crc32

import numpy as np

from guidenb.blocks.arrays import Array, Floats, bits, ints, latest, numbered, running, table
from guidenb.blocks.hints import HINTS, TAG_KINDS, hint_bit, tag_bit
from guidenb.blocks.layout import FIELD, IMAGE, Look
from guidenb.items.cues import cues_in
from guidenb.items.lines import Lines
from guidenb.items.runs import FORMS, Run
from guidenb.pages.names import lasting_names

_LABEL = 30  # The length of a short heading.
_NAME_CUES = ("related", "comment", "forum", "author", "user", "list", "single", "price", "date")
_MIXER = 2654435761  # Knuth's multiplier, which spreads a number over all bits.
_UNLIKE = 0.4  # A record less like its run than this is a header, an advert or a pager.


@lru_cache(maxsize=1 << 14)
def _signs(tag: str, names: str) -> int:
    return crc32(f"{tag}{lasting_names(names.partition('#')[0])[:1]}".encode()) >> 1


class RunFeatures:
    def __init__(self, lines: Lines, runs: list[Run]) -> None:
        self.lines, layout = lines, lines.layout
        # Each kind of line gets 32 random signs, so like records have like sums.
        boxes = ints(
            [_signs(tag, name) for tag, name in zip(layout.tags, layout.names, strict=True)]
        )
        looks = layout.look_all & Look.BOLD | layout.look_any & Look.LINK
        self.line_kinds = (boxes[layout.box] + looks) * _MIXER >> 7
        self.signs = running(bits(self.line_kinds, 32) * 2.0 - 1)
        self.runs = runs
        if runs:
            self._index()
            alike = np.split(self._likeness() >= _UNLIKE, self.first[1:])
            purer = [
                run.only(kept.tolist())
                for run, kept in zip(runs, alike, strict=True)
                if 1 < kept.sum() < len(kept)
            ]
            self.runs = list({run[:2]: run for run in reversed(runs + purer)}.values())
            self._index()

    def _index(self) -> None:
        self.starts = ints(chain.from_iterable(run.starts for run in self.runs))
        self.stops = ints(chain.from_iterable(run.stops for run in self.runs))
        self.boxes = ints(chain.from_iterable(run.boxes for run in self.runs))
        self.sizes = ints(len(run.starts) for run in self.runs)
        self.first = np.cumsum(self.sizes) - self.sizes
        self.run_of = np.repeat(np.arange(len(self.runs)), self.sizes)

    def _mean(self, values: Any) -> Array:
        """For each run, the mean of values that are given for each record."""
        return np.add.reduceat(np.asarray(values, float), self.first, axis=-1) / self.sizes

    def _in_records(self, values: Array) -> Array:
        sums = running(values)
        return sums[..., self.stops] - sums[..., self.starts]

    def _likeness(self) -> Array:
        """The cosine of each record's kinds of line with those of the other records in its run."""
        own = self.signs[:, self.stops] - self.signs[:, self.starts]
        own /= np.linalg.norm(own, axis=0) + 1e-9
        others = (self._mean(own) * self.sizes)[:, self.run_of] - own
        cosines: Array = (own * others).sum(axis=0) / (np.linalg.norm(others, axis=0) + 1e-9)
        return cosines

    def _alternation(self) -> Array:
        """How much more a record is like the next but one than the next, as half a record is."""
        own = self.signs[:, self.stops] - self.signs[:, self.starts]
        own /= np.linalg.norm(own, axis=0) + 1e-9
        near, far = ((own * np.roll(own, -step, axis=1)).sum(axis=0) for step in (1, 2))
        gaps: Array = (far - near) * (np.roll(self.run_of, -2) == self.run_of)
        return gaps

    def share_in_finer(self, times: int) -> Array:
        """How much of each run is taken up by one of `times` as many like, linked records."""
        leaves, marks = self.lines.leaves, np.zeros((len(self.runs), self.lines.count + 1))
        np.add.at(marks, (self.run_of, self.starts), 1)
        np.add.at(marks, (self.run_of, self.stops), -1)
        inside = marks.cumsum(axis=1)[:, :-1].clip(0, 1)
        shared = (inside * leaves.full_width) @ inside.T
        linked = self._mean(self._in_records(leaves.link_width) > 0) * self._mean(self._likeness())
        is_finer = self.sizes >= times * self.sizes[:, None]
        shares: Array = (shared / shared.diagonal()[:, None] * is_finer * linked).max(axis=1)
        return shares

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

    def _line_flags(self, numbers: Sequence[int]) -> Array:
        flags = np.zeros(self.lines.count)
        flags[list(numbers)] = 1
        return flags

    def _of_records(self) -> dict[str, Any]:
        lines, leaves, layout = self.lines, self.lines.leaves, self.lines.layout
        first_seen = numbered(lines.texts)
        copies = np.bincount(first_seen)[first_seen]
        counts = self._in_records(
            table(
                leaves.link_width > 0,
                leaves.heading | (leaves.own_hints & hint_bit("title") > 0),
                leaves.heading & (leaves.link_width > 0),
                layout.before[:, IMAGE] > 0,
                self._line_flags(list(lines.prices)),
                self._line_flags(list(lines.dates)) + (layout.look_any & Look.TIME > 0),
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
        likeness, head, last = self._likeness(), self.starts, self.stops - 1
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
            "likeness": table(self._mean(likeness), np.minimum.reduceat(likeness, self.first)),
            "likeness of the first and last": table(
                likeness[self.first], likeness[self.first + self.sizes - 1]
            ),
            "the line before is like a last line": self._mean(
                self.line_kinds[last] == self.line_kinds[head[self.first] - 1][self.run_of]
            ),
            "the line after is like a first line": self._mean(
                self.line_kinds[head]
                == np.append(self.line_kinds, 0)[self.stops[self.first + self.sizes - 1]][
                    self.run_of
                ]
            ),
            "kinds of line in a record": self._mean(
                np.linalg.norm(self.signs[:, self.stops] - self.signs[:, head], axis=0) / n_lines
            ),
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
            * self._mean(self._likeness()).clip(0.05) ** 2
            * np.sqrt(self._mean((self.stops - self.starts).clip(1, 4)))
        )
        prices, dates = (
            running(self._line_flags(list(found)) * ~lines.aside)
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
