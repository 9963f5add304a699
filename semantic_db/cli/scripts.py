"""`sdb` and `sdb run`: files, scripts and -e statements, and then the console."""

import sys
from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from semantic_db.cli.arguments import SUBCOMMANDS, Parser, database
from semantic_db.cli.process import stop_when_unread
from semantic_db.commands.registry import Quit
from semantic_db.console.console import Console
from semantic_db.files.formats import Format, together
from semantic_db.files.line_limit import read_statements
from semantic_db.files.options import ReadOptions
from semantic_db.files.streams import expanded, opened
from semantic_db.output import Output
from semantic_db.syntax.lines import console_entries, file_entries, numbered
from semantic_db.version import __version__

# The last argument is to be called before the last statement or file.
OpenFiles = Callable[[Console, Namespace, Callable[[], None]], None]

# A last statement that prints so much with nobody reading may well be endless.
_MOST_UNREAD_BYTES = 1_000_000


def start(arguments: list[str]) -> int:
    """Load knowledge files and print their queries, or with none start the sa: console."""
    others = "".join(f"\n  sdb {name:<9} {text}" for name, (_, text) in SUBCOMMANDS.items())
    parser = Parser("sdb", start.__doc__, f"subcommands, each with its own --help:{others}")
    parser.add_argument("files", nargs="*", metavar="FILE", help="a knowledge file to load")
    return _start(parser, arguments, _load_files)


def run(arguments: list[str]) -> int:
    """Run scripts. Commands are allowed, queries print, and the first error stops everything."""
    parser = Parser("sdb run", run.__doc__)
    parser.add_argument(
        "files", nargs="+", metavar="SCRIPT", help="a file of statements and commands"
    )
    return _start(parser, arguments, _run_scripts)


def _start(parser: Parser, arguments: list[str], open_files: OpenFiles) -> int:
    """Deal with the files, then the -e statements, then the console if it is wanted."""
    options = _parse(parser, arguments)
    has_table = options.files and open_files is _load_files
    for name, value in () if has_table else options.reading.items():
        if value is not None and name not in ("encoding", "format", "unquote"):
            parser.error(f"--{name} is for a table named as FILE; load takes load[{name}=...] FILE")
    options.interactive |= not (options.files or options.statements)
    wants_rows = options.json or options.csv
    if options.interactive and not wants_rows and sys.stdin is not None and sys.stdin.isatty():
        from semantic_db.console.pager import TerminalOutput
        from semantic_db.console.terminal import TerminalConsole

        db = database(options, TerminalOutput())
        TerminalConsole(db, not options.quiet).run(lambda each: _prepare(each, options, open_files))
        return 0
    output = Output()
    if wants_rows:
        from semantic_db.cli.rows import RowsOutput

        output = RowsOutput(options.json)
    console = Console(database(options, output))
    console.db.allow_recovery(console.warn_of_lost_state, is_logged=False)
    with suppress(Quit, BrokenPipeError):
        _prepare(console, options, open_files)
        if options.interactive:
            console.read_pipe()
        sys.stdout.flush()
    return int(console.has_failed)


def _prepare(console: Console, options: Namespace, open_files: OpenFiles) -> None:
    def before_last(is_final: bool) -> None:
        if is_final and not options.interactive:
            stop_when_unread(_MOST_UNREAD_BYTES)

    statements = options.statements
    with console.reporting_errors():
        open_files(console, options, partial(before_last, not statements))
        # After a failed load, a statement such as `save` could do harm.
        for number, statement in enumerate(() if console.has_failed else statements, 1):
            entries = console_entries(numbered("<-e>", statement))
            console.run_script(entries, before_last=partial(before_last, number == len(statements)))
        if options.dump:
            console.run_script(console_entries(numbered("<-d>", "dump multi")))


def _parse(parser: Parser, arguments: list[str]) -> Namespace:
    add = parser.add_argument
    about = "run this statement or command after the files; may be repeated"
    add("-e", dest="statements", action="append", default=[], metavar="STATEMENT", help=about)
    add("-i", "--interactive", action="store_true", help="go on to the console afterwards")
    add("-d", "--dump", action="store_true", help="print every context afterwards")
    add("-q", "--quiet", action="store_true", help="do not show how long statements take")
    form = parser.add_mutually_exclusive_group().add_argument
    form("--json", action="store_true", help="print each query's rows as one line of JSON")
    form("--csv", action="store_true", help="print each query's rows as CSV")
    parser.add_to_option("sw, or csv for a result")
    parser.add_strict_option()
    add("--seed", type=int, metavar="N", help="make the random built-ins repeatable")
    add("-V", "--version", action="version", version=f"sdb {__version__}")
    # A statement may start with a minus sign, which argparse would take for an option.
    words = iter(arguments)
    joined = [
        f"-e={text}" if word == "-e" and (text := next(words, None)) is not None else word
        for word in words
    ]
    return parser.parse(joined)


def _load_files(console: Console, options: Namespace, before_last: Callable[[], None]) -> None:
    for number, name in enumerate(files := together(options.files), 1):
        if number == len(files):
            before_last()
        with console.reporting_errors():
            console.db.load(name, echo=True, **options.reading)


def _run_scripts(console: Console, options: Namespace, before_last: Callable[[], None]) -> None:
    for number, name in enumerate(options.files, 1):
        kind = Format.of(expanded(name), ReadOptions.of(format=options.format))
        with opened(name) as file:
            text = read_statements(name, file, options.encoding)
        entries, is_last = file_entries(numbered(name, text)), number == len(options.files)
        console.run_script(entries, kind.in_our_language, before_last if is_last else None)
