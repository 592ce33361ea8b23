"""Vectorizers, pipelines, page type classifiers and clusterers."""

import numpy as np
from sklearn.naive_bayes import BernoulliNB
from sklearn.pipeline import make_pipeline
from stored.writer.cases import (
    BOT_CHECK,
    NO_SUCH_ITEM,
    edited,
    page,
    pages_of,
    words,
    write_case,
)

import guidenb

OTHERS = {"bot check": [BOT_CHECK], "no such item": [NO_SUCH_ITEM]}

# Each term's markup in training, then other markup that prints it or nearly does.
SPELLINGS = {
    "End time": [
        "End&nbsp;time", " End \n time ", "End ti\u00adme", "End\u200b time\u2060",
        "\ufeffEnd time", "Ｅｎｄ　ｔｉｍｅ", "End time: noon", ": End time :",
        "\u202aEnd time\u202c",
    ],
    "ISBN:": ["ISBN", "ＩＳＢＮ：", "ISBN: 978", f"ISBN: {words(1, 20) * 3}"],
    "Reviews (7)": ["Reviews (1,204)", "Reviews (4.5)", "Reviews （１２）"],
    "3 bids": ["12 bids", "1,000 bids", "１２ bids"],
    "入札 3件": ["入札 12件", "入札　１２件"],
    "ガイド": ["ｶﾞｲﾄﾞ", "カ\u3099イト\u3099"],
    "【送料】": ["【送料】：無料"],
    "Café": ["Cafe\u0301"],
    "Éditeur": ["E\u0301diteur : Plon"],
    "Profile": ["Proﬁle"],
    "Цена": ["Цена: 5"],
    "Opens at 9:30": ["Opens at 10:45"],
    "std::vector": ["std::vector: a list"],
    "See https://help.example": ["See https://help.example"],
    "(Sold)": ["(Sold)"],
    "x" * 120: ["x" * 120],
}  # fmt: skip
NEAR_MISSES = [
    "end time", "End times", "End <b>time</b>", "Cafe", "std", "See https", "Opens at 9 sharp",
    "x" * 121, "12:30", "<script>ISBN</script>", "<style>ISBN</style>", "<!-- ISBN -->",
    "<template>ISBN</template>", "<iframe>ISBN</iframe>", "<img alt=ISBN>",
]  # fmt: skip


def bare(*markup):
    return [{"html": html} for html in markup]


def write_vectorizers():
    model = guidenb.GuideTermVectorizer(min_df=1, drop_universal=False, markup=False)
    model.fit(["<p>" + "<p>".join(SPELLINGS)])
    groups = {text[:20]: bare(*[f"<p>{s}" for s in others]) for text, others in SPELLINGS.items()}
    for pages in groups.values():
        assert model.transform(pages_of(pages)).sum(axis=1).tolist() == [[1]] * len(pages), pages
    groups["near misses"] = bare(*[f"<p>{text}" for text in NEAR_MISSES])
    assert not model.transform(pages_of(groups["near misses"])).nnz
    groups["noscript"] = bare("<p><noscript>ISBN</noscript>")
    write_case("vectorizer-text", model, groups, ["terms"], ["get_feature_names_out"])

    shown = (
        "<div id=Main class='box Wide post-12345'><ul><li>x</ul><my-card class=a_b></my-card>"
        "<svg><linearGradient></linearGradient></svg></div>"
    )
    model = guidenb.GuideTermVectorizer(min_df=1, drop_universal=False, markup=True).fit([shown])
    groups = {
        "as trained": bare(shown),
        "another letter case": bare("<div id=main class='BOX wide'></div>"),
        "other tags": bare("<p id=Main class=box></p><ol><li>y</ol>"),
        "one class of several": bare("<div class='other\tbox'></div>"),
        "a grandchild": bare("<div><section><ul></ul></section></div>"),
    }
    write_case("vectorizer-markup", model, groups, ["terms"], ["get_feature_names_out"])

    training = [f"<p>Лавка<p>Помощь<p>Цена: {n}<p>Лот {words(n)}" for n in range(3)]
    training += ["<p>Лавка<p>Найдено: 5"] * 2
    model = guidenb.GuideTermVectorizer(
        min_df=2, max_df=0.9, stop_words=["ПОМОЩЬ"], by_class=False, max_features=1,
        encoding="cp1251", n_jobs=1,
    ).fit(training)  # fmt: skip
    groups = {
        "bytes": [{"html": "<meta charset=koi8-r><p>Цена: 9", "bytes": "cp1251"}],
        "strings": bare("Цена: 9", "Лавка", "Помощь", "Найдено: 1", "Лот", "12"),
    }
    asked = [("terms", "bytes"), ("dropped_by", "strings")]
    write_case("vectorizer-parameters", model, groups, asked, ["vocabulary_", "steps_", "dropped_"])
    model.set_output(transform="pandas")
    write_case("vectorizer-pandas", model, {"bytes": groups["bytes"]}, ["frame"], as_json=False)


