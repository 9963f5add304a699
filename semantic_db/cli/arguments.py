"""What every subcommand's argument parser has in common."""

import argparse
from typing import NoReturn

from semantic_db.files.formats import ReadOptions
from semantic_db.output import Output

_WRONG_ARGUMENTS = 2


class Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, description: str | None, epilog: str | None = None) -> None:
        formatter = argparse.RawDescriptionHelpFormatter
        super().__init__(prog, description=description, epilog=epilog, formatter_class=formatter)

    def error(self, message: str) -> NoReturn:
        Output().error(f"{message}; see {self.prog} --help")
        raise SystemExit(_WRONG_ARGUMENTS)


def add_strict_option(parser: Parser) -> None:
    text = "make likely mistakes, such as an unknown operator, errors and not warnings"
    parser.add_argument("--strict", action="store_true", help=text)


def add_reading_options(parser: Parser) -> None:
    add = parser.add_argument
    add("--encoding", default="utf-8", metavar="E", help="the input's encoding (default: UTF-8)")
    add("--edges", metavar="OP", help="read a table with no header as source, target and weight")
    add("--unquote", action="store_true", help="decode a table's percent-encoded names")


def reading_options(options: argparse.Namespace) -> ReadOptions:
    return ReadOptions(options.encoding, options.edges, options.unquote)
