"""Reading and running statements and commands: the default ket, and hints about typos."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import semantic_db.operators  # noqa: F401  (registers the built-ins)
from semantic_db.commands.registry import (
    COMMANDS,
    Argument,
    Instruction,
    Invocation,
    first_word,
    is_command,
    is_refused_in_files,
    recognise,
)
from semantic_db.errors import EvaluationError, FaultyFileError, FileError, ParseError
from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.operator_names import is_unknown
from semantic_db.files.workspace import Workspace
from semantic_db.output import Output
from semantic_db.recursion import with_room_for_frames
from semantic_db.results.tables import Table
from semantic_db.store.context import CONTEXT_LABEL, Context, is_bookkeeping
from semantic_db.store.prefixes import unabridged
from semantic_db.syntax import tree
from semantic_db.syntax.lines import BLANKS, Entry, without_comment
from semantic_db.syntax.lint import order_surprises
from semantic_db.syntax.parser import parse, parse_expression
from semantic_db.syntax.tokens import ARROW
from semantic_db.text.messages import counted, did_you_mean, misspelt
from semantic_db.text.terminal import on_one_line
from semantic_db.values.kets import EMPTY, Value, add_up

_HELP_ON_ARROW = re.compile(rf"([ \t]*help[ \t]+)({ARROW})[ \t]*")


class Client(Protocol):
    """What commands ask of the console, or the notebook, that they were typed at."""

    shows_times: bool

    @property
    def history(self) -> Sequence[str]: ...


class _Program:
    """A Python program, where nothing is typed or timed."""

    shows_times = False
    history = ()


class Outcome(NamedTuple):
    """The value that a console would print, and the table that it stands for, if any."""

    value: Value
    table: Table | None = None


# Before any query.
NO_ANSWER = Outcome(EMPTY)
# What an operator gives when its real answer is the thing that it displayed.
RECEIPTS = [({label: 1.0},) for label in ("table", "plot", "matrix", "bar chart", "raw bar chart")]


class Session:
    """The machine and its files, and what one statement leaves for the next."""

    def __init__(self, output: Output, seed: int | None = None, strict: bool = False) -> None:
        self.machine = Machine(output, seed, strict)
        self.files = Workspace(self.machine, is_refused_in_files)
        self.machine.load_file = self._load_file
        self.may_load_files = True
        # What `recover` does. Only the `sdb` command has it.
        self.recover: Callable[[str | None], None] | None = None
        self.default_ket: Value = EMPTY
        self.last = NO_ANSWER
        self.last_statement: tree.Statement | None = None
        self.client: Client = _Program()
        self._warnings_before = 0

    @property
    def output(self) -> Output:
        return self.machine.output

    def reset(self) -> None:
        self.machine.knowledge.reset()
        self.files.loads.clear()
        self.default_ket, self.last, self.last_statement = EMPTY, NO_ANSWER, None

    def _load_file(self, name: str, folder: Path | None) -> None:
        if not self.may_load_files:
            raise FileError(
                "load-file is off after web-load, so that downloaded rules cannot read your files; "
                "use the load command"
            )
        self.files.load_file(name, folder)

    def read(self, entry: Entry) -> Instruction:
        line = entry.line
        if not entry.body and (arrow := _HELP_ON_ARROW.fullmatch(line.text)):
            line = line._replace(text=f'{arrow[1]}"{arrow[2]}"')
        try:
            return recognise(line) or parse(entry)
        except ParseError:
            is_statement = "|" in line.text or "=>" in line.text
            if not is_statement and (hint := _mistyped_command(self.machine, line.text)):
                raise ParseError(hint, line, len(line.text) - len(line.text.lstrip())) from None
            raise

    def as_meant(self, instruction: Instruction) -> Instruction:
        """A command that gives way is a statement once its word has rules."""
        op = instruction.rival_operator if isinstance(instruction, Invocation) else None
        if op and self.machine.context.uses_name(op):
            with suppress(ParseError):
                return parse(Entry(instruction.line))
        return instruction

    def obey(self, invocation: Invocation, client: Client | None) -> Any:
        """Run a command, and give what it returns."""
        self.client = client or _Program()
        work = partial(invocation.command.work, self, *invocation.arguments)
        return self.machine.guarded(work, invocation.line)

    def run(self, instruction: Instruction, client: Client | None = None) -> Outcome | None:
        """Carry out a statement or a command, in a transaction that the caller has opened."""
        machine = self.machine
        if isinstance(instruction, Invocation):
            value = self.obey(instruction, client)
            if value is None:
                return None
            return self.last if value is self.last.value else Outcome(value)
        instruction = _unabridged(instruction, machine.context)
        self.last_statement, machine.last_table = instruction, None
        for message, line in order_surprises(instruction):
            machine.guarded(partial(machine.warnings.warn, message), line)
        self._warnings_before = machine.warnings.count
        if not isinstance(instruction, tree.Question):
            context, version = machine.context, machine.context.version
            machine.run(instruction)
            if isinstance(instruction, tree.Learn | tree.Store) and context.version != version:
                self._note_typed(context, instruction)
            return None
        typo = None
        if isinstance(instruction, tree.Query):
            typo = nearly_a_command(machine, instruction)
            instruction = _with_default_ket(instruction, self.default_ket)
        value = with_room_for_frames(lambda: machine.run(instruction, typo) or EMPTY)
        self.last = Outcome(value, machine.table_behind(value))
        return self.last

    def _note_typed(self, context: Context, rule: tree.Learn | tree.Store) -> None:
        if (subject := tree.written_subject(rule.subject)) is not None:
            self.files.loads.note_typed((context.name, rule.op, subject), rule.arrow)

    def reload(self) -> list[str]:
        """Load again each file that has changed, and give their names. One error stops no other."""
        names, errors = [], []
        for load in self.files.changed_files():
            try:
                self.files.reload(load)
                names.append(load.source.name)
            except FileError as error:
                errors.append(error)
        for earlier in errors[:-1]:
            self.output.error(earlier)
        if errors:
            raise errors[-1]
        return names

    def evaluate(self, argument: Argument) -> Value:
        """The value of a command's argument."""
        query = tree.Query(parse_expression(argument.line, argument.column), argument.line)
        return self.machine.run(_unabridged(query, self.machine.context)) or EMPTY

    def explain_empty(self, instruction: Instruction) -> str | None:
        """Why the query that has just run gave `|>`, if it hides a command or has a typo."""
        context, warnings = self.machine.context, self.machine.warnings
        if not isinstance(query := self.as_meant(instruction), tree.Query):
            return None
        if recognise(query.line):
            word = query.line.text.strip(BLANKS).split()[0]
            return f"{word} has rules in '{context.name}', so this was a query and not the command"
        # A warning has explained the answer already.
        if warnings.count > self._warnings_before:
            return None
        query = _unabridged(query, context)
        return warnings.mistyped_label(_with_default_ket(query, self.default_ket))

    def choose(self, options: Sequence[str]) -> str | None:
        """The option that the user picks from a numbered menu, or None if they pick nothing."""
        if not self.output.interactive:
            raise EvaluationError("this menu needs a terminal")
        menu = {str(number): option for number, option in enumerate(options, 1)}
        for number, option in menu.items():
            self.output.print(f"{number:>3}  {option}")
        answer = self.output.ask("Number: ").strip()
        if answer and answer not in menu:
            raise EvaluationError(f"'{answer}' is not a number on the menu")
        return menu.get(answer)

    @contextmanager
    def reporting_load(self, name: str) -> Iterator[None]:
        """At a terminal, say what the block learned, even if some of the file was faulty."""
        if not self.output.interactive:
            yield
            return
        knowledge = self.machine.knowledge
        first, before = knowledge.current, rules_in(knowledge.contexts.values())

        def report() -> None:
            total = rules_in(knowledge.contexts.values())
            text = f"loaded {name}: {counted(max(total - before, 0), 'new rule')}"
            if before:
                text += f", {total:,} in all"
            if knowledge.current is not first:
                text += f"; the context is now '{knowledge.current.name}'"
            self.output.note(on_one_line(text))

        try:
            yield
        except FaultyFileError:
            report()
            raise
        report()

    @contextmanager
    def reporting_save(self, name: str, what: str) -> Iterator[None]:
        """At a terminal, say what the block saved, unless the user declined to replace the file."""
        saves = self.machine.knowledge.saves
        yield
        if self.output.interactive and self.machine.knowledge.saves > saves:
            self.output.note(on_one_line(f"saved {what} to {name}"))


