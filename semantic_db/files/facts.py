"""Facts into and out of a context. A fact is a subject, an operator, an object, a coefficient."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from semantic_db.errors import FileError
from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.runtime import SUPPORTED_OPS
from semantic_db.files.formats import FORMATS, Reading, Writing
from semantic_db.kernels.arrays import (
    BLOCK,
    Floats,
    Ints,
    balanced_blocks,
    first_mentions,
    offsets_of,
    run_starts,
    sort_pairs,
    stable_sort,
)
from semantic_db.kernels.coefficients import Coefficients, compact, end_to_end
from semantic_db.kernels.columns import changes, distinct_texts
from semantic_db.kernels.labels import LabelTable, Spans
from semantic_db.kernels.rows import Rows
from semantic_db.output import Output
from semantic_db.results.public import checked_label
from semantic_db.store.context import CONTEXT_LABEL, Context, require_rules
from semantic_db.store.rules import StoredRule
from semantic_db.store.views import Listing
from semantic_db.text.messages import counted
from semantic_db.values.labels import escape, is_pattern

Fact = tuple[str, str, str, float]
Operators = str | Iterable[str] | None


class Merge(Enum):
    """What new facts do to a rule that their subject has already."""

    REPLACE = auto()
    ADD = auto()
    # As ADD, but for objects that the rule has, which stay as they are.
    UNION = auto()


class GeneralSubjectError(FileError):
    def __init__(self, subject: str) -> None:
        super().__init__(
            f"the subject |{escape(subject)}> would make a general rule, which answers for other "
            "kets too; rename it, or learn that rule with =>"
        )
        self.subject = subject


class _Runs(NamedTuple):
    """Neighbouring facts with one subject and operator form a run, which names those once."""

    subjects: Ints
    operators: Ints
    lengths: Ints
    objects: Ints
    coefficients: Coefficients


class Facts:
    """Collects an import. Nothing is known until `learn`, so one that fails learns nothing.

    As in the language, a fact with an empty subject or object says nothing.
    """

    def __init__(self, allows_general: bool = False, size: int = 0) -> None:
        """`size` is a guess at the bytes that the facts would take in a `.sw` file."""
        # Only RDF tells a subject `*` that was saved from a rule from one that is a name.
        self._allows_general = allows_general
        self._numbers: dict[str, int] = {}
        self._labels = LabelTable()
        self._labels.expect(size)
        self._parts: list[_Runs] = []

    @property
    def operators(self) -> list[str]:
        return list(self._numbers)

    def add(self, facts: Iterable[Fact]) -> None:
        remaining = iter(facts)
        while block := list(islice(remaining, BLOCK)):
            self.add_columns(*zip(*block, strict=True))

    def add_columns(
        self,
        subjects: Spans | Sequence[str],
        operators: str | Spans | Sequence[str],
        objects: Spans | Sequence[str],
        coefficients: Floats | Sequence[float] | None = None,
    ) -> None:
        """Add a fact for each row of these columns. One operator may stand for its column."""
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
        codes: Ints
        if isinstance(operators, str):
            names, codes = [operators], np.zeros(len(starts), np.int32)
        else:
            starts = np.sort(np.concatenate((starts, changes(operators))))
            starts = starts[run_starts(starts)]
            names, codes = distinct_texts(operators[starts])
        numbers = np.array([self._numbers.setdefault(name, len(self._numbers)) for name in names])
        lengths = np.diff(starts, append=len(objects))
        subjects = subjects[starts]
        is_starred = subjects.buffer.take(subjects.starts + subjects.lengths - 1) == ord("*")
        for subject in filter(is_pattern, subjects[is_starred].texts()):
            if not self._allows_general:
                raise GeneralSubjectError(subject)
        holders, ids = self._labels.intern(subjects), self._labels.intern(objects)
        self._parts.append(_Runs(holders, numbers[codes], lengths, ids, compact(weights)))

    def learn(self, machine: Machine) -> None:
        """Give each subject the sum of its facts for an operator, in place of any older rule."""
        self._merge(machine, Merge.REPLACE)

    def load(self, reading: Reading, merge: Merge) -> int:
        """Learn them as a file's, beside what is known. Counts the rules that were added to."""
        try:
            return self._merge(reading.machine, merge)
        except FileError as failure:
            raise FileError(f"{reading.name}: {failure.message}") from None

    def _merge(self, machine: Machine, merge: Merge) -> int:
        if not self._parts:
            return 0
        subjects, operators, runs = self._interned(machine.context)
        sums = {
            op: _summed(own, subjects, runs)
            for op, own in positions_by_name(operators, list(self._numbers)).items()
            if op != SUPPORTED_OPS
        }
        for op in sums:
            machine.warn_if_reserved(op)
        return teach(subjects, sums, merge, machine.context)

    def _interned(self, context: Context) -> tuple[Ints, Ints, Rows]:
        """The subject, operator and kets of each run."""
        parts, self._parts = self._parts, []
        weights = end_to_end([x.coefficients for x in parts], [len(x.objects) for x in parts])
        operators = np.concatenate([part.operators for part in parts])
        offsets = offsets_of(np.concatenate([part.lengths for part in parts]))
        ids = np.concatenate([part.subjects for part in parts] + [part.objects for part in parts])
        del parts
        context.offer_labels(self._labels)
        ids = context.labels.translated(self._labels, ids)
        return ids[: len(operators)], operators, Rows(offsets, ids[len(operators) :], weights)


