"""Pairing the lines of two pages, as a diff that allows moves does.

Lines that are unique on both pages are paired first, and then the neighbours of each pair. All the
page's lines are paired, so a block that resembles a removed clip pairs with its own earlier
version, and is not taken for the clip.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from typing import NamedTuple

from guidenb.blocks.layout import Layout
from guidenb.clips.search import words_of
from guidenb.pages.names import without_digits

# The characters of text, the enclosing tags and the characters of a name that a `Line` keeps.
KEPT_TEXT, _KEPT_TAGS, _KEPT_NAME = 400, 12, 100
# The rest were set by hand. `benchmarks/clips.py` measures their effect.
_RARE = 6  # A word on more lines than this is not used to look for an edited line.
# The least word overlap (Dice) for two lines to pair, with other tags and with the same tags:
_OVERLAP_ANYWHERE = {False: 0.7, True: 0.5}
_OVERLAP_BESIDE_A_PAIR = {False: 0.8, True: 0.4}
_SAME_TAGS_BONUS = 0.25  # Added to the overlap when candidates are ranked.


class Line(NamedTuple):
    """A leaf of a `Layout`, as a store keeps it without the tree. A change needs a new format."""

    text: str
    tags: str  # The elements round it, from the outside in.
    name: str  # The first class, or the id, of the nearest that has one.
    depth: int
    joint: int  # The depth of the element that it shares with the line before.

    @property
    def place(self) -> tuple[str, str]:
        return self.tags, self.name


def lines_of(layout: Layout) -> list[Line]:
    if not layout.texts:
        return []
    parents, depths, starts = (a.tolist() for a in (layout.parent, layout.depth, layout.start))
    trails: list[tuple[str, ...]] = [()]
    names = [""]
    joints = [0, *layout.depth[layout.box[1:]].tolist()]
    for box, element in enumerate(layout.elements[1:], 1):
        trails.append((*trails[parents[box]], element.tag)[-_KEPT_TAGS:])
        own = (element.attr("class") or element.attr("id") or "")[:_KEPT_NAME].split()
        names.append(without_digits(own[0]) if own else names[parents[box]])
        joints[starts[box]] = min(joints[starts[box]], depths[box] - 1)
    tags = list(map(" ".join, trails))
    return [
        Line(text[:KEPT_TEXT], tags[box], names[box], depths[box], joint)
        for text, box, joint in zip(layout.raw_texts, layout.box.tolist(), joints, strict=True)
    ]


class Lines(list[Line]):
    """A page's lines, with their words worked out when first needed."""

    @cached_property
    def words(self) -> list[frozenset[str]]:
        return [frozenset(words_of(line.text) or [line.text]) for line in self]

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(word for words in self.words for word in words)


