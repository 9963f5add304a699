"""Large `.sw` files: literal lines are read as arrays, and every other line by the grammar."""

import codecs
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, partial
from heapq import merge
from typing import BinaryIO, NamedTuple, Protocol

import numpy as np

from semantic_db import progress
from semantic_db.errors import FileError, Line, SemanticDBError
from semantic_db.evaluator.machine import Machine
from semantic_db.files.facts import positions_by_name
from semantic_db.files.line_limit import line_runs
from semantic_db.files.streams import decode_pieces
from semantic_db.kernels.arrays import Bools, Ints
from semantic_db.kernels.rows import Rows
from semantic_db.kernels.sw_text import scan
from semantic_db.store.context import Context
from semantic_db.syntax import tree
from semantic_db.syntax.lines import (
    QUOTED,
    Entry,
    continues_body,
    does_nothing,
    ends_file,
    opens_body,
)
from semantic_db.values.kets import first_label
from semantic_db.values.labels import is_pattern, unescape

# A run of fewer kets is parsed line by line, which has no fixed cost.
SHORTEST_RUN = 20_000


class _Deferred(NamedTuple):
    """A rule that is not a literal line but reads nothing, so it need not end a run."""

    line: int
    label: str
    statement: tree.Learn | tree.Store


class Runner(Protocol):
    """Takes one statement at a time, and keeps the faults for later."""

    machine: Machine

    def parse(self, entry: Entry) -> tree.Statement | None: ...
    def run(self, statement: tree.Statement | None) -> None: ...


