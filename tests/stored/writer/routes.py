"""Extractors whose fields are set by hand: one field for each rule of reading a route.

Each rule has its markup and its right value, and nothing is written unless the release agrees.
"""

from stored.recorded import as_page
from stored.writer.cases import page, write_case

import guidenb

URL = "https://market.example/lots/7"


def beside(label, selector="b", **more):
    return {"label": label, "side": "beside", "selector": selector, **more}


def in_cell(label, selector, **more):
    """Beside a label that has a cell or a `dt` to itself, so that the value is a block away."""
    return beside(label, selector, reach=2, **more)


def near(label, side, selector="*", **more):
    return {"label": label, "side": side, "selector": selector, **more}


def at(selector, **more):
    return {"selector": selector, **more}


def table(*rows):
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>"


# Each rule is (name, markup, a route or a list of them, right value), and then the field's kind
# if it is not "text", or "list" for a list. A rule without markup reads that of an earlier rule.
# fmt: off
BESIDE = [
    ("in the label's string", "<p>Seller: ann</p>", beside("Seller", "p"), "ann"),
    ("a time in the label's string", "<p>Ends: 12:30</p>", beside("Ends", "p"), "12:30"),
    ("a full-width colon", "<p>出品者：山田</p>", beside("出品者", "p"), "山田"),
    ("after the label's element", "<p><b>Colour</b>: red</p>", beside("Colour"), "red"),
    ("out of inline wrappers", "<p>Its <span><b>Finish</b></span> matt</p>",
     beside("Finish"), "matt"),
    ("past punctuation", "<p><b>Era</b> | <i>Tudor</i></p>", beside("Era"), "Tudor"),
    ("the next cell", table("<th>Maker</th> <td>Apis</td><td>Corda</td>"),
     in_cell("Maker", "th", nth=None), ["Apis"]),
    ("an empty cell", table("<td>Model</td><td></td><td>Corda</td>"), in_cell("Model", "td"), None),
    ("past colon and spacer cells",
     table("<td>Origin<td>:<td width=5><td><img width=1 src=s.gif><td width=90>Wales"),
     in_cell("Origin", "td"), "Wales"),
    ("a cell that is a label", table("<td>Height:<td>Girth:<td>4 cm"),
     in_cell("Height", "td"), None),
    ("a header cell after a header cell", table("<th>Width<th>Depth<td>9 cm"),
     in_cell("Width", "th"), None),
    ("a header cell after a plain cell", table("<td>Total<th>£40"), in_cell("Total", "td"), "£40"),
    ("the row after a label that ends its row", table("<td><b>Grade</b>", "<td>Fine"),
     beside("Grade", reach=3), "Fine"),
    ("each definition", "<dl><dt>Woods</dt> <dd>oak<dd><i>ash</i><dt>Other<dd>elm</dl>",
     in_cell("Woods", "dt", nth=None), ["oak", "ash"]),
    ("a term with no definition", "<dl><dt>Glaze<dt>Other<dd>elm</dl>",
     in_cell("Glaze", "dt"), None),
    ("not on the next line", "<p><b>Stock</b><br>Ask us</p>", beside("Stock"), None),
    ("reach 1: the next line", "", beside("Stock", reach=1), "Ask us"),
    ("a block that is the label's sibling", "<div><b>Room</b><div>Attic</div></div>",
     beside("Room"), "Attic"),
    ("not a block within a sibling", "<div><b>Shelf</b><div><p>Top</p></div></div>",
     beside("Shelf"), None),
    ("reach 1: not the next block", "<div><p><b>Courier</b></p><p>Swift</p></div>",
     beside("Courier", reach=1), None),
    ("reach 2: the next block", "", beside("Courier", reach=2), "Swift"),
    ("reach 2: not out of a block with earlier text",
     "<div><p>See the <b>Terms</b></p><p>Other text</p></div>", beside("Terms", reach=2), None),
    ("wrap", "<p><span><b>Net</b> <i>weight</i></span> 5 kg</p>", beside("Net", wrap=2), "5 kg"),
    ("not marked up as the label is", "<p><span class=c>Fuel</span><span class=c>Coal</span></p>",
     beside("Fuel", "span.c"), None),
    ("alike", "", beside("Fuel", "span.c", alike=True), "Coal"),
    ("alike, and empty", "<p><span>Gears</span><span></span><span>Three</span></p>",
     beside("Gears", "span", alike=True), None),
    ("alike, before another field's label", "<p><span>Doors</span><span>Seats</span> 4</p>",
     beside("Doors", "span", alike=True), None),
    ("that other field", "", beside("Seats", "span"), "4"),
    ("one tag with another class", "<p><span class=k>Tone</span><span class=v>Warm</span></p>",
     beside("Tone", "span.k"), "Warm"),
    ("classes of state do not tell labels apart",
     "<p><span class='k odd'>Trim</span><span class='k row2 id1234 w:1'>Other</span></p>",
     beside("Trim", "span.k"), None),
    ("up to a label with a colon", "<p><b>Sizes</b> <i>S</i> <i>M</i> <u>Fit:</u> slim</p>",
     beside("Sizes", nth=None), ["S", "M"]),
    ("up to a label before a colon", "<p><b>Inks</b> <i>blue</i> <u>Nib</u>: fine</p>",
     beside("Inks", nth=None), ["blue"]),
    ("up to a line with its own label", "<p><b>Ports</b> Hull<br>Leith<br>Ship: Tern</p>",
     beside("Ports", nth=None), ["Hull", "Leith"]),
    ("no value before a line with its own label", "<p>Deck:<br>Cabin: 4</p>",
     beside("Deck", "p", reach=1), None),
    ("a value with a colon on the next line", "<div><b>Book</b><p>Knots: a guide</p></div>",
     beside("Book", reach=1), "Knots: a guide"),
    ("no value before another field's line", "<div><b>Mast</b><p>Sail: red</p></div>",
     beside("Mast", reach=1), None),
    ("the field on that line", "", beside("Sail", "p"), "red"),
    ("up to a heading", "<div><b>Story</b><p>One.</p><p>Two.</p><h4>Next</h4><p>No.</p></div>",
     beside("Story", nth=None), "One. Two.", "passage"),
    ("up to a rule", "<div><b>Care</b><p>Dust it.</p><hr><p>No.</p></div>",
     beside("Care", nth=None), ["Dust it."]),
    ("up to a list of terms", "<div><b>Extras</b><p>Lid</p><dl><dt>Other<dd>No</dl></div>",
     beside("Extras", nth=None), ["Lid"]),
    ("the second line", "<p><b>Address</b> 1 Quay<br>Hull</p>", beside("Address", nth=1), "Hull"),
    ("the first line", "", beside("Address", take="line"), "1 Quay"),
    ("all the lines", "", beside("Address", take="whole"), "1 Quay Hull"),
    ("the label's string and what follows", "<p>Note: (<em>old</em>) brass</p>",
     beside("Note", "p", take="phrase"), "(old) brass"),
    ("a picture", "<p><b>Rating</b><img alt='4 stars'></p>", beside("Rating", take="@alt"),
     "4 stars"),
    ("past an icon", "<div><p><b>Post</b><span><img src=i.png></span></p><p>Free</p></div>",
     beside("Post", reach=2), "Free"),
]

