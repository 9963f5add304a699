"""Guessing a misspelt title beside rapidfuzz, and finding names with no index."""

from random import Random
from statistics import mean, median

from rapidfuzz import fuzz, process

from benchmarks.measure import BenchmarkError, time_call
from benchmarks.report import Row
from benchmarks.typos import with_typo
from benchmarks.workload import Settings, link_file
from semantic_db import SemanticDB
from semantic_db.search.names import Names, guess_among, name_of
from semantic_db.text.spelling import padded
from semantic_db.values.labels import escape

QUERIES_PER_REPEAT = 10
COMPLETIONS = 20
SEED = 2016
PEER = "rapidfuzz extractOne, fuzz.ratio"


def guess(db: SemanticDB, typed: str) -> dict[str, float]:
    return dict(db.run(f"guess-ket |{escape(typed)}>").items())


def peer_guess(titles: list[str], typed: str) -> object:
    return process.extractOne(typed, titles, scorer=fuzz.ratio)


def check(typed: str, meant: str, answer: dict[str, float]) -> None:
    """The score must be the plain one, and no lower than that of the title meant."""
    if not answer or guess_among([*answer, meant], typed, 1) != answer:
        raise BenchmarkError(f"the guess for |{typed}> is not the best")


def measure(settings: Settings) -> list[Row]:
    db = SemanticDB()
    db.load(link_file(settings.folder, settings.pages))
    db.run("find-inverse[links-to]")
    context = db._machine.context
    peer_build, titles = time_call(list, context.holders())
    rng = Random(SEED)
    sample = rng.sample(titles, QUERIES_PER_REPEAT * settings.repeats)
    queries = [with_typo(title, rng) for title in sample]

    names = Names.holders(context)
    completions = [
        time_call(names.completions, name_of(title)[:6], COMPLETIONS)[0] for title in sample
    ]
    words = [padded(name_of(title)).split()[-1] for title in sample[:QUERIES_PER_REPEAT]]
    scans = [time_call(names.resolve, word)[0] for word in words]
    build = time_call(guess, db, sample[0])[0]
    ours, theirs = [], []
    for typed, meant in zip(queries, sample, strict=True):
        seconds, answer = time_call(guess, db, typed)
        check(typed, meant, answer)
        ours.append(seconds)
        theirs.append(time_call(peer_guess, titles, typed)[0])

    what = f"guess among {len(titles):,} titles, median of {len(queries)} with one typo"
    return [
        Row(what, median(ours), PEER, median(theirs), 0.05),
        Row("the same, mean", mean(ours), PEER, mean(theirs)),
        Row("first guess, building the index", build, "listing the titles as text", peer_build),
        Row("a title by one whole word, with no index", median(scans), PEER, median(theirs)),
        Row("completing a name, at the slowest", max(completions), PEER, median(theirs)),
    ]
