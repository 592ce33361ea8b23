"""Classifying large WARC files with one Dask worker and with two.

    python benchmarks/scaling.py DATA [--pages 48000] [--runs 3]

The files hold the real sites' pages, repeated and gzipped. A run is timed from connecting to the
scheduler until the last part is written, on workers that have already started.
"""

import argparse
import shutil
import tempfile
from contextlib import ExitStack, closing
from functools import partial
from itertools import count, cycle, islice
from pathlib import Path
from random import Random

from common import best_of, table
from corpora import halve, read_sites
from distributed import LocalCluster

from guidenb import PageTypeClassifier, predict_on_cluster
from guidenb.collect.archive import Archive
from guidenb.collect.client import Response

FILES = 8


def write_warcs(pages, folder, n_pages):
    first = folder / "0.warc.gz"
    with closing(Archive(first, rendered=False)) as archive:
        for n, html in enumerate(islice(cycle(pages), n_pages // FILES)):
            response = Response(200, [("content-type", "text/html")], html)
            archive.add(f"https://site.example/{n}", response)
    for n in range(1, FILES):
        shutil.copy(first, folder / f"{n}.warc.gz")


def main(data, n_pages, runs):
    train, labels, test = [], [], []
    for name, site in read_sites(data).items():
        (pages, types), (others, _) = halve(site, seed=0)
        train, test = train + pages, test + others
        labels += [f"{name} {kind}" for kind in types]
    model = PageTypeClassifier().fit(train, labels)
    Random(0).shuffle(test)
    n_pages -= n_pages % FILES

    with ExitStack() as stack:
        folder, serial = Path(stack.enter_context(tempfile.TemporaryDirectory())), count()
        write_warcs(test, folder / "large", n_pages)
        write_warcs(test, folder / "small", 10 * FILES)

        def predict(cluster, source, expected):
            output = folder / f"output-{next(serial)}"
            outcome = predict_on_cluster(
                cluster.scheduler_address, [folder / source], model, output, on_error=print
            )
            assert outcome.pages.total() == expected

        jobs = {}
        for workers in (1, 2):
            options = {
                "threads_per_worker": 1,
                "host": "127.0.0.1",
                "dashboard_address": "127.0.0.1:0",
            }
            cluster = stack.enter_context(LocalCluster(n_workers=workers, **options))
            predict(cluster, "small", 10 * FILES)  # Has the workers import what they need.
            jobs[workers] = partial(predict, cluster, "large", n_pages)
        seconds = best_of(jobs, runs)

    size = sum(map(len, islice(cycle(test), n_pages // FILES))) * FILES
    print(f"{n_pages:,} pages of {size / n_pages / 1000:.0f} KB on average, in {FILES} files.\n")
    table(
        ["Workers", "Pages a second", "Against one", "Core-hours for a billion pages"],
        [
            (n, round(n_pages / s), f"{seconds[1] / s:.2f}x", round(n * s / n_pages * 1e9 / 3600))
            for n, s in seconds.items()
        ],
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("--pages", type=int, default=48_000)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    main(options.data, options.pages, options.runs)
