"""Draw the rules in FILE as a graph, or only those around one name.

A graph that is too large to read is cut down, and a note says by how much. SVG and PNG need
Graphviz; DOT does not.
"""

from semantic_db.cli.arguments import Parser, add_reading_options, reading_options
from semantic_db.database import SemanticDB
from semantic_db.files.picture import check_name, save_picture
from semantic_db.output import Output
from semantic_db.results.pictures import Graph
from semantic_db.results.public import checked_label
from semantic_db.results.subgraph import graph_of


def main(arguments: list[str]) -> int:
    parser = _parser()
    options = parser.parse_intermixed_args(arguments)
    if options.depth is not None and options.around is None:
        parser.error("--depth needs --around NAME")
    check_name(options.output, Graph)
    around = None if options.around is None else checked_label(options.around)
    depth = 1 if options.depth is None else options.depth
    session = SemanticDB(output=Output()).session

    def draw() -> None:
        session.files.load(options.file, options=reading_options(options))
        graph = graph_of(session.machine.context, options.op, around, depth, options.limit)
        save_picture(session.files, options.output, graph)

    session.machine.guarded(draw)
    return 0


def _parser() -> Parser:
    parser = Parser("sdb draw", __doc__)
    add = parser.add_argument
    add("file", metavar="FILE", help="a knowledge file or a table")
    add("-o", "--output", required=True, metavar="OUT", help="an .svg, .png or .dot file to write")
    add("--op", action="append", help="draw only this operator; may be repeated")
    add("--around", metavar="NAME", help="a label, or something near one, to put at the centre")
    add("--depth", type=int, metavar="N", help="steps from NAME, in either direction (default: 1)")
    add("--limit", type=int, metavar="N", help="the most kets to draw (default: what can be read)")
    add_reading_options(parser)
    return parser
