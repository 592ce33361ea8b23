"""Segmenters with each kind of correction.

`asked.json` holds, for each page, what the labels ask of its lines. Other answers come from the
shipped weights, which may be trained again, and are not recorded.
"""

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import BernoulliNB
from sklearn.tree import DecisionTreeClassifier
from stored.recorded import as_asked, as_page
from stored.writer.cases import page, pages_of, words, write_case

import guidenb


def notice(i):
    """A page, and the blocks that its user wants: (lines, whether the first is a title, role)."""
    name, offer = f"{words(i)} fair", f"{words(('offer', i), 16)}."
    intro, first, second, hours, aside = (f"{words((i, k), 22)}." for k in range(5))
    kicker, slogan = f"{words(('k', i), 4).lower()}.", f"{words(('s', i))} for all"
    body = (
        f"<h1>{name}</h1><p>{intro}</p>"
        f"<div class=part><p class=kicker>{kicker}</p><p>{first}</p>"
        f"<p class=more>{second}</p></div>"
        f"<div class=hours><h2>Opening hours</h2><p>{hours}</p><h3 class=slogan>{slogan}</h3>"
        f"<p>{aside}</p></div><div class=partner><h2>From our friends</h2><p>{offer}</p></div>"
    )
    blocks = [
        (["Home Help"], False, "navigation"),
        ([name, intro], True, "main"),
        ([kicker, first], True, "main"),
        ([second], False, "sidebar"),
        (["Opening hours", hours, slogan, aside], True, "main"),
        (["From our friends", offer], True, "advert"),
        (["Run by the town"], False, "footer"),
    ]
    return page(body), blocks


def labels_of(blocks):
    return [
        {"text": "\n".join(lines), "title": lines[0] if titled else None, "role": role}
        for lines, titled, role in blocks
    ]


def asked_of(blocks):
    return {
        line: {"cut": at == 0, "title": titled and at == 0, "role": role}
        for lines, titled, role in blocks
        for at, line in enumerate(lines)
    }


def write_segmenter(name, model, groups, asked, as_json=True):
    for group, entries in groups.items():
        for shown, wanted in zip(pages_of(entries), asked[group], strict=True):
            found = as_asked(model, shown, wanted)
            assert found == wanted, (name, {k: v for k, v in found.items() if v != wanted[k]})
    write_case(name, model, groups, as_json=as_json, files={"asked.json": asked})


def write_fitted():
    shown, blocks = zip(*map(notice, range(6)), strict=True)
    groups = {"labelled": shown[:2], "siblings": shown[4:]}
    asked = {"labelled": [*map(asked_of, blocks[:2])], "siblings": [*map(asked_of, blocks[4:])]}
    # The labels must differ from the shipped answers in every way, or they would guard nothing.
    wanted = asked["siblings"][0]
    shipped = as_asked(guidenb.TitleBlockSegmenter(), as_page(shown[4]), wanted)
    for key in ("cut", "title", "role"):
        assert len({one[key] for line, one in wanted.items() if shipped[line][key] != one[key]}) > 1
    for name, kind, classifier in (
        ("adjustment", "adjustment", None),
        ("tree", "trees", DecisionTreeClassifier(random_state=0)),
        ("forest", "trees", RandomForestClassifier(7, random_state=0)),
        ("linear", "linear", LogisticRegression(C=100.0)),
        ("estimator", "estimator", BernoulliNB(alpha=0.01)),
    ):
        model = guidenb.TitleBlockSegmenter(classifier=classifier)
        model.fit(pages_of(shown[:4]), [*map(labels_of, blocks[:4])])
        kinds = {part: correction["kind"] for part, correction in model.corrections_.items()}
        assert kinds == {"titles": kind, "cuts": "adjustment", "roles": kind}
        write_segmenter(f"segmenter-{name}", model, groups, asked)


