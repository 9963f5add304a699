"""`sdb serve` and `sdb publish`."""

from argparse import ArgumentTypeError
from pathlib import Path

from semantic_db.cli.arguments import Parser, count
from semantic_db.cli.explorer import naming
from semantic_db.cli.facts import add_fact_options, loaded
from semantic_db.files.formats import require
from semantic_db.output import Output

_LAST_PORT = 65_535


class _Aside(Output):
    """What a file prints as it loads goes to standard error."""

    def print(self, text: str = "") -> None:
        self.message(text)


def serve(arguments: list[str]) -> int:
    """Explore knowledge in a browser, until Ctrl-C. Nothing can be changed from there.

    Only this machine can reach it, and only by the address that is printed.
    """
    parser = _parser("serve", serve.__doc__)
    add = parser.add_argument
    add("--port", type=_port, metavar="N", help="0 takes a free one (default: 8642, if it is free)")
    add("--no-browser", action="store_true", help="only print the address")
    parser.add_themes_option("start with themes switched on, K of them or 128")
    options = parser.parse(arguments)
    for module in ("flask", "waitress"):
        require(module, "web", "sdb serve")
    from semantic_db.web.server import run_server
    from semantic_db.web.site import Site

    db, keywords = loaded(options, options.files, _Aside())
    with naming(options.files[-1]):
        site = Site(db, _title(options.files), options.op or [], options.themes, keywords)
    run_server(site, options.port, opens_browser=not options.no_browser)
    return 0


def publish(arguments: list[str]) -> int:
    """Write one HTML page that works offline: a search, and each name's rules, likes and reasons.

    It holds every rule of the context. --op and --where leave out the other operators and names.
    """
    parser = _parser("publish", publish.__doc__)
    add = parser.add_argument
    add("-o", "--output", required=True, metavar="OUT", help="the .html file to write")
    add("--top", type=count, default=10, metavar="N", help="likes for each name (default: 10)")
    parser.add_themes_option("compare by themes, K of them or 128")
    options = parser.parse(arguments)
    if not (options.output == "-" or options.output.lower().endswith((".html", ".htm"))):
        parser.error(f"{options.output} must end in .html")
    from semantic_db.web.publishing import published

    db, keywords = loaded(options, options.files, _Aside())
    with naming(options.files[-1]):
        browser = db.browser(only=options.op, **keywords)
        page = published(browser, _title(options.files), options.top, options.themes)
    db.write_page(options.output, page.html)
    db.output.note(
        f"wrote {options.output}, {max(len(page.html) / 1e6, 0.1):.1f} MB. {page.contents}"
    )
    return 0


def _parser(name: str, description: str | None) -> Parser:
    parser = Parser(f"sdb {name}", description)
    text = "a knowledge file, a table, or a folder of texts"
    parser.add_argument("files", nargs="+", metavar="FILE", help=text)
    parser.add_context_option()
    add_fact_options(parser)
    return parser


def _title(files: list[str]) -> str:
    """It has no part of a path but the last, since a page may be passed on."""
    names = ("standard input" if file == "-" else Path(file).resolve().name for file in files)
    return ", ".join(names).encode(errors="replace").decode()


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > _LAST_PORT:
        raise ArgumentTypeError(f"{text!r} is not a port, from 0 to {_LAST_PORT}")
    return int(text)
