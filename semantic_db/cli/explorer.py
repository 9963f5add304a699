"""Showing what is like a name: the ranking, and the prompt that goes on from there."""

import sys
from argparse import ArgumentTypeError, Namespace
from collections.abc import Callable

from semantic_db.cli.arguments import Parser
from semantic_db.errors import EvaluationError, SemanticDBError
from semantic_db.output import Output
from semantic_db.results import Answer
from semantic_db.results.rankings import Ranking
from semantic_db.results.records import json_lines
from semantic_db.search import Finder

# Gives the name that was meant by some typed text, or raises a SemanticDBError.
Resolve = Callable[[str], str]


def add_options(parser: Parser) -> None:
    """The options that `explore` reads."""
    add = parser.add_argument
    add("--top", type=_count, default=30, metavar="N", help="rows in an answer (default: 30)")
    add("--why", action="store_true", help="add the shared kets that count most in each score")
    add("--json", action="store_true", help="print one line of JSON for each answer")


def is_interactive(options: Namespace) -> bool:
    return not options.json and sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()


def show_answer(answer: Answer, options: Namespace, output: Output) -> None:
    if not options.json:
        output.show(answer)
    elif text := "\n".join(json_lines(answer)):
        output.print(text)


def explore(
    finder: Finder,
    name: str | None,
    options: Namespace,
    output: Output,
    resolve: Resolve | None = None,
) -> None:
    """Answer for `name`, if there is one. At a terminal, go on asking for more until `q`."""
    explorer = _Explorer(finder, options, output, resolve or finder.resolve)
    if name is not None:
        explorer.answer(name)
    if is_interactive(options):
        from semantic_db.cli.name_prompt import typed_names

        for typed in typed_names(finder):
            try:
                explorer.follow(typed)
            except SemanticDBError as error:
                output.error(error)
            except KeyboardInterrupt:
                output.note("stopped")


class _Explorer:
    def __init__(
        self, finder: Finder, options: Namespace, output: Output, resolve: Resolve
    ) -> None:
        self._finder = finder
        self._options = options
        self._output = output
        self._resolve = resolve
        # The last table's names, by their row numbers as typed.
        self._rows: dict[str, str] = {}

    def follow(self, typed: str) -> None:
        """Answer for a row of the last table, or else for a name."""
        if typed in self._rows:
            self.answer(self._rows[typed], self._rows[typed])
        elif typed.isdecimal():
            self.answer(typed, self._name_with_number(typed))
        else:
            self.answer(typed)

    def answer(self, typed: str, name: str | None = None) -> None:
        finder, options = self._finder, self._options
        taken = finder.machine.guarded(lambda: name or self._resolve(typed))
        matches = finder.machine.guarded(lambda: finder.matches(taken, options.top, options.why))
        self._rows = {str(rank): match.name for rank, match in enumerate(matches, 1)}
        method, pattern = finder.method, None if options.json else finder.pattern(taken)
        ranking = Ranking(
            typed, taken, tuple(matches), options.why, method.source, method.scoring, pattern
        )
        show_answer(ranking, options, self._output)

    def _name_with_number(self, number: str) -> str:
        """A number that is no row may be a name, such as a year, but is never a misspelt one."""
        try:
            if number in (name := self._resolve(number)):
                return name
        except SemanticDBError:
            pass
        raise EvaluationError(f"there is no row {number}, and no name with that number")


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number, 1 or more")
    return min(int(text), sys.maxsize)
