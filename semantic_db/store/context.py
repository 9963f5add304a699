"""A context: a named set of rules. Every read and write of a rule goes through here."""

import heapq
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import groupby, takewhile
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from semantic_db.errors import EvaluationError
from semantic_db.store.edits import Edit, OperatorRules
from semantic_db.store.excerpts import Excerpt, Subjects
from semantic_db.store.order import KnownOrder
from semantic_db.store.rules import GrowingRule, Rule, RuleEntry, StoredRule, Subject, is_regular
from semantic_db.store.transactions import Journal, Undo
from semantic_db.store.unsaved import UnsavedWork
from semantic_db.text.messages import closest, did_you_mean
from semantic_db.values.kets import EMPTY, Value, first_label, ket

if TYPE_CHECKING:
    from semantic_db.kernels.arrays import Bools, Ints
    from semantic_db.kernels.kets import ArrayKets
    from semantic_db.kernels.labels import LabelTable, Numbering
    from semantic_db.kernels.rows import Rows
    from semantic_db.store.table import Table

Built = TypeVar("Built")

CONTEXT_LABEL = "context"
CONTEXT_PREFIX = "context: "
PREVIOUS = "previous"

# New rows join the dict of edits until those are this many kets, and this share of the rules that
# a new table would have to copy. Only speed and memory depend on it.
FEWEST_TABLE_KETS = 2_000
_MERGED_SHARE = 1 / 32
# So many operators are simply asked whether they have a label. Later ones are listed by label.
_ASKED_OPERATORS = 32


def is_bookkeeping(op: str, label: str) -> bool:
    """Whether this is one of the two rules that a context is given about itself."""
    return label == CONTEXT_LABEL and op in ("", PREVIOUS)


def require_rules(
    ops: Iterable[str],
    known: Collection[str],
    outcome: str = "",
    error: type[Exception] = EvaluationError,
) -> None:
    """Refuse an operator that somebody chose, but that is not among those with rules."""
    for op in ops:
        if op not in known:
            advice = did_you_mean(closest(op, sorted(known)))
            raise error(f"there are no rules for '{op}'{outcome}{advice}")


class Shadowed(NamedTuple):
    """A rule that is set aside while another stands in for it."""

    op: str
    label: str
    rules: OperatorRules
    edit: Edit | None
    rule: Rule | None
    time: int | None


class _Indexed(NamedTuple):
    index: Any
    rules: OperatorRules
    # The length of the known order when it was built. Its rows have ordinals below this.
    known: int