LABELS = [
    ("another case, width and spacing", "<p><b>ＥＮＤ&nbsp; Ti\u00adme：</b> noon</p>",
     beside("End time"), "noon"),
    ("another case in ASCII", "<p><b>LOT SIZE</b> small</p>", beside("Lot size"), "small"),
    ("a label after a colon", "<p><b>: Kiln</b> gas</p>", beside("Kiln"), "gas"),
    ("any number", "<p><b>Reviews (1,204)</b> good</p>", beside("Reviews (#)"), "good"),
    ("a label that starts with a number", "<p><b>３件の入札</b> 受付中</p>", beside("#件の入札"),
     "受付中"),
    ("its own number", "<p>ISBN-10: 111</p><p>ISBN-13: 333</p>", beside("ISBN-13", "p"), "333"),
    ("any note", "<p><b>Winning bid (Ann Lee)</b> £9</p>", beside("Winning bid (...)"), "£9"),
    ("plural", "<p><b>Authors</b> Bo</p>", beside("Author", plural="Authors"), "Bo"),
    ("a label that is not printed", "", beside("Editor"), None),
    ("the label's holder", "<p><i>Price</i> £1</p><p><b>Price</b> £2</p>", beside("Price"), "£2"),
    ("another holder", "<p><u>Weight</u> 3 g</p>", beside("Weight"), None),
    ("loose", "<nav><u>Weight</u> guide</nav><p><i>Weight</i> class</p>",
     beside("Weight", loose="u"), "3 g"),
    ("loose, and the usual holder", "", beside("Price", loose="i"), "£2"),
    ("loose, with two to choose from", "<p><u>Age</u> 1</p><p><u>Age</u> 2</p>",
     beside("Age", loose="u"), None),
    ("loose, with a turn", "", beside("Weight", loose="u", turn=1), None),
    ("turn", "<p><b>Phone</b> 01</p><p><b>Phone</b> 02</p>", beside("Phone", turn=1), "02"),
    ("a turn too many", "", beside("Phone", turn=2), None),
    ("section",
     "<p>Buyer</p><h2>Vendor</h2><p><b>Town</b> Hull</p><h2><i>Buyer</i></h2><h2></h2>"
     "<h2 class=sub>Home</h2><p><b>Town</b> Leith</p><h2>Agent</h2><p><b>Fax</b> 03</p>",
     beside("Town", section="Buyer"), "Leith"),
    ("not from the next section", "", beside("Fax", section="Buyer"), None),
    ("the last section", "", beside("Fax", section="Agent"), "03"),
    ("a section that is not printed", "", beside("Town", section="Lender"), None),
    ("a section of a table",
     table("<th colspan=2>Front", "<th>Tyre<td>26", "<th colspan=2>Rear", "<th>Hub<td>steel",
           "<th>Tyre<td>28"),
     in_cell("Tyre", "th", section="Rear"), "28"),
]

