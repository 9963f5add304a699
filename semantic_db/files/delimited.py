"""Reading a table of facts from delimited text.

Blocks of plain lines are split as arrays, and the csv module reads the others.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from semantic_db import progress
from semantic_db.files.delimited_text import DelimitedText, StrayQuoteError, TextRow, long_cells
from semantic_db.files.formats import Reading
from semantic_db.files.options import both_ways
from semantic_db.files.table_headers import has_header, title_count
from semantic_db.files.table_layout import SAMPLE, Layout, extent
from semantic_db.files.table_numbers import doubtful_point, is_number, quoted, with_decimal_points
from semantic_db.files.tables import NO_FACTS, TOO_NARROW, Source, TableImport
from semantic_db.kernels.arrays import Ints, in_parallel
from semantic_db.kernels.columns import joined, line_blocks, split_plain
from semantic_db.kernels.labels import Spans
from semantic_db.text.messages import counted

BLOCK_BYTES = 1 << 20

# Cells by column, and the line of each row.
_Block = tuple[dict[int, Spans], Ints]


def read(reading: Reading) -> None:
    source, options = Source.of(reading), reading.options
    # A name with an unknown extension arrives as `.tsv`, but says nothing of its separator.
    is_named = options.format is not None or reading.extension in reading.name.lower()
    with long_cells():
        text = DelimitedText(reading.name, reading.file, reading.extension * is_named, options)
        try:
            _learn(source, text)
        except StrayQuoteError:
            # Many programs write tabs between cells and give quotes no meaning.
            if not text.delimiter.isspace():
                raise
            text.rewind(has_quoting=False)
            text.notes.append("quotes were kept as text, as not all of them enclose a cell")
            _learn(source, text)


def read_sheet(reading: Reading, notes: list[str]) -> None:
    """The file holds a workbook's sheet as CSV, whose rows are numbered as the sheet's are."""
    options = reading.options._replace(encoding="utf-8", delimiter=",")
    with long_cells():
        text = DelimitedText(reading.name, reading.file, ".csv", options, counts_rows=True)
        text.notes += notes
        _learn(Source.of(reading), text)


def _learn(source: Source, text: DelimitedText) -> None:
    rows = list(islice(text.rows(), SAMPLE))
    if not rows:
        source.note(NO_FACTS)
        return
    titles = title_count(rows, source.options)
    first, below = rows[titles], [row.cells for row in rows[titles + 1 :]]
    is_header = _is_header(source, first, below)
    if is_header:
        layout = source.layout(first.cells, below, first.line)
    else:
        layout = source.layout(None, [first.cells, *below], first.line)
    text.offset, text.line = first.offset, first.line
    if is_header:
        next(text.rows())
    is_guessed = not is_header and source.options.header is None
    if is_guessed and not any(map(is_number, first.cells)):
        shown, option = quoted(", ".join(first.cells)), both_ways("header")
        layout.notes.append(f"the first row, {shown}, is an edge; if not, use {option}")
    table = TableImport(
        source, layout, first_line=first.line * is_guessed, size=len(text.text) // 2
    )
    blocks = _blocks(text, layout)
    for block in _with_points(text, list(blocks), layout) if text.delimiter == ";" else blocks:
        table.add(*block)
    layout.notes += text.notes
    if titles:
        layout.left_out.append(f"the title above line {first.line}")
    if comments := text.comments:
        layout.left_out.append(f"{counted(len(comments), 'comment')} from line {min(comments)}")
    if text.continued:
        lines, start = counted(len(text.continued), "line"), min(text.continued) - 1
        layout.notes.append(f"quoted cells run on over {lines} more, first from line {start}")
    table.learn()


def _is_header(source: Source, first: TextRow, below: list[list[str]]) -> bool:
    if extent(first.cells) < 2 and source.options.text is None:
        advice = f"if a rarer mark parts them, name it with {both_ways('delimiter')}"
        raise source.fault(first.line, f"{TOO_NARROW}; {advice}")
    if (verdict := has_header(first.cells, below, source.options)) is not None:
        return verdict
    advice = f"say which with {both_ways('header')} or {both_ways('no-header')}"
    if not source.options.is_edge_list:
        advice += f", or read it as source, target and weight with {both_ways('edges')}"
    shown = quoted(", ".join(filter(None, first.cells)))
    raise source.fault(first.line, f"the first row, {shown}, could be a header or data; {advice}")


def _blocks(text: DelimitedText, layout: Layout) -> Iterator[_Block]:
    blocks, objects = line_blocks(text.text, text.offset, BLOCK_BYTES), min(layout.objects)

    def cut(block: slice) -> list[Spans] | None:
        columns = split_plain(text.buffer, block, text.delimiter)
        if columns and not layout.is_wide and _fits(len(columns), layout):
            columns[objects] = columns[objects].hashed()
        return columns

    splits = in_parallel(cut, blocks)
    with progress.task(f"reading {text.name}", len(blocks)) as task:
        for block, split in zip(blocks, splits, strict=True):
            # A quoted cell may have run on into this block.
            if split and text.offset == block.start and _fits(len(split), layout):
                lines = np.arange(len(split[0])) + text.line
                text.offset, text.line = block.stop, text.line + len(lines)
                yield dict(enumerate(split)), lines
            elif rows := list(text.rows(block.stop)):
                columns = list(zip(*(_fitted(text, row, layout) for row in rows), strict=True))
                lines = np.array([row.line for row in rows])
                yield dict(enumerate(map(Spans.of, columns))), lines
            task.advance()


def _fits(width: int, layout: Layout) -> bool:
    return max(layout.required, max(layout.objects) + 1) <= width <= layout.width


def _fitted(text: DelimitedText, row: TextRow, layout: Layout) -> list[str]:
    cells = row.cells
    if len(cells) == layout.width:
        return cells
    if len(cells) < layout.required:
        cause = f"{counted(len(cells), 'cell')}, but needs {layout.required}"
    elif extent(cells) > layout.width:
        cause = f"{extent(cells)} cells, but the table has room for {layout.width}"
    else:
        return cells[: layout.width] + [""] * (layout.width - len(cells))
    raise text.fault(row.line, f"this row has {cause}")


def _with_points(text: DelimitedText, blocks: list[_Block], layout: Layout) -> Iterator[_Block]:
    """Semicolons go with decimal commas. A column has one reading, so the blocks become one."""
    if not blocks:
        return
    nothing, columns = Spans.of([""]), {}
    every_line = np.concatenate([lines for _, lines in blocks])
    for at in layout.columns:
        columns[at] = joined([x.get(at, nothing[np.zeros_like(lines)]) for x, lines in blocks])
        is_amount = at == layout.weight or (layout.is_wide and at in layout.objects)
        if is_amount and at not in layout.splits and (new := with_decimal_points(columns[at])):
            columns[at] = new
            layout.notes.append(f"{layout.names[at]} has decimal commas")
            layout.as_typed = {x: sorted({*own} - {at}) for x, own in layout.as_typed.items()}
        elif at == layout.weight and (doubt := doubtful_point(columns[at], every_line)):
            raise text.fault(*doubt.args)
    yield columns, every_line
