"""The built-ins, one module for each subject. Importing this package registers them all."""

from semantic_db.operators import (  # noqa: F401
    arithmetic,
    calling,
    categories,
    coefficients,
    comparisons,
    conditions,
    counting,
    guessing,
    knowledge,
    learning,
    primes,
    printing,
    ranges,
    search,
    selection,
    sets,
    similarity,
    sorting,
    tables,
    text,
)
