"""From the body model's chances to the lines of a page's `text`."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from guidenb.blocks.arrays import Array, Flags
from guidenb.blocks.body import Body
from guidenb.blocks.hints import tag_bit
from guidenb.items.lines import Lines

_LEAST_CHANCE = 0.02  # A line that the model is this sure about stays out of the body.
_ONLY_LINE = 0.15  # The chance at which a page's likeliest line is better than no text.
_TEASER = 25  # The width from which a line that is all link is the title of another page.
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
    rest: Flags = (
        is_own
        & (owner[layout.box] == box)
        & (2 * leaves.link_width < leaves.width)
        & (chances > _LEAST_CHANCE)
    )
    return rest


def text_lines(lines: Lines) -> list[int]:
    """The lines of the body, without its title, and on a lone page without captions and teasers."""
    leaves, layout, is_text = lines.leaves, lines.layout, lines.body > 0.5
    is_text[lines.headline] &= not leaves.heading[lines.headline]
    if not is_text.any():
        likeliest = (lines.body * leaves.full_width * ~leaves.heading).argmax()
        is_text[likeliest] = lines.body[likeliest] > _ONLY_LINE and leaves.prose[likeliest]
    if (leaves.full_width * is_text)[lines.headline :].sum() > _SOME_TEXT:
        is_text[: lines.headline] = False
        # A template's vote decides about these, since it can see whether they are the page's own.
        if not lines.frame.any():
            named = [tag == "figcaption" or "caption" in name for tag, name in leaves.names]
            captions = np.array(named)[leaves.box_name]
            is_text &= ~(captions[layout.box] | captions[layout.parent[layout.box]])
            is_text &= ~leaves.all_link | leaves.heading | (leaves.full_width <= _TEASER)
    found: list[int] = np.flatnonzero(is_text).tolist()
    return found
