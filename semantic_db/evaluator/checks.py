"""Finding the mistakes in statements without running them.

A warning must be true, so whatever only running could tell is given the benefit of the doubt.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from semantic_db.errors import EvaluationError, Line, SemanticDBError
from semantic_db.evaluator.compiler import empty_subject
from semantic_db.evaluator.expressions import AS_SUBTRACTION
from semantic_db.evaluator.operator_names import (
    ANY_OPERATOR,
    Use,
    builtin_of,
    is_built_in,
    learned_as,
    learned_by,
    unknown_among,
    unknown_operator,
    uses_in,
    uses_of,
)
from semantic_db.evaluator.registry import Form, Registry
from semantic_db.evaluator.runtime import SUPPORTED_OPS
from semantic_db.evaluator.warnings import rule_learns
from semantic_db.recursion import recursive
from semantic_db.store.context import CONTEXT_LABEL, Context
from semantic_db.syntax import tree
from semantic_db.syntax.literal import read_head
from semantic_db.syntax.precedence import order_surprises
from semantic_db.syntax.printer import unparse
from semantic_db.values.labels import INVERSE_PREFIX, category_patterns

_Rule = tree.Learn | tree.Store
# What a statement may recall: an operator with one label, or with None for any.
_Read = tuple[str, str | None]

_WHERE = " in the files checked"


class _Place(NamedTuple):
    """Files are numbered in the order they are checked."""

    file: int
    line: int


class _Taught:
    """The operators that a use can count on: those learned above it or in another file.

    A body runs later, so it has no place and can count on all of them.
    """

    def __init__(
        self, registry: Registry, learned: dict[str, dict[int, int]], place: _Place | None = None
    ) -> None:
        self.registry, self._learned, self._place = registry, learned, place

    def __iter__(self) -> Iterator[str]:
        return iter(self._learned)

    def __contains__(self, op: str) -> bool:
        place = self._place
        return any(
            place is None or file != place.file or line <= place.line
            for name in (*learned_as(op), ANY_OPERATOR)
            for file, line in self._learned.get(name, {}).items()
        )


class Checker:
    """Give it each statement of each file in order, and then ask for the warnings."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._file = 0
        # For each operator and file, the first line that can use it.
        self._learned: dict[str, dict[int, int]] = {}
        self._functions: set[tuple[str, int]] = set()
        # The operators that may have an answer for an empty operand.
        self._procedures: set[str] = set()
        self._replacements = _Replacements(self._registry)
        self._found: list[tuple[int, SemanticDBError]] = []
        # These name something that was unknown when they were read.
        self._undecided: list[tuple[int, tree.Node]] = []

    def begin_file(self) -> None:
        self._file += 1
        self._replacements = _Replacements(self._registry)

    def note_learned(self, op: str, from_line: int = 0) -> None:
        lines = self._learned.setdefault(op, {})
        lines[self._file] = min(lines.get(self._file, from_line), from_line)

    def note_inverses(self, from_line: int) -> None:
        for op in list(self._learned):
            self.note_learned(INVERSE_PREFIX + op, from_line)

    def note_command(self) -> None:
        """A command may use any rule."""
        self._replacements.use_all()

    def note_faulty(self, line: Line) -> None:
        """A line with an error is given credit for the rule that it seems to be."""
        self._replacements.use_all()
        if "=>" in line.text and (op := read_head(line.text.partition("|")[0].partition("(")[0])):
            self.note_learned(op)

    def note_context(self, context: Context) -> list[tree.Body]:
        """Take in the rules of a file that holds no statements. Gives the bodies, to be checked."""
        for op in [*context.operators(), *(name for name, _ in context.functions)]:
            self.note_learned(op)
        self._functions.update(context.functions)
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
        for node in tree.walk(root):
            for op in learned_by(node):
                self.note_learned(op, start + (node is root))
            if isinstance(node, _Rule):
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
        for message, line in order_surprises(root):
            self._found.append((self._file, _at(message, line)))
        if any(self._unknown_uses(self._file, root)) or any(self._unknown_calls(root)):
            self._undecided.append((self._file, root))
        return [
            _at(fault, line, node.column)
            for node, line in tree.walk_with_lines(root)
            if isinstance(node, tree.Compound) and (fault := _parameter_fault(self._registry, node))
        ]

    def warnings(self) -> list[SemanticDBError]:
        found = list(self._found)
        for file, root in self._undecided:
            found += [(file, each) for each in self._operator_warnings(file, root)]
            for call, line in self._unknown_calls(root):
                unknown = self._registry.unknown(call.name, Form.CALL, len(call.arguments))
                message = f"{unknown.message}, unless another file defines it"
                found.append((file, _at(message, line, call.column)))
        return [each for _, each in sorted(found, key=lambda x: (x[0], *position(x[1])))]

    def _unknown_uses(self, file: int, root: tree.Node) -> Iterator[tuple[Use, Line]]:
        for part in (root.subject, root.body) if isinstance(root, tree.Store) else (root,):
            # A body has no place, and its statements have lines of their own.
            head = (
                None if isinstance(part, tree.Body | tree.Program) else getattr(root, "line", None)
            )
            taught = _Taught(self._registry, self._learned, head and _Place(file, head.number))
            for node, line in tree.walk_with_lines(part):
                yield from (
                    (use, head or line)
                    for use in unknown_among(uses_of(self._registry, node), taught)
                )

    def _unknown_calls(self, root: tree.Node) -> Iterator[tuple[tree.Call, Line]]:
        taught = _Taught(self._registry, self._learned)
        for node, line in tree.walk_with_lines(root):
            if isinstance(node, tree.Call) and not builtin_of(self._registry, node):
                arity = len(node.arguments)
                is_operator = node.name in taught if arity == 1 else ANY_OPERATOR in taught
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
        for (op, line), use in first.items():
            if op in self._learned:
                cause = f"the operator {op} has no rules yet; they come later in this file"
            else:
                cause = unknown_operator(op, _Taught(self._registry, self._learned), _WHERE)
            lead = leads.get((use, line))
            yield _at(f"{lead}: {cause}" if lead else cause, line, use.column)

    def _learning_nothing(self, rule: _Rule, unknown: set[Use]) -> dict[tuple[Use, Line], str]:
        if use := self._emptied_by(rule.subject, unknown):
            return {(use, rule.line): empty_subject(rule)}
        if isinstance(rule, tree.Learn) and rule.arrow not in ("-=>", ":.=>"):
            use = self._emptied_by(rule.expression, unknown)
        message = "this rule learns nothing, because its value is empty"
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


