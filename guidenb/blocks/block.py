"""What the segmenter returns."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from guidenb.blocks.fragments import parse_fragment
from guidenb.blocks.markdown import to_markdown
from guidenb.pages.links import links
from guidenb.pickling import PickledByName

ROLES = ("main", "navigation", "header", "footer", "sidebar", "form", "advert", "other")


@dataclass(frozen=True)
class Block(PickledByName):
    """A part of a page that a reader sees as one: a title, if it has one, and what follows.

    Attributes
    ----------
    text : str
        The visible text, title included, with a line for each minimal block.
    title : str or None
        The title's text.
    role : str
        "main", "navigation", "header", "footer", "sidebar", "form", "advert" or "other".
    path : str
        A CSS selector for the element where the block starts.
    html : str
        The block's markup as the page has it, less scripts, hidden elements, passwords and
        the hidden fields of other forms than its own. Not sanitised.
    index : int
        Its position among the page's blocks.
    parent : int or None
        The `index` of the titled block that it belongs under.
    base_url : str
        What its links are relative to.
    markdown : str
        The block as Markdown, made when first read.
    links : list of str
        The targets of its links, made when first read. Absolute if the page has a URL.

    Examples
    --------
    >>> Block("Help", html='<a href="/help">Help</a>', base_url="https://shop.example/").links
    ['https://shop.example/help']
    """

    text: str
    title: str | None = None
    role: str = "other"
    path: str = ""
    html: str = field(default="", repr=False)
    index: int = 0
    parent: int | None = None
    base_url: str = field(default="", repr=False)

    @cached_property
    def markdown(self) -> str:
        return to_markdown(self.html, self.title, self.base_url)

    @cached_property
    def links(self) -> list[str]:
        return links(parse_fragment(self.html), self.base_url)

    def to_dict(self) -> dict[str, Any]:
        """The block as `guidenb segment` writes it, and as `TitleBlockSegmenter.fit` reads it."""
        names = ("index", "parent", "role", "title", "path", "text", "links", "markdown", "html")
        return {name: getattr(self, name) for name in names}
