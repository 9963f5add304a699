"""Tables of any format as facts, a block of rows at a time, and facts as a table."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice, pairwise
from typing import Any, NamedTuple

import numpy as np

from semantic_db.errors import FileError, MissingColumnError
from semantic_db.evaluator.machine import Machine
from semantic_db.files.cells import Record, unquoted
from semantic_db.files.documents import Documents
from semantic_db.files.facts import Facts, GeneralSubjectError, Merge, facts_to_save
from semantic_db.files.formats import Reading, Writing
from semantic_db.files.options import ReadOptions, both_ways
from semantic_db.files.table_layout import (
    SAMPLE,
    Layout,
    LayoutError,
    NoSuchColumn,
    Row,
    cells_at,
    layout_of,
)
from semantic_db.files.table_numbers import WeightError, WeightReader
from semantic_db.files.table_writers import FACT_HEADER, write_rows
from semantic_db.kernels.arrays import BLOCK, Bools, Floats, Ints, run_starts
from semantic_db.kernels.columns import joined, mapped, split_cells
from semantic_db.kernels.labels import LabelTable, Spans
from semantic_db.syntax.parser import is_operator_name
from semantic_db.text.messages import counted
from semantic_db.text.terminal import on_one_line
from semantic_db.values.words import word_counts

NO_FACTS = "there are no facts in it"
TOO_NARROW = "a table needs two columns or more"
_MOST_NAMED = 12
# What is meant as a date or a number, but which the language takes for neither.
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_SPELLINGS = {
    "dates such as 2024-01-31": re.compile(
        rf"(\d\d?([-/.])\d\d?\2\d\d(\d\d)?|\d{{4}}([/.])\d\d?\4\d\d?|\d{{4}}-(\d-\d\d?|\d\d-\d)"
        rf"|\d\d?[- ]{_MONTH}[- ]\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})(,? \d\d?:.*)?",
        re.IGNORECASE,
    ),
    "numbers such as 1234.5": re.compile(r"[-+]?\d+([.,]\d{3})*,\d+(\.\d+)?"),
}


class Source(NamedTuple):
    """Where a table comes from: a file, or a frame in Python."""

    machine: Machine
    name: str
    options: ReadOptions
    # Whether a fault is located by its line, and not by its row.
    has_lines: bool
    # A frame has none.
    reading: Reading | None = None

    @classmethod
    def of(cls, reading: Reading) -> "Source":
        has_lines = reading.extension != ".parquet"
        return cls(reading.machine, reading.name, reading.options, has_lines, reading)

    def spell(self, option: str) -> str:
        return both_ways(option) if self.reading else f"{option}="

    def fault(self, line: int, cause: str) -> FileError:
        where = f":{line}" if self.has_lines else f": row {line}"
        return FileError(f"{self.name}{where}: {cause}")

    def layout(self, header: Row | None, sample: Sequence[Row], line: int = 1) -> Layout:
        try:
            if header is not None and len(header) < 2 and self.options.text is None:
                raise LayoutError(TOO_NARROW)
            layout = layout_of(header, sample, self.options, self.spell)
        except LayoutError as failure:
            message = f"{self.name}{f':{line}' * self.has_lines}: {failure}"
            if isinstance(failure, NoSuchColumn):
                missing = MissingColumnError(message)
                missing.heading = failure.args[1]
                raise missing from None
            raise FileError(message) from None
        unlabelled = {layout.weight, layout.text, *layout.splits}
        labels = [at for at in layout.columns if at not in unlabelled]
        for usual, other in _SPELLINGS.items():
            if odd := [at for at in labels if any(map(other.fullmatch, cells_at(sample, at)))]:
                layout.as_typed[usual] = odd
        return layout

    def note(self, text: str) -> None:
        self.machine.output.note(on_one_line(f"{self.name}: {text}"))


def write(writing: Writing) -> None:
    write_rows(writing.extension, writing.file, FACT_HEADER, facts_to_save(writing).tuples())


class TableImport:
    def __init__(self, source: Source, layout: Layout, first_line: int = 0, size: int = 0) -> None:
        self._source = source
        self._layout = layout
        self._facts = Facts(size=size)
        self._weights, self._documents = WeightReader(), Documents(self._facts)
        # The line of an edge list's first row, if it was only a guess that it is no header.
        self._first_line = first_line
        self._rows = self._without_target = 0
        self._is_weighted = False
        # Of a table with a column for each operator, one for each row.
        self._subjects: list[Spans] = []

    def converted(
        self,
        columns: Sequence[Any],
        labels: Callable[[Any], Spans],
        numbers: Callable[[Any], Floats | None],
        rows: Ints,
    ) -> tuple[dict[int, Spans], Ints, Floats | None]:
        """Another library's columns, for `add`. `numbers` gives None for one not stored so."""
        weight = self._layout.weight
        weights = None if weight is None else numbers(columns[weight])
        texts = [p for p in self._layout.columns if weights is None or p != weight]
        weights = None if weights is None else np.where(np.isnan(weights), 1, weights)
        return {p: labels(columns[p]) for p in texts}, rows, weights

    def add(
        self,
        columns: Mapping[int, Spans],
        lines: Ints,
        weights: Floats | None = None,
        records: Ints | None = None,
    ) -> None:
        """The column of weights may be missing, or come as numbers.

        Neighbours with one number in `records` are the items of one row.
        """
        layout, records = self._layout, lines if records is None else records
        if not any(each.lengths.all() for each in columns.values()):
            is_filled = np.any([each.lengths > 0 for each in columns.values()], axis=0)
            columns, lines = {at: x[is_filled] for at, x in columns.items()}, lines[is_filled]
            weights, records = None if weights is None else weights[is_filled], records[is_filled]
        if not len(lines):
            return
        firsts = run_starts(records)
        if layout.subject is None:
            numbers = Spans.of(str(self._rows + 1 + n) for n in range(len(firsts)))
            subjects = numbers[np.arange(len(firsts)).repeat(np.diff(firsts, append=len(lines)))]
        else:
            subjects = columns[layout.subject]
        self._rows += len(firsts)
        self._check_filled(subjects, columns, lines)
        if layout.is_wide:
            self._subjects.append(subjects[firsts])
        if weights is not None:
            self._refuse(~np.isfinite(weights), lines, "the coefficient is not a finite number")
        elif layout.weight is not None and (cells := columns.get(layout.weight)):
            weights = self._read_weights(cells, lines) if cells.lengths.any() else None
        self._is_weighted |= weights is not None
        if layout.text is None:
            self._add_facts(subjects, columns, lines, weights)
            return
        texts = columns[layout.text].texts()
        counts = [word_counts(" ".join(texts[a:b])) for a, b in pairwise([*firsts, len(texts)])]
        others = {**columns, layout.text: Spans.of([""])[np.zeros(len(texts), np.int32)]}
        self._add_facts(subjects, others, lines, weights)
        names = subjects[firsts]
        names = mapped(names, unquoted) if self._source.options.unquote else names
        with self._located(names, lines[firsts]):
            self._documents.add(names, counts)

    def learn(self) -> None:
        self._documents.finish()
        source, ops = self._source, self._facts.operators
        added = 0
        if source.reading is None:
            self._facts.learn(source.machine)
        else:
            if self._layout.subject is None:
                self._check_numbers_unused(ops)
            added = self._facts.load(source.reading, Merge.ADD)
        self._keep_headings()
        source.note("; ".join(self._summary(ops, added)) if ops else NO_FACTS)

    def _keep_headings(self) -> None:
        """They tell a search whether user 1 is film 1."""
        layout, machine, ops = self._layout, self._source.machine, set(self._facts.operators)
        subject = "row" if layout.subject is None else layout.headings[layout.subject]
        for at, op in layout.objects.items():
            if op in ops and at != layout.text and layout.headings[at]:
                machine.knowledge.set_item(
                    machine.context.headings, op, (subject, layout.headings[at])
                )

    def _check_filled(self, subjects: Spans, columns: Mapping[int, Spans], lines: Ints) -> None:
        layout = self._layout
        self._refuse(subjects.lengths == 0, lines, "this row has no subject")
        if layout.operator is not None:
            self._refuse(columns[layout.operator].lengths == 0, lines, "this row has no operator")
        if not layout.is_wide:
            is_empty = columns[min(layout.objects)].lengths == 0
            # Columns chosen from a larger table may have gaps, as any of its columns may.
            if self._source.options.columns:
                self._without_target += int(is_empty.sum())
            else:
                self._refuse(is_empty, lines, "this row has no object")

    def _add_facts(
        self, subjects: Spans, columns: Mapping[int, Spans], lines: Ints, weights: Floats | None
    ) -> None:
        layout, names = self._layout, list(self._layout.objects.values())
        # The row that each fact comes from.
        rows: Ints | slice = slice(None)
        operators: str | Spans = names[0]
        targets = columns[min(layout.objects)]
        if len(names) > 1 or layout.splits:
            parts = [split_cells(columns[at], layout.splits.get(at)) for at in layout.objects]
            rows = np.concatenate([own for _, own in parts])
            # Row by row, which is the order in which the subjects become known.
            order = rows.argsort(kind="stable")
            separator = None if layout.subject is None else layout.splits.get(layout.subject)
            subjects, repeats = split_cells(subjects[rows[order]], separator)
            order = order[repeats]
            rows, targets = rows[order], joined([items for items, _ in parts])[order]
            positions = np.arange(len(parts)).repeat([len(own) for _, own in parts])
            operators = Spans.of(names)[positions[order]]
        if layout.operator is not None:
            operators = columns[layout.operator][rows]
        if self._source.options.unquote:
            subjects, targets = mapped(subjects, unquoted), mapped(targets, unquoted)
        with self._located(subjects, lines[rows]):
            weights = None if weights is None else weights[rows]
            self._facts.add_columns(subjects, operators, targets, weights)

    @contextmanager
    def _located(self, subjects: Spans, lines: Ints) -> Iterator[None]:
        try:
            yield
        except GeneralSubjectError as failure:
            line = lines[subjects.texts().index(failure.subject)]
            raise self._source.fault(int(line), failure.message) from None

    def _refuse(self, is_faulty: Bools, lines: Ints, cause: str) -> None:
        if is_faulty.any():
            raise self._source.fault(int(lines[is_faulty.argmax()]), cause)

    def _read_weights(self, cells: Spans, lines: Ints) -> Floats:
        try:
            return self._weights.read(cells, lines)
        except WeightError as failure:
            line, cause = failure.args
            if line == self._first_line:
                cause += (
                    f"; if this row is a header, use {both_ways('header')}, "
                    f"or choose columns with {both_ways('columns')}"
                )
            raise self._source.fault(line, cause) from None

    def _check_numbers_unused(self, ops: list[str]) -> None:
        context = self._source.machine.context
        numbers = context.labels.find_all(list(map(str, range(1, self._rows + 1))))
        for op in ops:
            if np.isin(context.rows(op).subjects, numbers).any():
                raise FileError(
                    f"{self._source.name}: its numbered rows would merge with those that {op} has "
                    "already; load it in another context, or name a column as the key"
                )

    def _summary(self, ops: list[str], added: int) -> Iterator[str]:
        layout, spell, names = self._layout, self._source.spell, self._layout.names
        subject = "the row's number" if layout.subject is None else names[layout.subject]
        shown = [f"{x} (from {layout.renamed[x]})" if x in layout.renamed else x for x in ops]
        yield counted(self._rows, "row")
        if layout.is_wide or layout.operator is not None:
            yield f"the subject is {subject}"
            yield f"{'operators' if len(ops) > 1 else 'operator'} {_few(shown)}"
        else:
            weighted = f", weighted by {names[layout.weight or 0]}" * self._is_weighted
            yield f"operator {ops[0]}, from {subject} to {names[min(layout.objects)]}{weighted}"
        gaps = [f"{counted(self._without_target, 'row')} with no target"] * bool(
            self._without_target
        )
        if layout.left_out or gaps:
            yield f"left out {_few(layout.left_out + gaps)}"
        if layout.is_wide and len(ops) > 1 and (repeats := self._repeated_subjects()):
            yield (
                f"merged {counted(repeats, 'row')} with an earlier one of the same subject; "
                f"to keep them apart, give {spell('key')} another column, or row"
            )
        yield from self._documents.notes()
        if added:
            yield f"added to {counted(added, 'known rule')}"
        for usual, columns in layout.as_typed.items():
            if columns:
                yield f"{_few([names[at] for at in columns])} kept as typed, not as {usual}"
        yield from layout.notes
        if odd := next((op for op in ops if not is_operator_name(op)), None):
            yield f"'{odd}' cannot be typed as an operator; use apply(|op: {odd}>, |x>)"

    def _repeated_subjects(self) -> int:
        distinct = LabelTable()
        return len(distinct.intern(joined(self._subjects))) - len(distinct)


