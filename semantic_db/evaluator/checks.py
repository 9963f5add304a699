"""Finding the mistakes in statements without running them.

A warning must be true, so whatever only running could tell is assumed to be right.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import inf

from semantic_db.errors import EvaluationError, Line, SemanticDBError
from semantic_db.evaluator.compiler import empty_subject
from semantic_db.evaluator.expressions import AS_SUBTRACTION
from semantic_db.evaluator.operator_names import (
    ANY_OPERATOR,
    CONTEXT_SWITCH,
    MAX_SUGGESTIONS,
    Use,
    builtin_of,
    is_built_in,
    is_unknown,
    learned_as,
    learned_by,
    only_a_function,
    read_compound,
    rule_learns,
    scaled_label,
    seeming_operator,
    unknown_among,
    unknown_operator,
    uses_in,
    uses_of,
)
from semantic_db.evaluator.registry import Form, Registry
from semantic_db.evaluator.replaced_rules import Replacements
from semantic_db.recursion import recursive
from semantic_db.store.context import CONTEXT_PREFIX, Context
from semantic_db.store.knowledge import FIRST_CONTEXT
from semantic_db.syntax import tree
from semantic_db.syntax.lines import first_column
from semantic_db.syntax.lint import bare_numbers, likely_mistakes, order_surprises
from semantic_db.text.messages import closest, did_you_mean
from semantic_db.values.labels import INVERSE_PREFIX
from semantic_db.values.symbols import INFIX, coordinates

_Rule = tree.Learn | tree.Store
_ANY_CONTEXT = "*"

_WHERE = " in the files checked"


@dataclass
class _Taught:
    """The operators that a use can count on: those learned above it or in another file.

    A body runs later, so it has no line and can count on all of them.
    """

    registry: Registry
    learned: dict[str, dict[int, int]]
    # Files are numbered in the order they are checked.
    file: int = 0
    line: float = inf
    # It is to receive those that are held only because any operator may be learned.
    excused: set[str] | None = None

    def __iter__(self) -> Iterator[str]:
        return iter(self.learned)

    def __contains__(self, op: str) -> bool:
        if any(map(self._has, learned_as(op))):
            return True
        if (is_excused := self._has(ANY_OPERATOR)) and self.excused is not None:
            self.excused.add(op)
        return is_excused

    def _has(self, name: str) -> bool:
        firsts = self.learned.get(name, {})
        return any(file != self.file or line <= self.line for file, line in firsts.items())


class Checker:
    """Give it each statement of each file in order, and then ask for the warnings."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._file = 0
        # For each operator and file, the first line that can use it.
        self._learned: dict[str, dict[int, int]] = {}
        self._taught = _Taught(registry, self._learned)
        self._functions: set[tuple[str, int]] = set()
        # The operators that may have an answer for an empty operand.
        self._procedures: set[str] = set()
        # Those that have a rule other than a function of several arguments.
        self._operators: set[str] = set()
        self._contexts = {FIRST_CONTEXT}
        # The first line that may learn any operator, and the names that it lets pass.
        self._learns_any: Line | None = None
        self._excused: set[str] = set()
        self._suggestions = 0
        self._may_have_default_ket = False
        # What to say of a line instead, if its first word is an unknown operator.
        self._misreadings: dict[Line, str] = {}
        # Uses that a later file may yet justify.
        self._borrowings: list[tuple[int, tree.Compound, Line]] = []
        self._maybe_functions: list[tuple[int, tree.Name, Line]] = []
        self._replacements = Replacements(self._registry)
        self._found: list[tuple[int, SemanticDBError]] = []
        # These name something that was unknown when they were read.
        self._undecided: list[tuple[int, tree.Node]] = []

    def begin_file(self) -> None:
        self._file += 1
        self._replacements = Replacements(self._registry)

    def note_learned(self, op: str, from_line: int = 0, is_operator: bool = True) -> None:
        if is_operator:
            self._operators.add(op)
        lines = self._learned.setdefault(op, {})
        lines[self._file] = min(lines.get(self._file, from_line), from_line)

    def note_any_learned(self, line: Line, from_line: int = 0) -> None:
        """The line may learn operators that only running would show."""
        self._learns_any = self._learns_any or line
        self.note_learned(ANY_OPERATOR, from_line)

    def note_context_name(self, name: str) -> None:
        self._contexts.add(name.removeprefix(CONTEXT_PREFIX))

    def note_misreading(self, message: str, line: Line) -> None:
        self._misreadings[line] = message

    def note_inverses(self, from_line: int) -> None:
        for op in list(self._learned):
            self.note_learned(INVERSE_PREFIX + op, from_line)

    def note_command(self) -> None:
        """A command may use any rule, or set the default ket."""
        self._may_have_default_ket = True
        self._replacements.use_all()

    def note_faulty(self, line: Line) -> None:
        """A line with an error is given credit for the rule that it seems to be."""
        self._replacements.use_all()
        if op := seeming_operator(line.text):
            self.note_learned(op)

    def note_context(self, context: Context) -> list[tree.Body]:
        """Take in the rules of a file that holds no statements. Gives the bodies, to be checked."""
        for op in context.names():
            self.note_learned(op)
        self._functions.update(context.functions)
        self.note_context_name(context.name)
        bodies = []
        for op, _, rule in context.stored_rules():
            self._procedures.add(op)
            for name in rule_learns(rule):
                self.note_learned(name)
            bodies.append(rule.body)
        return bodies

    def note_rules(self, root: tree.Statement | tree.Body) -> None:
        """Take in what a statement learns."""
        start = 0 if isinstance(root, tree.Body) else root.line.number
        for node, line in tree.walk_with_lines(root):
            for op in learned_by(node):
                if op == ANY_OPERATOR:
                    self.note_any_learned(line, start)
                else:
                    self.note_learned(op, start + (node is root), not _has_many_stars(node, op))
            if isinstance(node, _Rule):
                head = node.op, tree.written_label(node.subject)
                if isinstance(node, tree.Learn) and head == CONTEXT_SWITCH:
                    self.note_context_name(tree.written_label(node.expression) or _ANY_CONTEXT)
                if isinstance(node.subject, tree.Stars):
                    self._functions.add((node.op, node.subject.count))
                    self._procedures.add(node.op)
                elif isinstance(node, tree.Store) or tree.written_label(node.subject) == "":
                    self._procedures.add(node.op)

    def check(self, root: tree.Statement | tree.Body) -> list[SemanticDBError]:
        """Gives the statement's errors. Its warnings wait until every file has been read."""
        self.note_rules(root)
        if not isinstance(root, tree.Body) and (replaced := self._replacements.after(root)):
            self._found.append((self._file, replaced))
        mistakes = likely_mistakes(root, "where" in self._learned) + order_surprises(root)
        self._found += [(self._file, _at(*each)) for each in mistakes]
        if any(self._unknown_uses(self._file, root)) or any(self._unknown_calls(root)):
            self._undecided.append((self._file, root))
        faults = [_at(*each) for each in bare_numbers(root, self._may_have_default_ket)]
        for node, line in tree.walk_with_lines(root):
            if isinstance(node, tree.Compound):
                try:
                    read_compound(self._registry, node)
                except SemanticDBError as fault:
                    faults.append(_at(fault.message, line, node.column))
                    continue
                if node.name == "borrow-from-context":
                    self._borrowings.append((self._file, node, line))
            elif isinstance(node, tree.Chain):
                faults += [_at(fault, line) for fault in _unusable_labels(node)]
            elif isinstance(node, tree.Name) and not self._is_operator(node.name):
                self._maybe_functions.append((self._file, node, line))
        return faults

    def warnings(self) -> list[SemanticDBError]:
        found = list(self._found)
        arities = dict(sorted(self._functions))
        for file, root in self._undecided:
            found += [(file, each) for each in self._operator_warnings(file, root)]
            for call, line in self._unknown_calls(root):
                unknown = self._registry.unknown(call.name, Form.CALL, len(call.arguments))
                cause, mark, advice = unknown.message.partition(";")
                message = cause + _WHERE + mark + advice
                if call.name in arities:
                    message = only_a_function(call.name, arities[call.name])
                found.append((file, _at(message, line, call.column)))
        for file, node, line in self._borrowings:
            found += [(file, _at(x, line, node.column)) for x in self._borrowing_faults(node)]
        for file, use, line in self._maybe_functions:
            if use.name in arities and not self._is_operator(use.name):
                message = only_a_function(use.name, arities[use.name])
                found.append((file, _at(message, line, use.column)))
        return [each for _, each in sorted(found, key=lambda x: (x[0], *position(x[1])))]

    def note(self) -> str | None:
        """What to say, after the warnings, if some names could not be checked."""
        by_name = {op: lines for op, lines in self._learned.items() if op != ANY_OPERATOR}
        taught = _Taught(self._registry, by_name)
        names = sorted(
            op for op in self._excused if is_unknown(op, taught) and not self._registry.named(op)
        )
        if not (names and self._learns_any):
            return None
        listed = ", ".join(names[:5]) + ", ..." * (len(names) > 5)
        message = f"this may learn any operator, so these are not reported as unknown: {listed}"
        return _at(message, self._learns_any).headline

    def _is_operator(self, name: str) -> bool:
        return (
            name in self._operators
            or ANY_OPERATOR in self._operators
            or is_built_in(self._registry, name)
        )

    def _borrowing_faults(self, node: tree.Compound) -> Iterator[str]:
        context, op = (each.text for each in node.parameters)
        if self._contexts.isdisjoint((context, _ANY_CONTEXT)) and ANY_OPERATOR not in self._learned:
            near = closest(context, self._contexts)
            yield f"there is no context {context}{_WHERE}{did_you_mean(near)}"
        elif is_unknown(op, self._taught):
            yield self._cause(op, "")

    def _cause(self, op: str, text: str) -> str:
        self._suggestions += 1
        return unknown_operator(
            op, self._taught, text, self._suggestions <= MAX_SUGGESTIONS, _WHERE
        )

    def _unknown_uses(self, file: int, root: tree.Node) -> Iterator[tuple[Use, Line]]:
        for part in (root.subject, root.body) if isinstance(root, tree.Store) else (root,):
            # A body runs later, and its statements have lines of their own.
            head = (
                None if isinstance(part, tree.Body | tree.Program) else getattr(root, "line", None)
            )
            number = head.number if head else inf
            taught = _Taught(self._registry, self._learned, file, number, self._excused)
            for node, line in tree.walk_with_lines(part):
                for use in unknown_among(uses_of(self._registry, node), taught):
                    yield use, head or line

    def _unknown_calls(self, root: tree.Node) -> Iterator[tuple[tree.Call, Line]]:
        for node, line in tree.walk_with_lines(root):
            if isinstance(node, tree.Call) and not builtin_of(self._registry, node):
                arity = len(node.arguments)
                is_operator = (
                    ANY_OPERATOR in self._taught
                    if arity != 1
                    else (node.name in self._taught and self._is_operator(node.name))
                )
                if not is_operator and (node.name, arity) not in self._functions:
                    yield node, line

    def _operator_warnings(self, file: int, root: tree.Node) -> Iterator[SemanticDBError]:
        """One for each unknown operator of each line, with what it leads to where that is sure."""
        unknown = sorted(self._unknown_uses(file, root), key=lambda x: (x[1].number, x[0].column))
        leads = {
            (use, line): AS_SUBTRACTION
            for node, line in tree.walk_with_lines(root)
            if isinstance(node, tree.Term) and node.symbol == "--"
            for use in uses_in(self._registry, node)
        }
        if isinstance(root, _Rule):
            leads |= self._learning_nothing(root, {use for use, at in unknown if at == root.line})
        first: dict[tuple[str, Line], Use] = {}
        for use, line in unknown:
            if (use, line) in leads or (use.name, line) not in first:
                first[use.name, line] = use
        said = set()
        for (op, line), use in first.items():
            if use.column == first_column(line.text) and line in self._misreadings:
                yield _at(self._misreadings[line], line)
                return
            if op not in self._learned:
                cause = self._cause(op, line.text)
            elif isinstance(root, _Rule) and root.op == op:
                cause = f"the operator {op} has no rules yet; this line gives it its first"
            else:
                cause = f"the operator {op} has no rules yet; they come later in this file"
            if (lead := leads.get((use, line))) or (cause, line) not in said:
                yield _at(f"{lead}: {cause}" if lead else cause, line, use.column)
            said.add((cause, line))

    def _learning_nothing(self, rule: _Rule, unknown: set[Use]) -> dict[tuple[Use, Line], str]:
        if use := self._emptied_by(rule.subject, unknown):
            return {(use, rule.line): empty_subject(rule)}
        if isinstance(rule, tree.Learn) and rule.arrow not in ("-=>", ":.=>"):
            use = self._emptied_by(rule.expression, unknown)
        message = "this rule learns nothing, because its value is empty"
        has_rules = any(x <= rule.line.number for x in self._learned.get(rule.op, {}).values())
        if rule.op and rule.arrow == "=>" and has_rules:
            message += ", and is an error if that would forget a rule"
        return {(use, rule.line): message} if use else {}

    @recursive
    def _emptied_by(self, node: tree.Node | None, unknown: set[Use]) -> Use | None:
        """The unknown operator that is sure to leave an expression empty, if there is one."""
        if not isinstance(node, tree.Chain) or any(x.symbol not in ("+", "-") for x in node.terms):
            return None
        causes = [self._term_emptied_by(term, unknown) for term in node.terms]
        return causes[0] if all(causes) else None

    def _term_emptied_by(self, term: tree.Term, unknown: set[Use]) -> Use | None:
        for node in term.operators:
            if isinstance(node, tree.Name):
                if (use := Use(node.name, node.column)) in unknown:
                    return use
                if is_built_in(self._registry, node.name) or node.name in self._procedures:
                    return None
            elif not isinstance(node, tree.Scalar):
                return None
        return self._emptied_by(term.operand, unknown)


def _unusable_labels(chain: tree.Chain) -> Iterator[str]:
    """The errors of infix symbols that stand between written kets, one of them with no number."""
    for left, right in pairwise(chain.terms):
        a, b = scaled_label(left), scaled_label(right)
        is_seam = right.symbol in INFIX and left.symbol in ("+", ".")
        if is_seam and a and b and not (coordinates(a)[1] and coordinates(b)[1]):
            try:
                INFIX[right.symbol](a, b)
            except SemanticDBError as fault:
                yield fault.message


def _has_many_stars(node: tree.Node, op: str) -> bool:
    """Whether it is the rule of a function of this name with several arguments."""
    if not isinstance(node, _Rule) or node.op != op:
        return False
    return isinstance(node.subject, tree.Stars) and node.subject.count > 1


def position(fault: SemanticDBError) -> tuple[int, int]:
    return fault.line.number if fault.line else 0, fault.column or 0


def _at(message: str, line: Line, column: int | None = None) -> SemanticDBError:
    fault = EvaluationError(message)
    fault.locate(line, column)
    return fault
