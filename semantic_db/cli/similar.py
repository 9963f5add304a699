"""Rank the names most like NAME, and at a terminal go on to any row or name.

FILE's wikivec rules are compared by simm. If it has one other operator, that is read as links in
both directions, and compared by cosine with IDF weights.
"""

from semantic_db.cli.arguments import Parser, add_reading_options, reading_options
from semantic_db.cli.explorer import add_options, explore, is_interactive
from semantic_db.database import SemanticDB
from semantic_db.errors import EvaluationError
from semantic_db.finding import Finder
from semantic_db.finding.method import DIRECTIONS, MEASURES, WEIGHTS
from semantic_db.output import Output
from semantic_db.values.public import checked_label


def main(arguments: list[str]) -> int:
    parser = _parser()
    options = parser.parse_intermixed_args(arguments)
    if options.all and options.name is not None:
        parser.error("give a NAME or --all, not both")
    if options.name is None and not options.all and not is_interactive(options):
        parser.error("give a NAME, or --all for every name")
    name = None if options.name is None else checked_label(options.name)
    output = Output()
    session = SemanticDB(output=output).session
    machine = session.machine
    machine.guarded(lambda: session.files.load(options.file, reading_options(options)))
    ops = None if options.op is None else (options.op,)
    try:
        finder = Finder(machine, ops, options.measure, options.weight, options.direction)
    except EvaluationError as error:
        raise EvaluationError(f"{options.file}: {error}") from None
    if options.all:
        from semantic_db.cli.all_answers import print_all

        machine.guarded(lambda: print_all(finder, options, output))
    else:
        explore(finder, name, options, output)
    return 0


def _parser() -> Parser:
    parser = Parser("sdb similar", __doc__)
    add = parser.add_argument
    add("file", metavar="FILE", help="a knowledge file")
    add("name", nargs="?", metavar="NAME", help="a label, or something near one")
    add("--op", help="the operator; without --direction, its rules are compared as they are")
    add("--measure", type=str.lower, choices=MEASURES, help="default: cosine for links, else simm")
    add("--weight", type=str.lower, choices=WEIGHTS, help="default: idf for links, else none")
    add("--direction", type=str.lower, choices=DIRECTIONS, help="read the operator as links")
    add("--all", action="store_true", help="answer for every name")
    add_options(parser)
    add_reading_options(parser)
    return parser
