"""Writing a `.dot` file."""

from semantic_db.files.formats import Writing
from semantic_db.pictures.dot import digraph
from semantic_db.pictures.edges import edges_of, losses


def write(writing: Writing) -> None:
    entries = (entry for context in writing.contexts for entry in context.entries(writing.ops))
    edges = (edge for entry in entries for edge in edges_of(entry.op, entry.label, entry.rule))
    writing.file.writelines(f"{line}\n".encode() for line in digraph(edges))
    for note in losses(writing.contexts, writing.ops):
        writing.output.note(note)
