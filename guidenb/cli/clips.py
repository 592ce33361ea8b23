"""`guidenb clip` and `guidenb clips`."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

import guidenb
from guidenb.cli import options
from guidenb.output import TableWriter, check_output, printable, replacing

if TYPE_CHECKING:
    from guidenb.blocks.block import Block
    from guidenb.clips.block_store import BlockStore
    from guidenb.clips.clip import Clip

store_option = click.option(
    "--store", type=options.FILE, default="clips.db", show_default=True, help="The store's file."
)
url_option = click.option("--url", help="The page's address, where its source does not give it.")
blocks_option = click.option(
    "--block", "-b", "numbers", type=int, multiple=True, help="A block's number. Repeatable."
)
_id = click.argument("clip_id", metavar="ID", type=int)
_note = click.option("--note", help="A note to add.")
_tags = click.option("--tag", "tags", multiple=True, help="A tag to add. Repeatable.")
_json = click.option("--json", "as_json", is_flag=True, help="Write whole clips as JSON Lines.")
_limit = click.option("--limit", type=click.IntRange(1), default=20, show_default=True)


def open_store(path: Path) -> "BlockStore":
    if not path.exists():
        raise FileNotFoundError(f"There is no store {path}. Pass --store, or run `guidenb clip`.")
    return guidenb.BlockStore(path)


@click.command()
@click.argument("source", metavar="PAGE")
@blocks_option
@click.option("--containing", metavar="TEXT", help="Clip the blocks that show this text.")
@click.option("--main", "main_only", is_flag=True, help="Clip the blocks of the main content.")
@_note
@_tags
@url_option
@store_option
@options.encoding
def clip(
    source: str,
    numbers: tuple[int, ...],
    containing: str | None,
    main_only: bool,
    note: str | None,
    tags: tuple[str, ...],
    url: str | None,
    store: Path,
    encoding: str | None,
) -> None:
    """Keep blocks of a page in a store. With none chosen, list them by number."""
    from guidenb.blocks.dividing import blocks_of
    from guidenb.cli.running import one_page, say
    from guidenb.clips.clip import chosen_blocks
    from guidenb.clips.search import shows
    from guidenb.pages.mapping import open_page

    page = open_page(one_page(source, url, encoding))
    blocks = blocks_of(*page)
    if not (numbers or containing or main_only):
        for block in blocks:
            click.echo(_line(block.index, block.role, block))
        say("Nothing was clipped. Choose blocks with --block, --containing or --main.")
        return
    chosen = [
        block
        for block in chosen_blocks(page, numbers, blocks) or blocks
        if (block.role == "main" or not main_only) and shows(block.text, containing or "")
    ]
    if not chosen:
        raise ValueError(f"No block of {source} fits. Run it with no options to list them.")
    kept = guidenb.BlockStore(store)
    _show(kept.annotate(clip_id, note, tags) for clip_id in kept.clip_many(page, chosen))


@click.group()
def clips() -> None:
    """List, search, annotate, link, refresh and export stored clips, and recommend by them."""


@clips.command("list")
@click.option("--tag", help="Only the clips with this tag.")
@click.option("--entity", metavar="URI", help="Only the clips that are linked to this entity.")
@_json
@store_option
def list_clips(tag: str | None, entity: str | None, as_json: bool, store: Path) -> None:
    """List the clips, oldest first."""
    _show(open_store(store).clips(tag=tag, entity=entity), as_json)


@clips.command()
@_id
@store_option
def show(clip_id: int, store: Path) -> None:
    """Print a clip with its notes, tags, links, entities and posts."""
    found = open_store(store).get(clip_id)
    lines = [
        f"page: {found.url or found.source or 'unnamed'}",
        f"status: {found.status} ({found.checked})",
        *(f"tag: {tag}" for tag in found.tags),
        *(f"note: {note}" for note in found.notes),
        *(f"link: {kind} {target}" for kind, target in found.relations),
        *(f"entity: {entity.name} <{entity.uri}>" for entity in found.entities),
        *(f"post: {_short(post.text, 200)} <{post.uri}>" for post in found.posts),
    ]
    click.echo(printable("\n".join([*lines, "", found.markdown])))


@clips.command()
@_id
@store_option
def history(clip_id: int, store: Path) -> None:
    """Print every version of a clip, oldest first."""
    for version in open_store(store).history(clip_id):
        click.echo(printable(f"== {version.saved} {version.url or version.source or ''}"))
        click.echo(printable(version.text))


@clips.command()
@click.argument("words", nargs=-1, required=True)
@_limit
@_json
@store_option
def search(words: tuple[str, ...], limit: int, as_json: bool, store: Path) -> None:
    """List the clips whose text, notes or tags have all the WORDS."""
    _show(open_store(store).search(" ".join(words), limit=limit), as_json)


@clips.command()
@_id
@_limit
@_json
@store_option
def related(clip_id: int, limit: int, as_json: bool, store: Path) -> None:
    """List the other clips on a clip's subject."""
    _show(open_store(store).related(clip_id, limit=limit), as_json)


