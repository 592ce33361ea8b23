"""The terms, such as `in=div.news`, that describe leaves and blocks to a user's corrections.

Stored corrections hold these terms and hashes of whole rows of them, so any change here needs a new
format. They use only the page's markup and text, and none of the shipped models' features.
"""

import re

from guidenb.blocks.arrays import Ints
from guidenb.blocks.layout import Look
from guidenb.blocks.leaves import Leaves
from guidenb.pages.names import without_digits
from guidenb.pages.text import width

Terms = list[list[str]]

TEXT = "text="
_LONG = 100  # The width from which a leaf is "long", and has no term for its text.
_BLOCK_TEXT = 40  # Characters of a block's first leaf that make its text term.
_STORED_LOOKS = 2 * Look.JUMP - 1  # JUMP and the flags before it.
_NUMBER = re.compile(r"\d+")


def _box_names(leaves: Leaves) -> list[list[str]]:
    """Each box as simple selectors without digits, the id first."""
    selectors = []
    for tag, name in zip(leaves.layout.tags, leaves.layout.names, strict=True):
        classes, _, rest = without_digits(name).partition("#")
        marks = [f"#{key}" for key in rest.split(" ")[:1] if key]
        marks += [f".{word}" for word in classes.split()]
        selectors.append([tag + mark for mark in marks] or [tag])
    return selectors


def leaf_terms(leaves: Leaves) -> Terms:
    """For each leaf: its style, its neighbours' styles, the elements round it and its text."""
    layout, names = leaves.layout, _box_names(leaves)
    styles = [
        f"{layout.tags[box]}/{'+'.join(Look.names(look & _STORED_LOOKS))}"
        for box, look in zip(layout.box.tolist(), layout.look_all.tolist(), strict=True)
    ]
    edges = ["", *styles, ""]
    rows = []
    for leaf, (text, box) in enumerate(zip(layout.raw_texts, layout.box.tolist(), strict=True)):
        outer, style = names[layout.parent[box]][0], styles[leaf]
        place = f"{names[box][0]} in {outer}" + " first" * bool(leaves.down[leaf] > 1)
        length = "long" if width(text) >= _LONG else "short"
        rows.append(
            [
                f"set={style} {length}",
                f"between={edges[leaf]} {style} {edges[leaf + 2]}",
                f"after={edges[leaf]} {style}",
                f"place={place}",
                f"place={place} {style} {length}",
                *(f"is={name}" for name in names[box]),
                *(f"opens={name}" for name in names[leaves.opens[leaf]] if leaves.opens[leaf] >= 0),
                *(f"inline={name}" for name in layout.inline_names[leaf].split()),
                *([f"{TEXT}{_NUMBER.sub('0', text)}"] if length == "short" else []),
            ]
        )
    return rows


def block_terms(leaves: Leaves, starts: Ints) -> Terms:
    """The elements round each block's first leaf, and that leaf's text."""
    layout, names = leaves.layout, _box_names(leaves)
    rows = []
    for leaf in starts.tolist():
        boxes = [layout.box[leaf]]
        while boxes[-1]:
            boxes.append(layout.parent[boxes[-1]])
        terms = [f"in={name}" for box in boxes[:-1] for name in names[box] if not name.isalnum()]
        terms += ["under=" + " ".join(names[box][0] for box in boxes[n : n + 3]) for n in (0, 1, 2)]
        terms.append("path=" + " ".join(layout.tags[box] for box in boxes))
        terms.append(f"{TEXT}{_NUMBER.sub('0', layout.raw_texts[leaf][:_BLOCK_TEXT])}")
        rows.append(terms)
    return rows
