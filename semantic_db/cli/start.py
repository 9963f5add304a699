"""Load knowledge files and print their queries, or with none start the sa: console."""

import argparse
import sys
from collections.abc import Callable
from contextlib import suppress

from semantic_db.cli import SUBCOMMANDS
from semantic_db.cli.arguments import (
    Parser,
    add_reading_options,
    add_strict_option,
    reading_options,
)
from semantic_db.commands.session import Quit
from semantic_db.commands.showing import dump_multi
from semantic_db.commands.tallies import tallying_load
from semantic_db.console.console import Console
from semantic_db.database import SemanticDB
from semantic_db.errors import FaultyFileError
from semantic_db.output import Output
from semantic_db.syntax.lines import console_entries, numbered
from semantic_db.version import __version__

OpenFiles = Callable[[Console, argparse.Namespace], None]


def main(arguments: list[str]) -> int:
    others = "".join(f"\n  sdb {name:<9} {summary}" for name, summary in SUBCOMMANDS.items())
    parser = Parser("sdb", __doc__, f"subcommands, each with its own --help:{others}")
    parser.add_argument("files", nargs="*", metavar="FILE", help="a knowledge file to load")
    return start(parser, arguments, _load_files)


def start(parser: Parser, arguments: list[str], open_files: OpenFiles) -> int:
    """Deal with the files, then the -e statements, then the console if it is wanted."""
    options = _parse(parser, arguments)
    wants_console = options.interactive or not (options.files or options.statements)
    if wants_console and sys.stdin is not None and sys.stdin.isatty():
        _start_at_terminal(options, open_files)
        return 0
    console = Console(SemanticDB(output=Output(), seed=options.seed, strict=options.strict))
    with suppress(Quit):
        _prepare(console, options, open_files)
        if wants_console:
            console.read_pipe()
    return int(console.has_failed)


def _start_at_terminal(options: argparse.Namespace, open_files: OpenFiles) -> None:
    from semantic_db.console.terminal import run_terminal
    from semantic_db.console.terminal_console import TerminalConsole
    from semantic_db.console.terminal_output import TerminalOutput

    db = SemanticDB(output=TerminalOutput(), seed=options.seed, strict=options.strict)
    console = TerminalConsole(db)
    console.session.shows_times = not options.quiet
    with console.interrupts.handled():
        try:
            with suppress(KeyboardInterrupt), console.stoppable():
                _prepare(console, options, open_files)
        except Quit:
            console.leave()
        else:
            run_terminal(console)


def _prepare(console: Console, options: argparse.Namespace, open_files: OpenFiles) -> None:
    with console.reporting_errors():
        open_files(console, options)
        # After a failed load, a statement such as `save` could do harm.
        for statement in () if console.has_failed else options.statements:
            console.run_script(console_entries(numbered("<-e>", statement)))
        if options.dump:
            dump_multi(console.session)


def _parse(parser: Parser, arguments: list[str]) -> argparse.Namespace:
    add = parser.add_argument
    add(
        "-e",
        dest="statements",
        action="append",
        default=[],
        metavar="STATEMENT",
        help="run this statement or command after the files; may be repeated",
    )
    add("-i", "--interactive", action="store_true", help="go on to the console afterwards")
    add("-d", "--dump", action="store_true", help="print every context afterwards")
    add("-q", "--quiet", action="store_true", help="do not show how long statements take")
    add_strict_option(parser)
    add_reading_options(parser)
    add("--seed", type=int, metavar="N", help="make the random built-ins repeatable")
    add("-V", "--version", action="version", version=f"sdb {__version__}")
    # A statement may start with a minus sign, which argparse would take for an option.
    words = iter(arguments)
    joined = [
        f"-e={text}" if word == "-e" and (text := next(words, None)) is not None else word
        for word in words
    ]
    return parser.parse_intermixed_args(joined)


def _load_files(console: Console, options: argparse.Namespace) -> None:
    session = console.session
    for name in options.files:
        with (
            console.reporting_errors(),
            session.machine.knowledge.transaction(f"load {name}", FaultyFileError),
            tallying_load(session, name),
        ):
            session.files.load(name, reading_options(options), print_queries=True)
