"""A context: a named set of rules, and the orders in which they were learned."""

import heapq
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from itertools import groupby
from math import isfinite
from typing import Any, NamedTuple, TypeVar

from semantic_db.errors import EvaluationError
from semantic_db.store import thresholds
from semantic_db.store.edit_log import EditLog
from semantic_db.store.known import KnownOrder
from semantic_db.store.rules import Draft, Rule, Rules, StoredRule
from semantic_db.values.kets import Kets, Value, ket, overflow
from semantic_db.values.rounding import net

Built = TypeVar("Built")

CONTEXT_LABEL = "context"
CONTEXT_PREFIX = "context: "


class RuleEntry(NamedTuple):
    """Entries sort into `dump` order."""

    place: int
    stamp: int
    op: str
    label: str
    rule: Rule


class Context:
    def __init__(self, name: str) -> None:
        self.name = name
        # Only operators that have a rule, in the order they first did.
        self.operators: dict[str, Rules] = {}
        # Function rules, by number of stars and then by name.
        self.functions: dict[int, dict[str, Rule]] = {}
        self._function_changed: dict[str, int] = {}
        # The operators that have at some time lost their last rule, in that order.
        self.emptied: dict[str, None] = {}
        self._newly_stored: dict[tuple[str, str | int], StoredRule] = {}
        self.known = KnownOrder()
        self._derived: dict[Hashable, tuple[Hashable, Any]] = {}
        # Counts changes. Stamps are taken from it.
        self.clock = 0
        # How many of those were passing changes, which are put back before their statement ends.
        self.passing_changes = 0
        self._log: EditLog | None = None
        self._logged: Mapping[str, Rules] = {}
        self.learn("", CONTEXT_LABEL, ket(CONTEXT_PREFIX + name))
        self.saved_at = self.clock

    @property
    def is_saved(self) -> bool:
        return self.saved_at == self.clock

    @property
    def changes(self) -> int:
        return self.clock - self.passing_changes

    def log_changes(self, operators: Mapping[str, Rules], log: EditLog | None) -> None:
        """From now on, note in the log what any of these rules were before they change."""
        self._logged, self._log = operators, log

    def note_restored(self, is_saved: bool) -> None:
        """The rules are those of an earlier time, so nothing made from them since may be used."""
        self._derived = {}
        self.clock += 1
        self.saved_at = self.clock if is_saved else 0

    def derived(self, key: Hashable, version: Hashable, build: Callable[[], Built]) -> Built:
        """Something made from the rules, such as an index. It is rebuilt when `version` changes."""
        if key not in self._derived or self._derived[key][0] != version:
            self._derived.pop(key, None)
            self._derived[key] = version, build()
        built: Built = self._derived[key][1]
        return built

    def changed_since(self, clock: int) -> set[str]:
        """The operators with newer rules, leaving out the two that every context is given."""
        changed = {op for op, rules in self.operators.items() if rules.changed > clock}
        for op in changed & {"", "previous"}:
            if len(self.operators[op]) == 1 and CONTEXT_LABEL in self.operators[op]:
                changed.remove(op)
        return changed | {name for name, when in self._function_changed.items() if when > clock}

    def rule(self, op: str, label: str) -> Rule | None:
        """The label's own rule for `op`."""
        rules = self.operators.get(op)
        return None if rules is None else rules.get(label)

    def function(self, name: str, stars: int) -> Rule | None:
        return self.functions[stars].get(name) if stars in self.functions else None

    def uses_name(self, op: str) -> bool:
        """Whether any rule answers to `op` as a plain operator."""
        return op in self.operators or self.function(op, 1) is not None

    def has_had_rules(self, op: str) -> bool:
        """Whether it has a rule of any kind, or once did."""
        is_function = any(op in rules for rules in self.functions.values())
        return is_function or op in self.operators or op in self.emptied

    def stored_rules(self) -> Iterator[tuple[str, str | int, StoredRule]]:
        """Each with its operator, and its label or its number of stars."""
        for op, rules in self.operators.items():
            yield from ((op, x, rule) for x, rule in rules.edits() if isinstance(rule, StoredRule))
        for stars, named in self.functions.items():
            yield from ((op, stars, x) for op, x in named.items() if isinstance(x, StoredRule))

    def take_newly_stored(self) -> list[tuple[str, str | int, StoredRule]]:
        """The same for those learned since the last call. Some may be gone again."""
        new, self._newly_stored = self._newly_stored, {}
        return [(op, subject, rule) for (op, subject), rule in new.items()]

    def operators_of(self, label: str) -> list[str]:
        """The operators that the label has its own rule for, in learned order."""
        if self.known.place_of(label) < 0:
            return []
        stamps = [(rules.stamp_of(label), op) for op, rules in self.operators.items()]
        return [op for _, op in sorted(pair for pair in stamps if pair[0] is not None)]

    def rules_of(self, label: str) -> list[tuple[str, Rule]]:
        return [(op, rule) for op in self.operators_of(label) if (rule := self.rule(op, label))]

    def holders(self, *ops: str) -> Kets:
        """The labels that have their own rule for every one of `ops`, in known order."""
        if not all(op in self.operators for op in ops):
            return {}
        return self._listed([self.operators[op] for op in ops], every=True)

    def known_kets(self) -> Kets:
        """The labels that have any rule, in known order."""
        return self._listed(list(self.operators.values()), every=False)

    def rule_count(self) -> int:
        """Ket rules and function rules, not counting the one that names the context."""
        count = sum(map(len, self.operators.values())) + sum(map(len, self.functions.values()))
        return count - (self.rule("", CONTEXT_LABEL) is not None)

    def entries(self, ops: Collection[str] | None = None) -> Iterator[RuleEntry]:
        """The ket rules of these operators, or of all, in `dump` order."""
        chosen = [(op, rules) for op, rules in self.operators.items() if ops is None or op in ops]
        edits = sorted(entry for op, rules in chosen for entry in self.edit_entries(op, rules))
        tables = [
            map(RuleEntry._make, rules.table.entries(op, bytes(rules.hidden)))
            for op, rules in chosen
            if rules.table
        ]
        return heapq.merge(edits, *tables)

    def edit_entries(self, op: str, rules: Rules) -> Iterator[RuleEntry]:
        for label, rule in rules.edits():
            yield RuleEntry(self.known.place_of(label), rules.stamps[label], op, label, rule)

    def rules_by_label(self) -> Iterator[tuple[str, list[tuple[str, Rule]]]]:
        for label, entries in groupby(self.entries(), lambda entry: entry.label):
            yield label, [(entry.op, entry.rule) for entry in entries]

    def is_large(self, op: str) -> bool:
        """Whether a step that reads the whole operator should work on arrays."""
        rules = self.operators.get(op)
        if rules is None or rules.table is not None:
            return rules is not None
        plain = (rule for _, rule in rules.edits() if not isinstance(rule, StoredRule))
        return sum(len(rule[0]) for rule in plain) >= thresholds.PACKED_KETS

    def learn(self, op: str, label: str, rule: Rule | Draft) -> None:
        """Set a rule, which must not be empty."""
        rules = self.operators.get(op)
        if rules is None:
            rules = Rules()
        # A draft was noted before it grew.
        elif self._log is not None and self._logged.get(op) is rules and type(rule) is not list:
            self._log.note(rules, label)
        if label not in rules.stamps:
            self.known.admit(label)
        rules.changed = self.clock = self.clock + 1
        rules.put(label, rule, self.clock)
        if type(rule) is StoredRule:
            self._newly_stored[op, label] = rule
        self.operators[op] = rules

    def add(self, op: str, label: str, value: Value) -> None:
        """`+=>`: add a value that is not empty at the seam of the label's own rule."""
        draft, last = self._draft(op, label, value[0])
        sums = {x: net(last[x], c) if x in last else c for x, c in value[0].items()}
        if not all(map(isfinite, sums.values())):
            raise overflow()
        if not draft:
            draft.append(last)
        last.update(sums)
        self._extend(op, label, draft, value[1:])

    def append(self, op: str, label: str, value: Value) -> None:
        """`.=>`: put the elements of a value after those of the label's own rule."""
        self._extend(op, label, self._draft(op, label, {})[0], value)

    def take_out(self, op: str, label: str, labels: Collection[str]) -> bool:
        """`-=>`: remove labels from every position of the label's own rule. Says if any were."""
        rule = self.rule(op, label) or ()
        if isinstance(rule, StoredRule):
            raise EvaluationError(f"cannot take from {op} |{label}>: it is a stored rule")
        if not any(each in kets for kets in rule for each in labels):
            return False
        kept = tuple({x: c for x, c in kets.items() if x not in labels} for kets in rule)
        if any(kept):
            self.learn(op, label, kept)
        else:
            self.forget(op, label)
        return True

    def learn_function(self, name: str, stars: int, rule: Rule) -> None:
        if isinstance(rule, StoredRule):
            self._newly_stored[name, stars] = rule
        self._function_changed[name] = self.clock = self.clock + 1
        self.functions.setdefault(stars, {})[name] = rule

    def forget(self, op: str, label: str) -> None:
        """Remove the label's own rule. It keeps its place, but is not listed without rules."""
        if (op, label) != ("", CONTEXT_LABEL):
            self._remove(op, label)

    def forget_name(self) -> None:
        """Remove the rule that names the context, so that it is saved with no context line."""
        self._remove("", CONTEXT_LABEL)

    def _remove(self, op: str, label: str) -> None:
        rules = self.operators.get(op)
        if rules is None or label not in rules:
            return
        if self._log is not None and self._logged.get(op) is rules:
            self._log.note(rules, label)
        rules.changed = self.clock = self.clock + 1
        rules.remove(label)
        if not rules:
            del self.operators[op]
            self.emptied[op] = None

    def _draft(self, op: str, label: str, added: Kets) -> tuple[Draft, dict[str, float]]:
        """The rule as a list that may be changed, and its last element."""
        rules = self.operators.get(op)
        if rules and self._log is not None and self._logged.get(op) is rules:
            self._log.note_growth(rules, label, added)
        draft = rules.draft(label) if rules else None
        if draft is None:
            rule = self.rule(op, label) or ()
            if isinstance(rule, StoredRule):
                raise EvaluationError(f"cannot add to {op} |{label}>: it is a stored rule")
            draft = [*rule[:-1], dict(rule[-1].items())] if rule else []
        return draft, draft[-1] if draft else {}  # type: ignore[return-value]

    def _extend(self, op: str, label: str, draft: Draft, elements: Value) -> None:
        if elements:
            draft += [*elements[:-1], dict(elements[-1].items())]
        self.learn(op, label, draft)

    def _listed(self, chosen: list[Rules], every: bool) -> Kets:
        if any(rules.table for rules in chosen):
            from semantic_db.store.packed.listing import listed

            return listed(self.known.packed(), chosen, every)
        combine = set.intersection if every else set.union
        labels = combine(*(set(rules.stamps) for rules in chosen)) - {""}
        return dict.fromkeys(sorted(labels, key=self.known.place_of), 1.0)
