"""`sdb similar`, `sdb recommend` and `sdb analogy`."""

import os
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any, TypeVar

from semantic_db.cli.arguments import Once, Parser
from semantic_db.cli.explorer import (
    add_answer_options,
    explore,
    find_themes,
    is_interactive,
    is_text,
    naming,
    note_unknown,
    show,
)
from semantic_db.cli.facts import add_fact_options, loaded
from semantic_db.cli.process import children_deaf_to_interrupts
from semantic_db.database import SemanticDB
from semantic_db.database_search import Answerer, Take
from semantic_db.files.formats import Format, require, together
from semantic_db.files.options import ReadOptions
from semantic_db.results.public import checked_label
from semantic_db.results.rankings import Ranking
from semantic_db.results.records import answer_records, ranking_records
from semantic_db.results.text import rankings_heading
from semantic_db.search.method import DIRECTIONS, MEASURES, WEIGHTS
from semantic_db.text.messages import listed
from semantic_db.text.terminal import on_one_line

Made = TypeVar("Made", bound=Answerer)
Result = TypeVar("Result")

_SETTINGS = ("measure", "weight", "direction", "themes", "why")


def similar(arguments: list[str]) -> int:
    """Rank the names most like NAME, or like several, and at a terminal go on to any row or name.

    FILE's operators are read as links in both directions, and compared by cosine with IDF weights.
    If it has wikivec rules, only those are compared, by simm. The files of a folder, and a table's
    rows with --text, are compared as documents, by their words.
    """
    parser = _parser(
        "similar", similar.__doc__, "a knowledge file, a table, a wiki's dump, or a folder of texts"
    )
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="a label, or something near one")
    add("--query", action=Once, metavar="TEXT", help="free text to find documents by")
    _add_all_options(parser, "answer for every name")
    add("--measure", type=str.lower, choices=MEASURES, help="default: cosine, or for wikivec simm")
    add("--weight", type=str.lower, choices=WEIGHTS, help="default: idf, or for documents tf-idf")
    add("--direction", type=str.lower, choices=DIRECTIONS, help="which links (default: both)")
    parser.add_themes_option("compare by themes, K of them or 128, which finds more by meaning")
    options = _parsed(parser, arguments)
    asked = bool(options.names) + (options.query is not None) + options.all
    if asked > 1:
        parser.error("give a NAME, --query or --all, not two of them")
    if not asked and (options.output is not None or not is_interactive(options)):
        parser.error("give a NAME, or --all for every name")
    with _cluster(parser, options) as spread:
        _similar(options, spread)
    return 0


def _similar(options: Namespace, spread: Any) -> None:
    db, search = _opened(options, SemanticDB.search)
    is_table = Format.of(Path(options.file), ReadOptions.of(**options.reading)).adds_up
    if is_table and options.sides is None and search.may_have_sides():
        db.output.note("a number in both columns is taken for one thing; if not, use --sides 2")
    first = None
    if options.all:
        if spread and not search.can_spread():
            db.output.note(
                "stored, general and sequence rules are compared here, not on the cluster"
            )
        _answer_all(db, options, search, partial(search.rank_all, spread=spread), "every name")
        return
    if options.query is not None:
        first = search.rank_text(checked_label(options.query, "a query"))
    elif options.names:
        first = search.rank(options.names, is_text(options) and options.output is None)
    if first is not None and not (is_text(options) and options.output is None):
        _answer(db, options, search, first)
    else:
        explore(search, first, options, db.output)


def recommend(arguments: list[str]) -> int:
    """Recommend items to whoever likes each NAME, or to a user. Their own items are left out.

    FILE's operator leads from users to items, and its coefficients are ratings or counts. For a
    table, name those with --columns USER,ITEM,RATING.
    """
    parser = _parser("recommend", recommend.__doc__, "a knowledge file, or a table of ratings")
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="an item that is liked")
    add("--for", action=Once, dest="user", metavar="USER", help="recommend to this user")
    _add_all_options(parser, "recommend to every user")
    parser.add_themes_option("how many themes of taste to find (default: 256)")
    options = _parsed(parser, arguments)
    if options.all == (bool(options.names) or options.user is not None):
        parser.error("give a NAME or --for USER, or else --all")
    user = None if options.user is None else checked_label(options.user)
    with _cluster(parser, options) as spread:
        db, recommendations = _opened(options, SemanticDB.recommendations)
        if options.all:
            work = partial(recommendations.rank_all, spread=spread)
            _answer_all(db, options, recommendations, work, "every user")
        else:
            _answer(db, options, recommendations, recommendations.rank(options.names, user))
    return 0


