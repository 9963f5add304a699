"""Counting the words of a text file or a folder of them, and learning the counts as rules."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from semantic_db import progress
from semantic_db.errors import EvaluationError, FileError
from semantic_db.files.formats import is_knowledge_file
from semantic_db.files.streams import ENCODING_ADVICE, decode_pieces, explained
from semantic_db.files.workspace import Workspace
from semantic_db.kernels.arrays import Floats, gather
from semantic_db.kernels.rows import Rows
from semantic_db.kernels.word_pairs import END, PairCounter, SentenceTooLong, mirrored
from semantic_db.limits import MAX_SENTENCE_WORDS
from semantic_db.store.context import Context
from semantic_db.values.numbers import read_number
from semantic_db.values.words import LEFT, OCCURRENCES, RIGHT, WINDOW, tokens

Window = int | Literal["sentence"]

_PIECE_BYTES = 1 << 19


class WordCounts(NamedTuple):
    """A word's number is its position in `words`. An occurrence count of 0 means "not known"."""

    words: list[str]
    occurrences: Floats
    following: Rows


class TextCounter:
    def __init__(self, window: Window) -> None:
        window = _checked(window)
        reach = MAX_SENTENCE_WORDS if window == "sentence" else window
        self._pairs = PairCounter(reach, MAX_SENTENCE_WORDS)
        self._numbers: defaultdict[str, int] = defaultdict(count().__next__, {"": END})
        self._occurrences = np.zeros(0)

    def add(self, pieces: Iterable[str]) -> None:
        """Count one whole text, which may be cut into pieces anywhere."""
        for found in tokens(pieces):
            numbers = np.fromiter(map(self._numbers.__getitem__, found), np.int32, len(found))
            self._pairs.add(numbers)
            if len(self._occurrences) < len(self._numbers):
                self._occurrences = np.pad(self._occurrences, (0, len(self._numbers)))
            np.add.at(self._occurrences, numbers[numbers != END], 1.0)

    def counts(self) -> WordCounts:
        words = list(self._numbers)[1:]
        return WordCounts(words, self._occurrences[: len(words)], self._pairs.following(len(words)))


def load_text(
    files: Workspace, name: str, window: Window = WINDOW, encoding: str = "utf-8"
) -> None:
    """Add a text's counts to the current context. After an error nothing has been learned."""
    with files.machine.knowledge.transaction(), progress.task(f"counting the words of {name}"):
        counts = _count(files, name, window, encoding)
        learn_counts(files.machine.context, counts, adding=True)


def read_window(text: str) -> Window:
    text = text.strip().lower()
    number = read_number(text)
    return _checked(text if number is None else number)


def _checked(window: object) -> Window:
    if window == "sentence":
        return "sentence"
    if isinstance(window, int) and window >= 1:
        return window
    raise EvaluationError(f"the window must be a whole number from 1, or sentence, not '{window}'")


def holds_counts(path: Path) -> bool:
    return is_knowledge_file(path) and not path.is_dir()


def _count(files: Workspace, name: str, window: Window, encoding: str) -> WordCounts:
    path = files.path_of(name)
    if holds_counts(path):
        raise FileError(f"{name} is a knowledge file, not a text; read it with load")
    counter = TextCounter(window)
    with explained(f"cannot read {name}"):
        texts = _texts_in(path, name) if path.is_dir() else {name: path}
        size = sum(each.stat().st_size for each in texts.values())
    with progress.task(f"counting the words of {name}", size) as task:
        for shown, each in texts.items():
            files.protect_prose(each)
            try:
                counter.add(_pieces(each, shown, encoding, task))
            except SentenceTooLong:
                raise FileError(
                    f"{shown} has a sentence of more than {MAX_SENTENCE_WORDS:,} words, too long "
                    f"to pair each word with all the others; use a small window, such as {WINDOW}"
                ) from None
    counts = counter.counts()
    if not counts.words:
        raise FileError(
            f"{name} has no words" if task.done else f"{name} is empty: it has no words"
        )
    return counts


def _texts_in(folder: Path, name: str) -> dict[str, Path]:
    """Every file at any depth, by its name for messages; but not hidden ones or saved counts."""
    texts = {}
    for path in sorted(folder.iterdir()):
        if not path.name.startswith(".") and not holds_counts(path):
            shown = str(Path(name, path.name))
            if path.is_file():
                texts[shown] = path
            elif path.is_dir() and not path.is_symlink():
                texts |= _texts_in(path, shown)
    return texts


def _pieces(path: Path, name: str, encoding: str, task: progress.Task) -> Iterator[str]:
    with explained(f"cannot read {name}"), path.open("rb") as file:

        def read() -> bytes:
            task.advance(len(data := file.read(_PIECE_BYTES)))
            return data

        for text in decode_pieces(name, iter(read, b""), encoding):
            if "\0" in text:
                raise FileError(
                    f"{name} holds NUL bytes: it is binary or UTF-16; {ENCODING_ADVICE}"
                )
            yield text


def learn_counts(context: Context, counts: WordCounts, adding: bool) -> None:
    """Learn the counts as `+=>` would if `adding`, or else as `=>` would."""
    if adding:
        _check_addable(context, counts.words)
    ids = context.labels.intern_texts(counts.words)
    themselves = Rows.of_single_kets(np.arange(len(ids)), counts.occurrences)

    def learn(op: str, rows: Rows) -> None:
        # Leaving out the empty rows here spares a copy of the others.
        filled = rows.filled()
        offsets = np.append(rows.offsets[:-1][filled], rows.offsets[-1])
        rows = Rows(offsets, gather(ids, rows.ids), rows.coefficients)
        (context.add_rows if adding else context.put_rows)(op, ids[filled], rows)

    with context.batch(ids, [], 0):
        learn(LEFT, mirrored(counts.following))
        learn(RIGHT, counts.following)
        learn(OCCURRENCES, themselves.keeping(counts.occurrences > 0))


def _check_addable(context: Context, words: list[str]) -> None:
    for op in (LEFT, RIGHT, OCCURRENCES):
        others = {entry.label for entry in context.irregular(op)}
        if blocked := others.intersection(words):
            raise EvaluationError(
                f"cannot add counts to {op} |{min(blocked)}>: it is a stored rule or a sequence"
            )
