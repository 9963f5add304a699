"""The subcommands, and what their argument parsers have in common."""

import argparse
import re
import sys
from inspect import cleandoc
from typing import Any, NoReturn

from semantic_db.database import SemanticDB
from semantic_db.errors import SemanticDBError
from semantic_db.files.options import ReadOptions
from semantic_db.output import Output

# Each has a function of its name in this module of the package, which gives the exit status.
SUBCOMMANDS = {
    "run": ("scripts", "run scripts, which may hold commands such as load and save"),
    "similar": ("finding", "rank the names or documents most like some others, and say why"),
    "recommend": ("finding", "recommend items to a user, or to whoever likes some others"),
    "analogy": ("finding", "answer: A is to B as C is to what?"),
    "words": ("words", "rank the words most like one word in a text"),
    "serve": ("web", "explore knowledge in a browser"),
    "publish": ("web", "write one HTML page, to send to somebody"),
    "convert": ("files", "write a knowledge file in another format"),
    "draw": ("files", "draw a graph, or the neighbourhood of one name, as a picture"),
    "check": ("files", "report the faults in files, with their places, and run nothing"),
}

_WRONG_ARGUMENTS = 2
_NUMBER = re.compile(r"[-+]?[\d.]+")


class Once(argparse.Action):
    """For an option that somebody might repeat in the hope of getting both."""

    def __call__(self, parser: Any, options: Any, value: Any, name: str | None = None) -> None:
        if getattr(options, self.dest) is not None:
            parser.error(f"give {name} only once")
        setattr(options, self.dest, value)


class Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, description: str | None, epilog: str | None = None) -> None:
        formatter = argparse.RawDescriptionHelpFormatter
        super().__init__(
            prog, description=cleandoc(description or ""), epilog=epilog, formatter_class=formatter
        )

    def add_strict_option(self) -> None:
        text = "make likely mistakes, such as an unknown operator, errors and not warnings"
        self.add_argument("--strict", action="store_true", help=text)

    def add_context_option(self, default: str = "the last") -> None:
        self.add_argument("--context", help=f"the file's context to use (default: {default})")

    def add_to_option(self, default: str) -> None:
        text = f"the output's format, if its name lacks it as - does (default: {default})"
        self.add_argument("--to", metavar="EXT", help=text)

    def add_themes_option(self, text: str) -> None:
        def themes(given: str) -> int:
            return count(given) if given else True

        self.add_argument("--themes", nargs="?", type=themes, metavar="K", help=text)

    def parse(self, arguments: list[str]) -> argparse.Namespace:
        """Every subcommand reads files. `reading` has those options, as keywords of `db.load`."""
        add = self.add_argument_group("reading files").add_argument
        text = "the input's encoding (default: UTF-8)"
        add("--encoding", default="utf-8", metavar="E", help=text)
        add("--format", metavar="EXT", help="the input's format, such as csv, for - or a bare name")
        add("--edges", metavar="OP", help="read a table's rows as source, target and weight")
        add("--columns", metavar="SOURCE,TARGET[,WEIGHT]", help="read edges from these columns")
        add("--key", metavar="COLUMN", help="a table's column of subjects, or row to number them")
        text = "read a column's cells as lists; may be repeated"
        add("--split", action="append", metavar="COLUMN=SEPARATOR", help=text)
        add("--sheet", metavar="NAME", help="a workbook's sheet (default: the first)")
        add("--delimiter", metavar="D", help="what parts the cells, such as ';' or tab")
        text = "whether the first row names the columns"
        add("--header", action=argparse.BooleanOptionalAction, help=text)
        add("--unquote", action="store_true", help="decode a table's percent-encoded names")
        text = "read a table's rows as documents, from this column"
        add("--text", action=Once, metavar="COLUMN", help=text)
        # Only a number is the K of `--themes [K]`, so that a name may follow.
        arguments = [
            f"{word}=" if word == "--themes" and not _NUMBER.fullmatch(following) else word
            for word, following in zip(arguments, [*arguments[1:], ""], strict=False)
        ]
        options = self.parse_intermixed_args(arguments)
        options.reading = {name: getattr(options, name) for name in ReadOptions._fields}
        try:
            ReadOptions.of(**options.reading)
        except SemanticDBError as error:
            self.error(error.message)
        return options

    def error(self, message: str) -> NoReturn:
        Output().error(f"{message}; see {self.prog} --help")
        raise SystemExit(_WRONG_ARGUMENTS)


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number, 1 or more")
    return min(int(text), sys.maxsize)


def database(options: argparse.Namespace, output: Output | None = None) -> SemanticDB:
    """One with the settings that the options give."""
    db = SemanticDB(
        output=output or Output(),
        seed=getattr(options, "seed", None),
        strict=getattr(options, "strict", False),
        encoding=options.encoding,
    )
    db.name_formats(options.format, getattr(options, "to", None))
    return db