@clips.command()
@_id
@_note
@_tags
@click.option("--remove", is_flag=True, help="Take the note and tags off instead.")
@store_option
def annotate(
    clip_id: int, note: str | None, tags: tuple[str, ...], remove: bool, store: Path
) -> None:
    """Add a note or tags to a clip."""
    if not (note or tags):
        raise click.UsageError("Give --note or --tag.")
    kept = open_store(store)
    _show([(kept.unannotate if remove else kept.annotate)(clip_id, note, tags)])


@clips.command()
@_id
@click.argument("target")
@click.option("--kind", default="mentions", show_default=True, help="A word or a property's URI.")
@click.option("--remove", is_flag=True, help="Take the link, post or entity off instead.")
@store_option
def link(clip_id: int, target: str, kind: str, remove: bool, store: Path) -> None:
    """Link a clip to TARGET: another clip's ID, or any URI."""
    kept = open_store(store)
    (kept.unlink if remove else kept.link)(
        clip_id, int(target) if target.isdecimal() else target, kind
    )


@clips.command()
@click.argument("files", metavar="POSTS...", nargs=-1, required=True, type=click.Path(exists=True))
@store_option
def relate(files: tuple[str, ...], store: Path) -> None:
    """Link posts to the clips that they are surely about.

    POSTS is a CSV, JSON Lines, RSS or Atom file, or a Mastodon archive.
    """
    kept = open_store(store)
    for file in files:
        found = kept.relate(file)
        for clip_id, post in found:
            how = "links to it" if post.score is None else "matches"
            click.echo(printable(f"{clip_id:>4}  {how:<11}  {_short(post.text)}"))
        linked = len({post.uri for _, post in found})
        click.echo(printable(f"Posts of {file} that were linked: {linked}."), err=True)


@clips.command()
@click.option("--names", type=options.FILE, help="First link the clips to a CSV's names and URIs.")
@click.option("--beside", metavar="URI", help="Only the others in this entity's clips.")
@store_option
def entities(names: Path | None, beside: str | None, store: Path) -> None:
    """List the entities that clips are linked to, each with its number of clips."""
    kept = open_store(store)
    if names:
        kept.link_names(names)
    for uri, name, count in kept.entities(beside=beside):
        click.echo(printable(f"{count:>4}  {name}  <{uri}>"))


@clips.command()
@_limit
@store_option
def profile(limit: int, store: Path) -> None:
    """Print the interests that the clips show: each topic's words and its clips."""
    for words, members in open_store(store).profile()[:limit]:
        ids = _short(" ".join(map(str, members)))
        click.echo(printable(f"{', '.join(words)}\n    clips ({len(members)}): {ids}"))


