"""Which folder holds a source's work, and following the pages when they or the folder move."""

import os
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from guidenb.clips.block_store import BlockStore
from guidenb.clips.correcting import correction_name, read_corrections, write_corrections
from guidenb.clips.search import folded
from guidenb.pages.labels import file_of
from guidenb.pages.text import squash
from guidenb.work.labels_file import move_rows, rows_of, write_rows
from guidenb.work.records import read_record, write_record
from guidenb.work.source import COPIES, Source, digest

CORRECTIONS, MODEL, EXTRACTOR = "blocks.jsonl", "model.json", "extractor.json"
MARKS, _SOURCE = "groups.json", "source.json"
_SAMPLE = 50  # The pages by which a source is recognised in another place.


def folder_for(source: Source, output: Path, store: BlockStore) -> Path:
    """`output`, or a folder inside it if `output` is another source's."""
    prints = sorted(
        digest(id, page.html) for id, page in zip(source.ids, source.pages, strict=True)
    )
    known = [file.parent for file in (output / _SOURCE, *sorted(output.glob(f"*/{_SOURCE}")))]
    # A source that is where it was has the first claim.
    claims = {folder: _claim(source, folder, set(prints)) for folder in known}
    folder = max(claims, key=claims.__getitem__)
    if not claims[folder] and _holds_other_work(source, output):
        stem = source.path.resolve().name.partition(".")[0] or "pages"
        names = (f"{stem}-{n}" if n > 1 else stem for n in count(1))
        folder = next(output / n for n in names if n != COPIES and not (output / n).exists())
        folder.mkdir()
        _copy_own_work(source, output, folder)
    _follow_moves(source, folder, store)
    places = {"path": source.path.resolve(), "root": source.root}
    write_record(
        folder / _SOURCE,
        **{
            key: [str(path), os.path.relpath(path, folder.resolve())]
            for key, path in places.items()
        },
        sample=prints[:_SAMPLE],
    )
    return folder


def _places(folder: Path, key: str) -> list[Path]:
    """Where the folder's source was: by its absolute path, and by its path from the folder."""
    return [(folder / name).resolve() for name in read_record(folder / _SOURCE, **{key: []})[key]]


def _claim(source: Source, folder: Path, prints: set[str]) -> int:
    """2 if the folder's source was in this place, 1 if it had mostly these pages, or else 0."""
    if source.path.resolve() in _places(folder, "path"):
        return 2
    sample = read_record(folder / _SOURCE, sample=[])["sample"]
    return int(2 * len(prints.intersection(sample)) > len(sample))


def _holds_other_work(source: Source, folder: Path) -> bool:
    if (folder / _SOURCE).exists():
        return True
    # Release 0.1 did not record the source.
    own = {str(file_of(page, folder.resolve() / COPIES)) for page in source.pages}
    own.update(map(correction_name, source.pages))
    saved = [*read_corrections(folder / CORRECTIONS), *(str(row.path) for row in rows_of(folder))]
    return bool(saved) and own.isdisjoint(saved) and not _moved_unrecorded(source, folder)


def _copy_own_work(source: Source, output: Path, folder: Path) -> None:
    """Start `folder` with what `output` has on these pages, since sources may overlap."""
    saved = {row.path: row.label or "" for row in rows_of(output)}
    rows = [
        (page, file_of(page, folder.resolve() / COPIES), saved[file])
        for page in source.pages
        if (file := file_of(page, output.resolve() / COPIES)) in saved
    ]
    if rows:
        write_rows(folder, rows)
    names = set(map(correction_name, source.pages))
    corrections = read_corrections(output / CORRECTIONS)
    if own := {name: found for name, found in corrections.items() if name in names}:
        write_corrections(folder / CORRECTIONS, own)


def _follow_moves(source: Source, folder: Path, store: BlockStore) -> None:
    """Give the present paths of the pages to their labels, corrections and clips."""
    now = {
        n: correction_name(p) for n, p in zip(source.names, source.pages, strict=True) if p.source
    }
    moves = _found_by_name(source, ((clip.source or "", clip.text) for clip in store))
    if roots := _places(folder, "root"):
        moves |= {str(root / name): new for root in roots for name, new in now.items()}
    else:
        moves |= _moved_unrecorded(source, folder)
    present = set(now.values())
    moves = {old: new for old, new in moves.items() if old not in present}
    if moves:
        store._rename_files(moves)
        move_rows(folder, moves)
    corrections = read_corrections(folder / CORRECTIONS)
    if stale := [name for name in corrections if name in moves]:
        for name in stale:
            corrections[moves[name]] = corrections.pop(name) + corrections.get(moves[name], [])
        write_corrections(folder / CORRECTIONS, corrections)


def _moved_unrecorded(source: Source, folder: Path) -> dict[str, str]:
    """The moves of a folder of release 0.1. Its labels follow only if most of their files do."""
    corrections, rows = read_corrections(folder / CORRECTIONS), rows_of(folder)
    texts = ((name, label["text"]) for name, labels in corrections.items() for label in labels)
    files = [str(row.path) for row in rows if row.path and row.path.parent.name != COPIES]
    moved = _found_by_name(source, ((file, "") for file in files))
    return _found_by_name(source, texts) | (moved if 2 * len(moved) > len(files) else {})


def _found_by_name(source: Source, saved: Iterable[tuple[str, str]]) -> dict[str, str]:
    """For each saved path that is gone, the page whose name ends it and that has the saved text."""
    numbers = {name: number for number, name in enumerate(source.names)}
    moves = {}
    for name, text in saved:
        path, start = Path(name), squash(folded(text.partition("\n")[0]))
        if path.is_absolute() and not any(map(os.path.isfile, (path, *path.parents))):
            ends = ("/".join(path.parts[at:]) for at in range(1, len(path.parts)))
            number = next((numbers[end] for end in ends if end in numbers), None)
            if number is not None and (not start or start in squash(source.text(number))):
                moves[name] = correction_name(source.pages[number])
    return moves
