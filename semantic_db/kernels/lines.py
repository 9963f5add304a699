"""Writes rows as the lines of a `.sw` file, by copying pieces to computed places."""

from dataclasses import dataclass

import numpy as np

from semantic_db.kernels.arrays import Bytes, Ints, blocks, in_parallel, offsets_of, run_starts
from semantic_db.kernels.labels import LabelTable
from semantic_db.kernels.rows import Rows
from semantic_db.kernels.spans import Spans, windows
from semantic_db.values.labels import escape
from semantic_db.values.printing import saved_coefficient

_JOINT, _ARROW, _END = b"> + |", b"> => |", b">\n"


@dataclass(frozen=True)
class Lines:
    """Line i is its head, its subject, an arrow and row i. With no kets it is just the head."""

    heads: Spans
    subjects: Ints
    rows: Rows


def spellings(labels: LabelTable) -> Spans:
    """Every label as it is written in a ket."""
    spans = labels.spans()
    text = labels.buffer[: labels.offsets[-1]]

    def find_reserved(block: slice) -> Ints:
        part = text[block]
        is_reserved = (part == ord("|")) | ((part | 2) == ord(">")) | (part <= ord("\r"))
        return np.flatnonzero(is_reserved) + int(block.start)

    found = in_parallel(find_reserved, blocks(len(text), 1 << 20))
    suspects = [labels.offsets.searchsorted(places, "right") - 1 for places in found]
    suspects.append((labels.buffer.take(spans.starts) == ord("_")).nonzero()[0])
    ids = np.sort(np.concatenate(suspects))
    ids = ids[run_starts(ids)]
    if not len(ids):
        return spans
    escaped = Spans.of(map(escape, labels.texts(ids)))
    starts, lengths = spans.starts.copy(), spans.lengths
    starts[ids], lengths[ids] = escaped.starts + len(text), escaped.lengths
    return Spans(np.concatenate((text, escaped.buffer)), starts, lengths)


def write_lines(lines: Lines, spelled: Spans) -> Bytes:
    rows = lines.rows
    labels = spelled[rows.ids.astype(np.intp)]
    weighted, numbers = _numbers(rows)
    filled = (rows.lengths() > 0).nonzero()[0]
    firsts, lasts = rows.offsets[filled], rows.offsets[filled + 1] - 1
    subjects = spelled[lines.subjects[filled].astype(np.intp)]

    # Count with every ket the text before it, and with a row's first ket all of the line's frame.
    sizes = labels.lengths + len(_JOINT)
    sizes[weighted] += numbers.lengths
    sizes[firsts] += subjects.lengths + (len(_ARROW) - len(_JOINT) + len(_END))
    ket_ends = offsets_of(sizes)
    head_ends = offsets_of(lines.heads.lengths)
    line_starts = ket_ends[rows.offsets] + head_ends
    label_ends = ket_ends[1:] + (head_ends[1:] - len(_END)).repeat(rows.lengths())
    label_starts = label_ends - labels.lengths
    subject_starts = (line_starts[:-1] + lines.heads.lengths)[filled]

    text = np.empty(line_starts[-1] + 1, np.uint8)
    if len(filled):
        # Labels go first, since they may spill over the marks that follow them.
        subjects.copy_to(text, subject_starts, spill=7)
        labels.copy_to(text, label_starts, spill=3)
        # A row's last ket has no joint, so that one goes where the arrow will cover it.
        joint_starts = label_ends.copy()
        joint_starts[lasts] = subject_starts + subjects.lengths
        _fill(text, joint_starts, _JOINT)
        _fill(text, joint_starts[lasts], _ARROW)
        _fill(text, label_ends[lasts], _END)
        numbers.copy_to(text, label_starts[weighted] - 1 - numbers.lengths)
        text[label_starts[weighted] - 1] = ord("|")
    lines.heads.copy_to(text, line_starts[:-1])
    return text[:-1]


def _fill(text: Bytes, starts: Ints, piece: bytes) -> None:
    windows(text, len(piece))[starts] = np.void(piece)


def _numbers(rows: Rows) -> tuple[Ints, Spans]:
    """The kets whose coefficient is written, and its text. Each distinct one is formatted once."""
    coefficients = np.zeros(0) if rows.coefficients is None else rows.coefficients
    weighted = (coefficients != 1).nonzero()[0]
    # Told apart by their bits, so that 0 and -0 each keep their spelling.
    bits = coefficients[weighted].view(np.int64)
    distinct = np.sort(bits)
    distinct = distinct[run_starts(distinct)]
    texts = Spans.of(map(saved_coefficient, distinct.view(np.float64).tolist()))
    return weighted, texts[distinct.searchsorted(bits)]
