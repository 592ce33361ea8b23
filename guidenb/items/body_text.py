"""From the body model's chances to the lines of a page's `text`."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from guidenb.blocks.arrays import Array, Flags, best_stretch, running
from guidenb.blocks.body import Body
from guidenb.blocks.hints import tag_bit
from guidenb.items.cues import ABOUT_PRIVACY, CONSENT
from guidenb.items.lines import SHORT, Lines
from guidenb.pages.links import WEB

_LEAST_CHANCE = 0.02  # A line that the model is this sure about stays out of the body.
_ONCE_BEGUN = 0.2  # The chance that keeps a line once the body has begun. Chosen by folds.
_ONLY_LINE = 0.15  # The chance at which a page's likeliest line is better than no text.
_TEASER = 25  # The width from which a line that is all link is the title of another page.
_LONGEST_NOTICE, _LONG_BODY = 2000, 4000  # Widths.
_SOME_TEXT = 500  # The width of a few sentences.


def body_of(lines: Lines, ruled_out: Flags) -> Body:
    stated = lines.embedded.values("text")
    summary = " ".join(one.text[:1000] for one in stated if one.name.endswith("description"))
    return Body(lines.leaves, lines.headline, summary, ruled_out)


def find_body(lines: Lines, models: Mapping[str, Any], ruled_out: Flags) -> Array:
    """Each line's chance of being in the body, which starts and ends with no line `ruled_out`."""
    chances = body_of(lines, ruled_out).chances(models)
    chances[_rest_of_box(lines, chances) & ~ruled_out] = 1
    if ruled_out.any():
        own = np.cumsum((chances > 0.5) & ~ruled_out)
        chances[ruled_out & ((own == 0) | (own == own[-1]))] = 0
    return chances


def _rest_of_box(lines: Lines, chances: Array) -> Flags:
    """The plain lines of the body's own box: the lists and tables that the model may pass over.

    That is the nearest named box round the body's longest line, if it does not hold the headline.
    """
    layout, leaves = lines.layout, lines.leaves
    is_named = np.array([name != "# " for _, name in leaves.names])[leaves.box_name]
    is_wrapper = is_named & (leaves.box_kind & tag_bit("div", "section", "cell") > 0)
    owner = layout.nearest(is_wrapper)
    core = int((leaves.full_width * (chances > 0.5)).argmax())
    box = owner[layout.box[core]]
    is_own = chances[core] > 0.5 and not layout.start[box] <= lines.headline < layout.stop[box]
    rest: Flags = is_own & (owner[layout.box] == box) & (chances > _LEAST_CHANCE)
    for line in np.flatnonzero(rest & (2 * leaves.link_width >= leaves.width)).tolist():
        rest[line] = WEB.match(lines.texts[line]) is not None  # A printed address is no teaser.
    return rest


def text_lines(lines: Lines) -> list[int]:
    """The lines of the body, without its title, and on a lone page without captions and teasers."""
    leaves = lines.leaves
    is_text = _without_strays(lines) if lines.frame.any() else _without_gaps(lines)
    is_text[lines.headline] &= not leaves.heading[lines.headline]
    if not is_text.any():
        likeliest = (lines.body * leaves.full_width * ~leaves.heading * ~lines.aside).argmax()
        is_text[likeliest] = lines.body[likeliest] > _ONLY_LINE and leaves.prose[likeliest]
    widths = leaves.full_width * is_text
    if widths.sum() < _LONGEST_NOTICE and _is_consent(lines, int(widths.argmax())):
        return []
    if widths[lines.headline :].sum() > _SOME_TEXT:
        is_text[: lines.headline] = False
        # A template's vote decides about these, since it can see whether they are the page's own.
        if not lines.frame.any():
            is_text &= ~captions(lines)
            is_text &= ~leaves.all_link | leaves.heading | (leaves.full_width <= _TEASER)
    found: list[int] = np.flatnonzero(is_text).tolist()
    return found


def _is_consent(lines: Lines, line: int) -> bool:
    """Whether a line asks for consent to cookies, on a page that is about something else."""
    is_subject = ABOUT_PRIVACY.search(f"{lines.texts[lines.headline]} {lines.layout.page_title}")
    return not is_subject and CONSENT.search(lines.texts[line]) is not None


def _without_gaps(lines: Lines) -> Flags:
    """The likely lines, with the doubtful ones among them and in a long stretch after them."""
    leaves, is_text = lines.leaves, lines.body > 0.5
    if len(likely := np.flatnonzero(is_text)) > 1:
        start, stop = likely[0], likely[-1] + 1
        gains = running(((lines.body - _ONCE_BEGUN) * leaves.full_width)[stop:])
        if gains.max() > SHORT:
            stop += gains.argmax()
        is_kept = (lines.body > _ONCE_BEGUN) & ~leaves.all_link
        is_text[start:stop] |= is_kept[start:stop]
        is_text |= _like_sections(lines) & (lines.body > 0) & ~leaves.all_link & ~lines.aside
    return is_text


def _like_sections(lines: Lines) -> Flags:
    """The lines in all sections of a long body. The model grows unsure far from its middle."""
    layout, leaves = lines.layout, lines.leaves
    found, sums = np.zeros(lines.count, bool), running((lines.body > 0.5) * leaves.full_width)
    if sums[-1] > _LONG_BODY:
        held = sums[layout.stop] - sums[layout.start]
        parts = 1 + np.flatnonzero(layout.parent[1:] == np.flatnonzero(held >= 0.9 * sums[-1])[-1])
        kinds = leaves.box_class[parts]
        for box in parts[kinds == np.bincount(kinds, held[parts], 1).argmax()].tolist():
            start, stop = layout.start[box], layout.stop[box]
            found[start:stop] = start > lines.headline and stop - start > 1
    return found


def _without_strays(lines: Lines) -> Flags:
    """The likely lines, less doubtful ones far off: a template's pattern would take all between."""
    start, stop = best_stretch((lines.body - 0.5) * lines.leaves.full_width)
    is_text = lines.body > 1 - _ONCE_BEGUN
    is_text[start:stop] = lines.body[start:stop] > 0.5
    return is_text


def captions(lines: Lines) -> Flags:
    leaves, layout = lines.leaves, lines.layout
    named = [tag == "figcaption" or "caption" in name for tag, name in leaves.names]
    boxes = np.array(named)[leaves.box_name]
    found: Flags = boxes[layout.box] | boxes[layout.parent[layout.box]]
    return found
