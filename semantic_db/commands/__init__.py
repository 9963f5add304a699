"""The commands of the console and of scripts. Importing this package registers them all."""

from semantic_db.commands import contexts, files, help, history, reports  # noqa: F401
