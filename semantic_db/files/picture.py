"""SVG, PNG and DOT: a graph, or a chart."""

from pathlib import Path

from semantic_db.errors import FileError
from semantic_db.files.formats import Format, Writing
from semantic_db.files.workspace import FileManager
from semantic_db.results.dot import plain_dot
from semantic_db.results.images import EXTENSIONS, image
from semantic_db.results.pictures import BarChart, Graph, edges_of, losses


def write(writing: Writing) -> None:
    """A picture has what can be read of the rules, and a `.dot` file has them all."""
    if writing.extension == ".dot":
        entries = (entry for context in writing.contexts for entry in context.entries(writing.ops))
        edges = (edge for entry in entries for edge in edges_of(entry.op, entry.label, entry.rule))
        writing.file.writelines(f"{line}\n".encode() for line in plain_dot(edges))
        notes = losses(writing.contexts, writing.ops)
    else:
        from semantic_db.results.subgraph import graph_of

        graph = graph_of(writing.contexts, writing.ops)
        writing.file.write(image(graph, writing.extension))
        notes = list(graph.notes)
    for note in notes:
        writing.output.note(note)


def check_name(name: str, kind: type[Graph | BarChart]) -> None:
    if Format.of(Path(name)).extension not in EXTENSIONS[kind]:
        *others, last = EXTENSIONS[kind]
        raise FileError(f"cannot draw {name}: the name must end in {', '.join(others)} or {last}")


def save_picture(files: FileManager, name: str, picture: Graph | BarChart) -> None:
    check_name(name, type(picture))
    if files.write(name, lambda file, extension: file.writelines([image(picture, extension)])):
        for note in picture.notes:
            files.machine.output.note(note)
