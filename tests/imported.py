"""Learning other libraries' data, and reading back the facts."""

from semantic_db import SemanticDB


def facts(db):
    """The plain definition: every ket of every rule, in `dump` order."""
    entries = db._machine.context.entries()
    return [(e.label, e.op, *ket) for e in entries if e.op for ket in e.rule[0].items()]


def learned(method, *arguments, **options):
    db = SemanticDB()
    getattr(db, method)(*arguments, **options)
    return db
