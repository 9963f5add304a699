"""Finding what is like a name, and why."""

from semantic_db.finding.finder import Finder, Match, Matches

__all__ = ["Finder", "Match", "Matches"]
