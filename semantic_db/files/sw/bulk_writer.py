"""Writes large operators from their arrays, a block of labels at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from semantic_db import progress
from semantic_db.kernels.arrays import Ints, balanced_blocks, in_parallel, run_starts
from semantic_db.kernels.lines import Lines, spellings, write_lines
from semantic_db.kernels.rows import Rows
from semantic_db.kernels.spans import Spans
from semantic_db.store.context import Context, RuleEntry
from semantic_db.store.packed.packing import pack
from semantic_db.store.rule_text import SAVED, rule_line
from semantic_db.syntax.parser import is_operator_name


class _Source(NamedTuple):
    """Lines in known order: the rows of a table, or ready-made lines, whose rows are empty."""

    holders: Ints
    stamps: Ints
    heads: Ints
    rows: Rows


def ket_rules(context: Context, ops: list[str], blank_between_labels: bool) -> Iterator[memoryview]:
    sources, texts = _sources(context, ops)
    directory = context.known.packed()
    spelled = spellings(directory.labels)
    # Each head follows a line feed, which it takes along to leave a blank line above itself.
    heads = Spans.of(f"\n{text}" for text in texts)

    def write_block(places: slice) -> memoryview:
        holders, _, head_numbers, rows = _lines_between(sources, places)
        skipped = np.ones(len(holders), np.int64)
        if blank_between_labels:
            skipped[run_starts(holders)] = 0
            skipped[holders == 0] = 1
        own = heads[head_numbers]
        own = Spans(own.buffer, own.starts + skipped, own.lengths - skipped)
        return write_lines(Lines(own, directory.ids[holders], rows), spelled).data

    work = np.zeros(len(directory) + 1, np.int64)
    for source in sources:
        np.add.at(work[1:], source.holders, source.rows.lengths() + 1)
    parts = balanced_blocks(work.cumsum())
    with progress.task(f"saving {context.name}", len(parts)) as task:
        for text in in_parallel(write_block, parts):
            yield text
            task.advance()


def _sources(context: Context, ops: list[str]) -> tuple[list[_Source], list[str]]:
    """What there is to write, and the texts that its heads refer to."""
    sources: list[_Source] = []
    texts: list[str] = []
    entries: list[RuleEntry] = []
    for op in ops:
        if context.is_large(op) and is_operator_name(op):
            rules = pack(context, op)
            entries += context.edit_entries(op, rules)
            if table := rules.table:
                heads = np.broadcast_to(len(texts), len(table))
                sources.append(_Source(table.holders, table.stamps, heads, table.rows))
                texts.append(f"{op} |")
        else:
            entries += context.entries([op])
    if entries:
        entries.sort()
        places, stamps = np.array([(entry.place, entry.stamp) for entry in entries]).T
        no_kets = Rows(np.zeros(len(entries) + 1, np.int64), np.zeros(0, np.int32))
        sources.append(_Source(places, stamps, np.arange(len(entries)) + len(texts), no_kets))
        texts += [rule_line(entry.op, entry.label, entry.rule, SAVED) + "\n" for entry in entries]
    return sources, texts


def _lines_between(sources: list[_Source], places: slice) -> _Source:
    """The lines for these places, from every source, in `dump` order."""
    parts = []
    for holders, stamps, heads, rows in sources:
        own = slice(*holders.searchsorted(np.array([places.start, places.stop], holders.dtype)))
        parts.append(_Source(holders[own], stamps[own], heads[own], rows[own]))
    if len(parts) == 1:
        return parts[0]
    holders, stamps, heads = (np.concatenate([part[n] for part in parts]) for n in range(3))
    order = np.lexsort((stamps, holders))
    rows = Rows.concatenate([part.rows for part in parts]).take(order)
    return _Source(holders[order], stamps[order], heads[order], rows)
