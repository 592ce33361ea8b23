"""Search in a large store: python benchmarks/clips_search.py DATA [BLOCKS]

The store is filled with the blocks of real pages, under new URLs if they run out.
"""

import random
import sys
import tempfile
import time
from functools import partial
from itertools import cycle
from pathlib import Path
from statistics import median

from common import best_of, table

from guidenb import BlockStore, Page, PageError, TitleBlockSegmenter
from guidenb.pages.mapping import open_page

QUERIES = (
    "the",
    "of the and to",
    "price",
    "privacy policy",
    "の",
    "する",
    "東京",
    "掲示板",
    "zzqx",
)


def fill(store, data, size):
    files = sorted([*data.glob("genres/*/*.html"), *data.glob("sites/*/*/*.html")])
    random.Random(0).shuffle(files)
    count = 0
    for number, file in enumerate(cycle(files)):
        try:
            page = open_page(Page(file.read_bytes(), f"https://site.example/{number}"))
        except PageError:
            continue
        (blocks,) = TitleBlockSegmenter().segment([page])
        count += len(store.clip_many(page, blocks[: size - count]))
        if count == size:
            return


def milliseconds(jobs):
    return {name: 1000 * seconds for name, seconds in best_of(jobs, runs=3).items()}


def main(data, size=100_000):
    with tempfile.TemporaryDirectory() as folder, BlockStore(Path(folder, "clips.db")) as store:
        start = time.perf_counter()
        fill(store, data, size)
        took, megabytes = time.perf_counter() - start, store.path.stat().st_size / 1e6
        table(("Clips", "Seconds to segment and clip", "MB"), [[len(store), took, megabytes]])
        named = milliseconds({query: partial(store.search, query) for query in QUERIES})
        table(("Query", "ms"), named.items())
        rng = random.Random(0)
        clips = [store.get(rng.randint(1, size)) for _ in range(200)]
        words = [" ".join(word[:8] for word in c.text.split()[: rng.randint(1, 3)]) for c in clips]
        timed = {
            "search, first words of a clip": [partial(store.search, query) for query in words],
            "related": [partial(store.related, clip.id) for clip in clips[:50]],
        }
        times = {name: milliseconds(dict(enumerate(jobs))).values() for name, jobs in timed.items()}
        table(
            ("Call", "Calls", "Median ms", "Slowest ms"),
            ([name, len(ms), median(ms), max(ms)] for name, ms in times.items()),
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
