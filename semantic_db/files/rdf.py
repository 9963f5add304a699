"""N-Triples and Turtle. A triple is a fact, and its predicate is the operator.

Few IRIs can be spelled as an operator. For the others a name is made up, and a rule such as
`rdf-iri |op: ex:knows> => |http://example.org/knows>` remembers what it stands for.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from hashlib import sha256
from itertools import chain, count
from pathlib import Path
from urllib.parse import quote, unquote

from semantic_db.errors import FileError, Line
from semantic_db.files.cells import unquoted
from semantic_db.files.facts import Facts, Merge, facts_to_save
from semantic_db.files.formats import Reading, Writing
from semantic_db.files.rdf_terms import (
    FORMATS,
    KETS,
    NAMESPACES,
    OPERATORS,
    Term,
    blank_label,
    expanded,
    label_of,
    named_node,
    own_iri,
    own_name,
    oxigraph,
    shortened,
    term_of,
)
from semantic_db.files.streams import decode
from semantic_db.store.context import Context
from semantic_db.syntax.parser import is_operator_name
from semantic_db.text.messages import counted
from semantic_db.values.labels import OP_PREFIX, escape

_POSITION = re.compile(r"\AParser error [^:]*: ")
_BAD_LANGUAGE = re.compile("subtag|language tag", re.IGNORECASE)
_NAMES_SHOWN = 3
IRI_OPERATOR = "rdf-iri"


def read(reading: Reading) -> None:
    text = decode(reading.name, reading.file.read(), reading.options.encoding)
    labels = _Labels(reading, sha256(text.encode()).hexdigest())
    try:
        triples, predicates, prefixes = _parsed(reading, text, labels, is_lenient=False)
    except SyntaxError as fault:
        raise _located(fault, reading.name, text) from None

    context = reading.machine.context
    names, made_up = name_predicates(predicates, prefixes, context)
    for prefix, start in prefixes.items():
        if prefix and prefix not in NAMESPACES and not shortened(start).startswith("<"):
            reading.machine.knowledge.set_item(context.prefixes, prefix, shortened(start))
    facts = Facts(allows_general=True)
    facts.add((subject, names[iri], target, 1.0) for subject, iri, target in triples)
    # Each file teaches the names that it uses, so that they outlast the file that made them up.
    named = {op: iri for iri, op in names.items() if iri in predicates and op != _fixed_name(iri)}
    facts.add((OP_PREFIX + op, IRI_OPERATOR, iri, 1.0) for op, iri in named.items())
    facts.load(reading, Merge.UNION)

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


def _parsed(
    reading: Reading, text: str, labels: "_Labels", is_lenient: bool
) -> tuple[Iterable[tuple[str, str, str]], Collection[str], dict[str, str]]:
    """The triples, each once and in order; their predicates; and the file's prefixes."""
    triples: dict[tuple[str, str, str], None] = {}
    predicates: dict[str, str] = {}
    base = _base(reading)
    parser = oxigraph.parse(text, FORMATS[reading.extension], base_iri=base, lenient=is_lenient)
    try:
        for triple in parser:
            iri = triple.predicate.value
            iri = predicates.setdefault(iri, iri)
            triples[labels[triple.subject], iri, labels[triple.object]] = None
    except SyntaxError as fault:
        # Turtle allows language tags that BCP 47 does not, and Wikipedia has them.
        if is_lenient or not _BAD_LANGUAGE.search(fault.msg):
            raise
        return _parsed(reading, text, labels, is_lenient=True)
    named = (term.value for term in labels if isinstance(term, oxigraph.NamedNode))
    for iri in (*predicates, *named) if is_lenient else ():
        if named_node(iri) is None:
            raise FileError(f"{reading.name}: <{iri}> is not a valid IRI")
    return triples, predicates, parser.prefixes


def _base(reading: Reading) -> str:
    """What a relative IRI starts from. A path would give away where the file was kept."""
    if reading.identity.startswith(("http://", "https://")):
        return quote(reading.identity.partition("#")[0], "%/:=&?~+!$,;'@()*")
    path, folders = Path(reading.identity), reading.machine.context.rdf_folders
    number = folders.setdefault(str(path.parent), len(folders) + 1)
    name = quote(Path(reading.name).name, errors="replace")
    return f"local://file{f'-{number}' * (number > 1)}/{name}"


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
            label = unquoted(label_of(term))
        else:
            label = label_of(term)
        self[term] = label
        return label

    def shared(self) -> list[str]:
        """The labels that several terms have, through `unquote` or through our own namespace."""
        return [label for label, terms in Counter(self.values()).items() if terms > 1]


def _located(fault: SyntaxError, name: str, text: str) -> FileError:
    number = fault.lineno or 1
    line = Line(name, number, re.split("\r\n?|\n", text, maxsplit=number)[:number][-1])
    return FileError(_POSITION.sub("", fault.msg), line, (fault.offset or 1) - 1)


def write(writing: Writing) -> None:
    remembered = remembered_iris(writing.contexts)
    # These facts are in the file already, as its predicates.
    implied = {(OP_PREFIX + op, IRI_OPERATOR, iri) for op, iri in remembered.items()}
    every = facts_to_save(writing, coefficients=False).tuples()
    facts = [fact[:3] for fact in every if fact[:3] not in implied]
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


def remembered_iris(contexts: Iterable[Context]) -> dict[str, str]:
    """The IRI of each operator that has a rule for one."""
    iris: dict[str, str] = {}
    for entry in chain.from_iterable(each.entries({IRI_OPERATOR}) for each in contexts):
        if entry.label.startswith(OP_PREFIX) and isinstance(entry.rule, tuple):
            iri, *others = chain.from_iterable(entry.rule)
            if not others and named_node(iri) is not None:
                iris.setdefault(entry.label.removeprefix(OP_PREFIX), iri)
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
