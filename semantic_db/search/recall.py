"""What a search needs of the evaluator, which lies above it."""

from collections.abc import Callable
from typing import Protocol, TypeVar

from semantic_db.store.context import Context
from semantic_db.values.kets import Value

Result = TypeVar("Result")


class Recaller(Protocol):
    """Runs stored rules."""

    @property
    def context(self) -> Context: ...

    def answer(self, op: str, label: str, coefficient: float) -> Value: ...

    def apply_to(self, op: str, label: str) -> Value: ...

    def guarded(self, work: Callable[[], Result]) -> Result: ...
