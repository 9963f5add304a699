"""Columns of a table, as spans: splitting text into them, joining and changing them."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from semantic_db.kernels.arrays import (
    Bools,
    Bytes,
    Ints,
    blocks,
    for_each,
    in_parallel,
    run_starts,
    stable_sort,
)
from semantic_db.kernels.labels import LabelTable
from semantic_db.kernels.spans import Spans, windows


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
    doubted = (~differs & (texts.starts[1:] != texts.starts[:-1])).nonzero()[0]
    if len(doubted) < len(texts) / 4:
        differs[doubted] = ~texts[doubted].equal(texts[doubted + 1])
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


def is_utf8_text(text: Bytes) -> bool:
    """Only the bytes beyond ASCII are decoded, each run with the byte after it."""

    def beyond_ascii(block: slice) -> bytes:
        is_high = text[block] > 127
        is_kept = np.append(block.start > 0 and text[block.start - 1] > 127, is_high[:-1])
        return text[block][is_kept | is_high].tobytes()

    try:
        b"".join(in_parallel(beyond_ascii, blocks(len(text), 1 << 20))).decode()
    except UnicodeDecodeError:
        return False
    return True


def mapped(texts: Spans, change: Callable[[str], str]) -> Spans:
    """Each text changed, with one call for each distinct one."""
    table = LabelTable()
    ids = table.intern(texts)
    return Spans.of(map(change, table.spans().texts()))[ids]


def split_plain(text: Bytes, lines: slice, delimiter: str) -> list[Spans] | None:
    """The columns of these whole lines, or None unless cutting at delimiters is all they need.

    That takes the same number of cells in every line, no quotes, and no cell to trim or unguard.
    """
    part = text[lines]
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
    kind = np.int32 if len(text) < 1 << 30 else np.int64
    return [
        Spans(text, starts[place::width].astype(kind), lengths[place::width].astype(kind))
        for place in range(width)
    ]