SIDES = [
    ("below", table("<th>Year<th><b>Owner</b>", "<td>1901<td>Ann", "<td>1950", "<td>1988<td>Bo",
                    "<th>Other<th>Header", "<td>no<td>no"),
     near("Owner", "below", nth=None), ["Ann", "Bo"]),
    ("the first below", "", near("Year", "below"), "1901"),
    ("below, past spans",
     table("<th colspan=2>Trip<th>Fare", "<td rowspan=3>Hull<td>am<td>£5", "<td>pm<td>£6",
           "<td>eve<td>£7", "<td colspan=' 2 '>Any<td>£8", "<td colspan=x>a<td rowspan=1>b<td>£9"),
     near("Fare", "below", nth=None), ["£5", "£6", "£7", "£8", "£9"]),
    ("below a header two rows deep",
     table("<td rowspan=2>Berth<td>x", "<td>y", "<td>B2<td>z"), near("Berth", "below"), "B2"),
    ("below, with a table in a cell",
     table("<th>Kit<th>Count", f"<td>{table('<td>no<td>no')}<td>2"),
     near("Count", "below", nth=None), ["2"]),
    ("below a label in no table", "<p>Loose end</p><p>no</p>", near("Loose end", "below"), None),
    ("in", "<p>13 bids</p>", near("# bids", "in"), "13 bids"),
    ("in a link", "<p><a href=m.pdf><b>Manual</b></a></p>", near("Manual", "in", take="@href"),
     "https://market.example/lots/m.pdf"),
    ("next", "<p>Posted by</p><p>|</p><p>·</p><p><a>Cy</a></p>", near("Posted by", "next"), "Cy"),
    ("next, in another holder", "", near("Posted by", "next", holder="b"), None),
    ("next is a label", "<p>Signed</p><p>Dated:</p>", near("Signed", "next"), None),
    ("next is too far", "<p>Framed<p>|<p>|<p>|<p>no</p>", near("Framed", "next"), None),
    ("previous", "<p><b>42</b> / <i>watchers</i></p>", near("watchers", "previous"), "42"),
]

