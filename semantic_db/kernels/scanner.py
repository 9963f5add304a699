"""Finds the literal rules in a large `.sw` file without looping over its lines.

Kets and line ends are found by array comparison. The text between them, a *gap*, has few distinct
values (` + `, ` => 2`, an operator's name), so each is read once, by the same patterns as in
`syntax.literal`. A line that is not plainly literal is left for the grammar.
"""

import re
from dataclasses import dataclass
from enum import IntFlag
from functools import lru_cache
from itertools import pairwise

import numpy as np

from semantic_db.kernels.arrays import Bools, Bytes, Floats, Ints, in_parallel
from semantic_db.kernels.decimals import read_decimals
from semantic_db.kernels.labels import LabelTable
from semantic_db.kernels.spans import SLACK, Spans
from semantic_db.syntax import literal
from semantic_db.syntax.lines import does_nothing
from semantic_db.values.labels import ESCAPE

CHUNK_BYTES = 1 << 20

_BAR, _CLOSE, _LINE_FEED = b"|>\n"
_ESCAPE = re.compile(ESCAPE.pattern.encode())
_LINE_END = re.compile(b"\n")
_SKIPPED_OPERATOR = "supported-ops"


class _Role(IntFlag):
    """The places in a line where a gap may stand."""

    HEAD = 1
    ARROW = 2
    JOINT = 4
    END = 8
    WHOLE_LINE = 16
    # Not places, but what else a gap can say:
    ADDS = 32
    SKIPS = 64


@dataclass
class Scan:
    """Lines are numbered from 0. Each literal rule is a run of kets, its subject first."""

    line_starts: Ints
    other_lines: Ints
    rule_lines: Ints
    operators: list[str]
    operator_numbers: Ints
    adds: Bools
    ket_counts: Ints
    labels: Spans
    coefficients: Floats | None


def scan(buffer: Bytes, start: int) -> Scan:
    """Scan from `start`. The text must end with a line feed, and SLACK bytes must follow that."""
    end = len(buffer) - SLACK
    cuts = [start]
    while cuts[-1] < end:
        line_end = _LINE_END.search(buffer.data, min(cuts[-1] + CHUNK_BYTES, end - 1))
        cuts.append(line_end.end() if line_end else end)
    parts = list(in_parallel(lambda chunk: _scan_chunk(buffer, *chunk), pairwise(cuts)))

    numbers: dict[str, int] = {}
    first_line = 0
    for part in parts:
        renumber = [numbers.setdefault(op, len(numbers)) for op in part.operators]
        part.operator_numbers = np.array(renumber, np.int32)[part.operator_numbers]
        part.other_lines += first_line
        part.rule_lines += first_line
        first_line += len(part.line_starts)
    coefficients = None
    if any(part.coefficients is not None for part in parts):
        coefficients = np.concatenate([_weights(part) for part in parts])
    return Scan(
        np.concatenate([*(part.line_starts for part in parts), [end]]),
        np.concatenate([part.other_lines for part in parts]),
        np.concatenate([part.rule_lines for part in parts]),
        list(numbers),
        np.concatenate([part.operator_numbers for part in parts]),
        np.concatenate([part.adds for part in parts]),
        np.concatenate([part.ket_counts for part in parts]),
        Spans(
            buffer,
            np.concatenate([part.labels.starts for part in parts]),
            np.concatenate([part.labels.lengths for part in parts]),
        ),
        coefficients,
    )


def _weights(part: Scan) -> Floats:
    return np.ones(len(part.labels)) if part.coefficients is None else part.coefficients


def _scan_chunk(whole: Bytes, start: int, end: int) -> Scan:
    text, buffer = whole[start:end], whole[start : end + SLACK]
    str(text.data, "utf-8")  # raises if it is not UTF-8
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
    return Scan(
        gap_starts[firsts] + start,
        is_other.nonzero()[0],
        is_rule.nonzero()[0],
        operators,
        names[heads],
        roles[heads + 1] & np.uint8(_Role.ADDS) != 0,
        ket_counts[is_rule],
        Spans(whole, labels.starts[kept] + start, labels.lengths[kept].astype(np.int32)),
        None if coefficients is None else coefficients[kept],
    )


def _find_tokens(text: Bytes) -> tuple[Ints, Ints]:
    """Where each ket or line end opens and closes. A line end does both in one place."""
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

    rest = unread.nonzero()[0]
    distinct = LabelTable()
    which = distinct.intern(gaps[rest])
    meanings = [_read_gap(gap) for gap in distinct.spans().texts()]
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
