"""The JSON files in which a work folder keeps what its other files cannot hold."""

import json
from pathlib import Path
from typing import Any

from guidenb.output import replacing

FORMAT = 1


def read_record(file: Path, **empty: Any) -> dict[str, Any]:
    """The file's values, which have the keys and types of `empty`; or `empty` if there is none."""
    if not file.exists():
        return empty
    try:
        record = json.loads(file.read_bytes())
        newer = record["format"] > FORMAT
        if not newer and any(type(record[key]) is not type(empty[key]) for key in empty):
            raise TypeError
    except (ValueError, LookupError, TypeError):
        raise damaged(file) from None
    if newer:
        raise ValueError(f"{file} was written by a later release. Upgrade guidenb.")
    return {key: record[key] for key in empty}


def write_record(file: Path, **values: Any) -> None:
    with replacing(file) as stream:
        stream.write(json.dumps({"format": FORMAT, **values}))


def damaged(file: Path) -> ValueError:
    return ValueError(f"{file} is damaged. Delete it: the labels are in labels.csv.")


def stamp_of(*files: Path) -> list[tuple[int, int, int]]:
    """A value that changes when any of the files is written, made or deleted."""
    stats = (file.stat() for file in files if file.exists())
    return [(stat.st_mtime_ns, stat.st_ino, stat.st_size) for stat in stats]
