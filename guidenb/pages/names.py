"""What class names, ids and tags say about an element.

Stored models hold names that were chosen by these rules, so a rule cannot change.
"""

import re
from functools import lru_cache

# The parts of a page that its markup sets apart from the content.
FURNITURE = "nav,aside,footer,[role=navigation],[role=complementary],[role=contentinfo]"

# A name with three digits in a row, such as "post-1207", belongs to one item.
_TEMPLATE_NAME = re.compile(r"(?!.*\d{3})[A-Za-z_][\w-]{0,60}")
_ANY_SCRIPT_NAME = re.compile(r"(?!.*\d{3})[^\W\d][\w-]{0,60}")
_DIGITS = re.compile(r"\d+")
# Names of an element's state or position, which differ between the rows of one list.
_STATE = re.compile(
    r"(?:.*[-_])?(?:odd|even|alt|first|last|active|selected|hover|clearfix)(?:[-_]?row)?$"
    r"|(?:row|bg|line)[-_]?\d$",
    re.IGNORECASE,
)


@lru_cache(maxsize=1 << 14)
def is_template_name(name: str) -> bool:
    """Whether a tag, class name or id can be shared by many pages, and needs no CSS escape."""
    return bool(_TEMPLATE_NAME.fullmatch(name))


def without_digits(names: str) -> str:
    """`names` with "post-12" and "post-13" made alike, for comparing the elements of one page.

    The other rules drop such names, because they choose selectors, which must match as written.
    """
    return _DIGITS.sub("", names)


@lru_cache(maxsize=1 << 12)
def lasting_names(attribute: str | None) -> tuple[str, ...]:
    """The names in a `class` or `id` that all the rows of a list can share.

    Unlike `is_template_name`, it leaves out states: "active" tells two pages apart, but would
    split the rows of one list.
    """
    names = (attribute or "").split()
    return tuple(n for n in names if _ANY_SCRIPT_NAME.fullmatch(n) and not _STATE.match(n))
