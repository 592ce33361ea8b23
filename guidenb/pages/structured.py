"""A page's JSON-LD, microdata and RDFa, all in the shape of JSON-LD."""

import json
from contextlib import suppress
from typing import Any

from turbohtml import MicrodataItem, RdfaItem

from guidenb.pages.parsing import Document

_MOST_REPAIRED = 100_000  # Characters. Repair is a hundred times slower than parsing.


def structured_items(document: Document) -> list[tuple[str, Any]]:
    """Each top-level value, with the name of its syntax."""
    scripts = document.select('script[type="application/ld+json" i]')
    items = [("JSON-LD", read_json(script.text)) for script in scripts]
    for syntax, read in (("microdata", document.microdata), ("RDFa", document.rdfa)):
        with suppress(RecursionError):  # Items that refer to each other in a circle.
            items += [(syntax, _as_dict(item)) for item in read()]
    return items


def read_json(text: str) -> Any:
    """The value of a script's JSON, with slips such as trailing commas mended. None if hopeless."""
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    import json_repair

    with suppress(ValueError, RecursionError):
        if len(text) <= _MOST_REPAIRED:
            return json_repair.loads(text, skip_json_loads=True)
    return None


def _as_dict(value: Any) -> Any:
    if not isinstance(value, MicrodataItem | RdfaItem):
        return value
    return {"@type": value.type} | {
        name.rpartition("/")[2].rpartition(":")[2]: list(map(_as_dict, values))
        for name, values in value.properties.items()
    }
