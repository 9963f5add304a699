"""Built-ins that read a whole operator: their time per link, on ten times as many pages."""

from statistics import median

from benchmarks.measure import BenchmarkError, time_call
from benchmarks.report import Row
from benchmarks.workload import Settings, link_file
from semantic_db import SemanticDB

GROWTH = 10
TARGET = 2

SET_UP = """\
find-inverse[links-to]
is-big |*> #=> is-greater-than[100] how-many inverse-links-to |_self>
size |*> #=> how-many links-to |_self>
in-links |*> #=> how-many inverse-links-to |_self>
the |hub> => select[-1,-1] sort-by[in-links] rel-kets[inverse-links-to]
"""
QUERIES = {
    "such-that": "such-that[is-big] rel-kets[inverse-links-to]",
    "filter": "filter(|op: links-to>, the |hub>) rel-kets[links-to]",
    "sort-by": "sort-by[size] rel-kets[links-to]",
    "starts-with": "starts-with |WP: A>",
    "common": "common[links-to] inverse-links-to the |hub>",
    "union": "union[links-to] rel-kets[links-to]",
    "inverse": "inverse[links-to] the |hub>",
    "find-unique": "find-unique[links-to]",
    "an operator on all its holders": "links-to rel-kets[links-to]",
}


def count(db: SemanticDB, query: str) -> int:
    """Counting the answer keeps the turning of its labels into text out of the time."""
    ((label, _),) = db.run(f"how-many {query}").items()
    return int(label.removeprefix("number: "))


def seconds_per_link(settings: Settings, pages: int) -> dict[str, float]:
    path = link_file(settings.folder, pages)
    times: dict[str, list[float]] = {name: [] for name in QUERIES}
    for _ in range(settings.repeats):
        # A new database each time, so that no index is left from the last round.
        db = SemanticDB()
        db.load(path)
        db.run(SET_UP)
        counts = {}
        for name, query in QUERIES.items():
            seconds, counts[name] = time_call(count, db, query)
            times[name].append(seconds)
        _check(db, counts)
    with path.open("rb") as lines:
        links = sum(line.count(b"|") - 1 for line in lines if line.startswith(b"links-to"))
    return {name: median(seconds) / links for name, seconds in times.items()}


def _check(db: SemanticDB, counts: dict[str, int]) -> None:
    targets = count(db, "rel-kets[inverse-links-to]")
    sources = count(db, "inverse-links-to the |hub>")
    expected = {
        "filter": sources,
        "inverse": sources,
        "sort-by": count(db, "rel-kets[links-to]"),
        "union": targets,
        "an operator on all its holders": targets,
    }
    for name, found in counts.items():
        if not found or found != expected.get(name, found):
            raise BenchmarkError(f"{QUERIES[name]} gave a wrong number of kets: {found}")


def measure(settings: Settings) -> list[Row]:
    fewer = settings.pages // GROWTH
    small, large = (seconds_per_link(settings, pages) for pages in (fewer, settings.pages))
    return [
        Row(f"{name}, time per link", large[name], f"ours, {fewer:,} pages", small[name], TARGET)
        for name in QUERIES
    ]
