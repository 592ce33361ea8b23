"""Updating a WARC file. The earlier capture stays in its place until the new one is whole."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from guidenb.collect.archive import Archive
from guidenb.collect.options import Options
from guidenb.collect.saving import move_to_history

_RESUMED_WITHIN = 3600  # Seconds. The pages of an update that was killed before that are stale.


@contextmanager
def opened(options: Options) -> Iterator[tuple[Archive, Archive | None]]:
    """The file that a run writes, and the capture that it updates, if any."""
    path = Path(options.warc or "")
    unfinished = path.with_name(f"unfinished-{path.name}")
    is_update = options.update and path.exists()
    with closing(Archive(path, options.render)) as current:
        if not is_update:
            yield current, None
            return
        if unfinished.exists() and time.time() - unfinished.stat().st_mtime > _RESUMED_WITHIN:
            Archive(unfinished, options.render).close()  # This cuts off a half-written record.
            move_to_history(unfinished)
        with closing(Archive(unfinished, options.render)) as new:
            yield new, current
    if options.report.pages:
        move_to_history(path)
        unfinished.replace(path)
    else:  # The site is down, and the earlier capture is still the best.
        unfinished.unlink()
