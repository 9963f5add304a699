"""Rank the names most like NAME, and at a terminal go on to any row or name.

FILE's wikivec rules are compared by simm. If it has one other operator, that is read as links in
both directions, and compared by cosine with IDF weights.
"""

from argparse import Namespace
from collections.abc import Generator
from contextlib import closing

from semantic_db import progress
from semantic_db.cli.arguments import Parser, add_reading_options, reading_options
from semantic_db.cli.explorer import add_options, explore, is_interactive, show_answer
from semantic_db.database import SemanticDB
from semantic_db.errors import EvaluationError
from semantic_db.files.results import check_result_name, write_result
from semantic_db.files.workspace import FileManager
from semantic_db.output import Output
from semantic_db.results.public import checked_label
from semantic_db.results.rankings import Rankings
from semantic_db.results.records import match_records, ranking_records
from semantic_db.results.text import rankings_heading
from semantic_db.search import Finder
from semantic_db.search.method import DIRECTIONS, MEASURES, WEIGHTS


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
            machine.guarded(lambda: _print_all(finder, options, output))
        else:
            explore(finder, name, options, output)
    return 0


def _blocks(finder: Finder, options: Namespace) -> Generator[Rankings, None, None]:
    """Every name's ranking, worked out a block at a time."""
    import numpy as np

    with progress.task("comparing every name") as task:
        labels, answers = finder.all_rankings(options.top)
        task.total, texts = len(labels), np.array(labels, object)
        for queries, rows in answers:
            matches, reasons = texts[rows.ids].tolist(), None
            if options.why:
                reasons = list(map(finder.why, texts[queries.repeat(rows.lengths())], matches))
            names, scores = texts[queries].tolist(), rows.weights().tolist()
            yield Rankings(names, rows.offsets.tolist(), matches, scores, reasons)
            task.advance(len(queries))


def _print_all(finder: Finder, options: Namespace, output: Output) -> None:
    if not options.json:
        output.note(f"comparing {finder.method.source}, by {finder.method.scoring}")
        output.print(rankings_heading(options.why))
    with closing(_blocks(finder, options)) as blocks:
        for block in blocks:
            show_answer(block, options, output)


def _write(files: FileManager, finder: Finder, name: str | None, options: Namespace) -> None:
    if name is None:
        subject, records = "every name", ranking_records(_blocks(finder, options), options.why)
    else:
        subject = finder.resolve(name)
        records = match_records(finder.matches(subject, options.top, options.why), options.why)
    write_result(files, options.output, records)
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
