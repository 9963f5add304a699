"""Word counts as the SQLite table `wordrelation(word, right, occurences)`.

That table comes from a notebook, whose spelling it keeps. We write `wordcount(word, occurences)`
beside it, because pairs do not say how often a word occurs.
"""

import sqlite3
from array import array
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from itertools import count
from math import isfinite
from pathlib import Path

import numpy as np

from semantic_db.errors import FileError
from semantic_db.files.facts import note_omissions
from semantic_db.files.formats import Reading, Writing
from semantic_db.files.texts import WordCounts, learn_counts
from semantic_db.kernels.arrays import sums_by
from semantic_db.kernels.word_pairs import pair_keys, rows_of_keys
from semantic_db.store.context import Context
from semantic_db.values.kets import Kets
from semantic_db.values.words import LEFT, OCCURRENCES, RIGHT, words_in

_SCHEMA = """
CREATE TABLE wordrelation(word text, right text, occurences INTEGER);
CREATE TABLE wordcount(word text, occurences INTEGER);
"""
# The notebook counts every word as following itself. No text does that.
_HAS_SELF_PAIRS = """
SELECT NOT EXISTS (SELECT word FROM wordrelation GROUP BY word HAVING NOT max(word = "right"))
"""


def read(reading: Reading) -> None:
    try:
        with closing(_opened(reading.path)) as database:
            counts = _Import(database, reading).counts()
    except sqlite3.Error as failure:
        raise FileError(f"cannot read {reading.name} as an SQLite database: {failure}") from None
    learn_counts(reading.machine.context, counts, adding=False)


def _opened(path: Path) -> sqlite3.Connection:
    path = path.resolve()
    # Even read-only, SQLite makes files beside a database in WAL mode unless it is immutable.
    is_in_use = any(Path(f"{path}-{log}").exists() for log in ("wal", "journal"))
    return sqlite3.connect(f"{path.as_uri()}?mode=ro&immutable={int(not is_in_use)}", uri=True)


class _Import:
    def __init__(self, database: sqlite3.Connection, reading: Reading) -> None:
        self._database = database
        self._name = reading.name
        self._output = reading.machine.output
        self._numbers: defaultdict[str, int] = defaultdict(count().__next__)
        self._occurrences: defaultdict[int, float] = defaultdict(float)

    def counts(self) -> WordCounts:
        self._check_table()
        # The notebook keeps case and punctuation, so a cell may hold no word or several.
        numbered = cache(lambda cell: [self._numbers[word] for word in words_in(cell)])
        is_ours = bool(self._columns("wordcount") == {"word", "occurences"})
        if is_ours:
            for word, _, times in self._rows("wordcount", "word"):
                self._occur(numbered(word), times)
        has_self_pairs = not is_ours and self._database.execute(_HAS_SELF_PAIRS).fetchone()[0]
        firsts, seconds, amounts = array("i"), array("i"), array("d")
        for word, right, times in self._rows("wordrelation", "right"):
            if has_self_pairs and word == right:
                self._occur(numbered(word), times)
                continue
            for first in numbered(word):
                for second in numbered(right):
                    firsts.append(first)
                    seconds.append(second)
                    amounts.append(times)
        words = list(self._numbers)
        if not words:
            raise FileError(f"the table wordrelation of {self._name} has no words")
        if has_self_pairs:
            self._output.note(f"{self._name} pairs each word with itself; those rows were left out")
        keys = pair_keys(np.asarray(firsts), np.asarray(seconds))
        keys, groups = np.unique(keys, return_inverse=True)
        totals = sums_by(groups, np.asarray(amounts))
        if not np.isfinite(totals).all():
            raise FileError(f"the counts in {self._name} are too large to hold")
        occurrences = np.array([self._occurrences[number] for number in range(len(words))])
        return WordCounts(words, occurrences, rows_of_keys(keys, totals, len(words)))

    def _occur(self, numbers: list[int], times: float) -> None:
        for number in numbers:
            self._occurrences[number] += times

    def _columns(self, table: str) -> set[str]:
        query = "SELECT lower(name) FROM pragma_table_info(?)"
        return {name for (name,) in self._database.execute(query, [table])}

    def _check_table(self) -> None:
        columns = self._columns("wordrelation")
        if not columns:
            tables = self._database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
            names = ", ".join(name for (name,) in tables)
            others = f"its tables are {names}" if names else "it is empty"
            raise FileError(f"{self._name} has no table wordrelation; {others}")
        if missing := sorted({"word", "right", "occurences"} - columns):
            raise FileError(f"the table wordrelation of {self._name} has no column {missing[0]}")

    def _rows(self, table: str, second: str) -> Iterator[tuple[str, str, float]]:
        cells = f"CAST(word AS text), CAST([{second}] AS text), occurences"
        rows = self._database.execute(f"SELECT {cells} FROM {table}")
        for number, (word, other, times) in enumerate(rows, 1):
            if isinstance(times, str) and times.isdecimal():
                times = float(times)
            if not isinstance(times, int | float) or times < 0 or not isfinite(times):
                shown = "NULL" if times is None else repr(times)
                raise FileError(f"{self._name}: row {number} of {table}: {shown} is not a count")
            if times:
                yield word or "", other or "", times


