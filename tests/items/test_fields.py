"""Which values of a lone page count as labelled."""

import made_up as made
import pytest

from guidenb import ItemExtractor


def labelled(extra):
    ((row,),) = ItemExtractor().extract([made.product(3).replace("</table>", f"</table>{extra}")])
    return {name: value for name, value in row.items() if not name.islower() or " " in name}


@pytest.mark.parametrize(
    "extra",
    [
        "<p><a href=/book>Old Lamps: A Short History</a></p>",
        "<h3>Brass: Why We Love It</h3>",
        "<div>Quantity: <select><option>1<option>2</select></div>",
        "<div>Search for: <button>Search</button></div>",
        "<p><b>Step 1:</b> Trim the wick</p>",
        "<div><p>To install:</p><pre>light lamp</pre></div>",
        "<p><span class=screen-reader-text>Original price was: $20.00.</span></p>",
    ],
)
def test_titles_steps_and_controls_are_no_fields(extra):
    assert labelled(extra) == {"Height": "23 cm"}


@pytest.mark.parametrize(
    ("extra", "label", "value"),
    [
        ("<p>Maker: <a href=/lumo>Lumo Lamp Works</a></p>", "Maker", "Lumo Lamp Works"),
        ("<h4>Weight: 2 kg</h4>", "Weight", "2 kg"),
        ("<p>ISBN-13: 978-3-16-148410-0</p>", "ISBN-13", "978-3-16-148410-0"),
    ],
)
def test_a_value_in_a_link_or_heading_is_a_field(extra, label, value):
    assert labelled(extra) == {"Height": "23 cm", label: value}