def rules_in(contexts: Collection[Context], ops: Collection[str] | None = None) -> int:
    """The rules of these operators, or of all, without those that entering a context makes."""
    if ops is None:
        return sum(c.rule_count() - bool(c.get("previous", CONTEXT_LABEL)) for c in contexts)
    return sum(
        context.count(op)
        + sum(name == op for name, _ in context.functions)
        - (is_bookkeeping(op, CONTEXT_LABEL) and bool(context.get(op, CONTEXT_LABEL)))
        for context in contexts
        for op in set(ops)
    )


def _unabridged(statement: tree.AnyNode, context: Context) -> tree.AnyNode:
    """With whole labels for those that were typed with a prefix of a loaded RDF file."""

    def whole(node: tree.Node) -> tree.Node:
        if isinstance(node, tree.Ket):
            return replace(node, label=unabridged(context, node.label))
        if isinstance(node, tree.Literal):
            terms = ([(unabridged(context, x), c) for x, c in kets.items()] for kets in node.value)
            return replace(node, value=tuple(map(add_up, terms)))
        return node

    if not context.prefixes:
        return statement
    from semantic_db.syntax.rewriter import rewrite

    # A stored rule is kept as text, but an error must show the line as it was typed.
    return (rewrite if isinstance(statement, tree.Store) else tree.rewrite)(statement, whole)