def write(writing: Writing) -> None:
    contexts = [each for each in writing.contexts if each.count(RIGHT)]
    if not contexts or (writing.ops is not None and RIGHT not in writing.ops):
        raise FileError(
            f"an SQLite file holds word counts, and there are no {RIGHT} rules to save; "
            "load-text makes them"
        )
    export = _Export(contexts[0], writing.operators_in(contexts[0]))
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(_SCHEMA)
        database.executemany("INSERT INTO wordrelation VALUES (?, ?, ?)", export.pairs())
        database.executemany("INSERT INTO wordcount VALUES (?, ?)", export.occurrences())
        database.commit()
        writing.file.write(database.serialize())
    others = [each for each in writing.contexts if each is not contexts[0] and each.rule_count()]
    reason = "an SQLite file holds only word counts"
    note_omissions(writing.output, reason, export.omissions(), others)


class _Export:
    def __init__(self, context: Context, ops: set[str]) -> None:
        self._context = context
        self._ops = ops
        self._is_word = cache(lambda label: words_in(label) == [label])
        self._incomplete: set[str] = set()
        # A checksum that is 0 when the left counts mirror the right, and so can be made again.
        self._imbalance = 0

    def pairs(self) -> Iterator[tuple[str, str, float]]:
        for word, kets in self._counts(RIGHT):
            for right, times in kets.items():
                self._imbalance += hash((word, right, times))
                yield word, right, times

    def occurrences(self) -> Iterator[tuple[str, float]]:
        for word, kets in self._counts(OCCURRENCES):
            if kets.keys() == {word}:
                yield word, kets[word]
            else:
                self._incomplete.add(OCCURRENCES)

    def omissions(self) -> list[str]:
        """What the file lacks, once the rows have been written."""
        for word, kets in self._counts(LEFT):
            self._imbalance -= sum(hash((left, word, times)) for left, times in kets.items())
        found = [f"what is not a count of words in {op}" for op in sorted(self._incomplete)]
        if LEFT in self._ops and self._imbalance:
            found.append(f"the {LEFT} counts that do not mirror {RIGHT}")
        if others := sorted(self._ops - {LEFT, RIGHT, OCCURRENCES}):
            found.append(f"the rules of {', '.join(others)}")
        return found

    def _counts(self, op: str) -> Iterator[tuple[str, Kets]]:
        is_word = self._is_word
        for entry in self._context.entries(self._ops & {op}):
            if isinstance(entry.rule, tuple) and len(entry.rule) == 1 and is_word(entry.label):
                kets = {x: c for x, c in entry.rule[0].items() if c > 0 and is_word(x)}
                yield entry.label, kets
                if len(kets) == len(entry.rule[0]):
                    continue
            self._incomplete.add(op)
