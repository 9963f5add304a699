"""Commands that draw graphs and write charts."""

import re

from semantic_db.commands.registry import Argument, command, unless_naming
from semantic_db.commands.session import Session
from semantic_db.commands.tallies import tallying_save
from semantic_db.errors import EvaluationError
from semantic_db.results.pictures import chart_of
from semantic_db.values.kets import Kets, flatten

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
    from semantic_db.files.picture import save_picture
    from semantic_db.results.subgraph import graph_of

    kets, name = _kets_and_file(session, argument) if argument else (None, None)
    inside = argument.ops if argument else None
    words = [word.strip() for word in (inside or "").split(",") if word.strip()]
    depths = [int(word) for word in words if re.fullmatch(r"-?[0-9]{1,9}", word)]
    ops = [word.strip('"') for word in words if not re.fullmatch(r"-?[0-9]{1,9}", word)]
    if len(depths) > (kets is not None):
        raise EvaluationError("a depth is one number, and needs kets: draw[2] |Nell> to nell.svg")
    around = None if kets is None else list(kets)
    graph = graph_of(session.machine.context, ops or None, around, *depths)
    if name is None:
        session.output.show(graph)
        for note in graph.notes:
            session.output.note(note)
        return
    with tallying_save(session, name, "the graph"):
        save_picture(session.files, name, graph)


@command("save-plot EXPR")
def save_plot(session: Session, argument: Argument) -> None:
    """Write a bar chart to a file: save-plot EXPR to FILE.

    FILE ends in .svg, or in .png, which needs Graphviz. plot only shows the chart.

    sa: save-plot 3|tea> + 5|coffee> to drinks.svg
    """
    from semantic_db.files.picture import save_picture

    kets, name = _kets_and_file(session, argument)
    if kets is None or name is None:
        raise EvaluationError("give kets and a file, as in: save-plot 3|a> + |b> to chart.svg")
    with tallying_save(session, name, "the chart"):
        save_picture(session.files, name, chart_of(kets))


@command("draw[OP, ...]", "save-plot")
def missing_subject(session: Session) -> None:
    raise EvaluationError("this command needs something after it; help gives an example")


def _kets_and_file(session: Session, argument: Argument) -> tuple[Kets | None, str | None]:
    parts = _KETS_AND_FILE.fullmatch(argument.text)
    if parts is None:
        if "|" in argument.text:
            raise EvaluationError("put the file last, as in: |Nell> to nell.svg")
        return None, argument.text
    line = argument.line._replace(text=argument.line.text[: argument.column + parts.end(1)])
    return flatten(session.evaluate(argument._replace(line=line))), parts[2]
