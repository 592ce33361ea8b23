"""RSS and Atom feeds."""

from turbohtml.extract import feed


def feed_entries(text: str) -> list[dict[str, object]] | None:
    """The fields of each entry, or None if `text` is not a feed."""
    found = feed(text)
    return None if found is None else [entry._asdict() for entry in found.entries]
