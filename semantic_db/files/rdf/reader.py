"""Learning the triples of a file."""

import re
from collections import Counter
from hashlib import sha256
from urllib.parse import unquote

from semantic_db.errors import FileError, Line
from semantic_db.files.facts import Facts
from semantic_db.files.formats import Reading
from semantic_db.files.rdf.predicates import CATEGORY, IRI_OPERATOR, name_predicates
from semantic_db.files.rdf.terms import FORMATS, Term, blank_label, label_of, oxigraph
from semantic_db.files.text import decode
from semantic_db.text.plurals import counted
from semantic_db.values.labels import escape

_PLACE = re.compile(r"\AParser error [^:]*: ")
_NAMES_SHOWN = 3


def read(reading: Reading) -> None:
    text = decode(reading.name, reading.file.read(), reading.options.encoding)
    labels = _Labels(reading, sha256(text.encode()).hexdigest())
    # The keys are the triples, each once and in the order of the file.
    triples: dict[tuple[str, str, str], None] = {}
    predicates: dict[str, str] = {}
    parser = oxigraph.parse(
        text, FORMATS[reading.extension], base_iri=reading.path.resolve().as_uri()
    )
    try:
        for triple in parser:
            iri = triple.predicate.value
            iri = predicates.setdefault(iri, iri)
            triples[labels[triple.subject], iri, labels[triple.object]] = None
    except SyntaxError as fault:
        raise _located(fault, reading.name, text) from None

    names, made_up = name_predicates(predicates, parser.prefixes, reading.machine.context)
    facts = Facts()
    for subject, iri, target in triples:
        facts.add(subject, names[iri], target)
    for op, iri in made_up.items():
        facts.add(CATEGORY + op, IRI_OPERATOR, iri)
    facts.learn(reading.machine)

    output = reading.machine.output
    if made_up:
        shown = [f"{op} is <{iri}>" for op, iri in made_up.items()][:_NAMES_SHOWN]
        if others := len(made_up) - len(shown):
            shown.append(f"{IRI_OPERATOR} has {others:,} more")
        output.note(", ".join(shown))
    if shared := labels.shared():
        output.warning(
            f"different terms of {reading.name} share {counted(len(shared), 'label')}, "
            f"such as |{escape(shared[0])}>"
        )


class _Labels(dict[Term, str]):
    """The label of each term, worked out when it is first met."""

    def __init__(self, reading: Reading, digest: str) -> None:
        self._reading = reading
        self._digest = digest
        self._blanks = 0

    def __missing__(self, term: Term) -> str:
        if isinstance(term, oxigraph.BlankNode):
            self._blanks += 1
            label = blank_label(term, self._blanks, self._digest)
        elif isinstance(term, oxigraph.Triple):
            raise FileError(
                f"{self._reading.name}: a triple cannot be the object of another: {term}"
            )
        elif self._reading.options.unquote and isinstance(term, oxigraph.NamedNode):
            label = _unquoted(label_of(term))
        else:
            label = label_of(term)
        self[term] = label
        return label

    def shared(self) -> list[str]:
        """The labels that several terms have, through `unquote` or through our own namespace."""
        return [label for label, terms in Counter(self.values()).items() if terms > 1]


def _unquoted(label: str) -> str:
    try:
        return unquote(label, errors="strict")
    except UnicodeDecodeError:
        return label


def _located(fault: SyntaxError, name: str, text: str) -> FileError:
    number = fault.lineno or 1
    line = Line(name, number, re.split("\r\n?|\n", text, maxsplit=number)[:number][-1])
    return FileError(_PLACE.sub("", fault.msg), line, (fault.offset or 1) - 1)
