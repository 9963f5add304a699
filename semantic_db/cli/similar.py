"""Rank the names most like NAME, and at a terminal go on to any row or name.

FILE's wikivec rules are compared by simm. If it has one other operator, that is read as links in
both directions, and compared by cosine with IDF weights.
"""

from argparse import Namespace

from semantic_db.cli.arguments import Parser, add_reading_options, reading_options
from semantic_db.cli.explorer import add_options, explore, is_interactive
from semantic_db.database import SemanticDB
from semantic_db.errors import EvaluationError
from semantic_db.files.results import (
    Result,
    check_result_name,
    match_header,
    result_of_matches,
    write_result,
)
from semantic_db.files.workspace import FileManager
from semantic_db.output import Output
from semantic_db.search import Finder
from semantic_db.search.method import DIRECTIONS, MEASURES, WEIGHTS
from semantic_db.values.public import checked_label


def main(arguments: list[str]) -> int:
    parser = _parser()
    options = parser.parse_intermixed_args(arguments)
    if options.all and options.name is not None:
        parser.error("give a NAME or --all, not both")
    is_written = options.output is not None
    if is_written and options.json:
        parser.error("give --json or -o, not both; -o OUT.jsonl writes JSON Lines")
    if options.name is None and not options.all and (is_written or not is_interactive(options)):
        parser.error("give a NAME, or --all for every name")
    name = None if options.name is None else checked_label(options.name)
    output = Output()
    session = SemanticDB(output=output).session
    machine = session.machine
    if is_written:
        check_result_name(session.files, options.output)
    machine.guarded(lambda: session.files.load(options.file, reading_options(options)))
    ops = None if options.op is None else (options.op,)
    try:
        finder = Finder(machine, ops, options.measure, options.weight, options.direction)
    except EvaluationError as error:
        raise EvaluationError(f"{options.file}: {error}") from None
    # A search runs stored rules, and they may learn.
    with machine.knowledge.transaction():
        if is_written:
            machine.guarded(lambda: _write(session.files, finder, name, options))
        elif options.all:
            from semantic_db.cli.all_answers import print_all

            machine.guarded(lambda: print_all(finder, options, output))
        else:
            explore(finder, name, options, output)
    return 0


def _write(files: FileManager, finder: Finder, name: str | None, options: Namespace) -> None:
    if name is None:
        from semantic_db.cli.all_answers import all_rows

        subject, result = "every name", Result(match_header(options.why), all_rows(finder, options))
    else:
        subject = finder.resolve(name)
        result = result_of_matches(finder.matches(subject, options.top, options.why), options.why)
    write_result(files, options.output, result)
    method = f"{finder.method.source}, by {finder.method.scoring}"
    files.machine.output.note(f"wrote the matches of {subject} to {options.output}: {method}")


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
    add("-o", "--output", metavar="OUT", help="write the rows to .csv, .tsv, .jsonl or .parquet")
    add_options(parser)
    add_reading_options(parser)
    return parser
