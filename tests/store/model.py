"""The plain definition of a context: dicts, with no tables, caches or undo log."""

from copy import deepcopy
from dataclasses import dataclass, field

from semantic_db.store.rules import StoredRule
from semantic_db.values.kets import add_up
from semantic_db.values.labels import category_patterns


def plain(rule):
    """A rule in a form that compares the order of its kets too."""
    if isinstance(rule, StoredRule):
        return rule.body.text
    return rule and [list(kets.items()) for kets in rule]


@dataclass
class Model:
    # By label in known order, and then by operator in learned order. A stored rule is its text.
    rules: dict = field(default_factory=lambda: {"context": {"": [[("context: sw console", 1.0)]]}})
    # Those that have rules, in the order they last went from none to some.
    operators: list = field(default_factory=lambda: [""])
    used: set = field(default_factory=lambda: {""})

    def copy(self):
        return deepcopy(self)

    def get(self, op, label):
        return self.rules.get(label, {}).get(op)

    def find(self, op, label):
        rules = (self.get(op, each) for each in (label, *category_patterns(label), "*"))
        return next(filter(None, rules), None)

    def entries(self, op=None):
        every = [(x, *pair) for x, own in self.rules.items() for pair in own.items()]
        return [entry for entry in every if op in (None, entry[1])]

    def holders(self, *ops):
        return [x for x, own in self.rules.items() if x and own and set(ops) <= set(own)]

    def is_regular(self, op, label):
        rule = self.get(op, label)
        return isinstance(rule, list) and len(rule) == 1 and bool(rule[0] and label)

    def put(self, op, label, rule):
        self.rules.setdefault(label, {})[op] = rule
        self.used.add(op)
        if op not in self.operators:
            self.operators.append(op)

    def add(self, op, label, rule, is_appended=False):
        if (old := self.get(op, label)) and not is_appended:
            old, rule = old[:-1], [list(add_up(old[-1] + rule[0]).items()), *rule[1:]]
        self.put(op, label, (old or []) + rule)

    def remove(self, op, label):
        if self.get(op, label) is None or (op, label) == ("", "context"):
            return False
        del self.rules[label][op]
        if not self.entries(op):
            self.operators.remove(op)
        return True

    def hand_over(self, old, new):
        self.rules = {new if label == old else label: own for label, own in self.rules.items()}

    def invert(self, ops, left_out):
        inverses = {}
        for label, op, rule in self.entries():
            if op in ops and label not in left_out and isinstance(rule, list):
                for target, _ in (term for kets in rule for term in kets):
                    inverses.setdefault((f"inverse-{op}", target), []).append((label, 1.0))
        for (op, target), holders in inverses.items():
            if not isinstance(self.get(op, target), str):
                self.put(op, target, [list(add_up(holders).items())])
        for label, op, rule in self.entries():
            is_plain = isinstance(rule, list) and not label.endswith("*")
            if is_plain and op in [f"inverse-{x}" for x in ops] and (op, label) not in inverses:
                self.remove(op, label)