def uses_default_ket(query: tree.Query) -> bool:
    """A query that names no ket is about the default one."""
    return not any(isinstance(node, tree.Ket | tree.SelfKet) for node in tree.walk(query))


def _with_default_ket(query: tree.Query, default: Value) -> tree.Query:
    if not (default and uses_default_ket(query)):
        return query
    operand = tree.Literal(default)

    def given_operands(chain: tree.Chain) -> tree.Chain:
        return tree.Chain(tuple(replace(term, operand=operand) for term in chain.terms))

    return replace(query, expression=tree.map_chains(query.expression, given_operands))


def nearly_a_command(machine: Machine, query: tree.Query) -> str | None:
    """What to say of a query that starts with a typo for a command."""
    match query.expression:
        case tree.Chain((tree.Term(_, (tree.Name(op), *_)), *_)) if not machine.context.count(op):
            return _mistyped_command(machine, query.line.text)
    return None


def _mistyped_command(machine: Machine, text: str) -> str | None:
    """What to say of a line that would be a command but for a typo."""
    text = without_comment(text)
    word = re.split(r"[ \t\[]", text)[0]
    taught = machine.warnings.taught
    if not is_unknown(word, taught) or misspelt(word, taught):
        return None
    rest = text[len(word) :]
    forms = [form for each in COMMANDS for form in each.forms]
    words = set(map(first_word, forms))
    fitting = [] if word in words else sorted(each for each in words if is_command(each + rest))
    if near := misspelt(word, fitting):
        return f"there is no command {word}{did_you_mean(near + rest)}"
    if near := misspelt(" ".join(text.split()), [f for f in forms if f.islower() and " " in f]):
        return f"there is no command {text}{did_you_mean(near)}"
    whole = [form for form in forms if form.split()[0] == word]
    return f"the command is written {' or '.join(whole)}" if whole and "|" not in text else None
