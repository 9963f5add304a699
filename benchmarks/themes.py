"""Recommending and themes as whole processes, and a query once the themes are built."""

import os
import sys
from functools import partial
from pathlib import Path
from random import Random
from statistics import median

from benchmarks import wikispeedia
from benchmarks.measure import SDB, Command, median_costs, time_call, time_process
from benchmarks.report import Row, format_bytes
from benchmarks.workload import HERE, Settings, link_file
from semantic_db import SemanticDB

TOP, THEMES, TURN = 10, 128, 10
MEMORY_LIMIT = 2e9


def beside(what: str, ours: Command, peer: str, theirs: Command, repeats: int) -> Row:
    jobs = {"ours": partial(time_process, ours), peer: partial(time_process, theirs)}
    costs = median_costs(jobs, repeats)
    return Row(what, costs["ours"].seconds, peer, costs[peer].seconds, 1)


def whole_processes(data: Path, repeats: int) -> list[Row]:
    ratings, openings = data / "movielens" / "ratings.csv", wikispeedia.openings_file(data)
    top, python = ["--top", str(TOP)], sys.executable
    columns = ["--columns", "userId,movieId,rating"]
    # implicit asks for this, and is slower without it.
    one_thread = ["env", "OPENBLAS_NUM_THREADS=1"] * (os.name == "posix")
    return [
        beside(
            "`recommend --all` on MovieLens",
            [SDB, "recommend", ratings, *columns, "--all", "--json", *top],
            "implicit's ALS",
            [*one_thread, python, HERE / "peers" / "with_implicit.py", ratings],
            repeats,
        ),
        beside(
            "themes of the Wikispeedia openings, to the first answer",
            [SDB, "similar", openings, "Paris", "--text", "text", "--themes", *top],
            "scikit-learn",
            [python, HERE / "peers" / "with_scikit_learn.py", openings, "Paris"],
            repeats,
        ),
    ]


def query_row(links: Path, turns: int) -> Row:
    import numpy as np
    from gensim.models import KeyedVectors

    db = SemanticDB()
    db.load(links)
    pages = Random(2016).choices(db.kets("links-to"), k=turns * TURN)
    names = list(db.search(themes=True)._finder.names())
    vectors = KeyedVectors(THEMES)
    vectors.add_vectors(names, np.random.default_rng(0).random((len(names), THEMES), np.float32))
    asks = [partial(db.similar, top=TOP, themes=True), partial(vectors.most_similar, topn=TOP)]
    times: list[list[float]] = [[], []]
    for start in range(0, len(pages), TURN):
        for own, ask in zip(times, asks, strict=True):
            own += [time_call(ask, page)[0] for page in pages[start : start + TURN]]
    what = f"a query by themes among {len(names):,} names"
    return Row(what, median(times[0]), "gensim's `most_similar`", median(times[1]), 1)


def measure(settings: Settings) -> list[Row]:
    links = link_file(settings.folder, settings.pages)
    rows = whole_processes(settings.data, settings.repeats) if settings.data else []
    with links.open(encoding="utf-8") as lines:
        page = next(x for x in lines if x.startswith("links-to")).split("|")[1].partition(">")[0]
    cost = time_process([SDB, "similar", links, page, "--themes"])
    what = f"themes of the link file, which take {cost.seconds:.0f} s: peak memory"
    rows.append(Row(what, cost.peak_bytes, "the limit", MEMORY_LIMIT, 1, format_bytes))
    if settings.data:
        rows.append(query_row(settings.data / "wikispeedia" / "links.sw", 20 * settings.repeats))
    return [*rows, query_row(links, settings.repeats)]
