"""The commands of the console and of scripts. Importing this package registers them all."""

from semantic_db.commands import (  # noqa: F401
    contexts,
    drawing,
    examples,
    exporting,
    files,
    folders,
    help,
    showing,
    state,
    tracing,
    web,
    words,
)
