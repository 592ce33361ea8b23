"""Classifying a Spark DataFrame of pages with `mapInPandas`.

    pip install pyspark pandas pyarrow
    python examples/spark_predict.py

It runs Spark on this machine, over generated auction pages, and compares it with one process.
"""

import os
import sys

import pandas as pd
from pyspark.sql import SparkSession

from guidenb import Page, PageTypeClassifier, in_batches
from guidenb.datasets import make_paper_split

train, test = make_paper_split()
model = PageTypeClassifier().fit(train, [page.label for page in train])

os.environ["PYSPARK_PYTHON"] = sys.executable  # The executors' Python must have guidenb.
spark = (
    SparkSession.builder.master("local[2]")
    .config("spark.driver.host", "127.0.0.1")
    .config("spark.driver.bindAddress", "127.0.0.1")
    .config("spark.ui.enabled", "false")
    .config("spark.sql.execution.arrow.maxRecordsPerBatch", 500)
    .getOrCreate()
)
rows = [(page.url, page.html) for page in test] + [("https://shop.example/logo", b"\x89PNG")]
pages = spark.createDataFrame(rows, "url string, html binary")
shared = spark.sparkContext.broadcast(model)


def classify(frames):
    for frame in frames:
        errors = []
        batch = map(Page, frame["html"], frame["url"])
        labelled = in_batches(shared.value.predict, batch, errors.append)
        rows = [(page.url, str(label), None) for page, label in labelled]
        rows += [(error.name, None, error.cause) for error in errors]
        yield pd.DataFrame(rows, columns=["url", "label", "error"])


labels = pages.mapInPandas(classify, "url string, label string, error string").cache()
labels.groupBy("label", "error").count().show(truncate=False)

found = {row.url: row.label for row in labels.collect()}
same = [found[page.url] for page in test] == list(model.predict(test))
print("The same labels as in one process:", same)
spark.stop()
sys.exit(not same)
