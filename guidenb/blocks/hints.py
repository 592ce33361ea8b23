"""Kinds of tag, and the words in class names and ids that hint at an element's purpose.

The shipped networks take these as features, so a change needs them trained again. The lists were
written by hand. `pages.names.FURNITURE` is the stricter rule, for deciding without a model.
"""

import re
from functools import cache, lru_cache

from guidenb.pages.names import without_digits

# Each kind is one bit. Tags that are not listed have none.
TAG_KINDS = {
    "h1": "h1",
    "h2": "h2",
    "h3": "h3",
    "h4": "h4 h5 h6",
    "label": "dt th caption legend summary",
    "p": "p",
    "div": "div center",
    "item": "li dd",
    "list": "ul ol dl menu dir",
    "cell": "td th",
    "row": "tr",
    "table": "table tbody thead tfoot",
    "quote": "blockquote pre",
    "section": "section article",
    "link": "a",
    "body": "body",
}
# Each hint is one bit, set by a tag (in brackets) or by a word of a class, id or ARIA role.
HINTS = {
    "title": "title heading headline hed subtitle subhead subheading ttl tit titre titel titulo "
    "titolo caption midashi head hd",
    "header": "<header> header masthead banner topbar logo branding brand kopf entete cabecera",
    "nav": "<nav> nav navi navigation navbar navs menu menus menubar submenu subnav mainmenu "
    "mainnav topnav topmenu gnav gnavi megamenu dropdown tabs",
    "trail": "breadcrumb breadcrumbs crumbs pagination pager paging pankuzu prev previous "
    "next skip",
    "footer": "<footer> footer foot contentinfo copyright copy colophon legal bottom pied ft",
    "side": "<aside> sidebar side aside complementary rail sidenav secondary sidebox",
    "form": "<form> <fieldset> <select> <search> form search login signin signup newsletter "
    "subscribe subscription searchform searchbox",
    "advert": "ad ads adv advert adverts advertisement advertising sponsor sponsored sponsors "
    "adsense adsbygoogle dfp promo adslot werbung",
    "main": "<main> main maincontent primary",
    "article": "<article> article post entry story blog news",
    "content": "content contents body text txt prose richtext description desc summary inhalt",
    "comment": "comment comments reply replies respond disqus review reviews",
    "related": "related recommended recommendations popular latest recent more trending similar",
    "share": "share sharing social follow facebook twitter tags tag categories",
    "meta": "meta byline author date time posted bio info",
    "overlay": "<dialog> modal popup dialog cookie cookies consent overlay drawer hidden sr",
    "box": "box widget module mod block panel portlet section",
    "card": "card item teaser tile feature featured slide product",
    "column": "col column columns left right row grid",
    "figure": "<figure> <figcaption> image img photo video media gallery carousel slider",
    "button": "btn button cta",
    "toc": "toc filter filters facet sort",
}

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def _bits(groups: dict[str, str]) -> dict[str, int]:
    bits: dict[str, int] = {}
    for position, words in enumerate(groups.values()):
        for word in words.split():
            bits[word] = bits.get(word, 0) | 1 << position
    return bits


TAG_BITS = _bits(TAG_KINDS)
_HINT_BITS = _bits(HINTS)


@cache
def tag_bit(*kinds: str) -> int:
    return sum(1 << list(TAG_KINDS).index(kind) for kind in kinds)


@cache
def hint_bit(*hints: str) -> int:
    return sum(1 << list(HINTS).index(hint) for hint in hints)


ASIDE = hint_bit("nav", "footer", "side", "overlay", "related", "advert", "trail", "toc")


@lru_cache(maxsize=1 << 14)
def read_name(tag: str, name: str) -> tuple[tuple[str, ...], int, str]:
    """An element's tag and name words, their hints as bits, and its tag with its class."""
    found = " ".join(_WORD.findall(name)).lower().split()
    words = tuple(dict.fromkeys([f"<{tag}>", *found] if tag else found))
    bits = 0
    for word in words:
        bits |= _HINT_BITS.get(word, 0)
    return words, bits, f"{tag} {without_digits(name.partition('#')[0])}"
