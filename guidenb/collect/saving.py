"""What a run leaves in its folder beside the WARC file."""

import hashlib
import re
from datetime import UTC, datetime
from pathlib import Path

from guidenb.pages.page import Page
from guidenb.pages.sources import is_warc

LAST_RUN = "last-run.jsonl"


def warc_in(output: Path) -> Path:
    """The WARC file of a run whose `output` names either it or its folder."""
    return output if is_warc(output) else output / "pages.warc.gz"


def has_tables(folder: Path) -> bool:
    return any(folder.glob("template-*.*")) or (folder / LAST_RUN).exists()


def place_in_history(path: Path) -> Path:
    """Where to keep an earlier version of a file. Names sort by when the files were written."""
    written = datetime.fromtimestamp(path.stat().st_mtime, UTC)
    (folder := path.parent / "history").mkdir(exist_ok=True)
    return folder / f"{written:%Y-%m-%dT%H%M%S.%fZ}-{path.name}"


def move_to_history(path: Path) -> None:
    path.replace(place_in_history(path))


def save_screenshot(page: Page, folder: Path) -> Path | None:
    if page.screenshot is None or page.url is None:
        return None
    readable = re.sub(r"[^A-Za-z0-9]+", "-", page.url.partition("://")[2])[:80].strip("-")
    digest = hashlib.sha256(page.url.encode()).hexdigest()[:8]
    path = folder / "screenshots" / f"{readable}-{digest}.png"
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(page.screenshot)
    return path
