"""Columns of a table, as spans: splitting text into them, joining them and reading numbers."""

import re
from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np

from semantic_db.kernels.arrays import (
    Bytes,
    Floats,
    Ints,
    blocks,
    for_each,
    in_parallel,
    offsets_of,
    ranges,
)
from semantic_db.kernels.labels import LabelTable, Spans
from semantic_db.kernels.native import core

_CHECKED_BYTES = 1 << 22


def joined(parts: Sequence[Spans]) -> Spans:
    """The texts of all the parts in order. A buffer that they all share is not copied."""
    if len(parts) == 1:
        return parts[0]
    lengths = np.concatenate([part.lengths for part in parts])
    buffers = {id(part.buffer): part.buffer for part in parts}
    if len(buffers) == 1:
        return Spans(parts[0].buffer, np.concatenate([part.starts for part in parts]), lengths)
    shifts = dict(zip(buffers, np.cumsum([0, *map(len, buffers.values())]), strict=False))
    starts = np.concatenate([part.starts + shifts[id(part.buffer)] for part in parts])
    whole = np.empty(sum(map(len, buffers.values())), np.uint8)

    def copy(key: int) -> None:
        whole[shifts[key] :][: len(buffers[key])] = buffers[key]

    for_each(copy, buffers)
    return Spans(whole, starts, lengths)


def changes(texts: Spans) -> Ints:
    """Where each run of equal neighbours starts."""
    firsts = np.empty(len(texts), np.int64)
    count = core.text_runs(texts.buffer, texts.starts, texts.lengths, len(texts), firsts)
    return firsts[:count].copy()


def is_well_formed(text: Bytes) -> bool:
    """Whether it is UTF-8."""

    def is_sound(block: slice) -> bool:
        # A character that a cut would split goes to the later block.
        start, end = (_character_start(text, at) for at in (block.start, block.stop))
        return bool(core.is_utf8(text[start:], end - start))

    return all(in_parallel(is_sound, blocks(len(text), _CHECKED_BYTES)))


def _character_start(text: Bytes, at: int) -> int:
    earliest = max(at - 3, 0)
    while earliest < at < len(text) and text.item(at) & 0xC0 == 0x80:
        at -= 1
    return at


def distinct_texts(texts: Spans) -> tuple[list[str], Ints]:
    """The distinct texts, and the index of each text among them."""
    table = LabelTable()
    codes = table.intern(texts)
    return table.spans().texts(), codes


def mapped(texts: Spans, change: Callable[[str], str]) -> Spans:
    """Each text changed, with one call for each distinct one."""
    distinct, codes = distinct_texts(texts)
    return Spans.of(map(change, distinct))[codes]


def split_cells(cells: Spans, separator: str | None) -> tuple[Spans, Ints]:
    """The items that are not empty, and the cell of each. With no separator a cell is one item."""
    if separator is None or not len(cells):
        filled = cells.lengths.nonzero()[0]
        return cells[filled], filled
    distinct, codes = distinct_texts(cells)
    lists = [list(filter(None, map(str.strip, text.split(separator)))) for text in distinct]
    counts = np.fromiter(map(len, lists), np.int64, len(lists))
    items = Spans.of(chain.from_iterable(lists))[ranges(offsets_of(counts)[codes], counts[codes])]
    return items, np.arange(len(cells)).repeat(counts[codes])


def line_blocks(text: memoryview, start: int, size: int) -> list[slice]:
    """Runs of whole lines from `start` on, each just over `size` bytes but for the last."""
    cuts = [start]
    while cuts[-1] < len(text):
        found = re.compile(b"\n").search(text, cuts[-1] + size)
        cuts.append(found.end() if found else len(text))
    return list(map(slice, cuts, cuts[1:]))


def split_plain(text: Bytes, lines: slice, delimiter: str) -> list[Spans] | None:
    """The columns of these whole lines, or None unless cutting at delimiters is all they need.

    That takes the same number of cells in every line, no quotes, no cell to trim or unguard, and
    no line that may be a comment.
    """
    if not delimiter.isascii():
        return None
    part = text[lines]
    rows, delimiters = (core.count_byte(part, len(part), ord(x)) for x in ("\n", delimiter))
    if not rows or delimiters % rows:
        return None
    width = delimiters // rows + 1
    starts, lengths = np.empty((2, width, rows), np.int64)
    if not core.split_lines(part, len(part), ord(delimiter), rows, width, starts, lengths):
        return None
    starts += lines.start
    return [Spans(text, *column) for column in zip(starts, lengths, strict=True)]


def read_decimals(texts: Spans) -> Floats:
    """Each text as a plain decimal number, or NaN where it must be read more carefully."""
    numbers = np.empty(len(texts))
    for block in blocks(len(texts)):
        own = texts[block]
        core.read_decimals(own.buffer, own.starts, own.lengths, len(own), numbers[block])
    return numbers
