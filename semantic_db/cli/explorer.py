"""Showing the answers of a search, and the prompt that goes on from one."""

import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from semantic_db.cli.arguments import Parser, count
from semantic_db.cli.rows import print_csv
from semantic_db.database_search import Answerer, Search
from semantic_db.errors import EvaluationError, SemanticDBError
from semantic_db.output import Output
from semantic_db.results import Answer
from semantic_db.results.rankings import Comparison, Ranking, WordPairs
from semantic_db.results.records import answer_records, json_lines
from semantic_db.results.text import text_lines
from semantic_db.search.sides import Name
from semantic_db.text.messages import counted, listed
from semantic_db.text.terminal import harmless

_MOST_COMPLETIONS = 50


def add_answer_options(parser: Parser) -> None:
    add = parser.add_argument
    add("--top", type=count, default=30, metavar="N", help="rows in an answer (default: 30)")
    add("--why", action="store_true", help="add the reasons that count most in each score")
    form = parser.add_mutually_exclusive_group().add_argument
    form("--json", action="store_true", help="print one line of JSON for each answer")
    form("--csv", action="store_true", help="print the answer's rows as CSV")
    parser.add_context_option()


def is_text(options: Namespace) -> bool:
    return not (options.json or options.csv)


def is_interactive(options: Namespace) -> bool:
    is_typed_at = sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()
    return is_typed_at and is_text(options)


@contextmanager
def naming(file: str) -> Iterator[None]:
    """Say which file has nothing to search."""
    try:
        yield
    except EvaluationError as error:
        raise EvaluationError(f"{file}: {error}") from None


def find_themes(search: Answerer, options: Namespace, output: Output) -> None:
    """Say so if there are fewer than were asked for."""
    found = search.theme_count()
    if options.themes not in (None, True) and found < options.themes:
        cause = "the data hold" if found < search.method.themes else "a search takes"
        output.note(f"using {counted(found, 'theme')}, as {cause} no more")


def note_unknown(output: Output, answer: Answer) -> None:
    if isinstance(answer, Ranking) and answer.unknown:
        output.note(f"no document has {listed(answer.unknown)}")


def show(output: Output, options: Namespace, answers: Iterable[Answer]) -> None:
    for answer in answers:
        note_unknown(output, answer)
        if options.csv and isinstance(answer, Ranking | Comparison | WordPairs):
            print_csv(answer_records(answer))
        elif options.csv:
            output.note(" ".join(text_lines(answer)))
        elif not options.json:
            output.show(answer)
        elif text := "\n".join(json_lines(answer)):
            output.print(text)


def explore(search: Search, first: Ranking | None, options: Namespace, output: Output) -> None:
    """Show the first answer, if there is one. At a terminal, go on to any row or name until `q`."""

    def shown(ranking: Ranking) -> dict[str, str]:
        show(output, options, [ranking])
        names = (Name.on(ranking.side, match.label) for match in ranking.matches)
        return {str(rank): name for rank, name in enumerate(names, 1)}

    def answer(typed: str) -> Ranking:
        if typed in rows:
            return search.rank([rows[typed]], with_pattern=True)
        if typed.isdecimal():
            _require_name_with(typed, search)
        elif first is not None and first.role == "query" and not search.knows(typed):
            return search.rank_text(typed)
        return search.rank(
            [typed] if search.knows(typed) else typed.split(" + "), with_pattern=True
        )

    rows = {} if first is None else shown(first)
    for typed in _typed_names(search) if is_interactive(options) else ():
        try:
            rows = shown(answer(typed))
        except SemanticDBError as error:
            output.error(error)
        except KeyboardInterrupt:
            output.note("stopped")


def _require_name_with(number: str, search: Search) -> None:
    """A number that is no row may be a name, such as a year."""
    try:
        search.resolve(number)
    except EvaluationError:
        raise EvaluationError(f"there is no row {number}, and no name with that number") from None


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
