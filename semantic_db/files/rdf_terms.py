"""RDF terms as labels, and labels as terms. Each direction undoes the other."""

import re
from contextlib import suppress
from typing import Any
from urllib.parse import quote, unquote

from semantic_db.files.formats import require

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
XSD = "http://www.w3.org/2001/XMLSchema#"
# Ours, for names that have no IRI.
KETS = "urn:semantic-db:ket:"
OPERATORS = "urn:semantic-db:op:"
# The list is fixed, so that an IRI has the same label whichever file it comes from.
NAMESPACES = {
    "dbc": "http://dbpedia.org/resource/Category:",
    "dbo": "http://dbpedia.org/ontology/",
    "dbp": "http://dbpedia.org/property/",
    "dbr": "http://dbpedia.org/resource/",
    "dc": "http://purl.org/dc/elements/1.1/",
    "dct": "http://purl.org/dc/terms/",
    "foaf": "http://xmlns.com/foaf/0.1/",
    "geo": "http://www.w3.org/2003/01/geo/wgs84_pos#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "prov": "http://www.w3.org/ns/prov#",
    "rdf": RDF,
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "schema": "http://schema.org/",
    "sdo": "https://schema.org/",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "vcard": "http://www.w3.org/2006/vcard/ns#",
    "wd": "http://www.wikidata.org/entity/",
    "wdt": "http://www.wikidata.org/prop/direct/",
    "xsd": XSD,
    "yago": "http://dbpedia.org/class/yago/",
}
_PREFIXES = {namespace: prefix for prefix, namespace in NAMESPACES.items()}
_NAMESPACE = re.compile("|".join(map(re.escape, sorted(_PREFIXES, key=len, reverse=True))))
# Any other scheme could be a prefix, or just a word before a colon.
_PLAINLY_AN_IRI = re.compile(r"[a-z][a-z0-9+.-]*://|(?:mailto|tel|urn):")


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


def shortened(iri: str) -> str:
    """`foaf:Person`, or else the IRI itself, in angle brackets unless it is plainly one."""
    if found := _NAMESPACE.match(iri):
        name = f"{_PREFIXES[found[0]]}:{iri[found.end() :]}"
        if not _PLAINLY_AN_IRI.match(name):
            return name
    return iri if _PLAINLY_AN_IRI.match(iri) else f"<{iri}>"


def expanded(name: str) -> str | None:
    """The text that `shortened` turns into this name, if any. It may not be a valid IRI."""
    prefix, colon, rest = name.partition(":")
    if not colon:
        return None
    if _PLAINLY_AN_IRI.match(name):
        iri = name
    else:
        iri = NAMESPACES[prefix] + rest if prefix in NAMESPACES else name[1:-1]
    return iri if shortened(iri) == name else None


def own_iri(namespace: str, name: str) -> str:
    return namespace + quote(name, safe="")


def own_name(namespace: str, iri: str) -> str | None:
    """The name that `own_iri` turns into this IRI, if any."""
    if not iri.startswith(namespace):
        return None
    name = unquote(iri.removeprefix(namespace))
    return name if own_iri(namespace, name) == iri else None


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
    with suppress(ValueError, SyntaxError):
        term = _likely_term(label)
        if term is not None and label_of(term) == label:
            return term
    return None


def _likely_term(label: str) -> Term | None:
    if datatype := _bare_datatype(label):
        return oxigraph.Literal(label, datatype=oxigraph.NamedNode(datatype))
    if quoted := _QUOTED.fullmatch(label):
        text, language, direction = quoted.groups()
        if not language:
            return oxigraph.Literal(text)
        # Only the parser can be told to take any tag that Turtle allows.
        tag = f"{language}--{direction}" if direction else language
        triple = f"<a:> <a:> {oxigraph.Literal(text)}@{tag} ."
        return next(oxigraph.parse(triple, FORMATS[".nt"], lenient=True)).object
    name, separator, text = label.partition(": ")
    node = named_node(expanded(name))
    if node is None or not separator:
        return node
    return None if node.value in _NEVER_WRITTEN else oxigraph.Literal(text, datatype=node)
