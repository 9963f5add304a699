"""`sdb similar` and `sdb words`, and the prompt that goes on from an answer."""

import sys
from argparse import ArgumentTypeError, Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from semantic_db.cli.arguments import Parser, database
from semantic_db.cli.rows import print_csv
from semantic_db.database_search import Search, WordSearch
from semantic_db.errors import EvaluationError, SemanticDBError
from semantic_db.files.exports import format_among, result_format
from semantic_db.files.formats import SAVED_KNOWLEDGE
from semantic_db.files.options import ReadOptions
from semantic_db.files.rated_pairs import RatedPair, read_pairs
from semantic_db.files.streams import expanded, explained
from semantic_db.files.texts import holds_counts, read_window
from semantic_db.output import Output
from semantic_db.results import Answer
from semantic_db.results.public import checked_label
from semantic_db.results.rankings import Correlation
from semantic_db.results.records import answer_records, json_lines, match_records, ranking_records
from semantic_db.results.text import rankings_heading, text_lines
from semantic_db.search.method import DIRECTIONS, MEASURES, WEIGHTS
from semantic_db.text.terminal import harmless
from semantic_db.values.words import WINDOW

_MOST_COMPLETIONS = 50


def similar(arguments: list[str]) -> int:
    """Rank the names most like NAME, and at a terminal go on to any row or name.

    FILE's wikivec rules are compared by simm. If it has one other operator, that is read as links
    in both directions, and compared by cosine with IDF weights.
    """
    parser = Parser("sdb similar", similar.__doc__)
    add = parser.add_argument
    add("file", metavar="FILE", help="a knowledge file")
    add("name", nargs="?", metavar="NAME", help="a label, or something near one")
    add("--op", help="the operator; without --direction, its rules are compared as they are")
    add("--measure", type=str.lower, choices=MEASURES, help="default: cosine for links, else simm")
    add("--weight", type=str.lower, choices=WEIGHTS, help="default: idf for links, else none")
    add("--direction", type=str.lower, choices=DIRECTIONS, help="read the operator as links")
    add("--all", action="store_true", help="answer for every name")
    add("-o", "--output", metavar="OUT", help="write the rows to .csv, .xlsx, .parquet or the like")
    parser.add_to_option("csv")
    _add_options(parser)
    options = parser.parse(arguments)
    if options.all and options.name is not None:
        parser.error("give a NAME or --all, not both")
    if options.output is not None and (options.json or options.csv):
        parser.error("give --json, --csv or -o, not two; -o OUT.jsonl writes JSON Lines")
    if options.csv:
        options.output, options.to = "-", "csv"
    is_written = options.output is not None
    if options.name is None and not options.all and (is_written or not _is_interactive(options)):
        parser.error("give a NAME, or --all for every name")
    name = None if options.name is None else checked_label(options.name)
    if is_written:
        result_format(options.output, options.to)
    db = database(options)
    db.load(options.file, **options.reading)
    db.focus(options.context, options.file)
    with _naming(options.file):
        search = db.search(
            options.op, measure=options.measure, weight=options.weight, direction=options.direction
        )
    top, why = options.top, options.why
    method = f"{search.method.source}, by {search.method.scoring}"
    if is_written:
        write, subject = partial(db.export, file=options.output), "every name"
        if name is None:
            search.rank_all(top, why, lambda blocks: write(ranking_records(blocks, why)))
        else:
            ranking = search.rank(name, top, why, brief=True)
            subject = ranking.name
            write(match_records(ranking.matches, why))
        db.output.note(f"wrote the matches of {subject} to {options.output}: {method}")
    elif options.all:
        if not options.json:
            db.output.note(f"comparing {method}")
            db.output.print(rankings_heading(why))
        search.rank_all(top, why, lambda blocks: _show(db.output, options, blocks))
    else:
        _explore(search, name, options, db.output)
    return 0


def words(arguments: list[str]) -> int:
    """Rank the words most like WORD by the company they keep in a text, or compare WORD with OTHER.

    A word's pattern is its left and right neighbours together, and patterns are compared by cosine
    with PPMI weights. Unless the text is tiny, lists offer only words that occur 5 times or more.
    """
    parser = Parser("sdb words", words.__doc__)
    add = parser.add_argument
    add("text", metavar="TEXT", help="a text file, a folder of them, or counts saved with -o")
    add("word", nargs="?", type=checked_label, metavar="WORD", help="the word to ask about")
    add("other", nargs="?", type=checked_label, metavar="OTHER", help="a word to compare it with")
    add("--window", metavar="N|sentence", help=f"how far apart neighbours may be ({WINDOW})")
    add("--pairs", metavar="FILE", help="score rows of two words, against any ratings after them")
    _add_options(parser)
    add("-o", "--output", metavar="OUT", help=f"save the counts as {', '.join(SAVED_KNOWLEDGE)}")
    parser.add_to_option("sw")
    options = parser.parse(arguments)
    if options.word is not None and options.pairs is not None:
        parser.error("give a WORD or --pairs, not both")
    if {options.word, options.pairs, options.output} == {None} and not _is_interactive(options):
        parser.error("give a WORD, --pairs or -o")
    try:
        window = None if options.window is None else read_window(options.window)
    except EvaluationError as error:
        parser.error(error.message)
    db = database(options)
    # What is quick to refuse comes before the counting.
    if options.output is not None:
        format_among(SAVED_KNOWLEDGE, options.output, options.to, "save counts as")
    reading = ReadOptions.of(**options.reading)
    pairs = [] if options.pairs is None else read_pairs(options.pairs, db.output, reading)
    with explained(f"cannot read {options.text}"):
        is_counted = holds_counts(expanded(options.text))
    is_counted |= options.text == "-" and options.format is not None
    if is_counted:
        if window:
            db.output.warning(f"--window has no effect: {options.text} is counted already")
        db.load(options.text, **options.reading)
        db.focus(options.context, options.text)
    else:
        db.load_text(options.text, window=window or WINDOW)
    with _naming(options.text):
        search = db.word_search()
    if options.output is not None:
        db.save(options.output)
    if pairs:
        _score_pairs(search, pairs, options, db.output)
    elif options.other is not None:
        _show(db.output, options, [search.compare(options.word, options.other, options.why)])
    elif options.word is not None or options.output is None:
        _explore(search, options.word, options, db.output)
    return 0


