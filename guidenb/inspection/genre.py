"""`explain` for the genre classifier."""

from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from guidenb.classify.genre.classifier import PageGenreClassifier
from guidenb.classify.genre.features import features_of
from guidenb.classify.unknown import with_unknown
from guidenb.inspection.explanation import Evidence, Explanation
from guidenb.pages.mapping import open_page


def explain_genre(model: PageGenreClassifier, page: Any) -> Explanation:
    """Each term's and measure's share of the log-odds of a page's likeliest two genres."""
    check_is_fitted(model, "coef_")
    features = features_of(*open_page(page, model.encoding))
    reading = model._read(features)
    best, *others = np.argsort(-reading.scores, kind="stable")
    rival = others[0] if others else best
    columns, values = reading.row
    weights = (reading.coef[best] - reading.coef[rival]) * values
    evidence = []
    for column, value, weight in zip(columns, values, weights.tolist(), strict=True):
        kind, name = model._columns.kinds[column], model._columns.names[column]
        if kind == "measure":  # It counts by how far it lies from the training pages' mean.
            kind = "high" if value > 0 else "low"
        if weight:
            evidence.append(Evidence(f"{kind}: {name}", True, weight))
    classes = model.classes_.tolist()
    return Explanation(
        label=with_unknown(model.classes_, [-1 if features.unknown else best]).tolist()[0],
        nearest=classes[best],
        rival=classes[rival] if others else None,
        prior=float(reading.intercept[best] - reading.intercept[rival]),
        evidence=evidence,
        reason=features.unknown,
    )
