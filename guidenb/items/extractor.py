"""`ItemExtractor`."""

from functools import partial
from typing import Any, Self

from sklearn.utils import Tags

from guidenb.batch.rows import PAGE, Row, in_order
from guidenb.estimator import PageEstimator
from guidenb.extras import needing
from guidenb.items.rows import page_rows
from guidenb.pages.mapping import map_pages
from guidenb.pages.page import Page
from guidenb.pages.parsing import Document


class ItemExtractor(PageEstimator):
    """Turn a page of any site into rows, with no training.

    A page about one thing gives one row, a list a row for each entry, and a thread a row for each
    post. An empty list, an error page or a bot check gives none. A row has those of the standard
    columns that the page has a value for, then the values that it prints beside labels.

    The standard columns are `title`, `price`, `currency`, `regular_price`, `availability`, `sku`,
    `date`, `author`, `text`, `link` and `image`. Prices are floats, and dates are in ISO 8601.

    Parameters
    ----------
    encoding : str, optional
        Decode pages given as bytes with this, whatever they declare.
    n_jobs : int, optional
        Processes that read pages; -1 for one a core.

    Examples
    --------
    >>> page = '''<title>Brass lamp | Lumo</title><h1>Brass lamp</h1>
    ...     <p class="price"><del>1.299,00 €</del> 1.049,90 €</p><button>Add to cart</button>
    ...     <dl><dt>Height</dt><dd>40 cm</dd></dl>'''
    >>> ((row,),) = ItemExtractor().extract([page])
    >>> row["title"], row["price"], row["currency"], row["regular_price"], row["Height"]
    ('Brass lamp', 1049.9, 'EUR', 1299.0, '40 cm')
    """

    def __init__(self, *, encoding: str | None = None, n_jobs: int | None = None) -> None:
        self.encoding = encoding
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Check the parameters. There is nothing to learn."""
        self._start_fit()
        return self

    def extract(self, X: Any) -> list[list[Row]]:
        """Each page's rows. All the rows of a page have the same keys, with None for no value."""
        return [rows for _, rows in self._read(X, sources=False)]

    def sources(self, X: Any) -> list[list[Row]]:
        """Like `extract`, with the place that each value came from in place of the value.

        That is a CSS selector, with " @name" after it for an attribute, or a property of embedded
        data such as "JSON-LD offers.price".
        """
        return [rows for _, rows in self._read(X, sources=True)]

    def transform(self, X: Any) -> Any:
        """The rows of all pages as a pandas frame, whose index is each row's page's position."""
        with needing("pandas"):
            import pandas as pd

        pages = self._read(X, sources=False)
        rows = [{PAGE: name} | row for name, own in pages for row in own]
        index = pd.Index([at for at, (_, own) in enumerate(pages) for _ in own], dtype=int)
        return pd.DataFrame(rows, index, in_order([PAGE, *(key for row in rows for key in row)]))

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """The same as `transform`."""
        return self.fit().transform(X)

    def _read(self, X: Any, sources: bool) -> list[tuple[str | None, list[Row]]]:
        self._check_parameters()
        job = partial(_named_rows, sources)
        return list(map_pages(job, X, encoding=self.encoding, n_jobs=self.n_jobs))


def _named_rows(sources: bool, document: Document, page: Page) -> tuple[str | None, list[Row]]:
    return page.name, page_rows(document, page, sources)[1]
