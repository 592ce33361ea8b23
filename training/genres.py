"""Rebuild guidenb/classify/genre/model.npz.

Usage: python training/genres.py DATA

DATA/genres holds 1,308 pages of WCXB (Murrough Foley, 2026, CC-BY-4.0), and a manifest.csv with
the columns file, label and url.
"""

import sys
from pathlib import Path

from guidenb import PageGenreClassifier, read_pages
from guidenb.classify.genre import shipped

if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    pages = list(read_pages(Path(sys.argv[1], "genres", "manifest.csv")))
    model = PageGenreClassifier().fit(pages, [page.label for page in pages])
    shipped.write(model)
    size = shipped.FILE.stat().st_size / 1e6
    print(f"{len(pages)} pages, {model.coef_.shape[-1]} columns, {size:.2f} MB")
