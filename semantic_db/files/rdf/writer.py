"""Writing facts as triples."""

from collections.abc import Iterable

from semantic_db.files.facts import facts_of
from semantic_db.files.formats import Writing
from semantic_db.files.rdf.namespaces import KETS, NAMESPACES, OPERATORS
from semantic_db.files.rdf.predicates import CATEGORY, IRI_OPERATOR, iri_of, remembered_iris
from semantic_db.files.rdf.terms import FORMATS, Term, oxigraph, term_of


def write(writing: Writing) -> None:
    remembered = remembered_iris(writing.contexts)
    # These facts are in the file already, as its predicates.
    implied = {(CATEGORY + op, IRI_OPERATOR, iri) for op, iri in remembered.items()}
    facts = [fact[:3] for fact in facts_of(writing, coefficients=False) if fact[:3] not in implied]
    terms = {label: term_of(label, True) for label in {fact[0] for fact in facts}}
    terms |= {label: term_of(label, False) for label in {fact[2] for fact in facts} - terms.keys()}
    predicates = {op: oxigraph.NamedNode(iri_of(op, remembered)) for op in {f[1] for f in facts}}
    oxigraph.serialize(
        (oxigraph.Triple(terms[s], predicates[op], terms[target]) for s, op, target in facts),
        writing.file,
        FORMATS[writing.extension],
        prefixes=_prefixes([*terms.values(), *predicates.values()]),
    )


def _prefixes(terms: Iterable[Term]) -> dict[str, str]:
    """Those in use, but none for an IRI that ends in a full stop: rdflib cannot read that."""
    iris = [term.value for term in terms if isinstance(term, oxigraph.NamedNode)]
    stopped = [iri for iri in iris if iri.endswith(".")]
    return {
        prefix: namespace
        for prefix, namespace in {"ket": KETS, "op": OPERATORS, **NAMESPACES}.items()
        if any(iri.startswith(namespace) for iri in iris)
        and not any(iri.startswith(namespace) for iri in stopped)
    }