def lot(i, **more):
    body = (
        f"<h1>{words(i)}</h1><table class=facts id=facts><tr><th>Current bid<td class=bid>£{i}"
        f"<tr><th>Seller<td>{words(-i, 1)}{i}<tr><th>Time left<td>{i} days</table>"
        f"{'<p class=post>Free postage' * (i != 3)}{'<p class=reserve>Reserve met' * (i % 2)}"
    )
    return page(body, **{"label": "item", **more})


def results(i, **more):
    cards = "".join(f"<li class=card><a href=/{k}>{words((i, k))}</a>" for k in range(3))
    body = f"<h2>Results: {i}</h2><p class=sort>Sort by price<ul class=cards>{cards}</ul>Next page"
    return page(body, **{"label": "listing", **more})


def other_shop(i):
    html = (
        f"<header class=top>商店</header><article class=goods><h3>{words(i)}</h3><dl class=spec>"
        f"<dt>価格<dd>{i}00円<dt>在庫<dd>{i}個</dl>"
        "<button class=cart>カートに入れる</button></article>"
    )
    return {"html": html, "label": "item"}


def log_in(i):
    body = f"<form class=login><label>User name<input></label><label>Password<input>{i}</form>"
    return page(body, label="log-in")


def labels_of(entries):
    return [entry["label"] for entry in entries]


def fitted(model, entries):
    return model.fit(pages_of(entries), labels_of(entries))


def write_classifiers():
    training = [make(i) for make, n in ((lot, 12), (results, 8)) for i in range(n)]
    changes = ("Current bid", "Leading bid"), ("id=facts", "id=specs"), ("<h1>", "<h1><em>")
    changed = [edited(lot(i), *changes, ("class=bid", "class='sum n12345'")) for i in range(20, 30)]
    known = [lot(20), lot(21), results(20)]
    groups = {
        "as trained": known,
        "a usual term missing": [edited(lot(20), ("<p class=post>Free postage", ""))],
        "a label reworded": [edited(lot(20), changes[0])],
        "a new banner": [edited(lot(20), ("<main>", "<main><p class='sale n12345'>Sale</p>"))],
        "no menu": [edited(lot(20), ("<nav class=menu>", "<nav><!--"), ("</nav>", "--></nav>"))],
        "a mix of both": [page("<p>Current bid<p>Seller<p>Sort by price<p>Results: 4")],
        **OTHERS,
    }
    asked = [(name, *groups) for name in ("predict", "predict_proba", "explain")]
    asked.append(("class drift", "as trained", "redesigned"))
    groups["redesigned"] = changed
    pipeline = make_pipeline(guidenb.GuideTermVectorizer(), BernoulliNB(alpha=2.0))
    write_case("pipeline", fitted(pipeline, training), groups, asked, ["classes_"])

    groups["another template of a class"] = [other_shop(9)]
    groups["a new class"] = [log_in(i) for i in range(4)]
    scored = [name for name in groups if name not in ("redesigned", "a new class")]
    methods = ("predict", "predict_proba", "score_samples", "classify", "explain")
    asked = [*[(name, *scored) for name in methods], asked[-1]]
    model = fitted(
        guidenb.PageTypeClassifier(markup=True), training + list(map(other_shop, range(4)))
    )
    assert len(model.profiles_) == 3
    write_case("classifier", model, groups, asked, ["classes_", "vocabulary_", "steps_"])

    groups = {"as trained": known, **OTHERS}
    few = [lot(0), lot(1), lot(2), results(0), results(1), results(2)]
    for name, (one, other) in {"numbers": (-1, 1), "booleans": (True, False)}.items():
        model = guidenb.PageTypeClassifier().fit(pages_of(few), [one] * 3 + [other] * 3)
        write_case(f"classifier-{name}", model, groups, ["predict"], ["classes_"])
    model = fitted(guidenb.PageTypeClassifier(refuse=False), few)
    write_case("classifier-not-refusing", model, groups, ["predict", "score_samples"])
    model = fitted(guidenb.PageTypeClassifier(), few[:3])
    write_case("classifier-one-class", model, groups, ["predict", "score_samples"])

    # Text that only one page showed is stored as a digest, until a second page shows it.
    wrapped = [edited(lot(i), ("</table>", "</table><p>Gift wrap")) for i in (2, 4)]
    model = guidenb.PageTypeClassifier(min_df=2, by_class=False, markup=False)
    model = fitted(model, [*few[:2], wrapped[0], *few[3:]])
    groups = {"as trained": known, "a second page with the text": wrapped[1:]}
    write_case("classifier-digests", model, groups, ["predict"])


