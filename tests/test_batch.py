"""Dask, on a real cluster of two worker processes."""

import csv
import io
import os
import shutil
import socket
from pathlib import Path

import joblib
import pytest
from click.testing import CliRunner
from distributed import Client, LocalCluster
from pages.recording import record
from sklearn.model_selection import GridSearchCV

from guidenb import Collector, GuideTermVectorizer, PageTypeClassifier, read_pages, save
from guidenb.batch import cluster, jobs
from guidenb.cli import main
from guidenb.datasets import make_auction_pages, serve_pages, write_pages

PAGES = make_auction_pages("takaraichi")
LABELS = [page.label for page in PAGES]


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 60}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as local,
        Client(local) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """Page files, one of them bad, and three WARC files."""
    folder = tmp_path_factory.mktemp("cluster")
    write_pages(make_auction_pages("takaraichi", seed=1), folder / "pages")
    (folder / "pages" / "picture.html").write_bytes(b"\x89PNG")
    with serve_pages(PAGES) as served:
        for n in range(3):
            warc = folder / "warcs" / f"{n}.warc.gz"
            list(Collector(delay=0, warc=warc).fetch(page.url for page in served[n::3]))
    return folder


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def parts(folder, table):
    return [
        row for p in sorted(Path(folder).glob(f"{table}.*")) for row in rows(p.read_text("utf-8"))
    ]


def run(client, data, method, folder, errors):
    address = client.scheduler.address
    columns = {"t": ["page", "pid"]}
    return cluster.run_on_cluster(
        address, [data / "warcs"], method, columns, folder, on_error=errors.append
    )


def command(line):
    return CliRunner().invoke(main, line.split(), catch_exceptions=False)


@pytest.fixture
def scheduler(client, data, monkeypatch):
    monkeypatch.chdir(data)  # Not where the workers started.
    monkeypatch.setattr(cluster, "_FILES_A_PARTITION", 10)
    return f"--scheduler {client.scheduler.address}"


def test_predict_writes_the_rows_of_one_process(scheduler):
    save(PageTypeClassifier().fit(PAGES, LABELS), "model.json")
    alone = command("predict model.json pages warcs")
    shared = command(f"predict model.json pages warcs {scheduler} -o labels")
    assert parts("labels", "predictions") == rows(alone.stdout)
    assert "predictions: 66 rows" in shared.stderr
    assert len(list(Path("labels").glob("*.csv"))) == 4 + 3
    assert (shared.exit_code, "picture.html: it is a PNG" in shared.stderr) == (1, True)
    assert "go together" in command(f"predict model.json pages {scheduler}").stderr


def test_archives_and_revisits_across_partitions(scheduler):
    save(PageTypeClassifier().fit(PAGES, LABELS), "model.json")
    shutil.make_archive("mixed/site", "zip", "pages")
    digest = "WARC-Payload-Digest: sha1:A"
    Path("mixed/a.warc").write_bytes(record("/again", b"", warc=[digest], type="revisit"))
    Path("mixed/b.warc").write_bytes(record("/first", PAGES[0].html, warc=[digest]))
    alone = rows(command("predict model.json mixed").stdout)
    shared = command(f"predict model.json mixed {scheduler} -o mixed-labels")
    assert parts("mixed-labels", "predictions") == alone
    assert (len(alone), alone[-1]["source"]) == (35, "/again")
    assert "Skipped mixed/site.zip/picture.html: it is a PNG" in shared.stderr


def test_extract_writes_the_rows_of_one_process(scheduler):
    command("extract pages warcs -o alone --save tables.json")
    command(f"extract pages warcs -o shared --model tables.json {scheduler}")
    for table in ("template-1", "template-2"):
        assert len(parts("alone", table)) == 60
        assert parts("shared", table) == parts("alone", table)


def test_the_model_is_sent_once_and_run_on_the_workers(client, data, tmp_path):
    def method(pages):
        return [("t", [{"page": page.name, "pid": os.getpid()}]) for page in pages]

    received = tmp_path / "received"

    def unpack():
        with received.open("a") as log:
            log.write(f"{os.getpid()}\n")
        return method

    class Parcel:
        def __reduce__(self):
            return unpack, ()

    run(client, data, Parcel(), tmp_path / "out", [])
    workers = sorted(map(str, client.run(os.getpid).values()))
    assert sorted(set(workers) & set(pids := received.read_text().split())) == workers
    assert all(pids.count(worker) == 1 for worker in workers)
    assert {row["pid"] for row in parts(tmp_path / "out", "t")} <= set(workers)


def test_a_worker_killed_midway_loses_and_repeats_nothing(client, data, tmp_path):
    flag = tmp_path / "killed"

    def method(pages):
        if pages[0].url.endswith("/item/1000001") and not flag.exists():
            flag.touch()
            os._exit(1)
        return [("t", [{"page": page.name}]) for page in pages]

    errors = []
    run(client, data, method, tmp_path / "out", errors)
    assert flag.exists()
    assert errors == []
    written = [row["page"] for row in parts(tmp_path / "out", "t")]
    assert written == [page.url for page in read_pages(data / "warcs")]
    names = sorted(path.name for path in (tmp_path / "out").iterdir())
    assert names == ["_SUCCESS", "t.00000.csv", "t.00001.csv", "t.00002.csv"]
    client.wait_for_workers(2)


def test_joblibs_dask_backend_gives_the_same_results(client):
    pages = [page.html + b"<!--" + b" " * 600_000 + b"-->" for page in PAGES]  # Worth sharing out.
    vectorizer = GuideTermVectorizer().fit(pages, LABELS)
    alone = vectorizer.transform(pages)
    search = GridSearchCV(PageTypeClassifier(), {"markup": [True, False]}, cv=3)
    scores = search.fit(PAGES, LABELS).cv_results_["mean_test_score"].tolist()
    with joblib.parallel_config(backend="dask"):
        for work in (
            lambda: (
                (vectorizer.set_params(n_jobs=2).fit_transform(pages, LABELS) != alone).nnz == 0
            ),
            lambda: (vectorizer.transform(pages) != alone).nnz == 0,
            lambda: (
                search.set_params(n_jobs=2)
                .fit(PAGES, LABELS)
                .cv_results_["mean_test_score"]
                .tolist()
                == scores
            ),
        ):
            before = tasks_done(client)
            assert work()
            assert tasks_done(client) > before


def tasks_done(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_earlier_parts_are_never_mixed_in(client, data, tmp_path):
    (tmp_path / "t.00009.csv").touch()
    with pytest.raises(ValueError, match="not empty"):
        run(client, data, print, tmp_path, [])


def test_an_absent_scheduler_is_named(data, tmp_path, monkeypatch):
    monkeypatch.setattr(jobs, "_CONNECTING_SECONDS", 0.2)
    with socket.socket() as own:  # Bound but not listening.
        own.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{own.getsockname()[1]}"
        with pytest.raises(OSError, match="No Dask scheduler answers"):
            cluster.predict_on_cluster(address, [data], None, tmp_path / "out", on_error=print)


def test_a_cancelled_run_is_named_and_not_marked_done(client, data, tmp_path, monkeypatch):
    class Cancelling(Client):
        def submit(self, _, **options):
            future = super().submit(abs, 0, resources={"absent": 1}, **options)
            future.cancel()
            return future

    monkeypatch.setattr(jobs, "Client", Cancelling)
    with pytest.raises(OSError, match="incomplete"):
        run(client, data, list, tmp_path, [])
    assert not (tmp_path / "_SUCCESS").exists()
