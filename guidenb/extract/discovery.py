"""Finding a template's fields with no examples: of many proposed routes, keep the steady ones."""

from collections import Counter
from collections.abc import Iterator

from guidenb.extract.columns import PROSE, Column
from guidenb.extract.proposals import labelled_routes, unlabelled_routes
from guidenb.extract.routes import Item
from guidenb.extract.sheet import shape_of
from guidenb.extract.survey import MARKED, Survey
from guidenb.pages.parsing import Node

_UNIT = 4  # Characters, as in "yen" or "kg".


def find_columns(survey: Survey) -> list[Column]:
    """One column for each spot whose text varies, the steadiest route to it winning."""
    proposed = dict(labelled_routes(survey))
    for route in unlabelled_routes(survey):
        proposed.setdefault(route, 0)
    columns = [Column(survey, route, sureness) for route, sureness in proposed.items()]
    owners: dict[tuple[Node, Node], list[Column]] = {}
    kept = []
    for column in sorted((c for c in columns if c.varies), key=lambda c: -c.steadiness):
        spots = [(item.first, item.last) for items in column.items for item in items]
        if _is_new(column, [owners.get(spot, []) for spot in spots]):
            kept.append(column)
            for spot in spots:
                owners.setdefault(spot, []).append(column)
    return _without_fragments(survey, kept)


def _is_new(column: Column, owners: list[list[Column]]) -> bool:
    """Whether the column adds to those that already own some of its spots."""
    if column.is_list and not column.sureness:
        taken = sum(any(owner.is_list or owner.sureness for owner in spot) for spot in owners)
        return 2 * taken <= len(owners)
    shared = Counter(owner for spot in owners for owner in spot)
    for owner in [o for o in shared if o.is_list and _has_own_slot(column, o)]:
        del shared[owner]
    if column.is_named:
        # One spot under changing labels, such as "Price" and "Sale price", is a field too.
        unlabelled = sum(count for owner, count in shared.items() if not owner.sureness)
        return max(shared.values(), default=0) < len(owners) > 2 * unlabelled
    taken = sum(any(owner in shared for owner in spot) for spot in owners)
    # A count that lands on one field here and on another there has found no field of its own.
    if not column.sureness and len({spot[0] for spot in owners if spot and spot[0] in shared}) > 1:
        return False
    return 2 * taken < len(owners)


def _has_own_slot(column: Column, listed: Column) -> bool:
    """Whether a place in a list is kept for one kind of value, such as a phone number."""
    if column.is_list or column.fill < 0.7 * listed.fill:
        return False
    if listed.is_passage:
        return column.stands_out
    own = {item.text for item in column.firsts}
    spots = {item.first for item in column.firsts}
    others = [item.text for items in listed.items for item in items if item.first not in spots]
    if len(others) < len(column.firsts):
        return False
    if column.in_title > 0.1 or (column.is_named and listed.sureness and not column.is_linked):
        return not (column.is_linked and listed.sureness)
    shapes = set(map(shape_of, own))
    is_odd_one = 2 * sum(shape_of(text) in shapes for text in others) < len(others)
    is_closed_set = column.variety <= 0.5 and own.isdisjoint(others)
    return is_closed_set or (column.sameness > 0.6 and is_odd_one)


def _without_fragments(survey: Survey, columns: list[Column]) -> list[Column]:
    """Leave out the columns that are mere pieces of another's value."""
    wholes: dict[Node, list[tuple[Column, Item]]] = {}
    for column in columns:
        for sheet, items in zip(survey.sheets, column.items, strict=True):
            for item in items:
                if item.first != item.last or column.is_passage:
                    span = sheet.nodes[sheet.position[item.first] : sheet.position[item.last] + 1]
                    for node in span:
                        wholes.setdefault(node, []).append((column, item))

    def holders_of(column: Column) -> Iterator[tuple[Column, list[tuple[Item, Item]]]]:
        pairs: dict[Column, list[tuple[Item, Item]]] = {}
        for piece in column.firsts:
            for whole, item in wholes.get(piece.first, ()):
                is_paragraph = whole.is_passage > column.is_passage and item == piece
                if is_paragraph or len(item.text) > len(piece.text):
                    pairs.setdefault(whole, []).append((piece, item))
        return (
            (w, p) for w, p in pairs.items() if w != column and 2 * len(p) >= len(column.firsts)
        )

    dropped = set()
    for column in columns:
        for whole, pairs in holders_of(column):
            rests = {item.text.replace(piece.text, "", 1).strip() for piece, item in pairs}
            if _is_fragment(column, whole, rests):
                dropped.add(column)
            elif len(rests) == 1 and len(pairs) == len(whole.firsts) > 2 and not whole.sureness:
                dropped.add(whole)  # All that it adds is fixed words.
    return [column for column in columns if column not in dropped]


def _is_fragment(column: Column, whole: Column, rests: set[str]) -> bool:
    """Whether `column`, to which `whole` adds the `rests`, is no field in its own right."""
    is_prose = whole.length > PROSE or whole.is_passage
    if column.sureness and column.is_first:
        if column.route.place != whole.route.place:
            least = 0.4 if column.sureness == MARKED else 0.7
            return is_prose and column.fill < least * whole.fill
        if is_prose:
            return column.length > PROSE / 2 or not column.stands_out
    if column.fill < 0.7 * whole.fill:
        return True
    if is_prose:
        return not column.stands_out
    return max(map(len, rests)) <= _UNIT and not column.holders[0].attr("class")
