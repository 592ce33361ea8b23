"""The methods of `TemplateTables` that change a fitted model's columns."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

from sklearn.utils.validation import check_is_fitted

from guidenb.estimator import PageEstimator
from guidenb.extract.examples import check_examples
from guidenb.extract.extractor import TemplateExtractor
from guidenb.extract.repairing import check_names
from guidenb.extract.sampling import sample_of
from guidenb.groups.clusterer import TemplateClusterer
from guidenb.pages.inputs import iter_items
from guidenb.pages.mapping import open_page
from guidenb.pages.page import Page
from guidenb.pages.parsing import Document

HELPING = 200  # The pages among which those like an example's page are sought.


def table_of(template: str) -> str:
    return template.partition(".")[0]


class TableRepairs(PageEstimator):
    """Base of `TemplateTables`, which fits the state that is declared here."""

    encoding: str | None
    n_jobs: int | None
    extractors_: dict[str, TemplateExtractor]
    # By table, what a guessed row must be like to join it. With None, no page is guessed.
    row_kinds_: dict[str, dict[str, Any]] | None
    renamed_: dict[str, dict[str, str | None]]  # By table; guessed rows follow it.

    if TYPE_CHECKING:

        @property
        def columns(self) -> dict[str, list[str]]: ...

        def _likeliest(self, document: Document, page: Page) -> str | None: ...

    def teach(self, X: Any, y: Any, *, rows: bool = False) -> Self:
        """Add or replace fields by example, in the table of the first page that has examples.

        `X` and `y` are as for `TemplateExtractor.fit`. Other templates' pages are passed over.
        For `rows`, see `TemplateExtractor.teach`. It changes only that page's template.
        """
        check_is_fitted(self)
        items = list(iter_items(X))
        examples = check_examples(y)
        if len(examples) != len(items) or not any(examples):
            raise ValueError("Pass in y, for each page, a dict of example values or None.")
        taught = [item for item, own in zip(items, examples, strict=True) if own]
        name = self._likeliest(*open_page(taught[0], self.encoding))
        if name is None:
            raise ValueError("The page of the examples is of no known template. Pick another.")
        alike = self._alike(taught, items)
        lesson = [*taught, *alike], [*filter(None, examples), *[None] * len(alike)]
        if rows:
            self._teach_rows(name, *lesson)
        else:
            fields = self.extractors_[name]._taught_fields(*lesson)
            for extractor in self._extractors_of(table_of(name)):
                extractor._put(fields)
        self._drop_caches()
        return self

    def _teach_rows(self, name: str, X: Any, y: Any) -> None:
        extractor, table = self.extractors_[name].teach(X, y, rows=True), table_of(name)
        extractor._rename(
            {old: new for old, new in self.renamed_.get(table, {}).items() if old not in y[0]}
        )
        if self.row_kinds_ and name == table:
            self.row_kinds_[table] |= {
                "kind": extractor.kind_,
                "columns": extractor._reader.usual_columns,
            }

    def set_field(
        self,
        name: str,
        *,
        css: str | None = None,
        xpath: str | None = None,
        table: str | None = None,
    ) -> Self:
        """`TemplateExtractor.set_field` for a `table`, which is optional if there is one."""
        for extractor in self._extractors_of(self._chosen(table)):
            extractor.set_field(name, css=css, xpath=xpath)
        self._drop_caches()
        return self

    def rename(self, names: Mapping[str, str], table: str | None = None) -> Self:
        """Rename columns, given as `{old: new}`, in one table or in all that have them."""
        return self._rename(names, table)

    def drop(self, *names: str, table: str | None = None) -> Self:
        """Remove columns from one table, or from all that have them."""
        return self._rename(dict.fromkeys(names), table)

    def _rename(self, names: Mapping[str, str | None], table: str | None) -> Self:
        columns = {}
        for chosen in [self._chosen(table)] if table else self.columns:
            spare = (c for e in self._extractors_of(chosen) for c in e._reader.spare_columns)
            columns[chosen] = list(dict.fromkeys([*self.columns[chosen][1:], *spare]))
        check_names(
            dict.fromkeys(names), list(dict.fromkeys(c for own in columns.values() for c in own))
        )
        changes = {
            t: {old: new for old, new in names.items() if old in own} for t, own in columns.items()
        }
        for chosen, own in changes.items():
            check_names(own, columns[chosen])
        for chosen, own in changes.items():
            for extractor in self._extractors_of(chosen):
                extractor._rename(own)
            earlier = self.renamed_.get(chosen, {})
            self.renamed_[chosen] = own | {
                old: new and own.get(new, new) for old, new in earlier.items()
            }
        self._drop_caches()
        return self

    def _chosen(self, table: str | None) -> str:
        if table in self.columns or (table is None and len(self.columns) == 1):
            return table or next(iter(self.columns))
        raise ValueError(f"Name one of the tables: {', '.join(self.columns)}.")

    def _extractors_of(self, table: str) -> list[TemplateExtractor]:
        return [
            extractor for name, extractor in self.extractors_.items() if table_of(name) == table
        ]

    def _alike(self, pages: list[Any], X: Any) -> list[Any]:
        others = [page for page in sample_of(iter_items(X), HELPING) if page not in pages]
        clusterer = TemplateClusterer(encoding=self.encoding, n_jobs=self.n_jobs)
        labels = clusterer.fit_predict([*pages, *others]).tolist()
        own = set(labels[: len(pages)]) - {-1}
        return [page for page, at in zip(others, labels[len(pages) :], strict=True) if at in own]
