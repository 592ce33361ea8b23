"""Images, code and tables in `Block.markdown`."""

import random
from itertools import product

import pytest

from guidenb import Block
from guidenb.blocks.fragments import parse_fragment
from guidenb.blocks.markdown import front_matter_of

CODE = "<pre><code class=language-py>a = 1\nb = 2</code></pre>"


def markdown(html):
    return Block("", html=html, base_url="https://shop.example/").markdown


def rows(html):
    lines = markdown(html).split("\n")
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines[:1] + lines[2:]]


def test_a_lazy_image_has_its_real_address():
    html = "<img alt=Pot src='data:image/gif;base64,R0' data-src=pot.jpg>"
    assert markdown(html) == "![Pot](https://shop.example/pot.jpg)"


def test_spans_side_by_side_are_separate_words():
    assert markdown("<span>Seller</span><span>ann</span>") == "Seller ann"


@pytest.mark.parametrize(
    "html",
    [
        CODE,
        f"<table><tr><td><pre>1\n2</pre><td>{CODE}</table>",
        f"<table><tr><td><span>9</span><br><span>10</span><td><div>{CODE}</div></table>",
        CODE.replace("a =", "<span class=linenos>1</span>a ="),
    ],
)
def test_code_has_its_language_and_no_line_numbers(html):
    assert markdown(html) == "```py\na = 1\nb = 2\n```"


def test_a_number_beside_inline_code_is_data():
    assert "404" in markdown("<table><tr><td>404<td><code>NotFound</code></table>")


def test_cells_stay_under_their_headers():
    head = "<thead><tr><th colspan=2 rowspan=9>Plot<th>Trees</thead>"
    body = "<tr><td rowspan=0>North<td>Russet<td>14<tr><td colspan=2px>Pippin"
    assert rows(f"<table>{head}{body}</table>") == [
        ["Plot", "", "Trees"],
        ["North", "Russet", "14"],
        ["", "Pippin", ""],
    ]


@pytest.mark.parametrize("seed", range(40))
def test_a_cell_is_in_the_slot_where_the_parser_starts_it(seed):
    rng = random.Random(seed)
    html = "<table>" + "".join(
        "<tr>"
        + "".join(
            f"<td rowspan={rng.choice([1, 1, 2])} colspan={rng.choice([1, 2]) if r == 0 else 1}>"
            f"r{r}c{c}"
            for c in range(rng.randrange(2, 5))
        )
        for r in range(4)
    )
    wanted = parse_fragment(html).select_one("table").rows()
    firsts = {}
    for r, c in product(range(4), range(len(wanted[0]))):
        firsts.setdefault(wanted[r][c], (r, c))
    firsts.pop("", None)
    used = sorted({c for _, c in firsts.values()})
    found = {t: (r, used[c]) for r, row in enumerate(rows(html)) for c, t in enumerate(row) if t}
    assert found == firsts


@pytest.mark.parametrize(
    "html",
    [
        "<tr><td colspan=1000 rowspan=1000>x<td>y" * 80,
        "<tr><td rowspan=0>x<td>y" * 400,
        "<tr>" + "<td>x" * 400 + "<tr><td>x" * 400,
        "<tr><td colspan=99999999999999999999>x<td>y<tr><td>x<td>y",
    ],
    ids=["huge spans", "staircase", "ragged", "overflow"],
)
def test_spans_do_not_multiply_the_output(html):
    found = markdown(f"<table>{html}")
    assert len(found) < 2 * len(html)
    assert found.count("x") == html.count(">x")


@pytest.mark.parametrize(
    ("html", "language"),
    [
        ("<pre class=language-js>a</pre>", "js"),
        ("<pre><code class='hljs lang-c++'>a</code></pre>", "c++"),
        ("<div class=highlight-python><div class=highlight><pre>a</pre></div></div>", "python"),
        ("<pre data-lang=go>a</pre>", "go"),
        ("<div class=highlight-default><pre>a</pre></div>", ""),
    ],
)
def test_a_code_fence_names_its_language(html, language):
    assert markdown(html) == f"```{language}\na\n```"


def test_icons_and_spacing_leave_no_litter():
    html = "<p>Tea<a href=/a> </a>pot <a href=#><i class=icon></i></a></p><p>&nbsp;</p>"
    html += "<p><a href=/b><img src=/b.png alt=B></a></p>"
    assert markdown(html) == "Tea pot\n\n[![B](https://shop.example/b.png)](https://shop.example/b)"


def test_struck_out_text_stays_so():
    html = "<s>9</s> <span style='text-decoration: line-through'>8</span> 7"
    assert markdown(html) == "~~9~~ ~~8~~ 7"


def test_front_matter_quotes_its_values_and_takes_none_from_a_list():
    row, blocks = {"title": 'A: "b"\n---', "author": "Ann"}, [Block("All", "All", "main")]
    assert front_matter_of([row], blocks, "https://shop.example/").split("\n")[1:4] == [
        r'title: "A: \"b\"\n---"',
        'author: "Ann"',
        'url: "https://shop.example/"',
    ]
    assert front_matter_of([row, row], blocks, None) == '---\ntitle: "All"\n---\n\n'


@pytest.mark.parametrize(
    ("style", "wanted"),
    [
        ("pre", "```\ncd tea\nls -l\n```"),
        ("pre-line", "cd tea  \nls -l"),
        ("nowrap", "cd tea ls -l"),
    ],
)
def test_line_ends_that_a_style_shows_are_kept(style, wanted):
    assert markdown(f'<div style="white-space: {style}">cd tea\nls -l</div>') == wanted


def test_a_no_break_space_is_not_written_as_an_entity():
    assert markdown("<h2>9.3.&nbsp;Sums</h2><p>Add.&nbsp;</p>") == "## 9.3. Sums\n\nAdd."


def test_a_table_with_headers_stays_one_though_a_cell_holds_a_short_list():
    body = "<tr><td>May<td><ul><li>Pick<li>Dry</ul></table>"
    assert rows(f"<table><tr><th>When<th>What{body}") == [
        ["When", "What"],
        ["May", "<ul><li>Pick</li><li>Dry</li></ul>"],
    ]
    assert markdown(f"<table><tr><td>Menu<td>Tea{body}").endswith("May\n\n- Pick\n- Dry")
