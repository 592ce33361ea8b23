"""Learning a field from the user's examples."""

from guidenb.extract import examples as given
from guidenb.extract.examples import LONG, Example, finder_of, likeness, read_as
from guidenb.extract.fields import Field
from guidenb.extract.guessing import Examples
from guidenb.extract.lists import learn_list
from guidenb.extract.sheet import Sheet, letters
from guidenb.extract.standard import blank_route, with_like_paths
from guidenb.extract.survey import Survey
from guidenb.extract.typed import PARSERS
from guidenb.extract.voting import FieldLearner, best_vote
from guidenb.items.columns import column_key
from guidenb.items.cues import DESCRIPTION
from guidenb.items.prices import STRUCK, find_prices

_SAME_BODY = 0.7  # The likeness at which a guessed body is the user's, cut a little differently.
_LONGEST_PRICE = 40


class Taught(dict[Sheet, Example]):
    """A field's examples from the user. `parse` is "price" or "date" if they are typed."""

    parse, is_list = "", False

    @property
    def firsts(self) -> dict[Sheet, str]:
        """The first value of each example that has one."""
        return {sheet: example.values[0] for sheet, example in self.items() if example.values}

    def within(self, records: dict[Sheet, list[Sheet]]) -> "Taught":
        """Each example as one of the first of its page's `records` that prints it."""
        own = Taught()
        for page, example in self.items():
            for record in records.get(page, ()):
                if all(finder_of(record).has(value, self.parse) for value in example.values):
                    own[record] = example
                    break
        own.parse, own.is_list = self.parse, self.is_list
        return own

    def column_in(self, guesses: Examples, name: str) -> str | None:
        """The standard column whose guesses agree with these examples, and so can add to them."""
        first = "link" if any(value[:1] == "/" for value in self.firsts.values()) else name
        for column in () if self.is_list else sorted(guesses, key=lambda column: column != first):
            own = guesses[column]
            pairs = [
                (value, own[sheet].values[0])
                for sheet, value in self.firsts.items()
                if sheet in own and own[sheet].values
            ]
            if column == "text":
                is_same = all(likeness(*pair) > _SAME_BODY for pair in pairs)
            else:
                is_same = all(letters(one) == letters(other) for one, other in pairs)
            is_likely = any(map(best_vote, own.values()))
            if pairs and is_same and is_likely and PARSERS.get(column, "") == self.parse:
                return column
        return None

    def learn(self, survey: Survey, name: str, guesses: Examples) -> Field | None:
        """The field, if some pattern gives a value wherever there is an example."""
        if self.is_list:
            return learn_list(survey, self)
        # A field that is named after a label is that label's value, whatever else it equals.
        labels = {column_key(s.texts[i]) for s in self.firsts for i in survey.sureness[s]}
        is_labelled = name not in guesses and column_key(name) in labels
        column = None if is_labelled else self.column_in(guesses, name)
        values = self.firsts.values()
        examples = (guesses[column] if column else {}) | self
        blank = blank_route(self.parse, survey, examples)
        is_price = all(len(value) < _LONGEST_PRICE and any(find_prices(value)) for value in values)
        is_long = any(len(value) > (LONG / 2 if " " in value else LONG) for value in values)
        is_named = name == "text" or DESCRIPTION.fullmatch(name)
        is_body = column == "text" or ((is_long or is_named) and not self.parse)
        # The price to pay is never the struck-out one, unless the example is.
        for less in [STRUCK] * (is_price or self.parse == "price") + [""]:
            route = blank._replace(less=less)
            field = FieldLearner(
                survey, name, examples, route, "text" if is_body else column
            ).learn()
            if field and all(field.value(sheet) is not None for sheet in self.firsts):
                return with_like_paths(survey, field) if column else field
        return None


def add_examples(
    taught: dict[str, Taught], values: given.Examples, sheet: Sheet, where: str
) -> None:
    """Add one page's example `values` to `taught`. A value that is not on the page is an error."""
    finder = finder_of(sheet)
    for name, value in values.items():
        own, texts = taught.setdefault(name, Taught()), []
        own.is_list |= isinstance(value, list)
        for one in value if isinstance(value, list) else [] if value is None else [value]:
            if (found := read_as(finder, one)) is None:
                nearest = finder.nearest(str(one))
                raise ValueError(
                    f"{where}: the example {str(one)[:200]!r} for {name!r} is not on it. "
                    + (f"The nearest text is {nearest!r}. " if nearest else "")
                    + "Copy the value as the page prints it."
                )
            texts.append(found[0])
            own.parse = own.parse or found[1]
        own[sheet] = Example(tuple(texts))


def taught_field(survey: Survey, name: str, taught: Taught, guesses: Examples) -> Field:
    """The field of a whole page that gives the examples back. It is an error if there is none."""
    field = taught.learn(survey, name, guesses) if taught.firsts else Field("text", [], 0.0)
    if field is None:
        raise ValueError(
            f"The examples for {name!r} are on their pages, but no pattern picks them out. "
            "Give a value that starts and ends with a word."
        )
    return field
