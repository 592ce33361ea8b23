"""`explain` for the genre classifier."""

from typing import Any

from sklearn.utils.validation import check_is_fitted

from guidenb.classify.genre.classifier import PageGenreClassifier
from guidenb.classify.genre.features import features_of
from guidenb.classify.unknown import with_unknown
from guidenb.inspection.explanation import Evidence, Explanation, weigh_up
from guidenb.pages.mapping import open_page


def explain_genre(model: PageGenreClassifier, page: Any) -> Explanation:
    """Each term's and measure's share of the log-odds of a page's likeliest two genres."""
    check_is_fitted(model, "coef_")
    features = features_of(*open_page(page, model.encoding))
    scoring = model._scoring(features)
    columns, values = scoring.row
    terms = []
    for column, value in zip(columns, values, strict=True):
        kind, name = model._columns.kinds[column], model._columns.names[column]
        if kind == "measure":  # It counts by how far it lies from the training pages' mean.
            kind = "high" if value > 0 else "low"
        terms.append(Evidence(f"{kind}: {name}", True, 0))
    explanation = weigh_up(model.classes_.tolist(), scoring.intercept, scoring.coef * values, terms)
    explanation.evidence = [term for term in explanation.evidence if term.weight]
    explanation.reason = model._refusal(features, scoring.scores)
    if explanation.reason:
        explanation.label = with_unknown(model.classes_, [-1]).tolist()[0]
    return explanation
