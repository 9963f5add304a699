"""The options that choose what is searched and what describes it, and loading by them."""

from argparse import ArgumentTypeError, Namespace
from pathlib import Path
from typing import Any

from semantic_db.cli.arguments import Once, Parser, database
from semantic_db.database import SemanticDB
from semantic_db.errors import MissingColumnError
from semantic_db.files.formats import Format, together
from semantic_db.files.options import ReadOptions
from semantic_db.output import Output


def add_fact_options(parser: Parser) -> None:
    add = parser.add_argument
    add("--op", action="append", help="use only this operator; may be repeated")
    text = "whether a label in both columns is one thing or two (default: by the header)"
    add("--sides", type=int, choices=(1, 2), help=text)
    add = parser.add_argument_group("facts about the names").add_argument
    text = "load more facts, which are not searched; may be repeated"
    add("--with", dest="others", action="append", default=[], metavar="FILE", help=text)
    add("--with-key", metavar="COLUMN", help="their column of names (default: the first)")
    add("--with-sheet", metavar="NAME", help="their sheet, in a workbook (default: the first)")
    add("--title", action=Once, metavar="OP", help="the operator that gives their titles")
    add("--show", action="append", metavar="OP", help="add a column; may be repeated")
    text = "answer only with those that have this value; may be repeated"
    add("--where", action="append", type=_condition, metavar="OP=VALUE", help=text)


def _condition(text: str) -> tuple[str, str]:
    op, _, value = text.partition("=")
    if not (op.strip() and value):
        raise ArgumentTypeError(f"{text!r} is not OP=VALUE, as in genres=Horror")
    return op.strip(), value


def loaded(
    options: Namespace, files: list[str], output: Output | None = None
) -> tuple[SemanticDB, dict[str, Any]]:
    """The database, and the keywords that these options give a search of it."""
    db, splits = database(options, output), dict(ReadOptions.of(**options.reading).split)
    # Each has a database of its own, since two may describe different things by one operator.
    facts = [SemanticDB(output=db.output, encoding=options.encoding) for _ in options.others]
    for own, file in zip(facts, options.others, strict=True):
        db.protect(file)
        for column in _load_facts(own, file, options):
            splits.pop(column, None)
    for each in together(files):
        db.load(each, **options.reading | {"split": splits or None})
    db.focus(options.context, files[-1])
    keywords = {name: getattr(options, name) for name in ("sides", "title", "show", "where")}
    return db, keywords | {"facts": facts}


def _load_facts(db: SemanticDB, file: str, options: Namespace) -> list[str]:
    """Load a file of `--with`. Gives the columns to split that it turned out to have."""
    reading: dict[str, Any] = {"unquote": options.unquote}
    splits = {}
    if Format.of(Path(file)).adds_up:
        reading |= {"key": options.with_key, "sheet": options.with_sheet}
        splits = dict(ReadOptions.of(**options.reading).split)
    while True:
        try:
            db.load(file, split=splits or None, **reading)
        except MissingColumnError as missing:
            if splits.pop(missing.heading, None) is None:
                raise
        else:
            return list(splits)
