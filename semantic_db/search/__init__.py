"""Finding what is like a name, and why."""

from semantic_db.search.finder import Finder, Match, Matches

__all__ = ["Finder", "Match", "Matches"]
