"""`sdb convert`, `sdb draw` and `sdb check`."""

from semantic_db.cli.arguments import Parser, database
from semantic_db.errors import FaultyFileError, FileError
from semantic_db.files.exports import picture_format
from semantic_db.results.pictures import Graph
from semantic_db.results.public import checked_label


def convert(arguments: list[str]) -> int:
    """Write everything in one knowledge file to another. Each extension chooses a format."""
    parser = Parser("sdb convert", convert.__doc__)
    text = "the file to read, such as links.sw, or the parts of a Wikipedia dump"
    parser.add_argument("source", nargs="+", metavar="IN", help=text)
    parser.add_argument("target", metavar="OUT", help="the file to write, such as links.swb")
    parser.add_to_option("sw")
    parser.add_context_option("all")
    parser.add_themes_option("find themes, K of them or the usual number, for a snapshot to keep")
    options = parser.parse(arguments)
    db = database(options)
    try:
        chosen = {"context": options.context, "themes": options.themes}
        db.convert(options.source, options.target, **chosen, **options.reading)
    except FaultyFileError as faults:
        db.output.error(faults)
        raise FileError(f"{options.target} was not written; mend {options.source[0]}") from None
    return 0


def draw(arguments: list[str]) -> int:
    """Draw the rules in FILE as a graph, or only those around one name.

    A graph that is too large to read is cut down, and a note says by how much. SVG and PNG need
    Graphviz; DOT does not.
    """
    parser = Parser("sdb draw", draw.__doc__)
    add = parser.add_argument
    add("file", nargs="+", metavar="FILE", help="a knowledge file, a table, or a dump's parts")
    add("-o", "--output", required=True, metavar="OUT", help="an .svg, .png or .dot file to write")
    add("--op", action="append", help="draw only this operator; may be repeated")
    add("--around", metavar="NAME", help="a label, or something near one, to put at the centre")
    add("--depth", type=int, metavar="N", help="steps from NAME, in either direction (default: 1)")
    add("--limit", type=int, metavar="N", help="the most kets to draw (default: what can be read)")
    parser.add_to_option("svg")
    parser.add_context_option()
    options = parser.parse(arguments)
    if options.depth is not None and options.around is None:
        parser.error("--depth needs --around NAME")
    picture_format(options.output, options.to, Graph)
    around = None if options.around is None else checked_label(options.around)
    depth = 1 if options.depth is None else options.depth
    db = database(options)
    db.load(options.file, **options.reading)
    db.focus(options.context, options.file[0])
    db.draw(options.output, ops=options.op, around=around, depth=depth, limit=options.limit)
    return 0


def check(arguments: list[str]) -> int:
    """Report the faults in files, and warn of likely mistakes. Nothing in them is run."""
    parser = Parser("sdb check", check.__doc__)
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="a knowledge file or script")
    add("--script", action="store_true", help="allow commands, as sdb run does")
    parser.add_strict_option()
    options = parser.parse(arguments)
    db = database(options)
    return int(not db.check(*options.files, script=options.script, **options.reading))
