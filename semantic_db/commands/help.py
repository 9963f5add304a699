"""Commands that explain the language, the other commands and the built-ins."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from semantic_db.commands.help_topics import COMMAND_GROUPS, OVERVIEW, TOPICS
from semantic_db.commands.registry import COMMANDS, Argument, Command, command
from semantic_db.commands.session import Session
from semantic_db.errors import EvaluationError
from semantic_db.evaluator import reference
from semantic_db.evaluator.registry import Registry
from semantic_db.text.suggestions import closest, did_you_mean, misspelt

_WIDTH = 80
_MOST_MATCHES = 12
_WIDEST_TITLE = 26


class Page(NamedTuple):
    names: tuple[str, ...]
    title: str
    description: str
    text: str

    @property
    def row(self) -> tuple[str, str]:
        return self.title, self.description.partition("\n")[0]


@command("help", "h", "help NAME", gives_way=r"[ \t]+(?!--)\S")
def help_(session: Session, name: Argument | None = None) -> None:
    """Explain a command, built-in, arrow or topic, or search the help for some words.

    sa: help load
    sa: help shortest path
    """
    text = _answer(session.machine.registry, name.text) if name else _overview()
    session.output.print_lines(text.split("\n"))


@command("usage", "usage NAME")
def usage(session: Session, names: Argument | None = None) -> None:
    """List the built-in operators, or describe those named.

    sa: usage select, reverse
    """
    registry = session.machine.registry
    if names is None:
        session.output.print_lines(reference.listing(registry).split("\n"))
        return
    descriptions = []
    for name in names.text.replace(",", " ").split():
        if not (builtins := registry.named(name)):
            advice = did_you_mean(closest(name, registry.names())) or "; usage lists them"
            if any(name in page.names for page in _pages(registry)):
                advice = f"; try help {name}"
            raise EvaluationError(f"there is no built-in called {name}{advice}")
        descriptions += [reference.describe(builtin, name) for builtin in builtins]
    session.output.print("\n\n".join(descriptions))


def _overview() -> str:
    groups = {heading: words.split() for heading, words in COMMAND_GROUPS.items()}
    placed = {word for words in groups.values() for word in words}
    commands = [[_word(form) for form in each.forms] for each in COMMANDS if each.summary]
    groups["Console"] += dict.fromkeys(words[0] for words in commands if placed.isdisjoint(words))
    existing = {word for words in commands for word in words}
    rows = [(heading, "  ".join(filter(existing.__contains__, w))) for heading, w in groups.items()]
    rows.append(("Topics", "  ".join(names[0] for names in TOPICS)))
    more = [
        ("help NAME", "a command, built-in, arrow or topic, with an example"),
        ("help WORDS", "search the help, as in: help shortest path"),
        ("help commands", "every command in a line; usage lists the built-ins"),
        ("examples", "worked examples to load, as in: example family"),
    ]
    return "\n\n".join([OVERVIEW, _columns(rows, "", 15), _columns(more, "", 15)])


def _answer(registry: Registry, asked: str) -> str:
    asked = " ".join(asked.strip("\"'").split())
    pages = _pages(registry)
    # A built-in may be asked for as it is written, and anything in capitals.
    for name in (asked, re.split(r"[\[(]", asked)[0].lower()):
        texts = [page.text for page in pages if name in page.names]
        if name in registry.names():
            texts = [text for text in texts if text]
            texts += [reference.describe(builtin, name) for builtin in registry.named(name)]
        if texts:
            return "\n\n".join(texts)
    names = [name for page in pages for name in page.names]
    matches = _search(asked, pages)
    if not matches:
        advice = did_you_mean(closest(asked, names)) or "; help lists the topics"
        raise EvaluationError(f"the help says nothing about {asked}{advice}")
    lines = [_columns(page.row for page in matches[:_MOST_MATCHES])]
    if unlisted := matches[_MOST_MATCHES:]:
        lines.append(f"and {len(unlisted)} more; another word will narrow the search")
    near = misspelt(asked, [name for page in matches for name in page.names])
    return "\n".join([*lines, f"help NAME explains one{did_you_mean(near) or '.'}"])


def _search(asked: str, pages: list[Page]) -> list[Page]:
    """The pages with the most of the words: first in their names, then in their first lines."""
    words = [word for word in re.findall(r"\w+", asked.lower()) if len(word) > 2]
    stems = [re.compile(r"\b" + re.sub(r"(?<=...)(ing|e?s|ed|e)$", "", word)) for word in words]
    scored = []
    for page in pages:
        names = " ".join(page.names)
        texts = [f"{names} {page.description}", names, page.row[1]]
        score = [sum(bool(stem.search(text.lower())) for stem in stems) for text in texts]
        scored.append((score, page))
    most = max(score[0] for score, _ in scored)
    scored.sort(key=lambda each: each[0], reverse=True)
    return [page for score, page in scored if score[0] == most > 0]


def _pages(registry: Registry) -> list[Page]:
    """Everything that has help. A built-in's text is left empty: it depends on the name asked."""
    commands = [_command_page(each) for each in COMMANDS if each.summary]
    commands.sort(key=lambda page: page.names[0])
    builtins = [
        Page(each.names, each.spellings(each.names[0])[0], reference.documentation(each)[0], "")
        for each in registry.builtins
    ]
    listings = [
        Page(("commands",), "commands", "Every command.", _columns(p.row for p in commands)),
        Page(
            ("built-ins", "builtins"), "built-ins", "Every built-in.", reference.listing(registry)
        ),
    ]
    return [*_topic_pages(), *commands, *builtins, *listings, *_family_pages(registry)]


def _topic_pages() -> Iterator[Page]:
    for names, text in TOPICS.items():
        body = textwrap.indent(text, "  ")
        yield Page(names, names[0], text.partition("\nsa: ")[0], f"{'   '.join(names)}\n{body}")


def _command_page(each: Command) -> Page:
    description, example = reference.split_docstring(each.work.__doc__)
    plain = [re.sub(r"\[.*\]| =| [A-Z]+", "", form) for form in each.forms]
    text = reference.entry(each.forms, [description, example])
    return Page((*plain, *map(_word, each.forms)), ", ".join(each.forms), description, text)


def _family_pages(registry: Registry) -> Iterator[Page]:
    """A page for each of the headings under which `usage` lists the built-ins."""
    for topic, builtins in reference.by_topic(registry):
        name = topic.replace("_", "-")
        rows = _columns((each.names[0], reference.summary(each)) for each in builtins)
        yield Page((name, topic), name, "A family of built-ins.", f"Built-ins: {name}\n{rows}")


def _word(form: str) -> str:
    return re.split(r"[ \[]", form)[0]


def _columns(rows: Iterable[tuple[str, str]], indent: str = "  ", width: int = 0) -> str:
    """Titles beside their wrapped texts. A long title has a line to itself."""
    rows = list(rows)
    fitting = [len(title) for title, _ in rows if len(title) <= _WIDEST_TITLE]
    width = width or len(indent) + max(fitting, default=0) + 2
    lines = []
    for title, text in rows:
        start = indent + title
        if len(start) + 2 > width:
            lines.append(start)
            start = ""
        lines += textwrap.wrap(
            text,
            _WIDTH,
            initial_indent=start.ljust(width),
            subsequent_indent=" " * width,
            break_on_hyphens=False,
        )
    return "\n".join(lines)
