"""What a search needs of the evaluator, which lies above it."""

from typing import Protocol

from semantic_db.store.context import Context
from semantic_db.values.kets import Value


class Recaller(Protocol):
    """Runs stored rules."""

    @property
    def context(self) -> Context: ...

    def answer(self, op: str, label: str, coefficient: float) -> Value: ...

    def apply_to(self, op: str, label: str) -> Value: ...
