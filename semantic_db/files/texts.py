"""Counting the words of a text file or a folder of them, and learning the counts as rules."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count, islice
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from semantic_db import progress
from semantic_db.errors import EvaluationError, FileError
from semantic_db.files.formats import is_knowledge_file
from semantic_db.files.streams import (
    ENCODING_ADVICE,
    STANDARD,
    compression_of,
    decode_pieces,
    explained,
    files_in,
    opened,
    size_of,
)
from semantic_db.files.workspace import Workspace
from semantic_db.kernels.arrays import Floats, gather
from semantic_db.kernels.rows import Rows
from semantic_db.kernels.word_pairs import END, PairCounter, SentenceTooLong, mirrored
from semantic_db.limits import MAX_SENTENCE_WORDS
from semantic_db.results.public import checked_label
from semantic_db.store.context import Context
from semantic_db.text.messages import clipped
from semantic_db.values.labels import is_pattern
from semantic_db.values.numbers import read_number
from semantic_db.values.words import LEFT, OCCURRENCES, RIGHT, WINDOW, Tokenizer, tokens

Window = int | Literal["sentence"]

_PIECE_BYTES = 1 << 19
_SENTENCES_AT_ONCE = 10_000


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

    def add(self, stretches: Iterable[list[str]]) -> None:
        """Count the words of one whole text, with an empty string where a sentence ends."""
        for found in stretches:
            numbers = np.fromiter(map(self._numbers.__getitem__, found), np.int32, len(found))
            self._pairs.add(numbers)
            if len(self._occurrences) < len(self._numbers):
                self._occurrences = np.pad(self._occurrences, (0, len(self._numbers)))
            np.add.at(self._occurrences, numbers[numbers != END], 1.0)

    def counts(self) -> WordCounts:
        words = list(self._numbers)[1:]
        return WordCounts(words, self._occurrences[: len(words)], self._pairs.following(len(words)))


def load_text(
    files: Workspace,
    name: str,
    window: Window = WINDOW,
    encoding: str | None = None,
    tokenizer: Tokenizer | None = None,
) -> None:
    """Add a text's counts to the current context. After an error nothing has been learned."""
    with files.machine.knowledge.transaction(), progress.task(f"counting the words of {name}"):
        counts = _count(files, name, window, encoding or files.encoding, tokenizer)
        learn_counts(files.machine.context, counts, adding=True)


def load_sentences(context: Context, sentences: Iterable[Iterable[str]], window: Window) -> None:
    if not isinstance(sentences, Iterable):
        raise EvaluationError(f"expected a file's name or a list of sentences, not {sentences!r}")
    counter, remaining = TextCounter(window), map(_checked_words, sentences)
    with _naming("the text"):
        blocks = iter(lambda: list(islice(remaining, _SENTENCES_AT_ONCE)), [])
        counter.add([word for words in block for word in (*words, "")] for block in blocks)
    if not (counts := counter.counts()).words:
        raise EvaluationError("the sentences have no words")
    learn_counts(context, counts, adding=True)


def _checked_words(words: Iterable[str]) -> list[str]:
    """A program's own words. One such as `*` is left out, as its rule would answer for all."""
    if isinstance(words, str) or not isinstance(words, Iterable):
        raise EvaluationError(f"a sentence must be a list of words, not {clipped(repr(words))}")
    return [word for word in words if checked_label(word, "a word") and not is_pattern(word)]


@contextmanager
def _naming(text: str) -> Iterator[None]:
    try:
        yield
    except SentenceTooLong:
        raise FileError(
            f"{text} has a sentence of more than {MAX_SENTENCE_WORDS:,} words, too long "
            f"to pair each word with all the others; use a small window, such as {WINDOW}"
        ) from None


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


def _count(
    files: Workspace, name: str, window: Window, encoding: str, tokenizer: Tokenizer | None
) -> WordCounts:
    path = files.path_of(name)
    if holds_counts(path):
        raise FileError(f"{name} is a knowledge file, not a text; read it with load")
    counter = TextCounter(window)
    split = tokenizer and (lambda sentence: _checked_words(tokenizer(sentence)))
    with explained(f"cannot read {name}"):
        found = [x for x in files_in(path) if not holds_counts(x)] if path.is_dir() else [path]
        texts = {name if x == path else str(Path(name, x.relative_to(path))): x for x in found}
        size = sum(each.stat().st_size for each in texts.values() if each != STANDARD)
    with progress.task(f"counting the words of {name}", size) as task:
        for shown, each in texts.items():
            files.protect(each, "it is a text whose words this run counted")
            with _naming(shown):
                counter.add(tokens(_pieces(each, shown, encoding, task), split))
    counts = counter.counts()
    if not counts.words:
        raise FileError(
            f"{name} has no words" if task.done else f"{name} is empty: it has no words"
        )
    return counts


def _pieces(path: Path, name: str, encoding: str, task: progress.Task) -> Iterator[str]:
    with opened(name, path) as file:
        if compression_of(path):
            task.total = (task.total or 0) + size_of(file) - path.stat().st_size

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
        rows = Rows(offsets, gather(ids, rows.ids), rows.stored)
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
