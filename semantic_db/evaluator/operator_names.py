"""The operators that a tree uses and learns, and what makes one unknown.

An operator is named by writing it out, by a `[parameter]`, or by a ket such as `|op: age>`.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations
from typing import Any, NamedTuple, Protocol

from semantic_db.evaluator.parameters import STAR
from semantic_db.evaluator.registry import REGISTRY, Builtin, Form, Registry
from semantic_db.store.context import CONTEXT_LABEL, Context
from semantic_db.store.rules import StoredRule
from semantic_db.syntax import tree
from semantic_db.syntax.lines import outline
from semantic_db.syntax.literal import read_head
from semantic_db.syntax.tokens import NAME
from semantic_db.text.messages import closest, did_you_mean, misspelt
from semantic_db.values.labels import INVERSE_PREFIX, OP_PREFIXES

# The operator and label of the rule that switches to another context.
CONTEXT_SWITCH = ("", CONTEXT_LABEL)
# Where a bound function finds its input.
BOUND_INPUT = ("input", "seq")
# Among learned names, it stands for those that only running can tell.
ANY_OPERATOR = "*"

# Each search for a near name reads every name, so a run makes only so many.
MAX_SUGGESTIONS = 100

_USUAL_NAMES = {"sum": "total", "max": "largest", "min": "smallest", "average": "mean"}
# The first ket of their input names an operator.
_NAMED_BY_INPUT = ("compile", "similar-grid")
_NUMBER = "#"
_DIRECTIONS = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")

# Given a built-in's operator parameters, or a function's arguments.
_Choice = Callable[..., Sequence[Any]]
# For each operator, the stored rules that learn it, by their own name and label or stars.
_Learners = dict[str, dict[tuple[str, str | int], StoredRule]]


def _columns(*ops: str) -> list[str]:
    return [] if ops[:1] == (STAR,) else [op for op in ops if op != "coeff"]


# An operator uses all its operator parameters, unless it is listed here.
_USED_PARAMETERS: dict[str, _Choice] = {
    **dict.fromkeys(("table", "rank-table", "strict-table", "strict-rank-table"), _columns),
    **dict.fromkeys(("copy", "scompress", "average-categorize"), lambda *ops: ops[:-1]),
    **dict.fromkeys(("learn-map", "learn-grid"), lambda *dest: []),
    "map": lambda op, *dest: [op],
    # Its operator belongs to the other context.
    "borrow-from-context": lambda op: [],
}
# A function uses its argument `op` or `ops`, unless it is listed here.
_USED_ARGUMENTS: dict[str, _Choice] = {
    **dict.fromkeys(("learn", "add-learn", "seq-learn", "ggraph"), lambda *_: []),
    **dict.fromkeys(("for", "sfor"), lambda *arguments: arguments[-1:]),
    "op-if": lambda condition, *branches: branches,
    "grid-simm": lambda *both: both,
}
# What each built-in learns. An expression stands for the operators that its kets name.
_LEARNS: dict[str, _Choice] = {
    **dict.fromkeys(("learn", "add-learn", "seq-learn"), lambda ops, *_: [ops]),
    **dict.fromkeys(("map", "copy", "scompress", "average-categorize"), lambda *ops: ops[-1:]),
    **dict.fromkeys(("learn-map", "learn-grid"), lambda op="value": [op, *_DIRECTIONS]),
    **dict.fromkeys(("load-file", "process"), lambda *_: [ANY_OPERATOR]),
    "find-inverse": lambda *ops: [INVERSE_PREFIX + op for op in ops],
    "find-unique": lambda *ops: [f"unique-{op}" for op in ops],
    "categorize": lambda op: [f"category-{_NUMBER}"],
    "smap": lambda *_: ["the"],
    "q-learn": lambda op: ["Q", "norm-Q"],
    "TM-learn-sentences": lambda op: [
        *(f"sentence-{part}" for part in ("raw", "template", "length", "type", "value")),
        "max",
    ],
    "TM-generate": lambda: [
        *("template-node", "template-type", "template-value", "compressed-text", "length"),
        *("range-star", "range-non-star", "activation-count", "structure-word-count"),
        "list-of-size-?-nodes",
    ],
    "TM-learn-patches": lambda: ["patch", "compressed-patch", "activation-count"],
}
# These change rules too, but give no operator its first.
_ALSO_WRITE = ("append-column", "borrow-from-context", "clone", "rename", "unlearn", "write")


class Use(NamedTuple):
    name: str
    column: int
    # A ket may name a chain, as `|op: age mother>` does, or a function.
    is_in_ket: bool = False


class Vocabulary(Protocol):
    """It holds the operators that have had a rule, and those that stored rules learn."""

    registry: Registry

    def __contains__(self, op: str) -> bool: ...

    def __iter__(self) -> Iterator[str]: ...


class _KnownLearners:
    def __init__(self) -> None:
        self.learners: _Learners = {}
        self.version = -1


class Taught:
    """The vocabulary of a context, with the operators that were `attempted` there."""

    def __init__(
        self, registry: Registry, context: Context, also_learned: Iterable[str] = ()
    ) -> None:
        self.registry = registry
        self._context = context
        self._also_learned = set(also_learned)

    def __contains__(self, op: str) -> bool:
        return self._context.has_had_rules(op) or any(map(self._is_learned, learned_as(op)))

    def as_only_a_function(self, op: str) -> int | None:
        """How many arguments it takes, if it cannot be used as an operator."""
        context = self._context
        arities = context.arities(op)
        if not arities or 1 in arities or op in context.former_operators():
            return None
        return None if self._is_learned(op) or is_built_in(self.registry, op) else arities[0]

    def __iter__(self) -> Iterator[str]:
        context = self._context
        yield from context.names()
        yield from filter(self._is_learned, [*self._learners(), *sorted(self._also_learned)])

    def _is_learned(self, name: str) -> bool:
        context = self._context
        return (
            name in self._also_learned
            or name in attempted(context)
            or any(
                rule
                is (context.get(op, key) if isinstance(key, str) else context.function(op, key))
                for (op, key), rule in self._learners().get(name, {}).items()
            )
        )

    def _learners(self) -> _Learners:
        """Some may have been replaced or forgotten since."""
        context = self._context
        known = context.cached("learners", None, _KnownLearners)
        for op, subject, rule in context.stored_rules(since=known.version):
            for name in sorted(rule_learns(rule)):
                known.learners.setdefault(name, {})[op, subject] = rule
        known.version = context.version
        return known.learners


def attempted(context: Context) -> set[str]:
    """The operators that a statement set out to learn, though it found nothing to learn."""
    return context.cached("attempted", None, set)


def rule_learns(rule: StoredRule) -> set[str]:
    bound = [BOUND_INPUT, *rule.bindings] if rule.bindings else []
    return learned_in(rule.body) | {op for op, _ in bound}


def is_built_in(registry: Registry, op: str) -> bool:
    """The nameless operator counts, since every context starts with a rule for it."""
    return not op or registry.find(op, Form.PLAIN) is not None


def is_unknown(op: str, taught: Vocabulary) -> bool:
    return op not in taught and not is_built_in(taught.registry, op)


def unknown_operator(
    op: str, taught: Vocabulary, text: str, may_search: bool, where: str = ""
) -> str:
    """What to say of an unknown operator on a line with this text."""
    registry = taught.registry
    if joined := _hyphenated(op, taught, text):
        return f"there is no operator {joined.replace('-', ' ')}{where}{did_you_mean(joined)}"
    near = _USUAL_NAMES.get(op)
    if written := registry.written(op):
        return f"{op} has no rules; the built-in is written {written}{did_you_mean(near)}"
    if may_search and not near:
        names = [x for x in taught if x not in (op, ANY_OPERATOR) and x[-1:] != _NUMBER]
        # Anyone may call an operator f or cost without a thought of the built-in F or cos.
        builtins = [x for x in registry.names() if len(x) > 3 or (len(x) > 1 and x == op.lower())]
        alike = (name for name in names if name[:1].lower() == op[:1].lower())
        near = misspelt(op, [*names, *builtins]) or closest(op, alike)
        if near and near not in names:
            near = registry.named(near)[0].spellings(near)[0]
    return f"there is no operator {op}{where}{did_you_mean(near)}"


def _hyphenated(op: str, taught: Vocabulary, text: str) -> str | None:
    """The known name that this word makes with its neighbours, as `how many` does."""
    for run in re.findall(rf"{NAME}(?: {NAME})*", outline(text)):
        if op in (words := run.split()):
            at = words.index(op)
            near = words[max(at - 2, 0) : at + 3]
            for start, end in combinations(range(len(near) + 1), 2):
                joined = "-".join(near[start:end])
                if op in near[start:end] and joined != op and not is_unknown(joined, taught):
                    return joined
    return None


def only_a_function(name: str, arity: int) -> str:
    """What to say of a function that is used as an operator, or with too few or many arguments."""
    return f"{name} is a function, and is written {name}({', '.join('_' * arity)})"


def seeming_operator(text: str) -> str | None:
    """The operator of the rule that a line with an error seems to be."""
    return read_head(text.partition("|")[0].partition("(")[0]) if "=>" in text else None


def uses_of(registry: Registry, node: tree.Node) -> list[Use]:
    """The operators that this node applies or reads, leaving out the nodes below it."""
    match node:
        case tree.Name():
            return [Use(node.name, node.column)]
        case tree.Term(_, (*_, tree.Name(name) | tree.Call(name) as last), operand):
            if name not in _NAMED_BY_INPUT:
                return []
            if isinstance(operand, tree.Chain) and not operand.terms[0].operators:
                operand = operand.terms[0].operand
            label = operand.label if isinstance(operand, tree.Ket) else ""
            is_named = label.startswith(OP_PREFIXES)
            return [Use(label.partition(" ")[2], last.column, True)] if is_named else []
    if not isinstance(node, tree.Compound | tree.Call) or not (
        builtin := builtin_of(registry, node)
    ):
        return []
    given = _given(builtin, node)
    if isinstance(node, tree.Compound):
        # In table[rank, who, ...] the second parameter is a heading.
        is_ranked = node.name in ("table", "strict-table") and node.parameters[0].text == "rank"
        choose = _USED_PARAMETERS.get(builtin.names[0], lambda *ops: ops)
        return [Use(op, node.column) for op in choose(*given[is_ranked:]) if op != STAR]
    if choice := _USED_ARGUMENTS.get(builtin.names[0]):
        given = choice(*given)
    else:
        slots = zip(builtin.slots, given, strict=False)
        given = [argument for slot, argument in slots if slot in ("op", "ops")]
    return [Use(op, node.column, True) for each in given for op in _named_by(each) if op != STAR]


def uses_in(registry: Registry, root: tree.Node) -> list[Use]:
    """The operators that an expression names, from left to right."""
    uses = (use for node in tree.walk(root) for use in uses_of(registry, node))
    return sorted(uses, key=lambda use: use.column)


def learned_among(registry: Registry, uses: Iterable[Use]) -> list[Use]:
    return [use for use in uses if not is_built_in(registry, use.name)]


def unknown_among(uses: Iterable[Use], taught: Vocabulary) -> Iterator[Use]:
    for use in uses:
        if not use.is_in_ket:
            names = [use.name]
        else:
            chain = [] if use.name in taught else use.name.split()
            names = [name for name in chain if not taught.registry.named(name)]
        yield from (Use(name, use.column) for name in names if is_unknown(name, taught))


def learned_by(node: tree.Node) -> list[str]:
    """The operators that this node gives rules to, leaving out the nodes below it."""
    match node:
        case tree.Learn(arrow="-=>"):
            return []
        case tree.Learn("", subject) if tree.written_label(subject) == CONTEXT_LABEL:
            return ["previous"]
        case tree.Store(op, tree.Stars(_, bindings)) if bindings:
            return [op, BOUND_INPUT[0], *(name for name, _ in bindings)]
        case tree.Learn(op) | tree.Store(op) | tree.For(_, op):
            return [op]
        case tree.Name() | tree.Compound() | tree.Call():
            # Only supplied built-ins are known to learn.
            builtin = builtin_of(REGISTRY, node)
            if builtin and (choose := _LEARNS.get(builtin.names[0])):
                return [
                    op
                    for each in choose(*_given(builtin, node))
                    for op in ([each] if isinstance(each, str) else _named_by(each))
                ]
    return []


def is_writer(builtin: Builtin | None) -> bool:
    """Whether it is there to change rules."""
    return builtin is not None and builtin.names[0] in (*_LEARNS, *_ALSO_WRITE)


def learned_in(root: tree.Node) -> set[str]:
    return {op for node in tree.walk(root) for op in learned_by(node)}


def learned_as(op: str) -> tuple[str, str]:
    """How `learned_by` may list this operator: by its name, or as one of a numbered series."""
    return op, re.sub(r"(?<=-)[0-9]+\Z", _NUMBER, op)


def builtin_of(registry: Registry, node: tree.Name | tree.Compound | tree.Call) -> Builtin | None:
    if isinstance(node, tree.Compound):
        return registry.find(node.name, Form.PARAMETERS, len(node.parameters))
    if isinstance(node, tree.Name):
        return registry.find(node.name, Form.PLAIN)
    arity = len(node.arguments)
    called = registry.find(node.name, Form.CALL, arity)
    return called or (registry.find(node.name, Form.PLAIN) if arity == 1 else None)


def read_compound(registry: Registry, node: tree.Compound) -> tuple[Builtin, list[Any]]:
    """The built-in of `name[parameters]` and the parameters as it takes them, or an error."""
    if (builtin := builtin_of(registry, node)) is None:
        raise registry.unknown(node.name, Form.PARAMETERS, len(node.parameters))
    return builtin, builtin.read(node.name, node.parameters)


class CompoundMeaning(NamedTuple):
    """What the compiler needs to know of a `name[parameters]`."""

    node: tree.Compound
    builtin: Builtin
    parameters: list[Any]
    learns: list[str]
    # Without the built-ins among them.
    uses: list[Use]

    @classmethod
    def of(cls, registry: Registry, node: tree.Compound) -> "CompoundMeaning":
        builtin, parameters = read_compound(registry, node)
        uses = learned_among(registry, uses_of(registry, node))
        return cls(node, builtin, parameters, learned_by(node), uses)


def _given(builtin: Builtin, node: tree.Name | tree.Compound | tree.Call) -> Sequence[Any]:
    if isinstance(node, tree.Compound):
        return builtin.operators_among(node.parameters)
    return node.arguments if isinstance(node, tree.Call) and builtin.scope is None else ()


def _named_by(argument: tree.Expression) -> list[str]:
    """The operators that an argument's kets name, or any if it is computed."""
    if not isinstance(argument, tree.Chain):
        return [ANY_OPERATOR]
    labels = [scaled_label(term) if term.symbol in "+-." else None for term in argument.terms]
    if None in labels:
        return [ANY_OPERATOR]
    return [x.partition(" ")[2] for x in labels if x and x.startswith(OP_PREFIXES)]


def scaled_label(term: tree.Term) -> str | None:
    """The label of a term that is one ket with at most a coefficient."""
    is_scaled = all(isinstance(each, tree.Scalar) for each in term.operators)
    return term.operand.label if is_scaled and isinstance(term.operand, tree.Ket) else None
