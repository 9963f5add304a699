"""Word counts as the SQLite table `wordrelation(word, right, occurences)`.

That table comes from a notebook, whose spelling it keeps. We write `wordcount(word, occurences)`
beside it, because pairs do not say how often a word occurs.
"""

import sqlite3
from array import array
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import count
from math import isfinite

import numpy as np

from semantic_db.errors import FileError
from semantic_db.files.facts import note_omissions
from semantic_db.files.formats import Reading, Updating
from semantic_db.files.sqlite_access import (
    bytes_in,
    columns_of,
    kind_of,
    reading_from,
    triggers_on,
    writing_to,
)
from semantic_db.files.texts import WordCounts, learn_counts
from semantic_db.kernels.arrays import sums_by
from semantic_db.kernels.word_pairs import pair_keys, rows_of_keys
from semantic_db.limits import MAX_GENERATED_KETS
from semantic_db.store.context import Context
from semantic_db.values.kets import Kets
from semantic_db.values.words import LEFT, OCCURRENCES, RIGHT, words_in

_TABLES = {
    "wordrelation": {"word": "text", "right": "text", "occurences": "INTEGER"},
    "wordcount": {"word": "text", "occurences": "INTEGER"},
}
# The notebook counts every word as following itself. No text does that.
_HAS_SELF_PAIRS = """
SELECT NOT EXISTS (
    SELECT word FROM wordrelation NOT INDEXED GROUP BY word HAVING NOT max(word = "right")
)
"""
# A stored number is longer as text, but by less than this.
_CHARACTERS_PER_BYTE = 4


def read(reading: Reading) -> None:
    try:
        with reading_from(reading.path, reading.file) as database:
            counts = _Import(database, reading).counts()
    except sqlite3.Error as failure:
        raise FileError(f"cannot read {reading.name} as an SQLite database: {failure}") from None
    learn_counts(reading.machine.context, counts, adding=False)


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
        is_ours = self._has_own_counts()
        if is_ours:
            for word, _, times in self._rows("wordcount", "word"):
                self._occur(numbered(word), times)
        firsts, seconds, amounts = array("i"), array("i"), array("d")
        self_pairs, rows = [], 0

        def pair(word: str, right: str, times: float) -> None:
            lefts, rights = numbered(word), numbered(right)
            if len(amounts) + len(lefts) * len(rights) > rows + MAX_GENERATED_KETS:
                raise FileError(
                    f"the cells of {self._name} hold so many words that they would make more than "
                    f"{MAX_GENERATED_KETS:,} extra pairs; put one word in each"
                )
            for first in lefts:
                for second in rights:
                    firsts.append(first)
                    seconds.append(second)
                    amounts.append(times)

        for word, right, times in self._rows("wordrelation", "right"):
            rows += 1
            if not is_ours and word == right:
                self_pairs.append((word, numbered(word), times))
            else:
                pair(word, right, times)
        # SQLite sorts the table only now that its size is known to be sound.
        has_self_pairs = self_pairs and self._database.execute(_HAS_SELF_PAIRS).fetchone()[0]
        for word, numbers, times in self_pairs:
            if has_self_pairs:
                self._occur(numbers, times)
            else:
                pair(word, word, times)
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

    def _has_own_counts(self) -> bool:
        if (kind := kind_of(self._database, "wordcount")) == "table":
            stored = dict.fromkeys(_TABLES["wordcount"], False)
            return columns_of(self._database, "wordcount") == stored
        if kind:
            self._output.note(f"the {kind} wordcount of {self._name} was left out: it is no table")
        return False

    def _check_table(self) -> None:
        if (kind := kind_of(self._database, "wordrelation")) is None:
            tables = self._database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
            names = ", ".join(name for (name,) in tables)
            others = f"its tables are {names}" if names else "it is empty"
            raise FileError(f"{self._name} has no table wordrelation; {others}")
        remedy = "if you trust it, copy its rows into a plain table with CREATE TABLE ... AS"
        if kind != "table":
            raise FileError(f"will not run the {kind} wordrelation of {self._name}; {remedy}")
        columns = columns_of(self._database, "wordrelation")
        for column in sorted(_TABLES["wordrelation"]):
            if column not in columns:
                raise FileError(f"the table wordrelation of {self._name} has no column {column}")
            if columns[column]:
                what = f"the generated column {column} of {self._name}"
                raise FileError(f"will not run {what}; {remedy}")

    def _rows(self, table: str, second: str) -> Iterator[tuple[str, str, float]]:
        cells = f"ifnull(CAST(word AS text), ''), ifnull(CAST([{second}] AS text), ''), occurences"
        rows = self._database.execute(f"SELECT {cells} FROM {table} NOT INDEXED")
        # A column's default, or a page that is used twice, gives more than the file holds.
        room = bytes_in(self._database) * _CHARACTERS_PER_BYTE
        for number, (word, other, times) in enumerate(rows, 1):
            room -= len(word) + len(other) + (len(times) if isinstance(times, str) else 1)
            if room < 0:
                raise FileError(f"the table {table} of {self._name} is larger than its file")
            if isinstance(times, str) and times.isdecimal():
                times = float(times)
            if not isinstance(times, int | float) or times < 0 or not isfinite(times):
                shown = "NULL" if times is None else repr(times)
                raise FileError(f"{self._name}: row {number} of {table}: {shown} is not a count")
            if times:
                yield word, other, times


