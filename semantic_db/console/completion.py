"""What can be typed where the cursor is: commands and their arguments, operators, and labels."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document

from semantic_db.commands.help import examples
from semantic_db.commands.help_topics import TOPICS
from semantic_db.commands.registry import COMMANDS
from semantic_db.database import SemanticDB
from semantic_db.errors import SemanticDBError
from semantic_db.evaluator.reference import summary
from semantic_db.evaluator.registry import Registry
from semantic_db.syntax.lines import BLANKS, QUOTED, console_entries, is_blank, numbered, outline
from semantic_db.syntax.tokens import ELSE, END, LABEL, NAME, TEXT
from semantic_db.text.messages import counted
from semantic_db.text.terminal import harmless
from semantic_db.values.labels import escape, unescape

MOST_LABELS = 50
_WIDEST = 60
_PLACEHOLDER = re.compile(r"(?<=\[)|\b(?=[A-Z])")
_ARGUMENT = re.compile(r"(?P<words>[a-z -]+?)(?P<ops>\[.*\])? (?P<kind>[A-Z]+)")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
# The `>` of an arrow does not close a ket.
_REST_OF_KET = re.compile(rf"({LABEL})(?<!=)>")
_TOKEN = re.compile(
    rf'{QUOTED.pattern}|\|(?P<label>{LABEL})\Z|(?P<text>"{TEXT})\Z'
    rf"|(?P<name>{NAME})?(?P<opens>[\[({{])|(?P<closes>[\])}}])|(?P<word>{NAME})|\S"
)


class Cursor(NamedTuple):
    """In a comment or a string, both `label` and `word` are None."""

    # What has been typed of a ket that is still open, or else of a name.
    label: str | None
    word: str | None
    # The name just before the open ket.
    op: str | None
    # The innermost open bracket, and the name that touches it.
    bracket: str
    owner: str


class _Offer(NamedTuple):
    text: str
    shown: str
    remark: str = ""


_BLOCK_LINES = (
    _Offer("if(", "if( C ):", "run a block if C is yes"),
    _Offer(ELSE, ELSE, "start an if's other branch"),
    _Offer("while(", "while( C ):", "repeat a block while C is yes"),
    _Offer("for(", "for( op |k> in X ):", "run a block for each ket"),
    _Offer("sfor(", "sfor( op |k> in X ):", "run a block for each position"),
    _Offer(END, END, "close the block"),
)


class ConsoleCompleter(Completer):
    def __init__(self, db: SemanticDB) -> None:
        self._db = db

    def get_completions(self, document: Document, event: CompleteEvent) -> list[Completion]:
        # Text that is not UTF-8, or a path that cannot be one, matches nothing.
        with suppress(ValueError, SemanticDBError):
            return list(self._completions(document, event.completion_requested))
        return []

    def _completions(self, document: Document, is_asked: bool) -> Iterator[Completion]:
        typed = document.current_line_before_cursor.lstrip(BLANKS)
        cursor = cursor_after(typed)
        if cursor.label is not None:
            yield from self._labels(cursor.label, cursor.op, document.current_line_after_cursor)
            return
        in_body = is_in_body(document.lines[: document.cursor_position_row])
        may_be_command = not (in_body or "=>" in outline(document.current_line))
        if may_be_command and (typed or is_asked):
            yield from (commands := list(_matching(typed, _commands())))
            words, kind, argument = _argument(typed)
            if kind in ("FILE", "DIR"):
                yield from self._paths(argument, kind == "DIR")
            elif kind == "NAME":
                yield from self._names(words, argument)
            is_past_first_word = bool(kind or (commands and " " in typed))
            if is_past_first_word and kind not in ("EXPR", "TEXT"):
                return
        if cursor.word or (cursor.word == "" and is_asked):
            keywords = _BLOCK_LINES if in_body and typed == cursor.word else ()
            yield from _matching(cursor.word, [*keywords, *self._operators(cursor)])

    def _builtins(self) -> list["_Offer"]:
        registry = self._db.registry
        return _builtins(registry, registry.version)

    def _labels(self, typed: str, op: str | None, after: str) -> Iterator[Completion]:
        labels = self._db.complete(unescape(typed), op, MOST_LABELS)
        spelt = [_CONTROL.sub(lambda c: f"<{ord(c[0]):02X};", escape(label)) for label in labels]
        if typed.startswith("_"):
            spelt += [name for name in ("_self", "__self") if name.startswith(typed)]
        rest = _REST_OF_KET.match(after)
        for text in spelt:
            if rest is None or text.endswith(rest[1]):
                inserted = text.removesuffix(rest[1]) if rest else f"{text}>"
                yield _completion(typed, _Offer(inserted, text))

    def _operators(self, cursor: Cursor) -> Iterator[_Offer]:
        functions = self._db.functions()
        for op in sorted(self._db.operators()):
            # Only the rules of kets can be written without brackets.
            count = self._db.rule_count(op) - sum(name == op for name, _ in functions)
            if count and re.fullmatch(NAME, op):
                yield _Offer(op, op, counted(count, "rule"))
        if cursor.bracket == "[":
            return
        for name, stars in functions:
            shown = f"{name}({','.join('*' * stars)})"
            yield _Offer(name + "(" * (stars > 1), shown, "learned function")
        yield from self._builtins()

    def _names(self, words: str, typed: str) -> Iterator[Completion]:
        if words == "context":
            contexts = self._db.contexts()
            return _matching(typed, (_Offer(name, name, "context") for name in contexts))
        if words == "example":
            return _matching(typed, (_Offer(name, name) for name in examples()))
        if words in ("help", "h", "usage"):
            topics = self._builtins()
            if words != "usage":
                language = [_Offer(names[0], names[0], "topic") for names in TOPICS]
                topics = [*topics, *_commands(), *language]
            bare = (topic._replace(text=topic.text.rstrip("[( =")) for topic in topics)
            return _matching(typed.rpartition(",")[2].lstrip(), bare)
        return iter(())

    def _paths(self, typed: str, is_for_cd: bool) -> Iterator[Completion]:
        folder = "." if is_for_cd else str(self._db.folder)
        paths = PathCompleter(is_for_cd, lambda: [folder], expanduser=True)
        start = typed.rpartition("/")[2]
        for path in paths.get_completions(Document(typed), CompleteEvent()):
            name = path.display_text
            if start or not name.startswith("."):
                yield _completion(start, _Offer(name, name))


def signature(registry: Registry, text: str) -> str:
    """How to write the built-in whose brackets are open at the end of the text."""
    cursor = cursor_after(text)
    opening = cursor.owner + cursor.bracket
    for builtin in registry.named(cursor.owner):
        if forms := [each for each in builtin.spellings(cursor.owner) if each.startswith(opening)]:
            return f"{'  '.join(forms)}  {summary(builtin)}"
    return ""


def _matching(typed: str, offers: Iterable[_Offer]) -> Iterator[Completion]:
    """The offers that start as typed, in any case. Of two that would insert the same, the first."""
    start = typed.lower()
    found: dict[str, _Offer] = {}
    for offer in offers:
        if offer.text.lower().startswith(start):
            found.setdefault(offer.text.rstrip(), offer)
    return (_completion(typed, offer) for offer in found.values())


def _completion(typed: str, offer: _Offer) -> Completion:
    shown = harmless(offer.shown)
    shown = shown if len(shown) <= _WIDEST else f"{shown[: _WIDEST - 1]}…"
    return Completion(offer.text, -len(typed), shown, offer.remark.replace("`", ""))


def _commands() -> list[_Offer]:
    return [
        _Offer(_PLACEHOLDER.split(form)[0], form, command.summary)
        for command in COMMANDS
        for form in command.forms
    ]


def _argument(typed: str) -> tuple[str, str, str]:
    """The words of the command whose argument is being typed, its placeholder, and that text."""
    found = [("", "", "")]
    for command in COMMANDS:
        for form in filter(None, map(_ARGUMENT.fullmatch, command.forms)):
            ops = r"\[[^\]]*\]" if form["ops"] else ""
            if match := re.fullmatch(rf"{form['words']}{ops}[ \t]+([^|]*)", typed):
                found.append((form["words"], form["kind"], match[1]))
    return max(found, key=lambda each: len(each[0]))


@lru_cache(maxsize=1)
def _builtins(registry: Registry, version: int) -> list[_Offer]:
    offers = [
        _Offer(spelling[: len(name) + 1], spelling, summary(builtin))
        for builtin in registry.builtins
        for name in builtin.names
        for spelling in builtin.spellings(name)
    ]
    return sorted(offers, key=lambda offer: offer.text.rstrip("[(").lower())


def cursor_after(text: str) -> Cursor:
    brackets = [("", "")]
    previous = last = None
    for token in _TOKEN.finditer(text):
        previous, last = last, token
        if token["opens"]:
            brackets.append((token["opens"], token["name"] or ""))
        elif token["closes"] and len(brackets) > 1:
            brackets.pop()
    if last is None or last.end() < len(text):
        return Cursor(None, "", None, *brackets[-1])
    is_code = last.lastgroup not in ("label", "text", "comment")
    word = (last["word"] or "") if is_code else None
    return Cursor(last["label"], word, previous["word"] if previous else None, *brackets[-1])


def is_in_body(lines: list[str]) -> bool:
    """Whether the line after these belongs to a body. At a terminal, a blank line ends any."""
    if not lines or is_blank(lines[-1]):
        return False
    *_, last = console_entries(numbered("", "\n".join([*lines, "  |>"])))
    return bool(last.body)
