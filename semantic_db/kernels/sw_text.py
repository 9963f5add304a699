"""The literal rules of a large `.sw` file as arrays, and arrays as such rules.

A line that is not plainly literal is left for the grammar.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from semantic_db.kernels.arrays import (
    LONG_BLOCK,
    Bools,
    Bytes,
    Ints,
    blocks,
    distinct_floats,
    in_parallel,
    offsets_of,
    with_room,
)
from semantic_db.kernels.coefficients import Coefficients, compact, end_to_end, listed
from semantic_db.kernels.columns import changes
from semantic_db.kernels.labels import MOST_EXPECTED_BYTES, LabelTable, Spans
from semantic_db.kernels.native import core, struct
from semantic_db.kernels.rows import Rows
from semantic_db.syntax.literal import read_head
from semantic_db.values.labels import escape
from semantic_db.values.printing import saved_coefficient

_SKIPPED_OPERATOR = "supported-ops"
# In place of an operator's number, for a line that is left to the grammar or means nothing.
_OTHER, _SKIPPED = -1, -2
_BYTES_PER_KET = 8


class Scan(NamedTuple):
    """Lines are numbered from 0. Literal rule i has row i, which may repeat a label."""

    # Where each line starts, and then where the last ends.
    line_starts: Ints
    other_lines: Ints
    rule_lines: Ints
    operator_numbers: Ints
    adds: Bools
    subjects: Ints
    rows: Rows
    operators: list[str]
    labels: LabelTable


class _Block(NamedTuple):
    size: int
    line_starts: Ints
    other_lines: Ints
    rule_lines: Ints
    adds: Bools
    ket_counts: Ints
    # Neighbours with one head name it once.
    heads: Spans
    head_repeats: Ints
    subjects: Spans
    kets: Spans
    coefficients: Coefficients


def scan(texts: Iterable[Bytes], size: int) -> Scan:
    """Scan runs of whole lines, of about `size` bytes in all. UnicodeError if one is not UTF-8."""
    labels, heads = LabelTable(), LabelTable()
    labels.expect(size)
    # Room costs nothing until it is touched.
    ids = np.empty(min(size, MOST_EXPECTED_BYTES) // _BYTES_PER_KET, np.int32)
    nothing = np.zeros(0, np.int32)
    parts: list[tuple[Ints | Bools, ...]] = [(*[nothing] * 6, np.zeros(0, np.bool_))]
    weights: list[Coefficients] = []
    sizes = []
    offset = line = ket = 0
    # Other threads scan the next blocks while this one numbers the labels.
    for block in in_parallel(_scanned, texts, caller_is_busy=True):
        parts.append(
            (
                block.line_starts + offset,
                block.other_lines + line,
                block.rule_lines + line,
                heads.intern(block.heads).repeat(block.head_repeats),
                labels.intern(block.subjects),
                block.ket_counts.copy(),
                block.adds.copy(),
            )
        )
        ids = with_room(ids, ket, len(block.kets))
        labels.intern(block.kets, ids[ket:])
        weights.append(block.coefficients)
        sizes.append(len(block.kets))
        offset, line = offset + block.size, line + len(block.line_starts)
        ket += len(block.kets)
    starts, others, rules, head_numbers, subjects, counts, adds = map(
        np.concatenate, zip(*parts, strict=True)
    )
    parts.clear()
    coefficients = end_to_end(weights, sizes)
    weights.clear()
    operators, numbers = _operators(heads)
    numbers = numbers[head_numbers]
    if "" in operators:
        numbers[(numbers == operators.index("")) & (subjects == labels.find("context"))] = _OTHER
    is_rule = numbers >= 0
    return Scan(
        np.append(starts, offset),
        np.sort(np.concatenate((others, rules[numbers == _OTHER]))),
        rules[is_rule],
        numbers[is_rule],
        adds[is_rule],
        subjects[is_rule],
        Rows(offsets_of(counts), ids[:ket], coefficients).where(is_rule),
        operators,
        labels,
    )


def _scanned(text: Bytes) -> _Block:
    if not core.is_utf8(text, len(text)):
        raise UnicodeError
    lines, bars = (core.count_byte(text, len(text), byte) for byte in b"\n|")
    starts, others, rules, heads, subjects, counts = np.empty((6, lines), np.int64)
    adds, coefficients = np.empty(lines, np.bool_), np.empty(bars)
    kets = Spans(text, *np.empty((2, bars), np.int64))
    found = struct(
        "Scan",
        line_starts=starts,
        other_lines=others,
        rule_lines=rules,
        head_lengths=heads,
        subject_lengths=subjects,
        ket_counts=counts,
        adds=adds,
        starts=kets.starts,
        lengths=kets.lengths,
        coefficients=coefficients,
    )
    core.scan_rules(text, len(text), found)
    rules, heads, subjects, counts = (
        x[: found.rule_count] for x in (rules, heads, subjects, counts)
    )
    firsts = changes(head_texts := Spans(text, starts[rules], heads))
    return _Block(
        len(text),
        starts,
        others[: found.other_count],
        rules,
        adds[: found.rule_count],
        counts,
        head_texts[firsts],
        np.diff(firsts, append=len(rules)),
        Spans(text, starts[rules] + heads + 1, subjects).hashed(),
        kets[: found.ket_count].hashed(),
        compact(coefficients[: found.ket_count]) if found.is_weighted else None,
    )


def _operators(heads: LabelTable) -> tuple[list[str], Ints]:
    """The operators that the heads name, and each head's number among them."""
    named = list(map(read_head, heads.spans().texts()))
    operators = [op for op in dict.fromkeys(named) if op is not None and op != _SKIPPED_OPERATOR]
    numbers = {None: _OTHER, _SKIPPED_OPERATOR: _SKIPPED} | {x: n for n, x in enumerate(operators)}
    return operators, np.array([numbers[op] for op in named], np.int32)