def _few(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + f" and {more:,} more" * (more > 0)


def learn_records(source: Source, records: Callable[[], Iterator[tuple[int, Record]]]) -> None:
    """Learn records, each with its line. The key that most often comes first is the subject."""
    # Any record may bring a new key. Reading twice takes far less memory than keeping them.
    found: dict[str, None] = {}
    first_keys: Counter[str] = Counter()
    for _, record in records():
        found.update(dict.fromkeys(record))
        first_keys.update(islice(record, 1))
    if not found:
        source.note(NO_FACTS)
        return
    keys, remaining = list({first_keys.most_common(1)[0][0]: None} | found), records()
    block = list(islice(remaining, SAMPLE))
    sample = [["".join(record.get(key, [])[:1]) for key in keys] for _, record in block]
    layout = source.layout(keys, sample, block[0][0])
    table = TableImport(source, layout)
    while block:
        places, rows = [], []
        for number, (line, record) in enumerate(block):
            cells = [record.get(key, [""]) for key in keys]
            if any(len(cells[p]) > 1 for p in layout.columns if p not in layout.objects):
                raise source.fault(line, "only objects can be given as a list")
            for row in _rows(cells, layout):
                places.append((line, number))
                rows.append(row)
        if columns := list(zip(*rows, strict=True)):
            lines, numbers = np.array(places).T
            table.add({p: Spans.of(columns[p]) for p in layout.columns}, lines, None, numbers)
        block = list(islice(remaining, BLOCK))
    table.learn()


def _rows(cells: list[list[str]], layout: Layout) -> Iterator[list[str]]:
    """One row for each item of the longest list of objects."""
    for item in range(max(layout.is_wide, *(len(cells[at]) for at in layout.objects))):
        yield [
            "".join(texts[item : item + 1] if position in layout.objects else texts[:1])
            for position, texts in enumerate(cells)
        ]
