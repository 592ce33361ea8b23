"""Markup that is safe to show: no script, no handler and, unless asked for, nothing remote."""

import re
from collections.abc import Iterable
from copy import copy
from functools import partial

from turbohtml.clean import OnDisallowed, Policy, sanitize

from guidenb.pages.links import absolute
from guidenb.pages.parsing import UNPRINTED_TAGS, Node


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_TAGS = _words(
    """a abbr acronym address article aside b bdi bdo big blockquote br button caption center cite
    code col colgroup dd del details dfn dir div dl dt em fieldset figcaption figure font footer
    form h1 h2 h3 h4 h5 h6 header hgroup hr i img input ins kbd label legend li main mark menu nav
    ol optgroup option p pre q rp rt ruby s samp search section select small span strike strong sub
    summary sup table tbody td textarea tfoot th thead time tr tt u ul var wbr"""
)
_ATTRIBUTES = _words(
    """accept-charset action alt checked colspan cols datetime dir disabled enctype for href label
    lang max maxlength method min multiple name open placeholder readonly required reversed rows
    rowspan scope selected span src start step title type value"""
)
_STYLE_ATTRIBUTES = _words(
    "align border cellpadding cellspacing class height id size style valign width"
)
# None of these takes a URL, hides text or lays it over other text. Colours go too, since without
# the page's remote style sheets and images its text may be left white on white.
_CSS_PROPERTIES = _words(
    """border-collapse box-sizing clear column-gap float font-family font-size font-style
    font-weight gap list-style-type max-width padding padding-bottom padding-left padding-right
    padding-top text-align text-decoration text-transform vertical-align"""
)
# Elements whose content a browser does not draw.
UNDRAWN_TAGS = frozenset((*UNPRINTED_TAGS, "title", "desc", "metadata", "datalist"))
# A "show password" button changes the field's type, and leaves its `autocomplete`.
_PASSWORD_FIELDS = "input:is([type=password i], [autocomplete$=-password i])"
_USERINFO = re.compile(r"""//(?<![\w/.%-]//)[^/\\?#\s"<>]*@""")


def sanitise(
    node: Node,
    base: str = "",
    *,
    remote: bool = False,
    styles: bool = False,
    keep: Iterable[str] = (),
) -> str:
    """The content of `node` as safe HTML, to be put inside a `<body>`. The tree is not changed.

    Text, links, images and forms stay, and passwords go. Links are made absolute against `base`.
    An image keeps a source outside the page only if `remote`. With `styles`, classes, ids and the
    harmless part of the page's CSS stay too. `keep` names further attributes to let through.
    """
    attributes = _ATTRIBUTES | (_STYLE_ATTRIBUTES if styles else frozenset()) | frozenset(keep)
    policy = Policy(
        tags=_TAGS | {"style"} if styles else _TAGS,
        attributes={"*": attributes},
        url_schemes=frozenset(("http", "https", "mailto", "tel", "data")),
        allow_fragment_urls=True,
        on_disallowed_tag=OnDisallowed.STRIP,
        remove_with_content=UNDRAWN_TAGS,
        css_properties=_CSS_PROPERTIES,
        attribute_filter=partial(_with_safe_url, base, remote),
        add_link_rel=frozenset(("noopener", "noreferrer")),
    )
    return sanitize(_well_nested(node, policy.tags), policy)


def without_userinfo(text: str) -> str:
    """`without_password` for a text that holds URLs, such as a `srcset`, a style or markup."""
    return _USERINFO.sub("//", text) if "@" in text else text


def drop_passwords(root: Node) -> None:
    """Empty the password fields under `root`, and the copies that scripts keep in attributes."""
    for field in root.select(_PASSWORD_FIELDS):
        for name in [name for name in field.attrs if "value" in name]:
            del field.attrs[name]


def _well_nested(node: Node, tags: frozenset[str]) -> str:
    """The markup of `node`, with only `tags`, and nested as a parser would nest it again.

    The sanitiser writes an element that would move when parsed again as visible text. Old pages
    have many, such as a table in a paragraph.
    """
    node = copy(node).remove(",".join(UNDRAWN_TAGS - tags))
    drop_passwords(node)
    node.strip_tags(f":not({','.join(tags)})")
    for selector, tag in ((":is(p, select):has(table), form form", "div"), ("a a", "span")):
        for element in node.select(selector):
            element.tag = tag
    return node.inner_html


def content_policy(remote: bool = False) -> str:
    """The Content-Security-Policy for a page of sanitised markup: a second line of defence."""
    images = "data: http: https:" if remote else "data:"
    return f"default-src 'none'; style-src 'unsafe-inline'; img-src {images}; base-uri 'none'"


def _with_safe_url(base: str, remote: bool, tag: str, name: str, value: str) -> str | None:
    if name not in ("src", "href", "action"):
        return without_userinfo(value)
    url = absolute(base, value)
    # Browsers ignore control characters and spaces in a scheme.
    start = "".join(character for character in url[:200] if character > " ").lower()
    if name == "src":
        shown = start.startswith("data:image/") or (remote and not start.startswith("data:"))
        return url if shown and tag in ("img", "input") else None
    return url if start and not start.startswith("data:") else None