def _score_pairs(
    search: WordSearch, pairs: list[RatedPair], options: Namespace, output: Output
) -> None:
    scores, correlation = search.score_pairs(pairs, options.why)
    _show(output, options, [scores])
    if skipped := len(pairs) - len(scores.pairs):
        output.note(f"skipped {skipped:,} of {len(pairs):,} pairs, for an unknown word")
    if any(pair.rating is not None for pair in pairs):
        if unrated := len(scores.pairs) - correlation.pairs:
            output.note(f"the correlation leaves out the pairs with no rating: {unrated:,}")
        _show(output, options, [correlation])


def _add_options(parser: Parser) -> None:
    add = parser.add_argument
    add("--top", type=_count, default=30, metavar="N", help="rows in an answer (default: 30)")
    add("--why", action="store_true", help="add the shared kets that count most in each score")
    form = parser.add_mutually_exclusive_group().add_argument
    form("--json", action="store_true", help="print one line of JSON for each answer")
    form("--csv", action="store_true", help="print the answer's rows as CSV")
    parser.add_context_option()


def _is_interactive(options: Namespace) -> bool:
    is_typed_at = sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()
    return is_typed_at and not (options.json or options.csv)


@contextmanager
def _naming(file: str) -> Iterator[None]:
    """Say which file has nothing to search."""
    try:
        yield
    except EvaluationError as error:
        raise EvaluationError(f"{file}: {error}") from None


def _show(output: Output, options: Namespace, answers: Iterable[Answer]) -> None:
    for answer in answers:
        if options.csv and not isinstance(answer, Correlation):
            print_csv(answer_records(answer))
        elif options.csv:
            output.note(" ".join(text_lines(answer)))
        elif not options.json:
            output.show(answer)
        elif text := "\n".join(json_lines(answer)):
            output.print(text)


def _explore(search: Search, name: str | None, options: Namespace, output: Output) -> None:
    """Answer for `name`, if there is one. At a terminal, go on to any row or name until `q`."""

    def answer(typed: str, name: str | None = None) -> dict[str, str]:
        ranking = search.rank(
            typed, options.top, options.why, name, brief=options.json or options.csv
        )
        _show(output, options, [ranking])
        return {str(rank): match.name for rank, match in enumerate(ranking.matches, 1)}

    rows = {} if name is None else answer(name)
    for typed in _typed_names(search) if _is_interactive(options) else ():
        try:
            if typed in rows:
                rows = answer(rows[typed], rows[typed])
            else:
                rows = answer(typed, _name_with(typed, search) if typed.isdecimal() else None)
        except SemanticDBError as error:
            output.error(error)
        except KeyboardInterrupt:
            output.note("stopped")


def _name_with(number: str, search: Search) -> str:
    """A number that is no row may be a name, such as a year, but is never a misspelt one."""
    with suppress(SemanticDBError):
        if number in (name := search.resolve(number)):
            return name
    raise EvaluationError(f"there is no row {number}, and no name with that number")


def _typed_names(search: Search) -> Iterator[str]:
    """Each line that the user enters, until `q` or the end of input."""
    from prompt_toolkit import PromptSession
    from prompt_toolkit.completion import Completer, Completion
    from prompt_toolkit.document import Document

    class Names(Completer):
        def get_completions(self, document: Document, event: object) -> Iterator[Completion]:
            typed = document.text_before_cursor
            for name in search.complete(typed, _MOST_COMPLETIONS):
                yield Completion(name, -len(typed), harmless(name))

    prompts: PromptSession[str] = PromptSession(completer=Names(), complete_while_typing=False)
    typed = ""
    with suppress(EOFError):
        while typed != "q":
            if typed:
                yield typed
            try:
                typed = prompts.prompt("Enter table row number, or name: ").strip()
            except KeyboardInterrupt:
                typed = ""


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number, 1 or more")
    return min(int(text), sys.maxsize)
