"""Random writes, transactions and reads, against the plain model of a context."""

from contextlib import suppress
from functools import partial
from random import Random

import numpy as np
import pytest

from semantic_db.errors import EvaluationError, Line
from semantic_db.kernels.kets import rows_of
from semantic_db.store.inverse import create_inverse, find_inverse
from semantic_db.store.knowledge import Knowledge
from semantic_db.store.renaming import rename
from semantic_db.store.rules import StoredRule
from semantic_db.syntax.parser import parse_body
from semantic_db.values.kets import add_up
from twins import ARRAYS, DICTS, MIXED, under

from .model import Model, plain

OPS = ["f", "g", "inverse-f", ""]
LABELS = [*"abcdefgh", "é", "p: q", "p: *", "*"]
SUBJECTS = [*LABELS, "", "context"]
STORED = StoredRule(parse_body([Line("<test>", 1, "|stored>")]))
SETTINGS = pytest.mark.parametrize("sizes", [DICTS, ARRAYS, MIXED], ids=["dicts", "arrays", "mix"])


class Abandoned(Exception):
    pass


class Pair:
    """A context and its model, which are given the same writes."""

    def __init__(self, seed):
        self.rng = Random(seed)
        self.knowledge = Knowledge()
        self.context = self.knowledge.current
        self.model = Model()
        self.before_steps = []
        self.serial = 0

    def kets(self):
        labels = self.rng.sample(LABELS, self.rng.randint(1, 4))
        return {label: self.rng.choice([1.0, 1.0, 2.0, -0.5]) for label in labels}

    def value(self):
        return self.rng.choice([*[(self.kets(),)] * 4, (self.kets(), {}, self.kets())])

    def key(self):
        op = self.rng.choice(OPS)
        return op, self.rng.choice(SUBJECTS if op else LABELS)

    def ids(self, labels):
        return self.context.labels.intern_texts(labels)

    # Writes.

    def put(self):
        key, rule = self.key(), self.rng.choice([*[self.value()] * 6, STORED, ({},)])
        self.context.put(*key, rule)
        self.model.put(*key, plain(rule))

    def add(self):
        key, is_appended = self.key(), self.rng.random() < 0.2
        if isinstance(self.model.get(*key), str):
            with pytest.raises(EvaluationError, match="stored rule"):
                self.context.add(*key, self.value())
            return
        for _ in range(self.rng.choice([1, 1, 2, 25])):
            self.context.add(*key, value := self.value(), is_appended)
            self.model.add(*key, plain(value), is_appended)

    def remove(self):
        key = self.rng.choice(OPS), self.rng.choice(SUBJECTS)
        assert self.context.remove(*key) == self.model.remove(*key)

    def remove_rows(self):
        op, labels = self.rng.choice(OPS), self.rng.choices(SUBJECTS, k=self.rng.randrange(12))
        removed = [self.model.remove(op, label) for label in labels]
        assert self.context.remove_rows(op, self.ids(labels)) == any(removed)

    def row(self, op, may_be_empty):
        """A label, its kets, and whether they are added."""
        label = self.rng.choice(LABELS)
        kets = {} if may_be_empty and self.rng.random() < 0.1 else self.kets()
        can_add = self.model.get(op, label) is None or self.model.is_regular(op, label)
        return label, kets, can_add and self.rng.random() < 0.4

    def write_rows(self, op, rows, times=None):
        subjects = self.ids([label for label, _, _ in rows])
        values = rows_of(self.context.labels, [kets for _, kets, _ in rows])
        adds = np.array([adds for _, _, adds in rows], np.bool_)
        self.context.put_rows(op, subjects, values, adds, times)

    def model_rows(self, keyed_rows):
        for op, (label, kets, adds) in keyed_rows:
            if kets:
                (self.model.add if adds else self.model.put)(op, label, plain((kets,)))

    def put_rows(self):
        op = self.rng.choice(OPS)
        rows = [self.row(op, may_be_empty=True) for _ in range(self.rng.randrange(10))]
        self.write_rows(op, rows)
        self.model_rows((op, row) for row in rows)

    def batch(self):
        ops = self.rng.choices(OPS, k=self.rng.randint(1, 12))
        rows = [self.row(op, may_be_empty=False) for op in ops]
        subjects = self.ids([label for label, _, _ in rows])
        with self.context.batch(subjects, list(dict.fromkeys(ops)), len(ops)) as start:
            for op in sorted(set(ops)):
                own = [turn for turn, each in enumerate(ops) if each == op]
                self.write_rows(op, [rows[turn] for turn in own], start + np.array(own))
        self.model_rows(zip(ops, rows, strict=True))

    def rename(self):
        self.serial += 1
        old, new = self.rng.choice(LABELS), f"new {self.serial}"
        with suppress(EvaluationError):
            rename(self.context, old, new)
        if self.model.rules.get(old):
            self.model.hand_over(old, new)
        for label, op, rule in self.model.entries():
            if isinstance(rule, list):
                terms = ([(new if x == old else x, c) for x, c in kets] for kets in rule)
                self.model.put(op, label, plain(tuple(map(add_up, terms))))

    def invert(self):
        if self.rng.random() < 0.7:
            find_inverse(self.context, op := self.rng.choice(OPS))
            self.model.invert([op], {""})
        else:
            create_inverse(self.context)
            self.model.invert(
                [op for op in self.model.used if "inverse" not in op], {"", "context"}
            )

    def shadow(self):
        (op, label), rule = self.key(), self.rng.choice([self.value(), self.value(), ()])
        own = dict(self.model.rules.get(label, {}))
        self.model.used.add(op)
        shadowed = self.context.shadow(op, label, rule)
        self.model.put(op, label, plain(rule)) if rule else self.model.remove(op, label)
        self.read()
        if self.rng.random() < 0.5:
            # This may put the operator in a new table.
            rows = [(x, self.kets(), False) for x in self.rng.sample(LABELS, 5) if x != label]
            self.write_rows(op, rows)
            self.model_rows((op, row) for row in rows)
        self.context.unshadow(shadowed)
        if op in own:
            self.model.put(op, label, own[op])
            self.model.rules[label] = own
        else:
            self.model.remove(op, label)

    def write(self, depth=0):
        writes = [self.put, self.add, self.remove, self.remove_rows, self.put_rows, self.batch]
        writes += [self.put, self.rename, self.invert, self.shadow]
        self.rng.choice(writes + [partial(self.transaction, depth + 1)] * 2 * (depth < 3))()

    def transaction(self, depth=0):
        before = self.model.copy()
        try:
            with self.knowledge.transaction():
                # One whose writes cancel out would leave no trace, not even in the known order.
                self.serial += 1
                self.context.put("count", "context", value := ({str(self.serial): 1.0},))
                self.model.put("count", "context", plain(value))
                for _ in range(self.rng.randint(1, 4)):
                    self.write(depth)
                    if self.rng.random() < 0.3:
                        self.read()
                if self.rng.random() < 0.25:
                    raise Abandoned
        except Abandoned:
            self.model = before
        else:
            self.before_steps += [before] * (depth == 0)

    def undo(self):
        assert (self.knowledge.undo() is not None) == bool(self.before_steps)
        if self.before_steps:
            self.model = self.before_steps.pop()

    # Reads. Each fills a cache or settles a sum, so they are not all done at every step.

    def read(self):
        self.rng.choice(self.readers())(self.rng.choice(OPS))

    def read_all(self):
        for op in OPS:
            for reader in self.readers():
                reader(op)

    def readers(self):
        return [self.singles, self.listings, self.rows, self.lookup, self.holders, self.index]

    def singles(self, op):
        context, model = self.context, self.model
        for label in [*SUBJECTS, "p: z", "unknown"]:
            assert plain(context.find(op, label)) == model.find(op, label)
            assert plain(context.get(op, label)) == model.get(op, label)
            assert context.operators_of(label) == list(model.rules.get(label, ()))
        assert set(context.patterns(op)) == {x for x in ("*", "p: *") if model.get(op, x)}

    def listings(self, op):
        context, model = self.context, self.model
        assert [(e.label, e.op, plain(e.rule)) for e in context.entries()] == model.entries()
        assert context.operators() == model.operators
        assert list(map(context.ordinal, model.rules)) == list(range(context.known_count()))
        assert context.count(op) == len(model.entries(op))
        assert context.rule_count() == len(model.entries()) - 1
        stored = {(x, op) for x, op, rule in model.entries() if isinstance(rule, str)}
        assert {(x, op) for op, x, _ in context.stored_rules()} == stored

    def rows(self, op):
        found = {True: self.context.rows(op).entries(op), False: self.context.irregular(op)}
        for is_regular, entries in found.items():
            assert [(e.label, op, plain(e.rule)) for e in entries] == [
                e for e in self.model.entries(op) if self.model.is_regular(op, e[0]) == is_regular
            ]

    def lookup(self, op):
        labels = self.rng.choices([*SUBJECTS, "unknown"], k=self.rng.choice([0, 2, 20]))
        rows, irregular = self.context.lookup(op, ids := self.ids(labels))
        for row, (label, number) in enumerate(zip(labels, ids.tolist(), strict=True)):
            own = rows[row : row + 1]
            terms = list(zip(self.context.labels.texts(own.ids), own.weights(), strict=True))
            assert bool(terms) == self.model.is_regular(op, label)
            assert ([terms] if terms else plain(irregular.get(number))) == self.model.get(op, label)

    def holders(self, op):
        for ops in ([], [op], [op, "f"]):
            assert list(self.context.holders(*ops)) == self.model.holders(*ops)

    def index(self, op):
        """The simplest incremental index: a copy of the rules, each with its ordinal."""

        def build(table):
            return {e.label: (e.ordinal, plain(e.rule)) for e in table.entries(op)}

        def update(index, written):
            index |= {x: (self.context.ordinal(x), plain(self.context.get(op, x))) for x in written}
            return {label: pair for label, pair in index.items() if pair[1]}

        known = list(self.model.rules)
        expected = {label: (known.index(label), rule) for label, _, rule in self.model.entries(op)}
        assert self.context.indexed(op, build, update) == expected


@SETTINGS
@pytest.mark.parametrize("seed", range(12))
def test_a_context_equals_its_model(seed, sizes):
    pair = Pair(seed)
    with under(sizes):
        for _ in range(30):
            pair.undo() if pair.rng.random() < 0.25 else pair.transaction()
            pair.read()
            assert pair.context.unsaved.changes == len(pair.before_steps)
        pair.read_all()
        while pair.before_steps:
            pair.undo()
            pair.read()
        pair.read_all()
    assert pair.model == Model()
