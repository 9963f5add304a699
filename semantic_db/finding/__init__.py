"""Finding what is like a name, and why."""

from semantic_db.finding.finder import Finder, Match

__all__ = ["Finder", "Match"]
