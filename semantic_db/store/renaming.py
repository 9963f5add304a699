"""Renaming a label throughout a context. Its caller's transaction takes back a refused one."""

import re
from copy import copy
from operator import is_

import numpy as np

from semantic_db.errors import EvaluationError, Line
from semantic_db.kernels.rows import Rows
from semantic_db.store.context import CONTEXT_LABEL, CONTEXT_PREFIX, Context
from semantic_db.store.rules import Rule, StoredRule
from semantic_db.store.table import Table
from semantic_db.syntax.lines import QUOTED
from semantic_db.syntax.parser import parse_body
from semantic_db.values.kets import Kets, add_up, overflow
from semantic_db.values.labels import SELF, escape, unescape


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
        rows = Rows(rows.offsets, np.where(rows.ids == old_id, new_id, rows.ids), rows.coefficients)
        if not np.isfinite((rows := rows.merged()).weights()).all():
            raise overflow()
        self._context.put_rows(op, table.subjects[chosen], rows)

    def _rule(self, rule: Rule) -> Rule:
        """The same object, unless it mentions the old label."""
        if isinstance(rule, StoredRule):
            if rule not in self._stored:
                self._stored[rule] = self._stored_rule(rule)
            return self._stored[rule]
        value = tuple([self._kets(kets) for kets in rule])
        return rule if all(map(is_, value, rule)) else value

    def _label(self, label: str) -> str:
        return self._new if label == self._old else label

    def _kets(self, kets: Kets) -> Kets:
        return add_up((self._label(x), c) for x, c in kets.items()) if self._old in kets else kets

    def _stored_rule(self, rule: StoredRule) -> StoredRule:
        text = QUOTED.sub(self._written_ket, rule.body.text)
        bindings = tuple((op, self._label(label)) for op, label in rule.bindings)
        if (text, bindings) == (rule.body.text, rule.bindings):
            return rule
        source, first, _ = rule.body.statements[0].line
        renamed = copy(rule)
        renamed.body = parse_body([Line(source, *x) for x in enumerate(text.split("\n"), first)])
        renamed.code, renamed.bindings = None, bindings
        return renamed

    def _written_ket(self, match: re.Match[str]) -> str:
        written = match[0][1:-1]
        is_old = match["ket"] and unescape(written) == self._old and not SELF.fullmatch(written)
        return f"|{escape(self._new)}>" if is_old else match[0]


def _meaning(rule: Rule) -> object:
    if isinstance(rule, StoredRule):
        return rule.arrow, rule.body.text
    return [dict(kets.items()) for kets in rule]
