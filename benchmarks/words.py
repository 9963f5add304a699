"""From a text to a word's nearest words, beside gensim's default Word2Vec."""

import sys
from functools import partial
from pathlib import Path

from benchmarks.measure import SDB, Command, median_costs, time_process
from benchmarks.report import Row, format_bytes
from benchmarks.workload import HERE, Settings, generated

# 10 million words beside the usual 30,000 pages, so that --pages scales this too.
WORDS_PER_PAGE = 10_000_000 / 30_000
MEMORY_LIMIT = 2e9
TARGET = 0.33
BOOK = Path("text", "sherlock-holmes.txt")


def text_file(folder: Path, words: int) -> Path:
    return generated(folder / f"text-{words}.txt", "make_text.py", words)


def commands(text: Path, word: str) -> dict[str, Command]:
    return {
        "ours": [SDB, "words", text, word, "--top", "10"],
        "gensim": [sys.executable, HERE / "peers" / "with_gensim.py", text, word],
    }


def measure(settings: Settings) -> list[Row]:
    rows = []
    if settings.data:
        book = commands(settings.data / BOOK, "door")
        jobs = {name: partial(time_process, command) for name, command in book.items()}
        costs = median_costs(jobs, settings.repeats)
        what = "Sherlock Holmes, from text to first answer"
        rows.append(Row(what, costs["ours"].seconds, "gensim", costs["gensim"].seconds, TARGET))

    words = round(settings.pages * WORDS_PER_PAGE)
    # Once each: gensim takes about a minute.
    ours, theirs = map(time_process, commands(text_file(settings.folder, words), "w100").values())
    what = f"{words:,} generated words, from text to first answer"
    return [
        *rows,
        Row(what, ours.seconds, "gensim", theirs.seconds, TARGET),
        Row("the same, peak memory", ours.peak_bytes, "the limit", MEMORY_LIMIT, 1, format_bytes),
    ]
