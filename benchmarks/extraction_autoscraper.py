"""Runs autoscraper on one site for extraction.py: a job as JSON in, rows and seconds out."""

import json
import sys
import time

from autoscraper import AutoScraper

job = json.load(sys.stdin)
scraper = AutoScraper()
start = time.perf_counter()
for page, example in zip(job["pages"], job["examples"], strict=False):
    wanted = {name: values for name, values in example.items() if values}
    scraper.build(html=page, wanted_dict=wanted, update=True)
fit = time.perf_counter() - start

runs = []
for _ in range(2):
    start = time.perf_counter()
    found = [scraper.get_result_exact(html=page, group_by_alias=True) for page in job["pages"]]
    runs.append(time.perf_counter() - start)
# Its several rules for a field often disagree, and the first value scores better than all.
rows = [{name: values[:1] for name, values in row.items()} for row in found]
json.dump({"rows": rows, "fit": fit, "extract": min(runs)}, sys.stdout)
