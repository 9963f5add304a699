"""The command that explains a query."""

from semantic_db.commands.registry import ALWAYS, Argument, command
from semantic_db.commands.session import Session
from semantic_db.syntax.parser import parse_expression
from semantic_db.syntax.tree import Query
from semantic_db.values.kets import Value


@command("trace EXPR", gives_way=ALWAYS)
def trace(session: Session, expression: Argument) -> Value | None:
    """Run a query, and show each step with the rule that answered it.

    sa: mother |Ada> => |Anne>
    sa: trace age mother |Ada>
    mother |Ada>  ->  |Anne>  (exact rule)
    age |Anne>  ->  |>  (no rule: age is not a known operator)
    |>
    """
    from semantic_db.evaluator.tracing import TracingMachine

    query = Query(parse_expression(expression.line, expression.column), expression.line)
    machine = session.machine
    session.machine = tracer = TracingMachine(machine)
    try:
        return session.execute(query)
    finally:
        session.machine = machine
        # The steps up to an error are what explains it.
        session.output.print_lines(tracer.finish())
