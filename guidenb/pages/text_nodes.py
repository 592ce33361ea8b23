"""Walking a tree's text nodes without visiting its elements."""

from collections.abc import Iterator
from typing import cast

from turbohtml import NodeFilter, NodeIterator

from guidenb.pages.parsing import Node, Text


def text_nodes(root: Node) -> Iterator[Text]:
    """The text nodes under `root`, in order."""
    return cast("Iterator[Text]", NodeIterator(root, NodeFilter.SHOW_TEXT))
