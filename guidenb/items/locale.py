"""A page's language and country, which settle the meaning of "$" and of 03/04/2020."""

import re
from functools import lru_cache

from guidenb.pages.parsing import Document

_TAG = re.compile(r"([a-z]{2,3})(?:[-_][a-z]{4})?(?:[-_]([a-z]{2}))?\b")
_COUNTRY_DOMAIN = re.compile(r"https?://[^/?#]*\.([a-z]{2})(?:[:/?#]|$)")
_SOLD_WORLDWIDE = ("io", "co", "tv", "me", "ai", "cc", "fm", "ly", "eu")  # They name no country.


def locale_of(document: Document, address: str) -> str:
    """Such as "de_CH", from the page's `lang` and its domain. "" if it has neither."""
    root = document.root
    tag = _TAG.match(((root and (root.attr("lang") or root.attr("xml:lang"))) or "").lower())
    domain = _COUNTRY_DOMAIN.match(address.lower())
    # Themes say "en-US" wherever the site is, so the domain is the better witness.
    country = domain[1] if domain and domain[1] not in _SOLD_WORLDWIDE else tag and tag[2]
    return _completed(tag[1] if tag else "", (country or "").upper().replace("UK", "GB"))


@lru_cache(maxsize=256)
def _completed(language: str, country: str) -> str:
    """The missing half is the likeliest one, by CLDR."""
    if not (language or country):
        return ""
    if not (language and country):
        from babel.core import get_global

        likely = get_global("likely_subtags").get(language or f"und_{country}", "en_").split("_")
        language, country = language or likely[0], country or likely[-1]
    return f"{language}_{country}"
