"""Short names such as `ex:ada`, by the prefixes that RDF files have given a context."""

from semantic_db.store.context import Context


def unabridged(context: Context, typed: str) -> str:
    """The label that a short name stands for, unless it has rules itself."""
    prefix, colon, rest = typed.partition(":")
    is_short = colon and prefix in context.prefixes and rest[:1] not in " /"
    return context.prefixes[prefix] + rest if is_short and context.ordinal(typed) < 0 else typed


def abridged(context: Context, label: str) -> str:
    fitting = [(start, x) for x, start in context.prefixes.items() if label.startswith(start)]
    start, prefix = max(fitting, default=(label, ""))
    return label if start == label else f"{prefix}:{label.removeprefix(start)}"