def analogy(arguments: list[str]) -> int:
    """A is to B as C is to what? The answers go by the names' themes and their links."""
    parser = _parser("analogy", analogy.__doc__, "a knowledge file or a table")
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="A, B and C, as in France Paris Italy")
    add("--questions", metavar="TSV", help="answer rows of A, B, C and perhaps the right answer")
    parser.add_themes_option("how many themes to find (default: 128)")
    options = _parsed(parser, arguments)
    if len(options.names) != (3 if options.questions is None else 0):
        parser.error("give three names, A B C, or else --questions")
    from semantic_db.files.questions import is_heading, read_questions

    # What is quick to refuse comes before a long load.
    rows = [] if options.questions is None else read_questions(options.questions, options.encoding)
    db, search = _opened(options, SemanticDB.themed_search)
    if options.questions is not None:
        db.protect(options.questions)
    else:
        _answer(db, options, search, search.analogy(options.names))
        return 0
    questions = rows[is_heading(rows[0]) and not all(map(search.knows, rows[0])) :]
    work = partial(search.analogies, questions)
    right, checked, unknown = _answer_all(db, options, search, work, "the questions")
    if unknown:
        db.output.note(
            on_one_line(f"not counted: the questions with the unknown {listed(unknown)}")
        )
    if checked:
        share = f"right at the first answer: {right / checked:.1%}, {right:,} of {checked:,}"
        (db.output.print if is_text(options) else db.output.note)(share)
    return 0


def _parser(name: str, description: str | None, file: str) -> Parser:
    parser = Parser(f"sdb {name}", description)
    parser.add_argument("file", metavar="FILE", help=file)
    return parser


def _add_all_options(parser: Parser, text: str) -> None:
    parser.add_argument("--all", action="store_true", help=text)
    text = "run --all on this Dask scheduler, such as tcp://HOST:8786; local starts one"
    parser.add_argument("--cluster", action=Once, metavar="ADDRESS", help=text)


@contextmanager
def _cluster(parser: Parser, options: Namespace) -> Iterator[Any]:
    """What spreads the work, if anything. A fault of the cluster shows before a long load."""
    if options.cluster is None:
        yield None
        return
    if not (options.all and options.cluster.strip()):
        parser.error("--cluster takes an address, and goes with --all")
    for module in ("distributed", "cryptography"):
        require(module, "cluster", "--cluster")
    from semantic_db.cluster import LOCAL, connected

    with ExitStack() as held:
        with children_deaf_to_interrupts() if options.cluster == LOCAL else nullcontext():
            cluster = held.enter_context(connected(options.cluster))
        yield cluster.spread


def _parsed(parser: Parser, arguments: list[str]) -> Namespace:
    add = parser.add_argument
    add("-o", "--output", metavar="OUT", help="write the rows to .csv, .xlsx, .parquet or the like")
    parser.add_to_option("csv")
    add_answer_options(parser)
    add_fact_options(parser)
    options = parser.parse(arguments)
    # More parts of a dump may come before the names.
    files = takewhile(lambda x: "*" in x or os.path.exists(x) or "-pages-" in x, options.names)
    first = together([options.file, *files])[0]
    options.files = [first] if isinstance(first, str) else first
    del options.names[: len(options.files) - 1]
    options.names = list(map(checked_label, options.names))
    if options.output is not None and not is_text(options):
        parser.error("give --json, --csv or -o, not two; -o OUT.jsonl writes JSON Lines")
    if options.csv:
        options.output, options.to = "-", "csv"
    if options.output is not None:
        from semantic_db.files.exports import result_format

        result_format(options.output, options.to)
    return options


def _opened(options: Namespace, make: Callable[..., Made]) -> tuple[SemanticDB, Made]:
    db, keywords = loaded(options, options.files)
    keywords |= {name: getattr(options, name) for name in _SETTINGS if hasattr(options, name)}
    with naming(options.file):
        made = make(db, options.op, options.top, may_guess=True, **keywords)
        find_themes(made, options, db.output)
    return db, made


def _answer(db: SemanticDB, options: Namespace, search: Answerer, ranking: Ranking) -> None:
    if ranking.is_guess and not (is_text(options) and options.output is None):
        db.output.note(on_one_line(f"took {ranking.query!r} for {ranking.name!r}"))
    if options.output is None:
        show(db.output, options, [ranking])
        return
    note_unknown(db.output, ranking)
    db.export(answer_records(ranking), options.output)
    _note_written(db, options, search, ranking.name)


def _answer_all(
    db: SemanticDB, options: Namespace, search: Answerer, work: Callable[[Take], Result], what: str
) -> Result:
    if options.output is not None:
        result = work(lambda x: db.export(ranking_records(x, search.columns), options.output))
        _note_written(db, options, search, what)
        return result
    if not options.json:
        db.output.note(f"comparing {search.describe()}")
        db.output.print(rankings_heading(search.columns))
    return work(partial(show, db.output, options))


def _note_written(db: SemanticDB, options: Namespace, search: Answerer, what: str) -> None:
    db.output.note(f"wrote the matches of {what} to {options.output}: {search.describe()}")
