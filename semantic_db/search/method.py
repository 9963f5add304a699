"""The settings of a search, and their defaults."""

from collections.abc import Sequence
from typing import NamedTuple

from semantic_db.errors import EvaluationError
from semantic_db.store.context import CONTEXT_LABEL, Context
from semantic_db.text.messages import closest, did_you_mean

MEASURES = ("simm", "cosine", "jaccard", "bhattacharyya")
WEIGHTS = ("none", "idf", "ppmi")
DIRECTIONS = {"in": "in-links", "out": "out-links", "both": "in-links and out-links"}
WIKIVEC = "wikivec"

_MOST_LISTED = 20


class Method(NamedTuple):
    ops: tuple[str, ...]
    measure: str
    weight: str
    # None takes the rules as they are.
    direction: str | None
    # The operator that says how often each name occurs, if rare names are not to be answers.
    counted_by: str | None = None

    @property
    def is_self_similar(self) -> bool:
        return self == Method(self.ops[:1], "simm", "none", None)

    @property
    def source(self) -> str:
        """Where the patterns come from, in words."""
        ops = " + ".join(self.ops)
        return f"{ops}, as {DIRECTIONS[self.direction]}" if self.direction else ops

    @property
    def scoring(self) -> str:
        weights = "no" if self.weight == "none" else self.weight.upper()
        return f"{self.measure}, {weights} weights"


def choose_method(
    context: Context,
    ops: Sequence[str] | None,
    measure: str | None,
    weight: str | None,
    direction: str | None,
) -> Method:
    """Check the settings, and fill in those that were left out."""
    for what, given, choices in (
        ("measure", measure, MEASURES),
        ("weight", weight, WEIGHTS),
        ("direction", direction, tuple(DIRECTIONS)),
    ):
        if given is not None and given not in choices:
            raise EvaluationError(f"there is no {what} {given!r}; choose from {_listed(choices)}")
    if not ops:
        ops = [_default_operator(context, as_links=direction is not None)]
        direction = direction or default_direction(ops[0])
    for op in ops:
        if not context.count(op):
            known = _operators(context)
            others = f"the operators are {_listed(known)}" if known else "there are no rules at all"
            advice = did_you_mean(closest(op, known)) or f"; {others}"
            raise EvaluationError(f"there are no rules for the operator {op!r}{advice}")
    measure = measure or ("cosine" if direction else "simm")
    weight = weight or ("idf" if direction and measure != "jaccard" else "none")
    return Method(tuple(ops), measure, weight, direction)


def default_direction(op: str) -> str | None:
    return None if op == WIKIVEC else "both"


def _default_operator(context: Context, as_links: bool) -> str:
    ops = _operators(context)
    if not ops:
        raise EvaluationError(f"there are no rules to search in the context {context.name!r}")
    if WIKIVEC in ops and not as_links:
        return WIKIVEC
    if len(ops) > 1:
        raise EvaluationError(
            f"there are several operators: {_listed(ops)}; choose one with --op (op= in Python)"
        )
    return ops[0]


def _operators(context: Context) -> list[str]:
    """Leaves out those that only describe the context itself."""
    return [
        op for op in context.operators() if context.count(op) > bool(context.get(op, CONTEXT_LABEL))
    ]


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(name or '""' for name in names[:_MOST_LISTED]) + more
