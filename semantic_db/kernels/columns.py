"""Columns of a table, as spans: splitting text into them, joining them and reading numbers."""

import re
from collections.abc import Callable, Sequence
from itertools import chain, pairwise

import numpy as np

from semantic_db.kernels.arrays import (
    Bools,
    Bytes,
    Floats,
    Ints,
    blocks,
    for_each,
    in_parallel,
    offsets_of,
    ranges,
    run_starts,
    stable_sort,
)
from semantic_db.kernels.labels import LabelTable, Spans, windows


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
    is_start = np.ones(len(texts), np.bool_)

    def compare(block: slice) -> None:
        is_start[block.start + 1 : block.stop + 1] = _differ(texts[block.start : block.stop + 1])

    for_each(compare, blocks(len(texts) - 1))
    return is_start.nonzero()[0]


def _differ(texts: Spans) -> Bools:
    """Whether each text but the first differs from the one before it."""
    differs: Bools = texts.lengths[1:] != texts.lengths[:-1]
    # In a column read from a dictionary, most equal texts are the very same bytes.
    unsure = (~differs & (texts.starts[1:] != texts.starts[:-1])).nonzero()[0]
    if len(unsure) < len(texts) / 4:
        differs[unsure] = ~texts[unsure].equal(texts[unsure + 1])
        return differs
    lengths, order = stable_sort(texts.lengths)
    for start, end in pairwise([*run_starts(lengths).tolist(), len(order)]):
        if length := int(lengths[start]):
            # Texts of one length, end to end. Only neighbours in the column matter, and those are
            # neighbours here too.
            own = order[start:end]
            text = windows(texts.buffer, length)[texts.starts.take(own)].view(np.uint8)
            unequal = (text[length:] != text[:-length]).nonzero()[0] // length
            differs[own.take(unequal)] = True
    return differs


def check_utf8(text: Bytes) -> None:
    """Raise UnicodeDecodeError if it is not. Decoding blocks other threads, so only the bytes
    beyond ASCII are decoded, each run with the byte after it.
    """

    def beyond_ascii(block: slice) -> bytes:
        is_high = text[block] > 127
        is_kept = np.append(block.start > 0 and text[block.start - 1] > 127, is_high[:-1])
        return text[block][is_kept | is_high].tobytes()

    b"".join(in_parallel(beyond_ascii, blocks(len(text), 1 << 22))).decode()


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
    part = text[lines]
    if not delimiter.isascii() or (delimiter == " " and (part == ord("\t")).any()):
        return None
    is_mark = part == ord(delimiter)
    is_mark |= part == ord("\n")
    ends = is_mark.nonzero()[0]
    is_last = part.take(ends) == ord("\n")
    width = int(is_last.argmax()) + 1
    is_even = np.count_nonzero(is_last) * width == len(ends) and is_last[width - 1 :: width].all()
    if not is_even or (part == ord('"')).any():
        return None
    starts = np.concatenate(([0], ends[:-1] + 1))
    if returns := np.count_nonzero(part == ord("\r")):
        has_return = is_last & (part.take(ends - 1) == ord("\r"))
        if np.count_nonzero(has_return) != returns:
            return None
        ends -= has_return
    lengths, firsts = ends - starts, part.take(starts)
    is_odd = (firsts <= ord(" ")) | (firsts == ord("'")) | (part.take(ends - 1) <= ord(" "))
    if (is_odd & (lengths > 0)).any() or (delimiter == " " and not lengths.all()):
        return None
    starts += lines.start
    marked = starts[::width][(firsts[::width] == ord("#")) | (firsts[::width] == ord("%"))]
    if len(marked) and not {*b" #%"}.isdisjoint(text.take(marked + 1).tobytes()):
        return None
    kind = np.int32 if len(text) < 1 << 30 else np.int64
    return [
        Spans(text, starts[column::width].astype(kind), lengths[column::width].astype(kind))
        for column in range(width)
    ]


# Digits and a power of ten that both fit a double exactly give a correctly rounded quotient.
_EXACT_DIGITS = 15
_LONG_NUMBERS = re.compile(rb"(?:-?[0-9]{1,99}+(?:\.[0-9]*+)?+(?:e[+-]?[0-9]{1,2}+)?+\n)*+")


def read_decimals(texts: Spans) -> Floats:
    """Each text as a plain decimal number, or NaN where it must be read more carefully."""
    numbers = np.full(len(texts), np.nan)
    is_short = texts.lengths <= _EXACT_DIGITS
    if is_short.any():
        numbers[is_short] = _read_short_numbers(texts[is_short])
    if not is_short.all():
        long = texts[~is_short]
        offsets = offsets_of(long.lengths + 1)
        joined = np.full(offsets[-1], ord("\n"), np.uint8)
        long.copy_to(joined, offsets[:-1])
        if _LONG_NUMBERS.fullmatch(joined.data):
            numbers[~is_short] = list(map(float, joined.tobytes().split()))
    return numbers


def _read_short_numbers(texts: Spans) -> Floats:
    is_negative = texts.buffer.take(texts.starts) == ord("-")
    starts, lengths = texts.starts + is_negative, texts.lengths - is_negative
    digits, divisor = np.zeros(len(texts)), np.ones(len(texts))
    past_point = np.zeros(len(texts), np.bool_)
    is_valid = lengths > 0
    for index in range(int(lengths.max())):
        inside = lengths > index
        byte = texts.buffer.take(starts + index, mode="clip")
        digit = byte - np.uint8(ord("0"))
        is_digit = inside & (digit < 10)
        is_point = inside & (byte == ord(".")) & ~past_point & (index > 0)
        is_valid &= is_digit | is_point | ~inside
        digits = np.where(is_digit, digits * 10 + digit, digits)
        divisor = np.where(is_digit & past_point, divisor * 10, divisor)
        past_point |= is_point
    return np.where(is_valid, np.where(is_negative, -digits, digits) / divisor, np.nan)