class _Replacements:
    """Follows the top-level rules of one file, to find those that are replaced unused."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        # By operator, and then by label or number of stars.
        self._unused: dict[str, dict[str | int, _Rule]] = defaultdict(dict)
        # What recalling each operator of this file may read in turn. None means anything.
        self._reads: dict[str, set[_Read] | None] = {}

    def use_all(self) -> None:
        self._unused.clear()

    def after(self, statement: tree.Statement) -> SemanticDBError | None:
        """Follow one more statement. Gives a warning if it replaces a rule that nothing used."""
        if not isinstance(statement, _Rule):
            self._use(_reads_of(self._registry, statement))
            return None
        op, subject = statement.op, statement.subject
        is_stored = isinstance(statement, tree.Store)
        self._use(_reads_of(self._registry, subject if is_stored else statement))
        own = self._reads.setdefault(op, set())
        if isinstance(statement, tree.Store) and own is not None:
            more = _reads_of(self._registry, statement.body)
            self._reads[op] = None if more is None else own | more
        key = subject.count if isinstance(subject, tree.Stars) else tree.written_label(subject)
        if key is None or op == SUPPORTED_OPS:
            return None
        if (op, key) == ("", CONTEXT_LABEL):
            self.use_all()
            return None
        return self._learn(statement, key)

    def _learn(self, rule: _Rule, key: str | int) -> SemanticDBError | None:
        unused = self._unused[rule.op]
        if rule.arrow in ("+=>", ".=>", ":.=>"):
            if self._is_worth_keeping(rule):
                unused.setdefault(key, rule)
            return None
        old = unused.pop(key, None)
        if isinstance(rule, tree.Learn):
            is_sure = isinstance(rule.expression, tree.Literal) or rule.arrow in ("=>", ":=>")
            # To forget a rule is plain enough, and needs no warning.
            if rule.arrow == "-=>" or rule.expression == tree.Literal(()) or not is_sure:
                return None
        if self._is_worth_keeping(rule):
            unused[key] = rule
        if old is None or old == rule:
            return None
        head = f"{rule.op} {unparse(rule.subject)}".lstrip()
        message = f"this replaces {head} from line {old.line.number}, which nothing has used"
        is_plain = isinstance(old, tree.Learn) and isinstance(rule, tree.Learn)
        return _at(message + "; to keep both values, write +=>" * is_plain, rule.line)

    def _is_worth_keeping(self, rule: _Rule) -> bool:
        """A computed value with no name is often there only for what computing it does."""
        if isinstance(rule, tree.Store):
            return True
        value = rule.expression
        return bool(value.value) if isinstance(value, tree.Literal) else bool(rule.op)

    def _use(self, reads: set[_Read] | None) -> None:
        if reads is None:
            self.use_all()
        pending, seen = list(reads or ()), set()
        while pending:
            op, label = pending.pop()
            unused = self._unused[op]
            if label is None:
                unused.clear()
            else:
                for key in (label, *category_patterns(label), "*"):
                    unused.pop(key, None)
                # A function of one argument answers for every label.
                unused.pop(1, None)
            # An operator from another file may read anything.
            further = self._reads.get(op, set() if self._registry.named(op) or not op else None)
            if further is None:
                self.use_all()
                return
            if op not in seen:
                seen.add(op)
                pending += further


def _reads_of(registry: Registry, root: tree.Node) -> set[_Read] | None:
    """What running this may recall, or None for anything."""
    reads: set[_Read] = set()
    labels: dict[int, str] = {}
    for node in tree.walk(root):
        match node:
            case tree.Term(_, (*_, innermost), tree.Ket(label)):
                labels[id(innermost)] = label
            case tree.Name() | tree.Compound() | tree.Call():
                if (builtin := builtin_of(registry, node)) and not builtin.is_pure:
                    return None
                asked = labels.get(id(node)) if isinstance(node, tree.Name) else None
                reads.add((node.name, asked))
            case tree.Learn(op, subject) if node is not root:
                if (op, tree.written_label(subject)) in (("", CONTEXT_LABEL), ("", None)):
                    return None
                # It may add to a rule, or leave it as it is.
                reads.add((op, None))
    return reads


def position(fault: SemanticDBError) -> tuple[int, int]:
    return fault.line.number if fault.line else 0, fault.column or 0


def _parameter_fault(registry: Registry, node: tree.Compound) -> str | None:
    builtin = builtin_of(registry, node)
    if builtin is None:
        return registry.unknown(node.name, Form.PARAMETERS, len(node.parameters)).message
    try:
        builtin.read(node.name, node.parameters)
    except SemanticDBError as fault:
        return fault.message
    return None


def _at(message: str, line: Line, column: int | None = None) -> SemanticDBError:
    fault = EvaluationError(message)
    fault.locate(line, column)
    return fault
