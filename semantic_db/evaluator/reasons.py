"""The words of a trace: values cut short, and why a rule did or did not answer."""

from semantic_db.evaluator.doubts import Taught
from semantic_db.evaluator.operator_names import is_unknown
from semantic_db.evaluator.registry import REGISTRY
from semantic_db.store.knowledge import Knowledge
from semantic_db.store.rules import Rule, StoredRule
from semantic_db.syntax.printer import unparse
from semantic_db.syntax.tree import Stars
from semantic_db.values.kets import Value, slice_kets
from semantic_db.values.labels import category_patterns
from semantic_db.values.printing import show

_WIDTH = 60
_KETS = 4


def clipped(text: str) -> str:
    text = text.replace("\n", "<0A;")
    return text if len(text) <= _WIDTH else text[: _WIDTH - 3] + "..."


def brief(value: Value, as_operand: bool = False) -> str:
    """The start of a value, with its size if that is not all of it."""
    start = tuple(slice_kets(kets, 0, _KETS) for kets in value[:_KETS])
    whole, count = show(start).strip(), sum(map(len, value))
    text = clipped(whole)
    if text == whole and (len(value) > _KETS or count > sum(map(len, start))):
        text += " ..."
    if text != whole and count > 1:
        text += f" [{count:,} kets]"
    return f"({text})" if as_operand and (count > 1 or len(value) > 1) else text


def ket_reason(knowledge: Knowledge, op: str, label: str) -> str:
    for subject in (label, *category_patterns(label), "*"):
        if rule := knowledge.current.get(op, subject):
            if isinstance(rule, StoredRule):
                kind = "memoizing" if rule.memoizing else "stored"
                return f"{kind} rule {op} |{clipped(subject)}> {_body(rule)}"
            if subject == label:
                return "exact rule"
            if label:
                return f"general rule {op} |{clipped(subject)}>"
    return f"no rule: {_why_none(knowledge, op, label)}"


def function_reason(name: str, stars: int, rule: Rule) -> str:
    subject = Stars(stars, rule.bindings if isinstance(rule, StoredRule) else ())
    head = f"function rule {name} {unparse(subject)}"
    return f"{head} {_body(rule)}" if isinstance(rule, StoredRule) else head


def _body(rule: StoredRule) -> str:
    first, *others = rule.body.text.split("\n")
    return f"{rule.arrow} {clipped(first + ' ...' * bool(others))}"


def _why_none(knowledge: Knowledge, op: str, label: str) -> str:
    context, name = knowledge.current, op or '""'
    if not context.count(op):
        if spellings := [each for builtin in REGISTRY.named(op) for each in builtin.spellings(op)]:
            return f"the built-in is written {' or '.join(spellings)}"
        for function, stars in context.functions:
            if function == op:
                return f"{name} is a function of {stars} arguments"
        for other in knowledge.contexts.values():
            if other.uses_name(op):
                return f"{name} is not known here, but is in the context {other.name}"
        if is_unknown(op, Taught(context)):
            return f"{name} is not a known operator"
        return f"{name} has no rules at present"
    if not label:
        return "the input is empty"
    if ops := context.operators_of(label):
        listed = clipped(", ".join(each or '""' for each in ops))
        return f"|{clipped(label)}> has only {listed}"
    return f"|{clipped(label)}> has no rules of its own"