class Context:
    """A rule is *regular* if it is one superposition, which a row of a table can hold. Stored
    rules, sequences and rules for the empty label are *irregular*.
    """

    def __init__(self, name: str, journal: Journal, maybe_unsaved: dict[str, None]) -> None:
        self.name = name
        self._journal = journal
        self.unsaved = UnsavedWork(name, journal, maybe_unsaved)
        self._order = KnownOrder()
        # An operator stays here when its last rule goes.
        self._operators: dict[str, OperatorRules] = {"": OperatorRules(self._order)}
        # When each operator last went from no rules to some.
        self._since = {"": 0}
        # An operator of a label is one of the first, or is listed for it. Neither ever forgets.
        self._asked_operators = {""}
        self._listed_operators: dict[str, set[str]] = {}
        # Each operator's number of rules when they were last counted, and those written since.
        self._counts: dict[str, int] = {}
        self._total = 0
        self._uncounted: set[str] | None = None
        self._functions: dict[tuple[str, int], Rule] = {}
        self._function_versions: dict[str, int] = {}
        # By name and number of stars.
        self.functions: Mapping[tuple[str, int], Rule] = MappingProxyType(self._functions)
        # What the labels start with that a prefix such as `ex` stands for. RDF files give them.
        self.prefixes: dict[str, str] = {}
        # The folders that such files came from, numbered to keep their relative IRIs apart.
        self.rdf_folders: dict[str, int] = {}
        # The headings that a table had above an operator's subjects and above its objects.
        self.headings: dict[str, tuple[str, str]] = {}
        self._version = self._restored_at = 0
        # When each operator and subject was last given a stored rule, in that order.
        self._stored_at: dict[tuple[str, Subject], int] = {}
        self._backdated_to: int | None = None
        self._cache: dict[Hashable, tuple[Hashable, Any]] = {}
        self._indexes: dict[str, _Indexed] = {}
        self._order.admit(CONTEXT_LABEL)
        self._operators[""].restore(CONTEXT_LABEL, Edit(ket(CONTEXT_PREFIX + name), 0))

    # Reading single rules.

    def get(self, op: str, label: str) -> Rule | None:
        """The label's own rule for `op`."""
        rules = self._operators.get(op)
        return None if rules is None else rules.get(label)

    def find(self, op: str, label: str) -> Rule | None:
        """The label's own rule, or else that of the narrowest pattern that covers it."""
        rules = self._operators.get(op)
        return None if rules is None else rules.find(label)

    def function(self, name: str, stars: int) -> Rule | None:
        return self._functions.get((name, stars))

    def rule(self, op: str, subject: Subject) -> Rule:
        """`get` or `function`. It is empty if there is none."""
        rule = self.get(op, subject) if isinstance(subject, str) else self.function(op, subject)
        return rule or EMPTY

    def is_own_record(self, op: str) -> bool:
        """Whether `op |context>` is bookkeeping that names a context, and so is nobody's fact."""
        rule = self.get(op, CONTEXT_LABEL) if is_bookkeeping(op, CONTEXT_LABEL) else None
        return bool(rule) and (
            not op or (isinstance(rule, tuple) and first_label(rule).startswith(CONTEXT_PREFIX))
        )

    def time_of(self, op: str, label: str) -> int | None:
        """When the label got the operator, if it has it."""
        return self._rules(op).time_of(label)

    def operators_of(self, label: str) -> list[str]:
        """The operators that the label has its own rule for, in learned order."""
        if self._order.ordinal(label) < 0:
            return []
        ops = self._asked_operators.union(self._listed_operators.get(label, ()))
        times = [(self._operators[op].time_of(label), op) for op in ops if op in self._operators]
        return [op for _, op in sorted(pair for pair in times if pair[0] is not None)]

    def rules_of(self, label: str) -> list[tuple[str, Rule]]:
        return [(op, rule) for op in self.operators_of(label) if (rule := self.get(op, label))]

    def ordinal(self, label: str) -> int:
        """The label's place in the known order, or -1."""
        return self._order.ordinal(label)

    # Listing.

    def operators(self) -> list[str]:
        """Those that have ket rules, in the order they first did."""
        return sorted((op for op, r in self._operators.items() if r), key=self._since.__getitem__)

    def names(self) -> list[str]:
        """The operators that have rules, and then the functions."""
        return list(dict.fromkeys([*self.operators(), *(name for name, _ in self._functions)]))

    def former_operators(self) -> list[str]:
        """Those that have had ket rules, and have none left."""
        return [op for op, rules in self._operators.items() if not rules]

    def stored_rules(self, since: int = -1) -> Iterator[tuple[str, Subject, StoredRule]]:
        """Each with its operator, and its label or its number of stars.

        Given a `version`, it may leave out those that were there at the time.
        """
        since = since if since >= self._restored_at else -1
        newest = takewhile(lambda key: self._stored_at[key] > since, reversed(self._stored_at))
        for op, subject in list(newest)[::-1]:
            if isinstance(rule := self.rule(op, subject), StoredRule):
                yield op, subject, rule

    def count(self, op: str) -> int:
        """How many ket rules the operator has."""
        return len(self._operators.get(op, ()))

    def rule_count(self) -> int:
        """Ket rules and function rules, not counting the one that names the context."""
        uncounted, self._uncounted = self._uncounted, None
        if uncounted is None:
            self._counts, self._total, uncounted = {}, 0, set(self._operators)
        for op in uncounted:
            self._total += self.count(op) - self._counts.get(op, 0)
            self._counts[op] = self.count(op)
        # An open transaction announces only its first write to each operator.
        self._uncounted = set() if self._journal.current is self._journal.idle else uncounted
        return self._total + len(self._functions) - (self.get("", CONTEXT_LABEL) is not None)

    def known_count(self) -> int:
        """How many labels have ever had a rule."""
        return len(self._order)

    def uses_name(self, op: str) -> bool:
        """Whether any rule answers to `op` as a plain operator."""
        return bool(self._operators.get(op)) or (op, 1) in self._functions

    def has_had_rules(self, op: str) -> bool:
        """Whether it has a rule of any kind, or once did."""
        return op in self._operators or bool(self.arities(op))

    def arities(self, name: str) -> list[int]:
        """The number of stars in each function rule of this name."""
        if name not in self._function_versions:
            return []
        return [stars for each, stars in self._functions if each == name]

    def patterns(self, op: str) -> list[str]:
        """The general patterns, such as `*`, that have a rule for `op`."""
        return self._operators[op].patterns() if op in self._operators else []

    def holders(self, *ops: str) -> "ArrayKets":
        """The labels with their own rule for each of `ops`, or for any operator, in known order."""
        from semantic_db.store.views import listed

        def build() -> "ArrayKets":
            chosen = map(self._rules, set(ops)) if ops else self._operators.values()
            return listed(self._order, list(chosen), every=len(set(ops)) > 1)

        return self.cached(("holders", ops), self.version_of(*ops) if ops else self._version, build)

    def entries(self, ops: Collection[str] | None = None) -> Iterator[RuleEntry]:
        """The ket rules of these operators, or of all, in `dump` order."""
        chosen = [op for op in self._operators if ops is None or op in ops]
        edits = sorted(entry for op in chosen for entry in self._edit_entries(op))
        tables = [(op, self._operators[op].unedited()) for op in chosen]
        return heapq.merge(edits, *(table.entries(op) for op, table in tables if table))

    def rules_by_label(self) -> Iterator[tuple[str, list[tuple[str, Rule]]]]:
        for label, entries in groupby(self.entries(), lambda entry: entry.label):
            yield label, [(entry.op, entry.rule) for entry in entries]

    # Reading whole operators.

    @property
    def labels(self) -> "LabelTable":
        """Numbers the labels in this context's rows. It also keeps those that no rule mentions."""
        return self._order.labels

    def offer_labels(self, labels: "LabelTable") -> None:
        """Make these its `labels` if it has none yet, which saves numbering them again."""
        self._order.offer_labels(labels)

    def known_order(self) -> "Numbering":
        """`ordinal` for label numbers, and the way back."""
        return self._order.arrays()

    def rows(self, op: str) -> "Table":
        """The operator's regular rules."""
        return self.tables([op])[op]

    def tables(self, ops: Iterable[str]) -> "dict[str, Table]":
        """`rows` for each of several operators."""
        from semantic_db.store.views import tables_of

        versions = {op: self.version_of(op) for op in ops}
        stale = [op for op, now in versions.items() if not self._is_cached(("rows", op), now)]
        if stale:
            for op, table in tables_of(self._order, {x: self._rules(x) for x in stale}).items():
                self._cache["rows", op] = versions[op], table
        return {op: self._cache["rows", op][1] for op in versions}

    def irregular(self, op: str) -> list[RuleEntry]:
        """The operator's rules that `rows` leaves out, in known order."""

        def build() -> list[RuleEntry]:
            return sorted(self._edit_entries(op, lambda label, rule: not is_regular(label, rule)))

        return self.cached(("irregular", op), self.version_of(op), build)

    def lookup(self, op: str, ids: "Ints") -> "tuple[Rows, dict[int, Rule]]":
        """`get` for many label numbers: a row for each, and any irregular rules by number."""
        from semantic_db.store.views import lookup

        return lookup(self._order, self._rules(op), ids)

    # Keeping rules as they are now.

    def excerpt(self, op: str, subjects: Subjects) -> Excerpt:
        excerpt = self._rules(op).excerpt(subjects, {})
        for stars in subjects.singles if self._functions else ():
            if isinstance(stars, int) and (rule := self.function(op, stars)):
                excerpt.singles[stars] = rule
        return excerpt

    def renumbered(self, excerpt: Excerpt) -> Excerpt:
        """In this context's label numbers. What was saved outlives an `undo` that changed those."""
        table = excerpt.table
        return Excerpt(excerpt.singles, table.numbered_by(self.labels)) if table else excerpt

    def excerpts(self, ops: Collection[str] | None = None) -> dict[str, Excerpt]:
        """All the rules of these names, or of every name."""
        chosen = (op for op in self.operators() if ops is None or op in ops)
        found = {op: self._operators[op].whole() for op in chosen}
        for (name, stars), rule in self._functions.items():
            found.setdefault(name, Excerpt()).singles[stars] = rule
        return {name: each for name, each in found.items() if ops is None or name in ops}

    # What is made from the rules.

    @property
    def version(self) -> int:
        """It rises with every write, and with every undoing of one."""
        return self._version

    def changed_since(self, version: int) -> set[str]:
        """The operators and functions that have newer rules, other than only bookkeeping."""
        changed = {
            op
            for op, rules in self._operators.items()
            if rules.version > version and len(rules) > self.is_own_record(op)
        }
        return changed | {x for x, _ in self._functions if self._function_versions[x] > version}

    def version_of(self, *ops: str) -> Hashable:
        """It differs whenever the ket rules of these operators do."""
        return self._order, *[op in self._operators and self._operators[op].version for op in ops]

    def cached(self, key: Hashable, version: Hashable, build: Callable[[], Built]) -> Built:
        """Something made from the rules, such as an index. It is built again for a new version."""
        if not self._is_cached(key, version):
            self._cache.pop(key, None)
            self._cache[key] = version, build()
        built: Built = self._cache[key][1]
        return built

    def drop_cached(self, key: Hashable) -> None:
        self._cache.pop(key, None)

    def indexed(
        self,
        op: str,
        build: "Callable[[Table], Built]",
        update: Callable[[Built, set[str]], Built],
    ) -> Built:
        """The operator's one incremental index, which a write to a few rules does not discard.

        It is built from the rows of some earlier time, and told of each label written since.
        """
        rules, kept = self._rules(op), self._indexes.pop(op, None)
        if kept and kept.rules is rules and rules.written is not None:
            index, written = kept.index, rules.written
        else:
            index, irregular = build(rules.table or self.rows(op)), self.irregular(op)
            written = set(rules.edited_labels() if rules.table else (x.label for x in irregular))
        rules.written = set()
        index = update(index, written) if written else index
        known = kept.known if kept and index is kept.index else len(self._order)
        self._indexes[op] = _Indexed(index, rules, known)
        return index

    # Writing single rules.

    def put(self, op: str, label: str, rule: Rule) -> None:
        """Set a rule, which must not be empty. If it replaces one, it keeps that one's time."""
        self._put(op, label, rule)
        if type(rule) is StoredRule:
            self._note_stored(op, label)

    def add(self, op: str, label: str, value: Value, is_appended: bool = False) -> None:
        """`+=>`, or if `is_appended` then `.=>`, of a value that is not empty."""
        earlier = self._operators[op].unsummed(label) if op in self._operators else None
        if isinstance(earlier, StoredRule):
            raise EvaluationError(f"cannot add to {op} |{label}>: it is a stored rule")
        self._put(op, label, GrowingRule.of(earlier, value, is_appended) if earlier else value)

    def remove(self, op: str, label: str) -> bool:
        """Remove the label's own rule, and say if it had one. The context's name stays."""
        has_rule = op in self._operators and self._operators[op].time_of(label) is not None
        if not has_rule or (op, label) == ("", CONTEXT_LABEL):
            return False
        self._editing(op, label).restore(label, Edit(EMPTY, 0))
        return True

    def forget_memoized(self, op: str, rule: StoredRule) -> None:
        """Remove the rule's answers, but none that was written over, even by its equal."""
        for label, value in rule.memoized.items():
            edit = self._rules(op).edit(label)
            if edit.rule is value if edit else self.get(op, label) == value:
                self.remove(op, label)

    def remove_name(self) -> None:
        """Remove the rule that names the context, so that it is saved with no context line."""
        self._editing("", CONTEXT_LABEL).restore(CONTEXT_LABEL, Edit(EMPTY, 0))

    def put_function(self, name: str, stars: int, rule: Rule) -> None:
        for watcher in self._journal.watchers:
            watcher.note_function(self, name, stars)
        self._function_versions[name] = self._begin_write()
        self._note_stored(name, stars)
        self._journal.current.set_item(self._functions, (name, stars), rule)

    def assign(self, op: str, subject: Subject, rule: Rule) -> None:
        """Set a rule of either kind, or remove it if this one is empty."""
        if isinstance(subject, str):
            if rule:
                self.put(op, subject, rule)
            else:
                self.remove(op, subject)
        elif rule:
            self.put_function(op, subject, rule)
        elif (op, subject) in self._functions:
            self.put_function(op, subject, EMPTY)
            del self._functions[op, subject]

    def shadow(self, op: str, label: str, rule: Rule) -> Shadowed:
        """Let a rule, which may be empty, stand in until `unshadow`. It is not unsaved work."""
        # Reading settles a pending sum, which would pass for a change if the log came first.
        was_dirty, own = self.unsaved.is_dirty, self.get(op, label)
        rules = self._editing(op, label)
        old = Shadowed(op, label, rules, rules.edit(label), own, rules.time_of(label))
        if rule:
            self._put(op, label, rule)
        else:
            self.remove(op, label)
        self.unsaved.is_dirty = was_dirty
        return old

    def unshadow(self, old: Shadowed) -> None:
        was_dirty = self.unsaved.is_dirty
        rules = self._editing(old.op, old.label)
        # A step on the whole operator may have put it in a new table meanwhile.
        edit = old.edit if rules is old.rules else Edit(old.rule or EMPTY, old.time or 0)
        rules.restore(old.label, edit)
        log = self._journal.current.edits[rules]
        if rules.has_edit(old.label, log[old.label]):
            del log[old.label]
        self.unsaved.is_dirty = was_dirty

    def note_previous(self, name: str | None) -> None:
        """Record which context came before this one. That is no unsaved work either."""
        was_dirty = self.unsaved.is_dirty
        self.assign(PREVIOUS, CONTEXT_LABEL, EMPTY if name is None else ket(CONTEXT_PREFIX + name))
        self.unsaved.is_dirty = was_dirty

    # Writing many rules.

    def put_rows(
        self,
        op: str,
        subjects: "Ints",
        rows: "Rows",
        adds: "Bools | None" = None,
        times: "Ints | None" = None,
    ) -> None:
        """`put` each row that is not empty, or `add` it where `adds` says so.

        A row that adds must not meet an irregular rule. `times` are for use in a `batch`.
        """
        from semantic_db.store.table import merged, overriding

        if not (filled := rows.filled()).all():
            subjects, rows = subjects[filled], rows.where(filled)
            adds = None if adds is None else adds[filled]
            times = None if times is None else times[filled]
        if not len(subjects):
            return
        new, rules = self._admitted(subjects, rows, times), self._rules(op)
        if rules.kets - rules.rebuilt_kets + len(rows.ids) >= max(
            FEWEST_TABLE_KETS, rules.rebuilt_kets * _MERGED_SHARE
        ):
            old = self.rows(op) if rules else None
            self._replace(op, subjects, *overriding(merged(old, new, adds), self.irregular(op)))
            return
        for row, (_, time, _, label, rule) in enumerate(new.entries(op)):
            assert isinstance(rule, tuple)
            with self.backdated(time):
                (self.add if adds is not None and adds[row] else self.put)(op, label, rule)

    def add_rows(self, op: str, subjects: "Ints", rows: "Rows") -> None:
        """`put_rows` where every row adds, for when more may follow before the operator is read."""
        from semantic_db.store.additions import Additions, GrowingRules

        old, filled = self._rules(op), rows.filled()
        if old.kets < FEWEST_TABLE_KETS or self.irregular(op) or not filled.any():
            self.put_rows(op, subjects, rows, filled)
            return
        earlier = old.additions if isinstance(old, GrowingRules) else None
        additions = (earlier or Additions.to(self.rows(op))).plus(
            self._admitted(subjects[filled], rows.where(filled))
        )
        if additions.is_due:
            self._replace(op, subjects[filled], additions.summed(), ())
            return
        new = GrowingRules(self._order, additions, self._begin_write())
        self._install(op, subjects[filled], new)

    def remove_rows(self, op: str, subjects: "Ints") -> bool:
        """`remove` the rule of each label number, and say if there was any."""
        from semantic_db.store.table import without_subjects

        if not (before := self.count(op)):
            return False
        if not op:
            subjects = subjects[subjects != self.labels.find(CONTEXT_LABEL)]
        table, irregular = without_subjects(self.rows(op), self.irregular(op), subjects)
        if is_any := len(table) + len(irregular) < before:
            self._replace(op, subjects, table, irregular)
        return is_any

    def exchange(self, op: str, old: Excerpt, new: Excerpt) -> None:
        """Remove the rules of one excerpt's subjects, and put in those of another.

        A subject of both keeps the operator's place among its rules.
        """
        old, new = self.renumbered(old), self.renumbered(new)
        if new.table:
            self.put_rows(op, new.table.subjects, new.table.rows)
        if old.table:
            self.remove_rows(op, old.table.subjects_besides(new.table, new.singles))
        for subject in {**old.singles, **new.singles}:
            self.assign(op, subject, new.get(subject))

    @contextmanager
    def batch(self, subjects: "Ints", ops: Sequence[str], length: int) -> Iterator[int]:
        """For writing rules out of turn, with the effect of writing them in order.

        `subjects` and `ops` are in order of first mention. The block gets the first of `length`
        times, to pass to `put_rows` and `backdated`.
        """
        new_ops = [op for op in ops if not self.count(op)]
        start = self._begin_write()
        self._journal.clock += length
        self._order.admit_all(subjects)
        yield start
        for op in new_ops:
            self._mark_first_rule(op)

    @contextmanager
    def backdated(self, time: int) -> Iterator[None]:
        try:
            self._backdated_to = time
            yield
        finally:
            self._backdated_to = None

    def adopt(self, labels: "LabelTable", known: int, tables: "Mapping[str, Table]") -> None:
        """In a `batch`, use a snapshot's arrays in place. Only `context` may have had a rule.

        The first `known` labels, of which `context` is the first, become the known order.
        """
        from semantic_db.kernels.labels import Numbering

        own = {op: list(self.entries([op])) for op in [*self._operators, *tables]}
        self._begin_write()
        order = KnownOrder.of(labels, Numbering.of_first(known))
        self._journal.current.set_attribute(self, "_order", order)
        for op, entries in own.items():
            table = tables.get(op)
            self._replace(op, table.subjects if table else None, table, entries)

    def hand_over(self, old: str, new: str) -> None:
        """Give a label's rules and its place in the known order to one that has never had any."""
        from semantic_db.store.table import with_subject_renamed

        ops = [op for op, rules in self._operators.items() if rules.has_trace_of(old)]
        tables, irregular = self.tables(ops), {op: self.irregular(op) for op in ops}
        self._begin_write()
        self._journal.current.discard(self._order)
        self._journal.current.set_attribute(self, "_order", self._order.with_renamed(old, new))
        for op in ops:
            entries = [x._replace(label=new) if x.label == old else x for x in irregular[op]]
            both = self.labels.intern_texts([old, new])
            self._replace(op, both, with_subject_renamed(tables[op], old, new), entries)

    def _rules(self, op: str) -> OperatorRules:
        """For reading. An unknown operator gets an empty set of rules that is not kept."""
        return self._operators[op] if op in self._operators else OperatorRules(self._order)

    def _edit_entries(
        self, op: str, is_wanted: Callable[[str, Rule], bool] | None = None
    ) -> Iterator[RuleEntry]:
        for label, rule, time in self._rules(op).edits():
            if is_wanted is None or is_wanted(label, rule):
                yield RuleEntry(self._order.ordinal(label), time, op, label, rule)

    def _is_cached(self, key: Hashable, version: Hashable) -> bool:
        return key in self._cache and self._cache[key][0] == version

    def _put(self, op: str, label: str, rule: Rule | GrowingRule) -> None:
        rules = self._editing(op, label)
        if rules.replace(label, rule):
            return
        if (time := rules.time_of(label)) is None:
            time = self._version if self._backdated_to is None else self._backdated_to
            self._order.admit(label)
            if op not in self._asked_operators:
                self._note_holder(op, label)
            if not rules:
                self._mark_first_rule(op)
        rules.restore(label, Edit(rule, time))

    def _editing(self, op: str, label: str) -> OperatorRules:
        """The operator's rules, ready for a write to one label."""
        journal = self._journal
        rules = self._operators.get(op)
        if rules is None or (log := journal.current.edits.get(rules)) is None:
            self._begin_write()
            if rules is None:
                # The checkpoint takes it away again, so a new operator needs no entry in the log.
                rules = self._operators[op] = OperatorRules(self._order)
            for watcher in journal.watchers:
                watcher.note_rules(self, op, rules)
            if self._uncounted is not None:
                self._uncounted.add(op)
            log = journal.current.edits[rules] = {}
        if label not in log:
            log[label] = rules.edit(label)
        rules.version = self._version = journal.clock = journal.clock + 1
        if not self.unsaved.is_dirty:
            self.unsaved.set_dirty(True)
        return rules

    def _admitted(self, subjects: "Ints", rows: "Rows", times: "Ints | None" = None) -> "Table":
        """Rows that are about to be written, whose subjects now have their ordinals."""
        from semantic_db.store.table import Table, same_time

        now = self._begin_write()
        times = same_time(now, len(subjects)) if times is None else times
        if (ordinals := self.known_order().ordinals_of(subjects)).min() < 0:
            self._order.admit_all(subjects)
            ordinals = self.known_order().ordinals_of(subjects)
        return Table(self.labels, subjects, ordinals, times, rows)

    def _replace(
        self, op: str, written: "Ints | None", table: "Table | None", others: Iterable[RuleEntry]
    ) -> None:
        """Give the operator new rules, which differ for the subjects `written`.

        Undoing that is a matter of keeping the old ones.
        """
        if table and len(table.rows.ids) < FEWEST_TABLE_KETS:
            others, table = [*table.entries(op), *others], None
        new = OperatorRules(self._order, table, self._begin_write())
        for entry in others:
            new.restore(entry.label, Edit(entry.rule, entry.time))
            if isinstance(entry.rule, StoredRule):
                self._note_stored(op, entry.label)
        new.rebuilt_kets = new.kets
        self._install(op, written, new)

    def _install(self, op: str, written: "Ints | None", new: OperatorRules) -> None:
        old = self._rules(op)
        for watcher in self._journal.watchers:
            watcher.note_rules(self, op, old, written)
        self._asked_operators.add(op)
        if self._uncounted is not None:
            self._uncounted.add(op)
        if new and not old:
            self._mark_first_rule(op)
        self._journal.current.set_item(self._operators, op, new)
        self._cache.pop(("rows", op), None)
        self._indexes.pop(op, None)

    def _note_holder(self, op: str, label: str) -> None:
        if len(self._asked_operators) < _ASKED_OPERATORS:
            self._asked_operators.add(op)
        else:
            self._listed_operators.setdefault(label, set()).add(op)

    def _note_stored(self, op: str, subject: Subject) -> None:
        self._stored_at.pop((op, subject), None)
        self._stored_at[op, subject] = self._version

    def _mark_first_rule(self, op: str) -> None:
        since = self._since
        if (old := since.get(op)) is not None:
            self._journal.current.log((self, op), lambda: Undo(lambda: since.update({op: old})))
        since[op] = self._journal.tick()

    def _begin_write(self) -> int:
        self._journal.current.log(self, self._checkpoint)
        self.unsaved.set_dirty(True)
        self._version = self._journal.tick()
        return self._version

    def _checkpoint(self) -> Undo:
        journal, order, known = self._journal, self._order, len(self._order)
        unsaved = self.unsaved.checkpoint()
        backdated_to, operator_count = self._backdated_to, len(self._operators)

        def restore() -> None:
            order.cut_back(known)
            while len(self._operators) > operator_count:
                self._operators.popitem()
            # The ordinals that were cut off will be given out anew.
            self._indexes = {op: x for op, x in self._indexes.items() if x.known <= known}
            self._version = self._restored_at = journal.tick()
            unsaved.restore()
            self._backdated_to, self._uncounted = backdated_to, None

        return Undo(restore, on_commit=unsaved.on_commit)