def _spans(texts: Spans | Sequence[str]) -> Spans:
    try:
        return texts if isinstance(texts, Spans) else Spans.of(texts)
    except UnicodeEncodeError as fault:
        raise FileError(f"{fault.object!r} holds half of a character") from None


def _summed(chosen: Ints, subjects: Ints, runs: Rows) -> tuple[Ints, Rows]:
    """For each subject of the chosen runs, its first run and the sum of them all."""
    ordered, order = stable_sort(subjects[chosen])
    starts = run_starts(ordered)
    # By each subject's first run, so that rows which are in order already are not copied.
    ordered, order = sort_pairs(order[starts].repeat(np.diff(starts, append=len(order))), order)
    starts, chosen = run_starts(ordered), chosen[order].astype(np.int64)
    return chosen[starts], runs.take(chosen).joined(np.append(starts, len(chosen))).merged()


def teach(
    subjects: Ints, sums: dict[str, tuple[Ints, Rows]], merge: Merge, context: Context
) -> int:
    """Each operator has its rows, and their places among the subjects, which are in turn."""
    new, added = {}, 0
    for op, (firsts, rows) in sums.items():
        if merge is not Merge.REPLACE and context.count(op):
            known = _known_rows(context, op, subjects[firsts])
            rows, added = _added(known, rows, merge), added + int(known.filled().sum())
        if not rows.are_finite():
            row = rows.row_numbers()[np.isfinite(rows.weights()).argmin()]
            label = escape(context.labels.text(int(subjects[firsts[row]])))
            raise FileError(f"a coefficient of {op} |{label}> is not a finite number")
        new[op] = firsts, rows
    with context.batch(subjects, list(new), len(subjects)) as start:
        for op, (firsts, rows) in new.items():
            context.put_rows(op, subjects[firsts], rows, times=start + firsts)
    return added


def _known_rows(context: Context, op: str, subjects: Ints) -> Rows:
    rows, irregular = context.lookup(op, subjects)
    for number, rule in irregular.items():
        kind = "stored rule" if isinstance(rule, StoredRule) else "sequence"
        head = f"{op} |{escape(context.labels.text(number))}>"
        raise FileError(f"cannot add facts to {head}: it is a {kind}; unlearn it first")
    if context.is_own_record(op):
        return rows.keeping((subjects != context.labels.find(CONTEXT_LABEL))[rows.row_numbers()])
    return rows


def _added(known: Rows, new: Rows, merge: Merge) -> Rows:
    """Each known row with the new one of the same number."""
    if not len(known.ids):
        return new
    if merge is Merge.UNION:
        ours, theirs = (
            rows.row_numbers().astype(np.int64) << 32 | rows.ids for rows in (new, known)
        )
        new = new.keeping(~np.isin(ours, theirs))
    in_turn = np.arange(2 * len(new)).reshape(2, -1).T.ravel()
    both = Rows.concatenate([known, new]).take(in_turn)
    return both.joined(np.arange(0, len(both) + 1, 2)).merged()


def positions_by_name(numbers: Ints, names: Sequence[str]) -> dict[str, Ints]:
    """Where each name's number occurs, in order."""
    ordered, order = stable_sort(numbers)
    starts = run_starts(ordered)
    found = [names[number] for number in ordered[starts].tolist()]
    return dict(zip(found, np.split(order, starts[1:]), strict=True))


class Coded(NamedTuple):
    """A column whose item i is `texts[codes[i]]`."""

    texts: list[str]
    codes: Ints


