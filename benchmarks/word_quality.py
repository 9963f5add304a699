"""The counts of two books, and how word scores agree with people's ratings."""

from math import isclose
from pathlib import Path

from benchmarks.measure import BenchmarkError
from benchmarks.report import Row
from semantic_db import SemanticDB
from semantic_db.files.rated_pairs import read_pairs
from semantic_db.files.texts import Window
from semantic_db.kernels.measures import spearman
from semantic_db.search.patterns import MIN_OCCURRENCES
from semantic_db.values.similarity import distance
from semantic_db.values.words import OCCURRENCES, RIGHT, WINDOW

# Distinct words, words, distinct pairs and pairs, by plain patterns for English.
EXPECTED: dict[tuple[str, Window], tuple[int, ...]] = {
    ("alice.txt", 5): (3_108, 29_875, 65_547, 123_245),
    ("alice.txt", "sentence"): (3_108, 29_875, 182_510, 466_653),
    ("sherlock-holmes.txt", 5): (8_298, 108_644, 202_145, 438_578),
    ("sherlock-holmes.txt", "sentence"): (8_298, 108_644, 482_192, 1_279_475),
}
RATED_BOOK = "sherlock-holmes.txt"


def counted(data_folder: Path, book: str, window: Window) -> SemanticDB:
    db = SemanticDB()
    db.load_text(data_folder / "text" / book, window=window)
    return db


def sizes(db: SemanticDB, op: str) -> tuple[int, int]:
    """How many kets the operator's rules hold, and their total."""
    rules = [db.recall(op, word) for word in db.run(f"rel-kets[{op}]")]
    return sum(map(len, rules)), round(sum(sum(rule.values()) for rule in rules))


def count_row(data_folder: Path, book: str, window: Window) -> Row:
    db, expected = counted(data_folder, book, window), EXPECTED[book, window]
    found = (*sizes(db, OCCURRENCES), *sizes(db, RIGHT))
    if not all(isclose(*pair, rel_tol=0.01) for pair in zip(found, expected, strict=True)):
        raise BenchmarkError(f"{book} with window {window} gave {found}, far from {expected}")
    what = f"word pairs in {book}, window {window}"
    return Row(what, found[-1], "patterns for English", expected[-1], None, "{:,.0f}".format)


def rating_row(data_folder: Path) -> Row:
    """On pairs of words that are not rare."""
    db = counted(data_folder, RATED_BOOK, WINDOW)
    ratings = read_pairs(str(data_folder / "judgements" / "wordsim353.tsv"), db.output)
    times = db.run(f"{OCCURRENCES} rel-kets[{OCCURRENCES}]")
    rated = [((word.lower(), other.lower()), rating) for word, other, rating in ratings]
    rated = [row for row in rated if all(times.get(x, 0) >= MIN_OCCURRENCES for x in row[0])]
    finder = db.word_search()._finder
    by_sentence = counted(data_folder, RATED_BOOK, "sentence").word_search()._finder
    people = [rating for _, rating in rated]
    ours = spearman([finder.score(*pair) for pair, _ in rated], people)
    theirs = spearman([-distance(*by_sentence.sides(*pair)) for pair, _ in rated], people)
    what = f"Spearman with WordSim-353, {len(rated)} pairs in {RATED_BOOK}"
    return Row(what, ours, "two-sided distance, whole sentences", theirs, None, "{:.2f}".format)


def measure(data_folder: Path) -> list[Row]:
    return [*(count_row(data_folder, *case) for case in EXPECTED), rating_row(data_folder)]
