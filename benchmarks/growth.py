"""Work that comes in many small steps, at two sizes; and a default search after an edit."""

import random
from collections.abc import Callable
from functools import partial
from itertools import accumulate
from pathlib import Path
from statistics import median

from benchmarks.measure import SDB, BenchmarkError, median_costs, time_call, time_process
from benchmarks.report import Row
from benchmarks.workload import Settings, link_file
from semantic_db import SemanticDB
from semantic_db.output import SilentOutput

GROWTH = 10
TARGET = 15
SEED = 2016
TEXT_WORDS = 2_000
VOCABULARY = 50_000
TABLE_ROWS = 100
TAGGED_NAMES = 2_000
EDITS = 10
# A search after an edit should be nearer to a normal one than to a rebuild.
SHARE_OF_REBUILD = 0.05

Step = Callable[[SemanticDB], object]


def texts(count: int, folder: Path) -> list[Step]:
    rng = random.Random(SEED)
    as_letters = str.maketrans("0123456789", "abcdefghij")
    words = [".", *(str(number).translate(as_letters) for number in range(VOCABULARY))]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    paths = [folder / f"text-{number}.txt" for number in range(count)]
    for path in paths:
        path.write_text(" ".join(rng.choices(words, cum_weights=weights, k=TEXT_WORDS)))
    # Counts are summed when they are read, so reading one is part of the work.
    reading = partial(SemanticDB.run, text="words-left |a> + words-right |a>")
    return [*(partial(SemanticDB.load_text, file=path) for path in paths), reading]


def tables(count: int, folder: Path) -> list[Step]:
    paths = [folder / f"table-{number}.csv" for number in range(count)]
    for number, path in enumerate(paths):
        rows = (f"person {number}-{n},{n},town {number + n}\n" for n in range(TABLE_ROWS))
        path.write_text("name,age,town\n" + "".join(rows))
    return [partial(SemanticDB.load, file=path) for path in paths]


def operators(count: int, folder: Path) -> list[Step]:
    return [partial(SemanticDB.run, text=f"op{n} |a{n % 50}> => |b>") for n in range(count)]


def contexts(count: int, folder: Path) -> list[Step]:
    lines = (f"|context> => |context: c{number}>\nage |a> => |1>" for number in range(count))
    return [partial(SemanticDB.run, text=line) for line in lines]


# The steps of each, and its smaller size.
WORK = {
    "texts counted in turn": (texts, 20),
    f"{TABLE_ROWS}-row tables loaded in turn": (tables, 100),
    "new operators learned singly": (operators, 500),
    "contexts created singly": (contexts, 60),
}


def take(steps: list[Step]) -> None:
    """After each step, ask what the console's status bar does."""
    db = SemanticDB(output=SilentOutput())
    for step in steps:
        step(db)
        db.has_unsaved()
        if not db.rule_count():
            raise BenchmarkError("a step learned nothing")


def grown(what: str, size: int, small: float, large: float) -> Row:
    return Row(f"{GROWTH * size:,} {what}", large, f"ours, {size:,}", small, TARGET)


def time_steps(what: str, settings: Settings) -> Row:
    make, size = WORK[what]
    both = [make(count, settings.scratch) for count in (size, GROWTH * size)]
    take(both[0])
    turns = [[time_call(take, steps)[0] for steps in both] for _ in range(settings.repeats)]
    return grown(what, size, *map(median, zip(*turns, strict=True)))


def time_tagged(settings: Settings) -> Row:
    jobs = {}
    for name, count in (("small", TAGGED_NAMES), ("large", GROWTH * TAGGED_NAMES)):
        path = settings.scratch / f"tagged-{count}.sw"
        path.write_text("".join(f"tag |name {n}> => |tag {n % 3}>\n" for n in range(count)))
        jobs[name] = partial(time_process, [SDB, "similar", path, "--all"])
    small, large = (cost.seconds for cost in median_costs(jobs, settings.repeats).values())
    return grown("names with one of three tags, `--all`", TAGGED_NAMES, small, large)


def time_search_after_edits(settings: Settings, pages: int) -> list[Row]:
    links, rng = link_file(settings.folder, pages), random.Random(SEED)
    db, rebuilt = SemanticDB(output=SilentOutput()), SemanticDB()
    for each in (db, rebuilt):
        each.load(links)
    names = rng.sample(db.kets("links-to"), 2 * EDITS)
    normal = [time_call(db.similar, name)[0] for name in names]
    after_edit = []
    for number, name in enumerate(names[:EDITS]):
        # The new page copies the links of the one searched for, so stale patterns would show.
        for each in (db, rebuilt):
            each.learn("links-to", f"new {number}", each.recall("links-to", name))
        after_edit.append(time_call(db.similar, name)[0])
    rebuild, expected = time_call(lambda: [rebuilt.similar(name) for name in names[:2]])
    expected += [rebuilt.similar(name) for name in names[2:]]
    if [db.similar(name) for name in names] != expected:
        raise BenchmarkError("a search after an edit differs from one that starts afresh")
    what, ours = f"default search after one learn, {pages:,} pages", median(after_edit)
    return [
        Row(what, ours, "ours, building the patterns and index", rebuild, SHARE_OF_REBUILD),
        Row("the same", ours, "ours, normal search", median(normal)),
    ]


def measure(settings: Settings) -> list[Row]:
    return [
        time_tagged(settings),
        *(time_steps(what, settings) for what in WORK),
        *time_search_after_edits(settings, settings.pages // GROWTH),
        *time_search_after_edits(settings, settings.pages),
    ]
