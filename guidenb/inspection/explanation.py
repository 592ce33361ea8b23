"""An explanation, and how it is displayed in a terminal and a notebook."""

from dataclasses import dataclass, field
from html import escape
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from guidenb.output import printable

_ROWS, _NEW_ROWS = 12, 4  # The most that are displayed.


class Evidence(NamedTuple):
    """One term's part in an answer."""

    term: str
    present: bool
    weight: float  # Its share of the log-odds; positive favours the answer.
    printed: str | None = None  # The term in the page's own words.


@dataclass(repr=False)
class Explanation:
    """Why a model answered as it did.

    Attributes
    ----------
    label
        The answer, which may be "unknown".
    nearest, rival
        The likeliest class and the next one. `rival` is None if the model has one class.
    prior : float
        The log-odds of `nearest` over `rival` before any term is looked at.
    evidence : list of Evidence
        Every term that counts, the largest weight first. With `prior` they sum to `log_odds`.
    missing : list of str
        Terms that pages of `nearest` usually show and this page lacks.
    new : list of str
        Markup on this page that no training page of `nearest` had.
    reason : str, optional
        Why the answer is "unknown", where it is.
    """

    label: Any
    nearest: Any
    rival: Any
    prior: float
    evidence: list[Evidence]
    missing: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)
    reason: str | None = None

    def __post_init__(self) -> None:
        self.evidence = sorted(
            self.evidence, key=lambda e: (-round(abs(e.weight), 9), not e.present)
        )

    @property
    def log_odds(self) -> float:
        """The log of the probability of `nearest` over that of `rival`.

        For a classifier without probabilities, such as an SVM, it is the lead in score.
        """
        return self.prior + sum(evidence.weight for evidence in self.evidence)

    def __repr__(self) -> str:
        rows = (f"  {weight:>7}  {state:<7}  {text}" for weight, state, text in self._rows())
        return printable("\n".join([self._headline(), *rows]))

    def _repr_html_(self) -> str:
        cell = '<td style="text-align:{}">{}</td>'
        rows = "".join(
            "<tr>"
            + "".join(map(cell.format, ("right", "left", "left"), map(escape, row)))
            + "</tr>"
            for row in self._rows()
        )
        return f"<p><b>{escape(self._headline())}</b></p><table>{rows}</table>"

    def _headline(self) -> str:
        if self.reason:
            return f"{self.label}: {self.reason}"
        if self.rival is None:
            return f"{self.label}, the only class"
        return f"{self.label}, not {self.rival}: log-odds {self.log_odds:+.2f}"

    def _rows(self) -> list[tuple[str, str, str]]:
        if self.reason or self.rival is None:
            return [*_listed("missing", self.missing, _ROWS), *_listed("new", self.new, _NEW_ROWS)]
        shown, rest = self.evidence[:_ROWS], self.evidence[_ROWS:]
        rows = [
            (f"{e.weight:+.2f}", "present" if e.present else "absent", e.printed or e.term)
            for e in shown
        ]
        if rest:
            rows.append((f"{sum(e.weight for e in rest):+.2f}", "", f"({len(rest)} other terms)"))
        return [*rows, (f"{self.prior:+.2f}", "", "(prior)")]


def weigh_up(
    classes: list[Any], priors: NDArray[Any], weights: NDArray[Any], terms: list[Evidence]
) -> Explanation:
    """Explain the best class against the next. `weights` has a row a class and a column a term."""
    best, *others = np.argsort(-(priors + weights.sum(axis=1)), kind="stable").tolist()
    rival = others[0] if others else best
    leads = (weights[best] - weights[rival]).tolist()
    return Explanation(
        label=classes[best],
        nearest=classes[best],
        rival=classes[rival] if others else None,
        prior=float(priors[best] - priors[rival]),
        evidence=[term._replace(weight=lead) for term, lead in zip(terms, leads, strict=True)],
    )


def _listed(state: str, terms: list[str], most: int) -> list[tuple[str, str, str]]:
    more = [f"(and {len(terms) - most} more)"] if len(terms) > most else []
    return [("", state, term) for term in [*terms[:most], *more]]
