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


def manual(top, middle):
    before, after = (made.paragraphs(made.prose(seed, 5)) for seed in (1, 2))
    page = made.page("The lamp module", f"<article>{top}{before}{middle}{after}</article>")
    ((row,),) = ItemExtractor().extract([page])
    return [name for name in row if name not in ("title", "text")]


def table(**cells):
    return f"<table>{''.join(f'<tr><th>{k}:<td>{v}' for k, v in cells.items())}</table>"


def definitions(term, value, count):
    pairs = ((term.format(word), value.format(word)) for word in made.WORDS[:count])
    return f"<dl>{''.join(f'<dt>{name}<dd>{text}' for name, text in pairs)}</dl>"


@pytest.mark.parametrize(
    "terms",
    [
        definitions("--{}", "Be {}", 3),
        definitions("<code>{}</code>", "A {}", 1),
        definitions("{}", "Shows the {} first.", 3),
        definitions("{}", "<a href=/{0}>On {0}</a>", 10),
        table(**{word: hex(160 + n) for n, word in enumerate(made.WORDS[:12])}),
        "".join(
            f"<h3>Set {word}</h3>{table(Status=word, Syntax=f'set {word}', **{word: 'on'})}"
            for word in made.WORDS[:6]
        ),
    ],
    ids=["options", "code", "sentences", "index", "codes", "entries"],
)
def test_a_manual_keeps_its_facts_and_not_its_terms(terms):
    assert manual(table(Status="Base", Source="lamp.c"), terms) == ["Status", "Source"]


def test_facts_within_a_text_stay_beside_its_definitions():
    duties = "".join(f"<p><b>{word}:</b> {made.words(word, 9)}.</p>" for word in made.WORDS[:8])
    facts = "<p><b>Hours:</b> 38 a week</p><p><b>Holidays:</b> 28 days</p>"
    assert manual("", duties + made.paragraphs(made.prose(3, 1)) + facts) == ["Hours", "Holidays"]


def test_a_long_data_sheet_stays_without_a_price():
    names = [f"{a} {b}".title() for a in made.WORDS[:5] for b in made.WORDS[5:10]]
    cells = {name: "Yes" if n % 3 else f"{n} mm" for n, name in enumerate(names)}
    assert manual("", table(**cells)) == names
