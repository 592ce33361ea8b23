"""Finding a clip's lines on another page. The segmenter is not used."""

from collections import Counter
from difflib import SequenceMatcher
from typing import NamedTuple

from guidenb.blocks.block import Block
from guidenb.blocks.fragments import parse_fragment
from guidenb.clips.pairing import Lines, Pairing
from guidenb.pages.text import squash

# These were set by hand. `benchmarks/clips.py` measures their effect.
# The share of a clip's words that a match needs: in a later version, and on another page.
_ENOUGH_KEPT, _NEARLY_ALL = 0.4, 0.8
_SAME_TEMPLATE = 0.6  # The share of the old page's places that a page of its template has.
_SAME_CHARACTERS = 0.6  # The share of a one-line clip's characters that its new wording has.
_FEW_WORDS = 2  # A clip of no more words is found by its neighbours alone.
_TELLING_PLACES = 3  # A match needs half of the clip's places, or this many.
# In `_core`, a line paired with one of the clip's scores 1, or `_BY_PLACE` if paired by markup
# alone. One paired with another line scores `_OTHER` times that, and a new line scores `_NEW`.
_BY_PLACE, _OTHER, _NEW = 0.3, -0.9, -0.02


class Match(NamedTuple):
    span: range
    title: int | None  # The line that the clip's title became.


def find_span(
    old: Lines, clip: range, title: int | None, new: Lines, other_page: bool
) -> Match | None:
    """Where the lines `clip` of `old` are in `new`, or None.

    In a later version of a page, a block is found by its words. On an `other_page` of the
    template it is found by its place (tags and class), or else by having nearly all its words.
    """
    if old == new:
        return Match(clip, title)
    for by_place in (True, False) if other_page else (False,):
        pairing = Pairing(old, new, clip, same_tags=by_place)
        core = _core(pairing)
        if not core:
            continue
        span = _grown(pairing, core)
        if by_place:
            found = _same_slot(pairing, span, title)
        elif other_page:
            found = _kept(pairing, span) >= _NEARLY_ALL
        else:
            found = (
                _kept(pairing, span) >= _ENOUGH_KEPT
                or _kept_title(pairing, span, title)
                # Not for an item of a list: with all new words, it is another item.
                or (is_one_of_a_kind(old, clip) and _same_slot(pairing, span, title))
                or _reworded(pairing, span)
            )
        if found:
            if title is None:
                return Match(span, None)
            moved = pairing.new_of.get(title, -1)
            return Match(span, moved if moved in span else span.start)
    return None


def links_elsewhere(old: Block, new: Block) -> bool:
    """Whether both blocks start with a line that is a link, of other words and another address."""
    before, after = _headline(old), _headline(new)
    return bool(before and after and before[0] != after[0] and before[1] != after[1])


def _headline(block: Block) -> tuple[str, str | None] | None:
    first = squash(block.text.partition("\n")[0])
    links = parse_fragment(block.html).select("a[href]")
    return next(((first, a.attr("href")) for a in links if squash(a.text) == first), None)


def _core(pairing: Pairing) -> range:
    """The run of new lines with the most from the clip and the fewest from elsewhere."""
    best, core, total, start = 0.0, range(0), 0.0, 0
    for j in range(len(pairing.new)):
        if total <= 0:
            total, start = 0.0, j
        i = pairing.old_of.get(j)
        weight = _BY_PLACE if i in pairing.by_place else 1.0
        total += _NEW if i is None else weight if i in pairing.clip else weight * _OTHER
        if total > best:
            best, core = total, range(start, j + 1)
    return core


def _grown(pairing: Pairing, core: range) -> range:
    """`core` with the new lines on either side that belong with it, such as an added paragraph."""
    old, new, clip = pairing.old, pairing.new, pairing.clip
    loosest = min((old[i].joint for i in clip[1:]), default=max(old[clip.start].depth - 1, 0))
    body = {old[i].tags for i in clip[1:] or clip}
    ends = []
    for end, edge, step in ((core.start, clip.start, -1), (core[-1], clip[-1], 1)):
        shift = new[end].depth - old[pairing.old_of[end]].depth
        beyond = old[edge + step] if 0 <= edge + step < len(old) else None
        border = old[max(edge, edge + step)].joint if beyond else -1
        while 0 <= (j := end + step) < len(new) and j not in pairing.old_of:
            line, joint = new[j], new[max(j, end)].joint - shift
            if joint < loosest:
                break
            if joint <= border or joint == loosest:
                # By nesting it could be either block's, so it needs the clip's tags and class.
                own = line.tags in body if step > 0 else line.tags == old[edge].tags in body
                if not own or line.name != new[end].name or (beyond and line[1:3] == beyond[1:3]):
                    break
            end = j
        ends.append(end)
    return range(ends[0], ends[1] + 1)


def _kept(pairing: Pairing, span: range) -> float:
    """The share of the clip's words that `span` has. Words found all over the page count little."""
    old, new = pairing.old, pairing.new
    own = Counter(word for i in pairing.clip for word in old.words[i])
    weights = {word: count * (count / old.counts[word]) ** 2 for word, count in own.items()}
    present = frozenset().union(*(new.words[j] for j in span))
    return sum(weights[word] for word in present.intersection(weights)) / sum(weights.values())


def _kept_title(pairing: Pairing, span: range, title: int | None) -> bool:
    if title is None or pairing.new_of.get(title, -1) not in span:
        return False
    text = pairing.old[title].text
    alone = sum(line.text == text for line in pairing.old) == 1
    return alone and pairing.new[pairing.new_of[title]].text == text


def _reworded(pairing: Pairing, span: range) -> bool:
    """Whether a very short clip, with other words, still lies between the same neighbours."""
    clip, new_of = pairing.clip, pairing.new_of
    neighbours = new_of.get(clip.start - 1, -1), new_of.get(clip.stop, len(pairing.new))
    if len(span) != len(clip) or neighbours != (span.start - 1, span.stop):
        return False
    if sum(len(pairing.old.words[i]) for i in clip) <= _FEW_WORDS:
        return True
    # One line, such as a date, is compared by its characters.
    before, after = pairing.old[clip.start].text, pairing.new[span.start].text
    runs = SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks()
    return len(clip) == 1 and sum(run.size for run in runs) >= _SAME_CHARACTERS * len(before)


def is_one_of_a_kind(old: Lines, clip: range) -> bool:
    """Whether no other line has the tags and class of the clip's first, as in a list it would."""
    others = {line.place for at, line in enumerate(old) if at not in clip}
    return old[clip.start].place not in others


def _same_slot(pairing: Pairing, span: range, title: int | None) -> bool:
    """Whether the page has the old one's template, and `span` fills the clip's part of it."""
    old, new = pairing.old, pairing.new
    if _kept_title(pairing, span, title):
        return True
    kept = _kept(pairing, span)
    if title is not None and title in pairing.by_place and kept < _ENOUGH_KEPT:
        # If other titles with this markup read the same on both pages, such titles are fixed
        # labels, so a different text means a different section.
        peers = (i for i in pairing.new_of if old[i].place == old[title].place)
        if any(old[i].text == new[pairing.new_of[i]].text for i in peers):
            return False
    before, after = pairing.places, pairing.new_places
    own, every = {before[i] for i in pairing.clip}, set(before)
    if len(own.intersection(after[j] for j in span)) < min(len(own) / 2, _TELLING_PLACES):
        return False
    return len(every.intersection(after)) >= _SAME_TEMPLATE * len(every) or kept >= _ENOUGH_KEPT
