"""A run of whole pages of an export, from its XML to the titles that it holds.

`serve` does that for another process, which then has one more core.
"""

import pickle
import re
import sys
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from semantic_db.errors import FileError
from semantic_db.files.wiki.titles import ARTICLES, Kind, Titles, Wiki
from semantic_db.files.wiki.wikitext import link_targets
from semantic_db.text.messages import clipped

# No title is empty or has a line break.
NOWHERE, SEPARATOR = "", "\n"

_ROOT = "mediawiki"
_REDIRECT = re.compile(r"(?i)\s*#redirect\s*:?\s*\[\[")
_TITLE = re.compile(rb"<title>([^<]*)</title>")
_ENDED_EARLY = [
    expat.errors.codes[getattr(expat.errors, f"XML_ERROR_{name}")]
    for name in ("NO_ELEMENTS", "UNCLOSED_TOKEN", "PARTIAL_CHAR", "UNCLOSED_CDATA_SECTION")
]


class Run(NamedTuple):
    """Some of a file's XML. It ends with a page, unless it ends the file."""

    name: str
    data: bytes
    # Where it starts, counted from 1.
    line: int
    is_first: bool
    is_last: bool

    def after_page(self, end: int) -> str:
        """For a message about a fault at that offset."""
        title = _TITLE.match(self.data, max(self.data.rfind(b"<title>", 0, end), 0))
        return f", in or after the page {title[1].decode(errors='replace')!r}" if title else ""


class Lists(NamedTuple):
    """Some titles for each article, all end to end. Each title is followed by `SEPARATOR`."""

    titles: bytes
    counts: list[int]


class Pages(NamedTuple):
    """Titles are as in `Lists`."""

    articles: bytes
    links: Lists
    categories: Lists
    redirects: bytes
    destinations: bytes
    doubtful: bytes
    # Whether any article has a text.
    has_text: bool


def header_of(run: Run) -> Wiki:
    if not run.data.strip():
        raise FileError(f"{run.name} is empty")
    root = _parsed(run)
    keys = {x: key for x in root.iterfind("siteinfo/namespaces/*") if (key := _key(x)) is not None}
    usual = root.findtext("siteinfo/case")
    cases = {ARTICLES: usual} | {key: x.get("case", usual) for x, key in keys.items()}
    return Wiki(
        root.findtext("siteinfo/dbname", "").strip(),
        root.get("xml:lang", ""),
        {key: each.text or "" for each, key in keys.items()},
        frozenset(key for key, case in cases.items() if case == "case-sensitive"),
    )


def pages_in(run: Run, wiki: Wiki) -> Pages:
    titles, doubtful, has_text = Titles(wiki), list[str](), False
    articles, redirects, destinations = list[str](), list[str](), list[str]()
    links, categories = list[list[str]](), list[list[str]]()

    @lru_cache(None)
    def meaning(target: str) -> tuple[Kind | None, str]:
        kind, title = titles.of_link(target) or (None, NOWHERE)
        if kind is Kind.DOUBTFUL:
            doubtful.append(title)
        return Kind.ARTICLE if kind is Kind.DOUBTFUL else kind, title

    for page in _parsed(run).iterfind("page"):
        if not (title := titles.of_page(_title(run, page), page.findtext("ns"))):
            continue
        text = [each.findtext("text", "") for each in page.findall("revision")][-1:] or [""]
        targets, redirect = link_targets(text[0]), page.find("redirect")
        if redirect is not None or (targets and _REDIRECT.match(text[0])):
            given = None if redirect is None else redirect.get("title")
            kind, destination = meaning(given or next(iter(targets), ""))
            redirects.append(title)
            destinations.append(destination if kind is Kind.ARTICLE else NOWHERE)
            continue
        found, has_text = list(map(meaning, targets)), has_text or bool(text[0])
        articles.append(title)
        links.append([x for kind, x in found if kind is Kind.ARTICLE])
        categories.append(list({x: None for kind, x in found if kind is Kind.CATEGORY}))
    others = _joined(redirects), _joined(destinations), _joined(doubtful)
    return Pages(_joined(articles), _listed(links), _listed(categories), *others, has_text)


def _listed(titles: list[list[str]]) -> Lists:
    return Lists(b"".join(map(_joined, titles)), list(map(len, titles)))


def _key(namespace: Element) -> int | None:
    with suppress(ValueError):
        return int(namespace.get("key", ""))
    return None


def _title(run: Run, page: Element) -> str:
    title = page.findtext("title", "").strip()
    if not title or SEPARATOR in title:
        number = clipped(page.findtext("id", "?"))
        raise FileError(f"{run.name} is damaged: the page with the id {number} has no proper title")
    return title


def _joined(titles: list[str]) -> bytes:
    return SEPARATOR.join([*titles, ""]).encode()


def _parsed(run: Run) -> Element:
    def refuse(*_: object) -> None:
        raise FileError(
            f"{run.name}:{parser.CurrentLineNumber}: an export has no DOCTYPE, "
            "and one is refused because its entities could expand without limit"
        )

    def start(tag: str, attributes: dict[str, str]) -> None:
        if tag != _ROOT:
            raise FileError(f"{run.name} is no MediaWiki export: it starts with <{clipped(tag)}>")
        parser.StartElementHandler = builder.start
        builder.start(tag, attributes)

    parser, builder = expat.ParserCreate("utf-8"), TreeBuilder()
    parser.buffer_text = True
    parser.StartDoctypeDeclHandler, parser.StartElementHandler = refuse, start
    parser.EndElementHandler, parser.CharacterDataHandler = builder.end, builder.data
    head, tail = b"" if run.is_first else b"<mediawiki>", b"" if run.is_last else b"</mediawiki>"
    try:
        parser.Parse(head + run.data + tail, True)
    except expat.ExpatError as fault:
        if parser.StartElementHandler is start and fault.code not in _ENDED_EARLY:
            cause = (
                f"it does not start with <{_ROOT}> in UTF-8; if compressed, it needs .bz2 or .gz"
            )
            raise FileError(f"{run.name} is no MediaWiki export: {cause}") from None
        is_cut = fault.code in _ENDED_EARLY and run.is_last
        cause = (
            "it is cut off" if is_cut else f"its XML is damaged: {expat.ErrorString(fault.code)}"
        )
        place = f"{run.name}:{run.line + fault.lineno - 1}"
        raise FileError(f"{place}: {cause}{run.after_page(parser.ErrorByteIndex)}") from None
    # The handler and the parser hold each other, which would keep the text until a collection.
    parser.StartDoctypeDeclHandler = None
    return builder.close()


def serve() -> None:
    """Only the process that started this one writes to it, and reads from it."""
    with suppress(EOFError):
        while True:
            run, wiki = pickle.load(sys.stdin.buffer)
            answer: Pages | str
            try:
                answer = pages_in(run, wiki)
            except FileError as fault:
                answer = fault.message
            pickle.dump(answer, sys.stdout.buffer)
            sys.stdout.flush()
