"""`py[name]`: a Python variable as a value. It is never part of a statement's text."""

import re
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

from semantic_db.errors import EvaluationError
from semantic_db.results.public import KetSequence, Superposition
from semantic_db.search import Match
from semantic_db.values.numbers import full_form

_MENTION = re.compile(r'\bpy\[[ \t]*"?(\w+)')


class Variables:
    """Only the variables that a cell has named, so that a loaded file cannot read the others."""

    def __init__(self, namespace: Mapping[str, Any]) -> None:
        self.namespace = namespace
        self._named: set[str] = set()

    def allow_those_in(self, text: str) -> None:
        self._named.update(_MENTION.findall(text))

    def read(self, name: str) -> Superposition | KetSequence:
        """In a notebook, the value of a Python variable."""
        if name not in self._named:
            raise EvaluationError(f"py[{name}] is not written in any %sw line or %%sw cell so far")
        if name not in self.namespace:
            raise EvaluationError(f"there is no Python variable called {name}")
        try:
            return _as_value(self.namespace[name])
        except EvaluationError as fault:
            raise EvaluationError(f"py[{name}] cannot be used: {fault}") from None


def _as_value(given: Any) -> Superposition | KetSequence:
    if isinstance(given, Superposition | KetSequence):
        return given
    if isinstance(given, list):
        return Superposition(map(_as_term, given))
    return Superposition(_as_term(given) if isinstance(given, Real) else given)


def _as_term(item: Any) -> Any:
    if isinstance(item, Match):
        return item.name, item.score
    if isinstance(item, bool):
        return "yes" if item else "no"
    if isinstance(item, Real):
        return full_form(int(item) if isinstance(item, Integral) else float(item))
    return item
