"""Commands that show or write a result: `draw`, `save-plot`, `show all`, `export`, `trace`."""

import re

from semantic_db.commands.registry import ALWAYS, Argument, command, incomplete, unless_naming
from semantic_db.commands.session import NO_ANSWER, Session
from semantic_db.errors import EvaluationError
from semantic_db.files.table_writers import TABLE_EXTENSIONS
from semantic_db.results.pictures import chart_of
from semantic_db.results.records import table_records, value_records
from semantic_db.syntax.parser import parse_expression
from semantic_db.syntax.tree import Query
from semantic_db.text.messages import counted
from semantic_db.text.terminal import on_one_line
from semantic_db.values.kets import Kets, Value, flatten

# An expression with anything to draw ends in a ket or a bracket, and a file name never does.
_KETS_AND_FILE = re.compile(r"(.*[>)\]])(?:[ \t]+to[ \t]+([^|]+))?")


@command(
    "draw",
    "draw FILE",
    "draw EXPR",
    "draw[OP, ...] FILE",
    "draw[OP, ...] EXPR",
    gives_way=r"(?!\[)" + unless_naming(".svg", ".png", ".dot"),
)
def draw(session: Session, argument: Argument | None = None) -> None:
    """Draw this context, or the neighbourhood of some kets, as a graph.

    Write draw EXPR to FILE to keep a neighbourhood. FILE ends in .svg or .png,
    which need Graphviz, or in .dot. With no file, a notebook shows the picture
    and the console lists its edges. A number in the brackets is the depth.

    sa: mother |Nell> => |Iris>
    sa: mother |Iris> => |Maud>
    sa: draw family.dot
    sa: draw[mother, 2] |Nell> to nell.dot
    sa: draw |Nell>
    Nell --mother--> Iris
    """
    from semantic_db.files.exports import save_picture
    from semantic_db.results.subgraph import graph_of

    kets, name = _kets_and_file(session, argument) if argument else (None, None)
    inside = argument.ops if argument else None
    words = [word.strip() for word in (inside or "").split(",") if word.strip()]
    depths = [int(word) for word in words if re.fullmatch(r"-?[0-9]{1,9}", word)]
    ops = [word.strip('"') for word in words if not re.fullmatch(r"-?[0-9]{1,9}", word)]
    if len(depths) > (kets is not None):
        raise EvaluationError("a depth is one number, and needs kets: draw[2] |Nell> to nell.svg")
    around = None if kets is None else list(kets)
    graph = graph_of([session.machine.context], ops or None, around, *depths)
    if name is None:
        session.output.show(graph)
        for note in graph.notes:
            session.output.note(note)
        return
    with session.reporting_save(name, "the graph"):
        save_picture(session.files, name, graph)


@command("save-plot EXPR")
def save_plot(session: Session, argument: Argument) -> None:
    """Write a bar chart to a file: save-plot EXPR to FILE.

    FILE ends in .svg, or in .png, which needs Graphviz. plot only shows the chart.

    sa: save-plot 3|tea> + 5|coffee> to drinks.svg
    """
    from semantic_db.files.exports import save_picture

    kets, name = _kets_and_file(session, argument)
    if kets is None or name is None:
        raise EvaluationError("give kets and a file, as in: save-plot 3|a> + |b> to chart.svg")
    with session.reporting_save(name, "the chart"):
        save_picture(session.files, name, chart_of(kets))


incomplete("draw[OP, ...]", "save-plot", needs="something after it; help gives an example")


def _kets_and_file(session: Session, argument: Argument) -> tuple[Kets | None, str | None]:
    parts = _KETS_AND_FILE.fullmatch(argument.text)
    if parts is None:
        if "|" in argument.text:
            raise EvaluationError("put the file last, as in: |Nell> to nell.svg")
        return None, argument.text
    line = argument.line._replace(text=argument.line.text[: argument.column + parts.end(1)])
    return flatten(session.evaluate(argument._replace(line=line))), parts[2]


@command("show all")
def show_all(session: Session) -> None:
    """Print the whole of the last value shown, a page at a time.

    sa: range(|1>, |5000>)
    sa: show all
    """
    session.output.print_value(session.output.last_value, whole=True)


@command("export FILE", gives_way=unless_naming(*TABLE_EXTENSIONS))
def export(session: Session, file: Argument) -> None:
    """Write the last result or table as .csv, .tsv, .jsonl, .xlsx or .parquet.

    sa: age |Ada> => |36>
    sa: table[name, age] |Ada>
    sa: export ages.csv
    """
    from semantic_db.files.exports import write_result

    value, table = session.last
    if session.last is NO_ANSWER:
        raise EvaluationError("there is nothing to export: there has been no query yet")
    records = table_records(table) if table else value_records(value)
    if write_result(session.files, file.text, records) and session.output.interactive:
        rows = len(table.rows) if table else sum(map(len, value))
        session.output.note(on_one_line(f"wrote {counted(rows, 'row')} to {file.text}"))


incomplete(
    "export",
    needs="a file name after it, as in export result.csv",
    gives_way=unless_naming(*TABLE_EXTENSIONS),
)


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
        outcome = session.run(query)
        return outcome.value if outcome else None
    finally:
        session.machine = machine
        # The steps up to an error are what explains it.
        session.output.print_lines(tracer.finish())
