"""Telling that several URLs show one page, by the canonical URL that it names.

The name alone is not trusted: many sites give page 2 of a list the canonical URL of page 1.
"""

import re
from collections import defaultdict

from guidenb.collect.markup import Signs, addresses
from guidenb.collect.urls import Address
from guidenb.pages.links import base_url
from guidenb.pages.mapping import Parsed

# A parameter, in the query or after ";", that usually says where a visitor came from or who it is.
_TRACKER = re.compile(
    r"(?<=[?&;])(utm_\w+|ref(?:_|_?src|err?er|_?id)?|src|source|\w*clid|mc_[ce]id|_g[al]|spm"
    r"|srsltid|\w*sess(?:ion)?[-_]?(?:id)?|sid|oscsid|zenid|cfid|cftoken)=[^?&;]*",
    re.IGNORECASE,
)
_LEFT_OVER = re.compile(r"[?&;]+$|;+(?=[?;])|(?<=[?&])&+")


class Duplicates:
    def __init__(self) -> None:
        # For each canonical URL, its pages' addresses by two hashes of each page.
        self.by_canonical: dict[Address, dict[int, Address]] = defaultdict(dict)
        self.taken: set[Address] = set()  # The addresses of the pages that named a canonical URL.
        self.harmless: set[tuple[str, str]] = set()  # Hosts and trackers that changed no page.

    def known(self, address: Address) -> Address | None:
        """The page already taken that `address` shows, if that is plain without a request."""
        if address in self.taken:
            return address
        if self.harmless and _trackers(address) <= self.harmless:
            return bare if (bare := untracked(address)) in self.taken else None
        return None

    def place(self, parsed: Parsed, signs: Signs, address: Address) -> tuple[Address, bool]:
        """The address that a page goes by, and whether a page has come under it before."""
        (document, page), headline, named = parsed, signs.headline, []
        if signs.canonical is not None:
            base = base_url(document, page.url) if signs.has_base else str(address)
            named = addresses(page, base, [signs.canonical])
        if not named:
            return address, address in self.taken
        bare, earlier = untracked(address), self.by_canonical[named[0]]
        text = document.to_text()
        # A breadcrumb above the heading shows the way by which the page was reached.
        below = text.partition(f"\n{headline[-1]}\n")[2] if headline else ""
        by_url, by_text = hash((bare, headline)), hash((headline, below or text))
        if same := earlier.get(by_url) or earlier.get(by_text):
            if by_url in earlier:
                self.harmless |= _trackers(address)
            return same, True
        # The canonical URL may have another scheme or host, as on a mirror.
        own = bare if bare.target == named[0].target and bare not in self.taken else address
        is_repeated = own in self.taken
        earlier[by_url] = earlier[by_text] = own
        self.taken.add(own)
        return own, is_repeated


def untracked(address: Address) -> Address:
    target, count = _TRACKER.subn("", address.target)
    return address._replace(target=_LEFT_OVER.sub("", target)) if count else address


def _trackers(address: Address) -> set[tuple[str, str]]:
    return {(address.host, name.lower()) for name in _TRACKER.findall(address.target)}
