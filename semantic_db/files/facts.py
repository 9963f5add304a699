"""Facts, which are what tables and RDF hold: a subject, an operator, an object, a coefficient."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from semantic_db.errors import FileError
from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.runtime import SUPPORTED_OPS
from semantic_db.files.formats import Writing
from semantic_db.kernels.arrays import BLOCK, Floats, Ints, offsets_of, run_starts, stable_sort
from semantic_db.kernels.columns import changes, joined
from semantic_db.kernels.labels import LabelTable, Spans
from semantic_db.kernels.rows import Rows
from semantic_db.store.context import Context, is_bookkeeping
from semantic_db.store.rules import StoredRule
from semantic_db.syntax.parser import is_operator_name
from semantic_db.text.plurals import counted
from semantic_db.values.labels import escape

Fact = tuple[str, str, str, float]


class _Runs(NamedTuple):
    """Neighbouring facts with one subject and operator form a run, which names those once."""

    subjects: Spans
    operators: Ints
    lengths: Ints
    objects: Spans
    coefficients: Floats | None


class Facts:
    """Collects an import. Nothing is known until `learn`, so one that fails learns nothing.

    As in the language, a fact with an empty subject or object says nothing.
    """

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._parts: list[_Runs] = []
        self._singles: list[Fact] = []

    @property
    def operators(self) -> list[str]:
        self._flush()
        return list(self._numbers)

    def add(self, subject: str, operator: str, object: str, coefficient: float = 1.0) -> None:
        self._singles.append((subject, operator, object, coefficient))
        if len(self._singles) >= BLOCK:
            self._flush()

    def add_columns(
        self,
        subjects: Spans | Sequence[str],
        operators: str | Spans | Sequence[str],
        objects: Spans | Sequence[str],
        coefficients: Floats | Sequence[float] | None = None,
    ) -> None:
        """Add a fact for each row of these columns. One operator may stand for its column."""
        self._flush()
        subjects, objects = _spans(subjects), _spans(objects)
        weights = None if coefficients is None else np.asarray(coefficients, np.float64)
        if not isinstance(operators, str):
            operators = _spans(operators)
        if not (subjects.lengths.all() and objects.lengths.all()):
            kept = (subjects.lengths > 0) & (objects.lengths > 0)
            subjects, objects = subjects[kept], objects[kept]
            operators = operators if isinstance(operators, str) else operators[kept]
            weights = None if weights is None else weights[kept]
        if not len(objects):
            return
        starts = changes(subjects)
        places: Ints
        if isinstance(operators, str):
            names, places = [operators], np.zeros(len(starts), np.int32)
        else:
            starts = np.sort(np.concatenate((starts, changes(operators))))
            starts, table = starts[run_starts(starts)], LabelTable()
            places = table.intern(operators[starts])
            names = table.spans().texts()
        numbers = np.array([self._numbers.setdefault(name, len(self._numbers)) for name in names])
        lengths = np.diff(starts, append=len(objects))
        weights = None if weights is None or (weights == 1).all() else weights
        self._parts.append(_Runs(subjects[starts], numbers[places], lengths, objects, weights))

    def learn(self, machine: Machine) -> None:
        """Give each subject the sum of its facts for an operator, in place of any older rule."""
        self._flush()
        if not self._parts:
            return
        context = machine.context
        subjects, operators, runs = self._interned(context.labels)
        names = list(self._numbers)
        numbers, order = stable_sort(operators)
        starts = run_starts(numbers)
        new = {
            names[number]: _summed(own, subjects, runs)
            for number, own in zip(numbers[starts], np.split(order, starts[1:]), strict=True)
            if names[number] != SUPPORTED_OPS
        }
        for op, (firsts, rows) in new.items():
            if rows.coefficients is not None and not np.isfinite(rows.coefficients).all():
                row = rows.row_numbers()[np.isfinite(rows.coefficients).argmin()]
                label = escape(context.labels.text(int(subjects[firsts[row]])))
                raise FileError(f"a coefficient of {op} |{label}> is not a finite number")
        with context.batch(subjects, list(new), len(subjects)) as start:
            for op, (firsts, rows) in new.items():
                context.put_rows(op, subjects[firsts], rows, times=start + firsts)
        for op in new:
            machine.warn_if_reserved(op)

    def _flush(self) -> None:
        singles, self._singles = self._singles, []
        if singles:
            self.add_columns(*zip(*singles, strict=True))

    def _interned(self, labels: LabelTable) -> tuple[Ints, Ints, Rows]:
        """The subject, operator and kets of each run."""
        parts, self._parts = self._parts, []
        weights = None
        if any(part.coefficients is not None for part in parts):
            weights = np.concatenate(
                [
                    np.ones(len(p.objects)) if p.coefficients is None else p.coefficients
                    for p in parts
                ]
            )
        operators = np.concatenate([part.operators for part in parts])
        offsets = offsets_of(np.concatenate([part.lengths for part in parts]))
        texts = joined([part.subjects for part in parts] + [part.objects for part in parts])
        del parts
        ids = labels.intern(texts)
        return ids[: len(operators)], operators, Rows(offsets, ids[len(operators) :], weights)


def _spans(texts: Spans | Sequence[str]) -> Spans:
    try:
        return texts if isinstance(texts, Spans) else Spans.of(texts)
    except UnicodeEncodeError as fault:
        raise FileError(f"{fault.object!r} holds half of a character") from None


def _summed(chosen: Ints, subjects: Ints, runs: Rows) -> tuple[Ints, Rows]:
    """For each subject of the chosen runs, its first run and the sum of them all."""
    ordered, order = stable_sort(subjects[chosen])
    starts, chosen = run_starts(ordered), chosen[order].astype(np.int64)
    return chosen[starts], runs.take(chosen).joined(np.append(starts, len(chosen))).merged()


def operator_name(header: str) -> str:
    """The header if it can be typed as an operator, or else its words joined by hyphens."""
    header = unicodedata.normalize("NFC", header.strip())
    if header and header != SUPPORTED_OPS and is_operator_name(header):
        return header
    kept = "".join(c if unicodedata.category(c)[0] in "LMN" or c == "_" else " " for c in header)
    name = "-".join(kept.split()).strip("_-")
    if name and name != SUPPORTED_OPS and is_operator_name(name):
        return name
    name = f"column-{name}".rstrip("-")
    return name if is_operator_name(name) else re.sub(r"[^-\w]", "", name, flags=re.ASCII)


def facts_of(writing: Writing, coefficients: bool = True) -> Iterator[Fact]:
    """The facts to save, in `dump` order. After the last, a note says what they leave out.

    A format with no place for `coefficients` has those that are not 1 counted in the note.
    """
    return chain.from_iterable(_facts_by_rule(writing, coefficients))


def _facts_by_rule(writing: Writing, coefficients: bool) -> Iterator[list[Fact]]:
    contexts = [each for each in writing.contexts if _chosen(each, writing)]
    left_out: Counter[str] = Counter()
    for context in contexts[:1]:
        ops = _chosen(context, writing)
        for _, _, op, label, rule in context.entries(ops):
            if is_bookkeeping(op, label):
                continue
            if isinstance(rule, StoredRule):
                left_out["stored rule"] += 1
            elif len(rule) > 1:
                left_out["sequence"] += 1
            elif not (op and label):
                left_out["nameless rule"] += 1
            else:
                facts = [(label, op, x, c) for x, c in rule[0].items()]
                if not coefficients:
                    left_out["coefficient"] += sum(fact[3] != 1 for fact in facts)
                yield facts
        left_out["function rule"] = sum(name in ops for name, _ in context.functions)
    omissions = [counted(count, kind) for kind, count in left_out.items() if count]
    omissions += [f"the context '{each.name}'" for each in contexts[1:]]
    if omissions:
        writing.output.note(
            f"a {writing.extension} file holds only facts; left out {', '.join(omissions)}"
        )


def _chosen(context: Context, writing: Writing) -> set[str]:
    ops = context.changed_since(0)
    return ops if writing.ops is None else ops & writing.ops
