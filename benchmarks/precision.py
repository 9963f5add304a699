"""Category precision of similar pages. The page is left out, and ties follow one random order."""

from functools import partial
from pathlib import Path
from random import Random

from benchmarks import wikispeedia
from benchmarks.report import AtLeast, Row
from benchmarks.wikispeedia import SEED, TOP
from semantic_db import SemanticDB

THE_POSTS_METHOD = {"direction": "in", "measure": "simm", "weight": "none"}


def best(db: SemanticDB, turns: dict[str, float], page: str, **settings: object) -> list[str]:
    wanted = 2 * TOP
    matches = db.similar(page, top=wanted, **settings)
    # Every page that ties for the last place must get its chance.
    while len(matches) == wanted and matches[-1].score == matches[TOP].score:
        wanted *= 4
        matches = db.similar(page, top=wanted, **settings)
    others = sorted(matches[1:], key=lambda match: (-match.score, turns[match.name]))
    return [match.name for match in others[:TOP]]


def measure(data_folder: Path) -> list[Row]:
    links, categories = wikispeedia.links(data_folder), wikispeedia.categories(data_folder)
    pages, rng = wikispeedia.scored_pages(data_folder), Random(SEED)
    turns = {page: rng.random() for page in sorted(set(links).union(*links.values()))}
    ours = partial(best, wikispeedia.linked_pages(data_folder), turns)
    precision = partial(wikispeedia.precision, pages, categories)
    exact, post = precision(ours), precision(partial(ours, **THE_POSTS_METHOD))
    themes, vectors = (
        precision(partial(ours, themes=True)),
        wikispeedia.vectors_from_walks(data_folder),
    )
    walks = precision(lambda page: [name for name, _ in vectors.most_similar(page, topn=TOP)])
    what, show = f"similar pages, {len(pages):,}: category precision at {TOP}", "{:.3f}".format
    return [
        AtLeast(what, exact[0], "simm on in-links, as in the post", post[0], 0.43, show),
        AtLeast("the same, by themes", themes[0], "gensim on walks", walks[0], 0.485, show),
        AtLeast(
            "the same, on the held-out half", themes[1], "gensim on walks", walks[1], None, show
        ),
    ]
