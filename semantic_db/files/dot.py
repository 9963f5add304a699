"""Graphviz's DOT: an edge from each label to each ket of its rules."""

from collections.abc import Iterable, Iterator

from semantic_db.files.formats import Writing
from semantic_db.output import harmless
from semantic_db.store.context import CONTEXT_LABEL, RuleEntry
from semantic_db.store.rules import StoredRule
from semantic_db.values.kets import each_ket
from semantic_db.values.printing import show_coefficient

_QUOTED = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "&": "&amp;"})


def write(writing: Writing) -> None:
    entries = (entry for context in writing.contexts for entry in context.entries(writing.ops))
    for line in digraph(entry for entry in entries if not _is_bookkeeping(entry)):
        writing.file.write(f"{line}\n".encode())


def digraph(entries: Iterable[RuleEntry]) -> Iterator[str]:
    # Nodes are numbered, so that no label can be taken for a port or a keyword.
    nodes: dict[tuple[str, bool], str] = {}

    def node(text: str, is_body: bool = False) -> str:
        return nodes.setdefault((text, is_body), f"n{len(nodes)}")

    yield "digraph knowledge {"
    for _, _, op, label, rule in entries:
        source = node(label)
        if isinstance(rule, StoredRule):
            style = f"label={_quote(op)}, arrowhead={'tee' if rule.memoizing else 'box'}"
            yield f"  {source} -> {node(rule.body.text, is_body=True)} [{style}]"
            continue
        for target, weight in each_ket(rule):
            text = op if weight == 1 else f"{op} ({show_coefficient(weight)})"
            yield f"  {source} -> {node(target)} [label={_quote(text)}]"
    for (text, is_body), name in nodes.items():
        yield f"  {name} [label={_quote(text)}{', shape=box' * is_body}]"
    yield "}"


def _is_bookkeeping(entry: RuleEntry) -> bool:
    return entry.label == CONTEXT_LABEL and entry.op in ("", "previous")


def _quote(text: str) -> str:
    return f'"{harmless(text).translate(_QUOTED)}"'
