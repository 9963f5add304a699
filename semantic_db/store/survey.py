"""What kinds of rule an operator has, for built-ins that can take a short cut with plain ones."""

from typing import NamedTuple

from semantic_db.store.context import Context
from semantic_db.store.rules import Rules, StoredRule
from semantic_db.values.labels import is_pattern


class Survey(NamedTuple):
    # Its answers are those of plain rules, so they change only when its own rules do.
    is_fixed: bool
    # It may answer for kets that have no rule of their own.
    is_general: bool
    # It is fixed, and every coefficient is above 0, so that nothing can cancel.
    is_positive: bool


def survey(context: Context, op: str) -> Survey:
    rules = context.operators.get(op)
    if rules is None or context.function(op, 1) is not None:
        return Survey(is_fixed=False, is_general=True, is_positive=False)
    return context.derived(("survey", op), rules.changed, lambda: _surveyed(rules))


def _surveyed(rules: Rules) -> Survey:
    table = rules.table
    is_general = any(map(is_pattern, rules.stamps)) or bool(table and table.patterns)
    values = [rule for _, rule in rules.edits() if not isinstance(rule, StoredRule)]
    is_fixed = len(values) == len(rules.stamps)
    weights = table.rows.coefficients if table else None
    is_positive = (weights is None or bool(weights.min() > 0)) and all(
        c > 0 for value in values for kets in value for c in kets.values()
    )
    return Survey(is_fixed, is_general, is_fixed and is_positive)