TAKES = [
    ("text", "<div class=t>A <em>fine</em>\n old <a href=/j>jug</a>, whole<p>Boxed</p>too</div>",
     at(".t", nth=None), ["A", "old", ", whole", "too"]),
    ("phrase", "", at(".t", take="phrase", nth=None),
     ["A fine old", "jug", ", whole", "Boxed", "too"]),
    ("line", "", at(".t", take="line", nth=None), ["A fine old jug, whole", "Boxed", "too"]),
    ("whole", "", at(".t", take="whole"), "A fine old jug, whole Boxed too"),
    ("spaces between tags", "<p class=sp> <b>Tea</b> <i>pot</i><b>s</b></p>",
     at(".sp", take="line"), "Tea pots"),
    ("a phrase across each kind of emphasis",
     "<p class=em><abbr>a</abbr> <b>b</b> <code>c</code> <em>d</em> <i>e</i> <mark>f</mark> "
     "<strong>g</strong> <u>h</u> i<wbr>j</p>", at(".em", take="phrase"), "a b c d e f g h ij"),
    ("a line across other inline tags",
     "<p class=in><span>a</span> <small>b</small> <font>c</font> <time>d</time> <cite>e</cite> "
     "<label>f</label> <img src=x.png> g</p>", at(".in", take="line"), "a b c d e f g"),
    ("a leading colon", "<p class=lc>: <b>Gilt</b> rim</p>", at(".lc", take="line"), "Gilt rim"),
    ("a dash", "<p class=d>–</p>", at(".d"), "–"),
    ("a dash in a tag", "<p class=dd><b>-</b></p>", at(".dd", take="whole"), "-"),
    ("a dash between values", "<p class=de><b>1</b> - <b>2</b></p>", at(".de"), None),
    ("only punctuation", "<p class=pu><b>|</b> <b>»</b></p>", at(".pu", take="line"), None),
    ("no scripts", "<p class=js>Tin<script>no()</script><style>b{}</style><!-- no --></p>",
     at(".js", take="whole"), "Tin"),
    ("values are not folded", "<p class=nf>ＡＢ 10² ½</p>", at(".nf"), "ＡＢ 10² ½"),
    ("href", "<a class=u href=' ../a?b=1 ' title=' Big\n jug '>x</a>", at(".u", take="@href"),
     "https://market.example/a?b=1"),
    ("title", "", at(".u", take="@title"), "Big jug"),
    ("a missing attribute", "", at(".u", take="@rel"), None),
    *[
        (name, f"<video class={name} {name}=v.png></video>", at(f".{name}", take=f"@{name}"),
         "https://market.example/lots/v.png")
        for name in ("src", "data-src", "data-original", "data-lazy-src", "poster")
    ],
    ("content", "<meta itemprop=sku content=K9><meta itemprop=image content=/k.png>",
     at("meta[itemprop]", take="@content", nth=None), ["K9", "https://market.example/k.png"]),
]

