"""Rules as text, for `dump` and for `save`."""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from semantic_db.store.context import Context
from semantic_db.store.rules import Rule, StoredRule
from semantic_db.syntax.parser import is_operator_name
from semantic_db.syntax.printer import after_arrow, unparse
from semantic_db.syntax.tree import Stars
from semantic_db.values.kets import Value
from semantic_db.values.labels import escape
from semantic_db.values.printing import show_as_rule, show_exact, show_saved

DASHES = "-" * 40


class Style(NamedTuple):
    show: Callable[[Value], str]
    reads_back: bool
    lists_operators: bool = False


ROUNDED = Style(show_as_rule, reads_back=False)
EXACT = Style(show_exact, reads_back=True, lists_operators=True)
SAVED = Style(show_saved, reads_back=True)


def rule_line(op: str, label: str, rule: Rule, style: Style) -> str:
    if not style.reads_back:
        return f"{op} |{label}> {_right_side(rule, style)}"
    if isinstance(rule, tuple) and len(rule) == 1 and not rule[0]:
        # The start of a sequence, which no expression can spell: it would be the empty value.
        return "\n".join(f"{op} |{escape(label)}> {arrow} |>" for arrow in (":=>", ":.=>"))
    if isinstance(rule, StoredRule) or is_operator_name(op):
        return f"{op} |{escape(label)}> {_right_side(rule, style)}"
    return f"learn(|op: {escape(op)}>, |{escape(label)}>, {style.show(rule)})"


def label_lines(label: str, rules: list[tuple[str, Rule]], style: Style) -> Iterator[str]:
    if style.lists_operators:
        listed = style.show(({f"op: {op}": 1.0 for op, _ in rules},))
        yield f"supported-ops |{escape(label)}> => {listed}"
    for op, rule in rules:
        yield rule_line(op, label, rule, style)


def function_line(name: str, stars: int, rule: Rule, style: Style) -> str:
    subject = Stars(stars, rule.bindings if isinstance(rule, StoredRule) else ())
    return f"{name} {unparse(subject)} {_right_side(rule, style)}"


def function_groups(
    context: Context, style: Style, ops: Collection[str] | None = None
) -> Iterator[str]:
    """The function rules: one text for each number of stars."""
    groups: dict[int, list[str]] = {stars: [] for _, stars in context.functions}
    for (name, stars), rule in context.functions.items():
        if ops is None or name in ops:
            groups[stars].append(function_line(name, stars, rule, style))
    return ("\n".join(lines) for lines in groups.values() if lines)


def context_lines(context: Context, style: Style) -> Iterator[str]:
    yield DASHES
    for number, (label, rules) in enumerate(context.rules_by_label()):
        if number:
            yield ""
        yield from label_lines(label, rules, style)
    for group in function_groups(context, style):
        yield from ("", group)
    yield DASHES


def _right_side(rule: Rule, style: Style) -> str:
    if isinstance(rule, StoredRule):
        return after_arrow(rule.arrow, rule.body.text)
    return f"=> {style.show(rule)}"
