"""Renaming a label throughout a context.

New rules are built beside the old ones and put in their place at the end, so a refusal or an
interruption changes nothing, and `undo` has only to keep the old ones.
"""

import re
from copy import copy
from operator import is_

from semantic_db.errors import EvaluationError, Line
from semantic_db.store.context import CONTEXT_LABEL, CONTEXT_PREFIX, Context
from semantic_db.store.known import KnownOrder
from semantic_db.store.rules import Rule, Rules, StoredRule
from semantic_db.syntax.lines import QUOTED
from semantic_db.syntax.parser import parse_body
from semantic_db.values.kets import Kets, LazyKets, add_up
from semantic_db.values.labels import SELF, escape, unescape


def rename(context: Context, old: str, new: str) -> None:
    if old == new:
        return
    if CONTEXT_LABEL in (old, new) or old == CONTEXT_PREFIX + context.name:
        raise EvaluationError("rename cannot change |context> or the name of the context")
    renaming = _Renaming(context, old, new)
    operators = {op: renaming.operator(op, rules) for op, rules in context.operators.items()}
    functions = [
        (name, stars, renamed)
        for stars, rules in context.functions.items()
        for name, rule in rules.items()
        if (renamed := renaming.rule(rule)) is not rule
    ]
    if not functions and all(rules.changed <= context.clock for rules in operators.values()):
        raise EvaluationError(f"no rule in this context mentions |{old}>, so nothing was renamed")
    context.known, context.operators, context.clock = renaming.known, operators, renaming.clock
    for function in functions:
        context.learn_function(*function)
    context.note_restored(is_saved=False)


class _Renaming:
    def __init__(self, context: Context, old: str, new: str) -> None:
        self._old, self._new = old, new
        self._stored: dict[StoredRule, StoredRule] = {}
        # A new label takes over the old one's place. A known one gets the old one's rules last.
        self._is_merging = context.known.place_of(new) >= 0
        self.known = context.known if self._is_merging else self._handed_over(context.known)
        moved = context.operators_of(old)
        self._stamps = {op: stamp for stamp, op in enumerate(moved, context.clock + 1)}
        self.clock = context.clock + len(moved) + 1

    def operator(self, op: str, rules: Rules) -> Rules:
        renamed = self._over_renamed_table(rules)
        for label, rule in rules.edits():
            subject = self._new if label == self._old and not self._is_merging else label
            renamed.put(subject, changed := self.rule(rule), rules.stamps[label])
            if changed is not rule:
                renamed.changed = self.clock
        if op in self._stamps:
            renamed.changed = self.clock
            if self._is_merging:
                self._merge(op, renamed)
        return renamed

    def rule(self, rule: Rule) -> Rule:
        """The same object, unless it mentions the old label."""
        if isinstance(rule, StoredRule):
            if rule not in self._stored:
                self._stored[rule] = self._stored_rule(rule)
            return self._stored[rule]
        value = tuple([self._kets(kets) for kets in rule])
        return rule if all(map(is_, value, rule)) else value

    def _handed_over(self, known: KnownOrder) -> KnownOrder:
        if known.place_of(self._old) < 0:
            return known
        directory = known.directory
        if directory is not None and self._old not in known.recent:
            from semantic_db.store.packed.renaming import with_place_handed_over

            directory = with_place_handed_over(directory, self._old, self._new)
        order = KnownOrder(directory)
        order.recent = {self._label(label): place for label, place in known.recent.items()}
        return order

    def _over_renamed_table(self, rules: Rules) -> Rules:
        if rules.table is None:
            return Rules(None, rules.changed)
        from semantic_db.store.packed.renaming import renamed_table

        assert self.known.directory is not None
        table = renamed_table(rules.table, rules.hidden, self.known.directory, self._old, self._new)
        renamed = Rules(table, rules.changed if table.rows is rules.table.rows else self.clock)
        renamed.hidden[:], renamed.hidden_count = rules.hidden, rules.hidden_count
        return renamed

    def _merge(self, op: str, rules: Rules) -> None:
        moved, own = rules.get(self._old), rules.get(self._new)
        assert moved is not None
        if own is None:
            rules.put(self._new, moved, self._stamps[op])
        elif _meaning(own) != _meaning(moved):
            name = op or '""'
            raise EvaluationError(
                f"|{self._old}> and |{self._new}> have different rules for {name}, so nothing was "
                f"renamed; first drop one with unlearn[{name}]"
            )
        rules.remove(self._old)

    def _label(self, label: str) -> str:
        return self._new if label == self._old else label

    def _kets(self, kets: Kets) -> Kets:
        if type(kets) is not dict and isinstance(kets, LazyKets):
            from semantic_db.store.packed.renaming import renamed_kets

            return renamed_kets(kets, self._old, self._new)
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
