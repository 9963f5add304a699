"""Finding what is like a name, and why.

A `method` says which `patterns` are compared and under which `weights`. The `index` scores them, or
they are compressed into `themes`. `ranking` adds the rules that the index does not hold, and
`reasons` explains a score. `finder` puts these stages together.
"""

from semantic_db.search.finder import Finder, WordFinder

__all__ = ["Finder", "WordFinder"]
