"""Finding a redesigned list's records by the values that they used to have."""

from collections import Counter
from collections.abc import Iterable, Iterator

from guidenb.extract.examples import finder_of
from guidenb.extract.sheet import sheet_of
from guidenb.pages.mapping import Parsed
from guidenb.pages.names import lasting_names
from guidenb.pages.parsing import Element


def record_selector(pages: Iterable[tuple[Parsed, list[str]]]) -> str | None:
    """A selector for the elements that each hold one of their page's values, such as a title."""
    records = [record for page, values in pages for record in _records(page, values)]
    if not records:
        return None
    place = Counter(map(_place, records)).most_common(1)[0][0]
    names = [set(lasting_names(one.attr("class"))) for one in records if _place(one) == place]
    return ".".join([place, *sorted(set.intersection(*names))])


def _records(page: Parsed, values: list[str]) -> Iterator[Element]:
    """For each value that is printed once, the largest element round it that holds no other."""
    finder = finder_of(sheet_of(*page))
    found = (list(finder.nodes(value, "")) for value in values)
    paths = [[nodes[0], *nodes[0].ancestors] for nodes in found if len(nodes) == 1]
    held = Counter(node for path in paths for node in path)
    for path in paths if len(paths) > 1 else ():
        own = [node for node in path if held[node] == 1]
        if own and isinstance(own[-1], Element) and own[-1].tag.isalnum():
            yield own[-1]


def _place(record: Element) -> str:
    """The path down to a record's tag, from the nearest element that has a class."""
    steps = [record.tag]
    for node in (node for node in record.ancestors if isinstance(node, Element)):
        names = list(lasting_names(node.attr("class")))[:1]
        steps.append(".".join([node.tag if node.tag.isalnum() else "*", *names]))
        if names:
            break
    return " > ".join(reversed(steps))
