"""Reads a large `.sw` file: literal lines as arrays, and every other line through the grammar.

A statement that could read the store sees all the lines above it learned. The lines between two
such statements form a *run*. Within a run only the order of rules for one operator and label
matters, so the literal ones are learned together and the rest afterwards, each as if in its turn.
"""

import codecs
from collections.abc import Iterator
from functools import cached_property
from typing import BinaryIO, NamedTuple

import numpy as np

from semantic_db import progress
from semantic_db.errors import Line, SemanticDBError
from semantic_db.files.sw.statements import StatementRunner
from semantic_db.files.text import decode
from semantic_db.kernels.arrays import (
    Bools,
    Bytes,
    Ints,
    offsets_of,
    ranges,
    run_starts,
    stable_sort,
)
from semantic_db.kernels.labels import SLACK, LabelTable
from semantic_db.kernels.rows import Rows
from semantic_db.kernels.sw_text import scan
from semantic_db.syntax import tree
from semantic_db.syntax.lines import Entry, continues_body, does_nothing, ends_file, opens_body
from semantic_db.values.labels import is_pattern

# A run of fewer kets is parsed line by line, which has no fixed cost.
SHORTEST_RUN = 20_000


class _Deferred(NamedTuple):
    """A rule that is not a literal line but reads nothing, so it need not end a run."""

    line: int
    label: str
    statement: tree.Learn | tree.Store


