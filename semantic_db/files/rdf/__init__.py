"""N-Triples and Turtle. A triple is a fact, and its predicate is the operator."""

from semantic_db.files.rdf.reader import read
from semantic_db.files.rdf.writer import write

__all__ = ["read", "write"]