def write_sparse_classifier():
    """Classes with few terms of their own, names in mixed case, and prose that recurs."""

    def note(i):
        return page(f"<p>Posted by<p>Reply<p>{words(i)}", label="note")

    def chart(i):
        body = f"<p class=Wide>Chart<svg><linearGradient></linearGradient></svg><p>{words(0, 24)}"
        return page(body, label="chart")

    model = fitted(guidenb.PageTypeClassifier(), [m(i) for m in (note, chart) for i in range(10)])
    groups = {"as trained": [chart(i) for i in range(10)], "only the menus": [page("<p>")]}
    asked = [("class drift", "as trained"), ("predict", "only the menus"), "score_samples"]
    write_case("classifier-few-terms", model, groups, asked)


def boxes(order, name="box", i=0):
    """Templates that differ only in the order of their parts, or in the names of their classes."""
    parts = (f"<div class='{name}-{c} state{i}'><p>{words((i, c))}</p></div>" for c in order)
    return page("".join(parts))


def write_clusterers():
    def post(i, drawing=""):
        parts = (f"<div class={c}-{i}><{c}>{words((i, c))}</{c}></div>" for c in "bipqsu")
        return page(f"{''.join(parts)}<svg>{drawing}</svg>")

    makers = [
        lot,
        results,
        other_shop,
        post,
        lambda i: boxes("abcdefghijklmnop", i=i),
        lambda i: boxes("ponmlkjihgfedcba", i=i),
        lambda i: boxes("abcdefghijklmnop", "pane", i),
    ]
    training = [make(i) for make in makers for i in range(4, 10)]
    model = guidenb.TemplateClusterer().fit(pages_of([*training, log_in(0)]))
    assert model.labels_.tolist() == [*np.arange(7).repeat(6), -1], model.labels_
    drawing = "".join(
        f"<g class=s{c}><path class=p{c} /></g>" for c in "abcdefghijklmnopqrstuvwxyz"
    )
    groups = {
        "one of each": [make(31) for make in makers],
        "a drawing": [post(32, drawing)],
        "a class that no selector can name": [edited(lot(32), ("<h1>", "<h1 class=w:1/2>"))],
        "a banner": [edited(lot(32), ("</table>", "</table><aside>Sale</aside>"))],
        "a page that was left ungrouped": [log_in(1)],
        **OTHERS,
    }
    attributes = ["labels_", "sizes_", "exemplars_", "terms_"]
    write_case("clusterer", model, groups, ["predict"], attributes)

    model = guidenb.TemplateClusterer().fit(pages_of([post(i) for i in range(4)]))
    names = [a + b for a in "abcdefghijklmnopqrstuvwxyz" for b in "abcdefghijklmnopqrstuvwxyz"]
    many = "".join(f"<g class={name}></g>" for name in names)
    groups = {
        "a large drawing": [post(9, many)],
        "as much markup that is no drawing": [edited(post(9), ("</svg>", f"</svg>{many}"))],
    }
    write_case("clusterer-drawings", model, groups, ["predict"])

    # By hand: two groups with the same markup, which only the words of their titles tell apart.
    def titled(title, heading):
        return page(f"<h1>{heading}</h1><p>Text</p>", title)

    fits = [
        guidenb.TemplateClusterer().fit(pages_of([titled(*texts)] * 3))
        for texts in (("Class reference", "Members"), ("File index", "Sources"))
    ]
    model = guidenb.TemplateClusterer(tolerance=2.0, min_cluster_size=3)
    model.labels_, model.sizes_ = np.arange(2).repeat(3), np.array([3, 3])
    model.exemplars_, model.terms_ = np.array([0, 3]), [[], []]
    model.templates_ = [fit.templates_[0] for fit in fits]
    groups = {
        "by title": [titled("Class reference", "Jug"), titled("ＦＩＬＥ ＩＮＤＥＸ", "Jug")],
        "by heading": [titled("Jug", "Members"), titled("Jug", "Sources (3)")],
    }
    write_case("by-hand-clusterer-titles", model, groups, ["predict"])
    model = guidenb.TemplateClusterer().fit(pages_of([lot(0), other_shop(0)]))
    write_case("clusterer-no-groups", model, {"any": [lot(0)]}, ["predict"], attributes)


def write():
    write_vectorizers()
    write_classifiers()
    write_sparse_classifier()
    write_clusterers()
