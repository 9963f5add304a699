"""Finding the rules of a file that replace an earlier one which nothing has used."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from semantic_db.errors import EvaluationError, SemanticDBError
from semantic_db.evaluator.operator_names import CONTEXT_SWITCH, builtin_of, scaled_label
from semantic_db.evaluator.registry import Registry
from semantic_db.evaluator.runtime import SUPPORTED_OPS
from semantic_db.syntax import tree
from semantic_db.syntax.lines import first_column
from semantic_db.syntax.printer import unparse
from semantic_db.values.labels import category_patterns

_Rule = tree.Learn | tree.Store
# What a statement may recall. For each operator, the labels or numbers of stars of the rules that
# could answer, among which _EVERY stands for all.
_Reads = dict[str, set[str | int]]
_EVERY = 0
# They take the machine only to print, warn, draw at random or use the clock.
_READ_NO_RULES = {
    *("assert", "print", "shout", "sprint", "shuffle", "sshuffle", "pick-elt"),
    *("sleep", "current-date", "current-time"),
}


def replaced_rules(
    registry: Registry, statements: Iterable[tree.Statement | None]
) -> Iterator[SemanticDBError]:
    """The rules of one file that replace an unused one. None stands for a line that may use any."""
    replacements = Replacements(registry)
    for statement in statements:
        if statement is None:
            replacements.use_all()
        elif fault := replacements.after(statement):
            yield fault


class Replacements:
    """Follows the top-level rules of one file, to find those that are replaced unused."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        # By operator, and then by label or number of stars.
        self._unused: dict[str, dict[str | int, _Rule]] = defaultdict(dict)
        # What recalling each operator of this file may read in turn. None means anything.
        self._reads: dict[str, _Reads | None] = {}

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
        own = self._reads.setdefault(op, {})
        if isinstance(statement, tree.Store) and own is not None:
            more = _reads_of(self._registry, statement.body)
            if more is None:
                self._reads[op] = None
            for name, keys in (more or {}).items():
                own.setdefault(name, set()).update(keys)
        key = subject.count if isinstance(subject, tree.Stars) else tree.written_label(subject)
        if key is None or op == SUPPORTED_OPS:
            return None
        if (op, key) == CONTEXT_SWITCH:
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
            is_sure = _is_written_out(rule.expression) or rule.arrow in ("=>", ":=>")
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
        message += "; to keep both values, write +=>" * is_plain
        return EvaluationError(message, rule.line, first_column(rule.line.text))

    def _is_worth_keeping(self, rule: _Rule) -> bool:
        """A computed value with no name is often there only for what computing it does."""
        if isinstance(rule, tree.Store):
            return True
        value = rule.expression
        return bool(value.value) if isinstance(value, tree.Literal) else bool(rule.op)

    def _use(self, reads: _Reads | None) -> None:
        if reads is None:
            self.use_all()
        pending, seen = list((reads or {}).items()), set()
        while pending:
            op, keys = pending.pop()
            unused = self._unused[op]
            if _EVERY in keys:
                unused.clear()
            # This goes through the smaller of the two.
            for key in unused.keys() & keys:
                del unused[key]
            # An operator from another file may read anything.
            further = self._reads.get(op, {} if self._registry.named(op) or not op else None)
            if further is None:
                self.use_all()
                return
            if op not in seen:
                seen.add(op)
                pending += further.items()


def _reads_of(registry: Registry, root: tree.Node) -> _Reads | None:
    """What running this may recall, or None for anything."""
    reads: _Reads = defaultdict(set)
    labels: dict[int, str] = {}
    for node in tree.walk(root):
        match node:
            case tree.Term(_, (*_, tree.Name() as innermost), tree.Ket(label)):
                labels[id(innermost)] = label
            case tree.Name() | tree.Compound() | tree.Call():
                builtin = builtin_of(registry, node)
                if builtin and not (builtin.is_pure or builtin.names[0] in _READ_NO_RULES):
                    return None
                if (asked := labels.get(id(node))) is None:
                    reads[node.name].add(_EVERY)
                else:
                    # A function of one argument answers for every label.
                    reads[node.name].update((asked, *category_patterns(asked), "*", 1))
            case tree.Learn(op, subject) if node is not root:
                if (op, tree.written_label(subject)) in (CONTEXT_SWITCH, ("", None)):
                    return None
                # It may add to a rule, or leave it as it is.
                reads[op].add(_EVERY)
    return reads


def _is_written_out(value: tree.Expression) -> bool:
    """Whether it is a literal, or a sum or sequence of kets that are not empty."""
    return isinstance(value, tree.Literal) or (
        isinstance(value, tree.Chain)
        and all(x.symbol in ("+", "-", ".") and scaled_label(x) for x in value.terms)
    )
