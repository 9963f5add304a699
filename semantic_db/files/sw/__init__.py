"""The `.sw` format: a list of statements."""

from semantic_db.files.sw.reader import read
from semantic_db.files.sw.writer import write

__all__ = ["read", "write"]
