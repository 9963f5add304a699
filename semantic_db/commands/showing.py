"""Commands that show what is known: `dump`, `display`, `show all` and `freq`."""

from collections import Counter
from collections.abc import Iterable, Iterator

from semantic_db.commands.registry import Argument, command
from semantic_db.commands.session import Session
from semantic_db.commands.tallies import rules_in
from semantic_db.output import Output
from semantic_db.results.text import aligned
from semantic_db.store.context import CONTEXT_LABEL, Context
from semantic_db.store.rule_text import EXACT, ROUNDED, context_lines, label_lines
from semantic_db.store.rules import Rule, StoredRule
from semantic_db.text.plurals import counted
from semantic_db.values.kets import Value, add_up, sequence
from semantic_db.values.printing import show_readable

LabelRules = tuple[str, list[tuple[str, Rule]]]


@command("dump")
def dump(session: Session) -> None:
    """Print this context's rules.

    sa: age |Ada> => |36>
    sa: dump
    """
    context = session.machine.context
    session.output.print_lines(context_lines(context, ROUNDED), _total(context))


@command("dump exact")
def dump_exact(session: Session) -> None:
    """Print this context's rules in a form that loses nothing.

    sa: share |Ada> => 0.123456|cake>
    sa: dump exact
    """
    context = session.machine.context
    session.output.print_lines(context_lines(context, EXACT), _total(context))


@command("dump multi")
def dump_multi(session: Session) -> None:
    """Print every context's rules.

    sa: dump multi
    """
    contexts = session.machine.knowledge.contexts.values()
    lines = _spaced(context_lines(context, ROUNDED) for context in contexts)
    session.output.print_lines(lines, _total(*contexts))


@command("dump EXPR", "dump self")
def dump_labels(session: Session, expression: Argument | None = None) -> None:
    """Print the rules of the kets in a value, or in the default ket.

    sa: age |Ada> => |36>
    sa: dump |Ada>
    age |Ada> => |36>
    """
    value = session.evaluate(expression) if expression else session.default_ket
    groups = (label_lines(label, rules, ROUNDED) for label, rules in _rules_for(session, value))
    session.output.print_lines(_spaced(groups))


@command("display", "display EXPR")
def display(session: Session, expression: Argument | None = None) -> None:
    """Show this context's rules, or those of the kets in a value, laid out for reading.

    sa: likes |Ada> => |tea> + 2|jam>
    sa: display |Ada>
      Ada
      supported-ops: op: likes
              likes: tea, 2 jam
    """
    context = session.machine.context
    if expression:
        labels = _rules_for(session, session.evaluate(expression))
    else:
        labels = context.rules_by_label()
        session.output.print(f"  context: {context.name}\n")
    lines = _spaced(_displayed(session.output, *each) for each in labels)
    session.output.print_lines(lines, "" if expression else _total(context))


@command("show all")
def show_all(session: Session) -> None:
    """Print the whole of the last value shown, a page at a time.

    sa: range(|1>, |5000>)
    sa: show all
    """
    session.output.print_value(session.output.last_value, whole=True)


@command("freq")
def freq(session: Session) -> Value:
    """Count how often this context mentions each label.

    sa: age |Ada> => |36>
    sa: freq
    |op: age> + |36> + |Ada>
    """
    session.last_value = sequence([dict(_mentions(session.machine.context))])
    return session.last_value


@command("mfreq")
def mfreq(session: Session) -> Value:
    """Count how often each label is mentioned, over every context.

    sa: age |Ada> => |36>
    sa: mfreq
    |op: age> + |36> + |Ada>
    """
    contexts = session.machine.knowledge.contexts.values()
    session.last_value = sequence([add_up(term for each in contexts for term in _mentions(each))])
    return session.last_value


def _total(*contexts: Context) -> str:
    return counted(rules_in(contexts), "rule")


def _rules_for(session: Session, value: Value) -> Iterator[LabelRules]:
    for label in dict.fromkeys(label for kets in value for label in kets):
        if rules := session.machine.context.rules_of(label):
            yield label, rules


def _spaced(groups: Iterable[Iterable[str]]) -> Iterator[str]:
    for place, group in enumerate(groups):
        if place:
            yield ""
        yield from group


def _displayed(output: Output, label: str, rules: list[tuple[str, Rule]]) -> Iterator[str]:
    names = aligned(["supported-ops", *(op for op, _ in rules)], output.ruler, ">")
    texts = [", ".join(f"op: {op}" for op, _ in rules)]
    for _, rule in rules:
        if isinstance(rule, StoredRule):
            body = rule.body.text.replace("\n", "\n" + " " * (len(names[0]) + 6))
            texts.append(f"{rule.arrow[0]} {body}")
        else:
            texts.append(output.cell(show_readable(rule)))
    yield f"  {output.cell(label)}"
    yield from (f"  {name}: {text}" for name, text in zip(names, texts, strict=True))


def _mentions(context: Context) -> list[tuple[str, float]]:
    counts: Counter[str] = Counter()
    for label, rules in context.rules_by_label():
        if label == CONTEXT_LABEL:
            continue
        counts.update(f"op: {op}" for op, _ in rules)
        for _, rule in rules:
            if not isinstance(rule, StoredRule):
                counts.update({target: 1 for kets in rule for target in kets})
        counts[label] += len(rules)
    return [(label, float(count)) for label, count in counts.most_common() if label]