def write(updating: Updating) -> int:
    """Replace the rows of our two tables, and give their fingerprint."""
    name, ops = updating.name, updating.ops
    contexts = [each for each in updating.contexts if each.count(RIGHT)]
    if not contexts or (ops is not None and RIGHT not in ops):
        raise FileError(
            f"an SQLite file holds word counts, and there are no {RIGHT} rules to save; "
            "load-text makes them"
        )
    export = _Export(contexts[0], {x for x in contexts[0].changed_since(0) if not ops or x in ops})
    try:
        with writing_to(updating.path) as database:
            _empty_tables(database, updating)
            database.executemany(_insertion("wordrelation"), export.pairs())
            database.executemany(_insertion("wordcount"), export.occurrences())
            fingerprint = _fingerprint(database)
    except sqlite3.Error as failure:
        raise FileError(f"cannot save in {name}, which is left as it was: {failure}") from None
    others = [each for each in updating.contexts if each is not contexts[0] and each.rule_count()]
    reason = "an SQLite file holds only word counts"
    note_omissions(updating.output, reason, export.omissions(), others)
    return fingerprint


def _empty_tables(database: sqlite3.Connection, updating: Updating) -> None:
    """They are not dropped, so that indexes on them stay."""
    found = [table for table in _TABLES if kind_of(database, table)]
    for table, columns in _TABLES.items():
        if table not in found:
            database.execute(f"CREATE TABLE {table}({', '.join(map(' '.join, columns.items()))})")
        elif cause := _objection(database, table):
            raise FileError(
                f"will not save in {updating.name}: {cause}; drop that, or save under another name"
            )
    written = updating.fingerprint
    if found and written is not None and written != _fingerprint(database):
        raise FileError(
            f"will not save in {updating.name}: its word counts have changed since this run wrote "
            f"them; drop its tables {' and '.join(found)} first, or save under another name"
        )
    for table in found:
        database.execute(f"DELETE FROM {table}")


def _objection(database: sqlite3.Connection, table: str) -> str | None:
    if (kind := kind_of(database, table)) != "table":
        return f"the {kind} {table} has the name of one of our tables"
    if columns_of(database, table) != dict.fromkeys(_TABLES[table], False):
        return f"it has a table {table} whose columns are not just {', '.join(_TABLES[table])}"
    for trigger in triggers_on(database, table):
        return f"its trigger {trigger} on {table} could change other tables, or never end"
    return None


def _insertion(table: str) -> str:
    columns, marks = ", ".join(_TABLES[table]), ", ".join("?" * len(_TABLES[table]))
    # A table's own conflict clause could drop rows in silence.
    return f"INSERT OR ABORT INTO {table}({columns}) VALUES ({marks})"


def _fingerprint(database: sqlite3.Connection) -> int:
    """Of the rows, in any order. It holds only within this run."""
    return sum(sum(map(hash, database.execute(f"SELECT * FROM {table}"))) for table in _TABLES)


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
