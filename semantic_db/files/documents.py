"""Documents as facts: how often each has a word. A folder holds one in each file."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

import numpy as np

from semantic_db import progress
from semantic_db.errors import FileError
from semantic_db.files.facts import Facts, Merge
from semantic_db.files.formats import DUMP, FORMATS, Reading, extension_of, is_knowledge_file
from semantic_db.files.streams import files_in, is_utf8, opened
from semantic_db.kernels.arrays import blocks
from semantic_db.kernels.labels import Spans
from semantic_db.text.messages import counted, listed
from semantic_db.text.terminal import on_one_line
from semantic_db.values.labels import is_pattern
from semantic_db.values.words import DOCUMENT_LENGTH, DOCUMENT_WORDS, word_counts

_FILES_AT_ONCE = 256
# A binary file shows itself within so many bytes.
_SNIFFED_BYTES = 1 << 16


class Documents:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        # Rows of one name are one document.
        self._lengths: Counter[str] = Counter()

    def add(self, names: Spans, counts: Sequence[Counter[str]]) -> None:
        sizes = np.fromiter(map(len, counts), np.int64, len(counts))
        times = np.fromiter(chain.from_iterable(map(Counter.values, counts)), np.float64)
        subjects, words = names[np.arange(len(names)).repeat(sizes)], chain.from_iterable(counts)
        self._facts.add_columns(subjects, DOCUMENT_WORDS, Spans.of(words), times)
        for name, own in zip(names.texts(), counts, strict=True):
            self._lengths[name] += own.total()

    def finish(self) -> None:
        lengths = list(map(str, self._lengths.values()))
        self._facts.add_columns(list(self._lengths), DOCUMENT_LENGTH, lengths)

    def notes(self) -> Iterator[str]:
        if empty := [name for name, length in self._lengths.items() if not length]:
            yield f"{counted(len(empty), 'document')} with no words: {listed(empty)}"


def read(reading: Reading) -> None:
    """A document's name is its path within the folder."""
    found = (path for path in files_in(reading.path) if not is_knowledge_file(path))
    paths = {path.relative_to(reading.path).as_posix(): path for path in found}
    names, facts, left_out = list(paths), Facts(), list[str]()
    documents, encoding = Documents(facts), reading.options.encoding
    with progress.task(f"reading the documents in {reading.name}", len(names)) as task:
        for block in blocks(len(names), _FILES_AT_ONCE):
            texts = {x: _text(reading, x, paths[x]) for x in names[block]}
            counts = {name: word_counts(text) for name, text in texts.items() if text is not None}
            left_out += [name for name in texts if name not in counts]
            documents.add(Spans.of(counts), list(counts.values()))
            task.advance(len(texts))
    documents.finish()
    notes = [counted(len(names) - len(left_out), "document"), *documents.notes()]
    if left_out:
        notes.append(f"left out what is no text in {encoding}: {listed(left_out)}")
    if DOCUMENT_WORDS not in facts.operators:
        cause = "; ".join(["it is a folder with no text files that have words", *notes[1:]])
        raise FileError(f"cannot read {reading.name}: {cause}")
    facts.load(reading, Merge.ADD)
    reading.machine.output.note(on_one_line(f"{reading.name}: {'; '.join(notes)}"))


def _text(reading: Reading, name: str, path: Path) -> str | None:
    if extension_of(path) in FORMATS.keys() - {DUMP} or is_pattern(name):
        return None
    shown, encoding = str(Path(reading.name, name)), reading.options.encoding
    has_nuls = not is_utf8(encoding) and b"\0" in "a".encode(encoding)
    with opened(shown, path) as file:
        start = file.read(_SNIFFED_BYTES)
        if start.startswith(b"%PDF-") or (b"\0" in start and not has_nuls):
            return None
        data = start + file.read()
    # One file in another encoding must not keep the others from being read.
    with suppress(UnicodeError):
        return data.decode(encoding).removeprefix("\ufeff")
    return None