class RuleWriter:
    def __init__(self, labels: LabelTable) -> None:
        text, offsets = labels.text_in_use, labels.offsets

        def suspects(block: slice) -> Ints:
            found = np.empty(block.stop - block.start, np.int32)
            return found[
                : core.reserved_labels(text, offsets, block.start, block.stop, found)
            ].copy()

        parts = in_parallel(suspects, blocks(len(labels), LONG_BLOCK))
        ids = np.concatenate([np.zeros(0, np.int32), *parts])
        texts = zip(ids.tolist(), labels.texts(ids), strict=True)
        changed = {number: new for number, label in texts if (new := escape(label)) != label}
        starts, ends = offsets[:-1], offsets[1:]
        if changed:
            escaped, ids = Spans.of(changed.values()), np.array(list(changed))
            starts, ends = starts.copy(), ends.copy()
            starts[ids] = escaped.starts + len(text)
            ends[ids] = starts[ids] + escaped.lengths
            text = np.concatenate((text, escaped.buffer))
        # Every label as it is written in a ket.
        self._spellings = {
            "label_text": text,
            "label_text_size": len(text),
            "label_starts": starts,
            "label_ends": ends,
        }

    def lines(self, heads: Spans, subjects: Ints, rows: Rows) -> Bytes:
        """Line i is its head, its subject, an arrow and row i. With no kets it is just the head."""
        numbers = _numbers(rows)
        lines = struct(
            "Lines",
            head_text=heads.buffer,
            head_starts=heads.starts,
            head_lengths=heads.lengths,
            subjects=subjects,
            offsets=rows.offsets,
            ids=rows.ids,
            values=rows.coefficients,
            count=len(rows),
            number_text=numbers.buffer,
            number_starts=numbers.starts,
            number_lengths=numbers.lengths,
            **self._spellings,
        )
        text = np.empty(core.room_for_rules(lines) + numbers.lengths.sum(), np.uint8)
        return text[: core.write_rules(lines, text)]


def _numbers(rows: Rows) -> Spans:
    """The text of each coefficient that is written. Each distinct one is formatted once."""
    coefficients = listed(rows.stored)
    distinct, which = distinct_floats(coefficients[coefficients != 1])
    return Spans.of(map(saved_coefficient, distinct.tolist()))[which]