class ScannedFile:
    """Lines are numbered from 0. So, apart from them, are the literal rules.

    The text is not kept, so the file must stay open for `line`.
    """

    def __init__(self, name: str, file: BinaryIO, size: int) -> None:
        self.name = name
        self._file = file
        self._start = 3 * (file.read(3) == codecs.BOM_UTF8)
        file.seek(self._start)
        try:
            with progress.task(f"reading {name}", size) as task:
                self.scan = scan(line_runs(name, file, task.advance), size)
        except UnicodeError:
            file.seek(0)
            deque(decode_pieces(name, iter(partial(file.read, 1 << 20), b""), "utf-8"), maxlen=0)
            raise self._changed() from None
        # `other_entries` lowers it if it meets `exit sw`.
        self.line_count = len(self.scan.line_starts) - 1
        # Lines of a body can look literal.
        self.in_body: Bools = np.zeros(len(self.scan.rule_lines), np.bool_)

    def other_entries(self) -> Iterator[Entry]:
        """The statements that are not literal rules."""
        resume = 0
        for number in self.scan.other_lines.tolist():
            if number >= resume:
                entry = self._entry(number)
                resume = number + 1 + len(entry.body)
                if ends_file(entry.line.text):
                    self.line_count = number
                    return
                if not does_nothing(entry.line.text):
                    yield entry

    def entries_to_check(self) -> Iterator[Entry]:
        """Those that may hold a mistake, in order: all but most of the literal rules.

        Of those it gives each operator's first, and any that may replace a rule or be replaced.
        """
        others = list(self.other_entries())
        rules = self.rules_between(0, self.line_count)
        _, firsts = np.unique(self.scan.operator_numbers[rules], return_index=True)
        chosen = np.union1d(rules[firsts], np.intersect1d(rules, self._contested(others)))
        literal = (Entry(self.line(number)) for number in self.scan.rule_lines[chosen].tolist())
        return merge(others, literal, key=lambda entry: entry.line.number)

    def line(self, number: int) -> Line:
        start, end = self.scan.line_starts.data[number : number + 2]
        self._file.seek(self._start + start)
        data = self._file.readline(end - start)
        # The last line may lack its line feed.
        if len(data := data.removesuffix(b"\n")) == end - start - 1:
            with suppress(UnicodeError):
                return Line(self.name, number + 1, data.decode().rstrip("\r"))
        raise self._changed()

    def _changed(self) -> FileError:
        return FileError(f"{self.name} changed while it was being read; try again")

    def _entry(self, number: int) -> Entry:
        head = self.line(number)
        if not opens_body(head.text):
            return Entry(head)
        body = []
        for below in map(self.line, range(number + 1, self.line_count)):
            if not continues_body(below.text):
                break
            body.append(below)
        self.in_body[self.rules_between(number, number + 1 + len(body))] = True
        return Entry(head, tuple(body))

    def rules_between(self, start: int, end: int) -> Ints:
        first, last = self.scan.rule_lines.searchsorted([start, end]).tolist()
        return np.flatnonzero(~self.in_body[first:last]) + int(first)

    @cached_property
    def _by_subject(self) -> tuple[Ints, Ints]:
        """A sorted key for each literal rule, and the rules' order."""
        subjects = self.scan.subjects.astype(np.int64)
        keys = subjects * len(self.scan.operators) + self.scan.operator_numbers
        order = keys.argsort(kind="stable")
        return keys[order], order

    def has_rule_above(self, number: int, op: str, label: str) -> bool:
        """Whether a literal rule for this operator and label stands above the line."""
        if op not in self.scan.operators:
            return False
        labels, (keys, order) = self.scan.labels, self._by_subject
        key = labels.find(label) * len(self.scan.operators) + self.scan.operators.index(op)
        first, last = keys.searchsorted([key, key + 1]).tolist()
        return bool(first < last and self.scan.rule_lines[order[first]] < number)

    def interned(self, rules: Ints, context: Context) -> tuple[Ints, Rows]:
        """The subjects and values of these rules, as the context numbers them."""
        own, rows = self.scan.labels, self.scan.rows.take(rules)
        if 2 * len(rows.ids) > len(self.scan.rows.ids):
            context.offer_labels(own)
        subjects = context.labels.translated(own, self.scan.subjects[rules])
        ids = context.labels.translated(own, rows.ids)
        return subjects, rows.with_ids(ids).merged()

    def _contested(self, others: list[Entry]) -> Ints:
        """The literal rules whose subject has a later `=>`, or is that of another kind of rule."""
        if not len(self.scan.rule_lines):
            return self.scan.rule_lines
        labels, (keys, order) = self.scan.labels, self._by_subject
        replaced = keys[1:][(keys[1:] == keys[:-1]) & ~self.scan.adds[order[1:]]]
        heads = (entry.line.text.partition("=>") for entry in others)
        subjects = labels.find_all(
            unescape(match["ket"][1:-1])
            for head, arrow, _ in heads
            for match in QUOTED.finditer(head)
            if arrow and match["ket"]
        )
        return order[np.isin(keys, replaced) | np.isin(keys // len(self.scan.operators), subjects)]


class BulkLoad:
    """A statement that could read the store sees all the lines above it learned.

    The lines between two such statements form a *run*. Within a run only the order of rules for
    one operator and label matters, so the literal ones are learned together and the rest
    afterwards, each as if in its turn.
    """

    def __init__(self, file: ScannedFile, runner: Runner) -> None:
        self.file, self.scan = file, file.scan
        self.runner, self.machine = runner, runner.machine

    def run(self) -> None:
        start = 0
        deferred: list[_Deferred] = []
        deferred_keys: set[tuple[str, str]] = set()
        for entry in self.file.other_entries():
            number, statement = entry.line.number - 1, self.runner.parse(entry)
            if statement is None or self._has_no_effect(number, statement, deferred_keys):
                continue
            if rule := self._deferrable(number, statement):
                deferred.append(rule)
                deferred_keys.add((rule.statement.op, rule.label))
                continue
            self._learn_run(self.file.rules_between(start, number), deferred)
            self.runner.run(statement)
            start, deferred, deferred_keys = number, [], set()
        self._learn_run(self.file.rules_between(start, self.file.line_count), deferred)

    def _has_no_effect(
        self, number: int, statement: tree.Statement, deferred: set[tuple[str, str]]
    ) -> bool:
        match statement:
            case tree.Learn("supported-ops") | tree.Store("supported-ops"):
                # It learns nothing, but the outline must know of any body.
                self.runner.run(statement)
                return True
            case tree.Learn(op, tree.Literal(subject), "=>" | ":=>", tree.Literal(())):
                self.machine.warnings.note_attempts([op])
                # Exports hold many such lines, and most have no rule to forget.
                label = first_label(subject)
                return not (
                    self.machine.context.get(op, label)
                    or (op, label) in deferred
                    or self.file.has_rule_above(number, op, label)
                )
            case tree.Learn(op, tree.Literal(), "+=>" | ".=>" | "_=>", tree.Literal(())):
                self.machine.warnings.note_attempts([op])
                return True
        return False

    def _deferrable(self, number: int, statement: tree.Statement) -> _Deferred | None:
        if not isinstance(statement, tree.Learn | tree.Store):
            return None
        label = tree.written_label(statement.subject)
        if label is None or (statement.op, label) == ("", "context"):
            return None
        if isinstance(statement, tree.Learn) and not self._is_sure_to_learn(statement):
            return None
        return _Deferred(number, label, statement)

    def _is_sure_to_learn(self, rule: tree.Learn) -> bool:
        """Whether it learns a constant that is not empty."""
        if rule.arrow == "-=>" or not tree.is_constant(rule.expression):
            return False
        try:
            return bool(self.machine.run(tree.Query(rule.expression, rule.line)))
        except SemanticDBError:
            return False

    def _learn_run(self, rules: Ints, deferred: list[_Deferred]) -> None:
        offsets = self.scan.rows.offsets
        if (offsets[rules + 1] - offsets[rules] + 1).sum() < SHORTEST_RUN:
            for _, statement in self._statements(rules, deferred):
                self.runner.run(statement)
            return
        context, lines = self.machine.context, self.scan.rule_lines[rules]
        subjects, rows = self.file.interned(rules, context)
        by_operator = positions_by_name(self.scan.operator_numbers[rules], self.scan.operators)
        first_lines = [(int(lines[own[0]]), op) for op, own in by_operator.items()]
        first_lines += [(each.line, each.statement.op) for each in deferred]
        ops = list(dict.fromkeys(op for _, op in sorted(first_lines)))
        at = lines.searchsorted([each.line for each in deferred])
        in_order = np.insert(subjects, at, context.labels.intern_texts(x.label for x in deferred))
        entangled = np.zeros(len(rules), np.bool_)
        with context.batch(in_order, ops, self.file.line_count) as start:
            for op, own in by_operator.items():
                adds = self.scan.adds[rules[own]]
                awkward = [each.label for each in deferred if each.statement.op == op]
                awkward += [entry.label for entry in context.irregular(op)] if adds.any() else []
                if awkward:
                    entangled[own] = np.isin(subjects[own], context.labels.find_all(awkward))
                    own, adds = own[~entangled[own]], adds[~entangled[own]]
                context.put_rows(op, subjects[own], rows.take(own), adds, start + lines[own])
                if not all(is_pattern(context.labels.text(subjects.item(row))) for row in own):
                    self.machine.warn_if_reserved(op)
            for number, statement in self._statements(rules[entangled], deferred):
                with context.backdated(start + number):
                    self.runner.run(statement)

    def _statements(
        self, rules: Ints, deferred: list[_Deferred]
    ) -> Iterator[tuple[int, tree.Statement | None]]:
        """Both kinds in order, each with the number of its line."""
        parsed = {each.line: each.statement for each in deferred}
        for number in sorted([*self.scan.rule_lines[rules].tolist(), *parsed]):
            yield number, parsed.get(number) or self.runner.parse(Entry(self.file.line(number)))
