"""The prefixes that shorten IRIs, and our own namespaces for names that have no IRI.

The list is fixed, so that an IRI has the same label whichever file it comes from.
"""

import re
from urllib.parse import quote, unquote

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
XSD = "http://www.w3.org/2001/XMLSchema#"
KETS = "urn:semantic-db:ket:"
OPERATORS = "urn:semantic-db:op:"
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
