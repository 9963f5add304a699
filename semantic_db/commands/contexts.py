"""Commands on contexts: `context`, `create inverse`, `reset`, `undo`, `dump`, `display`, `freq`."""

from collections import Counter
from collections.abc import Iterable, Iterator

from semantic_db.commands.registry import Argument, command
from semantic_db.commands.session import Outcome, Session, rules_in
from semantic_db.errors import EvaluationError
from semantic_db.output import Output
from semantic_db.results.text import tabulated
from semantic_db.store.context import CONTEXT_LABEL, CONTEXT_PREFIX, Context
from semantic_db.store.rule_text import EXACT, ROUNDED, context_lines, label_lines
from semantic_db.store.rules import Rule, StoredRule
from semantic_db.text.messages import clipped, counted
from semantic_db.values.kets import Value, add_up, sequence
from semantic_db.values.printing import show_readable

_NOTE_WIDTH = 66
LabelRules = tuple[str, list[tuple[str, Rule]]]


@command("context")
def list_contexts(session: Session) -> None:
    """List the contexts, each with the number of labels that have rules.

    sa: context
    context list:
    * sw console (1)
    """
    session.output.print("context list:")
    for context in session.machine.knowledge.contexts.values():
        mark = "*" if context is session.machine.context else " "
        session.output.print(f"{mark} {context.name} ({len(context.holders())})")


@command("context NAME")
def switch_context(session: Session, name: Argument) -> None:
    """Switch to a context, creating it if need be, and dump it.

    sa: context zoo
    """
    session.machine.knowledge.switch(name.text.removeprefix(CONTEXT_PREFIX))
    dump(session)


@command("icontext")
def choose_context(session: Session) -> None:
    """Choose a context from a menu.

    sa: icontext
    """
    knowledge = session.machine.knowledge
    if (name := session.choose(list(knowledge.contexts))) is not None:
        knowledge.switch(name)


@command("create inverse")
def invert_context(session: Session) -> None:
    """Learn the inverse of every operator in this context.

    sa: mother |Nell> => |Iris>
    sa: create inverse
    sa: inverse-mother |Iris>
    |Nell>
    """
    from semantic_db.store.inverse import create_inverse

    create_inverse(session.machine.context)


@command("create multi inverse")
def invert_contexts(session: Session) -> None:
    """Learn the inverse of every operator in every context.

    sa: mother |Nell> => |Iris>
    sa: create multi inverse
    sa: inverse-mother |Iris>
    |Nell>
    """
    from semantic_db.store.inverse import create_inverse

    for context in session.machine.knowledge.contexts.values():
        create_inverse(context)


@command("reset")
def reset(session: Session) -> None:
    """Forget everything and start again.

    sa: age |Ada> => |36>
    sa: reset
    sa: age |Ada>
    |>
    """
    if session.output.confirm("Forget every context and its rules?"):
        session.reset()


@command("undo", "undo N", is_recorded=False)
def undo(session: Session, count: Argument | None = None) -> None:
    """Take back the last statement, or the last N, that changed anything.

    sa: age |Ada> => |36>
    sa: age |Ada> => |63>
    sa: undo
    sa: age |Ada>
    |36>
    """
    for done in range(int(count.text) if count else 1):
        if (description := session.machine.knowledge.undo()) is not None:
            session.output.note(f"undid {clipped(description, _NOTE_WIDTH)}")
        elif done:
            session.output.note("there is nothing more to undo")
            return
        else:
            raise EvaluationError("there is nothing to undo")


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


@command("freq")
def freq(session: Session) -> Value:
    """Count how often this context mentions each label.

    sa: age |Ada> => |36>
    sa: freq
    |op: age> + |36> + |Ada>
    """
    session.last = Outcome(sequence([dict(_mentions(session.machine.context))]))
    return session.last.value


@command("mfreq")
def mfreq(session: Session) -> Value:
    """Count how often each label is mentioned, over every context.

    sa: age |Ada> => |36>
    sa: mfreq
    |op: age> + |36> + |Ada>
    """
    contexts = session.machine.knowledge.contexts.values()
    session.last = Outcome(
        sequence([add_up(term for each in contexts for term in _mentions(each))])
    )
    return session.last.value


def _total(*contexts: Context) -> str:
    return counted(rules_in(contexts), "rule")


def _rules_for(session: Session, value: Value) -> Iterator[LabelRules]:
    for label in dict.fromkeys(label for kets in value for label in kets):
        if rules := session.machine.context.rules_of(label):
            yield label, rules


def _spaced(groups: Iterable[Iterable[str]]) -> Iterator[str]:
    for index, group in enumerate(groups):
        if index:
            yield ""
        yield from group


def _displayed(output: Output, label: str, rules: list[tuple[str, Rule]]) -> Iterator[str]:
    names = tabulated([["supported-ops"], *([op] for op, _ in rules)], right=[0])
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
