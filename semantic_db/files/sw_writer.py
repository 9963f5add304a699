"""Writing contexts as `.sw` text that loads back exactly, a block of labels at a time."""

from collections.abc import Iterator

import numpy as np

from semantic_db import progress
from semantic_db.files.formats import Writing
from semantic_db.files.line_limit import parsable
from semantic_db.files.sw_headings import heading_lines
from semantic_db.kernels.arrays import balanced_blocks, in_parallel, offsets_of, run_starts
from semantic_db.kernels.labels import Spans
from semantic_db.kernels.rows import Rows
from semantic_db.kernels.sw_text import RuleWriter
from semantic_db.store.context import Context
from semantic_db.store.rule_text import DASHES, SAVED, function_groups, rule_line
from semantic_db.store.rules import RuleEntry
from semantic_db.store.views import Listing
from semantic_db.syntax.parser import is_operator_name

_KETS_IN_A_RUN = 8192


def write(writing: Writing) -> None:
    ops, is_whole = writing.ops, writing.ops is None

    def write_text(lines: list[str]) -> None:
        writing.file.write("".join(f"{line}\n" for line in lines).encode())

    write_text([line for context in writing.contexts for line in heading_lines(context, ops)])
    for number, context in enumerate(writing.contexts):
        chosen = [op for op in context.operators() if ops is None or op in ops]
        functions = list(map(parsable, function_groups(context, SAVED, ops)))
        write_text([""] * bool(number) + [DASHES] * is_whole)
        named = [op for op in chosen if is_operator_name(op)]
        entries = [entry for op in named for entry in context.irregular(op)]
        entries += context.entries(set(chosen) - set(named))
        for block in ket_lines(context, named, entries, blank_between_labels=is_whole):
            writing.file.write(block)
        write_text([*(f"\n{group}" for group in functions), DASHES] if is_whole else functions)


def ket_lines(
    context: Context, ops: list[str], entries: list[RuleEntry], blank_between_labels: bool = False
) -> Iterator[memoryview]:
    """The regular rules of these operators and some other rules, together in `dump` order."""
    sources, texts = _sources(context, ops, sorted(entries))
    if not sources:
        return
    known, writer = context.known_order(), RuleWriter(context.labels)
    first = min(int(source.ordinals[0]) for source in sources)
    # Each head follows a line feed, which it takes along to leave a blank line above itself.
    heads = Spans.of(f"\n{text}" for text in texts)

    def write_block(span: slice) -> memoryview:
        ordinals, _, head_numbers, rows = Listing.merged([x.within(span) for x in sources])
        skipped = np.ones(len(ordinals), np.int64)
        if blank_between_labels:
            skipped[run_starts(ordinals)] = 0
            skipped[ordinals == first] = 1
        own = heads[head_numbers]
        own = Spans(own.buffer, own.starts + skipped, own.lengths - skipped)
        return writer.lines(own, known.ids[ordinals], rows).data

    parts = _spans_of_equal_work(sources, len(known))
    with progress.task(f"saving {context.name}", len(parts)) as task:
        for text in in_parallel(write_block, parts):
            yield text
            task.advance()


def _spans_of_equal_work(sources: list[Listing], count: int) -> list[slice]:
    """The known order in spans, as far as short runs of each source's rules can tell."""
    runs = sorted(
        (source.ordinals.item(run.start), offsets.item(run.stop) - offsets.item(run.start))
        for source in sources
        for offsets in [source.rows.offsets]
        for run in balanced_blocks(offsets, _KETS_IN_A_RUN)
    )
    starts, sizes = np.array(runs).T
    cuts = sorted(
        {count, *(starts.item(part.start) for part in balanced_blocks(offsets_of(sizes)))}
    )
    return list(map(slice, cuts, cuts[1:]))


def _sources(
    context: Context, ops: list[str], entries: list[RuleEntry]
) -> tuple[list[Listing], list[str]]:
    """What there is to write, tagged with the text that starts each line, or is all of it."""
    sources: list[Listing] = []
    texts: list[str] = []
    for op, table in context.tables(ops).items():
        if table:
            sources.append(Listing.of(table, len(texts)))
            texts.append(f"{op} |")
    if entries:
        ordinals, times = np.array([(entry.ordinal, entry.time) for entry in entries]).T
        no_kets = Rows(np.zeros(len(entries) + 1, np.int64), np.zeros(0, np.int32))
        sources.append(Listing(ordinals, times, np.arange(len(entries)) + len(texts), no_kets))
        texts += [parsable(rule_line(x.op, x.label, x.rule, SAVED)) + "\n" for x in entries]
    return sources, texts
