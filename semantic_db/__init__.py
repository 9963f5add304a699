"""Semantic DB: an interpreter for Garry Morrison's ket language."""

from semantic_db.database import SemanticDB
from semantic_db.errors import (
    EvaluationError,
    FaultyFileError,
    FileError,
    ParseError,
    SemanticDBError,
    SemanticDBWarning,
)
from semantic_db.extending import function, operator
from semantic_db.results.public import KetSequence, Superposition, TableResult, simm
from semantic_db.results.rankings import Match
from semantic_db.version import __version__

__all__ = [
    "EvaluationError",
    "FaultyFileError",
    "FileError",
    "KetSequence",
    "Match",
    "ParseError",
    "SemanticDB",
    "SemanticDBError",
    "SemanticDBWarning",
    "Superposition",
    "TableResult",
    "__version__",
    "function",
    "operator",
    "simm",
]


def load_ipython_extension(shell: object) -> None:
    """What `%load_ext semantic_db` calls."""
    from semantic_db.notebook import Magics

    Magics(shell).register()
