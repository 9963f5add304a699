"""The Wikispeedia data, and how a ranking of its pages is scored."""

import gzip
import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from random import Random
from statistics import mean
from urllib.parse import unquote
from zlib import crc32

from semantic_db import SemanticDB

TOP = 10
SEED = 2016
WALKS_PER_PAGE, WALK_LENGTH = 10, 40


def read_groups(path: Path) -> dict[str, list[str]]:
    """Each title in the first column, with everything beside it in the second."""
    groups = defaultdict(list)
    for line in path.read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            title, other = map(unquote, line.split("\t"))
            groups[title].append(other)
    return dict(groups)


def links(data_folder: Path) -> dict[str, list[str]]:
    return read_groups(data_folder / "wikispeedia" / "links.tsv")


def categories(data_folder: Path) -> dict[str, list[str]]:
    return read_groups(data_folder / "wikispeedia" / "categories.tsv")


def openings_file(data_folder: Path) -> Path:
    return data_folder / "wikispeedia" / "openings.jsonl.gz"


def openings(data_folder: Path) -> dict[str, str]:
    with gzip.open(openings_file(data_folder)) as lines:
        return {row["title"]: row["text"] for row in map(json.loads, lines)}


def linked_pages(data_folder: Path) -> SemanticDB:
    db = SemanticDB()
    for page, targets in links(data_folder).items():
        db.learn("links-to", page, targets)
    return db


def scored_pages(data_folder: Path) -> list[str]:
    """Those with out-links, in-links and a category."""
    every, own = links(data_folder), categories(data_folder)
    linked_to = set().union(*every.values())
    return [page for page in every if page in linked_to and page in own]


def is_held_out(title: str) -> bool:
    """Methods were chosen on the other half."""
    return crc32(title.encode()) % 2 == 1


def precision(
    pages: Iterable[str], own: dict[str, list[str]], best: Callable[[str], Iterable[str]]
) -> tuple[float, float]:
    """The share of a page's ten best matches with a category of its: of all, and of the held out.

    A missing match is a miss.
    """
    hits = {
        page: sum(not set(own[page]).isdisjoint(own.get(other, ())) for other in best(page)) / TOP
        for page in pages
    }
    return mean(hits.values()), mean(share for page, share in hits.items() if is_held_out(page))


@cache
def vectors_from_walks(data_folder: Path):
    """gensim's skip-gram on random walks along the links, either way."""
    from gensim.models import Word2Vec

    neighbours, rng = defaultdict(list), Random(SEED)
    for page, targets in links(data_folder).items():
        for target in targets:
            neighbours[page].append(target)
            neighbours[target].append(page)
    walks = [[page] for _ in range(WALKS_PER_PAGE) for page in neighbours]
    for walk in walks:
        while len(walk) < WALK_LENGTH:
            walk.append(rng.choice(neighbours[walk[-1]]))
    return Word2Vec(walks, vector_size=128, window=3, sg=1, min_count=1, epochs=3, seed=SEED).wv
