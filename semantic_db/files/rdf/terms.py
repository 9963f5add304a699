"""RDF terms as labels, and labels as terms. Each direction undoes the other."""

import re
from contextlib import suppress
from typing import Any

from semantic_db.files.extras import require
from semantic_db.files.rdf.namespaces import KETS, RDF, XSD, expanded, own_iri, own_name, shortened

oxigraph = require("pyoxigraph", "rdf", "reading or writing RDF")
Term = Any
FORMATS = {".nt": oxigraph.RdfFormat.N_TRIPLES, ".ttl": oxigraph.RdfFormat.TURTLE}

_STRING = oxigraph.NamedNode(f"{XSD}string")
# Datatypes that a literal has by its form alone.
_NEVER_WRITTEN = {_STRING.value, f"{RDF}langString", f"{RDF}dirLangString"}
# Values that Turtle, too, writes with no datatype.
_BARE = re.compile(
    r"(?P<integer>0|-?[1-9][0-9]*)|(?P<decimal>-?(?:0|[1-9][0-9]*)\.[0-9]+)|(?P<boolean>true|false)"
)
_QUOTED = re.compile(r'"(.*)"(?:@([a-z0-9-]+?)(?:--(ltr|rtl))?)?', re.S)
_BLANK = re.compile(r"_:b[0-9]+-[0-9a-f]{12}")


def blank_label(node: Term, number: int, file_digest: str) -> str:
    """A label that no other file's blank node has. One that we wrote keeps its own."""
    return str(node) if _BLANK.fullmatch(str(node)) else f"_:b{number}-{file_digest[:12]}"


def label_of(term: Term) -> str:
    """The label of an IRI or a literal."""
    text: str = term.value
    if isinstance(term, oxigraph.NamedNode):
        return own_name(KETS, text) or shortened(text)
    if term.language:
        return f'"{text}"@{term.language}' + (f"--{term.direction}" if term.direction else "")
    if term.datatype == _STRING:
        return f'"{text}"' if _needs_quotes(text) else text
    if _bare_datatype(text) == term.datatype.value:
        return text
    return f"{shortened(term.datatype.value)}: {text}"


def term_of(label: str, is_subject: bool) -> Term:
    """`is_subject` says whether the label starts any triple, which a literal cannot do."""
    term = _spelled_term(label)
    if term is None and not _QUOTED.fullmatch(label):
        term = oxigraph.Literal(label)
    if term is None or (is_subject and isinstance(term, oxigraph.Literal)):
        return oxigraph.NamedNode(own_iri(KETS, label))
    return term


def named_node(iri: str | None) -> Term | None:
    """None for anything but a valid IRI."""
    with suppress(ValueError):
        return None if iri is None else oxigraph.NamedNode(iri)
    return None


def _needs_quotes(text: str) -> bool:
    """Whether a string would be no label at all, or could be taken for another term."""
    return not text or bool(_QUOTED.fullmatch(text)) or _spelled_term(text) is not None


def _bare_datatype(text: str) -> str | None:
    found = _BARE.fullmatch(text)
    return found and f"{XSD}{found.lastgroup}"


def _spelled_term(label: str) -> Term | None:
    """The term that has this label, unless it is a string that stands for itself."""
    if _BLANK.fullmatch(label):
        return oxigraph.BlankNode(label.removeprefix("_:"))
    with suppress(ValueError):
        term = _likely_term(label)
        if term is not None and label_of(term) == label:
            return term
    return None


def _likely_term(label: str) -> Term | None:
    if datatype := _bare_datatype(label):
        return oxigraph.Literal(label, datatype=oxigraph.NamedNode(datatype))
    if quoted := _QUOTED.fullmatch(label):
        text, language, direction = quoted.groups()
        direction = direction and oxigraph.BaseDirection(direction)
        return oxigraph.Literal(text, language=language, direction=direction)
    name, separator, text = label.partition(": ")
    node = named_node(expanded(name))
    if node is None or not separator:
        return node
    return None if node.value in _NEVER_WRITTEN else oxigraph.Literal(text, datatype=node)