class BulkReader:
    def __init__(self, runner: StatementRunner, name: str, file: BinaryIO, size: int) -> None:
        self.runner = runner
        self.machine = runner.machine
        self.name = name
        self.text = _read_padded(file, size)
        has_mark = self.text[:3].tobytes() == codecs.BOM_UTF8
        try:
            with progress.task(f"reading {name}", size) as task:
                self.scan = scan(self.text, 3 * has_mark, task.advance)
        except UnicodeDecodeError:
            decode(name, self.text.data)
            raise
        self.offsets = offsets_of(self.scan.ket_counts)
        self.line_count = len(self.scan.line_starts) - 1
        # Lines of a body can look literal.
        self.in_body: Bools = np.zeros(len(self.scan.rule_lines), np.bool_)

    def run(self) -> None:
        run_start, resume, end = 0, 0, self.line_count
        deferred: list[_Deferred] = []
        deferred_keys: set[tuple[str, str]] = set()
        for number in self.scan.other_lines.tolist():
            if number < resume:
                continue
            entry = self._entry(number)
            resume = number + 1 + len(entry.body)
            if ends_file(entry.line.text):
                end = number
                break
            statement = None if does_nothing(entry.line.text) else self.runner.parse(entry)
            if statement is None or self._has_no_effect(number, statement, deferred_keys):
                continue
            if rule := self._deferrable(number, statement):
                deferred.append(rule)
                deferred_keys.add((rule.statement.op, rule.label))
                continue
            self._learn_run(self._rules_between(run_start, number), deferred)
            self.runner.run(statement)
            run_start, deferred, deferred_keys = resume, [], set()
        self._learn_run(self._rules_between(run_start, end), deferred)

    def _line(self, number: int) -> Line:
        start, end = self.scan.line_starts.data[number : number + 2]
        return Line(
            self.name, number + 1, str(self.text.data[start : end - 1], "utf-8").rstrip("\r")
        )

    def _entry(self, number: int) -> Entry:
        head = self._line(number)
        if not opens_body(head.text):
            return Entry(head)
        body = []
        for below in map(self._line, range(number + 1, self.line_count)):
            if not continues_body(below.text):
                break
            body.append(below)
        self.in_body[self._rules_between(number, number + 1 + len(body))] = True
        return Entry(head, tuple(body))

    def _rules_between(self, start: int, end: int) -> Ints:
        first, last = self.scan.rule_lines.searchsorted([start, end]).tolist()
        return np.flatnonzero(~self.in_body[first:last]) + int(first)

    @cached_property
    def _by_subject(self) -> tuple[LabelTable, Ints, Ints]:
        """The subjects of the literal rules, a sorted key for each rule, and the rules' order."""
        labels = LabelTable()
        subjects = labels.intern(self.scan.labels[self.offsets[:-1]]).astype(np.int64)
        keys = subjects * len(self.scan.operators) + self.scan.operator_numbers
        order = keys.argsort(kind="stable")
        return labels, keys[order], order

    def _literal_lines(self, op: str, label: str) -> Ints:
        """The lines of the literal rules for this operator and label, in order."""
        if op not in self.scan.operators:
            return self.scan.rule_lines[:0]
        labels, keys, order = self._by_subject
        key = labels.find(label) * len(self.scan.operators) + self.scan.operators.index(op)
        first, last = keys.searchsorted([key, key + 1]).tolist()
        return self.scan.rule_lines[order[first:last]]

    def _has_no_effect(
        self, number: int, statement: tree.Statement, deferred: set[tuple[str, str]]
    ) -> bool:
        match statement:
            case tree.Learn("supported-ops") | tree.Store("supported-ops"):
                return True
            case tree.Learn(op, tree.Literal() as subject, arrow, tree.Literal(())) if (
                arrow != ":.=>"
            ):
                # Exports hold many such lines, and most have no rule to forget.
                label = tree.written_label(subject) or ""
                return arrow not in ("=>", ":=>") or not (
                    self.machine.context.get(op, label)
                    or (op, label) in deferred
                    or (self._literal_lines(op, label)[:1] < number).any()
                )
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
        constant = tree.Chain | tree.Term | tree.Ket | tree.Scalar | tree.Literal
        parts = tree.walk(rule.expression)
        if rule.arrow == "-=>" or not all(isinstance(node, constant) for node in parts):
            return False
        try:
            return bool(self.machine.run(tree.Query(rule.expression, rule.line)))
        except SemanticDBError:
            return False

    def _learn_run(self, rules: Ints, deferred: list[_Deferred]) -> None:
        if self.scan.ket_counts[rules].sum() < SHORTEST_RUN:
            for _, statement in self._statements(rules, deferred):
                self.runner.run(statement)
            return
        context, lines = self.machine.context, self.scan.rule_lines[rules]
        subjects, rows = self._intern(rules)
        by_operator = self._by_operator(rules)
        first_lines = [(int(lines[own[0]]), op) for op, own in by_operator.items()]
        first_lines += [(each.line, each.statement.op) for each in deferred]
        ops = list(dict.fromkeys(op for _, op in sorted(first_lines)))
        at = lines.searchsorted([each.line for each in deferred])
        in_order = np.insert(subjects, at, context.labels.intern_texts(x.label for x in deferred))
        entangled = np.zeros(len(rules), np.bool_)
        with context.batch(in_order, ops, self.line_count) as start:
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

    def _by_operator(self, rules: Ints) -> dict[str, Ints]:
        """Where each operator's rules are among these."""
        numbers, order = stable_sort(self.scan.operator_numbers[rules])
        starts = run_starts(numbers)
        names = [self.scan.operators[number] for number in numbers[starts].tolist()]
        return dict(zip(names, np.split(order, starts[1:]), strict=True))

    def _intern(self, rules: Ints) -> tuple[Ints, Rows]:
        """The subjects and values of these rules, as label numbers in the current context."""
        kets: slice | Ints = slice(self.offsets[rules[0]], self.offsets[rules[-1] + 1])
        counts = self.scan.ket_counts[rules]
        if rules[-1] - rules[0] + 1 > len(rules):
            kets = ranges(self.offsets[rules], counts)
        ids = self.machine.context.labels.intern(self.scan.labels[kets])
        coefficients = self.scan.coefficients
        lines = Rows(offsets_of(counts), ids, None if coefficients is None else coefficients[kets])
        is_value = np.ones(len(ids), np.bool_)
        is_value[lines.offsets[:-1]] = False
        return ids[lines.offsets[:-1]], lines.keeping(is_value).merged()

    def _statements(
        self, rules: Ints, deferred: list[_Deferred]
    ) -> Iterator[tuple[int, tree.Statement | None]]:
        """Both kinds in order, each with the number of its line."""
        parsed = {each.line: each.statement for each in deferred}
        for number in sorted([*self.scan.rule_lines[rules].tolist(), *parsed]):
            yield number, parsed.get(number) or self.runner.parse(Entry(self._line(number)))


def _read_padded(file: BinaryIO, size: int) -> Bytes:
    """The file with a line feed after it, and the slack that spans need."""
    buffer = np.empty(size + 1 + SLACK, np.uint8)
    size = file.readinto(buffer.data[:size])  # type: ignore[attr-defined]
    buffer[size:] = ord("\n")
    return buffer[: size + 1 + SLACK]
