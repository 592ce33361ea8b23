"""Threads that wait on the network for a crawl."""

from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any


class Workers:
    """Unlike an executor's threads, these do not make Ctrl-C wait for a slow server."""

    def __init__(self) -> None:
        self.jobs: SimpleQueue[Any] = SimpleQueue()
        self.results: SimpleQueue[Any] = SimpleQueue()
        self.busy = self.threads = 0

    def start(self, tag: Any, job: Callable[[Any], Any], argument: Any) -> None:
        self.busy += 1
        if self.busy > self.threads:
            self.threads += 1
            Thread(target=self._work, name="guidenb-collect", daemon=True).start()
        self.jobs.put((tag, job, argument))

    def finished(self, timeout: float | None) -> list[tuple[Any, Any]]:
        """The tag and result of each finished job, waiting up to `timeout` for the first."""
        done = []
        with suppress(Empty):
            done.append(self.results.get(timeout=timeout))
            while True:
                done.append(self.results.get_nowait())
        self.busy -= len(done)
        for _, result in done:
            if isinstance(result, BaseException):
                raise result
        return done

    def close(self) -> None:
        for _ in range(self.threads):
            self.jobs.put(None)

    def _work(self) -> None:
        for tag, job, argument in iter(self.jobs.get, None):
            try:
                self.results.put((tag, job(argument)))
            except BaseException as error:
                self.results.put((tag, error))
