"""Run scripts. Commands are allowed, queries print, and the first error stops everything."""

from argparse import Namespace

from semantic_db.cli.arguments import Parser
from semantic_db.cli.start import start
from semantic_db.console.console import Console
from semantic_db.files.formats import Format
from semantic_db.files.streams import expanded, read_text
from semantic_db.syntax.lines import file_entries, numbered


def main(arguments: list[str]) -> int:
    parser = Parser("sdb run", __doc__)
    parser.add_argument(
        "files", nargs="+", metavar="SCRIPT", help="a file of statements and commands"
    )
    return start(parser, arguments, _run_scripts)


def _run_scripts(console: Console, options: Namespace) -> None:
    for name in options.files:
        kind, text = Format.of(expanded(name)), read_text(name, options.encoding)
        console.run_script(file_entries(numbered(name, text)), kind.in_our_language)
