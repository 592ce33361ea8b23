"""Writes the format-1 fixtures. It only runs on commit 5167250, the release that wrote format 1.

Install that commit with its `workbench` and `pandas` extras. Then, from outside any checkout:

    PYTHONPATH=<checkout>/tests python -m stored.writer

It adds the cases that are missing, and never writes one again.
"""

import hashlib
import sys
from pathlib import Path

import guidenb

RELEASE = "166728b4c6d23b9e"  # The start of the SHA-256 of that commit's Python files.

files = sorted(Path(guidenb.__file__).parent.rglob("*.py"))
if not hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest().startswith(RELEASE):
    sys.exit(f"{guidenb.__file__} is not commit 5167250. Only that may write format-1 fixtures.")
else:
    from stored.writer import classifying, extraction, genres, routes, saved_work, segmenting

    for module in (routes, extraction, classifying, genres, segmenting, saved_work):
        module.write()
