"""Timing, memory and tables for the benchmarks."""

import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence

import psutil
import turbohtml


def best_of(jobs: Mapping[str, Callable[[], object]], runs: int = 5) -> dict[str, float]:
    """Each job's least wall time in seconds. Runs are interleaved, so that all share any noise."""
    best = dict.fromkeys(jobs, float("inf"))
    for _ in range(runs):
        for name, job in jobs.items():
            start = time.perf_counter()
            job()
            best[name] = min(best[name], time.perf_counter() - start)
    return best


def parse_only(pages: Iterable[bytes | str]) -> None:
    for page in pages:
        turbohtml.parse(page, positions=False)


def peak_memory(job: Callable[[], object]) -> tuple[float, float]:
    """Seconds that `job` takes, and the most megabytes that this process and its children hold."""
    process, done, peak = psutil.Process(), threading.Event(), [0]

    def sample() -> None:
        try:
            family = [process, *process.children(recursive=True)]
            peak.append(sum(member.memory_info().rss for member in family))
        except psutil.NoSuchProcess:
            pass

    def watch() -> None:
        while not done.wait(0.05):
            sample()

    threading.Thread(target=watch, daemon=True).start()
    start = time.perf_counter()
    job()
    seconds = time.perf_counter() - start
    done.set()
    sample()
    return seconds, max(peak) / 1e6


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table."""
    for row in (header, ["---"] * len(header), *rows):
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print("|", " | ".join(cells), "|")
    print(flush=True)
