"""Help on the built-ins, and the reference page, both made from the registry."""

import re
import textwrap
from collections.abc import Sequence
from itertools import groupby

from semantic_db.evaluator.registry import REGISTRY, Builtin, Registry


def documentation(builtin: Builtin) -> tuple[str, str]:
    """A built-in's description and its example, from its docstring."""
    return split_docstring(builtin.work.__doc__)


def split_docstring(docstring: str | None) -> tuple[str, str]:
    summary, _, rest = (docstring or "").partition("\n")
    description, prompt, example = f"{summary}\n{textwrap.dedent(rest)}".partition("\nsa: ")
    return description.strip(), (prompt + example).strip()


def summary(builtin: Builtin) -> str:
    return documentation(builtin)[0].partition("\n")[0]


def describe(builtin: Builtin, name: str) -> str:
    description, example = documentation(builtin)
    others = [other for other in builtin.names if other != name]
    parts = [description, f"Also called {', '.join(others)}." * bool(others), example]
    return entry(builtin.spellings(name), parts)


def entry(forms: Sequence[str], parts: Sequence[str]) -> str:
    """The ways to write something, above its paragraphs. Those of prose fit 80 columns."""
    paragraphs = [
        each
        if each.startswith("sa: ") or re.search(r"^\W", each, re.MULTILINE)
        else textwrap.fill(each, 78, break_on_hyphens=False)
        for part in filter(None, parts)
        for each in ([part] if part.startswith("sa: ") else part.split("\n\n"))
    ]
    return "   ".join(forms) + "\n" + textwrap.indent("\n\n".join(paragraphs), "  ")


def by_topic(registry: Registry) -> list[tuple[str, list[Builtin]]]:
    ordered = sorted(registry.builtins, key=lambda each: (each.topic, each.names[0].lower()))
    return [(topic, list(group)) for topic, group in groupby(ordered, lambda each: each.topic)]


def listing(registry: Registry) -> str:
    """Every built-in's name, by topic."""
    lines = []
    for topic, builtins in by_topic(registry):
        names = " ".join(dict.fromkeys(name for builtin in builtins for name in builtin.names))
        wrapped = textwrap.wrap(
            names, 80, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False
        )
        lines += [f"{topic}:", *wrapped]
    return "\n".join(lines)


def reference_page() -> str:
    lines = [
        "# Built-ins",
        "",
        "Made from the built-ins' own docstrings by `python -m semantic_db.operators`; "
        "`usage NAME` shows the same.",
        "A name marked *reserved* is the built-in even when it has rules. "
        "Any other gives way to rules of its name.",
    ]
    for topic, builtins in by_topic(REGISTRY):
        lines += ["", f"## {topic.replace('_', ' ').capitalize()}"]
        for builtin in builtins:
            name, *others = builtin.names
            description, example = documentation(builtin)
            marks = [f"Also {', '.join(f'`{other}`' for other in others)}."] * bool(others)
            if builtin.reserved_names:
                marks.append(
                    f"*Reserved: {', '.join(builtin.reserved_names)}.*" if others else "*Reserved.*"
                )
            lines += ["", f"### {', '.join(f'`{each}`' for each in builtin.spellings(name))}", ""]
            lines += [" ".join([description, *marks]), "", "```", example, "```"]
    return "\n".join(lines) + "\n"