class Pairing:
    """`new_of` maps old lines to new ones. Those in `by_place` were paired by markup alone.

    With `same_tags`, lines pair by text only if they have the same tags: another page of a
    template may show this page's title, in its list of related items.
    """

    def __init__(self, old: Lines, new: Lines, clip: range, same_tags: bool) -> None:
        self.old, self.new, self.clip, self.same_tags = old, new, clip, same_tags
        self.new_of: dict[int, int] = {}
        self.old_of: dict[int, int] = {}
        if not same_tags:
            self._pair_unique(lambda line: line.text)
        self._pair_unique(lambda line: (line.text, line.tags, line.name))
        self._pair_unique(lambda line: (line.text, line.tags))
        self._spread(lambda i, j: old[i][:3] == new[j][:3])
        self._spread(lambda i, j: old[i][:2] == new[j][:2])
        self._pair_edited()
        self._spread(self._alike)
        # A repeated line that has moved is unique now that its other copies are paired.
        self._pair_unique(lambda line: (line.text, line.tags))
        if not same_tags:
            self._pair_unique(lambda line: line.text)
        self._spread(self._alike)
        by_text = set(self.new_of)
        self._follow_renaming()
        self._spread(self._same_place)
        self._pair_first_in_place()
        self._spread(self._same_place)
        self.by_place = set(self.new_of) - by_text

    def _pair(self, i: int, j: int) -> None:
        self.new_of[i], self.old_of[j] = j, i

    def _free(self, *keys: Iterable[Hashable]) -> Iterable[tuple[list[int], list[int]]]:
        """The unpaired lines of both pages that have the same key."""
        groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for side, paired in enumerate((self.new_of, self.old_of)):
            for at, key in enumerate(keys[side]):
                if at not in paired:
                    groups[key][side].append(at)
        return filter(all, groups.values())

    def _pair_unique(self, key: Callable[[Line], Hashable]) -> None:
        for olds, news in self._free(map(key, self.old), map(key, self.new)):
            if len(olds) == len(news) == 1:
                self._pair(olds[0], news[0])

    def _pair_first_in_place(self) -> None:
        for olds, news in self._free(self.places, self.new_places):
            self._pair(olds[0], news[0])

    def _pair_edited(self) -> None:
        """Pair lines that share most of their words, the most alike first."""
        holders = defaultdict(list)
        for j, words in enumerate(self.new.words):
            for word in words if j not in self.old_of else ():
                holders[word].append(j)
        candidates = []
        for i, words in enumerate(self.old.words):
            if i in self.new_of:
                continue
            rare = (word for word in words if self.old.counts[word] <= _RARE)
            for j in {j for word in rare if len(holders[word]) <= _RARE for j in holders[word]}:
                same = self.old[i].tags == self.new[j].tags
                likeness = self._likeness(i, j)
                # An equal line that is still unpaired occurs several times. `_spread` pairs it.
                if likeness >= _OVERLAP_ANYWHERE[same] and self.old[i].text != self.new[j].text:
                    candidates.append((-likeness - same * _SAME_TAGS_BONUS, abs(i - j), i, j))
        for *_, i, j in sorted(candidates):
            if i not in self.new_of and j not in self.old_of:
                self._pair(i, j)

    def _follow_renaming(self) -> None:
        """Where the same text now has other class names, give the old lines the new names."""
        old, new = self.old, self.new
        before, after = ({line.name for line in lines} for lines in (old, new))
        pairs = [(old[i], new[j]) for i, j in self.new_of.items() if old[i].tags == new[j].tags]
        renamed = {a.name: b.name for a, b in pairs if a.name not in after and b.name not in before}
        self.places = [(line.tags, renamed.get(line.name, line.name)) for line in old]
        self.new_places = [line.place for line in new]
        if len(renamed) > len(before & after):  # Most were renamed, so ignore unmatched names.
            known = before & after | set(renamed.values())
            self.places, self.new_places = (
                [(tags, name if name in known else "?") for tags, name in places]
                for places in (self.places, self.new_places)
            )

    def _likeness(self, i: int, j: int) -> float:
        if self.same_tags and self.old[i].tags != self.new[j].tags:
            return 0.0
        before, after = self.old.words[i], self.new.words[j]
        return 2 * len(before & after) / (len(before) + len(after))

    def _alike(self, i: int, j: int) -> bool:
        return self._likeness(i, j) >= _OVERLAP_BESIDE_A_PAIR[self.old[i].tags == self.new[j].tags]

    def _same_place(self, i: int, j: int) -> bool:
        return self.places[i] == self.new_places[j]

    def _spread(self, fits: Callable[[int, int], bool]) -> None:
        """Pair the unpaired neighbours of pairs, those with the deepest common element first.

        That order pairs a repeated "Reply" line by the post that holds it, not by the next post.
        """
        old, new, waiting = self.old, self.new, list[tuple[int, bool, int, int]]()

        def offer(i: int, j: int) -> None:
            for a, b in ((i + 1, j + 1), (i - 1, j - 1)):
                inside = 0 <= a < len(old) and 0 <= b < len(new)
                if inside and a not in self.new_of and b not in self.old_of and fits(a, b):
                    at_end = not 0 <= i < len(old)
                    joint = -1 if at_end else min(old[max(a, i)].joint, new[max(b, j)].joint)
                    crosses = (a in self.clip) != (i in self.clip)
                    heapq.heappush(waiting, (-joint, crosses, a, b))

        for pair in (*self.new_of.items(), (-1, -1), (len(old), len(new))):
            offer(*pair)
        while waiting:
            *_, i, j = heapq.heappop(waiting)
            if i not in self.new_of and j not in self.old_of:
                self._pair(i, j)
                offer(i, j)
