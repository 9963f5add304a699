"""Category precision on Wikispeedia: the share of a page's ten best matches with a category of its.

The page itself is left out, a missing match is a miss, and ties follow one fixed random order.
"""

from collections import defaultdict
from pathlib import Path
from random import Random
from statistics import mean
from urllib.parse import unquote

from benchmarks.report import AtLeast, Row
from semantic_db import SemanticDB

TOP = 10
TARGET = 0.43
SEED = 2016
THE_POSTS_METHOD = {"direction": "in", "measure": "simm", "weight": "none"}


def read_groups(path: Path) -> dict[str, list[str]]:
    """Each title in the first column, with everything beside it in the second."""
    groups = defaultdict(list)
    for line in path.read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            title, other = map(unquote, line.split("\t"))
            groups[title].append(other)
    return dict(groups)


def best(db: SemanticDB, page: str, settings: dict[str, str], turns: dict[str, float]) -> list[str]:
    wanted = 2 * TOP
    matches = db.similar(page, top=wanted, **settings)
    # Every page that ties for the last place must get its chance.
    while len(matches) == wanted and matches[-1].score == matches[TOP].score:
        wanted *= 4
        matches = db.similar(page, top=wanted, **settings)
    others = sorted(matches[1:], key=lambda match: (-match.score, turns[match.name]))
    return [match.name for match in others[:TOP]]


def measure(data_folder: Path) -> list[Row]:
    links = read_groups(data_folder / "wikispeedia" / "links.tsv")
    categories = read_groups(data_folder / "wikispeedia" / "categories.tsv")
    db = SemanticDB()
    for page, targets in links.items():
        db.learn("links-to", page, targets)
    linked_to = set().union(*links.values())
    pages = [page for page in links if page in linked_to and page in categories]
    rng = Random(SEED)
    turns = {page: rng.random() for page in sorted(linked_to.union(links))}

    def precision(settings: dict[str, str]) -> float:
        def hits(page: str) -> int:
            own, found = set(categories[page]), best(db, page, settings, turns)
            return sum(not own.isdisjoint(categories.get(other, ())) for other in found)

        return mean(map(hits, pages)) / TOP

    what = f"category precision at {TOP}, {len(pages):,} pages, default settings"
    against = "simm on in-links, as in the post"
    return [
        AtLeast(what, precision({}), against, precision(THE_POSTS_METHOD), TARGET, "{:.3f}".format)
    ]
