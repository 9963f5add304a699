"""Predicates as operators, and back.

Few IRIs can be spelled as a name. For the others a name is made up, and a rule such as
`rdf-iri |op: ex:knows> => |http://example.org/knows>` remembers what it stands for.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from itertools import chain, count
from urllib.parse import unquote

from semantic_db.files.rdf.namespaces import OPERATORS, expanded, own_iri, own_name, shortened
from semantic_db.files.rdf.terms import named_node
from semantic_db.store.context import Context
from semantic_db.syntax.parser import is_operator_name

IRI_OPERATOR = "rdf-iri"
CATEGORY = "op: "


def remembered_iris(contexts: Iterable[Context]) -> dict[str, str]:
    """The IRI of each operator that has a rule for one."""
    iris: dict[str, str] = {}
    for entry in chain.from_iterable(each.entries({IRI_OPERATOR}) for each in contexts):
        if entry.label.startswith(CATEGORY) and isinstance(entry.rule, tuple):
            iri, *others = chain.from_iterable(entry.rule)
            if not others and named_node(iri) is not None:
                iris.setdefault(entry.label.removeprefix(CATEGORY), iri)
    return iris


def iri_of(op: str, remembered: Mapping[str, str]) -> str:
    if op in remembered:
        return remembered[op]
    iri = expanded(op)
    if iri is not None and named_node(iri) is not None and _fixed_name(iri) == op:
        return iri
    return own_iri(OPERATORS, op)


def name_predicates(
    iris: Collection[str], prefixes: Mapping[str, str], context: Context
) -> tuple[dict[str, str], dict[str, str]]:
    """The operator of each IRI, and the IRI of each operator whose name was made up just now."""
    remembered = remembered_iris([context])
    names = {iri: op for op, iri in remembered.items()}
    for iri in iris:
        if iri not in names and (name := _fixed_name(iri)) is not None and name not in remembered:
            names[iri] = name
    taken, made_up = {*remembered, *names.values()}, {}
    for iri in iris:
        if iri not in names:
            stem = _suggested_name(iri, prefixes)
            names[iri] = name = next(
                name
                for name in chain([stem], (f"{stem}-{number}" for number in count(2)))
                if name not in taken and not context.uses_name(name)
            )
            taken.add(name)
            made_up[name] = iri
    return names, made_up


def _fixed_name(iri: str) -> str | None:
    if (name := own_name(OPERATORS, iri)) is not None:
        return name
    name = shortened(iri)
    return name if name != iri and is_operator_name(name) else None


def _suggested_name(iri: str, prefixes: Mapping[str, str]) -> str:
    """The last part of the IRI, after the file's prefix for it or else a word from its host."""
    local = re.split("[/#:]", iri.rstrip("/#:"))[-1]
    declared = [prefix for prefix, start in prefixes.items() if prefix and start + local == iri]
    host = re.match(r"[^/]*//(?:www\.)?([^./:#]+)", iri)
    prefix = declared[0] if declared else host[1] if host else "ns"
    name = f"{_as_word(prefix)}:{_as_word(unquote(local))}"
    # A name with a well-known prefix is kept for the IRI that it spells.
    if expanded(name) is not None or not is_operator_name(name):
        name = f"ns-{name}"
    return name if is_operator_name(name) else "ns:predicate"


def _as_word(text: str) -> str:
    return "-".join(re.findall(r"\w+", text))
