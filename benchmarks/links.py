"""`BlockIndex`: matching posts, the sure links, recommending, and time and memory at scale.

    python benchmarks/links.py DATA [--scale]

DATA/links holds `posts.json` (CLEF 2020 CheckThat! task 2) and `libraries.json` (citeulike-t).
The constants were chosen on the posts and libraries at even positions. The odd ones are held out.
"""

import argparse
import json
import random
import resource
import tempfile
import time
from pathlib import Path
from statistics import mean

from guidenb import Block, BlockIndex, BlockStore
from guidenb.clips.words import words_of

HALVES = {"tuning": slice(0, None, 2), "held out": slice(1, None, 2)}


def matching(articles: list[str], posts: list[dict]) -> float:
    """The mean reciprocal rank of a post's article, among the first five."""
    found = BlockIndex().fit(articles).match([post["text"] for post in posts])
    return mean(
        next((1 / rank for rank, (at, _) in enumerate(best, 1) if at in post["articles"]), 0)
        for best, post in zip(found, posts, strict=True)
    )


def linking(articles: list[str], posts: list[dict], kept: int, draws: int) -> str:
    """The sure links to `kept` random articles.

    The corpus holds many articles twice, with other quotation marks, and labels one of the two.
    """
    words = [words_of(article) for article in articles]
    links = labelled = same = possible = 0
    for seed in range(draws):
        chosen = sorted(random.Random(seed).sample(range(len(articles)), kept))
        index = BlockIndex().fit([articles[at] for at in chosen])
        for post, best in zip(posts, index.sure_match([p["text"] for p in posts]), strict=True):
            true = [words[at] for at in post["articles"]]
            possible += any(words[at] in true for at in chosen)
            if best:
                links += 1
                labelled += chosen[best[0]] in post["articles"]
                same += words[chosen[best[0]]] in true
    return (
        f"{links} links in {draws} draws; to the labelled article or a copy {same / links:.3f}, "
        f"to the labelled one {labelled / links:.3f}; recall {same / possible:.3f}"
    )


def recommending(papers: list[str], libraries: list[list[int]]) -> float:
    """The share of every other paper of a library that the rest put among the first 50."""
    index, recalls = BlockIndex().fit(papers), []
    for library in libraries:
        liked, wanted = library[::2], set(library[1::2])
        best = index.recommend([papers[at] for at in liked], limit=50 + len(liked))
        fresh = [at for at, _ in best if at not in liked][:50]
        recalls.append(len(wanted.intersection(fresh)) / len(wanted))
    return mean(recalls)


def at_scale(articles: list[str], posts: list[dict]) -> None:
    """10,000 posts against a store of 100,000 clips, each three articles long."""
    chance = random.Random(0)
    with tempfile.TemporaryDirectory() as folder, BlockStore(Path(folder, "clips.db")) as store:
        for _ in range(2000):
            texts = [" ".join(" ".join(chance.sample(articles, 3)).split()) for _ in range(50)]
            texts = [text.replace("<", "").replace("&", "") for text in texts]
            store.clip_many("<p>" + "<p>".join(texts), map(Block, texts))
        given = [f"{chance.choice(posts)['text']} {number}" for number in range(10_000)]
        for name, call in {
            "relate": lambda: store.relate(given),
            "related": lambda: store.related(1),
            "profile": store.profile,
        }.items():
            start = time.perf_counter()
            call()
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000  # On Linux.
            print(f"{name}: {time.perf_counter() - start:.1f} s, {peak:.0f} MB at most so far")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--scale", action="store_true", help="Measure time and memory instead.")
    options = parser.parse_args()
    news = json.loads((options.data / "links" / "posts.json").read_bytes())
    articles = news["articles"]
    if options.scale:
        at_scale(articles, news["posts"])
        return
    shelf = json.loads((options.data / "links" / "libraries.json").read_bytes())
    for name, half in HALVES.items():
        posts = news["posts"][half]
        print(f"{name}\n  posts, reciprocal rank: {matching(articles, posts):.3f}")
        for kept, draws in ((len(articles) // 2, 5), (100, 100)):
            print(f"  {kept} articles: {linking(articles, posts, kept, draws)}")
        recall = recommending(shelf["papers"], shelf["libraries"][half])
        print(f"  libraries, recall in 50: {recall:.3f}")


if __name__ == "__main__":
    main()
