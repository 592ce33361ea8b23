"""Rebuild guidenb/classify/genre/model.npz.

Usage: python training/genres.py DATA

DATA/genres holds 1,308 pages of WCXB (Murrough Foley, 2026, CC-BY-4.0), and a manifest.csv with
the columns file, label, url and domain. Pages of DATA/sites add older markup and other languages.
Their genres are model-labelled, in benchmarks/corpora.py.
"""

import sys
from pathlib import Path

from guidenb import Page, PageGenreClassifier
from guidenb.classify.genre import shipped

sys.path.append(str(Path(__file__).parents[1] / "benchmarks"))
from corpora import read_genres, read_site_genres

if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    data = Path(sys.argv[1])
    reviewed = [
        (Page((data / "genres" / r["file"]).read_bytes(), r["url"]), r["label"], r["domain"])
        for r in read_genres(data)
    ]
    pages, genres, sites = zip(*reviewed, *read_site_genres(data), strict=True)
    model = PageGenreClassifier().fit(pages, genres, sites)
    shipped.write(model)
    size = shipped.FILE.stat().st_size / 1e6
    print(f"{len(pages)} pages, {model.coef_.shape[-1]} columns, {size:.2f} MB")