CHOICES = [
    ("nth", "<ul class=n><li>one<li>two<li>three</ul>", at(".n li", nth=1), "two"),
    ("the last", "", at(".n li", nth=-1), "three"),
    ("past the end", "", at(".n li", nth=3), None),
    ("before the start", "", at(".n li", nth=-4), None),
    ("past the end of a filtered list", "", at(".n li", nth=3, holder="li"), None),
    ("without", "", at(".n li", nth=None, without=("one", "three")), ["two"]),
    ("alone, among several", "", at(".n li", alone=True), None),
    ("alone", "", at(".n li:first-child", alone=True), "one"),
    ("holder", "<p><b>Cost</b> <span>from</span> <span class='sum big active'>£4</span></p>",
     beside("Cost", holder="span.sum.big"), "£4"),
    ("shape",
     "<ul class=s><li>New<li>Lot 5<li>$3 - $4<li>$1,204.50<li>(702) 214-3500 x12<li>June 2, 2010"
     "<li>bo@mail.example.org<li>https://pots.example.org/a<li>| 7 St. Mary's Way;</ul>",
     at(".s li", shape="$9"), "$1,204.50"),
    ("any number", "", at(".s li", shape="*9*"), "Lot 5"),
    ("a shape that runs on", "", at(".s li", shape="(9)9-9"), "(702) 214-3500 x12"),
    ("a list's shape does not run on", "", at(".s li", shape="(9)9-9", nth=None), None),
    ("a short shape does not run on", "", at(".s li", shape="9a"), None),
    ("the shape of a date", "", at(".s li", shape="a9,9"), "June 2, 2010"),
    ("the shape of an e-mail address", "", at(".s li", shape="a@a"), "bo@mail.example.org"),
    ("the shape of a URL", "", at(".s li", shape="www"), "https://pots.example.org/a"),
    ("the shape of words", "", at(".s li", shape="9aa"), "| 7 St. Mary's Way;"),
    ("after and until", "<p class=cut>Sold by Ann Lee since 2001 / Hull / Quay / 4</p>",
     at(".cut", after="by ", until=" since"), "Ann Lee"),
    ("until", "", at(".cut", until=" by"), "Sold"),
    ("until a space", "", at(".cut", after="since", until=" "), "2001"),
    ("after", "", at(".cut", after="/"), "Hull / Quay / 4"),
    ("skip", "", at(".cut", after="/", skip=1, until="/"), "Quay"),
    ("skip to the last", "", at(".cut", after="/", skip=-1), "4"),
    ("skip too many", "", at(".cut", after="/", skip=3), None),
    ("after text that is not there", "", at(".cut", after="from", skip=-1), None),
    ("split", "<p class=tags>red, old,, brass</p>", at(".tags", split=",", nth=None),
     ["red", "old", "brass"]),
    ("instead of a reworded label", "<p><b>Sale prices</b> <i class=r1>£5</i></p>",
     at(".r1", instead_of="Price"), "£5"),
    ("instead of another label", "<p><b>Postage</b> <i class=r2>£6</i></p>",
     at(".r2", instead_of="Price"), None),
    ("instead of another field's label", "<p><b>Old price</b> <i class=r3>£7</i></p>",
     at(".r3", instead_of="Price"), None),
    ("that field", "", beside("Old price"), "£7"),
    ("instead of its own label", "", at(".r3", instead_of="Old price"), "£7"),
    ("instead of a label in the string", "<p>Price list</p><p class=r4>Deposit: £8</p>",
     at(".r4", instead_of="Price"), None),
    ("an attribute instead of a label", "<p><img class=r5 alt=£9></p>",
     at(".r5", take="@alt", instead_of="Price"), "£9"),
    ("text: the first route that finds", "", [at(".none"), at(".n li"), at(".tags")], "one"),
    ("list: the first route that finds", "", [at(".none"), at(".n li", nth=None), at(".tags")],
     ["one", "two", "three"]),
    ("passage", "", [at(".none"), at(".n li", nth=None), at(".tags")], "one two three", "passage"),
    ("parts", "", [at(".r1"), at(".none"), at(".n li", nth=None)], ["£5", "one", "two", "three"],
     "parts"),
    ("parts that are all missing", "", [at(".none"), at(".nor")], None, "parts"),
    ("no routes", "", [], None),
]

