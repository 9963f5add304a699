"""Showing what is like a name: the ranked table, JSON, and the prompt that goes on from there."""

import json
import sys
from argparse import ArgumentTypeError, Namespace
from collections.abc import Callable, Iterator, Sequence

from semantic_db.cli.arguments import Parser
from semantic_db.errors import EvaluationError, SemanticDBError
from semantic_db.output import Output
from semantic_db.search import Finder, Match
from semantic_db.text.columns import columns_of
from semantic_db.text.escapes import harmless, without_breaks
from semantic_db.values.kets import Kets, slice_kets
from semantic_db.values.numbers import fixed_form
from semantic_db.values.printing import show

# Gives the name that was meant by some typed text, or raises a SemanticDBError.
Resolve = Callable[[str], str]

_PATTERN_KETS = 8


def add_options(parser: Parser) -> None:
    """The options that `explore` reads."""
    add = parser.add_argument
    add("--top", type=_count, default=30, metavar="N", help="rows in an answer (default: 30)")
    add("--why", action="store_true", help="add the shared kets that count most in each score")
    add("--json", action="store_true", help="print one line of JSON for each answer")


def is_interactive(options: Namespace) -> bool:
    return not options.json and sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()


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
        if options.json:
            self._output.print(json_line(typed, taken, matches, options.why))
            return
        guessed = "" if typed == taken else f" (nearest to {typed!r})"
        pattern = finder.pattern(taken)
        lines = [
            f"name:     {taken}{guessed}",
            *method_lines(finder),
            f"pattern:  {_shortened(pattern)}",
            f"length:   {len(pattern):,}",
            "",
            *table(matches, options.why),
        ]
        self._output.print("\n".join(lines))

    def _name_with_number(self, number: str) -> str:
        """A number that is no row may be a name, such as a year, but is never a misspelt one."""
        try:
            if number in (name := self._resolve(number)):
                return name
        except SemanticDBError:
            pass
        raise EvaluationError(f"there is no row {number}, and no name with that number")


def method_lines(finder: Finder) -> list[str]:
    return [f"operator: {finder.method.source}", f"measure:  {finder.method.scoring}"]


def table(matches: Sequence[Match], why: bool) -> Iterator[str]:
    if not matches:
        yield "no matches: no ket of this pattern has a weight above 0"
        return
    names = [without_breaks(match.name) for match in matches]
    width = max(len("name"), *map(_width, names))
    yield f"rank  {'name':<{width}}   score{'  why' * why}"
    for rank, (name, match) in enumerate(zip(names, matches, strict=True), 1):
        reasons = f"  {without_breaks(', '.join(match.why))}" if match.why else ""
        score = fixed_form(100 * match.score, 2)
        yield f"{rank:>4}  {name}{' ' * (width - _width(name))}  {score:>6}{reasons}"


def json_line(query: str, name: str, matches: Sequence[Match], why: bool) -> str:
    fields = Match._fields if why else Match._fields[:2]
    listed = [dict(zip(fields, match, strict=False)) for match in matches]
    return json.dumps({"query": query, "name": name, "matches": listed})


def _shortened(pattern: Kets) -> str:
    more = " + ..." if len(pattern) > _PATTERN_KETS else ""
    return without_breaks(show((slice_kets(pattern, 0, _PATTERN_KETS),))) + more


def _width(name: str) -> int:
    return columns_of(harmless(name))


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number, 1 or more")
    return min(int(text), sys.maxsize)
