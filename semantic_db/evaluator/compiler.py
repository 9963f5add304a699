"""Compiles statements, blocks and bodies to closures."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

from semantic_db.errors import EvaluationError, SemanticDBError
from semantic_db.evaluator.expressions import ExpressionCompiler, Nesting
from semantic_db.evaluator.operator_names import (
    CONTEXT_SWITCH,
    Use,
    builtin_of,
    learned_in,
    unknown_among,
    uses_in,
)
from semantic_db.evaluator.runtime import SUPPORTED_OPS, Code, Frame, Runtime
from semantic_db.limits import MAX_RULE_DEPTH
from semantic_db.store.rules import StoredRule
from semantic_db.syntax import tree
from semantic_db.syntax.lines import first_column
from semantic_db.syntax.lint import likely_mistakes, order_surprises
from semantic_db.syntax.rewriter import fill_in
from semantic_db.text.messages import closest, did_you_mean
from semantic_db.text.terminal import on_one_line
from semantic_db.values.kets import (
    EMPTY,
    Value,
    each_ket,
    first_label,
    flatten,
    holds,
    ket,
    sequence,
    without,
)
from semantic_db.values.labels import escape, is_pattern

# A statement gives None if it has no value.
StatementCode = Callable[[Frame], Value | None]

# Labels with their coefficients.
_Subjects = list[tuple[str, float]]


def run_top_level(machine: Runtime, statement: tree.Statement) -> Value | None:
    """Run a statement that is typed or stands in a file."""
    written = statement
    if isinstance(statement, tree.Learn):
        op, arrow = statement.op, statement.arrow
        subject, value = statement.subject, statement.expression
        # Outside a body, an empty value forgets.
        if arrow == "=>" and not (isinstance(value, tree.Literal) and value.value):
            statement = replace(statement, arrow=(arrow := ":=>"))
        # Most lines of a file are such rules, and they need no compiling.
        if isinstance(value, tree.Literal) and isinstance(subject, tree.Literal) and arrow != "-=>":
            label = first_label(subject.value)
            machine.learn(op, label, value.value, arrow)
            if not value.value:
                machine.warnings.note_attempts([op])
            return None if op == SUPPORTED_OPS or (op, label) == CONTEXT_SWITCH else value.value
    elif isinstance(statement, tree.Program):
        # While it runs, a program counts as a stored rule.
        machine.warnings.running.program_learns = learned_in(statement.body)
    warnings = machine.warnings
    mistakes = likely_mistakes(written, machine.context.uses_name("where"))
    for message, line in mistakes + order_surprises(written) if warnings.is_strict else mistakes:
        warnings.warn(message, line, first_column(line.text))
    compiler = ExpressionCompiler(machine, statement.line, {}, nesting := Nesting(machine))
    if isinstance(written, tree.Learn | tree.Store):
        code = _statement(compiler, statement, _Guard(machine, written))
        result = warnings.holding(lambda: code(()))
        if written.arrow != "-=>" and not isinstance(written.subject, tree.Stars):
            nesting.learned.append(written.op)
    else:
        result = _statement(compiler, statement)(())
    if nesting.learned:
        warnings.note_attempts(nesting.learned)
    return result


class _Guard:
    """Refuses a top-level rule if an unknown operator makes it learn nothing, or forget.

    If it does either for another cause, that is said.
    """

    def __init__(self, machine: Runtime, rule: tree.Learn | tree.Store) -> None:
        self._machine, self._rule = machine, rule
        self._has_noted = False

    def check_subjects(self, subjects: _Subjects) -> _Subjects:
        warnings, rule = self._machine.warnings, self._rule
        if not subjects:
            if use := warnings.first_unknown(uses_in(self._machine.registry, rule.subject)):
                raise warnings.refusal(use, empty_subject(rule), rule.line)
            if rule.arrow != "-=>" and not warnings.running.held:
                warnings.warn(empty_subject(rule))
        return subjects

    def check_value(self, label: str, value: Value) -> None:
        """Called before each subject learns."""
        machine, rule = self._machine, self._rule
        if value or not (isinstance(rule, tree.Learn) and machine.context.get(rule.op, label)):
            return
        head = f"{rule.op} |{escape(label)}>"
        # Evaluating the value may have taught it.
        if use := machine.warnings.first_unknown(self._unknown_in_value):
            consequence = f"the value is empty, so this would forget {head}"
            raise machine.warnings.refusal(use, consequence, rule.line)
        is_computed = tree.written_label(rule.expression) is None
        if rule.op and rule.arrow == "=>" and is_computed and not self._has_noted:
            self._has_noted = True
            typo = machine.warnings.mistyped_label(rule.expression)
            cause = f"the value is empty, so this forgets {head}" + f": {typo}" * bool(typo)
            machine.output.note(EvaluationError(on_one_line(cause), rule.line).headline)

    def all_or_nothing(self, learn: StatementCode) -> StatementCode:
        """A refusal takes back what the earlier subjects learned."""

        def in_transaction(frame: Frame) -> Value | None:
            with self._machine.knowledge.transaction():
                return learn(frame)

        return in_transaction if self._unknown_in_value else learn

    @cached_property
    def _unknown_in_value(self) -> list[Use]:
        """They count only if an empty value would forget a named rule, and :=> did not ask to."""
        rule = self._rule
        if not (isinstance(rule, tree.Learn) and rule.op and rule.arrow == "=>"):
            return []
        uses = uses_in(self._machine.registry, rule.expression)
        return list(unknown_among(uses, self._machine.warnings.taught))


def empty_subject(rule: tree.Learn | tree.Store) -> str:
    """What to say of a rule with no subject. `date of birth |Kai>` is the usual way to get one."""
    text = "this rule learns nothing, because its subject is empty"
    term = tree.only_term(rule.subject)
    if term and all(isinstance(each, tree.Name | tree.Scalar) for each in term.operators):
        return f"{text} (an operator's name is one word, and starts with a letter)"
    return text


def compile_body(machine: Runtime, body: tree.Body, stars: int) -> tuple[Code, int]:
    """Gives the code, and how many calls of it may nest between two looks at the stack.

    A ket rule, with no stars, has its ket for a frame; a function, its input and arguments.
    """
    suffixes = {"": 1, **{str(n): n for n in range(stars + 1)}} if stars else {"": 0}
    selves = {
        self + suffix: slot for suffix, slot in suffixes.items() for self in ("_self", "__self")
    }
    compiler = ExpressionCompiler(machine, body.statements[0].line, selves, Nesting(machine))
    code = _lines(compiler, body.statements)
    # Each number divides the larger ones, so no mix of rules can escape a look.
    if not any(_may_call_rule(machine, node) for node in tree.walk(body)):
        return code, MAX_RULE_DEPTH
    return code, 2 if compiler.nesting.deepest > 4 else 8


def _may_call_rule(machine: Runtime, node: tree.Node) -> bool:
    if not isinstance(node, tree.Name | tree.Compound | tree.Call):
        return False
    builtin = builtin_of(machine.registry, node)
    return not (builtin and builtin.is_pure and node.name in builtin.reserved_names)


def _lines(compiler: ExpressionCompiler, statements: Sequence[tree.Statement]) -> Code:
    """Their value is that of the last one which has a value."""
    if len(statements) == 1 and isinstance(first := statements[0], tree.Query):
        return compiler.at(first.line).expression(first.expression)
    lines = [_statement(compiler.at(statement.line), statement) for statement in statements]

    def run_lines(frame: Frame) -> Value:
        result = EMPTY
        for line in lines:
            if (value := line(frame)) is not None:
                result = value
        return result

    return run_lines


def _statement(
    compiler: ExpressionCompiler, statement: tree.Statement, guard: _Guard | None = None
) -> StatementCode:
    if isinstance(statement, tree.Query):
        return compiler.expression(statement.expression)
    if isinstance(statement, tree.Program):
        return _lines(compiler, statement.body.statements)
    if isinstance(statement, tree.Block):
        return compiler.nesting.enter(_block, compiler, statement)
    if statement.op == SUPPORTED_OPS:
        return lambda frame: None
    if isinstance(statement, tree.Store):
        code = _store(compiler, statement, guard)
    elif isinstance(statement.subject, tree.Stars):
        code = _learn_constant_function(compiler, statement, statement.subject.count)
    elif statement.arrow == "-=>":
        code = _take_out(compiler, statement, _subjects(compiler, statement.subject, guard))
    else:
        code = _learn(compiler, statement, _subjects(compiler, statement.subject, guard), guard)

    def located(frame: Frame) -> Value | None:
        try:
            return code(frame)
        except SemanticDBError as error:
            error.locate(statement.line)
            raise

    return located


def _block(compiler: ExpressionCompiler, block: tree.Block) -> Code:
    """A loop is a Python loop, and uses no stack."""
    run = _lines(compiler, block.statements)
    if isinstance(block, tree.For):
        return _for(compiler, block, run)
    condition = compiler.machine.watched_expression(block, compiler.expression(block.condition))
    if isinstance(block, tree.If):
        otherwise = _lines(compiler, block.otherwise or ())
        return lambda frame: run(frame) if holds(condition(frame)) else otherwise(frame)

    def repeat(frame: Frame) -> Value:
        while holds(condition(frame)):
            run(frame)
        return EMPTY

    return repeat


def _for(compiler: ExpressionCompiler, block: tree.For, run: Code) -> Code:
    evaluate = compiler.machine.watched_expression(block, compiler.expression(block.items))
    learn = compiler.machine.learn
    op, label = block.op, block.ket.label

    def visit(frame: Frame) -> Value:
        value = evaluate(frame)
        if block.keyword == "for":
            items = (ket(*term) for term in each_ket(value))
        else:
            items = (sequence([kets]) for kets in value)
        for item in items:
            learn(op, label, item, ":=>")
            run(frame)
        return EMPTY

    return visit


def _subjects(
    compiler: ExpressionCompiler, subject: tree.Expression, guard: _Guard | None
) -> Callable[[Frame], _Subjects]:
    if (label := tree.written_label(subject)) is not None:
        written = [(label, 1.0)]
        return lambda frame: written
    evaluate = compiler.expression(subject)
    if guard:
        return lambda frame: guard.check_subjects(list(each_ket(evaluate(frame))))
    return lambda frame: list(each_ket(evaluate(frame)))


def _right_side(compiler: ExpressionCompiler, rule: tree.Learn) -> Code:
    """Its frame has the subject ket on the end."""
    selves = {**compiler.selves, "_self": -1, "_self1": -1}
    return compiler.at(rule.line, selves).expression(rule.expression)


def _learn(
    compiler: ExpressionCompiler,
    rule: tree.Learn,
    subjects: Callable[[Frame], _Subjects],
    guard: _Guard | None,
) -> StatementCode:
    machine, op, arrow = compiler.machine, rule.op, rule.arrow
    evaluate = _right_side(compiler, rule)
    uses_subject = bool(tree.selves_in(rule.expression))

    def learn(frame: Frame) -> Value | None:
        result = None
        for label, coefficient in subjects(frame):
            value = evaluate((*frame, ket(label, coefficient)) if uses_subject else frame)
            if guard:
                guard.check_value(label, value)
            machine.learn(op, label, value, arrow)
            result = None if (op, label) == CONTEXT_SWITCH else value
        return result

    if (written := tree.written_label(rule.subject)) is None:
        return guard.all_or_nothing(learn) if guard else learn
    if guard or uses_subject or (op, written) == CONTEXT_SWITCH:
        return learn

    def assign(frame: Frame) -> Value:
        """The same for the plainest rule, which is most of what a loop does."""
        machine.learn(op, written, value := evaluate(frame), arrow)
        return value

    return assign


def _take_out(
    compiler: ExpressionCompiler, rule: tree.Learn, subjects: Callable[[Frame], _Subjects]
) -> StatementCode:
    machine, op = compiler.machine, rule.op
    evaluate = _right_side(compiler, rule)
    is_for_one = tree.written_label(rule.subject) is not None

    def take_out(frame: Frame) -> Value | None:
        warnings = machine.warnings
        warned, has_changed = warnings.count, False
        warnings.note_use(op, rule.line, rule.column)
        label, value = None, None
        for label, coefficient in subjects(frame):
            value = evaluate((*frame, ket(label, coefficient)))
            if is_for_one and not machine.is_in_body:
                _warn_of_part_not_held(machine, op, label, value)
            has_changed |= machine.take_out(op, label, value)
        if not (has_changed or machine.is_in_body or warnings.count > warned):
            _warn_of_nothing_taken(machine, op, label, value or EMPTY)
        return value

    return take_out


def _warn_of_part_not_held(machine: Runtime, op: str, label: str, value: Value) -> None:
    held, labels = machine.context.get(op, label), flatten(value)
    if len(labels) > 1 and isinstance(held, tuple):
        missing = without(labels, flatten(held))
        if len(missing) < len(labels):
            for each in filter(machine.warnings.is_written, missing):
                machine.warnings.warn(_not_held(op, label, each, held))


def _warn_of_nothing_taken(machine: Runtime, op: str, label: str | None, value: Value) -> None:
    warnings, consequence = machine.warnings, "nothing was taken out"
    if label is None or not any(value):
        warnings.warn(f"{consequence}: the {'subject' if label is None else 'value'} is empty")
    elif isinstance(held := machine.context.get(op, label), tuple):
        warnings.warn(f"{consequence}: {_not_held(op, label, first_label(value), held)}")
    else:
        warnings.warn_of_missing_rule(consequence, [op], label)


def _not_held(op: str, label: str, missing: str, held: Value) -> str:
    near = closest(missing, flatten(held))
    cause = f"{op} |{escape(label)}> does not hold |{escape(missing)}>".lstrip()
    return cause + did_you_mean(near and f"|{escape(near)}>")


def _learn_constant_function(
    compiler: ExpressionCompiler, rule: tree.Learn, stars: int
) -> StatementCode:
    evaluate = compiler.expression(rule.expression)

    def learn(frame: Frame) -> Value:
        if rule.arrow not in ("=>", "_=>", ":=>"):
            raise EvaluationError(f"a function rule takes => or #=>, not {rule.arrow}")
        if value := evaluate(frame):
            compiler.machine.context.put_function(rule.op, stars, value)
        return value

    return learn


def _store(compiler: ExpressionCompiler, rule: tree.Store, guard: _Guard | None) -> StatementCode:
    machine, subject = compiler.machine, rule.subject
    mentioned = tree.selves_in(rule.body) if compiler.selves else set()
    captured = {
        name: slot
        for name, slot in compiler.selves.items()
        if name.startswith("__") and name in mentioned
    }

    def stored_rule(frame: Frame) -> StoredRule:
        body = fill_in(rule.body, {name: frame[slot] for name, slot in captured.items()})
        return StoredRule.of(rule, body, machine.folder)

    if isinstance(subject, tree.Stars):
        return lambda frame: machine.context.put_function(
            rule.op, subject.count, stored_rule(frame)
        )
    subjects = _subjects(compiler, subject, guard)

    def store(frame: Frame) -> None:
        stored = stored_rule(frame)
        for label, _ in subjects(frame):
            old = is_pattern(label) and machine.context.get(rule.op, label)
            if isinstance(old, StoredRule):
                machine.context.forget_memoized(rule.op, old)
            machine.learn(rule.op, label, stored)

    return store