# Every label here is in ASCII, so that other spellings have to be folded to be found at all.
EDGES = [
    ("a full-width label", "<p><b>ＬＯＴ</b> 4</p>", beside("Lot"), "4"),
    ("a label after a colon", "<p><b>: Kiln</b> gas</p>", beside("Kiln"), "gas"),
    ("a label after invisible marks", "<p><b>\u200e\u200b\u200bClay</b> red</p>",
     beside("Clay"), "red"),
    ("not past another label", "<div><p><b>Lid</b> <i>Base:</i></p><p>oak</p></div>",
     beside("Lid", reach=2), None),
    ("within the element shared with the label", "<p><span><b>Rim</b> gilt</span> no</p>",
     beside("Rim", nth=None), ["gilt"]),
    ("past a colon of its own", "<div><p><b>Spout</b>:</p><p>long</p></div>",
     beside("Spout", reach=2), "long"),
    ("past an empty element like the label", "<p><b>Handle</b><b></b> cane</p>",
     beside("Handle"), "cane"),
    ("alike, past an icon", "<p><span>Foot</span><i></i><span>flat</span></p>",
     beside("Foot", "span", alike=True), "flat"),
    ("in the label's header cell", table("<th>Mark<br>crown"), beside("Mark", "th", reach=1),
     "crown"),
    ("a first value before a colon", "<p><b>Set</b> <i>Tea</i>: six cups</p>", beside("Set"),
     "Tea"),
    ("a later value with a colon", "<p><b>Books</b> <i>Pots</i> <i>Jugs: a guide</i></p>",
     beside("Books", nth=None), ["Pots", "Jugs: a guide"]),
    ("past an icon that is not last", "<div><p><b>Box</b><img src=i.png> </p><p>card</p></div>",
     beside("Box", reach=2), "card"),
    ("a plain cell is no section", table("<td colspan=2>Inside", "<td><b>Tint</b> blue"),
     beside("Tint", section="Inside"), None),
    ("below, with spaces and a script between cells",
     table(" <th>Cup</th> <th>Size</th> ", " <script></script> <td>Tea</td> <td>2 dl</td> "),
     near("Size", "below"), "2 dl"),
    ("below a caption", "<table><caption>Sizes</caption><tr><td>no</table>",
     near("Sizes", "below"), None),
    ("in no link", "<p>Leaflet</p>", near("Leaflet", "in", take="@href"), None),
    ("previous to the first string", "", near("Market", "previous"), None),
    ("next to the last string", "", near("Run by the town", "next"), None),
    ("punctuation alone in its element", "<p class=bar>|</p>", at(".bar"), None),
    ("a path that is no URL", "<p class=path title=/usr>x</p>", at(".path", take="@title"), "/usr"),
]
# fmt: on


def field(routes, kind="text", fill=1.0):
    return {"kind": kind, "routes": routes if isinstance(routes, list) else [routes], "fill": fill}


def by_hand(fields, records=None, **landmarks):
    """An extractor with this state. With no landmarks it takes every page for its own."""
    model = guidenb.TemplateExtractor()
    model.fields_, model.records_ = fields, records
    model.landmarks_ = {"labels": [], "repeated": [], "markup": []} | landmarks
    return model


def write():
    topics = {"beside": BESIDE, "labels": LABELS, "sides": SIDES, "takes": TAKES}
    for topic, rules in (topics | {"choices": CHOICES, "edges": EDGES}).items():
        fields, right, body = {}, {}, ""
        for name, markup, routes, value, *kind in rules:
            usual = "list" if isinstance(value, list) else "text"
            fields[name], right[name] = field(routes, *kind or [usual], float(bool(value))), value
            body += markup and f"<section>{markup}</section>\n"
        model, shown = by_hand(fields), page(body, url=URL)
        (found,) = model.extract([as_page(shown)])
        assert found == right, {n: (found[n], right[n]) for n in right if found[n] != right[n]}
        write_case(f"by-hand-{topic}", model, {"rules": [shown]}, ["extract"], ["describe"])
