"""Commands that teach: `help`, `usage`, and the examples that come with the package."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from semantic_db.commands.help_topics import COMMAND_GROUPS, OVERVIEW, TOPICS
from semantic_db.commands.registry import (
    ALWAYS,
    COMMANDS,
    Argument,
    Command,
    command,
    first_word,
    recognise,
)
from semantic_db.commands.session import Session
from semantic_db.errors import EvaluationError
from semantic_db.evaluator import reference
from semantic_db.evaluator.registry import Registry
from semantic_db.shipped import shipped_folder
from semantic_db.store.context import CONTEXT_LABEL, CONTEXT_PREFIX
from semantic_db.syntax import tree
from semantic_db.syntax.lines import file_entries, numbered
from semantic_db.syntax.parser import parse
from semantic_db.text.messages import closest, did_you_mean, misspelt
from semantic_db.values.kets import first_label

_WIDTH = 80
_MOST_MATCHES = 12
_WIDEST_TITLE = 26
# A query that starts with one of these learns rules that the later ones need.
_PREPARING = ("find-inverse[", "map[")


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
    grouped = {word for words in groups.values() for word in words}
    commands = [list(map(first_word, each.forms)) for each in COMMANDS]
    groups["Console"] += dict.fromkeys(words[0] for words in commands if grouped.isdisjoint(words))
    rows = [(heading, "  ".join(words)) for heading, words in groups.items()]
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
    commands = [_command_page(each) for each in COMMANDS]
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
    return Page((*plain, *map(first_word, each.forms)), ", ".join(each.forms), description, text)


def _family_pages(registry: Registry) -> Iterator[Page]:
    """A page for each of the headings under which `usage` lists the built-ins."""
    for topic, builtins in reference.by_topic(registry):
        name = topic.replace("_", "-")
        rows = _columns((each.names[0], reference.summary(each)) for each in builtins)
        yield Page((name, topic), name, "A family of built-ins.", f"Built-ins: {name}\n{rows}")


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


@command("examples", "example", gives_way=ALWAYS)
def list_examples(session: Session) -> None:
    """List the examples that come with Semantic DB.

    sa: examples
    """
    session.output.print(_columns((name, _title(path)) for name, path in examples().items()))
    session.output.print("\nLoad one by its name, as in: example family")


@command("example NAME", gives_way=ALWAYS)
def load_example(session: Session, name: Argument) -> None:
    """Load an example into a context of its own, and show what to try.

    sa: example plurals
    sa: plural |goose>
    |geese>
    """
    paths, knowledge = examples(), session.machine.knowledge
    path = paths.get(name.text.lower().removesuffix(".sw"))
    if path is None:
        advice = did_you_mean(closest(name.text, paths)) or "; examples lists them"
        raise EvaluationError(f"there is no example called {name.text}{advice}")
    statements = list(_statements(path))
    home = next(filter(None, map(_context_named, statements)), path.stem)
    has_work = home in knowledge.contexts and knowledge.contexts[home].unsaved.changes
    question = f"The context '{home}' has unsaved rules, which this may replace. Go on?"
    if has_work and not session.output.confirm(question):
        return
    knowledge.switch(home)
    to_try = []
    for statement in statements:
        if isinstance(statement, tree.Query) and not statement.line.text.startswith(_PREPARING):
            to_try.append(statement.line.text)
        else:
            session.machine.run(statement)
    context = knowledge.current
    if not has_work:
        context.unsaved.disregard()
    to_try = to_try or [statements[0].line.text.partition("=>")[0].strip()]
    session.output.print(f"{_title(path)}\nIts rules are now in the context '{home}'. Try:\n")
    session.output.print_lines(f"  {text}" for text in [*to_try, "dump"])
    session.output.print(f"\nThe file, with comments, is {path}")


def examples() -> dict[str, Path]:
    return {path.stem: path for path in sorted(shipped_folder("sw-examples").glob("*.sw"))}


def _title(path: Path) -> str:
    return path.read_text("utf-8").partition("\n")[0].removeprefix("-- ")


def _statements(path: Path) -> Iterator[tree.Statement]:
    """In a script, `load` names another example. Its other commands, such as `save`, are left."""
    for entry in file_entries(numbered(path.name, path.read_text("utf-8"))):
        if (invocation := recognise(entry.line)) is None:
            yield parse(entry)
        elif "load FILE" in invocation.command.forms:
            yield from _statements(path.with_name(invocation.arguments[0].text))


def _context_named(statement: tree.Statement) -> str | None:
    match statement:
        case tree.Learn("", subject, _, tree.Literal(value)):
            if tree.written_label(subject) == CONTEXT_LABEL:
                return first_label(value).removeprefix(CONTEXT_PREFIX)
    return None
