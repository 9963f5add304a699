"""Renaming a label throughout a context. Its caller's transaction takes back a refused one."""

from copy import copy
from dataclasses import replace
from operator import is_

import numpy as np

from semantic_db.errors import EvaluationError
from semantic_db.store.context import CONTEXT_LABEL, CONTEXT_PREFIX, Context
from semantic_db.store.rules import Rule, StoredRule
from semantic_db.store.table import Table
from semantic_db.syntax import tree
from semantic_db.syntax.parser import parse_line
from semantic_db.syntax.rewriter import rewrite
from semantic_db.values.kets import Kets, Value, add_up, overflow


def rename(context: Context, old: str, new: str) -> None:
    if old == new:
        return
    if CONTEXT_LABEL in (old, new) or old == CONTEXT_PREFIX + context.name:
        raise EvaluationError("rename cannot change |context> or the name of the context")
    version, renaming = context.version, _Renaming(context, old, new)
    renaming.in_values()
    renaming.as_subject()
    if context.version == version:
        raise EvaluationError(f"no rule in this context mentions |{old}>, so nothing was renamed")


class _Renaming:
    def __init__(self, context: Context, old: str, new: str) -> None:
        self._context, self._old, self._new = context, old, new
        # One stored rule may serve many labels.
        self._stored: dict[StoredRule, StoredRule] = {}

    def in_values(self) -> None:
        context = self._context
        for op, table in context.tables(context.operators()).items():
            for entry in context.irregular(op):
                if (rule := self._rule(entry.rule)) is not entry.rule:
                    context.put(op, entry.label, rule)
            self._in_rows(op, table)
        for (name, stars), function in list(context.functions.items()):
            if (rule := self._rule(function)) is not function:
                context.put_function(name, stars, rule)

    def as_subject(self) -> None:
        """A new label takes over the old one's place. A known one gets the old one's rules last."""
        context, old, new = self._context, self._old, self._new
        if context.ordinal(new) < 0:
            if context.operators_of(old):
                context.hand_over(old, new)
            return
        for op, moved in context.rules_of(old):
            if (own := context.get(op, new)) is None:
                context.put(op, new, moved)
            elif _meaning(own) != _meaning(moved):
                name = op or '""'
                raise EvaluationError(
                    f"|{old}> and |{new}> have different rules for {name}, so nothing was "
                    f"renamed; first drop one with unlearn[{name}]"
                )
            context.remove(op, old)

    def _in_rows(self, op: str, table: Table) -> None:
        old_id = table.labels.find(self._old)
        mentions = (table.rows.ids == old_id).nonzero()[0]
        if not len(mentions):
            return
        chosen = table.rows.offsets.searchsorted(mentions, "right") - 1
        rows, (new_id,) = table.rows.take(chosen), table.labels.intern_texts([self._new])
        rows = rows.with_ids(np.where(rows.ids == old_id, new_id, rows.ids))
        if not (rows := rows.merged()).are_finite():
            raise overflow()
        self._context.put_rows(op, table.subjects[chosen], rows)

    def _rule(self, rule: Rule) -> Rule:
        """The same object, unless it mentions the old label."""
        if isinstance(rule, StoredRule):
            if rule not in self._stored:
                self._stored[rule] = self._stored_rule(rule)
            return self._stored[rule]
        return self._value(rule)

    def _value(self, value: Value) -> Value:
        renamed = tuple([self._kets(kets) for kets in value])
        return value if all(map(is_, renamed, value)) else renamed

    def _label(self, label: str) -> str:
        return self._new if label == self._old else label

    def _kets(self, kets: Kets) -> Kets:
        return add_up((self._label(x), c) for x, c in kets.items()) if self._old in kets else kets

    def _bindings(self, bindings: tuple[tree.Binding, ...]) -> tuple[tree.Binding, ...]:
        return tuple((op, self._label(label)) for op, label in bindings)

    def _stored_rule(self, rule: StoredRule) -> StoredRule:
        bindings = self._bindings(rule.bindings)
        is_mentioned = any(self._node(node) is not node for node in tree.walk(rule.body))
        if not is_mentioned and bindings == rule.bindings:
            return rule
        renamed = copy(rule)
        renamed.body = rewrite(tree.rewrite(rule.body, self._spelt_out), self._node)
        renamed.code, renamed.bindings = None, bindings
        return renamed

    def _node(self, node: tree.Node) -> tree.Node:
        """The same object, unless it names the old label itself."""
        match node:
            case tree.Ket(self._old):
                return tree.Ket(self._new)
            case tree.Literal(value) if (renamed := self._value(value)) is not value:
                return tree.Literal(renamed)
            case tree.Stars(_, bindings) if self._bindings(bindings) != bindings:
                return replace(node, bindings=self._bindings(bindings))
        return node

    def _spelt_out(self, node: tree.Node) -> tree.Node:
        """A literal rule gets a node for each ket, so that only those are printed anew."""
        if isinstance(node, tree.Learn) and isinstance(node.expression, tree.Literal):
            is_mentioned = any(self._node(side) is not side for side in tree.children(node))
            return parse_line(node.line) if is_mentioned else node
        return node


def _meaning(rule: Rule) -> object:
    if isinstance(rule, StoredRule):
        return rule.arrow, rule.body.text
    return [dict(kets.items()) for kets in rule]
