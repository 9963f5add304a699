"""Reading and writing the literal rules of a large `.sw` file without looping over its lines.

Kets and line ends are found by array comparison. The text between them, a *gap*, has few distinct
values (` + `, ` => 2`, an operator's name), so each is read once, by the same patterns as in
`syntax.literal`. A line that is not plainly literal is left for the grammar. Lines are written by
copying pieces to computed positions.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntFlag
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from semantic_db.kernels.arrays import (
    Bools,
    Bytes,
    Floats,
    Ints,
    blocks,
    distinct_floats,
    in_parallel,
    offsets_of,
    run_starts,
)
from semantic_db.kernels.columns import check_utf8, line_blocks, read_decimals
from semantic_db.kernels.labels import SLACK, LabelTable, Spans, windows
from semantic_db.kernels.rows import Rows
from semantic_db.syntax import literal
from semantic_db.syntax.lines import does_nothing
from semantic_db.values.labels import ESCAPE, escape
from semantic_db.values.printing import saved_coefficient

CHUNK_BYTES = 1 << 21

_BAR, _CLOSE, _LINE_FEED = b"|>\n"
_ESCAPE = re.compile(ESCAPE.pattern.encode())
_SKIPPED_OPERATOR = "supported-ops"


class _Role(IntFlag):
    """The positions in a line where a gap may stand."""

    HEAD = 1
    ARROW = 2
    JOINT = 4
    END = 8
    WHOLE_LINE = 16
    # Not positions, but what else a gap can say:
    ADDS = 32
    SKIPS = 64


class _Lines(NamedTuple):
    starts: Ints
    others: Ints
    rules: Ints
    operator_numbers: Ints
    adds: Bools
    ket_counts: Ints


class Scan(NamedTuple):
    """Lines are numbered from 0. Each literal rule is a run of kets, its subject first."""

    line_starts: Ints
    other_lines: Ints
    rule_lines: Ints
    operator_numbers: Ints
    adds: Bools
    ket_counts: Ints
    operators: list[str]
    labels: Spans
    coefficients: Floats | None


def scan(buffer: Bytes, start: int, advance: Callable[[int], None]) -> Scan:
    """Scan from `start`. The text must end with a line feed, and SLACK bytes must follow that."""
    end = len(buffer) - SLACK
    chunks = line_blocks(buffer.data[:end], start, CHUNK_BYTES)

    # The kets go straight into their final arrays, which are most of the memory that a load takes.
    most = sum(in_parallel(lambda chunk: int(np.count_nonzero(buffer[chunk] == _BAR)), chunks))
    starts: Ints = np.empty(most, "i4" if len(buffer) < 1 << 31 else "i8")
    lengths, coefficients = np.empty_like(starts), np.empty(most)
    parts: list[_Lines] = []
    numbers: dict[str, int] = {}
    line_count = ket_count = weighted_count = 0
    for lines, operators, labels, weights in in_parallel(partial(_scan_chunk, buffer), chunks):
        own = slice(ket_count, ket_count := ket_count + len(labels))
        starts[own], lengths[own] = labels.starts, labels.lengths
        if weights is not None or weighted_count:
            coefficients[weighted_count : own.start] = 1.0
            coefficients[own] = 1.0 if weights is None else weights
            weighted_count = ket_count
        renumber = np.array([numbers.setdefault(op, len(numbers)) for op in operators], np.int32)
        parts.append(
            lines._replace(
                others=lines.others + line_count,
                rules=lines.rules + line_count,
                operator_numbers=renumber[lines.operator_numbers],
            )
        )
        line_count += len(lines.starts)
        advance(chunks[len(parts) - 1].stop - chunks[len(parts) - 1].start)
    whole = _Lines(*map(np.concatenate, zip(*parts, strict=True)))
    return Scan(
        np.append(whole.starts, end),
        *whole[1:],
        list(numbers),
        Spans(buffer, starts[:ket_count], lengths[:ket_count]),
        coefficients[:ket_count] if weighted_count else None,
    )


def _scan_chunk(whole: Bytes, chunk: slice) -> tuple[_Lines, list[str], Spans, Floats | None]:
    text, buffer = whole[chunk], whole[chunk.start : chunk.stop + SLACK]
    check_utf8(text)
    # A token is a ket or a line end. Each has a gap before it.
    opens, closes = _find_tokens(text)
    gap_starts = np.concatenate(([0], closes[:-1] + 1))
    gaps = Spans(buffer, gap_starts, opens - gap_starts)
    labels = Spans(buffer, opens + 1, closes - opens - 1)
    lasts = (labels.lengths < 0).nonzero()[0]
    firsts = np.concatenate(([0], lasts[:-1] + 1))
    ket_counts = lasts - firsts
    roles, coefficients, names, operators = _read_gaps(gaps)

    wanted = np.full(len(gaps), _Role.JOINT, np.uint8)
    wanted[np.minimum(firsts + 1, lasts)] = _Role.ARROW
    wanted[firsts] = _Role.HEAD
    wanted[lasts] = np.where(ket_counts, _Role.END, _Role.WHOLE_LINE)
    is_other = ket_counts == 1
    is_other[lasts.searchsorted(((roles & wanted) == 0).nonzero()[0])] = True
    is_other[lasts.searchsorted(_special_labels(labels, closes))] = True
    is_rule = ~is_other & (ket_counts > 1) & (roles[firsts] & np.uint8(_Role.SKIPS) == 0)
    if "" in operators:
        nameless = (is_rule & (names[firsts] == operators.index(""))).nonzero()[0]
        switches = nameless[labels[firsts[nameless]].start_with("context")]
        switches = switches[labels.lengths[firsts[switches]] == len("context")]
        is_rule[switches], is_other[switches] = False, True

    is_kept = is_rule.repeat(ket_counts + 1)
    is_kept[lasts] = False
    kept = is_kept.nonzero()[0]
    heads = firsts[is_rule]
    lines = _Lines(
        gap_starts[firsts] + chunk.start,
        is_other.nonzero()[0],
        is_rule.nonzero()[0],
        names[heads],
        roles[heads + 1] & np.uint8(_Role.ADDS) != 0,
        ket_counts[is_rule],
    )
    labels = Spans(whole, labels.starts[kept] + chunk.start, labels.lengths[kept])
    return lines, operators, labels, None if coefficients is None else coefficients[kept]


def _find_tokens(text: Bytes) -> tuple[Ints, Ints]:
    """Where each ket or line end opens and closes. A line end does both at one position."""
    is_mark = text == _BAR
    is_mark |= text == _CLOSE
    is_mark |= text == _LINE_FEED
    marks = is_mark.nonzero()[0]
    kinds = text.take(marks)
    is_ket = np.zeros(len(marks), np.bool_)
    np.logical_and(kinds[:-1] == _BAR, kinds[1:] == _CLOSE, out=is_ket[:-1])
    tokens = (is_ket | (kinds == _LINE_FEED)).nonzero()[0]
    return marks.take(tokens), marks.take(tokens + is_ket.take(tokens))


def _special_labels(labels: Spans, closes: Ints) -> Ints:
    """The kets that may not mean what they spell: empty ones, selves and those with escapes."""
    underscored = (labels.buffer.take(labels.starts) == ord("_")).nonzero()[0]
    suspects = labels[underscored]
    selves = underscored[suspects.start_with("_self") | suspects.start_with("__self")]
    escapes = []
    if (labels.buffer == ord("<")).any():
        escapes = [match.start() for match in _ESCAPE.finditer(labels.buffer[:-SLACK].data)]
    return np.concatenate(
        ((labels.lengths == 0).nonzero()[0], selves, closes.searchsorted(escapes))
    )


def _read_gaps(gaps: Spans) -> tuple[Bytes, Floats | None, Ints, list[str]]:
    """For each gap its roles, its coefficient and the number of the operator that it names."""
    words = np.ndarray((len(gaps.buffer) - 3,), "<u4", gaps.buffer, strides=(1,))[gaps.starts]
    is_plus = (words & 0xFFFFFF) == int.from_bytes(b" + ", "little")
    roles = np.full(len(gaps), _Role.JOINT, np.uint8)
    coefficients = np.ones(len(gaps))
    unread = ~is_plus
    weighted = (is_plus & (gaps.lengths > 3)).nonzero()[0]
    numbers = read_decimals(
        Spans(gaps.buffer, gaps.starts[weighted] + 3, gaps.lengths[weighted] - 3)
    )
    coefficients[weighted] = numbers
    unread[weighted[np.isnan(numbers)]] = True

    # Every line has an arrow and an empty gap, so those two are known by sight as well.
    rest = unread.nonzero()[0]
    is_arrow = (words[rest] == int.from_bytes(b" => ", "little")) & (gaps.lengths[rest] == 4)
    is_unusual = ~is_arrow & (gaps.lengths[rest] > 0)
    distinct, which = LabelTable(), is_arrow.astype(np.intp)
    which[is_unusual] = distinct.intern(gaps[rest[is_unusual]]) + 2
    meanings = [_read_gap(gap) for gap in ("", " => ", *distinct.spans().texts())]
    operators = list(dict.fromkeys(op for _, _, op in meanings if op is not None))
    numbering = {op: number for number, op in enumerate(operators)}
    names = np.zeros(len(gaps), np.int32)
    roles[rest] = np.array([role for role, _, _ in meanings], np.uint8)[which]
    coefficients[rest] = np.array([coefficient for _, coefficient, _ in meanings])[which]
    names[rest] = np.array([0 if op is None else numbering[op] for _, _, op in meanings])[which]
    return roles, (None if (coefficients == 1).all() else coefficients), names, operators


@lru_cache(maxsize=4096)
def _read_gap(gap: str) -> tuple[int, float, str | None]:
    if (arrow := literal.read_arrow(gap)) and arrow[0] != ".=>":
        return _Role.ARROW | (_Role.ADDS if arrow[0] == "+=>" else 0), arrow[1], None
    if (joint := literal.read_joint(gap)) and joint[0] == "+":
        return _Role.JOINT, joint[1], None
    op = literal.read_head(gap)
    fits = {
        _Role.HEAD: op is not None,
        _Role.SKIPS: op == _SKIPPED_OPERATOR,
        _Role.END: literal.is_line_end(gap),
        _Role.WHOLE_LINE: does_nothing(gap),
    }
    return sum(role for role, does in fits.items() if does), 1.0, op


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
    suspects = [labels.offsets.searchsorted(positions, "right") - 1 for positions in found]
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
    filled = rows.filled().nonzero()[0]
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
    distinct, which = distinct_floats(coefficients[weighted])
    return weighted, Spans.of(map(saved_coefficient, distinct.tolist()))[which]