class FactArrays(NamedTuple):
    """A context's facts in `dump` order. Rule i has `holders[i]`, `ops.codes[i]` and row i."""

    labels: LabelTable
    holders: Ints
    ops: Coded
    rows: Rows

    @property
    def subjects(self) -> Ints:
        return self.holders.repeat(self.rows.lengths())

    @property
    def operators(self) -> Coded:
        return Coded(self.ops.texts, self.ops.codes.repeat(self.rows.lengths()))

    @property
    def objects(self) -> Ints:
        return self.rows.ids

    @property
    def coefficients(self) -> Floats:
        # The receiver may change its array in place.
        return self.rows.weights().copy()

    def tuples(self) -> Iterator[Fact]:
        """Only a block of them at a time is made into strings."""
        return chain.from_iterable(map(self._block, balanced_blocks(self.rows.offsets)))

    def _block(self, rules: slice) -> Iterator[Fact]:
        rows = self.rows[rules]
        subjects = np.array(self.labels.texts(self.holders[rules]), object)
        ops = np.array(self.ops.texts, object)[self.ops.codes[rules]]
        heads = (each.repeat(rows.lengths()).tolist() for each in (subjects, ops))
        return zip(*heads, self.labels.texts(rows.ids), rows.weights().tolist(), strict=True)

    def coded(self, ids: Ints) -> Coded:
        """Label numbers as a column, whose texts are in order of first mention."""
        distinct = ids[first_mentions(ids, len(self.labels))]
        codes = np.zeros(len(self.labels), np.int32)
        codes[distinct] = np.arange(len(distinct))
        return Coded(self.labels.texts(distinct), codes[ids])

    def coded_together(self) -> tuple[list[str], Ints, Ints]:
        """The labels, subjects first, and the index of each subject and each object among them."""
        texts, codes = self.coded(np.concatenate((self.subjects, self.objects)))
        return texts, codes[: len(self.objects)], codes[len(self.objects) :]


def facts_to_save(writing: Writing, coefficients: bool = True) -> FactArrays:
    """Those of the first context that has any rules. A note says what they leave out.

    A format with no place for `coefficients` has those that are not 1 counted in the note.
    """
    first, *others = [x for x in writing.contexts if writing.operators_in(x)] or writing.contexts[
        :1
    ]
    ops, is_table = sorted(writing.operators_in(first)), FORMATS[writing.extension].adds_up
    facts, omissions = _facts_in(first, ops, with_general=not is_table)
    if not coefficients and (lost := int((facts.rows.weights() != 1).sum())):
        omissions.insert(0, counted(lost, "coefficient"))
    note_omissions(
        writing.output, f"a {writing.extension} file holds only facts", omissions, others
    )
    return facts


def facts_to_convert(machine: Machine, ops: Operators, holder: str) -> FactArrays:
    """Those of these operators or of all. A note says what `holder` has no place for."""
    facts, omissions = _facts_in(machine.context, _chosen(machine.context, ops))
    note_omissions(machine.output, f"{holder} holds only facts", omissions)
    return facts


def note_omissions(
    output: Output, reason: str, omissions: list[str], contexts: Sequence[Context] = ()
) -> None:
    if left_out := omissions + [f"the context '{each.name}'" for each in contexts]:
        separator = "; " if any(", " in each for each in omissions) else ", "
        output.note(f"{reason}; left out {separator.join(left_out)}")


def _facts_in(
    context: Context, ops: list[str], with_general: bool = False
) -> tuple[FactArrays, list[str]]:
    """The facts, and how many rules of each other kind these operators have."""
    left_out: Counter[str] = Counter()
    tables = {}
    for op, table in context.tables(ops).items():
        if context.is_own_record(op):
            table = table.where(table.ordinals != context.ordinal(CONTEXT_LABEL))
        if op and table and not with_general and table.is_general.any():
            left_out["general rule"] += int(table.is_general.sum())
            table = table.where(~table.is_general)
        if op and table:
            tables[op] = table
        elif table:
            left_out["nameless rule"] += len(table)
        for _, _, _, label, rule in context.irregular(op):
            is_stored = isinstance(rule, StoredRule)
            left_out["stored rule" if is_stored else "sequence" if label else "nameless rule"] += 1
    left_out["function rule"] = sum(name in ops for name, _ in context.functions)
    omissions = [counted(count, kind) for kind, count in left_out.items() if count]
    listed = Listing.merged([Listing.of(x, number) for number, x in enumerate(tables.values())])
    holders, ops_of_rules = (
        context.known_order().ids[listed.ordinals],
        Coded(list(tables), listed.tags),
    )
    return FactArrays(context.labels, holders, ops_of_rules, listed.rows), omissions


def _chosen(context: Context, ops: Operators) -> list[str]:
    known = sorted(context.changed_since(0))
    if ops is None:
        return known
    names = [ops] if isinstance(ops, str) or not isinstance(ops, Iterable) else ops
    chosen = list(dict.fromkeys(map(checked_label, names)))
    require_rules(chosen, known)
    return chosen