@clips.command()
@options.sources
@_limit
@click.option("--json", "as_json", is_flag=True, help="Write whole blocks as JSON Lines.")
@click.option("--output", "-o", type=options.FILE, help="Also write them as a page for phones.")
@store_option
@options.encoding
def recommend(
    sources: tuple[str, ...],
    limit: int,
    as_json: bool,
    output: Path | None,
    store: Path,
    encoding: str | None,
) -> None:
    """Rank the main blocks of new pages by your clips, and say which clip each is like."""
    from guidenb.cli.running import pages_of, parsed, say

    if output:
        check_output(output, "reflowed page", [*sources, store])
    found = open_store(store).recommend(parsed(pages_of(sources, encoding)), limit=limit)
    for rank, one in enumerate(found, 1):
        if as_json:
            TableWriter(sys.stdout, (), "jsonl").write(one.to_dict())
        else:
            like = f"like clip {one.like.id}: {_short(one.like.text)}"
            lines = (f"{rank:>4}  {_short(one.text)}", one.url or one.source or "", like)
            click.echo(printable("\n      ".join(lines)))
    if not found:
        say("No new block of these pages is like one of your clips.")
    elif output:
        with replacing(output) as file:
            file.write(guidenb.reflow(found, title="Recommended"))


@clips.command()
@options.sources
@click.option("--id", "ids", type=int, multiple=True, help="This clip, wherever it came from.")
@url_option
@store_option
@options.encoding
def refresh(
    sources: tuple[str, ...],
    ids: tuple[int, ...],
    url: str | None,
    store: Path,
    encoding: str | None,
) -> None:
    """Update the clips of each page from a later version of it.

    Pages are matched with clips by URL or file. The exit status is 1 if a block is gone.
    """
    from guidenb.cli.running import one_page, pages_of, parsed

    if (ids or url) and len(sources) > 1:
        raise click.UsageError("--id and --url are for one page.")
    kept, statuses = open_store(store), set()
    pages = [one_page(sources[0], url, encoding)] if ids or url else pages_of(sources, encoding)
    for opened in parsed(pages):
        for clip_id in ids or [found.id for found in kept.clips(page=opened.page)]:
            found = kept.refresh(clip_id, opened)
            statuses.add(found.status)
            _show([found])
    if not statuses:
        raise ValueError("No clip came from these files or URLs. Say which to refresh with --id.")
    if "gone" in statuses:
        sys.exit(1)


@clips.command()
@_id
@options.sources
@options.table_format
@store_option
@options.encoding
def find(
    clip_id: int, sources: tuple[str, ...], form: str, store: Path, encoding: str | None
) -> None:
    """Write the block that matches a clip on each page of its template. Nothing is stored."""
    from guidenb.cli.running import pages_of, parsed

    kept, pages = open_store(store), pages_of(sources, encoding)
    kept.get(clip_id)
    table = TableWriter(sys.stdout, ("source", "title", "text", "path"), form)
    for opened in parsed(pages):
        block = kept.find(clip_id, opened)
        row = {name: getattr(block, name, None) for name in table.columns}
        table.write(row | {"source": opened.page.name})


@clips.command()
@_id
@store_option
def delete(clip_id: int, store: Path) -> None:
    """Delete a clip, with its history, notes and links."""
    open_store(store).delete(clip_id)


@clips.command()
@click.option("--output", "-o", type=options.FILE, help="A file, in place of standard output.")
@store_option
def export(output: Path | None, store: Path) -> None:
    """Write the clips as JSON-LD, in the Web Annotation and schema.org vocabularies."""
    text = open_store(store).export(output)
    if output is None:
        sys.stdout.write(printable(text))


def _show(found: "Iterable[Clip]", as_json: bool = False) -> None:
    for one in found:
        if as_json:
            TableWriter(sys.stdout, (), "jsonl").write(one.to_dict())
        else:
            click.echo(_line(one.id, one.status, one, "".join(f" #{tag}" for tag in one.tags)))


def _line(number: int, word: str, block: "Block", end: str = "") -> str:
    return printable(f"{number:>4}  {word:<10}  {_short(block.text)}{end}")


def _short(text: str, most: int = 60) -> str:
    from guidenb.pages.text import one_line

    text = " | ".join(one_line(line) for line in text[: 4 * most].split("\n"))
    return text[:most] + "…" * (len(text) > most)