LONG = words(0, 22)
# Each term, and markup whose line with "@" in it is the only one on the page to have that term.
LEAF_TERMS = {
    "set=address/BOLD+ITALIC short": "<address><b><i>@</i></b></address>",
    "set=blockquote/ long": f"<blockquote>@ {LONG}</blockquote><blockquote>Brief</blockquote>",
    "set=p/LINK+JUMP short": "<p><a href=#top>@</a></p><p><a href=/top>Away</a></p>",
    "set=p/LARGE+MARKED short": "<p><font size=5 color=red>@</font></p>",
    "set=p/SMALL+CODE short": "<p><small><code>@</code></small></p>",
    "set=pre/PRE short": "<pre>@</pre>",
    "set=p/CONTROL+TIME+NOSCRIPT short": "<p><noscript><label><time>@</time></label></noscript>",
    "between=dt/ dd/ dt/": "<dl><dt>Term<dd>@<dt>Other term<dd>Last</dl>",
    "after=h5/ p/": "<h5>Small heading</h5><p>@</p>",
    "place=li in ol.steps first": "<ol class=steps><li>@<li>Second step</ol>",
    "place=p in div#side p/BOLD short": "<div id=side><p>Plain<p><b>@</b></div>",
    "is=p.note-": "<p class='wide note-12'>@</p>",
    "is=p#lead": "<p id=lead7 class=wide>@</p>",
    "opens=section.promo": "<section class=promo><div><p>@<p>Inside</div></section>",
    "inline=tag": "<p><span class='big tag'>@</span></p>",
    "text=Lot 0 of 0": "<p>Lot 12 of 340</p>",
}
BLOCK_TERMS = {
    "in=div.ads": ("advert", "<div class='wide ads2'><div><div><div><p>@</div></div></div></div>"),
    "in=div#top": ("header", "<div id=top><p>@</div>"),
    "under=p div.a div.b": ("form", "<div class=b><div class=a><p>@</div></div>"),
    "under=div.c div.d main": ("footer", "<div class=d><div class=c><p>@</div></div>"),
    "under=div.e main body": ("sidebar", "<div class=e><div><h4>@</h4></div></div>"),
    "path=li ul main body": ("navigation", "<ul><li>@</ul>"),
    "text=Page 0 of the catalogue of the spring": (
        "main",
        "<p>Page 12 of the catalogue of the spring</p>",
    ),
}


def write_by_hand():
    """Corrections that make one term decide each answer, whatever the shipped weights say."""

    def segmenter(**corrections):
        model = guidenb.TitleBlockSegmenter()
        model.corrections_ = corrections
        return model

    def linear(terms, classes, weights, intercept):
        arrays = {"weights": np.array(weights, float), "intercept": np.array(intercept, float)}
        return {"terms": list(terms), "classes": classes, "kind": "linear", **arrays}

    def numbered(markup):
        return "".join(m.replace("@", f"Line {chr(65 + k)}") for k, m in enumerate(markup))

    def lines(shown):
        (blocks,) = guidenb.TitleBlockSegmenter().segment([as_page(shown)])
        return [line for block in blocks for line in block.text.split("\n")]

    shown = page(numbered(LEAF_TERMS.values()))
    model = segmenter(titles=linear(LEAF_TERMS, [False, True], [[2]] * len(LEAF_TERMS), [-1]))
    asked = {line: {"title": line.startswith(("Line", "Lot"))} for line in lines(shown)}
    write_segmenter("by-hand-segmenter-titles", model, {"terms": [shown]}, {"terms": [asked]})

    # Each line gets a block of its own, by a weight far above the shipped answer's head start.
    settings = [f"set={tag}/ short" for tag in ("p", "h4", "li", "footer")]
    weights = np.array([[0, 100]] * len(settings), np.float32)
    cuts = {"kind": "adjustment", "terms": settings, "classes": [False, True], "weights": weights}
    roles, markup = zip(*BLOCK_TERMS.values(), strict=True)
    weights = 2 * np.eye(len(roles), len(roles) + 1)
    by_role = linear(BLOCK_TERMS, [*roles, "other"], weights, [0] * len(roles) + [1])
    shown = page(numbered(markup))
    wanted = zip(lines(shown), ["other", *roles, "other"], strict=True)
    asked = {line: {"cut": True, "role": role} for line, role in wanted}
    model = segmenter(cuts=cuts, roles=by_role)
    write_segmenter("by-hand-segmenter-roles", model, {"terms": [shown]}, {"terms": [asked]})


def write():
    write_fitted()
    write_by_hand()
